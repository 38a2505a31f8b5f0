"""The cells of a line of a table, and the numbers in them, as R and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Sequence
from itertools import pairwise

from phylomotif.errors import PhylomotifError, listing

Row = Sequence[str]

SEPARATORS = "\t,; "
_SEPARATOR = re.compile(r"[^\s,;]* *([\t,;])")
_GROUPING = re.compile(r"[,'\s]")
_THOUSANDS = re.compile(rf"-?\d{{1,3}}({_GROUPING.pattern}\d{{3}})+(\.\d+)?")
# R writes round numbers as 1e+05, exactly. A spreadsheet's 1.23E+08 has lost digits.
_WHOLE = re.compile(r"[+-]?\d+(\.00?)?|\d(\.\d+)?e\+\d\d", re.ASCII)
_NUMERIC = re.compile(r"[+-]?\d[\d.,' ]*([eE][+-]?\d+)?")
_ABSENT = ("", ".", "NA", "N/A", "NULL", "NAN")


def separator_of(text: str) -> str:
    """What follows the line's first word; or else a tab, if the line has any."""
    match = _SEPARATOR.match(text)
    return match[1] if match else "\t" if "\t" in text else " "


def table_separator(lines: Sequence[str]) -> str:
    """The one that most lines have. Cells seldom hold a tab, and often a space."""
    bare = [re.sub('"[^"]*"', "", text) for text in lines[:200]]
    weights = {"\t": 2.0, ";": 1.0, ",": 1.0, " ": 0.5}
    return max(weights, key=lambda one: weights[one] * sum(one in text for text in bare))


def split_cells(text: str, separator: str) -> list[str]:
    if '"' in text:
        line = text[: csv.field_size_limit()]
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(separator.strip(" ") or None)
    return [cell.strip() for cell in cells]


def column_key(title: str) -> str:
    """A column's name without case, punctuation or a remark: `Gene start (bp)` is `genestart`."""
    return re.sub(r"\s\(.*|[\W_]", "", title.casefold())


def cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def column_title(header: Row, column: int) -> str:
    title = cell(header, column)
    return f"column {column + 1}" + (f" ({title})" if title else "")


def find_column(header: Row, width: int, asked: str) -> int | None:
    """By its title, or else by its number from 1."""
    keys = list(map(column_key, header))
    if asked in header:
        return header.index(asked)
    if column_key(asked) and column_key(asked) in keys:
        return keys.index(column_key(asked))
    return int(asked) - 1 if 0 < (whole_number(asked) or 0) <= width and asked.isdecimal() else None


def column_named(header: Row, width: int, asked: str, option: str) -> int:
    if (column := find_column(header, width, asked)) is None:
        titles = f"one of {listing(filter(None, header), 20)}, or " * bool(header)
        remedy = f"Give {option} {titles}a number from 1 to {width}."
        raise PhylomotifError(f"the table has no column {asked}", remedy)
    return column


def numbers_the_rows(cells: Sequence[str]) -> bool:
    values = [int(text) for text in cells[:200] if text.isdecimal() and len(text) < 20]
    steps = [after - before for before, after in pairwise(values)]
    return len(values) == len(cells[:200]) and values[0] <= 1 and set(steps) <= {1}


def is_absent(cell: str) -> bool:
    return cell.upper() in _ABSENT


def is_numeric(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell))


def whole_number(cell: str) -> int | None:
    if cell.isdecimal() and len(cell) < 20:
        return int(cell)
    cell = _ungrouped(cell)
    return round(float(cell)) if len(cell) < 20 and _WHOLE.fullmatch(cell) else None


def numbers(column: Sequence[str]) -> list[float | None]:
    """Commas are decimal commas, unless all in the column stand between thousands."""
    if not _GROUPING.search("".join(column)):
        return list(map(_number, column))
    grouping = all(_THOUSANDS.fullmatch(text) for text in column if "," in text)
    return [_number(_ungrouped(text if grouping else text.replace(",", "."))) for text in column]


def _ungrouped(text: str) -> str:
    return _GROUPING.sub("", text) if _THOUSANDS.fullmatch(text) else text


def _number(text: str) -> float | None:
    try:
        value = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    if -1e300 < value < 1e300:
        return value
    return None if math.isnan(value) else math.copysign(1e300, value)
