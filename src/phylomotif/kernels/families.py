"""Families of windows in the search: a novel window, and the windows that descend from it.

Each base is of a class, and a site multiplies its probability by a ratio that depends only on that
class and on the position in the motif. So a window is a row of classes.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.vectors import load, not_negative, store

WORD = 4  # bases that one look-up scores
COPIED = 8  # classes at a time
MARGIN = 128  # before and after all classes, so that a copy may overrun them


class Bases(NamedTuple):
    classes: Ints  # all bases in order, and then backwards along the other strand, between margins
    members: Ints  # [base, 3] family by family: the base, its relative's rank there, its sequence
    bounds: Ints  # [sequence + 1]


class Families(NamedTuple):
    """In the order of their regions, sequences and places."""

    firsts: Ints  # [family + 1] its novel window, which comes before its other members
    strands: Ints  # [family] 1 if reverse
    regions: Ints  # [family]
    middles: Ints  # [member] the base at position width // 2 from the left
    parents: Ints  # [member] itself, if it is novel
    sequences: Ints  # [member]
    classes: Ints  # [member, position] along its strand, up to a multiple of COPIED
    width: int


@kernel
def list_novel(
    words: Ints,
    starts: Ints,
    tables: Floats,
    priors: Floats,
    least: np.float32,
    found: Ints,
    scores: Floats,
) -> int:
    """List the windows that score above `least`, as 2 × novel + strand, and count them.

    A score is `priors[novel, strand]` and the look-ups of the `words` in [word, code, strand].
    """
    count, size = 0, np.uint64(2 * tables.shape[1])
    for novel in range(len(starts)):
        both = load(priors, 2 * novel, 2)
        at, table = np.uint64(starts[np.uint64(novel)]), np.uint64(0)
        while table < np.uint64(tables.size):
            both = both + load(tables, table + np.uint64(2) * words[at], 2)
            at, table = at + np.uint64(WORD), table + size
        strands = not_negative(both - least)
        if strands:
            store(scores, count, both)
            scores[count], found[count] = scores[count + (strands == 2)], 2 * novel + (strands == 2)
            found[count + 1] = 2 * novel + 1
            count += 1 + (strands == 3)
    return count


@part
def _window(
    bases: Bases, sequence: int, strand: int, start: int, span: int
) -> tuple[int, int, int]:
    """Where its classes start, and the first and last of its positions within its sequence."""
    before, beyond = bases.bounds[sequence] - start, start + span - bases.bounds[sequence + 1]
    start += MARGIN
    if strand:
        start, before, beyond = len(bases.classes) - start - span, beyond, before
    return start, before if before > 0 else 0, span - beyond if beyond > 0 else span


@kernel
def fill_families(bases: Bases, rows: Ints, unknown: int, families: Families) -> None:
    """From each one's first row in `members`. Past a sequence's end, the class is `unknown`."""
    firsts, strands, _, middles, parents, sequences, classes, width = families
    members, size = bases.members, classes.shape[1]
    for family in range(len(strands)):
        first, row = firsts[family], np.uint64(rows[family])
        for member in range(np.uint64(first), np.uint64(firsts[family + 1])):
            middle, sequence = members[row, 0], members[row, 2]
            middles[member], sequences[member] = middle, sequence
            parents[member], row = first + members[row, 1], row + np.uint64(1)
            start, low, high = _window(bases, sequence, strands[family], middle - width // 2, width)
            for step in range(0, size, COPIED):
                copied = load(bases.classes, start + step, COPIED)
                store(classes, size * np.int64(member) + step, copied)
            if high - low < width:
                for step in range(width):
                    if not low <= step < high:
                        classes[member, step] = unknown


@kernel
def count_classes(bases: Bases, families: Families, sites: Floats, counts: Floats) -> None:
    """Add up [position, class] of the likely sites, with an equal margin on both sides."""
    firsts, strands, _, middles, _, sequences, copies, width = families
    span, classes = len(counts), bases.classes
    reach = width // 2 + (span - width) // 2
    for family in range(len(strands)):
        if sites[firsts[family]] > 1e-4:
            for member in range(np.uint64(firsts[family]), np.uint64(firsts[family + 1])):
                site = np.float32(sites[member])
                if span == width:  # the copy is in the processor's cache
                    for step in range(np.uint64(width)):
                        counts[step, copies[member, step]] += site
                    continue
                start, low, high = _window(
                    bases, sequences[member], strands[family], middles[member] - reach, span
                )
                for step in range(np.uint64(low), np.uint64(high)):
                    counts[step, classes[np.uint64(start) + step]] += site
