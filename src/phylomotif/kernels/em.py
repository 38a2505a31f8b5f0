"""The M-step for a motif, and whole runs of EM on a shortlist.

An iteration on a shortlist is so short that, driven from Python, threads would spend it waiting
for the interpreter lock. The objective is the log likelihood ratio plus the log prior. Every update
has a closed form, and none lowers the objective.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.kernels.compiler import inlined, kernel, part
from phylomotif.kernels.elementary import log
from phylomotif.kernels.evolution import Events, Process, count_events, update_model
from phylomotif.kernels.placement import Gaussians, count_by_component, mix_gaussians
from phylomotif.kernels.pruning import Cells, Gradient, clade_logs, find_gradient
from phylomotif.kernels.shortlist import Entries, scatter_entries, sum_entries
from phylomotif.kernels.vectors import load, total
from phylomotif.kernels.zoops import Posterior, Regions, weigh

_RELATIVE_TOLERANCE = 2e-5


class Parameters(NamedTuple):
    """A motif that can be changed in place."""

    process: Process
    age_weights: Floats  # [age]
    site_probability: Floats  # [1]
    positional_weights: Floats  # [component]


class Prior(NamedTuple):
    pseudocounts: Floats  # [position, context, base]
    rate_strength: float  # hits, at rate 1, that pull each position's rate towards 1
    fastest: float
    positional_pseudocount: float
    learns_rates: bool
    is_centred: bool


class Expectation(NamedTuple):
    posterior: Posterior
    events: Events
    positional_counts: Floats  # [component] expected sites, if the motif is centred
    open_regions: int  # that could hold a site


class Listing(NamedTuple):
    """A shortlist with scratch space, for a motif of one order and summit offset."""

    cells: Cells
    entries: Entries
    regions: Regions
    flat: Floats  # [window] the priors where sites lie anywhere
    gaussians: Gaussians
    by_cell: Floats  # [age, cell]
    gradient: Gradient


@kernel
def run_listed(
    listing: Listing,
    motif: Parameters,
    prior: Prior,
    expected: Expectation,
    before: float,
    most: int,
    tolerance: float,
) -> tuple[float, bool]:
    """Take at most so many M-steps, between E-steps. Give the objective, and whether it is level.

    `before` is the objective of the motif that this one came from, or -inf. The E-step is that of
    `Windows.expectation`.
    """
    cells, entries, regions, flat, gaussians, by_cell, gradient = listing
    process, posterior = motif.process, expected.posterior
    while True:
        update_model(process)
        clade_logs(cells, process.model, by_cell, True)
        sum_entries(entries, by_cell, posterior.windows)
        if prior.is_centred:
            mix_gaussians(gaussians, motif.positional_weights, flat, posterior.priors)
        weigh(regions, motif.age_weights, motif.site_probability[0], posterior)
        scatter_entries(entries, posterior.windows, by_cell)
        find_gradient(cells, process.model, by_cell, gradient)
        count_events(process, gradient, expected.events)
        if prior.is_centred:
            count_by_component(
                gaussians, motif.positional_weights, flat, posterior, expected.positional_counts
            )

        objective = _sum(posterior.log_ratios) + log_prior(motif, prior)
        is_done = is_level(objective, before, tolerance)
        if is_done or not most:
            return objective, is_done
        maximise(
            motif,
            prior,
            expected.events,
            posterior.ages,
            expected.positional_counts,
            expected.open_regions,
        )
        before, most = objective, most - 1


@part
def is_level(objective: float, before: float, tolerance: float) -> bool:
    return objective - before < tolerance + _RELATIVE_TOLERANCE * abs(before)


@kernel
def maximise(
    motif: Parameters,
    prior: Prior,
    events: Events,
    ages: Floats,
    positional_counts: Floats,
    regions: int,
) -> None:
    """From expected events, sites by age and by component, and regions that could hold one."""
    rates, strength = motif.process.rates, prior.rate_strength
    fill_chain(events.draws, prior.pseudocounts, motif.process.probabilities)
    for position in range(len(rates) if prior.learns_rates else 0):
        hits = exposure = strength
        for node in range(events.hits.shape[1]):
            hits += events.hits[position, node]
            exposure += events.exposure[position, node]
        rates[position] = min(hits / exposure, prior.fastest)
    motif.site_probability[0] = (_sum(ages) + 1) / (regions + 2)
    _fill_shares(ages, 1.0, motif.age_weights)
    if prior.is_centred:
        _fill_shares(positional_counts, prior.positional_pseudocount, motif.positional_weights)


@kernel
def fill_chain(counts: Floats, pseudocounts: Floats, table: Floats) -> None:
    """Fill [position, context, base] probabilities that ignore bases before the first position."""
    contexts, distinct = counts.shape[1], 1
    for position in range(len(counts)):
        for context in range(distinct):
            whole = 0.0
            for base in range(4):
                pooled = 0.0
                for alike in range(context, contexts, distinct):
                    pooled += counts[position, alike, base] + pseudocounts[position, alike, base]
                table[position, context, base] = pooled
                whole += pooled
            for base in range(4):
                probability = table[position, context, base] / whole
                for alike in range(context, contexts, distinct):
                    table[position, alike, base] = probability
        distinct = min(4 * distinct, contexts)


@kernel
def log_prior(motif: Parameters, prior: Prior) -> float:
    """Up to a constant that depends on the motif's shape alone."""
    probabilities, share = motif.process.probabilities, motif.site_probability[0]
    value: float = np.log(share * (1 - share))
    for row in range(0, probabilities.size, 4):
        value += total(load(prior.pseudocounts, row, 4) * log(load(probabilities, row, 4)))
    for rate in motif.process.rates:
        value += prior.rate_strength * (np.log(rate) - rate + 1)
    for weight in motif.age_weights:
        value += np.log(weight)
    if prior.is_centred:
        for weight in motif.positional_weights:
            value += prior.positional_pseudocount * np.log(weight)
    return value


@inlined
def _fill_shares(counts: Floats, pseudocount: float, shares: Floats) -> None:
    whole = _sum(counts) + len(counts) * pseudocount
    for index in range(len(counts)):
        shares[index] = (counts[index] + pseudocount) / whole


@part
def _sum(values: Floats) -> float:
    summed = 0.0
    for value in values:
        summed += value
    return summed
