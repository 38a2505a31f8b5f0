"""What the motif formats share: rows of numbers, and the checks that make them a motif."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from phylomotif import limits
from phylomotif.arrays import Floats, normalised
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.model.matrices import KnownMotif

Line = tuple[int, str]  # its number, and its text

_SEPARATOR = re.compile(r"(?:[\s;|\[\]\"]|,(?=[\s\"]|$))+")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_ROUNDING = 0.05  # by which a row of probabilities may miss 1
_USUAL_SITES = 100


def fields(text: str) -> list[str]:
    """Commas alone part four cells or more. Beside other separators they may be decimal."""
    if text.count(",") >= 3 and not re.search(r"[\s;]", text):
        text = text.replace(",", " ")
    return [field for field in _SEPARATOR.split(text) if field]


def is_number(field: str) -> bool:
    return bool(_NUMBER.fullmatch(field))


def numbers(cells: Sequence[str], line: int, count: int | None = None) -> list[float]:
    """The cells as counts or probabilities; exactly `count` of them, if that is given."""
    for cell in cells:
        if not is_number(cell) or not 0 <= float(cell) < 1e300:
            raise PhylomotifError(
                f"{cell[:30]!r} is not a count or a probability",
                "Give numbers of 0 or more, not log odds, with decimal points and spaces between.",
                line=line,
            )
    if count is not None and len(cells) != count:
        raise PhylomotifError(
            f"the row has {len(cells)} numbers where {count} belong",
            "Give one number for each of A, C, G and T at every position.",
            line=line,
        )
    return [float(cell) for cell in cells]


def probability_row(line: Line) -> list[float]:
    row = numbers(fields(line[1]), line[0], 4)
    if any(row) and abs(sum(row) - 1) > _ROUNDING:
        raise PhylomotifError(
            f"the row sums to {sum(row):g}, not to 1",
            "This format holds probabilities. Give counts as JASPAR or TRANSFAC.",
            line=line[0],
        )
    return row


def motif_of(
    identifier: str, name: str, rows: Sequence[Sequence[float]] | Floats, line: int
) -> KnownMotif:
    """From [position, base] counts or probabilities. Counts also tell the number of sites.

    A position of zeros says nothing, so there every base is equally likely.
    """
    if not len(rows):
        remedy = "Complete the motif, or remove it."
        raise PhylomotifError(f"the motif {identifier} has no matrix", remedy, line=line)
    with in_file(None, line):
        limits.MOTIF_WIDTH.check(len(rows))
    counts = np.array(rows, float)
    sums = counts.sum(axis=1)
    if not sums.any():
        problem = f"the motif {identifier} is all zeros"
        raise PhylomotifError(problem, "Complete the motif, or remove it.", line=line)
    sites = float(sums[sums > 0].mean()) if sums.max() > 1 + _ROUNDING else None
    counts[sums == 0] = 1
    return KnownMotif(identifier, "" if name == identifier else name, normalised(counts), sites)


def records(lines: Sequence[Line], starts: Sequence[int]) -> list[Sequence[Line]]:
    """The lines from each start up to the next."""
    return [lines[a:b] for a, b in zip(starts, [*starts[1:], len(lines)], strict=False)]


def counts_of(motif: KnownMotif) -> Floats:
    """[position, base] for the formats that hold counts."""
    return motif.matrix * max(motif.sites or _USUAL_SITES, 2)


def word(text: str) -> str:
    """A name as one field: these formats have no quoting."""
    return "_".join(text.split())


def spaced(values: Iterable[float], form: str = ".6f", separator: str = " ") -> str:
    return separator.join(format(value, form) for value in values)
