"""The window of each species' own sequence that the alignment puts at a place."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.likelihood.own_sequences import Matcher, OwnWindows


class Places(NamedTuple):
    firsts: Ints  # [site] column
    lasts: Ints  # [site] column, included
    is_reverse: Bools

    def at(self, chosen: Bools | slice) -> "Places":
        return Places._make(part[chosen] for part in self)


def aligned_windows(matcher: Matcher, places: Places) -> tuple[OwnWindows, Ints]:
    """What each species has at these places, and the starts of the windows that keep either end.

    Across an indel it is the better of those two. A better match whose middle lies in the place is
    taken instead, since an aligner may misplace a gap, and a palindrome may change its strand.
    """
    own, width = matcher.own, matcher.width
    begins, ends = own.bases(own.rows, places.firsts), own.bases(own.rows, places.lasts + 1)
    is_reverse = np.broadcast_to(places.is_reverse, begins.shape).copy()
    either = np.array([begins, ends - width])
    has_half = 2 * (ends - begins) >= width
    uneven = has_half & (ends - begins != width)
    is_known = has_half & ~own.has_break(begins - uneven, ends + uneven)
    is_known[uneven] &= own.is_whole(either[:, uneven], either[:, uneven] + width).all(axis=0)
    best = np.where(is_known, matcher.scores(begins, is_reverse), np.nan)
    by_right = matcher.scores(either[1, uneven], is_reverse[uneven])
    starts = begins.copy()
    starts[uneven] = np.where(by_right > best[uneven], either[1, uneven], begins[uneven])
    best[uneven] = np.maximum(best[uneven], by_right)

    cells = np.flatnonzero(has_half)
    of, near = matcher.within(begins.flat[cells] - (width - 1) // 2, ends.flat[cells] - width // 2)
    cells = cells[of]
    order = np.flatnonzero(own.is_whole(near.starts, near.starts + width))
    order = order[best_of_each(cells[order], near.scores[order])]
    order = order[~(best.flat[cells[order]] >= near.scores[order])]
    for part, matched in zip((starts, is_reverse, best), near.at(order), strict=True):
        part.flat[cells[order]] = matched
    return OwnWindows(starts, is_reverse, best), either


def best_of_each(groups: Ints, values: Floats, count: int = 1) -> Ints:
    """The indices of each group's highest values."""
    order = np.lexsort((-values, groups))
    best: Ints = order[np.arange(len(order)) - groups[order].searchsorted(groups[order]) < count]
    return best
