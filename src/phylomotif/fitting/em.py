"""Expectation maximisation for one motif, with the background held fixed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.fitting.shrinkage import flat_pseudocounts
from phylomotif.kernels.em import (
    Expectation,
    Parameters,
    Prior,
    is_level,
    log_prior,
    maximise,
    run_listed,
)
from phylomotif.likelihood.pruning import Pruner
from phylomotif.likelihood.windows import Shortlist, Windows
from phylomotif.model.parameters import Background, Motif

RATE_STRENGTH = 4.0  # hits, at rate 1, that pull each position's rate towards 1
_FASTEST = 2.0  # binding does not speed evolution; a faster position would be a mutation hotspot
_POSITIONAL_PSEUDOCOUNT = 0.25
_UNINTERRUPTED = 5_000_000  # runs of cells × nodes in one kernel call, which Ctrl-C cannot stop

_Windows = TypeVar("_Windows", bound=Windows)


@dataclass(frozen=True)
class Fit(Generic[_Windows]):
    motif: Motif
    windows: _Windows
    expectation: Expectation  # of this motif on these windows
    objective: float


def iterate(
    windows: _Windows, motif: Motif, pseudocounts: Floats | None = None
) -> Iterator[Fit[_Windows]]:
    """The motif as given, and then after each iteration, without end."""
    prior = _prior(motif, windows.columns.background, pseudocounts)
    parameters = _parameters(motif, windows.columns.pruner)
    while True:
        expected = windows.expectation(motif)
        objective = expected.posterior.log_ratio + log_prior(parameters, prior)
        yield Fit(motif, windows, expected, objective)
        _maximise(parameters, prior, expected)
        motif = _with_parameters(motif, parameters)


def stepped(windows: Windows, motif: Motif) -> tuple[Motif, float]:
    """The motif after one iteration, and its log likelihood ratio before."""
    parameters = _parameters(motif, windows.columns.pruner)
    prior = _prior(motif, windows.columns.background, None)
    _maximise(parameters, prior, expected := windows.expectation(motif))
    return _with_parameters(motif, parameters), expected.posterior.log_ratio


def run_em(
    windows: _Windows,
    motif: Motif,
    iterations: int,
    tolerance: float,
    pseudocounts: Floats | None = None,
) -> Fit[_Windows]:
    """Iterate at most so often, and only while the objective rises by more than the tolerance."""
    before = -np.inf
    for fit in islice(iterate(windows, motif, pseudocounts), iterations + 1):
        if is_level(fit.objective, before, tolerance):
            break
        before = fit.objective
    return fit


def run_compiled_em(
    shortlist: Shortlist, motif: Motif, iterations: int, tolerance: float
) -> Fit[Shortlist]:
    """The same in one kernel, which repays its compiling only over many restarts."""
    prior = _prior(motif, shortlist.columns.background, None)
    parameters, objective = _parameters(motif, shortlist.columns.pruner), -np.inf
    listing, expected = shortlist.workspace(motif, parameters.process)
    at_once = _UNINTERRUPTED // (1 + len(listing.cells.patterns) * len(parameters.process.times))
    while True:
        most = min(iterations, at_once)
        objective, is_done = run_listed(
            listing, parameters, prior, expected, objective, most, tolerance
        )
        if is_done or most == iterations:
            return Fit(_with_parameters(motif, parameters), shortlist, expected, objective)
        _maximise(parameters, prior, expected)
        iterations -= most + 1


def _maximise(parameters: Parameters, prior: Prior, expected: Expectation) -> None:
    posterior, events, positional_counts, open_regions = expected
    maximise(parameters, prior, events, posterior.ages, positional_counts, open_regions)


def _prior(motif: Motif, background: Background, pseudocounts: Floats | None) -> Prior:
    table = np.empty(motif.probabilities.shape)
    table[:] = (
        flat_pseudocounts(motif.order, background.composition)
        if pseudocounts is None
        else pseudocounts
    )
    return Prior(
        table,
        RATE_STRENGTH,
        _FASTEST,
        _POSITIONAL_PSEUDOCOUNT,
        background.has_position_rates,
        motif.is_centred,
    )


def _parameters(motif: Motif, pruner: Pruner) -> Parameters:
    return Parameters(
        pruner.process(motif.probabilities, motif.rates),
        motif.age_weights.copy(),
        np.array([motif.site_probability]),
        motif.positional_weights.copy(),
    )


def _with_parameters(motif: Motif, parameters: Parameters) -> Motif:
    process, ages, (share,), weights = parameters
    tables = process.probabilities.copy(), process.rates.copy(), ages.copy()
    return Motif(motif.name, *tables, float(share), weights.copy(), motif.summit_offset)
