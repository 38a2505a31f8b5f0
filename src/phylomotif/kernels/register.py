"""Sum the log likelihoods of cells over all windows at once, and hand their weights back.

A window is known by its last step. A shift register holds the sums of the windows that overlap the
current step: lane j is the window that ends j steps on. So a table row lists a pattern's motif
positions backwards.

A phrase is the patterns of a few successive steps, or of just one. Its row is the sum of their
rows, each one lane later than the last, and the register moves on by a whole phrase at a time.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints, aligned_zeros
from phylomotif.kernels.compiler import inlined, kernel, part
from phylomotif.kernels.vectors import clear, head, load, shifted_if, store, total

LANES = 32
SPARE = 2 * LANES  # values that arrays of windows have past their last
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
        both = aligned_zeros((patterns + len(terms.parts[0]) + 2, LANES), dtype)
        return cls(both[: 1 + patterns], both[1 + patterns :])


@kernel
def sum_all_windows(
    terms: Terms, logs: Floats, first: int, stop: int, scratch: Rows, sums: Floats
) -> None:
    """Fill `sums[age, step]`, which start as zeros, from `logs[age, pattern, first:stop]`.

    The positions and the parts of a phrase may together number LANES + 1. So a row has zeros at its
    end, and a load that starts on those of the row before finds it moved to later lanes.
    """
    parts, (rows, table) = terms.parts, scratch
    for age in range(len(logs)):
        for pattern in range(logs.shape[1]):
            for lane in range(stop - first):
                rows[pattern + 1, lane] = logs[age, pattern, stop - 1 - lane]
        for phrase in range(len(parts[0])):
            row = load(rows, 0, LANES)
            for step in range(len(parts)):
                row = row + load(rows, LANES * (parts[step][phrase] + 1) - step, LANES)
            store(table, LANES * phrase, row)
        _run_registers(terms, table, sums[age])


@inlined
def _run_registers(terms: Terms, table: Floats, sums: Floats) -> None:
    """Three registers take a third of the terms each, as one would wait on its own last result.

    A register overwrites the sums of its group, so each third starts on a group's first term.
    """
    firsts, steps, phrases, multiplicities, parts = terms
    second = firsts[steps[len(steps) // 3] // len(parts)]
    third = firsts[steps[2 * len(steps) // 3] // len(parts)]
    starts = (0, np.int64(second), np.int64(third), len(steps))
    count = min(starts[1], starts[2] - starts[1], starts[3] - starts[2])
    one = two = three = load(sums, 0, LANES)  # zeros
    at_one, at_two, at_three = steps[0], steps[second], steps[third]
    for term in range(np.uint64(count)):
        one, at_one = _advanced(one, at_one, term, terms, table, sums)
        two, at_two = _advanced(two, at_two, term + second, terms, table, sums)
        three, at_three = _advanced(three, at_three, term + third, terms, table, sums)
    # Sums are linear, so what each register still holds, and its last terms, are simply added.
    for index, (register, step) in enumerate(((one, at_one), (two, at_two), (three, at_three))):
        _add(sums, step + len(parts), shifted_if(True, register, parts))
        for term in range(starts[index] + count, starts[index + 1]):
            row = load(table, LANES * phrases[term], LANES)
            _add(sums, steps[term], row * multiplicities[term])


@part
def _advanced(
    register: Any, step: Any, term: Any, terms: Terms, table: Floats, sums: Floats
) -> tuple[Any, Any]:
    """The register, which stands at a step, after one more term; and the step where it then is."""
    reached = terms.steps[term]
    register = shifted_if(reached != step, register, terms.parts)
    row = load(table, LANES * terms.phrases[term], LANES)
    register = register + row * terms.multiplicities[term]
    store(sums, reached, head(register, terms.parts))
    return register, reached


@part
def _add(array: Floats, start: int, vector: Any) -> None:
    store(array, start, load(array, start, LANES) + vector)


@kernel
def spread_all_windows(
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
                    added = load(weights, ahead + steps[term], LANES) * multiplicities[term]
                    _add(table, LANES * phrases[term], added)
        clear(rows)
        for phrase in range(len(parts[0])):
            for step in range(stride):
                row = load(table, LANES * phrase + step, LANES)
                _add(rows, LANES * (parts[step][phrase] + 1), row)
        for pattern in range(totals.shape[1]):
            for lane in range(stop - first):
                totals[age, pattern, stop - 1 - lane] = rows[pattern + 1, lane]
