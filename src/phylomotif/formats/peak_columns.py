"""Which column of a peak table holds what: by its header, or else by the shape of its rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from phylomotif.formats.cells import Row, cell, column_key, is_absent, is_numeric, whole_number

REGION_CELL = re.compile(r"(\S+?)[:_-](\d[\d,]*)(?:[-_–]|\.\.)(\d[\d,]*)(?:[:(]([+*.-])\)?)?")
"""chr1:1,400-1,650 or chr1-1400-1650, perhaps with a strand."""

# Names as `column_key` spells them, the preferred first.
_CHROM = (
    "seqnames", "chrom", "chr", "chromosome", "seqname", "seqid", "contig", "scaffold",
    "chromosomename", "chromosomescaffoldname",
)  # fmt: skip
_START = ("start", "chromstart", "peakstart", "startposition", "begin", "genestart")
_END = ("end", "chromend", "peakend", "endposition", "stop", "geneend")
_WIDTH = ("width", "length")
_NAME = ("name", "peakid", "peakname", "id", "peak", "region", "interval", "v4")
_SUMMIT = ("abssummit", "summit", "peaksummit", "summitoffset", "peak", "pointsource")
_STRENGTH = (
    "signalvalue", "signal", "foldenrichment", "enrichment", "normalizedtagcount", "peakscore",
    "totalsignal", "score", "pileup", "tags", "conc", "log10pvalue", "log10qvalue",
)  # fmt: skip
_P_VALUES = ("pvalue", "pval", "qvalue", "qval", "fdr", "padj")
# Only tables that count from 1 have these: R's, MACS's, HOMER's, DiffBind's and BioMart's.
_FROM_ONE = {"seqnames", "abssummit", "peakid", "conc", "genestart", "startposition"}
_STRANDS = ("+", "-", ".", "*", "")


@dataclass(frozen=True)
class PeakColumns:
    """Indices from 0. Where `chrom`, `start` and `end` are one column, it holds a region cell."""

    chrom: int = 0
    start: int = 1
    end: int = 2
    first_base: int = 0  # the number of a chromosome's first base
    name: int | None = None
    strand: int | None = None
    minus: tuple[str, ...] = ("-", "−", "-1")  # how the minus strand is written
    summit: int | None = None
    absolute_summit: bool = False  # or else it counts from the peak's start
    strengths: tuple[int, ...] = ()  # what could rank the peaks, the preferred first

    @property
    def needed(self) -> int:
        """How many cells a row must have."""
        return max(self.chrom, self.start, self.end, self.summit or 0) + 1


def names_coordinates(header: Row) -> bool:
    keys = set(map(column_key, header))
    return all(keys.intersection(names) for names in (_CHROM, _START, _END))


def aligned_header(header: Row, rows: Sequence[Row]) -> Row:
    """R leaves the column of row names out of the header."""
    if not header or max(map(len, rows)) != len(header) + 1:
        return header
    shifted = ["", *header]
    keys = list(map(column_key, shifted))
    starts, ends = _find(keys, (*_START, "v2")), _find(keys, (*_END, "v3"))
    if starts and ends:
        return shifted if _most(rows, lambda row: _ascend(row, starts[0], ends[0])) else header
    return header if _most(rows, lambda row: _ascend(row, 1, 2)) else shifted


def find_columns(header: Row, rows: Sequence[Row]) -> PeakColumns:
    """`rows` are a sample of the table; `header` is empty if it has none."""
    keys = list(map(column_key, header))
    if {"v1", "v2", "v3"} <= set(keys):  # R's names for the columns of a BED file
        keys = [{"v1": "chrom", "v2": "start", "v3": "end"}.get(key, key) for key in keys]
    if names_coordinates(keys):
        named = _by_header(keys, rows)
        fits = _most(rows, lambda row: _ascend(row, named.start, named.end))
        if fits or not _most(rows, lambda row: _ascend(row, 1, 2)):
            return named
        keys = []  # a remark above BED, such as "columns are chrom, start and end"
    columns = _by_shape(rows)
    return replace(columns, strengths=_named_strengths(keys) or columns.strengths)


def _by_header(keys: list[str], rows: Sequence[Row]) -> PeakColumns:
    chrom, start, end = (_find(keys, names)[0] for names in (_CHROM, _START, _END))
    strand = next(iter(_find(keys, ("strand",))), None)
    # Columns with names that say nothing may still stand where BED has them, or be R's V4, V5...
    known = {*_WIDTH, *_NAME[:-1], *_SUMMIT, *_STRENGTH, *_P_VALUES, "strand"}
    places = [chrom, start, end, *_find(keys, [f"v{number}" for number in range(4, 21)])]
    if places == [0, 1, 2]:
        places = list(range(max(map(len, rows))))
    bed = _bed([[cell(row, place) for place in places] for row in rows])

    def unnamed(*columns: int | None) -> tuple[int, ...]:
        found = (places[c] for c in columns if c is not None and c < len(places))
        return tuple(place for place in found if cell(keys, place) not in known)

    def is_text(column: int) -> bool:
        return not _most(rows, lambda row: is_numeric(cell(row, column)))

    names = [c for c in _find(keys, _NAME) if keys[c] != "peak" or is_text(c)]
    names += filter(is_text, [*[0][:chrom], *unnamed(bed.name)])
    summits = [c for c in _find(keys, _SUMMIT) if not is_text(c)] + [*unnamed(bed.summit)]
    strands = [c for c in (strand, *unnamed(bed.strand)) if c is not None]
    columns = PeakColumns(
        chrom,
        start,
        end,
        _first_base(keys, rows, start, end),
        name=next(iter(names), None),
        strand=next(iter(strands), None),
        strengths=_named_strengths(keys) or unnamed(*bed.strengths),
    )
    if "peakid" in keys:  # HOMER also writes the strands as 0 and 1
        columns = replace(columns, minus=("-", "1"))
    return with_summit(columns, summits[0], keys, rows) if summits else columns


def with_summit(columns: PeakColumns, summit: int, header: Row, rows: Sequence[Row]) -> PeakColumns:
    """The values tell whether it counts from the peak's start or the chromosome's."""

    def is_absolute(row: Row) -> bool:
        start, end = _interval(row, columns) or (0, 0)
        value = whole_number(cell(row, summit)) or 0
        return start <= value <= end and value > end - start

    absolute = column_key(cell(header, summit)) == "abssummit" or _most(rows, is_absolute)
    return replace(columns, summit=summit, absolute_summit=absolute)


def summit_places(columns: PeakColumns, rows: Sequence[Row]) -> list[float]:
    """How far along its peak each would lie, from 0 to 1."""
    places = []
    for row in rows:
        bounds, value = _interval(row, columns), whole_number(cell(row, columns.summit))
        if bounds and bounds[1] > bounds[0] + 1 and value is not None and value != -1:
            places.append((value - bounds[0] * columns.absolute_summit) / (bounds[1] - bounds[0]))
    return places


def _interval(row: Row, columns: PeakColumns) -> list[int]:
    if columns.chrom == columns.start and (
        region := REGION_CELL.fullmatch(cell(row, columns.chrom))
    ):
        return _wholes(region.groups(), 1, 2)
    return _wholes(row, columns.start, columns.end)


def _first_base(keys: list[str], rows: Sequence[Row], start: int, end: int) -> int:
    """A column of widths settles it, or else a name that only some programs use."""
    for width in _find(keys, _WIDTH):
        triples = [_wholes(row, start, end, width) for row in rows]
        excess = [size - (last - first) for first, last, size in filter(None, triples)]
        for base in (0, 1):
            if 2 * excess.count(base) > len(rows):
                return base
    is_saf = keys[:2] == ["geneid", "chr"]
    return int(bool(_FROM_ONE.intersection(keys)) or is_saf)


def _named_strengths(keys: Sequence[str]) -> tuple[int, ...]:
    return tuple(_find(keys, (*_STRENGTH, *_P_VALUES)))


def _by_shape(rows: Sequence[Row]) -> PeakColumns:
    is_bed = _most(rows, lambda row: _ascend(row, 1, 2))
    is_homer = _most(rows, lambda row: _ascend(row, 2, 3) and cell(row, 4) in ("+", "-", "0", "1"))
    if is_homer and not all(is_numeric(cell(row, 1)) for row in rows):
        return PeakColumns(1, 2, 3, 1, name=0, strand=4, minus=("-", "1"), strengths=(5,))
    is_gff = _most(rows, lambda row: len(row) >= 8 and _ascend(row, 3, 4) and row[6] in _STRANDS)
    if is_gff and not is_bed:
        return PeakColumns(0, 3, 4, 1, strand=6, strengths=(5,))
    for column in range(1 if is_bed else len(rows[0])):
        if _holds_regions(rows, column):
            return PeakColumns(column, column, column, 1, name=column)
    return _bed(rows)


def _holds_regions(rows: Sequence[Row], column: int) -> bool:
    return _most(rows, lambda row: REGION_CELL.fullmatch(cell(row, column)))


def _bed(rows: Sequence[Row]) -> PeakColumns:
    """BED, and the formats that add columns to it."""
    if _holds_regions(rows, 5) and _most(rows, lambda row: is_numeric(cell(row, 3))):
        return PeakColumns(summit=5, absolute_summit=True, strengths=(3, 4))  # SEACR
    # Typed files often have no score, or no name, before the strand.
    strands = (c for c in (5, 4, 3) if any(cell(row, c) in ("+", "-") for row in rows))
    strand = next(strands, None)
    bed = PeakColumns(name=None if strand == 3 else 3, strand=strand, strengths=(4,))
    if not _most(rows, lambda row: len(row) >= 9 and row[5] in _STRANDS):
        return bed
    if _most(rows, _has_blocks):
        return replace(bed, strengths=(12, 4)) if len(rows[0]) >= 15 else bed  # gappedPeak
    if _most(rows, _has_thick_part) or _most(rows, _has_second_interval):
        return bed
    has_summit = _most(rows, _may_have_summit)
    return replace(bed, strengths=(6, 4), summit=9 if has_summit else None)


def _may_have_summit(row: Row) -> bool:
    """After broadPeak, IDR adds two scores and then each replicate's interval."""
    is_broad = _ascend(row, 1, 11, 12, 2) and cell(row, 10) != row[0]
    return whole_number(cell(row, 9)) is not None and not is_broad


def _has_blocks(row: Row) -> bool:
    """BED12: a count, and two lists of so many numbers, of which the last starts with 0."""
    sizes, starts = (cell(row, column).rstrip(",").split(",") for column in (10, 11))
    thick = _wholes(row, 6, 7) or is_absent(cell(row, 6))
    return bool(thick) and starts[0] == "0" and whole_number(cell(row, 9)) == len(sizes)


def _has_thick_part(row: Row) -> bool:
    return _ascend(row, 1, 6, 7, 2) or (_wholes(row, 6, 7) == [0, 0] and len(row) != 10)


def _has_second_interval(row: Row) -> bool:
    """bedtools writes what a peak overlaps, or is closest to, after it."""
    overlaps = _ascend(row, 7, 2) and _ascend(row, 1, 8)
    return row[6:7] == row[:1] and _ascend(row, 7, 8) and (overlaps or not is_numeric(row[0]))


def _find(keys: Sequence[str], names: Sequence[str]) -> list[int]:
    return [keys.index(name) for name in names if name in keys]


def _most(rows: Sequence[Row], holds: Callable[[Row], object]) -> bool:
    """A damaged row must not change how the others are read."""
    return 2 * sum(bool(holds(row)) for row in rows) >= len(rows)


def _wholes(row: Row, *columns: int) -> list[int]:
    """The numbers in these columns, or none unless all are whole."""
    values = [n for column in columns if (n := whole_number(cell(row, column))) is not None]
    return values if len(values) == len(columns) else []


def _ascend(row: Row, *columns: int) -> bool:
    values = _wholes(row, *columns)
    return bool(values) and values == sorted(values)
