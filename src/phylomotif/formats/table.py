"""Tab-separated tables with one header line, to and from named tuples."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args, get_type_hints

import numpy as np

from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.text import create_text, first_line, open_text
from phylomotif.results.genes import NearestGene

_Row = TypeVar("_Row", bound=NamedTuple)

# A spreadsheet would run such a cell as a formula, unless an apostrophe comes first.
# A lone sign is a strand.
_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-].)", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[\t\n"]')
_BATCH, _MANY_DIGITS = 2048, 1000  # rows; and a number from which three decimals say more


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    genes: Iterable[NearestGene] | None = None,
) -> None:
    """Write the rows as they come, each ending with its gene if there are any. None is empty."""
    if genes is not None:
        columns = (*columns, *NearestGene._fields)
        rows = ((*row, *gene) for row, gene in zip(rows, genes, strict=True))
    with create_text(path) as file:
        file.write("\t".join(_cells(columns)) + "\n")
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            lines = zip(*map(_cells, zip(*batch, strict=True)), strict=True)
            file.write("\n".join(map("\t".join, lines)) + "\n")


def _cells(column: Sequence[Any]) -> Iterable[str]:
    """`cell` of each value. A column at a time is several times faster than the csv module."""
    kinds = set(map(type, column))
    if kinds == {int}:
        return map(str, column)
    if kinds == {float} and 0 < min(sizes := list(map(abs, column))) <= max(sizes) < _MANY_DIGITS:
        return ("%.6g " * len(column) % tuple(column)).split()
    if kinds <= {str, type(None)}:
        return map({text: _quoted(cell(text)) for text in set(column)}.__getitem__, column)
    return map(_quoted, map(cell, column))


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def read_genes_of(path: Path) -> tuple[NearestGene, ...] | None:
    has_genes = NearestGene._fields[-1] in first_line(path).lower()
    return tuple(read_table(path, NearestGene)) if has_genes else None


def cell(value: object) -> str:
    """Numbers keep six significant digits, and at least three decimals."""
    if isinstance(value, str):
        text = value.replace("\r", " ")  # it would end the line
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, float | np.floating):
        return _number(float(value))
    return "" if value is None else str(value)


def _number(value: float) -> str:
    value += 0.0  # no negative zero
    return f"{value:.3f}" if abs(value) >= _MANY_DIGITS else f"{value:.6g}"


def read_table(path: Path, row_type: type[_Row], optional: Collection[str] = ()) -> Iterator[_Row]:
    """The columns that `row_type` names, in any order and among any others.

    Where an `optional` one is absent, its field keeps its default.
    """
    parsers = {name: _parser(hint) for name, hint in get_type_hints(row_type).items()}
    remedy = "Restore the file as phylomotif wrote it, or repeat the run."
    with open_text(path) as file:
        reader = csv.reader(file, delimiter="\t")
        try:
            rows = (cells for cells in reader if "".join(cells).strip())
            header = [name.strip().lower() for name in next(rows, [])]
            if absent := [name for name in parsers if name not in (*header, *optional)]:
                problem = f"the tab-separated header has no column {listing(absent)}"
                raise PhylomotifError(problem, remedy, path, reader.line_num or 1)
            places = {name: header.index(name) for name in parsers if name in header}
            for cells in rows:
                if len(cells) != len(header):
                    raise ValueError(f"{len(cells)} cells under {len(header)} columns")
                yield row_type._make(
                    parse(cells[places[name]]) if name in places else row_type._field_defaults[name]
                    for name, parse in parsers.items()
                )
        except UnicodeDecodeError:
            raise  # open_text has the message for it
        except (ValueError, csv.Error) as error:
            problem = f"the table cannot be read ({error})"
            raise PhylomotifError(problem, remedy, path, reader.line_num) from error


def _parser(hint: Any) -> Callable[[str], object]:
    kinds = get_args(hint) or (hint,)
    known: dict[object, Callable[[str], object]] = {int: int, float: float}
    parse = known.get(kinds[0], _text)
    return (lambda text: parse(text) if text else None) if type(None) in kinds else parse


def _text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
