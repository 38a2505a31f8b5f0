"""The files of `scan`; docs/scanning.md describes them."""

from collections.abc import Iterable
from math import log, log10
from pathlib import Path
from urllib.parse import quote

from phylomotif.formats.table import write_table
from phylomotif.formats.text import create_text
from phylomotif.results.hits import Hit

_FIMO_COLUMNS = (
    "motif_id", "motif_alt_id", "sequence_name", "start", "stop", "strand", "score", "p-value",
    "q-value", "matched_sequence",
)  # fmt: skip


def write_tsv(path: Path, hits: Iterable[Hit]) -> None:
    write_table(path, Hit._fields, hits)


def write_fimo(path: Path, hits: Iterable[Hit]) -> None:
    """FIMO counts from 1, includes the stop, and scores in bits."""

    def row(hit: Hit) -> tuple[object, ...]:
        chrom, start, end, strand = _place(hit)
        numbers = hit.score / log(2), hit.p_value, hit.q_value
        return hit.motif, hit.name, chrom, start + 1, end, strand, *numbers, hit.sequence

    write_table(path, _FIMO_COLUMNS, map(row, hits))


def write_bed(path: Path, hits: Iterable[Hit]) -> None:
    """BED6, whose score is -10 log10 p, up to 1000. BED has no quoting."""
    with create_text(path) as file:
        for hit in hits:
            chrom, start, end, strand = _place(hit)
            name = quote(f"{hit.motif}:{hit.name}" if hit.name else hit.motif, safe=":()/")
            score = min(round(-10 * log10(hit.p_value)), 1000)
            file.write(f"{'_'.join(chrom.split())}\t{start}\t{end}\t{name}\t{score}\t{strand}\n")


def format_of(path: Path) -> str:
    """The format that a file's name asks for."""
    return "bed" if ".bed" in [suffix.lower() for suffix in path.suffixes[-2:]] else "tsv"


WRITERS = {"tsv": write_tsv, "bed": write_bed, "fimo": write_fimo}


def _place(hit: Hit) -> tuple[str, int, int, str]:
    """In the genome where the input says where that is, and otherwise in the region."""
    if hit.chrom is None or hit.chrom_start is None:
        return hit.region, hit.start, hit.end, hit.strand
    return hit.chrom, hit.chrom_start, hit.chrom_start + len(hit.sequence), hit.chrom_strand or "+"
