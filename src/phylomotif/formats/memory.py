"""Alignments that a program already holds: strings, dictionaries and Biopython's objects."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from phylomotif import limits
from phylomotif.alignment import Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.entries import UNNAMED, Entry, dna, refuse_loose_rows
from phylomotif.formats.sheets import is_frame

InMemory = Mapping[str, Any] | Iterable[Any]
"""Regions by name or in a list. Each is a sequence, {species: row} or a Biopython alignment."""

_REMEDY = 'Give {"region": {"species": "ACGT-"}}, {"region": "ACGT"} or Biopython alignments.'


def read_memory(regions: InMemory) -> list[Entry]:
    if is_frame(regions):
        remedy = "Give it as --peaks or --genes of a Source, with a genome."
        raise PhylomotifError("a data frame holds no alignments", remedy)
    entries = []
    for name, value in _named(regions):
        entry = Entry(Region(name))
        try:
            for species, row in _rows(value):
                entry.add(str(species), dna(_text(row)))
        except PhylomotifError as error:
            raise PhylomotifError(f"in {name}, {error.problem}", error.remedy) from error
        entries.append(entry)
        limits.REGIONS.check(len(entries))
    if not any(entry.rows for entry in entries):
        raise PhylomotifError("there are no sequences", _REMEDY)
    refuse_loose_rows(entries, _REMEDY)
    return entries


def _named(regions: InMemory) -> Iterator[tuple[str, Any]]:
    if isinstance(regions, Mapping):
        yield from ((str(name), value) for name, value in regions.items())
        return
    if not isinstance(regions, Iterable):
        raise PhylomotifError(f"a {type(regions).__name__} holds no alignments", _REMEDY)
    for number, value in enumerate([regions] if _is_alignment(regions) else regions, 1):
        yield getattr(value, "id", f"region{number}"), value


def _is_alignment(value: object) -> bool:
    return hasattr(value, "substitutions")  # both of Biopython's alignment classes


def _rows(value: Any) -> Iterable[tuple[object, object]]:
    if isinstance(value, Mapping):
        return value.items()
    if not _is_alignment(value):
        return [(UNNAMED, value)]
    records = getattr(value, "sequences", value)
    if not all(hasattr(record, "id") for record in records):
        raise PhylomotifError("the rows have no names", "Align records whose id is the species.")
    return [(record.id, value[index]) for index, record in enumerate(records)]


def _text(row: Any) -> str:
    row = getattr(row, "seq", row)
    if isinstance(row, str):
        return row
    if hasattr(row, "__bytes__"):
        return bytes(row).decode("latin-1")
    raise PhylomotifError(f"a row is a {type(row).__name__}, not a sequence", _REMEDY)
