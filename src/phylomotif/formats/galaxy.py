"""What Galaxy's MAF tools name rows by: `hg38.chr7(+):20-100`, `hg38.NM_000546` or `hg38`."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Locus, Region
from phylomotif.alphabet import GAP, MISSING, encode
from phylomotif.errors import PhylomotifError
from phylomotif.formats.entries import DEFAULT_REFERENCE, UNNAMED, Entry
from phylomotif.formats.maf_names import is_dotted_species, looks_like_genome

_INTERVAL = re.compile(r"([^\s|.]+\.[^\s|]+)\(([+-])\):(\d+)-(\d+)(?:\|\S*)?")
_BLOCK = re.compile(r"\|[^|]*?_(\d+)(?:_\d+)?$")
_RELATED = 0.45  # share of equal bases: between unrelated DNA's, and that of the farthest orthologs


class GalaxyHeader(NamedTuple):
    species: str
    locus: Locus
    block: str | None  # "MAF to FASTA" numbers its alignments; "Stitch MAF blocks" does not


def galaxy_header(header: str, known_species: Iterable[str] = ()) -> GalaxyHeader | None:
    """None unless the header has an interval."""
    match = _INTERVAL.fullmatch(header)
    if not match:
        return None
    source, strand, start, end = match.groups()
    species, chrom = _split(source, known_species)
    block = _BLOCK.search(header.replace(f"|{species}_", "|_"))
    locus = Locus(chrom, int(start), int(end), strand)
    return GalaxyHeader(species, locus, block[1] if block else None)


def stitched_genes(records: Sequence[Entry], known_species: Sequence[str]) -> list[Entry] | None:
    """The alignments, if what looks like plain FASTA is the output of "Stitch Gene blocks".

    There each run of records is named `species.gene`, or by species alone, has one length, and
    opens with the same species. Plain names can look so too, as `ref.rs1` and `alt.rs1` do. So
    unless a species is known, two must be named like genomes, and the rows must be alike.
    """
    genes: list[Entry] = []
    for record in records:
        species, name = _split(record.region.name, known_species)
        if not genes or species == next(iter(genes[0].rows)):
            genes.append(Entry(Region(name), path=record.path, line=record.line))
        rows, row = genes[-1].rows, record.rows[UNNAMED]
        fits = name == genes[-1].region.name and len(row) == len(next(iter(rows.values()), row))
        if not fits or species in rows:
            return None
        rows[species] = row
    if len(genes) == len(records) or (len(genes) == 1 and not name.strip("0123456789")):
        return None  # one species; or one run whose ending is no gene's name, but a version
    is_known = bool((genes[0].rows.keys() - {DEFAULT_REFERENCE}) & {*known_species})
    if not is_known and sum(map(looks_like_genome, {s for gene in genes for s in gene.rows})) < 2:
        return None
    equal = compared = 0
    for number, gene in enumerate(genes, 1):
        letters = np.array([np.frombuffer(row, np.uint8) for row in gene.rows.values()])
        codes = encode(letters)
        is_pair = (codes[1:] != MISSING) & (codes[0] != MISSING)
        equal, compared = equal + (codes[1:] == codes[0])[is_pair].sum(), compared + is_pair.sum()
        letters[0, (letters == GAP).all(axis=0)] = ord("N")  # there was no block to stitch
        gene.rows[next(iter(gene.rows))] = letters[0].tobytes()
        gene.region = Region(gene.region.name or f"region{number}")
    if is_known:
        return genes
    if equal <= _RELATED * compared:
        return None
    if len(genes) == 1:
        raise PhylomotifError(
            f"all records end in .{name} and are alike, so they could be species or regions",
            "If they are species, name the assayed one with --reference. If not, drop that ending.",
        )
    return genes


def _split(source: str, known_species: Iterable[str]) -> tuple[str, str]:
    """The species, and what follows its dot."""
    parts = source.split(".")
    usual = ".".join(parts[:2]) if is_dotted_species(".".join(parts[:2])) else parts[0]
    fitting = (name for name in known_species if f"{source}.".startswith(f"{name}."))
    species = max(fitting, key=len, default=usual)
    return species, source[len(species) + 1 :]
