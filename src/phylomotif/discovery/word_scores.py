"""How well each word of a few letters explains the regions.

A word's score is the likelihood ratio of a motif that has the word as its consensus, counted at its
exact matches among the novel bases of every species. So it weighs conservation as the fit will.
"""

from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.discovery.search_data import KEPT, SearchData
from phylomotif.fitting.centring import PositionalPrior
from phylomotif.kernels.words import LANES, Block, Layout, Work, score_words

WIDEST_WORD = 20
_UNUSABLE = -(1 << 20)  # any word that holds it stays negative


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
    def __init__(self, data: SearchData, placings: list[PositionalPrior], shares: Floats) -> None:
        """For one or two placings, and these shares of regions that hold the word."""
        self._data, novel = data, data.novel
        bases = np.where(data.usable[novel.indices], novel.bases.astype(np.int32), _UNUSABLE)
        self._block = cache(partial(_block, bases, data.consensus_gains))
        self._priors = np.zeros((len(bases) + WIDEST_WORD, 2))
        for index, placing in enumerate(placings):
            self._priors[: len(bases), index] = data.word_priors(placing.weights)
        odds = np.kron(np.eye(2, len(placings)), shares / (1 - shares))
        self._odds = np.pad(odds, ((0, 0), (0, -odds.shape[1] % LANES)))
        # [placing, share] the log ratio of a word that is nowhere
        self.unseen_logs = np.tile(len(data.alignments) * np.log1p(-shares), (len(placings), 1))

    def logs(self, vocabulary: Vocabulary) -> Floats:
        """[placing, share, word] log ratios."""
        (left, gap, right, strands), bounds = vocabulary, self._data.region_bounds
        (words, numbers), width = _words(vocabulary.letters, strands), left + gap + right
        second = Block._make(part[left + gap :] for part in self._block(right))
        priors, room = self._priors[width // 2 :], self._data.novel.after
        layout = Layout(self._block(left), second, priors, room, width, 4**right, numbers)
        logs: Floats = np.repeat(self.unseen_logs[..., None], len(words), axis=2)
        by_lane = logs.reshape(-1, len(words))
        for first in range(0, len(by_lane), LANES):
            lanes, work = slice(first, first + LANES), Work.blank(len(words), np.diff(bounds).max())
            score_words(layout, bounds, self._odds[:, lanes].copy(), work, by_lane[lanes])
        return logs


def are_palindromes(letters: int, strands: int) -> Bools:
    words = _words(letters, strands)[0]
    same: Bools = words == _complements(letters)[words]
    return same


def _block(bases: Ints, gains: Floats, size: int) -> Block:
    words = sum(np.roll(bases, -place) << 2 * (size - 1 - place) for place in range(size))
    logs = sum(np.roll(gains, -place, axis=1) for place in range(size))
    lost, kept = np.exp(np.minimum(logs, 20.0)) * np.sqrt([[1 - KEPT], [KEPT]])
    return Block(np.where(np.less(words, 0), _UNUSABLE, words).astype(np.int32), lost, kept)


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
