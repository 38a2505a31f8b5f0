"""Tables that the browser searches and sorts: each motif's genes or peaks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Self

from phylomotif.results.genes import NearestGene

_MOST_ROWS, _FEWER_ROWS, _ROWS_A_PAGE = 2_000, 200, 15_000


class Column(NamedTuple):
    title: str
    kind: Literal["text", "bases", "number"] = "text"


class Table(NamedTuple):
    noun: str  # what a row is
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]  # the best first; a cell's second line is set smaller
    total: int
    file: str  # that has them all

    @classmethod
    def of(cls, noun: str, rows: Iterable[Mapping[Column, str]], total: int, file: str) -> Self:
        """A column that is empty in every row is left out."""
        given = list(rows)
        columns = [c for c in (given[0] if given else ()) if any(row[c] for row in given)]
        return cls(noun, columns, [[row[c] for c in columns] for row in given], total, file)


def most_rows(is_drawn: bool, tables: int) -> int:
    """A motif whose figures are drawn has a long table. The others share a fixed number."""
    return _MOST_ROWS if is_drawn else max(min(_FEWER_ROWS, _ROWS_A_PAGE // tables // 10 * 10), 10)


def locus(chrom: str | None, start: int | None, end: int | None, strand: str | None = None) -> str:
    """As a genome browser shows it, from 1."""
    if chrom is None or start is None or end is None:
        return ""
    return f"{chrom}:{start + 1:,}-{end:,}" + (f" ({strand})" if strand else "")


def within(start: int, end: int, strand: str) -> str:
    """A place in a region that has no coordinates, from 1."""
    return f"bases {start + 1:,}-{end:,} ({strand})"


def signed(distance: float) -> str:
    return f"{round(distance):+,}".replace("-", "−") if round(distance) else "0"


def lines(first: str, second: str) -> str:
    return f"{first}\n{second}" if first and second else first or second


def gene_cell(gene: NearestGene) -> str:
    distance = "" if gene.gene_distance is None else f"{signed(gene.gene_distance)} bp"
    return lines(gene.gene or "", distance)
