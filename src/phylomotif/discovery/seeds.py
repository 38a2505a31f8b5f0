"""Words to start from: those that are enriched and conserved, spaced ones included.

A word's score is the likelihood ratio of a motif that has the word as its consensus, counted at its
exact matches among the novel bases of every species. So it weighs conservation as the fit will.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES, reverse_complement
from phylomotif.arrays import Floats, Ints
from phylomotif.discovery.search_data import KEPT, SearchData
from phylomotif.fitting.centring import ANYWHERE, CENTRED, PositionalPrior
from phylomotif.kernels.words import LANES, Block, Layout, Work, score_words
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Workers

_Layout = tuple[int, int, int]  # letters, spacer, letters
_WIDEST = 20
_LAYOUTS = [(3, 0, 2), (3, 0, 3), (4, 0, 3), (4, 0, 4)] + [
    (block, gap, block) for block in (3, 4) for gap in range(1, _WIDEST + 1 - 2 * block)
]
_SHARES = np.array([0.5, 0.1, 0.02])  # of regions that hold the word
_FINER_SHARES = np.geomspace(0.6, 0.002, 8)  # to tell it from a control
_PALINDROME_COST, _SPACER_COST = 0.65, 2.0  # a factor, and nats
_EXCESS_COST = 6.0  # nats; the same for all words, or short ones would win with no excess at all
_UNUSABLE = -(1 << 20)  # any word that holds it stays negative
_MANY_REGIONS, _LEAST_ENRICHMENT, _NOT_ENRICHED = 100, 1.0, 10.0
_EACH_LAYOUT = 25
_EXPLAINED = 0.6  # the mean probability of a word's letters in a motif that it would lead to


class Seed(NamedTuple):
    score: float
    word: str  # with N in the spacer
    placing: PositionalPrior

    @property
    def letters(self) -> Floats:
        """[position, base] 1 for the word's base."""
        return np.array([[letter == base for base in BASES] for letter in self.word], float)

    def is_in(self, matrices: list[Floats]) -> bool:
        """Whether the word is a likely part of one of these motifs, on either strand."""
        letters = self.letters
        for matrix in matrices:
            for strand in (matrix, matrix[::-1, ::-1]):
                matches = np.correlate(strand.ravel(), letters.ravel(), "full")[3::4]
                if matches.max() > _EXPLAINED * letters.sum():
                    return True
        return False


def best_seeds(
    data: SearchData,
    control: SearchData | None,
    count: int,
    settings: Settings,
    workers: Workers = SERIAL,
) -> list[Seed]:
    """The best words, no two of them alike. With a control, they must be rarer there."""
    placings = [ANYWHERE, CENTRED] if settings.centring else [ANYWHERE]
    shares = _SHARES if control is None else _FINER_SHARES
    in_data = _word_scorer(data, placings, shares)
    common = placings if control is None or data.is_centred_like(control) else [ANYWHERE]
    in_control = None if control is None else _word_scorer(control, common, shares)

    def of_layout(layout: _Layout) -> list[Seed]:
        letters = layout[0] + layout[2]
        logs = in_data(layout)
        best = logs.max(axis=(0, 1))
        # Longer words, and those with a spacer, had more chances to score by luck.
        scores = best - _costs(letters, data.strands) - _SPACER_COST * (layout[1] > 0)
        if in_control is not None:
            excess = _excess(logs[: len(common)], in_control(layout)).max(axis=0)
            scores = np.minimum(scores, excess - _EXCESS_COST)
        if len(data.alignments) > _MANY_REGIONS:  # or cheap words would fill the list
            scores -= _NOT_ENRICHED * (best < _LEAST_ENRICHMENT)
        top = np.flatnonzero(scores >= np.partition(scores, -_EACH_LAYOUT)[-_EACH_LAYOUT])
        top = top[np.argsort(-scores[top], kind="stable")[:_EACH_LAYOUT]]
        top = top[
            logs[0, -1, top] > len(data.alignments) * np.log1p(-shares[-1]) + 1e-9
        ]  # are seen
        words = _words(letters, data.strands)[0][top]
        found = scores[top], words, logs[:, :, top].max(axis=1).argmax(axis=0)
        return [
            Seed(score, _spelt(word, layout), placings[placing])
            for score, word, placing in zip(*(part.tolist() for part in found), strict=True)
        ]

    layouts = [layout for layout in _LAYOUTS if sum(layout) <= (settings.width or sum(layout))]
    seeds = [seed for some in workers.map(of_layout, layouts) for seed in some]
    return _distinct(sorted(seeds, key=lambda seed: (-seed.score, seed.word)), count)


def _word_scorer(
    data: SearchData, placings: list[PositionalPrior], shares: Floats
) -> Callable[[_Layout], Floats]:
    """A function that gives the log ratios [placing, share, word] of all words of a layout."""
    bases = np.where(data.usable[data.novel.indices], data.novel.bases.astype(np.int32), _UNUSABLE)
    block = cache(partial(_block, bases, data.consensus_gains))
    priors = np.zeros((len(bases) + _WIDEST, 2))
    for index, placing in enumerate(placings):
        priors[: len(bases), index] = data.word_priors(placing.weights)
    odds = np.kron(np.eye(2, len(placings)), shares / (1 - shares))
    odds = np.pad(odds, ((0, 0), (0, -odds.shape[1] % LANES)))
    none, longest = len(data.alignments) * np.log1p(-shares), np.diff(data.region_bounds).max()

    def score(layout: _Layout) -> Floats:
        left, gap, right = layout
        words, numbers = _words(left + right, data.strands)
        second, width = Block._make(part[left + gap :] for part in block(right)), sum(layout)
        laid = Layout(
            block(left), second, priors[width // 2 :], data.novel.after, width, 4**right, numbers
        )
        logs: Floats = np.repeat(np.tile(none, len(placings)), len(words)).reshape(-1, len(words))
        for first in range(0, len(logs), LANES):
            lanes, work = slice(first, first + LANES), Work.blank(len(words), longest)
            score_words(laid, data.region_bounds, odds[:, lanes].copy(), work, logs[lanes])
        return logs.reshape(len(placings), len(shares), -1)

    return score


def _spelt(word: int, layout: _Layout) -> str:
    left, gap, right = layout
    return (
        _spellings(left)[word >> 2 * right] + "N" * gap + _spellings(right)[word % (1 << 2 * right)]
    )


@cache
def _spellings(letters: int) -> list[str]:
    return list(map("".join, product(BASES, repeat=letters)))


def _block(bases: Ints, gains: Floats, size: int) -> Block:
    words = sum(np.roll(bases, -place) << 2 * (size - 1 - place) for place in range(size))
    logs = sum(np.roll(gains, -place, axis=1) for place in range(size))
    lost, kept = np.exp(np.minimum(logs, 20.0)) * np.sqrt([[1 - KEPT], [KEPT]])
    return Block(np.where(np.less(words, 0), _UNUSABLE, words).astype(np.int32), lost, kept)


def _excess(logs: Floats, control_logs: Floats) -> Floats:
    """[placing, word] the log ratio of a larger share than the control's against an equal one."""
    own, other = (np.pad(x, ((0, 0), (0, 1), (0, 0))) for x in (logs, control_logs))  # share 0
    smaller = np.maximum.accumulate(other[:, ::-1], axis=1)[:, ::-1]
    excess: Floats = (own + smaller).max(axis=1) - (own + other).max(axis=1)
    return excess


@cache
def _costs(letters: int, strands: int) -> Floats:
    words = _words(letters, strands)[0]
    is_palindrome = words == _complements(letters)[words]
    costs: Floats = np.where(is_palindrome, _PALINDROME_COST, 1) * np.log(4)
    return letters * costs


def _complements(letters: int) -> Ints:
    return np.arange(4**letters, dtype=np.int32).reshape((4,) * letters).T.ravel()[::-1]


@cache
def _words(letters: int, strands: int) -> tuple[Ints, Ints]:
    """The words to score, and the number among them of each word or its reverse complement."""
    every = np.arange(4**letters)
    lesser = np.minimum(every, _complements(letters)) if strands == 2 else every
    return every[lesser == every], (np.cumsum(lesser == every) - 1).astype(np.uint16)[lesser]


def _distinct(seeds: list[Seed], count: int) -> list[Seed]:
    """Skip a word if a better one has all its letters but one, at some shift and strand."""
    chosen: list[Seed] = []
    taken = dict.fromkeys(BASES, 0)  # a bit for each place of the chosen words, laid end to end
    for seed in seeds:
        if len(chosen) == count:
            break
        exact = near = -1  # the shifts with no mismatch so far, and with at most one
        for place, letter in enumerate(seed.word):
            if letter != "N":
                matches = taken[letter] >> place
                exact, near = exact & matches, near & matches | exact
        if not near:
            chosen.append(seed)
            for word, base in product((seed.word, reverse_complement(seed.word)), BASES):
                bits = sum(1 << place for place, letter in enumerate(word) if letter == base)
                taken[base] = (taken[base] << _WIDEST | bits) << _WIDEST
    return chosen
