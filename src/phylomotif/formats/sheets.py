"""A user's table as lines of text, whether it is a text file, a workbook or a data frame."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.text import open_text, signature

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # MACS's _peaks.xls is text, so no suffix tells
_DIGIT_SPACE = re.compile(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3})")


class MemoryTable:
    """A copy of a data frame, or of a list of names."""

    def __init__(self, given: Any) -> None:
        if not isinstance(given, Iterable) or isinstance(given, bytes):
            problem = f"a {type(given).__name__} holds no peaks or genes"
            raise PhylomotifError(problem, "Give a path, a data frame or a list of names.")
        given = sorted(given) if isinstance(given, set | frozenset) else given
        if hasattr(given, "to_frame") and getattr(given.dtype, "kind", "") == "f":
            given = given.to_frame()  # a series of scores, by gene
        rows = _frame_rows(given) if is_frame(given) else map(_as_row, given)
        self.lines = tuple(map(_line, rows))

    def __repr__(self) -> str:
        return "in memory"


AnyTable = Path | MemoryTable


def as_table(given: Any) -> AnyTable:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    return given if isinstance(given, MemoryTable) else MemoryTable(given)


def is_frame(given: object) -> bool:
    """Of pandas, polars or the like."""
    return hasattr(given, "columns") and hasattr(given, "dtypes")


def file_of(table: AnyTable | None) -> Path | None:
    return table if isinstance(table, Path) else None


def table_lines(table: AnyTable) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1. An empty first cell keeps its tab."""
    for number, line in enumerate(_lines(table), 1):
        if line.strip():
            text = line.rstrip().lstrip(" ")
            yield number, text if text.isascii() else _DIGIT_SPACE.sub("", text)


def _lines(table: AnyTable) -> Iterator[str]:
    if isinstance(table, MemoryTable):
        yield from table.lines
    elif signature(table) in _WORKBOOKS:
        yield from map(_line, _workbook_rows(table))
    else:
        with open_text(table) as stream:
            yield from stream


def _workbook_rows(path: Path) -> list[list[Any]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in book.sheet_names
            }
    except CalamineError as error:
        problem = f"this is no workbook that can be read ({error})"
        raise PhylomotifError(problem, "Save the table as .xlsx or CSV.", path) from error
    filled = [name for name, rows in sheets.items() if rows]
    if len(filled) > 1:
        problem = f"the workbook has several sheets ({listing(filled)})"
        raise PhylomotifError(problem, "Save the one that you mean as a file of its own.", path)
    return sheets[filled[0]] if filled else []


def _frame_rows(frame: Any) -> Iterator[Iterable[object]]:
    if not hasattr(frame, "itertuples"):
        yield frame.columns
        yield from zip(*(frame[name] for name in frame.columns), strict=True)
        return
    has_row_numbers = frame.index.dtype.kind in "iu" and not any(frame.index.names)
    if not has_row_numbers or all(kind.kind == "f" for kind in frame.dtypes):  # or Entrez numbers
        frame = frame.rename_axis([name or "" for name in frame.index.names])
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.dtype.kind not in "iu":  # or else it was read without a header
        yield frame.columns
    yield from frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def _as_row(item: object) -> Iterable[object]:
    return item if isinstance(item, tuple | list) else [item]


def _line(row: Iterable[object]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="").writerow(map(_cell, row))
    return text.getvalue()


def _cell(value: object) -> str:
    if value is None or value != value:
        return "NA"
    if isinstance(value, float) and value.is_integer():  # a workbook has no other numbers
        value = int(value)
    return " ".join(str(value).split())
