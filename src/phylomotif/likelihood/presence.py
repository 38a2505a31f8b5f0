"""Which species hold a site, and on which branches that changed; docs/history.md has the model.

A site has an unknown threshold, and its holders are the species whose own window scores above it.
So only a few sets of holders are possible. Each is weighed by the chance of such a threshold, by
the likelihood ratio of the holders' bases, and by the gains and losses that it would take.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints, normalised
from phylomotif.kernels.pruning import Cells
from phylomotif.likelihood.background import pattern_logs
from phylomotif.likelihood.patterns import merged
from phylomotif.likelihood.pruning import Pruner, log_likelihoods
from phylomotif.likelihood.substitutions import score_changes
from phylomotif.model.parameters import Background, Motif
from phylomotif.tree import Tree

LONGEST_BRANCH = 10.0  # stands for infinity, where unrelated species are
_USUAL_THRESHOLD = 0.6  # of the mean score of the motif's sites
_HIGHEST_USUAL = 5.5  # nats, which about one window in 10,000 reaches by chance
_LEAST_MATCH = 0.8  # of the usual threshold; a site is sought where some species reaches it
_THRESHOLDS = np.arange(12) / 6  # of the usual one
_THRESHOLD_SPREAD = 0.2  # the scale of their logistic prior
_RAREST_SITES = 5.0  # nats: one window in 150 is a site
_EVENT_ODDS = 0.35  # on a branch whose substitutions changed the score by much
_EVENT_NATS = 2.0  # one substitution at a conserved position is already most of that
_CANCELLED = 0.9  # of the rises and falls that balance; not all, since both are uncertain
_CELLS = 1_000_000  # nodes × sites × positions at one time
_TINY = 1e-300


class Histories(NamedTuple):
    """Each array is [node, site]; a branch goes by the node below it."""

    present: Floats  # the probability that the node holds the site
    gains: Floats
    losses: Floats
    lengths: Floats  # of the branch, as far as an event on it can be seen; see `_on_seen_branches`


class PresenceModel:
    """Motif and background are taken at order 0: a species' window has no column as its context."""

    def __init__(self, background: Background, motif: Motif) -> None:
        # Windows are read along the motif, so the background has to hold on either strand.
        composition = (background.composition + background.composition[::-1]) / 2
        self.background = replace(background, probabilities=composition[None])
        self.motif, matrix = motif, np.maximum(motif.matrix, 1e-6)
        self.weights: Floats = np.log(matrix / composition)  # [position, base]
        mean_score = float((matrix * self.weights).sum())
        usual = min(_USUAL_THRESHOLD * mean_score, _HIGHEST_USUAL)
        self.thresholds, self.least_match = usual * _THRESHOLDS, usual * _LEAST_MATCH
        self.threshold_weights = normalised(
            np.cosh((_THRESHOLDS - 1) / 2 / _THRESHOLD_SPREAD) ** -2
        )
        # A typical site of a short motif is still likelier than not.
        self.site_odds = float(np.exp(-np.clip(mean_score - 1, 0, _RAREST_SITES)))
        self.leaves = [background.topology.names.index(name) for name in background.species]

    @cached_property
    def below(self) -> Bools:
        """[node, species] whether the species is in the node's clade."""
        tree = self.background.topology
        below = np.zeros((len(tree), len(self.leaves)), bool)
        below[self.leaves, np.arange(len(self.leaves))] = True
        for node, parent in enumerate(tree.parents[:-1]):
            below[parent] |= below[node]
        return below

    @cached_property
    def distances(self) -> Floats:
        """[species, species] the probability of a fresh draw on the way from one to the other."""
        times = -np.log1p(-np.minimum(self.background.gammas, 0.999))
        one_way = (times * self.below.T) @ (1.0 - self.below)
        distances: Floats = -np.expm1(-one_way - one_way.T)
        return distances

    def histories(self, codes: Bytes, scores: Floats, least: float = 0.0) -> Histories:
        """Of [species, site, position] windows with their scores, which are NaN where unknown.

        Sites that cannot reach the probability `least` may be left at 0.
        """
        nodes, sites = len(self.background.topology), codes.shape[1]
        result = np.zeros((len(Histories._fields), nodes, sites))
        step = max(_CELLS // (nodes * self.motif.width), 1)
        for first in range(0, sites, step):
            part = slice(first, first + step)
            self._fill(result[:, :, part], codes[:, part], scores[:, part], least)
        return Histories(*result)

    def event_odds(self, codes: Bytes) -> tuple[Floats, Floats, Floats]:
        """[node, site] the odds of a gain and of a loss against no change, and the length."""
        background = self.background
        changes = score_changes(background, self.weights, codes)
        lengths = np.minimum(background.tree.lengths, LONGEST_BRANCH)
        lengths = np.broadcast_to(lengths[:, None, None], changes[:, :1].shape)
        known = np.zeros((len(changes), codes.shape[1]), np.int64)
        known[self.leaves] = codes[:, :, 0] != MISSING
        seen = _on_seen_branches(background.topology, known, np.hstack([changes, lengths]))
        net = seen[:, :2] - _CANCELLED * seen[:, :2].min(axis=1, keepdims=True)
        rises, falls = -_EVENT_ODDS * np.expm1(-net.swapaxes(0, 1) / _EVENT_NATS)
        return self.site_odds * rises, falls, seen[:, 2]

    def _fill(self, result: Floats, codes: Bytes, scores: Floats, least: float) -> None:
        sites, holders, priors = self._holder_sets(scores)
        if not len(sites):
            return
        logs = np.log(priors) + self._log_ratios(codes[:, sites], holders)
        # All the ways to one set of holders hardly weigh more than a site at the root.
        hopes = np.bincount(sites, self.site_odds * np.exp(np.minimum(logs, 50)))
        kept = hopes[sites] >= least
        if not kept.any():
            return
        holders, logs = holders[:, kept], logs[kept]
        chosen, firsts, sites = np.unique(sites[kept], return_index=True, return_inverse=True)
        gains, losses, result[3][:, chosen] = self.event_odds(codes[:, chosen])
        lacking = ~holders & ~np.isnan(scores[:, chosen[sites]])
        chain_logs, given = self._chain(holders, lacking, gains[:, sites], losses[:, sites])
        logs += chain_logs
        totals = np.logaddexp(np.logaddexp.reduceat(logs, firsts), 0)  # 0: it is no site at all
        shares = np.exp(logs - totals[sites])
        result[:3, :, chosen] = np.minimum(np.add.reduceat(given * shares, firsts, axis=2), 1)

    def _holder_sets(self, scores: Floats) -> tuple[Ints, Bools, Floats]:
        """For each set that some threshold gives: its site, its [species, set], and its prior."""
        levels = self.thresholds.searchsorted(np.nan_to_num(scores, nan=-1.0))
        occurs = np.zeros((scores.shape[1], len(self.thresholds) + 1), bool)
        occurs[np.arange(scores.shape[1]), levels] = True
        sites, lowest = np.nonzero(occurs[:, 1:])
        reached = np.cumsum(self.threshold_weights)[lowest]
        is_first = np.diff(sites, prepend=-1) > 0
        return (
            sites,
            levels[:, sites] > lowest,
            reached - np.where(is_first, 0, np.roll(reached, 1)),
        )

    def _log_ratios(self, codes: Bytes, holders: Bools) -> Floats:
        """[set] motif against background for the holders; the others are background given them."""
        background, motif = self.background, self.motif
        pruner = Pruner(background, root_only=True, whole_columns=True)
        columns = np.where(holders[..., None], codes, np.uint8(MISSING)).reshape(len(codes), -1)
        words, numbers = merged(np.ascontiguousarray(columns.T, np.uint16))
        cells, inverse = np.unique(
            numbers.reshape(-1, motif.width).astype(np.int64) * motif.width
            + np.arange(motif.width),
            return_inverse=True,
        )
        patterns, positions = (part.astype(np.uint32) for part in np.divmod(cells, motif.width))
        process = pruner.process(motif.matrix[:, None], motif.rates)
        logs = log_likelihoods(Cells(words, patterns, positions, 1), process.model)[0]
        logs -= pattern_logs(background, pruner, words)[0, patterns]
        ratios: Floats = logs[inverse].reshape(-1, motif.width).sum(axis=1)
        return ratios

    def _chain(
        self, holders: Bools, lacking: Bools, gains: Floats, losses: Floats
    ) -> tuple[Floats, Floats]:
        """Sum over the ancestors' states: the log weight of each set, and given that set, the
        [3, node, set] probabilities of presence, gain and loss."""
        parents = self.background.topology.parents
        without, with_site = np.ones((2, *gains.shape))
        without[self.leaves], with_site[self.leaves] = ~holders, ~lacking
        logs = np.zeros(gains.shape[1])
        for node, parent in enumerate(parents[:-1]):
            without[parent] *= without[node] + gains[node] * with_site[node]
            with_site[parent] *= with_site[node] + losses[node] * without[node]
            scale = without[parent] + with_site[parent] + _TINY
            without[parent] /= scale
            with_site[parent] /= scale
            logs += np.log(scale)
        total = without[-1] + self.site_odds * with_site[-1] + _TINY

        result = np.zeros((3, *gains.shape))
        present, gained, lost = result
        np.divide(gains * with_site, without + gains * with_site + _TINY, gained)
        np.divide(losses * without, with_site + losses * without + _TINY, lost)
        present[-1] = self.site_odds * with_site[-1] / total
        for node in reversed(range(len(parents) - 1)):
            above = present[parents[node]]
            gained[node] *= 1 - above
            lost[node] *= above
            present[node] = above + gained[node] - lost[node]
        return logs + np.log(total), np.maximum(result, 0)


def _on_seen_branches(tree: Tree, known: Ints, values: Floats) -> Floats:
    """[node, kind, site] values of branches, on the tree of only the known species.

    `known` marks their leaves. Branches that lead to the same known species cannot be told apart,
    and the lowest stands for all. One that leads to all of them, or to none, shows no event.
    """
    for node, parent in enumerate(tree.parents[:-1]):
        known[parent] += known[node]
    is_lowest = (known > 0) & (known < known[-1])
    for node in reversed(range(len(tree) - 1)):
        parent = tree.parents[node]
        continues = known[node] == known[parent]
        values[node] += values[parent] * continues
        is_lowest[parent] &= ~continues
    result: Floats = values * is_lowest[:, None]
    return result
