"""Words to start from: those that are enriched and conserved, spaced ones included.

A word's score is the model's own likelihood ratio for a motif that has the word as its consensus,
counted at exact matches in the reference. So it weighs conservation as the later fit will.
"""

from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import BASES, reverse_complement
from phylomotif.arrays import Floats, Ints
from phylomotif.fitting.centring import FIRST_POSITIONAL_WEIGHTS
from phylomotif.kernels.words import score_words
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.placement import Placement, distance_bins, summits
from phylomotif.likelihood.pruning import every_cell, log_likelihoods
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Workers

_SHAPES = [(3, 0, 2), (3, 0, 3), (4, 0, 3), (4, 0, 4)] + [
    (block, gap, block) for block in (3, 4) for gap in range(1, 19 - 2 * block + 1)
]
_SHARES = np.array([0.5, 0.1, 0.02])  # of regions that hold the word
_CONSENSUS = 0.9  # the probability of a word's own base while words are scored
_FIRST_CONSENSUS = 0.7  # and in the motif that it starts
_EACH_SHAPE = 30
_EXPLAINED = 0.6  # the mean probability of a word's letters in a motif that it would lead to


class Seed(NamedTuple):
    score: float
    word: str  # with N in the spacer

    def matrix(self, composition: Floats) -> Floats:
        sharp = {
            b: _FIRST_CONSENSUS * row + (1 - _FIRST_CONSENSUS) * composition
            for b, row in zip(BASES, np.eye(4), strict=True)
        }
        return np.array([sharp.get(letter, composition) for letter in self.word])

    def is_in(self, matrices: list[Floats]) -> bool:
        """Whether the word is a likely part of one of these motifs, on either strand."""
        letters = (self.matrix(np.zeros(4)) > 0).astype(float)
        for matrix in matrices:
            for strand in (matrix, matrix[::-1, ::-1]):
                matches = np.correlate(strand.ravel(), letters.ravel(), "full")[3::4]
                if matches.max() > _EXPLAINED * letters.sum():
                    return True
        return False


def best_seeds(
    columns: Columns, count: int, settings: Settings, workers: Workers = SERIAL
) -> list[Seed]:
    """The best words, no two of them alike."""
    sizes = {size for left, _, right in _SHAPES for size in (left, right)}
    gains = _consensus_gains(columns)
    blocks = {size: _block(columns, gains, size) for size in sizes}
    distances = np.arange(len(columns.usable)) - summits(columns.alignments)[columns.regions]
    placement = Placement(distance_bins(distances), columns.usable.astype(float), columns.offsets)
    weights = (
        FIRST_POSITIONAL_WEIGHTS if settings.centring else np.eye(len(FIRST_POSITIONAL_WEIGHTS))[0]
    )
    priors = placement.priors(weights, 0.0) / columns.strands
    ends = columns.offsets[1:][columns.regions] - np.arange(len(columns.usable))

    def of_shape(shape: tuple[int, int, int]) -> list[Seed]:
        left, gap, right = shape
        width, letters = sum(shape), left + right
        first, second = blocks[left].words, np.roll(blocks[right].words, -(left + gap))
        words = first * 4**right + second
        if columns.strands == 2:
            words = _canonical(letters)[words]
        words[(first < 0) | (second < 0) | (ends < width)] = -1
        scores, factors = np.zeros((4**letters, len(_SHARES))), np.ones((4**letters, len(_SHARES)))
        score_words(
            words, blocks[left].ratios, blocks[right].ratios, left + gap,
            np.roll(priors, -(width // 2)), columns.offsets, _SHARES / (1 - _SHARES), scores,
            factors,
        )  # fmt: skip
        seen = np.flatnonzero(np.bincount(words + 1)[1:])
        logs = scores[seen] + np.log(factors[seen]) + len(columns.alignments) * np.log1p(-_SHARES)
        best = reduce(np.maximum, logs.T)
        top = np.argpartition(best, -_EACH_SHAPE)[-_EACH_SHAPE:] if len(best) > _EACH_SHAPE else ...
        return [
            # Longer words, and those with a spacer, had more chances to score by luck.
            Seed(float(ratio - letters * np.log(4) - (2.0 if gap else 0.0)), _spelt(word, shape))
            for word, ratio in zip(seen[top].tolist(), best[top], strict=True)
        ]

    shapes = [shape for shape in _SHAPES if sum(shape) <= (settings.width or sum(shape))]
    seeds = [seed for some in workers.map(of_shape, shapes) for seed in some]
    return _distinct(sorted(seeds, reverse=True), count)


def _spelt(word: int, shape: tuple[int, int, int]) -> str:
    left, gap, right = shape
    text = "".join(BASES[word >> 2 * place & 3] for place in reversed(range(left + right)))
    return text[:left] + "N" * gap + text[left:]


class _Block(NamedTuple):
    words: Ints  # [column] the bases from here on as a number; negative if one is not usable
    ratios: Floats  # [age, column] each with the root of the age's weight, as two are multiplied


def _block(columns: Columns, gains: Floats, size: int) -> _Block:
    bases = columns.codes[0].astype(np.int32)
    words = sum(np.roll(bases, -place) << 2 * (size - 1 - place) for place in range(size))
    logs = sum(np.roll(gains, -place, axis=1) for place in range(size))
    ratios = np.exp(np.minimum(logs, 200.0)) / np.sqrt(len(gains))
    return _Block(np.where(columns.fits(size), words, -1), ratios)


def _consensus_gains(columns: Columns) -> Floats:
    """[age, column] the log ratio under a position whose consensus is the reference's base."""
    patterns = columns.patterns(0)
    table = _CONSENSUS * np.eye(4) + (1 - _CONSENSUS) * columns.background.composition
    process = columns.pruner.process(table[:, None], np.ones(4))
    logs = log_likelihoods(every_cell(patterns.words, 4), process.model)
    steps = columns.steps(np.arange(len(columns.usable)), False, 1)
    gains = -columns.null_logs
    for base in range(4):
        own = patterns.by_step(logs[:, base::4].copy()).take(steps, axis=1)
        gains += own * (columns.codes[0] == base)
    return gains


@cache
def _canonical(letters: int) -> Ints:
    """For each word, the lesser of it and its reverse complement."""
    words = np.arange(4**letters, dtype=np.int32)
    others = words.reshape((4,) * letters).T.ravel()[::-1]
    return np.minimum(words, others)


def _distinct(seeds: list[Seed], count: int) -> list[Seed]:
    """Skip a word if a better one has all its letters but one, at some shift and strand."""
    margin = max((len(seed.word) for seed in seeds), default=0)
    chosen: list[Seed] = []
    taken = b""
    for seed in seeds:
        if len(chosen) == count:
            break
        word = np.frombuffer(seed.word.encode(), np.uint8)
        places = np.flatnonzero(word != ord("N"))
        text = np.frombuffer(taken + b"." * margin, np.uint8)
        matches = sum(
            text[place : len(text) - margin + 1 + place] == word[place] for place in places
        )
        if np.max(matches) < len(places) - 1:
            chosen.append(seed)
            taken += b"".join(
                b"." * margin + w.encode() for w in (seed.word, reverse_complement(seed.word))
            )
    return chosen
