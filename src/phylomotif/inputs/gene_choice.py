"""Which rows of a table of genes are the list: of a whole experiment, those that changed."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Dropped
from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.cells import cell, column_named, column_title
from phylomotif.formats.gene_list import NO_NAME, GeneTable
from phylomotif.formats.statistics_columns import (
    ADJUSTED_P,
    FOLD_CHANGE,
    RAW_P,
    asked_strengths,
    log_folds,
    p_values,
    titled,
)
from phylomotif.inputs.source import Source
from phylomotif.notes import note
from phylomotif.statistics.multiple import q_values

_USUAL_PADJ = 0.05
_FEW_ROWS = 20  # so few, of which none changed, were picked for another reason
_MANY_UNCHANGED = 2000  # no list that was filtered has so many, however many others it has


class GeneChoice(NamedTuple):
    names: Sequence[str]
    strengths: Sequence[float | None]
    dropped: Sequence[Dropped] = ()
    ranked_by: str = ""
    unchanged: Sequence[str] | None = None  # the other tested genes, if the table has them all


class _Tests(NamedTuple):
    adjusted: Floats  # NaN for a gene that was not tested
    column: int
    title: str


def every_gene(table: GeneTable) -> GeneChoice:
    return _choice(table, [""] * len(table.rows), [None] * len(table.rows))


def chosen_genes(table: GeneTable, source: Source) -> GeneChoice:
    reasons = np.full(len(table.rows), "", object)
    strengths: Sequence[float | None] = [None] * len(table.rows)
    ranked_by, unchanged = "", None
    tests = None if source.padj == 1 and not source.padj_column else _tests(table, source)
    if tests is not None and source.padj != 1:
        level = source.padj or _USUAL_PADJ
        is_changed, is_unchanged = tests.adjusted < level, tests.adjusted >= level
        is_whole = _is_whole(tests.adjusted, level)
        if is_whole or source.padj:
            _require_some(int(is_changed.sum()), level, tests)
            reasons[~is_changed] = "no adjusted p-value"
            reasons[is_unchanged] = f"an adjusted p-value of {level:g} or more"
            logs = -np.log10(tests.adjusted.clip(1e-300))
            strengths, ranked_by = logs.tolist(), tests.title
        if is_whole:
            unchanged = [
                cell(table.rows[at], table.column) for at in np.flatnonzero(is_unchanged).tolist()
            ]
            _note_whole(tests, level, source)
        elif is_unchanged.any() and not source.padj:
            note(
                f"Every row is used, though {is_unchanged.sum():,} have an adjusted p-value of "
                f"{level:g} or more. --padj {level:g} leaves those out."
            )
    if source.direction:
        folds = _folds(table, tests) * (1 if source.direction == "up" else -1)
        reasons[(reasons == "") & ~(folds > 0)] = f"not {source.direction}"
    if source.rank_by:
        column = column_named(table.header, table.width, source.rank_by, "--rank-by")
        strengths = asked_strengths(table.header, column, table.cells(column))
        ranked_by = column_title(table.header, column)
    choice = _choice(table, reasons.tolist(), strengths)
    return choice._replace(ranked_by=ranked_by, unchanged=unchanged or None)


def _choice(
    table: GeneTable, reasons: Sequence[str], strengths: Sequence[float | None]
) -> GeneChoice:
    names, values, dropped = [], [], []
    for number, (name, reason) in enumerate(zip(table.names, reasons, strict=True)):
        if name in NO_NAME:
            dropped.append(Dropped(f"row {number + 1}", reason or "the row names no gene"))
        elif reason:
            dropped.append(Dropped(name, reason))
        else:
            names.append(name)
            values.append(strengths[number])
    return GeneChoice(names, values, dropped)


def _is_whole(p: Floats, level: float) -> bool:
    """Whether the table has all genes that were tested, and not only those that changed."""
    unchanged = int(np.sum(~(p < level)))
    is_picked = unchanged == len(p) < _FEW_ROWS
    return unchanged > min(len(p) / 2, _MANY_UNCHANGED) and not is_picked


def _tests(table: GeneTable, source: Source) -> _Tests | None:
    """A whole table with only raw p-values has them adjusted here."""
    header = table.header
    if source.padj_column:
        column = column_named(header, table.width, source.padj_column, "--padj-column")
        adjusted, raw = _with_p_values(table, [column]), []
    else:
        adjusted = _with_p_values(table, titled(header, ADJUSTED_P))
        raw = _with_p_values(table, titled(header, RAW_P))
        adjusted = adjusted or ([] if raw else _adjusted_by_their_cells(table))
    if not (offered := adjusted or raw):
        if source.padj_column or source.padj not in (None, 1):
            problem = f"no column of p-values is found (the table has {listing(header, 20)})"
            raise PhylomotifError(problem, "Name it with --padj-column, or leave out --padj.")
        return None
    is_whole = any(_is_whole(one.adjusted, _USUAL_PADJ) for one in offered)
    folds = titled(header, FOLD_CHANGE)
    if len(offered) > 1 and len(folds) != 1 and (is_whole or source.padj):
        raise PhylomotifError(
            f"the table has several tests: {listing(one.title for one in offered)}",
            "Name one with --padj-column, or take every row with --padj 1.",
        )
    tests = offered[0]
    if adjusted:
        return tests
    if not is_whole:
        if source.padj not in (None, 1):
            problem = "the table has no adjusted p-values, and too few rows to compute them"
            raise PhylomotifError(problem, "Name the column to filter by with --padj-column.")
        return None
    p = tests.adjusted.copy()
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = q_values(p[order], len(order))
    return _Tests(p, tests.column, f"{tests.title}, adjusted by Benjamini and Hochberg's method")


def _with_p_values(table: GeneTable, columns: Sequence[int]) -> list[_Tests]:
    return [
        _Tests(np.array(values, float), column, column_title(table.header, column))
        for column in columns
        if (values := p_values(table.cells(column)))
    ]


def _adjusted_by_their_cells(table: GeneTable) -> list[_Tests]:
    """Galaxy writes no titles. Adjusting raises the p-values beside them, and keeps their order."""
    head = table._replace(rows=table.rows[:_FEW_ROWS])
    columns = [one.column for one in _with_p_values(head, range(table.width))]
    found = []
    for raw, adjusted in pairwise(_with_p_values(table, columns)):
        pairs = np.stack([adjusted.adjusted, raw.adjusted])
        pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
        high, low = pairs[:, np.lexsort(pairs)]
        is_raised = (high >= low).all() and (high > low).any() and (np.diff(high) >= 0).all()
        found += [adjusted] * bool(is_raised and len(np.unique(low)) >= _FEW_ROWS)
    return found


def _folds(table: GeneTable, tests: _Tests | None) -> Floats:
    """Of several, those whose title is most like that of the p-values, or else the nearest."""
    from difflib import SequenceMatcher

    header = table.header
    if not (columns := titled(header, FOLD_CHANGE)):
        problem = f"no column of fold changes is found (the table has {listing(header, 20)})"
        raise PhylomotifError(problem, "Name it log2FoldChange, or leave out --direction.")
    beside = tests.column if tests else 0

    def likeness(column: int) -> tuple[bool, int, bool, int]:
        shared = SequenceMatcher(None, header[column], cell(header, beside)).find_longest_match()
        return len(header[column]) > 1, shared.size, column < beside, -abs(column - beside)

    column = max(columns, key=likeness)
    note(f"The direction is that of {column_title(header, column)}.")
    return np.array(log_folds(header[column], table.cells(column)), float)


def _require_some(count: int, level: float, tests: _Tests) -> None:
    if not count:
        raise PhylomotifError(
            f"no gene has an adjusted p-value under {level:g} in {tests.title}",
            "Give a higher --padj, or take every row with --padj 1.",
        )


def _note_whole(tests: _Tests, level: float, source: Source) -> None:
    direction = source.direction or "in both directions"
    note(
        f"This is a whole table of tests, so the list is the genes with an adjusted p-value under "
        f"{level:g} in {tests.title}, {direction}.",
        "  The other tested genes are the default control. --direction up or down takes one "
        "direction, --padj another threshold, and --padj 1 every row.",
    )
