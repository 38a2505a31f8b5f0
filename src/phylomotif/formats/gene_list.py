"""Lists of genes: one name a line, all on one line, or a column of a table."""

from collections.abc import Callable

from phylomotif import limits
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.cells import column_key, is_numeric, separator_of, split_cells
from phylomotif.formats.text import AnyPath, numbered_lines

_TITLES = (
    "gene", "genes", "geneid", "geneids", "genename", "genenames", "genesymbol", "symbol",
    "symbols", "genestableid", "ensembl", "ensemblid", "ensemblgeneid", "hgncsymbol",
    "externalgenename", "locustag", "systematicname", "orf", "target", "targets", "name", "id",
)  # fmt: skip
_HEAD = 5  # rows, among which the header is


def read_gene_list(path: AnyPath, is_gene: Callable[[str], object]) -> list[str]:
    """The names as they are written. `is_gene` tells a header from a first name."""
    rows: list[list[str]] = []
    with in_file(path):
        for _, text in numbered_lines(path):
            if not text.lower().startswith(("#", '"#', "sep=")) and text.strip(',;" \t'):
                rows.append(split_cells(text, separator_of(text)))
                limits.GENES.check(len(rows))
    if len(rows) == 1:
        return [name for name in rows[0] if name]
    header, rows = _split_header(rows, is_gene)
    if not rows:
        raise PhylomotifError("the file holds no names", "Give one gene a line.", path)
    column = 0
    if not any(row and is_gene(row[0]) for row in rows):  # row numbers, or another kind of name
        shift = max(len(rows[0]) - len(header), 0)  # R leaves row names out of the header
        titled = (shift + at for at, title in enumerate(header) if column_key(title) in _TITLES)
        column = next(titled, int(all(len(row) > 1 and row[0].isdecimal() for row in rows)))
    return [row[column] for row in rows if column < len(row) and row[column]]


def _split_header(
    rows: list[list[str]], is_gene: Callable[[str], object]
) -> tuple[list[str], list[list[str]]]:
    """A first row that could be a name is kept, to be reported if it is unknown."""
    for number, row in enumerate(rows[:_HEAD]):
        if any(map(is_gene, row[:2])):
            break
        below = rows[number + 1] if number + 1 < len(rows) else []
        heads_numbers = any(map(is_numeric, below)) and not any(map(is_numeric, row))
        is_titled = column_key("".join(row)) in _TITLES or column_key(row[0]) in _TITLES
        if is_titled or not row[0] or row == ["x"] or (heads_numbers and len(below) > 1):
            return row, rows[number + 1 :]
    return [], rows
