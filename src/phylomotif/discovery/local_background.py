"""What else could explain a window: a stretch that is merely repetitive, conserved or coding.

The model's background treats columns alike wherever they stand, so any stretch that is unlike the
average would pass for a site. While searching, a site has to beat a background that adapts to its
surroundings. All of it is computed along the novel bases, which stand for their columns.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints, normalised
from phylomotif.discovery.relatives import Sequences
from phylomotif.kernels.stretches import LANES, Chain, Passes, follow_stretches

_BASES_FOR_ORDER_2 = 5_000  # with fewer, a chain of order 2 would learn the motif itself
_CONTEXT_PSEUDOCOUNTS = 40.0
# Tandem repeats: a period, and the share of bases that copy those one period before.
_PERIODS, _COPIED = range(1, 7), np.array([0.8, 0.99], np.float32)
# How stretches scale the odds of each base: rich in one, in two, and very rich in GC or AT.
_TILTS = np.array([
    [3, 1, 1, 1], [1, 3, 1, 1], [1, 1, 3, 1], [1, 1, 1, 3], [2, 1, 2, 1], [1, 2, 1, 2],
    [1, 2, 2, 1], [2, 1, 1, 2], [1, 12, 12, 1], [12, 1, 1, 12],
], np.float32)  # fmt: skip
_STATES = 1 + len(_TILTS) + len(_PERIODS) * len(_COPIED)  # the first is the Markov chain itself
_ITERATIONS, _FITTED_BASES = 6, 10_000

_VISIBLE = 0.72  # the share of fresh draws that change the base
_RATE_REACH, _SITE_REACH = 45, 4  # bases on each side
_RATE_SHAPE = 2.0  # of the gamma distribution of a column's rate about that of its surroundings
_PRIOR_CHANGES = 2.0  # at rate 1, in every estimate of a rate
_RATE_AVERSION, _INDEL_AVERSION, _CODING_WEIGHT = 1.0, 0.4, 0.05
# Mean and shape of the rate: in the first two positions of codons, in the third, and elsewhere.
_SLOW, _WOBBLE, _NEUTRAL, _CONSERVED = (0.4, 0.5), (1.7, 4.0), (1.1, 1.5), (0.2, 1.0)
_STOPS, _REVERSE_STOPS = (75, 77, 85), (90, 40, 80)  # TAA, TAG and TGA, as numbers in base 5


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

    def around(self, values: Floats, reach: int) -> Floats:
        """The sum over each base and those within reach in its stretch."""
        sums, at = np.append(0.0, np.cumsum(values)), np.arange(len(values))
        ends, starts = at + np.minimum(self.after, reach + 1), at - np.minimum(self.before, reach)
        total: Floats = sums[ends] - sums[starts]
        return total

    def earlier(self, distance: int) -> Ints:
        """The base so far before each; missing at the start of a stretch."""
        return np.where(self.before >= distance, np.roll(self.bases, distance), np.uint8(MISSING))


class Conservation(NamedTuple):
    gammas: Floats  # [base] the chance of a fresh draw since its relative; 1 if it is novel
    fresh_returns: Floats  # [base] the chance that its return was a fresh draw; 0 if it is none
    distances: Floats  # [species] the share of its tied bases that differ from their relatives
    site_weights: Floats  # [novel] how likely a site is about it, whatever the motif


def composition_of(novel: NovelBases) -> Floats:
    """[base] alike on both strands."""
    counts = np.bincount(novel.bases, minlength=5)[:4] + 1.0
    return normalised(counts + counts[::-1])


def predicted(novel: NovelBases, order: int | None = None) -> Floats:
    """[novel] the probability of its base, by a Markov chain, local composition and repeats."""
    bases, is_known = novel.bases & 3, novel.bases != MISSING
    if order is None:
        order = 2 if is_known.sum() >= _BASES_FOR_ORDER_2 else 1
    contexts, is_whole = np.zeros(len(bases), np.int32), is_known.copy()
    for distance in range(order, 0, -1):
        earlier = novel.earlier(distance)
        contexts = 4 * contexts + (earlier & 3)
        is_whole &= earlier != MISSING
    counts = np.bincount((4 * contexts + bases)[is_whole], minlength=4 ** (order + 1))
    reverse = counts.reshape((4,) * (order + 1)).T.ravel()[::-1]
    composition = composition_of(novel)
    table = normalised((counts + reverse).reshape(-1, 4) / 2 + _CONTEXT_PSEUDOCOUNTS * composition)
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
        by_chain * _passes(emissions, novel.stretches, _fitted_chain(emissions, novel)).predicted
    )
    return local


def conservation(sequences: Sequences, novel: NovelBases) -> Conservation:
    """How fast each base evolves, and where that leads one to expect sites.

    Sites lie in short runs that change less than the rest, without indels, and outside genes.
    """
    bases, relatives, origins = sequences.bases, sequences.relatives, sequences.origins
    numbers = np.empty(len(bases), np.int32)
    numbers[novel.indices] = np.arange(len(novel.indices))
    species = sequences.sequences // sequences.region_count
    # [novel] of all changes in its column, and of those to a base that is new there
    changes, expected, new, expected_new, indels = np.zeros((5, len(novel.indices)))
    steps, distances = [], [0.0]
    fresh_returns, gammas = np.zeros(len(bases), np.float32), np.ones(len(bases), np.float32)
    for tied in sequences.tied():
        columns, kin = numbers[origins[tied]], species[relatives[tied]]
        differs, returns = bases[tied] != bases[relatives[tied]], sequences.returns[tied]
        room = 1 - new[columns] / 3
        new_rates = _rates_by_relative(kin, differs & ~returns, room)
        fresh_returns[tied] = returns / (4 * _rates_by_relative(kin, returns, new[columns]))
        steps.append((tied, columns, new_rates, new[columns], expected_new[columns]))
        distances.append(differs.sum() / max(len(tied), 1))
        changes[columns] += differs
        expected[columns] += _rates_by_relative(kin, differs, np.ones(len(tied)))
        new[columns] += differs & ~returns
        expected_new[columns] += new_rates * room
        indels[columns] += origins[tied] != origins[tied - 1] + 1

    def rates(reach: int) -> Floats:
        seen, due = (novel.around(values, reach) + _PRIOR_CHANGES for values in (changes, expected))
        return seen / due

    surrounding = rates(_RATE_REACH)
    for tied, columns, new_rates, seen, due in steps:  # each given the species before it
        rate = (_RATE_SHAPE + seen) / (_RATE_SHAPE / surrounding[columns] + due)
        gammas[tied] = new_rates * rate / _VISIBLE
    aversion = _RATE_AVERSION * np.minimum(rates(_SITE_REACH), 2)
    aversion += _INDEL_AVERSION * np.minimum(novel.around(indels, 3), 3)
    coding = _coding(novel, changes, expected, indels > 0)
    weights = np.exp(-aversion) * (1 - (1 - _CODING_WEIGHT) * coding)
    return Conservation(gammas, gammas * fresh_returns, np.array(distances), weights)


def _rates_by_relative(species: Ints, events: Bools, chances: Floats) -> Floats:
    """[base] events a chance, over all bases whose relative is of the same species."""
    rates: Floats = (np.bincount(species, events) + 0.5) / (np.bincount(species, chances) + 3)
    return rates[species]


def _coding(novel: NovelBases, changes: Floats, expected: Floats, has_indel: Bools) -> Floats:
    """[novel] the probability of a gene: no stop codons, few indels, and fast third positions."""

    def likelihoods(mean: float, shape: float) -> Floats:
        counts = np.arange(int(changes.max(initial=0)) + 1)
        ways = counts * np.log(mean / shape) + gammaln(shape + counts) - gammaln(shape)
        logs = ways[changes.astype(int)] - (shape + changes) * np.log1p(expected * mean / shape)
        values: Floats = np.exp(logs)
        return values

    other = 0.85 * likelihoods(*_NEUTRAL) + 0.15 * likelihoods(*_CONSERVED)
    indel_rate = np.minimum(0.05 * expected, 0.3)
    other /= np.where(has_indel, 0.3, (1 - 0.3 * indel_rate) / (1 - indel_rate))
    slow, wobble = likelihoods(*_SLOW) / other, likelihoods(*_WOBBLE) / other
    codons = 25 * novel.earlier(2) + 5 * novel.earlier(1) + novel.bases
    is_stop, is_reverse_stop = (
        np.isin(range(125), stops).take(codons) for stops in (_STOPS, _REVERSE_STOPS)
    )
    sense = 1 / max(1 - is_stop.mean(), 0.5)
    forward = [slow, slow, wobble * np.where(is_stop, 0.01, sense)]
    reverse = [wobble, slow, slow * np.where(is_reverse_stop, 0.01, sense)]
    by_place = np.array([forward, reverse], np.float32).clip(1e-4, 1e4)  # [strand, in codon, novel]
    emissions = np.ones((len(slow), LANES), np.float32)  # outside genes, and then six frames
    for first in range(3):
        frames = np.roll(by_place[:, :, first::3], -first, axis=1)
        emissions[first::3, 1:7] = frames.reshape(6, -1).T
    chain = Chain(np.array([0.7] + [0.05] * 6), np.full(7, 0.996), np.ones(7))
    return 1 - _passes(emissions, novel.stretches, chain).in_first


def _fitted_chain(emissions: Floats, novel: NovelBases) -> Chain:
    """How often each state starts and how long it lasts in a sample, and its share of all bases."""
    entries = normalised(np.append(_STATES - 1.0, np.ones(_STATES - 1)))
    chain = Chain(entries, np.full(_STATES, 0.9), entries)
    some = novel.stretches[:: -(-len(emissions) // _FITTED_BASES)].copy()
    for runs in [some] * _ITERATIONS + [novel.stretches]:
        fitted, passes = chain, _passes(emissions, runs, chain)
        entered, stayed, left = (c[:_STATES] for c in (passes.entered, passes.stayed, passes.left))
        chain = Chain(
            normalised(entered + 0.5), (stayed + 9) / (stayed + left + 10), stayed + left + 1e-9
        )
    return fitted._replace(usual=chain.usual)


def _passes(emissions: Floats, runs: Ints, chain: Chain) -> Passes:
    columns, states = emissions.shape
    by_column, counts = np.empty((2, columns), np.float32), np.zeros((3, states), np.float32)
    before = np.empty((np.diff(runs).max(), states), np.float32)
    padded = np.pad(np.array(chain, np.float32), ((0, 0), (0, states - len(chain.stays))))
    passes = Passes._make([*by_column, *counts, before])
    follow_stretches(emissions, runs, Chain._make(padded), passes)
    return passes
