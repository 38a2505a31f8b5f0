"""The files of `scan`; docs/scanning.md describes them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from math import log, log10
from operator import attrgetter
from pathlib import Path

from phylomotif.alignment import Locus
from phylomotif.formats.bed import write_bed
from phylomotif.formats.table import write_table
from phylomotif.formats.text import AnyPath
from phylomotif.results.genes import NearestGene
from phylomotif.results.hits import Hit

HIT_FORMATS = ("tsv", "bed", "fimo")
_FIMO_COLUMNS = (
    "motif_id", "motif_alt_id", "sequence_name", "start", "stop", "strand", "score", "p-value",
    "q-value", "matched_sequence",
)  # fmt: skip


def format_of(path: AnyPath, asked: str | None) -> str:
    """By default BED if the file's name asks for it, and otherwise a table."""
    is_bed = ".bed" in [suffix.lower() for suffix in Path(path).suffixes[-2:]]
    return asked or ("bed" if is_bed else "tsv")


def write_hits(
    path: Path,
    hits: Iterable[Hit],
    file_format: str | None = None,
    gene_of: Callable[[Hit], NearestGene] | None = None,
) -> None:
    file_format = format_of(path, file_format)
    if file_format == "fimo":  # it counts from 1, includes the stop, and scores in bits
        write_table(path, _FIMO_COLUMNS, (
            (hit.motif, hit.name, chrom, start + 1, end, strand, hit.score / log(2), hit.p_value,
             hit.q_value, hit.sequence)
            for hit, (chrom, start, end, strand) in _placed(hits)
        ))  # fmt: skip
    elif file_format == "bed":
        write_bed(path, (
            (chrom, start, end, f"{hit.motif}:{hit.name}" if hit.name else hit.motif,
             min(round(-10 * log10(hit.p_value)), 1000), strand)
            for hit, (chrom, start, end, strand) in _placed(hits)
        ))  # fmt: skip
    elif gene_of is None:
        write_table(path, Hit._fields, hits)
    else:
        write_table(path, Hit._fields + NearestGene._fields, (hit + gene_of(hit) for hit in hits))


def _placed(hits: Iterable[Hit]) -> Iterator[tuple[Hit, Locus]]:
    """In the genome if the input has coordinates, and then once however many regions hold it."""
    for _, of_motif in groupby(hits, attrgetter("motif")):
        seen = set()
        for hit in of_motif:
            place = Locus(hit.region, hit.start, hit.end, hit.strand)
            if hit.chrom is not None:
                in_genome = Locus._make(hit[-4:])
                if in_genome in seen:
                    continue
                if in_genome != place:  # a whole MAF has no overlaps, and far more sites
                    seen.add(in_genome)
                place = in_genome
            yield hit, place
