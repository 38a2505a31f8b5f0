"""What else could explain a window: a stretch that is merely repetitive or conserved.

The model's background treats columns alike wherever they stand, so any stretch that is unlike the
average would pass for a site. In the chain, a site has to beat a background that adapts to its
surroundings. All of it is computed along the novel bases, which stand for their columns.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints, normalised
from phylomotif.kernels.stretches import LANES, Passes, States, follow_stretches
from phylomotif.species_chain.sequences import Sequences

_BASES_FOR_ORDER_2 = 5_000  # with fewer, a chain of order 2 would learn the motif itself
_CONTEXT_PSEUDOCOUNTS, _KIND_PSEUDOCOUNTS = 40.0, 200.0
_KINDS = 24
# Tandem repeats: a period, and the share of bases that copy those one period before.
_PERIODS, _COPIED = range(1, 7), np.array([0.8, 0.99], np.float32)
# How stretches scale the odds of each base: rich in one, in two, and very rich in GC or AT.
_TILTS = np.array([
    [3, 1, 1, 1], [1, 3, 1, 1], [1, 1, 3, 1], [1, 1, 1, 3], [2, 1, 2, 1], [1, 2, 1, 2],
    [1, 2, 2, 1], [2, 1, 1, 2], [1, 12, 12, 1], [12, 1, 1, 12],
], np.float32)  # fmt: skip
_STATES = 1 + len(_TILTS) + len(_PERIODS) * len(_COPIED)  # the first is the Markov chain itself
_FITTED_BASES = 10_000
# EM is slow to drop a state that is not needed. The more bases, the slighter a misfit they show.
_LEAST_ITERATIONS, _BASES_AN_ITERATION = 6, 4_000

_VISIBLE = 0.72  # the share of fresh draws that change the base
_REACH, _SITE_REACH, _RATE_REACH = 45, 6, 150  # bases on each side
_RATE_SHAPE = 5.0  # of the gamma distribution of a column's rate about that of its surroundings
_PRIOR_CHANGES = 2.0  # at rate 1, in every estimate of a rate


class NovelBases(NamedTuple):
    """In the order of their regions."""

    indices: Ints  # among all bases
    bases: Bytes
    stretches: Ints  # [stretch, (start, stop)] runs that are unbroken in one sequence
    before: Ints  # [novel] how many of its stretch lie before it
    after: Ints  # [novel] how many lie from it on

    @classmethod
    def of(cls, sequences: Sequences) -> "NovelBases":
        indices = np.flatnonzero(sequences.relatives < 0)
        regions = sequences.sequences[indices] % sequences.region_count
        indices = indices[np.argsort(regions, kind="stable")]
        is_first = np.diff(indices, prepend=-2) != 1
        is_first |= np.diff(sequences.sequences[indices], prepend=-1) != 0
        starts = np.flatnonzero(is_first)
        stops = np.append(starts[1:], len(indices))
        before = np.arange(len(indices)) - np.repeat(starts, stops - starts)
        after = np.repeat(stops - starts, stops - starts) - before
        return cls(
            indices, sequences.bases[indices], np.column_stack([starts, stops]), before, after
        )

    def around(self, values: Floats, *reaches: int) -> Iterator[Floats]:
        """For each reach, [kind, novel] values summed over the bases so near in the stretch."""
        sums, at = (
            np.zeros((len(values), len(self.bases) + 1), values.dtype),
            np.arange(len(self.bases)),
        )
        np.cumsum(values, axis=1, out=sums[:, 1:])
        for reach in reaches:
            ends, starts = (
                at + np.minimum(self.after, reach + 1),
                at - np.minimum(self.before, reach),
            )
            yield sums.take(ends, axis=1) - sums.take(starts, axis=1)

    def earlier(self, distance: int) -> Ints:
        """The base so far before each; missing at the start of a stretch."""
        return np.where(self.before >= distance, np.roll(self.bases, distance), np.uint8(MISSING))


class Conservation(NamedTuple):
    gammas: Floats  # [base] the chance of a fresh draw since its relative; 1 if it is novel
    fresh_returns: Floats  # [base] the chance that its return was a fresh draw; 0 if it is none
    distances: Floats  # [species] the share of its tied bases that differ from their relatives


def predicted(
    novel: NovelBases, composition: Floats, order: int | None = None, in_sites: Bools | None = None
) -> Floats:
    """[novel] the probability of its base, by a Markov chain, local composition and repeats.

    The chain does not learn from the bases that are `in_sites`.
    """
    bases, is_known = novel.bases & 3, novel.bases != MISSING
    if order is None:
        order = 2 if is_known.sum() >= _BASES_FOR_ORDER_2 else 1
    contexts, is_whole = np.zeros(len(bases), np.int32), is_known.copy()
    for distance in range(order, 0, -1):
        earlier = novel.earlier(distance)
        contexts = 4 * contexts + (earlier & 3)
        is_whole &= earlier != MISSING
    # Each kind of surroundings has a chain of its own, which is shrunk towards that of all.
    contexts += 4**order * _surroundings(novel, composition)
    is_counted = is_whole.copy()
    if in_sites is not None:
        is_counted &= ~np.any(
            [np.roll(in_sites, distance) for distance in range(order + 1)], axis=0
        )
    counts = np.bincount((4 * contexts + bases)[is_counted], minlength=_KINDS * 4 ** (order + 1))
    reverse = counts.reshape((_KINDS,) + (4,) * (order + 1)).T.reshape(-1, _KINDS)[::-1].T
    counts = (counts + reverse.ravel()).reshape(_KINDS, -1, 4) / 2
    common = normalised(counts.sum(axis=0) + _CONTEXT_PSEUDOCOUNTS * composition)
    table = normalised(counts + _KIND_PSEUDOCOUNTS * common).reshape(-1, 4)
    table = np.vstack([table, composition]).astype(np.float32)
    words = 4 * np.where(is_whole, contexts, len(table) - 1) + bases
    by_chain = table.ravel()[words]

    ratios = np.ones((len(table), 4, _STATES + -_STATES % LANES), np.float32)
    ratios[:, :, 1 : 1 + len(_TILTS)] = _TILTS.T / (table @ _TILTS.T)[:, None]
    emissions = ratios.reshape(4 * len(table), -1).take(words, axis=0)
    earlier = np.stack([novel.earlier(period) for period in _PERIODS])
    gains = np.where(earlier == MISSING, 0, (earlier == bases) / by_chain - 1)
    emissions[:, 1 + len(_TILTS) : _STATES] = (
        (1 + _COPIED[:, None] * gains[:, None]).reshape(-1, len(bases)).T
    )
    emissions[~is_known] = 1.0
    local: Floats = (
        by_chain * _passes(emissions, novel.stretches, _fitted_states(emissions, novel)).predicted
    )
    return local


def _surroundings(novel: NovelBases, composition: Floats) -> Ints:
    """[novel] their kind, by GC content and by CpG, leaving out what a site here would cover."""
    is_cpg = (novel.bases == 2) & (novel.earlier(1) == 1)
    marks = [(novel.bases == 1) | (novel.bases == 2), is_cpg, novel.bases != MISSING]
    strong, cpg, known = np.subtract(*novel.around(np.array(marks, np.int32), _REACH, _SITE_REACH))
    gc = (strong + 2 * composition[1]) / (known + 1)
    is_island = cpg > known * gc**2 / 8
    kinds: Ints = 2 * (gc * _KINDS / 2).astype(np.int32) + is_island
    return kinds


def conservation(sequences: Sequences, novel: NovelBases) -> Conservation:
    """How fast each base evolves, by its surroundings and by the species before it."""
    bases, relatives, origins = sequences.bases, sequences.relatives, sequences.origins
    numbers = np.empty(len(bases), np.int32)
    numbers[novel.indices] = np.arange(len(novel.indices))
    species = sequences.sequences // sequences.region_count
    # [novel] of all changes in its column, and of those to a base that is new there
    changes, expected, new, expected_new = np.zeros((4, len(novel.indices)))
    steps, distances = [], [0.0]
    fresh_returns, gammas = np.zeros(len(bases), np.float32), np.ones(len(bases), np.float32)
    for tied in sequences.tied():
        columns, kin = numbers[origins[tied]], species[relatives[tied]]
        differs, returns = bases[tied] != bases[relatives[tied]], sequences.returns[tied]
        shown, is_new, counts = new[columns], differs & ~returns, np.bincount(kin)
        chances = _by_relative(kin, shown, len(counts))  # of a return
        new_rates = _rates_by_relative(kin, is_new, counts - chances / 3)
        fresh_returns[tied] = returns / (4 * _rates_by_relative(kin, returns, chances))
        steps.append((tied, columns, new_rates, shown, expected_new[columns]))
        distances.append(differs.sum() / max(len(tied), 1))
        changes[columns] += differs
        expected[columns] += _rates_by_relative(kin, differs, counts)
        new[columns] += is_new
        expected_new[columns] += new_rates * (1 - shown / 3)

    seen, due = next(novel.around(np.array([changes, expected]), _RATE_REACH)) + _PRIOR_CHANGES
    surrounding = seen / due
    for tied, columns, new_rates, seen, due in steps:  # each given the species before it
        rate = (_RATE_SHAPE + seen) / (_RATE_SHAPE / surrounding[columns] + due)
        gammas[tied] = new_rates * rate / _VISIBLE
    return Conservation(gammas, gammas * fresh_returns, np.array(distances))


def _rates_by_relative(species: Ints, events: Bools, chances: Floats | Ints) -> Floats:
    """[base] events a chance, over all bases whose relative is of the same [species]."""
    rates: Floats = (_by_relative(species, events, len(chances)) + 0.5) / (chances + 3)
    return rates.take(species)


def _by_relative(species: Ints, values: Floats | Bools, count: int) -> Floats:
    """[species] the sums of values that are mostly 0."""
    some = np.flatnonzero(values != 0)
    return np.bincount(species[some], values[some], count).astype(float)


def _fitted_states(emissions: Floats, novel: NovelBases) -> States:
    """How often each state starts and how long it lasts in a sample, and its share of all bases."""
    entries = normalised(np.append(_STATES - 1.0, np.ones(_STATES - 1)))
    states = States(entries, np.full(_STATES, 0.9), entries)
    some = novel.stretches[:: -(-len(emissions) // _FITTED_BASES)].copy()
    iterations = max(len(emissions) // _BASES_AN_ITERATION, _LEAST_ITERATIONS)
    for runs in [some] * iterations + [novel.stretches]:
        fitted, passes = states, _passes(emissions, runs, states)
        entered, stayed, left = (c[:_STATES] for c in (passes.entered, passes.stayed, passes.left))
        states = States(
            normalised(entered + 0.5), (stayed + 9) / (stayed + left + 10), stayed + left + 1e-9
        )
    return fitted._replace(usual=states.usual)


def _passes(emissions: Floats, runs: Ints, fitted: States) -> Passes:
    columns, states = emissions.shape
    by_column, counts = np.empty((2, columns), np.float32), np.zeros((3, states), np.float32)
    before = np.empty((np.diff(runs).max(), states), np.float32)
    padded = np.pad(np.array(fitted, np.float32), ((0, 0), (0, states - len(fitted.stays))))
    passes = Passes._make([*by_column, *counts, before])
    follow_stretches(emissions, runs, States._make(padded), passes)
    return passes
