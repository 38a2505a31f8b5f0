"""Tables of peaks or other intervals, as peak callers, R and spreadsheets save them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from statistics import median
from typing import NamedTuple

from phylomotif import limits
from phylomotif.alignment import Dropped, Locus, Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.cells import (
    SEPARATORS,
    Row,
    cell,
    column_key,
    column_named,
    column_title,
    find_column,
    is_absent,
    is_numeric,
    numbers_the_rows,
    separator_of,
    split_cells,
    whole_number,
)
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.peak_columns import (
    REGION_CELL,
    PeakColumns,
    aligned_header,
    find_columns,
    names_coordinates,
    summit_places,
    with_summit,
)
from phylomotif.formats.sheets import AnyTable, file_of, table_lines
from phylomotif.formats.statistics_columns import asked_strengths, strengths
from phylomotif.formats.text import COMPRESSED
from phylomotif.notes import note

_Line = tuple[int, str]
_NOT_DATA = re.compile(r"\"?(#|(track|browser)(\s|\"|$)|sep=.$)|[\s,;\"]*$", re.IGNORECASE)
_GROUPED_REGION = re.compile(r":(\d{1,3}(,\d{3})+-\d{1,3}(,\d{3})+|\d{1,3}-\d{1,2},\d{3})\b")
_NARROW_PEAK = re.compile(rf"\.narrowPeak({COMPRESSED})?$", re.IGNORECASE)
_SAMPLE = 200  # rows, from which the columns are told
NO_SUMMIT = "none"
_EDGE, _OFF_CENTRE = 0.1, 0.25  # of a peak's width. Real summits lie all about the middles
_MOST_OUTSIDE = 0.1  # of the rows: real summits lie in their peaks, unless those were trimmed
_LARGEST = 10**12
_REMEDY = "Give BED or narrowPeak, or a table with columns named chrom, start and end."


class Peaks(NamedTuple):
    regions: list[Region]  # each with its interval as given, and a name of its own
    dropped: Sequence[Dropped] = ()
    ranked_by: str = ""  # the column of their strengths


def read_peaks(
    table: AnyTable,
    summit_column: str | None = None,
    rank_by: str | None = None,
    *,
    is_control: bool = False,
) -> Peaks:
    """An interval has a summit if the table gives one, or if it is a single base.

    A control need not have the columns that were named for the input.
    """
    path = file_of(table)
    regions: list[Region] = []
    scores: list[list[str]] = []
    number = None
    try:
        header, rows, every_row = _opened(table)
        width = max(map(len, rows))
        if is_control and summit_column not in (None, NO_SUMMIT):
            has_it = find_column(header, width, str(summit_column)) is not None
            summit_column = summit_column if has_it else None
        columns = _with_summits(find_columns(header, rows), summit_column, header, rows, str(table))
        if rank_by is not None:
            ranking = column_named(header, width, rank_by, "--rank-by")
            columns = replace(columns, strengths=(ranking,))
        for number, row in every_row:  # noqa: B007 (it places the error)
            regions.append(_peak(row, columns))
            scores.append([cell(row, column) for column in columns.strengths])
            limits.REGIONS.check(len(regions))
        number = None
        if rank_by is not None:
            asked_strengths(header, ranking, [row[0] for row in scores])
    except PhylomotifError as error:
        raise error.at(path, number) from None
    values, ranked_by = _strengths(scores, columns, header)
    names = distinct_names(region.name for region in regions)
    kept, dropped = [], []
    for (_, locus, summit, _), name, value in zip(regions, names, values, strict=True):
        assert locus is not None
        if summit is None or 0 <= summit <= locus.end - locus.start:
            kept.append(Region(name, locus, summit, value))
        else:
            dropped.append(Dropped(name, "its summit lies outside it"))
    if columns.summit is not None and len(dropped) > len(kept):
        raise PhylomotifError(
            f"{column_title(header, columns.summit)} holds no summit within the peak in most rows",
            "In narrowPeak it counts from the peak's start, or is -1. "
            "If it is something else, give --summit-column the right column, or none.",
            path,
        )
    return Peaks(kept, dropped, ranked_by)


def read_peak_cells(
    table: AnyTable, summit_column: str | None = None
) -> tuple[list[str], Row, list[Row], set[int]]:
    """Each row's name as `read_peaks` gives it, the header, the rows, and the places' columns."""
    header, sample, every_row = _opened(table)
    columns = _with_summits(find_columns(header, sample), summit_column, header, sample, str(table))
    names, rows = [], []
    for number, row in every_row:
        try:
            names.append(_peak(row, columns).name)
        except PhylomotifError as error:
            raise error.at(file_of(table), number) from None
        rows.append(row)
        limits.REGIONS.check(len(rows))
    places = {columns.chrom, columns.start, columns.end, columns.summit or columns.start}
    return distinct_names(names), header, rows, places


def _opened(table: AnyTable) -> tuple[Row, list[Row], Iterator[tuple[int, Row]]]:
    """The header, the first rows, and all rows with their lines' numbers."""
    above, lines = _split_table((at, text.strip()) for at, text in table_lines(table))
    sample = list(islice(lines, _SAMPLE))
    if not sample:
        raise PhylomotifError("the file holds no peaks", _REMEDY)
    header, separator = _header(above, sample[0][1])
    rows = [_cells(text, separator) for _, text in sample]
    every_row = ((number, _cells(text, separator)) for number, text in chain(sample, lines))
    return aligned_header(header, rows), rows, every_row


def _with_summits(
    columns: PeakColumns, asked: str | None, header: Row, rows: Sequence[Row], name: str
) -> PeakColumns:
    """Unless a title or the file's name vouches for a column, its values must look like summits."""
    if asked == NO_SUMMIT:
        return replace(columns, summit=None)
    width = max(map(len, rows))
    if asked is not None:
        summit = column_named(header, width, asked, "--summit-column")
        return with_summit(columns, summit, header, rows)
    places = summit_places(columns, rows)
    if columns.summit is None or not places or "summit" in cell(header, columns.summit).lower():
        return columns
    if _NARROW_PEAK.search(name) and width == 10:
        return columns
    title, off_centre = column_title(header, columns.summit), abs(median(places) - 0.5)
    cells = [cell(row, columns.summit) for row in rows]
    is_peak_number = column_key(cell(header, columns.summit)) == "peak" and (
        numbers_the_rows(cells) or off_centre > 0.5
    )
    if is_peak_number or 0.5 - _EDGE < off_centre <= 0.5:
        note(f"In {name}, {title} holds no summits, going by its values. See --summit-column.")
        return replace(columns, summit=None)
    outside = sum(not 0 <= place <= 1 for place in places) / len(places)
    if len(places) >= 10 and (off_centre > _OFF_CENTRE or outside > _MOST_OUTSIDE):
        raise PhylomotifError(
            f"{title} may hold summits, but its values do not lie about the peaks' middles",
            f"Give --summit-column {columns.summit + 1} if it does, or else none.",
        )
    return columns


def _split_table(lines: Iterator[_Line]) -> tuple[list[str], Iterator[_Line]]:
    """The lines above the first peak, and the rows. Titles and headers may come again."""
    above: list[_Line] = []
    for line in lines:
        above.append(line)
        if not _NOT_DATA.match(line[1]) and _holds_interval(line[1]):
            break
        limits.REGIONS.check(len(above))
    # A damaged first peak must not pass for a title.
    headers = (at + 1 for at in reversed(range(len(above))) if _naming_separator(above[at][1]))
    first = next(headers, None)
    if first is None:
        first = len(above)
        while first and _may_be_peak(above[first - 1][1]):
            first -= 1
    titles = dict.fromkeys(text for _, text in above[:first])
    rest = chain(above[first:], lines)
    return list(titles), (one for one in rest if not (one[1] in titles or _NOT_DATA.match(one[1])))


def _holds_interval(text: str) -> bool:
    rows = [_cells(text), *(split_cells(text, separator) for separator in SEPARATORS[:-1])]
    return any(
        any(map(all, pairwise(map(is_numeric, row)))) or any(map(REGION_CELL.fullmatch, row[:2]))
        for row in rows
    )


def _may_be_peak(text: str) -> bool:
    has_number = _holds_interval(text) or any(map(is_numeric, _cells(text)[1:3]))
    return has_number and not _NOT_DATA.match(text)


def _header(above: Sequence[str], first_row: str) -> tuple[Row, str | None]:
    """The line that names the coordinates, even in a comment, and its separator.

    Without one it is the last title, which may still name other columns.
    """
    if above and (separator := _naming_separator(above[-1])):
        return split_cells(above[-1].lstrip("# "), separator), separator.strip(" ") or None
    titles = [text for text in above if not _NOT_DATA.match(text)]
    return split_cells(titles[-1], separator_of(first_row)) if titles else [], None


def _naming_separator(text: str) -> str | None:
    text = text.lstrip("# ")
    return next((one for one in SEPARATORS if names_coordinates(split_cells(text, one))), None)


def _cells(text: str, separator: str | None = None) -> Row:
    """By the header's `separator` if the line has it, or else by its own."""
    if separator and len(row := split_cells(text, separator)) >= 3:
        return row
    if "," in text:
        text = _GROUPED_REGION.sub(lambda region: region[0].replace(",", ""), text)
    separator = separator_of(text)
    row = split_cells(text, separator)
    if separator == "\t" and any(map(_is_several_values, row[:3])):  # typed, with both
        return text.split()
    return row


def _is_several_values(text: str) -> bool:
    return " " in text and whole_number(text) is None and is_numeric(text.split()[1])


def _peak(row: Row, columns: PeakColumns) -> Region:
    if len(row) < columns.needed:
        raise PhylomotifError(f"the line has {len(row)} of {columns.needed} columns", _REMEDY)
    chrom, first, last = row[columns.chrom], row[columns.start], row[columns.end]
    strand = cell(row, columns.strand)
    if columns.chrom == columns.start:
        if not (region := REGION_CELL.fullmatch(chrom)):
            raise PhylomotifError(f"{chrom[:30]!r} is not a region like chr1:100-200", _REMEDY)
        chrom, first, last, strand = region.groups()
    if not chrom:
        raise PhylomotifError("the line names no chromosome", _REMEDY)
    given, end = _coordinate(first, "start"), _coordinate(last, "end")
    start = given - columns.first_base
    if end < start:
        raise PhylomotifError(f"the peak ends at {end}, before its start at {given}", _REMEDY)
    summit = _summit(cell(row, columns.summit), start, columns)
    if summit is None and end - start <= 1:
        summit = start
    start, end = max(start, 0), max(end, 0)  # a widened peak may reach over the chromosome's start
    name = cell(row, columns.name)
    return Region(
        f"{chrom}:{start}-{end}" if is_absent(name) else name,
        Locus(chrom, start, end, "-" if strand in columns.minus else "+"),
        None if summit is None else summit - start,
    )


def _summit(text: str, start: int, columns: PeakColumns) -> int | None:
    """Its place on the chromosome."""
    if is_absent(text) or whole_number(text) == -1:
        return None
    if stretch := REGION_CELL.fullmatch(text):
        return (_coordinate(stretch[2], "summit") + _coordinate(stretch[3], "summit")) // 2
    return _coordinate(text, "summit") + (-columns.first_base if columns.absolute_summit else start)


def _coordinate(text: str, what: str) -> int:
    value = whole_number(text)
    if value is None or abs(value) >= _LARGEST:
        rounded = "E+" in text
        remedy = "A spreadsheet may have rounded it: save whole numbers." if rounded else _REMEDY
        raise PhylomotifError(f"the {what}, {text[:30]!r}, is not a coordinate", remedy)
    return value


def _strengths(
    rows: Sequence[Row], columns: PeakColumns, header: Row
) -> tuple[Sequence[float | None], str]:
    """The first of the candidate columns that tells the peaks apart, and what to call it."""
    offered = []
    for column, cells in zip(columns.strengths, zip(*rows, strict=True), strict=True):
        values = strengths(cell(header, column), cells)
        offered.append((values, column_title(header, column)))
        if len(set(values)) > 1:
            return offered[-1]
    return offered[0] if offered else ([None] * len(rows), "")
