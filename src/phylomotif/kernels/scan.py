"""Find the few windows that can score above a floor, and sum those exactly.

A window's ratio is a weighted mean over ages, so it is no larger than that of its best age. The
screen sums each age's log ratio in 16-bit integers, with every term rounded in the site's favour.
The lanes of one vector hold up to four ages of several motifs or strands. Sums wrap round, which
leaves their differences exact, and can only let a window pass that is far below its floor.
"""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import larger, load, not_negative, repeated, store

LANES, AGES = 32, 4


@kernel
def sum_backgrounds(patterns: Ints, logs: Ints, restarts: Ints, before: Ints, after: Ints) -> None:
    """Sum `logs[pattern, age]` up to each column. A window adds `before` at its start, and `after`
    at its end, which has the `restarts` too. `before[0]` is given."""
    running = load(before, 0, AGES)
    for column in range(len(patterns)):
        running = running + load(logs, AGES * patterns[column], AGES)
        store(before, AGES * (column + 1), running)
        store(after, AGES * (column + 1), restarts[column + 1] - running)


@kernel
def fill_lanes(
    logs: Floats, ages: Ints, cells: Ints, scale: int, least: float, table: Ints
) -> None:
    """Copy these ages of `logs[age, pattern, position]` to each position's cell of the `table`.

    They are not positive, so cutting off the fraction rounds them up.
    """
    for pattern in range(logs.shape[1]):
        for lane in range(len(ages)):
            row, first = logs[ages[lane], pattern], LANES * pattern + lane
            for position in range(len(cells)):
                table[np.uint64(first + cells[position])] = int(
                    larger(scale * row[position], least)
                )


@kernel
def screen_windows(
    keys: Ints,
    stride: int,
    table: Ints,
    before: Ints,
    after: Ints,
    widths: Ints,
    has_width: Ints,
    masks: Ints,
) -> None:
    """Set a bit in each window's mask for every lane whose sum is 0 or more.

    The sum is `table[step, keys[start + step × stride]]` over the steps, and the background's
    terms for that one of the `widths` at which `has_width[width, lane]` is 1. Keys come multiplied
    by LANES. The masks come in fours, and the other arrays are padded.
    """
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)  # signed indices cost a check
    for quad in range(len(masks) // 4):  # four independent sums keep the adders busy
        first = np.uint64(4 * quad)
        a = repeated(load(before, AGES * (4 * quad), AGES), LANES)
        b = repeated(load(before, AGES * (4 * quad + 1), AGES), LANES)
        c = repeated(load(before, AGES * (4 * quad + 2), AGES), LANES)
        d = repeated(load(before, AGES * (4 * quad + 3), AGES), LANES)
        for index in range(len(widths)):
            end, chosen = 4 * quad + widths[index], load(has_width, LANES * index, LANES)
            a = a + chosen * repeated(load(after, AGES * end, AGES), LANES)
            b = b + chosen * repeated(load(after, AGES * (end + 1), AGES), LANES)
            c = c + chosen * repeated(load(after, AGES * (end + 2), AGES), LANES)
            d = d + chosen * repeated(load(after, AGES * (end + 3), AGES), LANES)
        at, row = first, np.uint64(0)
        while row < np.uint64(table.size):
            a = a + load(table, row + keys[at], LANES)
            b = b + load(table, row + keys[at + one], LANES)
            c = c + load(table, row + keys[at + two], LANES)
            d = d + load(table, row + keys[at + three], LANES)
            at, row = at + np.uint64(stride), row + np.uint64(LANES * table.shape[1])
        masks[first] |= not_negative(a)
        masks[first + one] |= not_negative(b)
        masks[first + two] |= not_negative(c)
        masks[first + three] |= not_negative(d)


@kernel
def merge_subtrees(words: Ints, tree: Ints, slots: Ints, numbers: Ints, nodes: Ints) -> int:
    """List the distinct subtrees of the patterns as `nodes` to prune, and count them.

    A leaf has its word in place of children. `numbers[node of the tree, pattern]` is filled with
    its subtree's. `slots` is a hash table of -1, a power of two in size and larger than `words`.
    """
    count = 0
    for node in range(len(tree)):
        first, is_leaf = count, node < words.shape[1]
        for pattern in range(len(words)):
            left = words[pattern, node] if is_leaf else numbers[tree[node, 0], pattern]
            right = 0 if is_leaf else numbers[tree[node, 1], pattern]
            slot = (left * 0x9E3779B1 + right * 0x85EBCA77) >> 12 & len(slots) - 1
            while slots[slot] >= first:
                if nodes[slots[slot], 0] == left and nodes[slots[slot], 1] == right:
                    break
                slot = slot + 1 & len(slots) - 1
            if slots[slot] < first:
                slots[slot] = count
                nodes[count, 0], nodes[count, 1], nodes[count, 3] = left, right, node
                nodes[count, 2] = count if is_leaf else numbers[tree[node, 2], pattern]
                count += 1
            numbers[node, pattern] = slots[slot]
    return count


@kernel
def sum_windows(
    windows: Ints,
    patterns: Ints,
    logs: Floats,
    background_patterns: Ints,
    backgrounds: Floats,
    sums: Floats,
) -> None:
    """Fill `sums[age, window]` with `logs[age, pattern, position]` less the `backgrounds`.

    `windows[:, window]` has its start, width and first position.
    """
    one = np.uint64(1)
    for age in range(len(logs)):
        summed, background = (one, one), 0.0
        for window in range(windows.shape[1]):
            start, end = windows[0, window], windows[0, window] + windows[1, window]
            if (start, end) != summed:  # strands share it
                summed, column, background = (start, end), start, 0.0
                while column < end:  # a range would be vectorised, with slow gathers
                    background += backgrounds[age, background_patterns[column]]
                    column += one
            column, shift, site = start, windows[2, window] - start, 0.0
            while column < end:
                site += logs[age, patterns[column], column + shift]
                column += one
            sums[age, window] = site - background
