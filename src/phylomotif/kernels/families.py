"""Families of windows in the chain over species: a novel window, and those that descend from it.

Each base is of a class, and a site multiplies its probability by a ratio that depends only on that
class and on the position in the motif. So a window is a row of classes.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.elementary import log
from phylomotif.kernels.vectors import add_to, load, scratch, store

LANES = 8  # types at a time
COPIED = 8  # classes at a time
MARGIN = 128  # before and after all classes, so that a copy may overrun them


class Bases(NamedTuple):
    """A sequence's number is its region's times the number of species, plus its species'."""

    classes: Ints  # all bases in order, and then backwards along the other strand, between margins
    members: Ints  # [base] family by family
    kin: Bytes  # [member, 2] its relative's rank in the family, and its species
    bounds: Ints  # [sequence, (start, stop)]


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
    species: int


@part
def _window(
    bases: Bases, sequence: int, strand: int, start: int, span: int
) -> tuple[int, int, int]:
    """Where its classes start, and the first and last of its positions within its sequence."""
    before, beyond = bases.bounds[sequence, 0] - start, start + span - bases.bounds[sequence, 1]
    start += MARGIN
    if strand:
        start, before, beyond = len(bases.classes) - start - span, beyond, before
    return start, before if before > 0 else 0, span - beyond if beyond > 0 else span


@kernel
def fill_families(bases: Bases, rows: Ints, unknown: int, families: Families) -> None:
    """From each one's first row in `members`. Past a sequence's end, the class is `unknown`."""
    firsts, strands, regions, middles, parents, sequences, classes, width, species = families
    size = classes.shape[1]
    for family in range(len(strands)):
        first, row = firsts[family], np.uint64(rows[family])
        for member in range(np.uint64(first), np.uint64(firsts[family + 1])):
            middle, sequence = bases.members[row], regions[family] * species + bases.kin[row, 1]
            middles[member], sequences[member] = middle, sequence
            parents[member], row = first + bases.kin[row, 0], row + np.uint64(1)
            start, low, high = _window(bases, sequence, strands[family], middle - width // 2, width)
            for step in range(0, size, COPIED):
                copied = load(bases.classes, start + step, COPIED)
                store(classes, size * np.int64(member) + step, copied)
            if high - low < width:
                for step in range(width):
                    if not low <= step < high:
                        classes[member, step] = unknown


@kernel
def count_classes(bases: Bases, families: Families, sites: Floats, moments: Floats) -> None:
    """Add up `moments[position, class]` the posteriors of the likely sites, and their squares.

    The positions have an equal margin on both sides.
    """
    firsts, strands, _, middles, _, sequences, copies, width, _ = families
    span, classes, row = len(moments), bases.classes, np.uint64(2 * moments.shape[1])
    pair = scratch(2, np.float32)
    reach = width // 2 + (span - width) // 2
    for family in range(len(strands)):
        if sites[firsts[family]] > 1e-4:
            for member in range(np.uint64(firsts[family]), np.uint64(firsts[family + 1])):
                pair[0], pair[1] = sites[member], sites[member] ** 2
                site = load(pair, 0, 2)
                if span == width:  # the copy is in the processor's cache
                    for step in range(np.uint64(width)):
                        add_to(moments, row * step + np.uint64(2) * copies[member, step], site)
                    continue
                start, low, high = _window(
                    bases, sequences[member], strands[family], middles[member] - reach, span
                )
                for step in range(np.uint64(low), np.uint64(high)):
                    seen = classes[np.uint64(start) + step]
                    add_to(moments, row * step + np.uint64(2) * seen, site)


@kernel
def sum_gains(moments: Floats, now: Floats, ratios: Floats, gains: Floats) -> None:
    """Add up `gains[position, type]` the log ratio that the sites gain if a position's
    `now[position, class]` ratios give way to `ratios[class, type]`.

    The sites of one class there are taken to be equally sure.
    """
    types = ratios.shape[1]
    for position in range(len(moments)):
        for seen in range(len(ratios)):
            count = moments[position, seen, 0]
            if count > 0:
                sure = min(max(moments[position, seen, 1] / count, 1e-3), 1.0)
                scale, windows = np.float32(sure / now[position, seen]), np.float32(count / sure)
                for lane in range(0, types, LANES):
                    changed = load(ratios, types * seen + lane, LANES) * scale + (1.0 - sure)
                    add_to(gains, types * position + lane, log(changed) * windows)


@kernel
def greatest_about(values: Bytes, middles: Ints, width: int, greatest: Bytes) -> None:
    """Fill the greatest of the values in each window."""
    for window in range(len(middles)):
        start, most = middles[window] - width // 2, np.uint8(0)
        for at in range(np.uint64(max(start, 0)), np.uint64(min(start + width, len(values)))):
            most = max(most, values[at])
        greatest[window] = most
