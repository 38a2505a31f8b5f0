"""Sum the log likelihoods of cells over all windows at once, and hand their weights back.

A window is known by its last step. Each step adds a table row to the sums of the windows that
overlap it: lane j goes to the window that ends j steps on. So a row lists a pattern's motif
positions backwards.

A phrase is the patterns of a few successive steps, or of just one. Its row is the sum of their
rows, each one lane later than the last, and is added for all those steps at once.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, aligned_empty
from phylomotif.kernels.compiler import inlined, kernel, part
from phylomotif.kernels.vectors import clear, load, store, total

# Most motifs fit in 24 lanes. A row is two vectors, as LLVM keeps only powers of two in registers.
_LOW, _HIGH = 16, 8
LANES = _LOW + _HIGH
SPARE = 2 * LANES  # values that arrays of windows have past their last
_BLOCK = 5 * LANES  # groups that are reordered among themselves, and so stay in the cache
_TOGETHER = 8  # windows that are passed over, or not, as one


class Terms(NamedTuple):
    """Columns as a stream. Steps come in groups, as many as a phrase has parts; each has a term."""

    firsts: Ints  # [group + 1] each group's first term
    steps: Ints  # [term] the first of its group
    phrases: Ints  # [term]
    multiplicities: Floats  # [term]
    parts: tuple[Ints, ...]  # [step of the group][phrase] the pattern; a tuple, to fix its length


class Rows(NamedTuple):
    """Scratch space. Loads that start a lane or two off a row read on into a spare row of zeros."""

    by_pattern: Floats  # [1 + pattern, lane]
    by_phrase: Floats  # [phrase + 1, lane]

    @classmethod
    def blank(cls, patterns: int, terms: Terms, dtype: type[np.floating[Any]]) -> Self:
        both = aligned_empty((patterns + len(terms.parts[0]) + 2, LANES), dtype)
        return cls(both[: 1 + patterns], both[1 + patterns :])


def scheduled(terms: Terms) -> Ints:
    """The groups in the order in which they are summed fastest. Order changes only the rounding.

    Those with equally many terms come together, so that the processor foresees where each ends.
    Neighbours come apart, since a load would wait for the store that it partly overlaps.
    """
    count = len(terms.firsts) - 1
    starts = np.arange(0, count, _BLOCK, dtype=np.uint32)[:, None]
    sizes = np.zeros((len(starts), _BLOCK), np.uint8)
    sizes.ravel()[:count] = np.diff(terms.firsts)
    apart = np.arange(_BLOCK, dtype=np.uint32).reshape(-1, LANES).T.ravel()
    groups: Ints = starts + apart[np.argsort(sizes[:, apart], kind="stable")]
    return groups[groups < count]


@kernel
def sum_all_windows(
    terms: Terms, schedule: Ints, logs: Floats, first: int, stop: int, scratch: Rows, sums: Floats
) -> None:
    """Fill `sums[age, step]` from `logs[age, pattern, first:stop]`.

    The positions and the parts of a phrase may together number LANES + 1. So a row has zeros at its
    end, and a load that starts on those of the row before finds it moved to later lanes.
    """
    parts, (rows, table) = terms.parts, scratch
    clear(rows)
    clear(sums)
    for age in range(len(logs)):
        for pattern in range(logs.shape[1]):
            for lane in range(stop - first):
                rows[pattern + 1, lane] = logs[age, pattern, stop - 1 - lane]
        for phrase in range(len(parts[0])):
            row = _load(rows, 0)
            for step in range(len(parts)):
                row = _plus(row, rows, LANES * (parts[step][phrase] + 1) - step, 1)
            _store(table, LANES * phrase, row)
        _add_groups(terms, schedule, table, sums[age])


@inlined
def _add_groups(terms: Terms, schedule: Ints, table: Floats, sums: Floats) -> None:
    firsts, _, phrases, multiplicities, parts = terms
    for index in range(np.uint64(len(schedule))):
        group = schedule[index]
        term, row = firsts[group], _load(sums, group * len(parts))
        while term != firsts[group + np.uint32(1)]:  # a `for` is slower over so few terms
            row = _plus(row, table, LANES * phrases[term], multiplicities[term])
            term = np.uint32(term + 1)
        _store(sums, group * len(parts), row)


@kernel
def scatter_all_windows(
    terms: Terms,
    weights: Floats,
    first: int,
    stop: int,
    least: float,
    scratch: Rows,
    totals: Floats,
) -> None:
    """The transpose of `sum_all_windows`, passing over runs of windows that weigh under `least`."""
    firsts, steps, phrases, multiplicities, parts = terms
    stride, groups, (rows, table) = len(parts), len(firsts) - 1, scratch
    for age in range(len(weights)):
        clear(table)
        ahead, done = age * weights.shape[1], 0
        for start in range(0, weights.shape[1] - SPARE, _TOGETHER):
            if total(load(weights, ahead + start, _TOGETHER)) > least:
                begin = max(done, (start - (stop - first) + 1) // stride)
                done = min((start + _TOGETHER - 1) // stride + 1, groups)
                for term in range(firsts[begin], firsts[done]):
                    at, windows = LANES * phrases[term], ahead + steps[term]
                    row = _plus(_load(table, at), weights, windows, multiplicities[term])
                    _store(table, at, row)
        clear(rows)
        for phrase in range(len(parts[0])):
            for step in range(stride):
                at = LANES * (parts[step][phrase] + 1)
                _store(rows, at, _plus(_load(rows, at), table, LANES * phrase + step, 1))
        for pattern in range(totals.shape[1]):
            for lane in range(stop - first):
                totals[age, pattern, stop - 1 - lane] = rows[pattern + 1, lane]


@part
def _load(array: Floats, start: int) -> Any:
    return load(array, start, _LOW), load(array, start + _LOW, _HIGH)


@part
def _plus(row: Any, array: Floats, start: int, factor: float) -> Any:
    low, high = load(array, start, _LOW), load(array, start + _LOW, _HIGH)
    return row[0] + low * factor, row[1] + high * factor


@part
def _store(array: Floats, start: int, row: Any) -> None:
    store(array, start, row[0])
    store(array, start + _LOW, row[1])
