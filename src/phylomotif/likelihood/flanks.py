"""The likelihood of columns without a site: a mixture over the flank's rate categories."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bytes, Floats, Ints, log_sum_exp
from phylomotif.kernels.evolution import Process
from phylomotif.likelihood.patterns import Patterns, cut_contexts, merged
from phylomotif.likelihood.pruning import Pruner, every_cell, log_likelihoods
from phylomotif.model.parameters import Flank


class FlankLogs(NamedTuple):
    columns: Floats  # [age, column] the log likelihood of each age's clade; the last is the root
    restarts: Floats  # [column + 1] log E: what it changes if the chain starts anew at a column


def flank_process(flank: Flank, pruner: Pruner) -> Process:
    shape = (len(flank.rates), *flank.probabilities.shape)
    return pruner.process(np.broadcast_to(flank.probabilities, shape), flank.rates)


def category_logs(flank: Flank, pruner: Pruner, words: Ints) -> Floats:
    """[age, category, pattern] the log likelihood under each rate, without its weight."""
    count = len(flank.rates)
    logs = log_likelihoods(every_cell(words, count), flank_process(flank, pruner).model)
    return np.ascontiguousarray(logs.reshape(len(logs), -1, count).transpose(0, 2, 1))


def pattern_logs(flank: Flank, pruner: Pruner, words: Ints) -> Floats:
    """[age, pattern] log L_flank."""
    return log_sum_exp(category_logs(flank, pruner, words) + np.log(flank.rate_weights)[:, None], 1)


def restart_logs(flank: Flank, whole_tree: Pruner, words: Ints, logs: Floats) -> Floats:
    """[bases known, pattern] what a cut context adds to the whole tree's `logs` of each pattern."""
    changes = np.empty((flank.order, len(words)))
    for known, change in enumerate(changes):
        cut, numbers = merged(cut_contexts(known, flank.order).take(words))
        change[:] = pattern_logs(flank, whole_tree, cut)[0].take(numbers) - logs
    return changes


def flank_logs(flank: Flank, codes: Bytes, offsets: Ints) -> FlankLogs:
    pruner, whole_tree = Pruner(flank), Pruner(flank, root_only=True)
    patterns = Patterns.of(codes, offsets, flank.order, 1, pruner.unrelated)
    logs = pattern_logs(flank, pruner, patterns.words)
    restarts = np.zeros(codes.shape[1] + 1)
    # Near a region's start the context is that short already, and nothing changes.
    changes = patterns.by_step(restart_logs(flank, whole_tree, patterns.words, logs[-1]))
    for known, change in enumerate(changes):
        restarts[: len(change[known:])] += change[known:]
    return FlankLogs(patterns.by_step(logs), restarts)
