"""The columns of p-values and fold changes in a table of genes or peaks, and ranking by one."""

import math
import re
from collections.abc import Sequence

from phylomotif.errors import PhylomotifError
from phylomotif.formats.cells import Row, cell, column_key, column_title, numbers

# Of titles as `column_key` spells them.
_P = r"p(?:val(?:ue)?s?)?"
_ADJUSTED = r"(?:adj(?:ust(?:ed)?)?|corr(?:ected)?|fdr|bh)"
ADJUSTED_P = re.compile(
    rf"{_P}{_ADJUSTED}|{_ADJUSTED}{_P}|fdr|falsediscoveryrate|q(?:val(?:ue)?s?)?|svalue"
)
RAW_P = re.compile(_P)
FOLD_CHANGE = re.compile(r"(?:avg)?(?:log2?|l2?)?(?:foldchanges?|fc)|log2?ratio|avgdiff|b|beta")


def titled(header: Row, pattern: re.Pattern[str]) -> list[int]:
    """The columns with such a title; or else with one that holds it, as `heat.padj` does."""
    whole = [at for at, title in enumerate(header) if pattern.fullmatch(column_key(title))]
    return whole or [at for at, title in enumerate(header) if _holds(title, pattern)]


def p_values(cells: Sequence[str]) -> list[float | None] | None:
    """None if these are something else, such as their logarithms."""
    values = numbers([text.lstrip("<") for text in cells])
    known = [value for value in values if value is not None]
    return values if known and min(known) >= 0 and max(known) <= 1 else None


def log_folds(title: str, cells: Sequence[str]) -> list[float | None]:
    """A plain ratio has its logarithm taken."""
    values, key = numbers(cells), column_key(title)
    is_ratio = re.search("fold|fc", key) and not re.search("log|l2?fc", key)
    if is_ratio and all(value is None or value >= 0 for value in values):
        return [None if value is None else math.log2(max(value, 1e-300)) for value in values]
    return values


def strengths(title: str, cells: Sequence[str]) -> Sequence[float | None]:
    """Higher is stronger: a small p-value, a fold change of either sign, or else a large number."""
    if (titled([title], ADJUSTED_P) or titled([title], RAW_P)) and (values := p_values(cells)):
        return [None if p is None else -math.log10(max(p, 1e-300)) for p in values]
    if titled([title], FOLD_CHANGE):
        return [None if fold is None else abs(fold) for fold in log_folds(title, cells)]
    return numbers(cells)


def asked_strengths(header: Row, column: int, cells: Sequence[str]) -> Sequence[float | None]:
    values = strengths(cell(header, column), cells)
    if all(value is None for value in values):
        problem = f"{column_title(header, column)} holds no numbers"
        raise PhylomotifError(problem, "Give --rank-by another column.")
    return values


def _holds(title: str, pattern: re.Pattern[str]) -> bool:
    words = re.findall(r"[^\W_]+", title.casefold())[:20]
    runs = ("".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3))
    return any(len(run) > 2 and pattern.fullmatch(run) for run in runs)
