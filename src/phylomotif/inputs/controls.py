"""Control regions from the genome alignment that the peaks are cut from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Floats, Ints, grouped
from phylomotif.formats.coordinates import CHROMOSOME_SPAN, Axis, Intervals

BETWEEN_LENGTH = 500
AROUND = "around"  # the rule for the `surroundings`, which serve a background and no test
ENOUGH_COLUMNS, _SURROUNDING = 12_000, 1_000  # to fit a background; and in one piece of them
_NEIGHBOURHOOD = 50_000  # candidates lie this near a peak, where the MAF is likely to reach
_CANDIDATES_IN_ALL, _CANDIDATES_A_REGION = 20_000, (5, 100)
# The default control
_USUAL_COLUMNS, _MOST_EACH = 150_000, 20  # for a few peaks
_CHOICE = (3, 5)  # candidates for each region that is kept: of very many, and of others
_PROMOTER_COLUMNS, _PROMOTERS_EACH = 3_000_000, 4
_LEAST_FETCHED, _MOST_FETCHED_COLUMNS = 50, 360_000


class Quota(NamedTuple):
    kept: int
    drawn: int


def one_each(regions: Sequence[Region]) -> Quota:
    each = int(np.clip(_CANDIDATES_IN_ALL // max(len(regions), 1), *_CANDIDATES_A_REGION))
    return Quota(len(regions), each * len(regions))


def default_quota(regions: Sequence[Region], is_remote: bool) -> Quota:
    """Many for each of a few peaks, so that the control adds little doubt; for many, one each."""
    count, length = len(regions), _mean_length(regions)
    if is_remote:
        drawn = min(_fetched(count, length), _MOST_EACH * count)
        return Quota(round(2 * drawn / 3), drawn)
    kept = int(np.clip(round(_USUAL_COLUMNS / length), count, _MOST_EACH * count))
    return Quota(kept, int(np.clip(_CANDIDATES_IN_ALL, *np.multiply(_CHOICE, kept))))


def promoter_quota(regions: Sequence[Region], is_remote: bool) -> int:
    """How many other genes' promoters to take at most."""
    count, length = len(regions), _mean_length(regions)
    if is_remote:
        return _fetched(count, length)
    return max(round(_PROMOTER_COLUMNS / length), _PROMOTERS_EACH * count)


def in_proportion(wanted: Sequence[str], offered: Sequence[str], most: int, seed: int) -> Ints:
    """About `most` of the offered kinds at most, as indices, in the proportions of the wanted.

    The scarcest tenth of the wanted may fall short, or one rare kind would keep all others few.
    """
    needs, places = Counter(wanted), grouped((kind, at) for at, kind in enumerate(offered))
    supplies = [len(places[kind]) / needs[kind] for kind in wanted if kind in places]
    if not supplies:
        return np.empty(0, np.int64)
    each = min(max(np.quantile(supplies, 0.1, method="lower"), 1), most / len(wanted))
    rng = np.random.default_rng(seed)
    drawn = [
        rng.permutation(places[kind])[: max(round(each * needs[kind]), 1)]
        for kind in sorted(needs.keys() & places.keys())
    ]
    return np.sort(np.concatenate(drawn))


def _fetched(count: int, length: float) -> int:
    """From a server no more than the input, so that the control at most doubles the traffic."""
    return max(min(count, round(_MOST_FETCHED_COLUMNS / length)), _LEAST_FETCHED)


def _mean_length(regions: Sequence[Region]) -> float:
    starts, ends = _on_axis(regions, Axis())
    return float((ends - starts).mean())


def between_peaks(peaks: Sequence[Region]) -> list[Region]:
    """500 bp at one and two thirds of each stretch between peaks, where both fit in it."""
    axis = Axis()
    starts, ends = Intervals(*_on_axis(peaks, axis)).merged()
    left, right = ends[:-1], starts[1:]
    roomy = (left // CHROMOSOME_SPAN == right // CHROMOSOME_SPAN) & (
        right - left >= 3 * BETWEEN_LENGTH
    )
    left, right = left[roomy], right[roomy]
    centres = np.stack([(2 * left + right) // 3, (left + 2 * right) // 3], axis=1).ravel()
    limits.REGIONS.check(len(centres))
    return _regions(centres - BETWEEN_LENGTH // 2, np.full(len(centres), BETWEEN_LENGTH), axis)


def surroundings(regions: Sequence[Region]) -> list[Region]:
    """On both sides of each region, as much as they lack together of `ENOUGH_COLUMNS`."""
    loci = [region.locus for region in regions if region.locus]
    lacking = ENOUGH_COLUMNS - sum(locus.end - locus.start for locus in loci)
    reach, pieces = -(-lacking // (2 * max(len(loci), 1))), []
    for chrom, start, end, _ in loci:
        for near in range(0, reach, _SURROUNDING):
            far = min(near + _SURROUNDING, reach)
            pieces += [(chrom, max(start - far, 0), start - near), (chrom, end + near, end + far)]
    return [Region(f"{c}:{a + 1}-{b}", Locus(c, a, b)) for c, a, b in pieces if a < b]


def candidates(
    regions: Sequence[Region], peaks: Sequence[Region], count: int, seed: int
) -> list[Region]:
    """Random regions as long as the given ones, near them, that overlap no peak or each other.

    They are drawn before the MAF is read, so that the same pass can cut them.
    """
    axis = Axis()
    starts, ends = _on_axis(regions, axis)
    models = np.lexsort((ends, starts))[_evenly(len(starts), count)]
    near, lengths = starts[models], (ends - starts)[models]
    reach = np.maximum(_NEIGHBOURHOOD, count // max(len(regions), 1) * lengths)
    lowest = np.maximum(near - reach, near - near % CHROMOSOME_SPAN)
    drawn = np.random.default_rng(seed).integers(lowest, near + reach)
    free = np.ones(len(drawn), bool)
    free[Intervals(*_on_axis(peaks, axis)).touch(drawn, drawn + lengths)] = False
    kept, taken_to = [], 0
    for start, length in sorted(zip(drawn[free].tolist(), lengths[free].tolist(), strict=True)):
        if start >= taken_to:
            kept.append((start, length))
            taken_to = start + length
    starts, lengths = np.array(kept, np.int64).reshape(-1, 2).T
    drawn_regions = _regions(starts, lengths, axis)
    if any(region.summit is not None for region in regions):
        return drawn_regions
    return [region._replace(summit=None) for region in drawn_regions]


def overlapping(regions: Sequence[Region], others: Sequence[Region]) -> Ints:
    """The indices of the regions that share a base with one of the others."""
    axis = Axis()
    return Intervals(*_on_axis(others, axis)).touch(*_on_axis(regions, axis))


def without_copies(control: Alignments, alignments: Alignments) -> Alignments:
    """Without the regions whose reference row is that of a region of the input."""

    def rows(of: Alignments) -> Iterator[bytes]:
        return (row.tobytes().upper() for row in np.split(of.letters[0], of.offsets[1:])[:-1])

    taken = {row for row in rows(alignments) if row.strip(b"N")}  # N stands for an absent row
    return control.drop(np.array([row in taken for row in rows(control)]), "also in the input")


def best_matches(alignments: Alignments, pool: Alignments, count: int) -> Ints:
    """So many of the pool, while any is free: for each alignment its share of the most similar."""
    from scipy.spatial import KDTree

    wanted, offered = traits(alignments), traits(pool)
    wanted = wanted[np.lexsort(wanted.T)]  # so that the peaks' order counts not even in rounding
    # A trait that hardly varies among the peaks must not outweigh the others.
    scale = np.maximum(wanted.std(axis=0), 0.05)
    points, offered = wanted[_evenly(len(wanted), count)] / scale, offered / scale
    free = np.ones(len(pool), bool)
    neighbours = 8
    while len(points) and free.any():
        left = np.flatnonzero(free)
        ranks = list(range(1, min(neighbours, len(left)) + 1))
        distances, nearest = map(np.asarray, KDTree(offered[left]).query(points, ranks))
        unmatched = []
        for point in np.argsort(distances[:, 0], kind="stable"):
            choices = left[nearest[point]]
            choices = choices[free[choices]]
            free[choices[:1]] = False
            if not len(choices):
                unmatched.append(point)
        points = points[unmatched]
        neighbours = max(8, min(4 * neighbours, 4_000_000 // max(len(points), 1)))
    return np.flatnonzero(~free)


def traits(alignments: Alignments) -> Floats:
    """[region, trait]: GC, repeats, coverage of the reference and of all, species present, size."""
    reference, known = alignments.letters[0], alignments.known_bases
    codes = encode(reference)
    bases = np.maximum(known[:, 0], 1)
    return np.column_stack([
        alignments.sum_by_region((codes == 1) | (codes == 2)) / bases,
        alignments.sum_by_region((reference >= ord("a")) & (codes != MISSING)) / bases,
        known[:, 0] / alignments.lengths,
        known.mean(axis=1) / alignments.lengths,
        (known > 0).mean(axis=1),
        np.log(alignments.lengths),
    ])  # fmt: skip


def _evenly(size: int, count: int) -> Ints:
    """So many indices below `size`, in order, each about equally often."""
    return np.arange(count) * size // max(count, 1)


def _on_axis(regions: Sequence[Region], axis: Axis) -> tuple[Ints, Ints]:
    loci = [region.locus for region in regions if region.locus]
    origins = {chrom: axis.origin(chrom) for chrom in sorted({locus.chrom for locus in loci})}
    bounds = [(origins[chrom] + start, origins[chrom] + end) for chrom, start, end, _ in loci]
    starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T
    return starts, ends


def _regions(starts: Ints, lengths: Ints, axis: Axis) -> list[Region]:
    regions = []
    for position, length in zip(starts.tolist(), lengths.tolist(), strict=True):
        chrom, start = axis.place(position)
        locus = Locus(chrom, start, start + length)
        regions.append(Region(f"{chrom}:{start}-{locus.end}", locus, length // 2))
    return regions
