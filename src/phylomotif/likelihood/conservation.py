"""Conservation that lasts for stretches: hidden states along the reference, which evolve apart.

A state stays, or gives way to one that is drawn anew. Columns are read without their contexts.
"""

import numpy as np

from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.stretches import LANES, Passes, States, follow_stretches
from phylomotif.likelihood.patterns import merged
from phylomotif.likelihood.pruning import Pruner, every_cell, log_likelihoods
from phylomotif.model.parameters import Background

_LEAST = 1e-20  # of a state's likelihood against the best one's; single precision holds it


def kind_logs(
    background: Background, compositions: Floats, rates: Floats, columns: Bytes | Ints
) -> tuple[Floats, Ints]:
    """[pattern, kind] log likelihoods on the background's tree, and the pattern of each of the
    [column, row] bases. A kind of column has its own composition and rate."""
    pruner = Pruner(background, root_only=True, whole_columns=True)
    words, numbers = merged(columns.astype(np.uint16, "C"))
    model = pruner.process(compositions[:, None], rates).model
    return log_likelihoods(every_cell(words, len(rates)), model).reshape(len(words), -1), numbers


def against_best(logs: Floats) -> Floats:
    """[row, kind] likelihoods, each row's highest being 1."""
    likelihoods: Floats = np.maximum(np.exp(logs - logs.max(axis=1, keepdims=True)), _LEAST)
    return likelihoods


def in_lanes(likelihoods: Floats) -> Floats:
    """[row, state] as `followed` takes them."""
    emissions = np.ones((len(likelihoods), LANES), np.float32)
    emissions[:, : likelihoods.shape[1]] = likelihoods
    return emissions


def followed(emissions: Floats, offsets: Ints, entries: Floats, stays: Floats) -> Passes:
    """Along each region, whose first state is drawn by the `entries`."""
    chain = np.zeros((3, LANES), np.float32)
    chain[:, : len(stays)] = entries, stays, entries
    by_column, counts = np.empty((2, len(emissions)), np.float32), np.zeros((3, LANES), np.float32)
    before = np.empty((np.diff(offsets).max(), LANES), np.float32)
    passes = Passes._make([*by_column, *counts, before])
    runs = np.column_stack([offsets[:-1], offsets[1:]])
    follow_stretches(emissions, runs, States._make(chain), passes)
    return passes
