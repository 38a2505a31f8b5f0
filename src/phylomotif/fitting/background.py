"""Fit the background: base probabilities, rate categories, and any branch lengths not given.

Lengths converge slowly, so they are first fitted at order 0, where few patterns are distinct.
Each round of EM is extrapolated (SQUAREM, Varadhan and Roland 2008) if that raises the objective.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats, log_sum_exp, normalised
from phylomotif.fitting.sampling import sample
from phylomotif.fitting.shrinkage import flat_pseudocounts, shrinking_pseudocounts
from phylomotif.fitting.topology import distances, midpoint_rooted, neighbour_joining
from phylomotif.kernels.evolution import Events
from phylomotif.likelihood.background import background_process, category_logs
from phylomotif.likelihood.patterns import Patterns
from phylomotif.likelihood.pruning import Pruner, every_cell, expected_events
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, gammas_of, lengths_of
from phylomotif.model.settings import Settings
from phylomotif.tree import Tree

_COLUMNS_FOR_ORDER_2 = 10_000  # with fewer, a background of order 2 would learn the motif itself
_SAMPLE_BASES = 800_000  # columns × species
_TREE_SAMPLE_BASES = 20_000_000
_FIRST_RATES = np.array([0.2, 0.8, 2.0])
_LEAST_FIRST, _FIRST_GAMMA, _MOST_FIRST = 0.002, 0.1, 0.5  # where a branch to be fitted starts
# A weak gamma prior keeps lengths and rates finite and above zero whatever the data.
_PRIOR_HITS, _PRIOR_EXPOSURE = 0.05, 0.5
_LONGEST_TIME = 15.0  # -log(1 - γ)
_TOLERANCE = 1e-6  # the gain a column at which to stop
_MIXTURE_TOLERANCE = 3e-5  # rate categories have a long ridge, on which little changes
_MOST_ROUNDS = 100


def fit_background(alignments: Alignments, settings: Settings, is_near: bool = False) -> Background:
    """The background of the model that the settings name, fitted as if there were no site.

    Refitted lengths start afresh, so that their unit has no say, unless the tree `is_near`.
    """
    alignments = alignments.arranged(species_read(alignments, settings))
    order = settings.flank_order
    if order is None:
        order = 2 if alignments.column_count >= _COLUMNS_FOR_ORDER_2 else 1
    return _fit(alignments, settings, order, _SAMPLE_BASES, is_near)


def species_read(alignments: Alignments, settings: Settings) -> tuple[str, ...]:
    return alignments.species[:1] if settings.model == "reference" else alignments.species


def fit_tree(alignments: Alignments, topology: Tree | None = None) -> Tree:
    """All branch lengths under F81 with one rate, in substitutions per site.

    A given topology keeps its root. Otherwise one is estimated, and rooted at its midpoint.
    """
    settings = Settings(model="tree", tree=topology, refit_tree=topology is not None)
    tree = _fit(alignments, settings, 0, _TREE_SAMPLE_BASES).tree
    return midpoint_rooted(tree) if topology is None else tree


def background_on_tree(alignments: Alignments, tree: Tree, gammas: Floats) -> Background:
    """An order-0 background with the composition of the alignments."""
    row_of = {name: row for row, name in enumerate(alignments.species)}
    coverage = alignments.known_bases.sum(axis=0, dtype=float)
    coverage[0] = np.inf
    rows = tuple(max((row_of[n] for n in clade), key=coverage.__getitem__) for clade in tree.clades)
    composition = alignments.composition
    gammas = np.append(gammas[:-1], 0.0)
    return Background(alignments.species, tree, gammas, rows, composition, composition[None])


def _fit(
    everything: Alignments, settings: Settings, order: int, bases: int, is_near: bool = False
) -> Background:
    alignments, _ = sample(everything, max(bases // len(everything.species), 5_000), settings.seed)
    background, is_free = _first_guess(alignments, settings, is_near)
    background = _Fitter(alignments, background, is_free, shrinkage=False).fitted()
    if order:
        background = replace(background, probabilities=raised(background.probabilities, order))
        background = _Fitter(alignments, background, is_free, settings.shrinkage).fitted()
    if is_free[:-1].all():  # lengths and rates share a scale; let the mean rate be 1
        mean = background.rates @ background.rate_weights
        background = replace(
            background, rates=background.rates / mean, gammas=1 - (1 - background.gammas) ** mean
        )
    return background


def _first_guess(
    alignments: Alignments, settings: Settings, is_near: bool
) -> tuple[Background, Bools]:
    """A background to start from, and which of its branches are to be fitted."""
    species, composition = alignments.species, alignments.composition
    if settings.model in ("independent", "reference") or settings.gamma is not None:
        tree = Tree.star(species)
        gammas, is_free = np.full(len(tree), settings.gamma or 1.0), np.zeros(len(tree), bool)
    elif settings.tree is None:
        tree = midpoint_rooted(neighbour_joining(species, distances(alignments)))
        gammas = np.maximum(gammas_of(tree.lengths, composition), _LEAST_FIRST)
        is_free = np.ones(len(tree), bool)
    else:
        given = settings.tree
        if settings.gamma_lengths:  # as lengths, those of merged branches add up
            given = given.with_lengths(lengths_of(given.lengths, composition))
        tree = given.pruned(species)
        is_free = np.isnan(tree.lengths) | settings.refit_tree
        gammas = gammas_of(tree.lengths, composition)
        first = gammas.clip(_LEAST_FIRST, _MOST_FIRST) if is_near else _FIRST_GAMMA
        gammas = np.where(is_free, first, gammas)
    is_free[-1] = False
    background = background_on_tree(alignments, tree.without_lengths(), gammas)
    background = replace(
        background, has_ages=settings.has_ages, has_position_rates=settings.has_position_rates
    )
    if settings.has_rate_categories and len(species) > 1:
        background = replace(background, rates=_FIRST_RATES, rate_weights=normalised(np.ones(3)))
    return background, is_free


class _Fitter:
    """EM on the logs of the free parameters, held in one vector."""

    def __init__(
        self, data: Alignments, start: Background, is_free: Bools, shrinkage: bool
    ) -> None:
        self._start, self._is_free = start, is_free
        unrelated = Pruner(start).unrelated
        patterns = Patterns.of(data.codes(), data.offsets, start.order, 1, unrelated)
        self._counts, self._cells = patterns.counts, every_cell(patterns.words, len(start.rates))
        tolerance = _MIXTURE_TOLERANCE if len(start.rates) > 1 else _TOLERANCE
        self._tolerance = data.column_count * tolerance
        self._pseudocounts = flat_pseudocounts(start.order, start.composition)
        if shrinkage:
            draws = self._expect(start, Pruner(start, root_only=True))[2].draws.sum(axis=0)
            self._pseudocounts = shrinking_pseudocounts(draws, start.composition)

    def fitted(self) -> Background:
        start = self._start
        times = -np.log1p(-start.gammas[self._is_free])
        first = _pack(start.probabilities, times, start.rates, start.rate_weights)
        return self._unpack(_accelerated(self._step, first, self._tolerance))

    def _unpack(self, logs: Floats) -> Background:
        start = self._start
        sizes = np.cumsum([start.probabilities.size, self._is_free.sum(), len(start.rates)])
        table, times, rates, weights = np.split(np.exp(np.clip(logs, -25, 10)), sizes)
        gammas = start.gammas.copy()
        gammas[self._is_free] = -np.expm1(-np.minimum(times, _LONGEST_TIME))
        return replace(
            start,
            probabilities=normalised(table.reshape(-1, 4)),
            gammas=gammas,
            rates=rates,
            rate_weights=normalised(weights),
        )

    def _expect(self, background: Background, pruner: Pruner) -> tuple[float, Floats, Events]:
        """The log likelihood, the columns expected in each category, and their events."""
        joint = category_logs(background, pruner, self._cells.words)[0]
        joint += np.log(background.rate_weights)[:, None]
        logs = log_sum_exp(joint, 0)
        shares = np.exp(joint - logs) * self._counts
        weights = shares.T.reshape(1, -1)
        events = expected_events(
            self._cells, background_process(background, pruner), weights, timed=True
        )
        return float(logs @ self._counts), shares.sum(axis=1), events

    def _step(self, logs: Floats) -> tuple[float, Floats]:
        background = self._unpack(logs)
        pruner = Pruner(background, root_only=True)
        objective, columns, events = self._expect(background, pruner)
        free = pruner.numbers[self._is_free]
        times, rates = pruner.times[free], background.rates
        objective += (self._pseudocounts * np.log(background.probabilities)).sum()
        objective += (_PRIOR_HITS * np.log(times) - _PRIOR_EXPOSURE * times).sum()
        objective += (np.log(rates) - rates + np.log(background.rate_weights)).sum()

        draws, hits, exposure = events
        trials = exposure[:, free] / times
        times = (hits[:, free].sum(axis=0) + _PRIOR_HITS) / (rates @ trials + _PRIOR_EXPOSURE)
        if len(rates) > 1:
            exposure[:, free] = trials * times
            rates = (hits.sum(axis=1) + 1) / (exposure.sum(axis=1) + 1)
        probabilities = normalised(draws.sum(axis=0) + self._pseudocounts)
        return objective, _pack(probabilities, times, rates, normalised(columns + 1))


def _pack(*parameters: Floats) -> Floats:
    logs: Floats = np.log(np.concatenate([values.ravel() for values in parameters]))
    return logs


def _accelerated(
    step: Callable[[Floats], tuple[float, Floats]], point: Floats, tolerance: float
) -> Floats:
    """Iterate a step, which gives the objective where it started and a point that is no worse."""
    reached, longest = -np.inf, 4.0
    for _ in range(_MOST_ROUNDS):
        objective, once = step(point)
        if objective - reached < tolerance:
            return once
        reached = objective
        after_one, twice = step(once)
        move, bend = once - point, twice - 2 * once + point
        length = np.clip(np.sqrt(move @ move / (bend @ bend + 1e-30)), 1, longest)
        after_leap, settled = step(point + 2 * length * move + length**2 * bend)
        point, longest = (
            (settled, 2 * longest) if after_leap >= after_one else (twice, longest / 2 + 1)
        )
    return point
