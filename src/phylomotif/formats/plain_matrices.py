"""Matrices with no more than a name above them, in either of two layouts.

JASPAR and UniPROBE have a row for each base. HOMER, HOCOMOCO, Cluster-Buster, CIS-BP and ENCODE
have a row for each position.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from phylomotif.alphabet import AMBIGUOUS, BASES
from phylomotif.errors import PhylomotifError
from phylomotif.formats.matrix_text import Line, fields, is_number, motif_of, numbers, records
from phylomotif.model.matrices import KnownMotif

_Layout = Literal["bases", "positions"]  # what the rows are

_LETTER = f"[{BASES}U{AMBIGUOUS}X]"
_LABEL = re.compile(rf"({_LETTER})(?![A-Z]):?", re.IGNORECASE)
_CONSENSUS = re.compile(f"{_LETTER}+")
_CIS_BP_KEY = re.compile(r"(Motif|TF Name)\s+(\S.*)")
_USUAL_LAYOUTS: dict[str, _Layout] = {
    ".jaspar": "bases", ".pfm": "bases", ".pcm": "positions", ".cb": "positions",
    ".motif": "positions", ".motifs": "positions", ".homer": "positions",
}  # fmt: skip
_UNEVEN_SUMS = 0.1  # by this share at most, the sums of a matrix's positions differ


class _Row(NamedTuple):
    line: int
    letter: str  # the row's base, or the position's consensus; "" for neither
    cells: list[str]


class _Matrix(NamedTuple):
    line: int
    header: str  # without its `>`
    columns: list[str]  # as a line above the rows names them, if one does
    rows: list[_Row]
    has_brackets: bool


def parse_plain_matrices(lines: Sequence[Line], name: str, suffix: str) -> Iterator[KnownMotif]:
    """`name` and `suffix` are the file's. They serve where its content is silent."""
    if not any(_is_row(text) for _, text in lines):  # sequences, most likely
        return
    matrices = [_matrix(record) for record in _records(lines, name)]
    layouts = [_layout(matrix) for matrix in matrices]
    told = {layout for layout in layouts if layout}
    usual = told.pop() if len(told) == 1 else _USUAL_LAYOUTS.get(suffix.lower())
    for matrix, layout in zip(matrices, layouts, strict=True):
        layout = layout or usual or _only_layout(matrix)
        yield _by_base(matrix) if layout == "bases" else _by_position(matrix)


def _records(lines: Sequence[Line], file_name: str) -> list[Sequence[Line]]:
    """Each starts with its `>` line, which is made up where the file has none."""
    starts = [index for index, (_, text) in enumerate(lines) if text.startswith(">")]
    if not starts:
        return list(_unmarked_records(lines, file_name))
    for number, text in lines[: starts[0]]:
        if _is_row(text):
            raise _unnamed(number)
    return records(lines, starts)


def _unmarked_records(lines: Sequence[Line], file_name: str) -> Iterator[Sequence[Line]]:
    """One bare matrix; or CIS-BP's, each below lines that give its identifier and factor."""
    keys: dict[str, str] = {}
    body: list[Line] = []
    is_first = True
    for number, text in [*lines, (0, "")]:
        if _is_row(text) or _columns(text):
            body.append((number, text))
            continue
        if re.match(r"pos\W+[ACGT]\b", text, re.IGNORECASE):
            problem = "the columns are not A, C, G and T"
            raise PhylomotifError(problem, "Give one for each base.", line=number)
        if body:
            rows = [line for line, text in body if _is_row(text)]
            # Empty lines alone may part two matrices, which must not pass for one.
            is_parted = len({b - a for a, b in pairwise(rows)}) > 1 and not _columns(body[0][1])
            if "Motif" not in keys and (not is_first or (is_parted and len(rows) > 4)):
                raise _unnamed(body[0][0])
            yield [
                (body[0][0], f">{keys.get('Motif', file_name)}\t{keys.get('TF Name', '')}"),
                *body,
            ]
            keys, body, is_first = {}, [], False
        if match := _CIS_BP_KEY.fullmatch(text):
            keys[match[1]] = match[2]


def _unnamed(line: int) -> PhylomotifError:
    return PhylomotifError("a motif has no name", "Start each with '>name'.", line=line)


def _columns(text: str) -> list[str]:
    names = [{"U": "T"}.get(cell, cell) for cell in fields(text.upper())]
    bases = sorted(name for name in names if len(name) == 1 and name in BASES)
    return names if bases == list(BASES) and len(names) <= 7 else []


def _row(number: int, text: str) -> _Row:
    if label := _LABEL.match(text):
        return _Row(number, label[1].upper().replace("U", "T"), fields(text[label.end() :]))
    cells = fields(text)
    letter = cells.pop() if len(cells) in (5, 6) and _LABEL.fullmatch(cells[-1]) else ""
    return _Row(number, letter.upper(), cells)


def _is_row(text: str) -> bool:
    """Also one with a faulty cell, which must not pass for a title and be skipped."""
    cells = _row(0, text).cells
    return 2 * sum(is_number(cell.replace(",", "")) for cell in cells) > len(cells)


def _matrix(record: Sequence[Line]) -> _Matrix:
    (number, header), *body = record
    columns = _columns(body[0][1]) if body else []
    body = [line for line in body[bool(columns) :] if line[1] != "//"]
    rows = [_Row(line, "", fields(text)) if columns else _row(line, text) for line, text in body]
    has_brackets = any(mark in text for _, text in body[:1] for mark in "[|:")
    return _Matrix(number, header[1:].strip(), columns, rows, has_brackets)


def _layout(matrix: _Matrix) -> _Layout | None:
    """None for four rows of four that could be read either way."""
    rows, letters = matrix.rows, "".join(row.letter for row in matrix.rows)
    names_bases = sorted(letters) == list(BASES)
    if matrix.columns or not rows:
        return "positions"
    if len(rows) != 4:
        is_position = len(rows[0].cells) == 4 or (len(rows[0].cells) == 5 and _is_numbered(rows))
        return "positions" if is_position and not (letters and matrix.has_brackets) else "bases"
    if any(len(row.cells) != 4 for row in rows):
        return "positions" if _has_threshold(matrix.header) and not letters else "bases"
    if letters and matrix.has_brackets:
        return "bases"
    if not names_bases and (letters or _has_threshold(matrix.header)):
        return "positions"
    values = np.array([numbers(row.cells, row.line) for row in rows])
    if names_bases:
        own = values[range(4), list(map(BASES.index, letters))]
        if (own < values.max(axis=1)).any():  # so the letters are no consensus
            return "bases"
    along, down = (np.ptp(sums) / (sums.max() or 1) for sums in (values.sum(1), values.sum(0)))
    if min(along, down) < _UNEVEN_SUMS and 3 * min(along, down) + 1e-3 < max(along, down):
        return "positions" if along < down else "bases"
    if names_bases:
        return "bases" if letters == BASES else "positions"
    return "positions" if _is_homer(matrix) else None


def _only_layout(matrix: _Matrix) -> _Layout:
    values = np.array([numbers(row.cells, row.line) for row in matrix.rows])
    if (values != values.T).any():
        raise PhylomotifError(
            "four rows of four numbers may be bases or positions, and their sums do not tell",
            "Start the rows with 'A:', 'C:', 'G:' and 'T:', or put a line 'A C G T' above them.",
            line=matrix.line,
        )
    return "bases"


def _is_numbered(rows: Sequence[_Row]) -> bool:
    firsts = [row.cells[0] if row.cells else "" for row in rows]
    steps = {int(cell) - place if cell.isdecimal() else -1 for place, cell in enumerate(firsts)}
    return steps in ({0}, {1})


def _homer_fields(header: str) -> list[str]:
    """The consensus, the name, and then perhaps a threshold."""
    return [field.strip() for field in header.split("\t" if "\t" in header else None)]


def _has_threshold(header: str) -> bool:
    return any(map(is_number, _homer_fields(header)[2:3]))


def _is_homer(matrix: _Matrix) -> bool:
    names = _homer_fields(matrix.header)
    spells_it = names[1:] and len(names[0]) == len(matrix.rows) and _CONSENSUS.fullmatch(names[0])
    return bool(spells_it) or _has_threshold(matrix.header)


def _names(matrix: _Matrix) -> tuple[str, str]:
    identifier, *name = matrix.header.split(maxsplit=1) or [f"line{matrix.line}"]
    return identifier, "".join(name)


def _by_position(matrix: _Matrix) -> KnownMotif:
    rows, columns = matrix.rows, matrix.columns or list(BASES)
    if rows and len(rows[0].cells) == len(columns) + 1 and _is_numbered(rows):
        columns = ["", *columns]
    counts = []
    for line, _, cells in rows:
        if len(cells) != len(columns):
            raise PhylomotifError(
                f"the row has {len(cells)} cells where {len(columns)} belong",
                "Give one number for each of A, C, G and T at every position.",
                line=line,
            )
        counts.append(numbers([cells[columns.index(base)] for base in BASES], line))
    identifier, name = _names(matrix)
    if _is_homer(matrix):  # its library's names read "factor(family)/experiment/source"
        identifier = _homer_fields(matrix.header)[1] or identifier
        name = identifier.split("/")[0]
    return motif_of(identifier, name, counts, matrix.line)


def _by_base(matrix: _Matrix) -> KnownMotif:
    identifier, name = _names(matrix)
    width = len(matrix.rows[0].cells)
    rows = {
        row.letter or base: numbers(row.cells, row.line, width)
        for base, row in zip(BASES, matrix.rows, strict=False)
    }
    if len(matrix.rows) != 4 or sorted(rows) != list(BASES):
        raise PhylomotifError(
            f"the motif {identifier} does not have one row for each of A, C, G and T",
            "Give those four rows after its > line, or a row of four numbers for each position.",
            line=matrix.line,
        )
    return motif_of(identifier, name, np.array([rows[base] for base in BASES]).T, matrix.line)
