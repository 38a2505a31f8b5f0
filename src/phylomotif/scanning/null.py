"""P-values: how often a window of background, with gaps like this one's, scores at least as high.

For one species it is computed (scanning/convolution.py). For more it is estimated, for each motif
and class of gaps, by importance sampling (scanning/proposals.py), and allows for conserved runs
(scanning/stretches.py).
The strands are pooled, so equal scores have equal p-values on both.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, Ints
from phylomotif.model.parameters import Background, Motif
from phylomotif.scanning.convolution import score_chances
from phylomotif.scanning.coverage import Coverage, GapClass, class_numbers
from phylomotif.scanning.draws import Draws, Sampler, other_strand
from phylomotif.scanning.proposals import lead_in
from phylomotif.scanning.stretches import Stretches

LEAST_P_VALUE = 1e-300
_DRAWS, _LEAST_DRAWS = 16_000, 1_000  # for a class that has all windows, and for a rare one
_SHARED_DRAWS = 24_000  # for all classes, before the rare ones are made up to the least
_TRUSTED_DRAWS = 10  # the tail is continued by a bound where fewer draws than this score higher
_TIE = 1e-6
_STEP, _JUMP = 0.1, 0.03  # the log p-values that are kept lie this far apart, or at such a jump


class Tail(NamedTuple):
    """P(score ≥ s) at some scores. Past the last it falls as exp(-s), as a ratio's tail must."""

    scores: Floats  # ascending
    logs: Floats

    @classmethod
    def of(cls, scores: Floats, chances: Floats, trusted: int = _TRUSTED_DRAWS) -> "Tail":
        """`chances` may have a row for each of several backgrounds: the likeliest then counts."""
        order = np.argsort(scores)
        above = np.atleast_2d(chances)[:, order[::-1]].cumsum(axis=1).max(axis=0)[::-1]
        scores = scores[order]
        usable = (np.arange(len(scores)) <= len(scores) - trusted) & (above > LEAST_P_VALUE)
        usable[1:] &= scores[1:] > scores[:-1] + _TIE
        scores, logs = scores[usable], np.minimum(np.log(above[usable]), 0.0)
        logs[0] = 0.0
        steps = np.diff(np.floor(np.maximum(logs, -25) / _STEP) + np.floor(logs)) != 0
        jumps = np.diff(logs) < -_JUMP  # many windows have this very score
        kept = np.append(True, steps | jumps) | np.append(jumps, True)
        return cls(scores[kept] + _TIE, logs[kept])

    def p_values(self, scores: Floats) -> Floats:
        logs = np.interp(scores, *self) - np.maximum(scores - self.scores[-1], 0.0)
        p_values: Floats = np.maximum(np.exp(logs), LEAST_P_VALUE)
        return p_values

    def floor(self, p_value: float) -> float:
        """A score below which every p-value is larger than this one."""
        larger = int(np.count_nonzero(self.logs > np.log(p_value)))
        return float(self.scores[larger - 1]) if larger else -np.inf


class Null(NamedTuple):
    edges: Ints  # between the classes of scanning/coverage.py
    tails: tuple[Tail, ...]  # [class]

    def p_values(self, scores: Floats, sizes: Ints) -> Floats:
        numbers, p_values = class_numbers(self.edges, sizes), np.empty(len(scores))
        for number in np.unique(numbers):
            members = numbers == number
            p_values[members] = self.tails[number].p_values(scores[members])
        return p_values

    def floor(self, p_value: float) -> float:
        return min(tail.floor(p_value) for tail in self.tails)


def estimate_nulls(
    background: Background,
    sample: Alignments,
    both_strands: bool,
    seed: int,
    motifs: Sequence[Motif],
    stretches: Stretches | None = None,
) -> list[Null]:
    """The `sample`, with the background's species, gives the patterns of gaps and nothing else."""

    @lru_cache(1)  # motifs come by width
    def classes_of(width: int) -> tuple[Ints, list[GapClass]]:
        return Coverage(background).classes(sample, width, lead_in(background), background.order)

    # With ages the draws' weights vary less than tempered ones do, and there are fewer classes.
    effort, nulls = 0.5 if background.has_ages else 1.0, []
    for motif in motifs:
        strands = [(background, motif), other_strand(background, motif)][: 1 + both_strands]
        edges, classes = classes_of(motif.width)
        if len(background.species) == 1:
            parts = (score_chances(*strand, classes[0].known) for strand in strands)
            scores, chances = map(np.concatenate, zip(*parts, strict=True))
            nulls.append(Null(edges, (Tail.of(scores, chances / len(strands), trusted=1),)))
        else:
            samplers = [Sampler(*strand) for strand in strands]
            tails = _drawn_tails(samplers, classes, stretches, effort, seed)
            nulls.append(Null(edges, tuple(tails)))
    return nulls


def _drawn_tails(
    samplers: list[Sampler],
    classes: list[GapClass],
    stretches: Stretches | None,
    effort: float,
    seed: int,
) -> Iterator[Tail]:
    roots = np.sqrt([gaps.share for gaps in classes])
    counts = np.maximum(effort * roots * min(_DRAWS, _SHARED_DRAWS / roots.sum()), _LEAST_DRAWS)
    randoms = np.random.default_rng(seed).spawn(len(classes))
    for gaps, both, random in zip(classes, counts, randoms, strict=True):
        count = round(both) // len(samplers)
        batches = (draws for one in samplers for draws in one.batches(gaps.known, count, random))
        parts = [(draws.scores, _weights(draws, stretches)) for draws in batches]
        scores, weights = map(np.hstack, zip(*parts, strict=True))
        yield Tail.of(scores, weights / len(scores))


def _weights(draws: Draws, stretches: Stretches | None) -> Floats:
    """Without the stretches, and with them. They are fitted to common columns, and can make rare
    windows rarer than they are, so they only ever raise a p-value."""
    if stretches is None:
        return draws.weights
    background = stretches.background
    window = draws.words[lead_in(background) : len(draws.words) - background.order]
    return np.array([draws.weights, draws.weights * stretches.ratios(window & 7)])
