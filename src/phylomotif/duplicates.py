"""Columns that the input holds more than once, which must count only once."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from phylomotif.alignment import Alignments, Locus
from phylomotif.alphabet import encode
from phylomotif.arrays import Bools
from phylomotif.errors import PhylomotifError
from phylomotif.kernels.duplicates import Likeness, mark_copies, word_table
from phylomotif.model.settings import Settings

_EXACT = Likeness(32, 16, np.inf, 48, False)
_DIVERGED = Likeness(12, 1, 1.2, 35, True)  # past any motif: paralogs, transposons, minisatellites
_REPEATED = WeakKeyDictionary[Alignments, Bools]()  # the search and its tables both ask


def copied_columns(alignments: Alignments, likeness: Likeness = _EXACT) -> Bools:
    """[column] whether it lies in a long copy of an earlier part of the reference."""
    count = alignments.column_count
    table = word_table(count // likeness.stride + len(alignments), likeness)
    regions = np.repeat(np.arange(len(alignments), dtype=np.int32), alignments.lengths)
    copied = np.zeros(count, bool)
    mark_copies(encode(alignments.letters[0]), alignments.offsets, regions, likeness, table, copied)
    return copied


def genome_overlaps(loci: Sequence[Locus | None]) -> Iterator[tuple[int, int, int, str]]:
    """For each that starts within another: both indices, the bases shared, and its strand."""
    reach, farthest = ("", 0), 0
    for locus, index in sorted((locus, index) for index, locus in enumerate(loci) if locus):
        if (locus.chrom, locus.start) < reach:
            yield index, farthest, min(reach[1], locus.end) - locus.start, locus.strand
        if (locus.chrom, locus.end) > reach:
            reach, farthest = (locus.chrom, locus.end), index


def overlapped_columns(alignments: Alignments) -> Bools:
    """[column] whether a region that starts earlier in the genome covers it too."""
    overlapped = np.zeros(alignments.column_count, bool)
    for index, _, shared, strand in genome_overlaps([r.locus for r in alignments.regions]):
        own = overlapped[alignments.offsets[index] : alignments.offsets[index + 1]]
        (own if strand == "+" else own[::-1])[:shared] = True
    return overlapped


def repeated_columns(alignments: Alignments) -> Bools:
    """[column] whether a fit should pass over it, as the input holds it, or its like, before."""
    if alignments not in _REPEATED:
        _REPEATED[alignments] = _repeated_columns(alignments)
    return _REPEATED[alignments]


def _repeated_columns(alignments: Alignments) -> Bools:
    overlapped = overlapped_columns(alignments)
    letters = np.where(overlapped, np.uint8(ord("N")), alignments.letters[:1])
    rest = Alignments(alignments.species[:1], alignments.regions, alignments.offsets, letters)
    return overlapped | copied_columns(rest, _DIVERGED)


def has_coordinates(alignments: Alignments) -> bool:
    return all(region.locus is not None for region in alignments.regions)


def without_duplicates(alignments: Alignments) -> Alignments:
    """Drop each region that repeats an earlier one: by coordinates, or else by its sequence."""
    if has_coordinates(alignments):
        # With its strand: two genes that face away from one promoter each keep their row.
        firsts = {region.locus: at for at, region in reversed(list(enumerate(alignments.regions)))}
        is_duplicate = ~np.isin(np.arange(len(alignments)), list(firsts.values()))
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
