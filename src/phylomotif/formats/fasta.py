"""FASTA in four dialects, told apart by the first header: PhyFoo, MotEvo, Galaxy and plain."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TextIO
from urllib.parse import quote, unquote

from phylomotif import limits
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.entries import LETTERS, UNNAMED, Entry, dna, refuse_loose_rows
from phylomotif.formats.galaxy import galaxy_header, stitched_genes
from phylomotif.formats.text import AnyPath, numbered_lines

_PAIR = re.compile(r"(\w+)\s*=([^;=]*)(?:;|$|\s(?=\w+\s*=))")
_USUAL_START = re.compile(r"gene=([^\s%;=]+); species=([^\s%;=]+);")
_RESERVED = re.compile(r"[%;=]|[^\S ]|^ | $")
_MOTEVO = re.compile(r"(.+)_(\d+)_(\d+)_([+-])")
# What BioMart writes in place of a sequence, and at the end of a download.
_NO_SEQUENCE = re.compile(r"sequence unavailable|no \w+ is annotated|\[success\]$", re.IGNORECASE)


class Record(NamedTuple):
    header: str
    letters: bytes
    line: int
    has_stars: bool = False  # phast's mark for a species that is not aligned


def read_fasta(path: AnyPath, known_species: Iterable[str] = ()) -> list[Entry]:
    """`known_species` tell where a name that holds underscores or dots ends in a header."""
    records = parse_records(numbered_lines(path), path)
    first = next(records)
    records = chain([first], records)
    with in_file(path):
        if first.header.startswith(">"):
            return _motevo(records, path, [name for name in known_species if "_" in name])
        if galaxy_header(first.header):
            return _galaxy(records, path, list(known_species))
        if _is_phyfoo(first.header):
            return _phyfoo(records, path)
        return _plain(records, path, list(known_species))


def parse_records(lines: Iterable[tuple[int, str]], path: AnyPath) -> Iterator[Record]:
    """At least one record, or an error."""
    header, start, length, total, has_stars = "", 0, 0, 0, False
    parts: list[bytes] = []
    for number, text in lines:
        if text[0] == ">":
            if start:
                yield Record(header, b"".join(parts), start, has_stars)
            header, start, length, parts = text[1:].strip(), number, 0, []
            has_stars = False
        elif not start and (text[0] not in "#;" or text.startswith("##maf")):
            raise _not_fasta(text, path, number)
        elif text[0] not in "#;":
            letters = text.encode().translate(LETTERS)
            if 0 in letters:
                letters = b"" if _NO_SEQUENCE.match(text) else dna(text, path, number)
            parts.append(letters)
            has_stars |= "*" in text
            length, total = length + len(letters), total + len(letters)
            if length > limits.REGION_LENGTH.most or total > limits.ALIGNED_BASES.most:
                with in_file(path, start):
                    limits.REGION_LENGTH.check(length)
                    limits.ALIGNED_BASES.check(total)
    if not start:
        raise PhylomotifError("the file holds no sequences", "Give a FASTA file.", path)
    yield Record(header, b"".join(parts), start, has_stars)


def write_fasta(alignments: Alignments, stream: TextIO, is_control: bool = False) -> None:
    """PhyFoo's dialect, with all that is known of each region."""
    labels = {species: _format_pairs({"species": species}) for species in alignments.species}
    for index, region in enumerate(alignments.regions):
        details = _format_pairs(_details(region)) + " given=unaligned;" * alignments.given_unaligned
        details += " set=control;" * is_control
        gene = _format_pairs({"gene": region.name}).lstrip()
        for name, row in alignments.whole_rows(index).items():
            own = region.locus and alignments.ortholog_loci.get(name, {}).get(region.locus)
            place = _format_pairs({f"own_{k}": v for k, v in own._asdict().items()}) if own else ""
            stream.write(f">{gene}{labels[name]}{details}{place}\n{row}\n")


def _not_fasta(text: str, path: AnyPath, line: int) -> PhylomotifError:
    if text.upper().startswith(("CLUSTAL", "MUSCLE")):
        remedy = "Put Clustal files, one a region, in a folder, and give the folder."
    else:
        remedy = "FASTA starts with a '>' line. Give peaks with --peaks, and a MAF with --maf."
    return PhylomotifError(f"this is not FASTA: it starts with {text[:30]!r}", remedy, path, line)


@lru_cache(maxsize=1)  # the rows of a region repeat what follows their species
def _pairs(header: str) -> Mapping[str, str]:
    return {key.lower(): unquote(value.strip()) for key, value in _PAIR.findall(header)}


def _is_phyfoo(header: str) -> bool:
    """FlyBase too has `species=` among its pairs, but after a name, and with no `gene=`."""
    pairs = _pairs(header) if "=" in header else {}
    return "species" in pairs and ("gene" in pairs or bool(_PAIR.match(header)))


def _format_pairs(pairs: Mapping[str, object]) -> str:
    return "".join(
        f" {key}={_RESERVED.sub(lambda match: quote(match.group()), str(value))};"
        for key, value in pairs.items()
    )


def _details(region: Region) -> dict[str, object]:
    details: dict[str, object] = dict(region.locus._asdict()) if region.locus else {}
    if details.get("strand") == "+":
        del details["strand"]
    if region.summit is not None:
        details["summit"] = region.summit
    if region.strength is not None:
        details["strength"] = region.strength
    return details


def _phyfoo(records: Iterable[Record], path: AnyPath) -> list[Entry]:
    entries: dict[tuple[str, bool], Entry] = {}
    first_species = ""
    for record in records:
        if usual := _USUAL_START.match(record.header):  # ten times faster than parsing every pair
            name, species, pairs = usual[1], usual[2], _pairs(record.header[usual.end() :])
        else:
            pairs = _pairs(record.header)
            name, species = pairs.get("gene", ""), pairs.get("species", "")
        if not name or not species:
            raise PhylomotifError(
                f"the header names no {'species' if name else 'gene'}",
                "Write every header as >gene=ID; species=NAME;",
                line=record.line,
            )
        key = name, pairs.get("set", "").lower() == "control"
        if (entry := entries.get(key)) is None:
            entry = entries[key] = Entry(Region(name), path=path, line=record.line)
            entry.is_control = key[1]
            entry.was_unaligned = pairs.get("given", "").lower() == "unaligned"
            limits.REGIONS.check(len(entries))
        entry.add(species, record.letters, record.line)
        first_species = first_species or species
        if pairs and species == first_species:  # every row repeats the coordinates of this one
            region = entry.placed[species] = _described(name, pairs, record)
            entry.region = Region(name, strength=region.strength)
    return list(entries.values())


def _described(name: str, pairs: Mapping[str, str], record: Record) -> Region:
    locus = None
    if {"chrom", "start", "end"} <= pairs.keys():
        start, end = (int(_number(pairs, key, record)) for key in ("start", "end"))
        strand = "-" if pairs.get("strand") == "-" else "+"
        locus = _locus(pairs["chrom"], start, end, strand, record.letters)
    has_summit = pairs.get("summit", "none").lower() != "none"
    summit = int(_number(pairs, "summit", record)) if has_summit else None
    strength = _number(pairs, "strength", record) if "strength" in pairs else None
    return Region(name, locus, summit, strength)


def _number(pairs: Mapping[str, str], key: str, record: Record) -> float:
    try:
        value = float(pairs[key])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        problem = f"{key}={pairs[key]} is not a number"
        raise PhylomotifError(problem, "Correct the header.", line=record.line)
    return value


def _locus(chrom: str, start: int, end: int, strand: str, row: bytes) -> Locus | None:
    """The row's length tells whether its coordinates count from 0 or from 1, or fit at all."""
    first = end - (len(row) - row.count(b"-"))
    return Locus(chrom, first, end, strand) if first >= 0 and start - first in (0, 1) else None


def _motevo(records: Iterable[Record], path: AnyPath, known: Sequence[str]) -> list[Entry]:
    entries: list[Entry] = []
    for record in records:
        label = _first_word(record.header.lstrip(">"))
        fitting = (name for name in known if f"{label}_".startswith(f"{name}_"))
        species = max(fitting, key=len, default=label.partition("_")[0])
        if not species:
            remedy = "Write headers as >>hg18_chr1_101_200_+ for the reference, then >mm9_..."
            raise PhylomotifError("the header names no species", remedy, line=record.line)
        if record.header.startswith(">"):
            entries.append(Entry(Region(label), path=path, line=record.line))
            limits.REGIONS.check(len(entries))
        entry = entries[-1]
        entry.add(species, record.letters, record.line)
        if match := _MOTEVO.fullmatch(label, len(species) + 1):
            locus = _locus(match[1], int(match[2]), int(match[3]), match[4], record.letters)
            entry.placed[species] = entry.region._replace(locus=locus)
    return entries


def _galaxy(records: Iterable[Record], path: AnyPath, known: Sequence[str]) -> list[Entry]:
    """An alignment starts with a new block number or, where there are none, the first species."""
    entries: list[Entry] = []
    first_species, block = "", None
    for record in records:
        header = galaxy_header(record.header, known)
        if header:
            first_species = first_species or header.species
            if header.block != block if header.block else header.species == first_species:
                name = "{}:{}-{}".format(*header.locus)
                entries.append(Entry(Region(name), path=path, line=record.line))
                limits.REGIONS.check(len(entries))
            block = header.block
        add_row(entries[-1], record, known)
    return entries


def add_row(entry: Entry, record: Record, known_species: Sequence[str] = ()) -> None:
    """A row that is named by its species, alone or with an interval as Galaxy writes it."""
    header, letters = galaxy_header(record.header, known_species), record.letters
    if header is None:
        species = _first_word(record.header)
        if not species or "=" in species or species.startswith(">"):
            raise PhylomotifError(
                f"the header {record.header[:40]!r} is not the name of a species",
                "Name each row by its species. Give a file of many alignments directly, not in "
                "a folder.",
                entry.path,
                record.line,
            )
        entry.add(species.removeprefix("_R_"), letters, record.line)  # MAFFT marks reversed rows
        return
    if len(letters) == header.locus.end - header.locus.start and header.block is None:
        letters = letters.replace(b"-", b"N")  # stitching leaves gaps where there was no block
    entry.add(header.species, letters, record.line)
    entry.placed[header.species] = entry.region._replace(locus=_locus(*header.locus, letters))


def _plain(records: Iterable[Record], path: AnyPath, known: Sequence[str]) -> list[Entry]:
    entries: list[Entry] = []
    starred = None
    for record in records:
        if record.header.startswith(">") or _is_phyfoo(record.header):
            raise PhylomotifError(
                "this header belongs to an alignment, but the file's first does not",
                "Write all headers in one style.",
                line=record.line,
            )
        name = _first_word(record.header) or f"region{len(entries) + 1}"
        entries.append(Entry(Region(name), {UNNAMED: record.letters}, path=path, line=record.line))
        limits.REGIONS.check(len(entries))
        starred = starred or (entries[-1] if record.has_stars else None)
    if genes := stitched_genes(entries, known):
        return genes
    refuse_loose_rows(
        entries,
        "Write headers as >gene=ID; species=NAME; or give a folder with one alignment a file.",
        starred,
    )
    return entries


def _first_word(text: str) -> str:
    return "".join(text.split()[:1])
