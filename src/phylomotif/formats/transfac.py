"""TRANSFAC's matrix format, which MotEvo also uses: keyed lines, and `//` after each record."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phylomotif.alphabet import BASES, consensus
from phylomotif.errors import PhylomotifError
from phylomotif.formats.matrix_text import (
    Line,
    counts_of,
    fields,
    is_number,
    motif_of,
    numbers,
    records,
    spaced,
    word,
)
from phylomotif.formats.text import create_text
from phylomotif.model.matrices import KnownMotif

_COLUMNS_LINE = re.compile(r"P[0O][\s;]+[ACGTU][\s;]", re.IGNORECASE)
_NAME_LINE = re.compile(r"(AC|ID|NA|DE)\s", re.IGNORECASE)
_NUMBERED_LINE = re.compile(r"\d+[\s;]")


def is_transfac(lines: Sequence[Line]) -> bool:
    """Some programs leave out the P0 line. Their first row is still numbered 0 or 1."""
    if any(_COLUMNS_LINE.match(text) for _, text in lines):
        return True
    row = next((fields(text) for _, text in lines if _NUMBERED_LINE.match(text)), [])
    return (
        len(row) > 4
        and int(row[0]) <= 1
        and any(_NAME_LINE.match(text) for _, text in lines)
        and not any(text.startswith(">") for _, text in lines)
    )


def parse_transfac(lines: Sequence[Line]) -> Iterator[KnownMotif]:
    return filter(None, map(_motif, records(lines, list(_starts(lines)))))


def _starts(lines: Sequence[Line]) -> Iterator[int]:
    """A record ends at `//` or, without that, where its first name's key returns after its rows."""
    yield 0
    first_key, has_rows = "", False
    for index, (_, text) in enumerate(lines):
        if text.startswith("//"):
            yield index + 1
            first_key, has_rows = "", False
        elif name := _NAME_LINE.match(text):
            if has_rows and name[1].upper() == first_key:
                yield index
                has_rows = False
            first_key = first_key or name[1].upper()
        has_rows |= bool(_NUMBERED_LINE.match(text))


def _motif(record: Sequence[Line]) -> KnownMotif | None:
    """None for a record that only describes the file."""
    values: dict[str, str] = {}
    for _, text in record:
        if name := _NAME_LINE.match(text):
            values.setdefault(name[1].upper(), text[name.end() :].strip())
    names = [values[key] for key in ("AC", "ID", "NA") if values.get(key)]
    heads = [index for index, (_, text) in enumerate(record) if _COLUMNS_LINE.match(text)]
    bases = list(BASES)
    for head in heads:
        bases = [cell.upper().replace("U", "T") for cell in fields(record[head][1])[1:5]]
        if head != heads[0] or sorted(bases) != list(BASES):
            raise PhylomotifError(
                "a record needs one P0 line, which names A, C, G and T",
                "Give DNA motifs, and end each with //.",
                line=record[head][0],
            )
    rows = _rows(record[heads[0] :] if heads else record, is_marked=bool(heads))
    if not (names or heads or rows):
        return None
    number = record[0][0]
    names = names or values.get("DE", "").split()[:1] or [f"line{number}"]
    counts = [[row[bases.index(base)] for base in BASES] for row in rows]
    return motif_of(names[0], names[-1], counts, number)


def _rows(lines: Sequence[Line], is_marked: bool) -> list[list[float]]:
    """The first block of numbered lines. Later ones, such as lists of sites, are no part of it.

    Unless a P0 line marks the matrix, a second block of numbers could as well be meant.
    """
    rows: list[list[float]] = []
    first, has_ended = 0, False
    for number, text in lines:
        key, *cells = fields(text) or [""]
        if not key.isdecimal():
            has_ended = bool(rows)
            continue
        first = first if rows else int(key)
        is_counts = len(cells) >= 4 and all(map(is_number, cells[:4]))
        if has_ended and (not is_counts or (is_marked and int(key) <= 1)):
            break
        if int(key) != first + len(rows) or first > 1:
            remedy = "Number the rows 01, 02, ... below a P0 line."
            raise PhylomotifError(f"row {key} is out of place", remedy, line=number)
        rows.append(numbers(cells[:4], number, 4))
    return rows


def write_transfac(path: Path, motifs: Sequence[KnownMotif]) -> None:
    """MotEvo takes a motif's name from NA, and most other programs from AC or ID."""
    with create_text(path) as file:
        for motif in motifs:
            identifier = word(motif.identifier)
            name = word(motif.name) or identifier
            file.write(f"AC  {identifier}\nXX\nID  {identifier}\nXX\nNA  {name}\nXX\n")
            file.write(f"P0  {' '.join(f'{base:>9}' for base in BASES)}\n")
            rows = zip(counts_of(motif), consensus(motif.matrix), strict=True)
            for position, (row, letter) in enumerate(rows, 1):
                file.write(f"{position:02}  {spaced(row, '9.3f')}      {letter}\n")
            file.write("XX\n//\n")
