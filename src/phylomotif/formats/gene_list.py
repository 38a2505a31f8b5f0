"""Lists and tables of genes. The genes are in the column whose cells the annotation knows."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from phylomotif import limits
from phylomotif.errors import PhylomotifError, listing
from phylomotif.formats.cells import (
    Row,
    cell,
    column_key,
    column_named,
    column_title,
    is_numeric,
    numbers_the_rows,
    split_cells,
    table_separator,
)
from phylomotif.formats.sheets import AnyTable, table_lines
from phylomotif.notes import note

Lookup = Callable[[str], Sequence[Hashable]]
"""The genes that have a name."""

NO_NAME = ("", "NA", "N/A", "#N/A", "NaN", ".", "-", "--", "---")  # the fly has genes na and nan
_GENE_TITLE = re.compile(
    r"x|((gene|symbol|name|id|identifier|entrez|ensembl|hgnc|mgi|ncbi|refseq|external|official"
    r"|stable|short|version|locus|tag|systematic|standard|orf|target|transcript|feature)s?)+"
)
# What R and Python print around a list.
_PRINTED = re.compile(r"""^(c\(|\[\d+\] |\[|\]$)|(?<=["'])[])]$""")
_HEAD, _SAMPLE = 10, 2000  # rows, among which the header is; and by which columns are judged


class GeneTable(NamedTuple):
    header: Row  # empty if there is none
    rows: Sequence[Row]
    column: int = 0  # of the genes

    @property
    def names(self) -> list[str]:
        return self.cells(self.column)

    @property
    def width(self) -> int:
        return max(map(len, [self.header, *self.rows]))

    def cells(self, column: int) -> list[str]:
        return [cell(row, column) for row in self.rows]


class _Column(NamedTuple):
    number: int
    cells: list[str]
    genes: list[Hashable | None]  # by row, where the cell is the name of exactly one
    share: float  # of the cells that are filled, how many name a gene
    is_titled: bool
    is_numeric: bool

    @property
    def distinct(self) -> int:
        return len(set(self.genes) - {None})


def read_gene_table(table: AnyTable, lookup: Lookup, asked: str | None = None) -> GeneTable:
    """`asked` names the column. Names that fill the lines, as in a sentence, become one column."""
    lines, remark = _lines(table)
    separator = table_separator(lines)
    rows = [_trimmed(split_cells(text, separator)) for text in lines]
    if len(rows) == 1 and asked is None and not _is_header(rows[0], [], lookup):
        return _pooled(rows, lookup)
    header, rows = _split_header(rows, lookup)
    if not rows:
        raise PhylomotifError("the file holds no names", "Give one gene a line.")
    if not header and len(commented := split_cells(remark, separator)) == len(rows[0]) > 1:
        header = commented
    found = GeneTable(_over_its_columns(header, rows), rows)
    if asked is not None:
        return found._replace(
            column=column_named(found.header, found.width, asked, "--gene-column")
        )
    sample = found._replace(rows=rows[:: len(rows) // _SAMPLE + 1])
    columns = [_judged(sample, number, lookup) for number in range(found.width)]
    if found.width > 1 and numbers_the_rows(found.cells(0)):
        columns = columns[1:]
    best = _best(columns)
    if not (rivals := [one for one in columns if one is best or _is_another_list(one, best)])[1:]:
        return found._replace(column=best.number)
    # The other numbers are counts, unless they may be a list with its row numbers.
    if best.is_numeric and header and (best.is_titled or found.width > 2):
        return found._replace(column=best.number)
    is_typed = len(set(map(len, rows))) > 1 or any(", " in t or t[-1] == "," for t in lines)
    if not header and separator != "\t" and (is_typed or not best.is_numeric):
        note("The names on all lines are taken as one list. --gene-column takes one column.")
        return _pooled(rows, lookup)
    titles = (column_title(found.header, one.number) for one in rivals)
    raise PhylomotifError(
        f"several columns hold different genes: {listing(titles)}",
        "Name one with --gene-column, or save it as a file of its own.",
    )


def _lines(table: AnyTable) -> tuple[list[str], str]:
    """Without comments; and the last comment above them, which may be the header."""
    lines, remark = list[str](), ""
    for _, text in table_lines(table):
        if text.lower().startswith(("#", '"#', "sep=")) and not text.startswith("#N/A"):
            remark = remark if lines else text.lstrip("# ")
        elif (text := _PRINTED.sub("", text)).strip(',;" \t'):
            lines.append(text)
            limits.GENES.check(len(lines))
    return lines, remark


def _trimmed(row: list[str]) -> Row:
    while row and not row[-1]:
        row.pop()
    return row


def _pooled(rows: Sequence[Row], lookup: Lookup) -> GeneTable:
    cells = (text for row in rows for text in row)
    parts = ([text] if lookup(text) else re.split(r"[\s,;]+", text) for text in cells)
    return GeneTable((), [[name] for names in parts for text in names if (name := _bare(text))])


def _bare(text: str) -> str:
    return text[1:-1] if text[:1] == text[-1:] == "'" else text


def _split_header(rows: list[Row], lookup: Lookup) -> tuple[Row, list[Row]]:
    """The fullest row of titles. A first row that may be a name is kept, and reported."""
    first = 0
    for number, row in enumerate(rows[:_HEAD]):
        if _is_header(row, rows[number + 1 : number + 1 + _HEAD], lookup):
            first = number + 1
        elif any(map(lookup, row)) or any(map(is_numeric, row[1:])):
            break
    width = max(map(len, rows[first : first + _HEAD]), default=0)
    titles = [*rows[:first][-1:], *(row for row in rows[:first] if len(row) <= width)]
    header = max(titles, key=lambda row: sum(text not in NO_NAME for text in row), default=())
    return header, rows[first:]


def _is_header(row: Row, below: Sequence[Row], lookup: Lookup) -> bool:
    if _heads_numbers(row, below) and not lookup(row[0]):  # limma's t and B are genes too
        return True
    known = sum(bool(lookup(text)) for text in row if not is_numeric(text))
    is_of_one_kind = len(row) > 1 and len(set(map(is_numeric, row))) == 1
    if is_of_one_kind and 2 * known < len(row) and below and _differ(below, lookup):
        return True  # clusters may be numbered, or named like a gene
    if known:
        return False
    for at, text in enumerate(row):
        is_title = _is_gene_title(text) or not (at or text)  # R and pandas leave the first empty
        if is_title and not any(cell(other, at) == text for other in below):
            return True
    return False


def _heads_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether there are words, and no number, where the next row has numbers."""
    if not below or not 0 <= len(below[0]) - len(row) <= 1 or any(map(is_numeric, row)):
        return False
    pairs = zip(row[::-1], below[0][::-1], strict=False)
    return len(below[0]) > 1 and any(a not in NO_NAME and is_numeric(b) for a, b in pairs)


def _differ(rows: Sequence[Row], lookup: Lookup) -> bool:
    """Whether the first rows each name several genes, as when each cluster has a column."""
    names = ([text for text in row if not is_numeric(text)] for row in rows[:2])
    return all(len({gene for text in row for gene in lookup(text)[:1]}) > 1 for row in names)


def _is_gene_title(title: str) -> bool:
    return len(title) < 50 and bool(_GENE_TITLE.fullmatch(column_key(title)))


def _over_its_columns(header: Row, rows: Sequence[Row]) -> Row:
    """R leaves the column of row names out of the header."""
    is_short = header and 2 * sum(len(row) == len(header) + 1 for row in rows) > len(rows)
    return ["", *header] if is_short and header[0] else header


def _judged(table: GeneTable, number: int, lookup: Lookup) -> _Column:
    cells = table.cells(number)
    found = [() if text in NO_NAME else lookup(text) for text in cells]
    filled = [text for text in cells if text not in NO_NAME]
    return _Column(
        number,
        cells,
        [genes[0] if len(genes) == 1 else None for genes in found],
        sum(map(bool, found)) / max(len(filled), 1),
        _is_gene_title(cell(table.header, number)),
        2 * sum(map(is_numeric, filled)) > len(filled),
    )


def _best(columns: Sequence[_Column]) -> _Column:
    """A title goes before row names, unless those name the same genes, and more of them.

    Any number may be an Entrez number, so numbers need a title, or to be first and unrivalled.
    """
    titled = [one for one in columns if one.is_titled]
    words = [one for one in columns if not one.is_titled and not one.is_numeric]
    most = max((one.distinct for one in titled + words), default=0)
    if not most:
        return next((one for one in titled + words if one.share), (titled or columns)[0])
    named = max(titled, key=lambda one: (one.distinct, not one.is_numeric), default=None)
    other = max(words, key=lambda one: one.distinct, default=None)
    if named is None or other is None or 2 * named.distinct < most:
        best = other or named
        assert best is not None
        first = columns[0]
        is_entrez = not titled and first.is_numeric and 2 * best.distinct < first.distinct
        return first if is_entrez and best.share < 0.5 else best
    is_made_unique = all(map(str.startswith, other.cells, named.cells))  # as by Seurat
    is_fuller = other.distinct > named.distinct and _agree(other, named)
    return other if is_fuller and not is_made_unique else named


def _agree(one: _Column, other: _Column) -> bool:
    pairs = [(a, b) for a, b in zip(one.genes, other.genes, strict=True) if None not in (a, b)]
    return 2 * sum(a == b for a, b in pairs) >= len(pairs)


def _is_another_list(one: _Column, best: _Column) -> bool:
    names = [text for text in one.cells if text not in NO_NAME]
    is_label = 2 * len(set(names)) <= len(names)  # such as the cluster, or the regulator
    is_alike = (one.is_titled, one.is_numeric) == (best.is_titled, best.is_numeric)
    return is_alike and one.share >= 0.5 and not is_label and not _agree(one, best)
