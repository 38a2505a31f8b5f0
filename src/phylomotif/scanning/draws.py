"""Windows drawn from the proposals, each with its score and the weight that makes it background."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints, log_sum_exp
from phylomotif.kernels.null import Processes, draw_spans
from phylomotif.kernels.pruning import RUN, Cells, Evolution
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
_BATCH_BASES, _BATCH_COLUMNS = 500_000, 10_000  # so that a batch stays in the cache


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
        self._by_column = self._prepared(BY_COLUMN)

    def batches(self, known: Bools, count: int, random: np.random.Generator) -> Iterator[Draws]:
        """So many spans in all, each with the gaps of one of `known[span, column, row]`."""
        mixture = BY_COLUMN
        if len(self._motif.age_weights) == 1:
            pilot = self._batches(known, _PILOT_DRAWS, BACKGROUND_ALONE, random)
            mixture = Mixture.tempered(np.hstack([draws.scores for draws in pilot]).std())
        return self._batches(known, count, mixture, random)

    def _prepared(self, mixture: Mixture) -> tuple[Processes, "_Ratios"]:
        processes = processes_of(self._background, self._motif, self._pruner, mixture)
        return processes, _Ratios(self._pruner, processes)

    def _batches(
        self, known: Bools, count: int, mixture: Mixture, random: np.random.Generator
    ) -> Iterator[Draws]:
        processes, ratios = self._by_column if mixture is BY_COLUMN else self._prepared(mixture)
        age_weights, (_, columns, rows) = self._motif.age_weights, known.shape
        age_shares = (age_weights + 1 / len(age_weights)) / 2
        turns = np.resize(mixture.turns, count)
        proposals, uses = np.unique(turns, return_counts=True)
        size = min(_BATCH_BASES // rows, _BATCH_COLUMNS)
        for some in np.array_split(turns, min(count * columns // size + 1, count)):
            spans = random.integers(len(known), size=len(some))
            choices = np.array(
                [spans, random.choice(len(age_shares), len(some), p=age_shares), some]
            )
            words = np.empty((columns, len(some), rows), np.uint16)
            draw_spans(processes, self._walks, known, choices, random, words)

            logs = ratios.column_logs(words[processes.window[0] :])
            with np.errstate(over="ignore"):  # such a draw has weight 0
                each = [_mixed(logs[ratios.kinds[one]], mixture.thetas[one]) for one in proposals]
                mixed = np.einsum("p,a,pad->d", uses, age_shares, each)
            by_age = logs[ratios.kinds[-1]].sum(axis=1) + self._motif.log_age_weights[:, None]
            yield Draws(log_sum_exp(by_age, 0), count / mixed, words & 7)


def _mixed(logs: Floats, theta: float) -> Floats:
    """[age, draw] Π (1 − θ + θ × the column's ratio), from [age, column, draw] log ratios."""
    if theta in (0, 1):
        ratios: Floats = np.exp(theta * logs.sum(axis=1))
    else:
        ratios = (1 - theta + theta * np.exp(logs)).prod(axis=1)
    return ratios


class _Ratios:
    """Of each kind of special process to the background. Proposals of one β are of one kind.

    All that a column is weighed by lies in one run of positions, so it is pruned only once: the
    background's rate categories, and then each kind's position or, after the window, categories.
    """

    def __init__(self, pruner: Pruner, processes: Processes) -> None:
        special, self.kinds = np.unique(processes.special, axis=0, return_inverse=True)
        start, end = processes.window
        self._width, categories = end - start, np.arange(processes.categories)
        self._log_weights = np.log(processes.weights[categories])[:, None, None, None]
        runs = [np.append(categories, firsts) for firsts in special.T[: self._width]]
        runs += [np.append(0, firsts)[:, None] + categories for firsts in special.T[self._width :]]
        self._lengths = [run.size for run in runs]
        runs = [np.resize(run, -(-run.size // RUN) * RUN) for run in runs]  # aligned for vectors
        self._firsts = np.cumsum([0, *map(len, runs)]).astype(np.uint32)
        positions = np.concatenate(runs)
        count, words = len(positions), processes.tables.shape[1]
        self._model = Evolution.blank(count, words, pruner.nodes, pruner.clades)
        self._model.tables[:, :count] = processes.tables[positions].T
        self._model.gammas[:, :count] = processes.gammas[positions].T

    def column_logs(self, words: Ints) -> Floats:
        """[kind, age, column, draw] log ratios of [column, draw, row] words from the window on."""
        width, categories = self._width, len(self._log_weights)
        inside = self._logs(words[:width], 0)
        logs = np.empty((len(inside) - categories, inside.shape[1], *words.shape[:2]))
        logs[:, :, :width] = inside[categories:] - self._over_rates(inside[:categories])
        if len(words) > width:  # there the whole tree counts, whatever the age
            after = self._logs(words[width:], width)[:, -1]
            after = self._over_rates(after.reshape(-1, categories, *after.shape[1:]).swapaxes(0, 1))
            logs[:, :, width:] = after[1:, None] - after[0]
        return logs

    def _over_rates(self, logs: Floats) -> Floats:
        return log_sum_exp(np.add(logs, self._log_weights, order="C"), 0)

    def _logs(self, words: Ints, column: int) -> Floats:
        """[position in the run, age, column, draw] log likelihoods, from this column on."""
        (columns, draws, rows), firsts = words.shape, self._firsts[column:]
        patterns, length = np.arange(columns * draws, dtype=np.uint32), self._lengths[column]
        cells = Cells(words.reshape(-1, rows), patterns, firsts[:columns].repeat(draws), length)
        logs = log_likelihoods(cells, self._model).reshape(-1, columns, draws, length)
        return np.moveaxis(logs, -1, 0)
