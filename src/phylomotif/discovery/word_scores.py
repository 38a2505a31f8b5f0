"""How well each word of a few letters explains the regions.

A word's score is the likelihood ratio of a motif that has the word as its consensus, counted at its
exact matches among the novel bases of every species. So it weighs conservation as the fit will.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES, MISSING
from phylomotif.arrays import Bools, Floats, Ints, aligned_zeros
from phylomotif.discovery.motif_prior import CONSENSUS_TYPES
from phylomotif.fitting.centring import ANYWHERE, CENTRED
from phylomotif.kernels.words import (
    LANES,
    Block,
    Layout,
    Places,
    Tallies,
    score_words,
    sum_consensus,
)
from phylomotif.likelihood.lookups import CODES
from phylomotif.likelihood.placement import REACH, heights
from phylomotif.species_chain.base_classes import NOVEL, class_ratios
from phylomotif.species_chain.chain import CLAIM_LOGS, SpeciesChain

WIDEST_WORD = 20
BLOCKS = (3, 4)
"""The letters in half a word."""
_ANYWHERE = 5
GUESSES = [(ANYWHERE, share) for share in np.geomspace(0.35, 0.001, _ANYWHERE)]
GUESSES += [(CENTRED, share) for share in np.geomspace(0.35, 0.003, LANES - _ANYWHERE)]
"""At a word's placing, and at the share of regions that hold it."""
_SHARES = np.array([share for _, share in GUESSES])
_CHANCE_BASES = 100_000  # with fewer, a motif would raise its own halves
_KEPT = 0.75  # about the share of sites that the other species keep


class Vocabulary(NamedTuple):
    """All words of two blocks about a spacer. On two strands, one stands for its reverse too."""

    left: int
    gap: int
    right: int
    strands: int

    @property
    def letters(self) -> int:
        return self.left + self.right

    def spelt(self, number: int) -> str:
        word = int(_words(self.letters, self.strands)[0][number])
        first, second = divmod(word, 1 << 2 * self.right)
        return _spellings(self.left)[first] + "N" * self.gap + _spellings(self.right)[second]


class WordScorer:
    def __init__(self, chain: SpeciesChain, centring: bool) -> None:
        self._chain = chain
        gains = np.empty((2, len(chain.firsts) - 1), np.float32)
        sum_consensus(chain.bases, chain.firsts, _consensus_logs(chain.composition), gains)
        gains = gains[: min(chain.species, 2)]  # with one species the two are the same
        gains -= (CLAIM_LOGS / max(BLOCKS))[chain.claimed]  # in full from half a word on
        words = chain.words[chain.bases.members[chain.firsts[:-1]]]
        self._blocks = {size: _block(gains, words, size) for size in BLOCKS}

        flat = np.array([placing.weights[0] for placing, _ in GUESSES])
        odds = np.array([flat, (flat < 1) * centring]) * _SHARES / (1 - _SHARES)
        self._odds = odds.astype(np.float32)
        bells = heights(0.0)[1:, ::2]
        centred = CENTRED.weights[1:] / bells.sum(axis=1) @ bells / chain.strands
        self._centred = np.append(centred, 0).astype(np.float32)

    def logs(self, vocabulary: Vocabulary) -> tuple[Floats, Floats]:
        """[word, guess] log ratios, and [guess] what is to be taken off them all."""
        (left, gap, right, strands), runs = vocabulary, self._chain.runs
        chain = self._chain
        (words, numbers), width = _words(vocabulary.letters, strands), left + gap + right
        layout = Layout(
            self._blocks[left], self._blocks[right], left + gap, 4**right, numbers, _KEPT
        )
        peaks = chain.summits[runs.regions].astype(int) - width // 2 - REACH
        places = Places(
            chain.words, runs.regions.searchsorted(np.arange(len(chain.origins) + 1)), runs.starts,
            np.maximum(runs.stops - width + 1, runs.starts), runs.novel,
            chain.room(width).flat, np.where(runs.species, runs.stops, peaks), self._centred,
        )  # fmt: skip
        rows, count = aligned_zeros((len(words), 2, LANES), np.float32), len(chain.origins)
        score_words(layout, places, self._odds, Tallies(np.zeros(len(words), np.int32), rows))
        logs = np.log(1 + np.ascontiguousarray(rows[:, 0])) + rows[:, 1]
        # Real sequence is conserved in runs, and so flatters every word. A word must beat the rest.
        rarest = _ANYWHERE - 1
        usual = logs[:, rarest].mean(dtype=float) / (count * self._odds[0, rarest])
        return logs, (count * np.log1p(usual * _SHARES / (1 - _SHARES))).astype(np.float32)


def are_palindromes(letters: int, strands: int) -> Bools:
    words = _words(letters, strands)[0]
    same: Bools = words == _complements(letters)[words]
    return same


def _consensus_logs(composition: Floats) -> Floats:
    """[class, base] the log ratio of a position that wants the base."""
    logs, exact = (
        class_ratios(np.vstack([composition, types])).logs[:, 1:].copy()
        for types in (CONSENSUS_TYPES, np.eye(4) + 1e-9)
    )
    logs[NOVEL] = exact[NOVEL]  # only exact matches are counted
    return logs


def _block(gains: Floats, words: Ints, size: int) -> Block:
    """From the [novel] log ratios of single bases, and the look-up words that start there.

    Each block's ratios are scaled to what chance would give, so that a word has to beat its halves.
    """
    digits = CODES[:, :size]
    letters = np.where((digits == MISSING).any(axis=1), -1, digits @ 4 ** np.arange(size)[::-1])
    logs = gains.copy()
    for place in range(1, size):
        logs[:, :-place] += gains[:, place:]
    ratios = np.exp(logs.clip(max=20.0, out=logs), out=logs)
    sums = np.bincount(letters + 1, np.bincount(words, ratios[0], len(letters)))[1:] + _CHANCE_BASES
    ratios *= np.append(sums.mean() / sums, 1).astype(np.float32)[letters][words]
    return Block(letters.astype(np.int32), ratios[0], ratios[-1])


@cache
def _spellings(letters: int) -> list[str]:
    return list(map("".join, product(BASES, repeat=letters)))


@cache
def _complements(letters: int) -> Ints:
    return np.arange(4**letters, dtype=np.int32).reshape((4,) * letters).T.ravel()[::-1]


@cache
def _words(letters: int, strands: int) -> tuple[Ints, Ints]:
    """The words to score, and the number among them of each word or its reverse complement."""
    every = np.arange(4**letters)
    lesser = np.minimum(every, _complements(letters)) if strands == 2 else every
    return every[lesser == every], (np.cumsum(lesser == every) - 1).astype(np.uint16)[lesser]
