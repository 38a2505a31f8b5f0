"""The E-step of the chain over species, on families.

A novel window holds a site with a small prior, and sites of one sequence do not overlap. A window
whose relative's holds a site keeps it or not.
"""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import inlined, kernel
from phylomotif.kernels.elementary import exp
from phylomotif.kernels.families import Families
from phylomotif.kernels.vectors import load, scratch, store

_LARGEST = 1e100  # the ratio of a family, or of a cluster of overlapping ones
_LANES = 8


class Counting(NamedTuple):
    """How many sites a region has."""

    shares: Floats  # [value] that the share of bound regions can take
    share_logs: Floats  # [value] their prior
    unseen: Floats  # [region] the odds that it is bound with no site in the reference
    kept: Floats  # [sequence] the probability that a window keeps its relative's site
    least_unbound: float = 0.0  # the inverse of the most that one region's ratio may be


class Work(NamedTuple):
    """Scratch space of an E-step."""

    ratios: Floats  # [member] with all below it
    inherited: Floats  # [member] its posterior, given a site in its relative
    forward: Floats  # [family + 1]
    backward: Floats  # [family + 1]
    clear_of: Ints  # [family] how many lie wholly before it
    unbound: Floats  # [region] the inverse of its ratio

    @classmethod
    def blank(cls, families: Families, regions: int) -> Self:
        members, count = len(families.middles) + _LANES, len(families.firsts)
        (ratios, inherited), (forward, backward) = np.zeros((2, members)), np.empty((2, count))
        return cls(
            ratios, inherited, forward, backward, np.empty(count, np.uint32), np.empty(regions)
        )


@kernel
def weigh_families(
    families: Families,
    priors: Floats,
    table: Floats,
    counting: Counting,
    work: Work,
    sites: Floats,
    region_logs: Floats,
) -> tuple[float, float]:
    """Fill each member's posterior, and each region's log ratio if it is bound.

    `table[position, class]` has log ratios, and `region_logs` starts as that of no site at all.
    Returns the log ratio of all regions, and the share of them that is bound.
    """
    firsts, regions, parents = families.firsts, families.regions, families.parents
    _sum_families(families, table, counting.kept, work)
    _sum_sequences(families, priors, counting.unseen, work, sites, region_logs)
    evidence, share = _sum_regions(region_logs, counting, work.unbound)
    for family in range(np.uint64(len(regions))):
        sites[firsts[family]] *= share / (share + (1 - share) * work.unbound[regions[family]])
    for member in range(np.uint64(len(sites))):  # a novel window is its own parent
        sites[member] = sites[parents[member]] * work.inherited[member]
    return evidence, share


@inlined
def _sum_families(families: Families, table: Floats, keeping: Floats, work: Work) -> None:
    """Each member's ratio with all below it, and its posterior given its relative's site."""
    _, _, _, _, parents, sequences, classes, width, _ = families
    ratios, inherited, count = work.ratios, work.inherited, np.uint64(len(parents))
    for member in range(count):
        total, position = np.float32(0), np.uint64(0)
        while position < np.uint64(width):  # a `for` would be vectorised, with slow gathers
            total += table[position, classes[member, position]]
            position += np.uint64(1)
        ratios[member] = 80.0 if total > 80 else total if total > -700 else -700.0
    for start in range(0, len(parents), _LANES):
        store(ratios, start, exp(load(ratios, start, _LANES)))
    for member in range(len(parents) - 1, -1, -1):
        kept, parent = keeping[sequences[member]], parents[member]
        either = 1 - kept + kept * ratios[member]
        is_novel, product = parent == member, ratios[parent] * either
        inherited[member] = 1.0 if is_novel else kept * ratios[member] / either
        ratios[parent] = ratios[parent] if is_novel else product if product < _LARGEST else _LARGEST


@inlined
def _sum_sequences(
    families: Families,
    priors: Floats,
    unseen: Floats,
    work: Work,
    sites: Floats,
    region_logs: Floats,
) -> None:
    """Sum over all sets of sites that do not overlap, in one sequence after the other."""
    firsts, regions, sequences = families.firsts, families.regions, families.sequences
    stop = 0
    while stop < len(regions):
        first, sequence, region = stop, sequences[firsts[stop]], regions[stop]
        last = first
        while last < len(regions) and sequences[firsts[np.uint64(last)]] == sequence:
            last += 1
        product, logs = 1.0, 0.0
        while stop < last:
            stop = _sum_cluster(families, priors, work, stop, last, sites)
            product *= work.forward[stop]
            if stop == last or product > _LARGEST:
                product, logs = 1.0, logs + np.log(product)
        if sequence == region * families.species:  # a bound reference nearly always has a site
            some = 1 - (1 - unseen[region]) * np.exp(-logs)
            logs += np.log(some / unseen[region])
            for family in range(np.uint64(first), np.uint64(last)):
                sites[firsts[family]] /= some
        region_logs[region] += logs


@inlined
def _sum_cluster(
    families: Families, priors: Floats, work: Work, start: int, last: int, sites: Floats
) -> int:
    """For the families that overlap one another from `start` on. Returns where they stop."""
    firsts, middles, width = families.firsts, families.middles, families.width
    ratios, _, forward, backward, clear_of, _ = work
    one = np.uint64(1)
    first = stop = clear = np.uint64(start)
    forward[first] = 1.0
    while True:
        middle = middles[firsts[stop]]
        while middles[firsts[clear]] + width <= middle:
            clear += one
        clear_of[stop], backward[stop] = clear, 0.0
        forward[stop + one] = forward[stop] + forward[clear] * priors[stop] * ratios[firsts[stop]]
        stop += one
        if stop == last or middles[firsts[stop]] >= middle + width or forward[stop] > _LARGEST:
            break
    backward[stop], family = 1 / forward[stop], stop
    while family > first:
        later, family = backward[family], family - one
        onwards = later * priors[family] * ratios[firsts[family]]
        backward[family] += later
        backward[clear_of[family]] += onwards
        sites[firsts[family]] = onwards * forward[clear_of[family]]
    return int(np.int64(stop))


@inlined
def _sum_regions(region_logs: Floats, counting: Counting, unbound: Floats) -> tuple[float, float]:
    shares, total = counting.shares, 0.0
    logs, products = scratch(len(shares), np.float64), scratch(len(shares), np.float64)
    for value in range(len(shares)):
        logs[value], products[value] = counting.share_logs[value], 1.0
    for region in range(len(unbound)):
        unbound[region] = np.exp(min(-region_logs[region], 30.0)) + counting.least_unbound
        if counting.least_unbound:
            total -= np.log(unbound[region])
        else:  # which may underflow
            total += max(region_logs[region], -30.0)
        for value in range(len(shares)):
            products[value] *= shares[value] + (1 - shares[value]) * unbound[region]
        if region % 16 == 15 or region == len(unbound) - 1:
            for value in range(len(shares)):
                logs[value], products[value] = logs[value] + np.log(products[value]), 1.0
    peak, mass, mean = -np.inf, 0.0, 0.0
    for value in range(len(shares)):
        peak = max(peak, logs[value])
    for value in range(len(shares)):
        weight = np.exp(logs[value] - peak)
        mass, mean = mass + weight, mean + weight * shares[value]
    return total + peak + np.log(mass), mean / mass
