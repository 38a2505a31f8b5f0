"""The tables of a result as files. A field `sites: tuple[Site, ...]` is the file sites.tsv."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, get_args, get_type_hints

from phylomotif.errors import PhylomotifError
from phylomotif.formats.table import read_genes_of, read_table, write_table
from phylomotif.results.genes import NearestGene

# The fields of their last columns.
_GENES = {"regions": "region_genes", "sites": "site_genes", "footprints": "footprint_genes"}


class Tables:
    def __init__(self, result_type: type, *fields: str, **renamed: str) -> None:
        """A field that is given as a keyword has a file of that other name."""
        names, hints = {field: field for field in fields} | renamed, get_type_hints(result_type)
        self._tables = [(f, f"{name}.tsv", get_args(hints[f])[0]) for f, name in names.items()]
        self.files = tuple(file for _, file, _ in self._tables)

    def write(self, folder: Path, result: object) -> None:
        for field, file, row_type in self._tables:
            rows = getattr(result, field)
            write_table(folder / file, row_type._fields, rows, _genes(result, field))

    def read(self, folder: Path, optional: Collection[str] = ()) -> dict[str, Any]:
        """The result's fields by name. Columns that are `optional` may be absent."""
        fields: dict[str, Any] = {}
        for field, file, row_type in self._tables:
            fields[field] = tuple(read_table(folder / file, row_type, optional))
            if field in _GENES:
                fields[_GENES[field]] = read_genes_of(folder / file)
        return fields


def mismatch(folder: Path, problem: str) -> PhylomotifError:
    """For files of two runs that are mixed, or a table that was filtered or sorted anew."""
    remedy = "Restore the files as phylomotif wrote them, or repeat the run."
    return PhylomotifError(problem, remedy, folder)


def _genes(result: Any, field: str) -> Iterable[NearestGene] | None:
    if field == "region_motifs" and result.region_genes is not None:
        return (result.region_genes[row.region_number - 1] for row in result.region_motifs)
    return getattr(result, _GENES[field]) if field in _GENES else None
