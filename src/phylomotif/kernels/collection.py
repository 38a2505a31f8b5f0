"""The likelihood of `family_sums` at every window, for several motifs of one width at once.

Each motif is a lane of a vector. Ratios are multiplied as they are, so no window costs an
exponential, and none has to be left out.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import inlined, kernel
from phylomotif.kernels.family_sums import Counting, sum_regions
from phylomotif.kernels.vectors import load, not_negative, store

LANES = 8
_LARGEST = 1e100  # the ratio of a family; a sum over sets of sites is rescaled from here on


class Windows(NamedTuple):
    """Region after region, and in each species after species, with a margin about every one."""

    classes: Ints  # [place]
    parents: Ints  # [place] its relative's place, from its region's first; -1 if it is novel
    odds: Floats  # [place, placing] the prior odds of a site about it, on one strand
    bounds: Ints  # [region, species, (start, stop)]
    kept: Floats  # [species] the probability that a window keeps its relative's site
    strands: int


class FoundSites(NamedTuple):
    """In the reference. Of two that overlap, the better is kept."""

    counts: Ints  # [lane]
    places: Ints  # [lane, site] twice the place of its middle, plus 1 if it is reverse
    ratios: Floats  # [lane, site]


@kernel
def weigh_windows(
    windows: Windows,
    table: Floats,
    thresholds: Floats,
    families: Floats,
    sums: Floats,
    logs: Floats,
    found: FoundSites,
) -> None:
    """Add to `logs[region, is not the reference, placing, lane]` the sum over all sets of sites.

    `table[position, class, lane]` has ratios; a class's complement is `class ^ 3`. There is room in
    `families[place, strand, lane]`, all 1, for a region, and in `sums[placing, place, lane]` for
    a sequence.
    """
    classes, parents, odds, bounds, kept, strands = windows
    width, stride = len(table), table.shape[1] * LANES
    one = load(families, 0, LANES)
    for region in range(len(bounds)):
        first = bounds[region, 0, 0]
        for species in range(len(kept) - 1, -1, -1):
            start, stop = bounds[region, species, 0], bounds[region, species, 1]
            placings, own_logs = 1 if species else len(sums), logs[region, min(species, 1)]
            for placing in range(placings):
                for step in range(width):
                    store(sums, (placing * sums.shape[1] + step) * LANES, one)
            for place in range(start, stop):
                at = 2 * LANES * (place - first)
                forward, reverse = load(families, at, LANES), load(families, at + LANES, LANES)
                store(families, at, one)
                store(families, at + LANES, one)
                for step in range(width):
                    code = np.int64(classes[np.uint64(place - width // 2 + step)])
                    forward = forward * load(table, step * stride + code * LANES, LANES)
                    opposite = (width - 1 - step) * stride + (code ^ 3) * LANES
                    reverse = reverse * load(table, opposite, LANES)
                step = place - start + width
                parent = 2 * LANES * int(parents[np.uint64(place)])
                if parent >= 0:
                    _hand_up(families, parent, forward, kept[species])
                    _hand_up(families, parent + LANES, reverse, kept[species])
                both = forward + reverse * (strands - 1)
                for placing in range(placings):
                    row = (placing * sums.shape[1] + step) * LANES
                    clear = load(sums, row - width * LANES, LANES)
                    new = clear * (both * odds[np.uint64(place), placing])
                    total = load(sums, row - LANES, LANES) + new
                    store(sums, row, total)
                    if not_negative(total - _LARGEST):
                        _rescale(sums[placing], step, width, own_logs[placing])
                if species == 0 and not_negative(both - load(thresholds, 0, LANES)):
                    store(families, at, forward)
                    store(families, at + LANES, reverse * (strands - 1))
                    _list_sites(families[place - first], thresholds, place, width, found)
            for placing in range(placings):
                for lane in range(LANES):
                    own_logs[placing, lane] += np.log(sums[placing, stop - start + width - 1, lane])


@inlined
def _hand_up(families: Floats, at: int, ratios: Floats, kept: float) -> None:
    product = load(families, at, LANES) * (ratios * kept + (1 - kept))
    store(families, at, product)
    if not_negative(product - _LARGEST):
        for lane in range(LANES):
            index = at // (2 * LANES), at // LANES % 2, lane
            families[index] = min(families[index], _LARGEST)


@inlined
def _rescale(sums: Floats, last: int, width: int, logs: Floats) -> None:
    for lane in range(LANES):
        scale = sums[last, lane]
        logs[lane] += np.log(scale)
        for step in range(last - width, last + 1):
            sums[step, lane] /= scale


@inlined
def _list_sites(
    ratios: Floats, thresholds: Floats, place: int, width: int, found: FoundSites
) -> None:
    """Leaves `ratios[strand, lane]` at 1."""
    for lane in range(LANES):
        strand = int(ratios[1, lane] > ratios[0, lane])
        ratio, slot = ratios[strand, lane], found.counts[lane]
        ratios[0, lane] = ratios[1, lane] = 1.0
        overlaps = slot > 0 and place - found.places[lane, slot - 1] // 2 < width
        if ratio >= thresholds[lane] and not (overlaps and ratio <= found.ratios[lane, slot - 1]):
            slot -= overlaps
            found.places[lane, slot], found.ratios[lane, slot] = 2 * place + strand, ratio
            found.counts[lane] = slot + 1


@kernel
def sum_each(region_logs: Floats, counting: Counting, unbound: Floats, evidence: Floats) -> None:
    """The log ratio of all regions, for each row of [row, region] log ratios if bound."""
    for row in range(len(evidence)):
        evidence[row] = sum_regions(region_logs[row], counting, unbound)[0]
