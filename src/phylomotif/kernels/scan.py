"""Find the few windows that can score above a floor.

A window's ratio is a weighted mean over ages, so it is no larger than that of its best age. The
screen sums each age's log ratio in single precision. The lanes of one vector hold up to four
ages of several motifs or strands, which all have one width and so share the background's sum.
"""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import load, not_negative, repeated, scratch, store

LANES, AGES = 16, 4
BLOCK = (
    128  # windows at a time; the background's running sum starts anew with each, to bound its error
)


@kernel
def screen_windows(
    keys: Ints,
    stride: int,
    table: Floats,
    backgrounds: Floats,
    restarts: Floats,
    width: int,
    slack: np.float32,
    masks: Ints,
) -> None:
    """Set a bit in each window's mask for every lane whose sum is 0 or more.

    The sum is `table[step, keys[start + step × stride]]` over the steps, less `backgrounds` over
    the window's columns, plus `restarts` at its end and the `slack` for rounding. Keys come
    multiplied by LANES. There are masks for whole blocks of windows, so the other arrays are
    padded.
    """
    offsets = scratch(AGES * BLOCK, np.float32)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)  # signed indices cost a check
    for block in range(0, len(masks), BLOCK):
        background = load(backgrounds, AGES * block, AGES)
        for column in range(block + 1, block + width):
            background = background + load(backgrounds, AGES * column, AGES)
        for index in range(BLOCK):
            start, end = block + index, block + index + width
            store(offsets, AGES * index, (restarts[np.uint64(end)] + slack) - background)
            background = background + (
                load(backgrounds, AGES * end, AGES) - load(backgrounds, AGES * start, AGES)
            )
        for quad in range(BLOCK // 4):  # four independent sums keep the adders busy
            first = np.uint64(block + 4 * quad)
            a = repeated(load(offsets, AGES * 4 * quad, AGES), LANES)
            b = repeated(load(offsets, AGES * (4 * quad + 1), AGES), LANES)
            c = repeated(load(offsets, AGES * (4 * quad + 2), AGES), LANES)
            d = repeated(load(offsets, AGES * (4 * quad + 3), AGES), LANES)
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
