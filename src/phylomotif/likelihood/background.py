"""The likelihood of columns without a site: a mixture over the background's rate categories."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.evolution import Process
from phylomotif.likelihood.patterns import Patterns, cut_contexts, merged
from phylomotif.likelihood.pruning import Pruner, every_cell, log_likelihoods, mixture_logs
from phylomotif.model.parameters import Background


class BackgroundLogs(NamedTuple):
    columns: Floats  # [age, column] the log likelihood of each age's clade; the last is the root
    restarts: Floats  # [column + 1] log E: what it changes if the chain starts anew at a column


def background_process(background: Background, pruner: Pruner) -> Process:
    shape = (len(background.rates), *background.probabilities.shape)
    return pruner.process(np.broadcast_to(background.probabilities, shape), background.rates)


def category_logs(background: Background, pruner: Pruner, words: Ints) -> Floats:
    """[age, category, pattern] the log likelihood under each rate, without its weight."""
    count = len(background.rates)
    logs = log_likelihoods(every_cell(words, count), background_process(background, pruner).model)
    return np.ascontiguousarray(logs.reshape(len(logs), -1, count).transpose(0, 2, 1))


def pattern_logs(background: Background, pruner: Pruner, words: Ints) -> Floats:
    """[age, pattern] log L_background."""
    model, weights = background_process(background, pruner).model, background.rate_weights
    return mixture_logs(every_cell(words, len(weights)), model, [weights]).squeeze(0)


def restart_logs(background: Background, whole_tree: Pruner, words: Ints, logs: Floats) -> Floats:
    """[bases known, pattern] what a cut context adds to the whole tree's `logs` of each pattern."""
    changes = np.empty((background.order, len(words)))
    for known, change in enumerate(changes):
        cut, numbers = merged(cut_contexts(known, background.order).take(words))
        change[:] = pattern_logs(background, whole_tree, cut)[0].take(numbers) - logs
    return changes


def background_logs(background: Background, codes: Bytes, offsets: Ints) -> BackgroundLogs:
    pruner, whole_tree = Pruner(background), Pruner(background, root_only=True)
    patterns = Patterns.of(codes, offsets, background.order, 1, pruner.unrelated)
    logs = pattern_logs(background, pruner, patterns.words)
    changes = patterns.by_step(restart_logs(background, whole_tree, patterns.words, logs[-1]))
    return BackgroundLogs(patterns.by_step(logs), summed_restarts(changes))


def summed_restarts(changes: Floats) -> Floats:
    """[column + 1] log E, from the [bases known, column] changes of `restart_logs`."""
    restarts = np.zeros(changes.shape[1] + 1)
    # Near a region's start the context is that short already, and nothing changes.
    for known, change in enumerate(changes):
        restarts[: len(change[known:])] += change[known:]
    return restarts
