"""Columns that the input holds more than once, which must count only once."""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import encode
from phylomotif.arrays import Bools
from phylomotif.errors import PhylomotifError
from phylomotif.kernels.duplicates import Likeness, WordTable, mark_copies
from phylomotif.model.settings import Settings

_EXACT = Likeness(32, 16, np.inf, 48, False)
_DIVERGED = Likeness(12, 1, 1.2, 35, True)  # past any motif: paralogs, transposons, minisatellites


def copied_columns(alignments: Alignments, likeness: Likeness = _EXACT) -> Bools:
    """[column] whether it lies in a long copy of an earlier part of the reference."""
    count = alignments.column_count
    table = WordTable.for_words(count // likeness.stride + len(alignments))
    regions = np.repeat(np.arange(len(alignments), dtype=np.int32), alignments.lengths)
    copied = np.zeros(count, bool)
    mark_copies(encode(alignments.letters[0]), alignments.offsets, regions, likeness, table, copied)
    return copied


def overlapped_columns(alignments: Alignments) -> Bools:
    """[column] whether a region that starts earlier in the genome covers it too."""
    overlapped = np.zeros(alignments.column_count, bool)
    reached: dict[str, int] = {}
    placed = [(r.locus, index) for index, r in enumerate(alignments.regions) if r.locus is not None]
    for locus, index in sorted(placed):
        begin, end = alignments.offsets[index : index + 2]
        shared = min(reached.get(locus.chrom, 0) - locus.start, end - begin)
        if shared > 0:
            overlapped[
                slice(begin, begin + shared) if locus.strand == "+" else slice(end - shared, end)
            ] = True
        reached[locus.chrom] = max(reached.get(locus.chrom, 0), locus.end)
    return overlapped


def repeated_columns(alignments: Alignments) -> Bools:
    """[column] whether a fit should pass over it, as the input holds it, or its like, before."""
    overlapped = overlapped_columns(alignments)
    letters = np.where(overlapped, np.uint8(ord("N")), alignments.letters[:1])
    rest = Alignments(alignments.species[:1], alignments.regions, alignments.offsets, letters)
    return overlapped | copied_columns(rest, _DIVERGED)


def has_coordinates(alignments: Alignments) -> bool:
    return all(region.locus is not None for region in alignments.regions)


def without_duplicates(alignments: Alignments) -> Alignments:
    """Drop each region that repeats an earlier one: by coordinates, or else by its sequence."""
    if has_coordinates(alignments):
        first: dict[object, int] = {}
        for index, region in enumerate(alignments.regions):
            first.setdefault((region.locus or ())[:3], index)
        is_duplicate = ~np.isin(np.arange(len(alignments)), list(first.values()))
        return alignments.drop(is_duplicate, "same coordinates as an earlier region")
    is_duplicate = alignments.sum_by_region(copied_columns(alignments)) == alignments.lengths
    return alignments.drop(is_duplicate, "its sequence is in an earlier region")


def usable_regions(alignments: Alignments, settings: Settings) -> Alignments:
    """Without duplicates, and without those that have no base to read."""
    is_unknown = alignments.known_bases[:, 0] == 0
    if is_unknown.all():
        raise PhylomotifError(
            f"no region has a known base in {alignments.reference}",
            "If the input is hard-masked with N, give it unmasked; or choose another --reference.",
        )
    if alignments.given_unaligned and settings.model != "reference":  # orthologs count without it
        is_unknown = ~alignments.known_bases.any(axis=1)
    return without_duplicates(alignments.drop(is_unknown, "no known base in the reference"))
