"""Windows drawn from the proposals, each with its score and the weight that makes it background."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.null import draw_spans
from phylomotif.likelihood.pruning import Pruner
from phylomotif.model.chain import reverse_complemented
from phylomotif.model.parameters import Background, Motif
from phylomotif.scanning.proposals import (
    BACKGROUND_ALONE,
    BY_COLUMN,
    Mixture,
    processes_of,
    walks_of,
)

_PILOT_DRAWS = 200
_LARGEST_LOG = 700  # of a column's ratio, which is then neither 0 nor infinite
_BATCH_BASES, _BATCH_COLUMNS = 500_000, 10_000  # so that a batch stays in the cache


class Draws(NamedTuple):
    scores: Floats
    weights: Floats  # the probability under the background over that under the mixture
    words: Ints  # [column, draw, row]


def other_strand(background: Background, motif: Motif) -> tuple[Background, Motif]:
    """A pair whose scores on the forward strand are distributed as these are on the reverse.

    A motif with contexts cannot be turned on a tree, so there the background is turned instead.
    That is exact for a background of order 0 or unrelated species, and otherwise close: its
    contexts say little.
    """
    if motif.order:
        turned = reverse_complemented(background.probabilities)
        return replace(background, probabilities=turned), motif
    return background, motif.turned()


class Sampler:
    """Of windows on the forward strand."""

    def __init__(self, background: Background, motif: Motif) -> None:
        self._background, self._motif = background, motif
        self._pruner = Pruner(background, whole_columns=True)
        self._walks = walks_of(self._pruner, len(background.species))
        self._by_column = processes_of(background, motif, self._pruner, BY_COLUMN)

    def batches(self, known: Bools, count: int, random: np.random.Generator) -> Iterator[Draws]:
        """So many spans in all, each with the gaps of one of `known[span, column, row]`."""
        mixture = BY_COLUMN
        if len(self._motif.age_weights) == 1:
            pilot = self._batches(known, _PILOT_DRAWS, BACKGROUND_ALONE, random)
            mixture = Mixture.tempered(np.hstack([draws.scores for draws in pilot]).std())
        return self._batches(known, count, mixture, random)

    def _batches(
        self, known: Bools, count: int, mixture: Mixture, random: np.random.Generator
    ) -> Iterator[Draws]:
        processes, spans = self._by_column
        if mixture is not BY_COLUMN:
            processes, spans = processes_of(self._background, self._motif, self._pruner, mixture)
        age_weights, (_, columns, rows) = self._motif.age_weights, known.shape
        age_shares = (age_weights + 1 / len(age_weights)) / 2
        turns = np.resize(mixture.turns, count)
        alone, *uses = np.bincount(turns)
        kinds, thetas = processes.lanes[1:] - len(processes.weights), processes.thetas[1:, :, None]
        size = min(_BATCH_BASES // rows, _BATCH_COLUMNS)
        for some in np.array_split(turns, min(count * columns // size + 1, count)):
            ages = random.choice(len(age_shares), len(some), p=age_shares)
            choices = np.array([random.integers(len(known), size=len(some)), ages, some])
            words = np.empty((columns, len(some), rows), np.uint16)
            draw_spans(processes, self._walks, known, choices, random, words)

            logs = spans.column_logs(words[processes.window[0] :])
            ratios, mixed = np.exp(logs.clip(-_LARGEST_LOG, _LARGEST_LOG)), np.zeros(len(some))
            with np.errstate(over="ignore"):  # such a draw has weight 0
                for used, kind, theta in zip(uses, kinds, thetas, strict=False):
                    mixed += used * age_shares @ (theta * ratios[kind] + (1 - theta)).prod(axis=1)
            yield Draws(spans.scores(logs), count / (alone + mixed), words)
