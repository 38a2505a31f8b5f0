"""The evidence that two windows, and their flanks, descend from one sequence.

Each base of the second is that of the first or, with the pair's γ, a fresh draw. The evidence is
the log ratio of that to unrelated DNA, summed over where indels lie and where the flanks end.
"""

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints
from phylomotif.kernels.compiler import kernel, part
from phylomotif.kernels.vectors import load, total

FLANK = 32  # bases on each side
FLANK_END, INDEL = 0.03, 0.05  # the chances at each base that unrelated DNA, or an indel, follows
SLIP = 7  # bases by which indels may shift a flank, either way
CERTAIN = 1e4  # a flank is read no further once it has this ratio
_LANES = 16  # one for each shift
_ROW = FLANK + _LANES


@kernel
def weigh_descent(
    codes: Bytes, pairs: Ints, gammas: Floats, rarities: Floats, draws: Floats, evidence: Floats
) -> None:
    """Fill in the [window and flanks, pair] evidence.

    A row of `pairs` has the first window's start; the second's start by its left end and by its
    right end, which differ if it has an indel; how many bases both have to the left and to the
    right; and which of the `draws` to use. `rarities` is 1 over the [base] composition, and `draws`
    are [kind, position, base] ratios of a fresh draw to that. Indices are not checked.
    """
    width, ratios = draws.shape[1], np.ones((MISSING + 1, _ROW), np.float32)
    shifts = np.zeros((2, _LANES), np.float32)  # at the window's edge, and after an indel
    shifts[0, SLIP] = 1
    for lane in range(2 * SLIP + 1):
        shifts[1, lane] = INDEL / (2 * SLIP + 1)
    for pair in range(len(pairs)):
        first, left, right = pairs[pair, 0], pairs[pair, 1], pairs[pair, 2]
        gamma, kind = gammas[pair], pairs[pair, 5]
        before, after = 1.0, 1.0  # the indel lies further on, or anywhere up to here
        for at in range(width):
            base = codes[first + at]
            for side in range(2):
                other, ratio = codes[(right if side else left) + at], 1.0
                if base != MISSING and other != MISSING:
                    ratio = gamma * draws[kind, at, other]
                    ratio += (1 - gamma) * rarities[other] * (base == other)
                if side:
                    after = after * ratio + before
                else:
                    before *= ratio
        evidence[0, pair] = np.log(after / (width + 1))

        flanks = 1.0
        for side in range(2):
            step, edge = (1, width) if side else (-1, -1)
            room = pairs[pair, 3 + side]
            if room > 0:
                theirs = (right if side else left) + edge
                _set_ratios(codes, theirs, step, room, gamma, rarities, ratios)
                flanks *= _flank(codes, first + edge, step, room, ratios, shifts)
        evidence[1, pair] = np.log(flanks)


@part
def _set_ratios(
    codes: Bytes, start: int, step: int, room: int, gamma: float, rarities: Floats, ratios: Floats
) -> None:
    """[base, SLIP + position] the ratio of each base of one flank, given that of the other."""
    for base in range(MISSING):
        for at in range(SLIP, _ROW):
            ratios[base, at] = gamma
    for at in range(SLIP, _ROW):
        other = codes[start + step * (at - SLIP)] if at - SLIP < room else MISSING
        if other != MISSING:
            ratios[other, at] += (1 - gamma) * rarities[other]
        else:
            for base in range(MISSING):
                ratios[base, at] = 1


@part
def _flank(codes: Bytes, start: int, step: int, room: int, ratios: Floats, shifts: Floats) -> float:
    going, slips = load(shifts, 0, _LANES), load(shifts, _LANES, _LANES)
    ended, whole = 0.0, 1.0
    for at in range(min(room, FLANK)):
        ended += FLANK_END * whole
        going = going * (1 - FLANK_END - INDEL) + slips * whole
        going = going * load(ratios, _ROW * np.intp(codes[start + step * at]) + at, _LANES)
        whole = min(total(going), CERTAIN)
        if whole == CERTAIN:
            break
    return ended + whole
