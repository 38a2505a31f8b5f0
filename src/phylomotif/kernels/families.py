"""The E-step of the search, on families: a novel window, and the windows that descend from it.

A novel window holds a site with a small prior, and sites of one sequence do not overlap. A window
whose relative's holds a site keeps it or not. Each base is of a class, and a site multiplies its
probability by a ratio that depends only on that class and on the position in the motif.
"""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import inlined, kernel
from phylomotif.kernels.vectors import scratch

WORD = 4  # bases that one look-up scores
_LARGEST = 1e100  # the ratio of a family, or of a cluster of overlapping ones


class Bases(NamedTuple):
    classes: Ints  # [strand, base]
    first_children: Ints  # [base] one that is predicted from it, or -1
    siblings: Ints  # [base] the next with the same relative, or -1
    sequences: Ints  # [base]
    bounds: Ints  # [sequence + 1]


class Families(NamedTuple):
    """In the order of their regions, sequences and places."""

    firsts: Ints  # [family + 1] its novel window, which comes before its other members
    strands: Ints  # [family] 1 if reverse
    regions: Ints  # [family]
    middles: Ints  # [member] the base at position width // 2 from the left
    parents: Ints  # [member]
    classes: Ints  # [member, position] along its strand


class Counting(NamedTuple):
    """How many sites a region has."""

    shares: Floats  # [value] that the share of bound regions can take
    share_logs: Floats  # [value] their prior
    empty_logs: Floats  # [region] the log probability of no site but the reference's, if bound
    unseen: Floats  # [region] the odds that it is bound with no site in the reference
    kept: Floats  # [sequence] the probability that a window keeps its relative's site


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
        members, count = len(families.middles), len(families.firsts)
        (ratios, inherited), (forward, backward) = np.empty((2, members)), np.empty((2, count))
        return cls(ratios, inherited, forward, backward, np.empty(count, int), np.empty(regions))


@kernel
def score_novel(words: Ints, indices: Ints, tables: Floats, half: int, scores: Floats) -> None:
    """Add to [novel, strand] the look-ups of the window about each, in [word, code, strand]."""
    for novel in range(len(indices)):
        start = indices[novel] - half
        forward = reverse = np.float32(0)
        for word in range(len(tables)):
            code = words[np.uint64(start + WORD * word)]
            forward += tables[word, code, 0]
            reverse += tables[word, code, 1]
        scores[novel, 0] += forward
        scores[novel, 1] += reverse


@kernel
def fill_families(bases: Bases, unknown: int, families: Families) -> None:
    """Given each family's novel middle. Positions past a sequence's end get the `unknown` class."""
    firsts, strands, _, middles, parents, classes = families
    width = classes.shape[1]
    for family in range(len(strands)):
        count, strand = firsts[family] + 1, strands[family]
        for member in range(firsts[family], firsts[family + 1]):
            middle = middles[member]
            child = bases.first_children[middle]
            while child >= 0:
                middles[count], parents[count] = child, member
                count, child = count + 1, bases.siblings[child]
            sequence = bases.sequences[middle]
            low, high = bases.bounds[sequence], bases.bounds[sequence + 1]
            for step in range(width):
                base = middle - width // 2 + step
                position = width - 1 - step if strand else step
                classes[member, position] = (
                    bases.classes[strand, base] if low <= base < high else unknown
                )


@kernel
def weigh_families(
    families: Families,
    sequences: Ints,
    priors: Floats,
    table: Floats,
    counting: Counting,
    work: Work,
    sites: Floats,
    region_logs: Floats,
) -> tuple[float, float]:
    """Fill each member's posterior, and each region's log ratio if it is bound.

    `table[position, class]` has log ratios. Returns the log ratio of all regions, and the share
    of them that is bound.
    """
    firsts, _, regions, _, parents, _ = families
    ratios, inherited, _, _, _, unbound = work
    _sum_families(families, sequences, table, counting.kept, ratios, inherited)
    _sum_sequences(families, sequences, priors, work, counting, sites, region_logs)
    evidence, share = sum_regions(region_logs, counting, unbound)
    for family in range(len(regions)):
        sites[firsts[family]] *= share / (share + (1 - share) * unbound[regions[family]])
        for member in range(firsts[family] + 1, firsts[family + 1]):
            sites[member] = sites[np.uint32(parents[member])] * inherited[member]
    return evidence, share


@inlined
def _sum_families(
    families: Families,
    sequences: Ints,
    table: Floats,
    keeping: Floats,
    ratios: Floats,
    inherited: Floats,
) -> None:
    """Each member's ratio with all below it, and its posterior given its relative's site."""
    firsts, _, _, middles, parents, classes = families
    for member in range(len(ratios)):
        total = np.float32(0)
        for position in range(classes.shape[1]):
            total += table[position, classes[member, position]]
        ratios[member] = np.exp(min(total, np.float32(80)))
    for family in range(len(firsts) - 1):
        for member in range(firsts[family + 1] - 1, firsts[family], -1):
            kept, parent = keeping[sequences[middles[member]]], np.uint32(parents[member])
            either = 1 - kept + kept * ratios[member]
            inherited[member] = kept * ratios[member] / either
            ratios[parent] = min(ratios[parent] * either, _LARGEST)


@inlined
def _sum_sequences(
    families: Families,
    sequences: Ints,
    priors: Floats,
    work: Work,
    counting: Counting,
    sites: Floats,
    region_logs: Floats,
) -> None:
    """Sum over all sets of sites that do not overlap, cluster by cluster."""
    firsts, _, regions, middles, _, classes = families
    count, width = len(regions), classes.shape[1]
    ratios, _, forward, backward, clear_of, _ = work
    for region in range(len(region_logs)):
        unseen = counting.unseen[region]
        region_logs[region] = counting.empty_logs[region] + (np.log(unseen) if unseen else 0.0)
    first = opened = 0
    product, logs = 1.0, 0.0
    while first < count:
        sequence, stop, clear = sequences[middles[firsts[first]]], first, first
        forward[first], is_last = 1.0, False
        while True:
            middle = middles[firsts[stop]]
            while middles[firsts[clear]] + width <= middle:
                clear += 1
            clear_of[stop] = clear
            odds = priors[stop] * ratios[firsts[stop]]
            forward[stop + 1], backward[stop] = forward[stop] + forward[clear] * odds, 0.0
            stop += 1
            is_last = stop == count or sequences[middles[firsts[stop]]] != sequence
            if is_last or middles[firsts[stop]] >= middle + width or forward[stop] > _LARGEST:
                break
        backward[stop] = 1 / forward[stop]
        for family in range(stop - 1, first - 1, -1):
            onwards = backward[family + 1] * priors[family] * ratios[firsts[family]]
            backward[family] += backward[family + 1]
            backward[clear_of[family]] += onwards
            sites[firsts[family]] = onwards * forward[clear_of[family]]
        product *= forward[stop]
        if is_last or product > _LARGEST:
            product, logs = 1.0, logs + np.log(product)
        if is_last:
            region = regions[first]
            if sequence == region:  # the reference of a bound region nearly always has a site
                unseen = counting.unseen[region]
                some = 1 - (1 - unseen) * np.exp(-logs)
                logs += np.log(some / unseen)
                for family in range(opened, stop):
                    sites[firsts[family]] /= some
            region_logs[region] += logs
            opened, logs = stop, 0.0
        first = stop


@inlined
def sum_regions(region_logs: Floats, counting: Counting, unbound: Floats) -> tuple[float, float]:
    shares, total = counting.shares, 0.0
    logs, products = scratch(len(shares), np.float64), scratch(len(shares), np.float64)
    for value in range(len(shares)):
        logs[value], products[value] = counting.share_logs[value], 1.0
    for region in range(len(unbound)):
        unbound[region] = np.exp(min(-region_logs[region], 30.0))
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


@kernel
def count_classes(bases: Bases, families: Families, sites: Floats, counts: Floats) -> None:
    """Add up [position, class] of the likely sites, with an equal margin on both sides."""
    firsts, strands, _, middles, _, classes = families
    span = len(counts)
    reach = classes.shape[1] // 2 + (span - classes.shape[1]) // 2
    for family in range(len(strands)):
        strand = strands[family]
        if sites[firsts[family]] > 1e-4:
            for member in range(firsts[family], firsts[family + 1]):
                sequence, start = bases.sequences[middles[member]], middles[member] - reach
                low = max(bases.bounds[sequence] - start, 0)
                for step in range(low, min(bases.bounds[sequence + 1] - start, span)):
                    position = np.uint64(span - 1 - step if strand else step)
                    counts[position, bases.classes[strand, np.uint64(start + step)]] += sites[
                        member
                    ]
