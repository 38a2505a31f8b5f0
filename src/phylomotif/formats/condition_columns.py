"""The columns of a table of peaks or genes that `--by` names, as conditions."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.cells import (
    Row,
    cell,
    column_key,
    column_named,
    column_title,
    find_column,
    is_absent,
    numbers,
    numbers_the_rows,
)
from phylomotif.formats.entries import distinct_names
from phylomotif.notes import note
from phylomotif.results.conditions import LABEL, NUMBERS, Condition

ALL = "all"
_KINDS = {"labels": LABEL, "numbers": NUMBERS}
_LABEL_TITLE = re.compile(r"clust|module|group|class|label|type|kmeans|leiden|louvain|^k\d*$")
_NO_NUMBER = re.compile(r"#.*|-+|–|none|<na>", re.IGNORECASE)  # such as a spreadsheet's #DIV/0!
_MOST_NUMBERED, _ROWS_EACH = 50, 5  # clusters, and their rows, if no title says what they are
_INFINITE = 1e150
_COORDINATES = {"start", "end", "width", "length", "strand", "chr", "chrom", "summit"}


class Cells(NamedTuple):
    """A table as it was read."""

    header: Row
    rows: Sequence[Row]
    places: Collection[int]  # the columns that say where or what a row is


def conditions_of(table: Cells, asked: Sequence[str]) -> list[Condition]:
    """Each has a value for every row. A column may be asked for as `title:labels` or `:numbers`."""
    width = max(map(len, [table.header, *table.rows]))
    if list(asked) == [ALL]:
        columns = _of_numbers(table, width)
    else:
        named = dict(_column(table.header, width, text) for text in asked)
        columns = [_Column(table, column, kind) for column, kind in named.items()]
    count = sum(len(column.names) for column in columns)
    limits.CONDITIONS.check(count)
    limits.CONDITION_CELLS.check(count * len(table.rows))
    uses = Counter(name for column in columns for name in column.names)
    conditions = [
        one._replace(name=f"{column.title}={one.name}")
        if one.kind == LABEL and len(columns) > 1 and (uses[one.name] > 1 or one.name.isdecimal())
        else one
        for column in columns
        for one in column.conditions()
    ]
    names = distinct_names(one.name for one in conditions)
    return [one._replace(name=name) for one, name in zip(conditions, names, strict=True)]


def _column(header: Row, width: int, asked: str) -> tuple[int, str | None]:
    title, _, kind = asked.rpartition(":")
    if kind in _KINDS and title and asked not in header:
        return column_named(header, width, title, "--by"), _KINDS[kind]
    if asked == "file" and find_column(header, width, asked) is None:
        raise PhylomotifError("--by file needs several inputs", "Give two files or more.")
    return column_named(header, width, asked, "--by"), None


def _of_numbers(table: Cells, width: int) -> list["_Column"]:
    columns = [
        _Column(table, at, None, is_named=False)
        for at in range(width)
        if at not in table.places
        and column_key(cell(table.header, at)) not in _COORDINATES
        and not (at == 0 and numbers_the_rows([cell(row, 0) for row in table.rows]))
    ]
    if others := [one.title for one in columns if one.kind != NUMBERS]:
        note(f"--by all passes over the columns that hold no scores: {listing(others)}.")
    if len(others) == len(columns):
        raise PhylomotifError("the table has no column of numbers", "Give --by a column's title.")
    return [one for one in columns if one.kind == NUMBERS]


class _Column:
    def __init__(self, table: Cells, column: int, kind: str | None, is_named: bool = True) -> None:
        self.title = cell(table.header, column) or f"column {column + 1}"
        self._called, self._is_named = column_title(table.header, column), is_named
        cells = [cell(row, column) for row in table.rows]
        self._values: Floats = np.array(numbers(cells), float)
        others = (cells[at] for at in np.flatnonzero(np.isnan(self._values)).tolist())
        words = [text for text in others if not (is_absent(text) or _NO_NUMBER.fullmatch(text))]
        self.kind = kind or self._kind(len(words))
        if self.kind == NUMBERS:
            if words:
                problem = f"{self._called} holds numbers, but also {listing(set(words), 3)}"
                raise PhylomotifError(problem, "Empty those cells, or write numbers in them.")
            self.names, differ = [self.title], len(np.unique(self._filled)) > 1
        else:
            self._cells = cells
            labels = {text for text in cells if not is_absent(text) and text != "#N/A"}
            self.names, differ = sorted(labels, key=_natural), len(labels) > 1
        if is_named and not differ:
            problem = f"{self._called} has no two rows that differ, and an empty cell is left out"
            raise PhylomotifError(problem, "Give the other rows a label or a number of their own.")
        if is_named and self.kind == LABEL and len(self.names) > max(len(cells) / 2, _ROWS_EACH):
            problem = f"{self._called} has another label in nearly every row"
            raise PhylomotifError(problem, "Give --by a column of clusters, or one of numbers.")

    def conditions(self) -> list[Condition]:
        if self.kind == NUMBERS:
            finite = self._values[abs(self._values) < _INFINITE]  # a fold change from 0 is not
            values = self._values.clip(finite.min(), finite.max()) if len(finite) else self._values
            return [
                Condition(self.title, NUMBERS, np.where(abs(values) < _INFINITE, values, np.nan))
            ]
        index = {name: number for number, name in enumerate(self.names)}
        labels = np.array([index.get(text, -1) for text in self._cells])
        return [
            Condition(name, LABEL, np.where(labels < 0, np.nan, labels == number))
            for name, number in index.items()
        ]

    @property
    def _filled(self) -> Floats:
        return self._values[~np.isnan(self._values)]

    def _kind(self, words: int) -> str:
        """Clusters are often numbered."""
        filled = self._filled
        if words >= len(filled):
            return LABEL
        if (filled != np.rint(filled)).any():
            return NUMBERS
        distinct = np.unique(filled)
        is_run = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
        are_few = 2 < len(distinct) <= min(_MOST_NUMBERED, len(filled) / _ROWS_EACH)
        is_titled = _LABEL_TITLE.search(column_key(self.title)) and distinct[0] >= -1
        if self._is_named and (is_titled or (is_run and are_few)):
            note(
                f"The whole numbers of {self._called} are taken as labels. If they are scores, "
                f"give --by '{self.title}:numbers'."
            )
            return LABEL
        return LABEL if is_titled and is_run and are_few else NUMBERS


def _natural(label: str) -> tuple[str, str]:
    """Cluster 2 comes before cluster 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label), label
