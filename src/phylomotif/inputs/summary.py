"""What became of the input, in the words of a command's closing message."""

from phylomotif.alignment import Alignments, names_by_reason
from phylomotif.arrays import grouped
from phylomotif.errors import listing
from phylomotif.inputs.relatives.account import relative_lines

_CONTROL = "Control regions"
# Why a listed gene is dropped. For these reasons the genes are named.
UNKNOWN = "no gene of the annotation has this name"
DATE = "no gene has this name, which a spreadsheet may have turned into a date"
AMBIGUOUS = "several genes have this name (give an identifier)"
REPEATED = "the same gene as an earlier name"
NO_STRAND = "the annotation gives the gene no strand"
NO_ROOM = "another gene reaches its start"
_ABOUT_NAMES = (UNKNOWN, DATE, AMBIGUOUS, REPEATED, NO_STRAND, NO_ROOM)


def summary_lines(alignments: Alignments, title: str = "Regions") -> list[str]:
    """Regions used and dropped by reason; species used, with their coverage, and dropped."""
    total = len(alignments) + len(alignments.dropped)
    lines = [f"{title}: {len(alignments):,} of {total:,} used."]
    lines += [f"  {text}" for text in dropped_by_reason(alignments)]
    if alignments.given_unaligned:
        lines += [f"  {text}" for text in _how_aligned(alignments)]
    coverage = alignments.known_bases.sum(axis=0) / max(alignments.column_count, 1)
    shares = [
        f"{name} ({'reference, ' if name == alignments.reference else ''}{share:.0%})"
        for name, share in zip(alignments.species, coverage, strict=True)
    ]
    lines.append(f"Species: {len(shares)} used, with their coverage: {listing(shares, 12)}.")
    for reason, names in grouped((why, name) for name, why in alignments.dropped_species).items():
        lines.append(f"  {len(names)} dropped, {reason}: {listing(names)}")
    return lines if title == _CONTROL else lines + relative_lines(alignments)


def _how_aligned(alignments: Alignments) -> list[str]:
    lines = ["The rows were not aligned, so they were aligned wherever homology is probable."]
    if alignments.turned_rows:
        lines.append(f"Rows on the opposite strand, turned round: {alignments.turned_rows:,}.")
    if lacking := int((alignments.known_bases[:, 0] == 0).sum()):
        lines.append(f"Regions without {alignments.reference}, kept with N for it: {lacking:,}.")
    return lines


def dropped_by_reason(alignments: Alignments) -> list[str]:
    lines = []
    for reason, names in names_by_reason(alignments.dropped):
        shown = f": {listing(names, 30)}" if reason in _ABOUT_NAMES else ""
        lines.append(f"{len(names):,} dropped: {reason}{shown}")
    return lines
