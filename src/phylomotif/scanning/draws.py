"""Windows drawn from the proposals, each with its score and the weight that makes it background."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints, log_sum_exp
from phylomotif.kernels.null import CHOICES, Processes, draw_spans
from phylomotif.kernels.pruning import Cells, Evolution
from phylomotif.likelihood.pruning import Pruner, log_likelihoods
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
_BATCH_CHANCES = 300_000


class Draws(NamedTuple):
    scores: Floats
    weights: Floats  # the probability under the background over that under the mixture
    codes: Ints  # [column, draw, row]


def other_strand(background: Background, motif: Motif) -> tuple[Background, Motif]:
    """A pair whose scores on the forward strand are distributed as these are on the reverse.

    A motif with contexts cannot be turned on a tree, so there the background is turned instead.
    That is exact for a background of order 0 or unrelated species, and otherwise close: its
    contexts say little.
    """
    if motif.order:
        return replace(
            background, probabilities=reverse_complemented(background.probabilities)
        ), motif
    return background, motif.turned()


class Sampler:
    """Of windows on the forward strand."""

    def __init__(self, background: Background, motif: Motif) -> None:
        self._background, self._motif = background, motif
        self._pruner = Pruner(background, whole_columns=True)
        self._walks = walks_of(self._pruner, len(background.species))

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
        processes = processes_of(self._background, self._motif, self._pruner, mixture)
        age_weights, (_, columns, rows) = self._motif.age_weights, known.shape
        age_shares = (age_weights + 1 / len(age_weights)) / 2
        turns = np.resize(mixture.turns, count)
        proposals, uses = np.unique(turns, return_counts=True)
        chances = CHOICES + len(self._walks.nodes)
        for some in np.array_split(turns, count * columns * chances // _BATCH_CHANCES + 1):
            spans = random.integers(len(known), size=len(some))
            choices = np.array(
                [spans, random.choice(len(age_shares), len(some), p=age_shares), some]
            )
            uniform = random.random((columns, len(some), chances), np.float32)
            words = np.empty((columns, len(some), rows), np.uint16)
            draw_spans(processes, self._walks, known, choices, uniform, words)

            ratios = _Ratios(self._pruner, processes, words[processes.window[0] :])
            with np.errstate(over="ignore"):  # such a draw has weight 0
                mixed = np.einsum("p,a,pad->d", uses, age_shares, list(map(ratios.of, proposals)))
            logs = ratios.column_logs(-1).sum(axis=1) + self._motif.log_age_weights[:, None]
            yield Draws(log_sum_exp(logs, 0), count / mixed, words & 7)


class _Ratios:
    """Of each proposal to the background, for [column, draw, row] words from the window on."""

    def __init__(self, pruner: Pruner, processes: Processes, words: Ints) -> None:
        self._processes, self._words = processes, words
        positions, tables = len(processes.tables), processes.tables.T
        self._model = Evolution.blank(positions, len(tables), pruner.nodes, pruner.clades)
        self._model.tables[:, :positions] = tables
        self._model.gammas[:, :positions] = processes.gammas.T
        self._background = self._logs(words, np.zeros(len(words), np.int64), processes.categories)
        self._by_process: dict[int, Floats] = {}

    def of(self, proposal: int) -> Floats:
        """[age, draw] Π (1 − θ + θ × the column's ratio)."""
        theta, logs = self._processes.thetas[proposal], self.column_logs(proposal)
        if theta in (0, 1):
            ratios: Floats = np.exp(theta * logs.sum(axis=1))
        else:
            ratios = (1 - theta + theta * np.exp(logs)).prod(axis=1)
        return ratios

    def column_logs(self, proposal: int) -> Floats:
        """[age, column, draw] log ratios to the background. Proposals of one β share them."""
        positions, (start, end) = self._processes.special[proposal], self._processes.window
        if positions[0] not in self._by_process:
            inside, after = slice(end - start), slice(end - start, None)
            logs = self._by_process[positions[0]] = np.empty_like(self._background)
            site = self._logs(self._words[inside], positions[inside], 1)
            restarted = self._logs(self._words[after], positions[after], self._processes.categories)
            logs[:, inside] = site - self._background[:, inside]
            logs[:, after] = restarted[-1] - self._background[-1, after]
        return self._by_process[positions[0]]

    def _logs(self, words: Ints, positions: Ints, categories: int) -> Floats:
        """[age, column, draw] log likelihoods, under the process at each column's position."""
        columns, draws, rows = words.shape
        patterns = np.arange(columns * draws, dtype=np.uint32)
        firsts = positions.astype(np.uint32).repeat(draws)
        cells = Cells(words.reshape(-1, rows), patterns, firsts, categories)
        logs, weights = log_likelihoods(cells, self._model), self._processes.weights
        logs = logs.reshape(len(logs), columns, draws, categories)
        if categories == 1:
            return logs[..., 0]
        logs = np.ascontiguousarray(np.moveaxis(logs + np.log(weights[:categories]), -1, 0))
        return log_sum_exp(logs, 0)
