"""Read an input with its conditions: from columns of its table, or from the files it is in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.arrays import Ints
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.condition_columns import Cells, conditions_of
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.peaks import read_peak_cells
from phylomotif.inputs.promoters import Promoters
from phylomotif.inputs.reading import NO_CONTROL, Control, Dataset, Input, as_source, options_of
from phylomotif.inputs.source import Source
from phylomotif.results.conditions import FILE, LABEL, Condition
from phylomotif.significance.contents import shared_species

By = str | Sequence[str]
"""Titles or numbers of columns, "all" or "file"."""
Inputs = Input | Sequence[Input] | Mapping[str, Input]
Reader = Callable[[Sequence[Input], Control | None], list[Dataset]]

_CONTROLS = 3_000  # regions; they only show what all conditions share, which is plain to see


class Conditioned(NamedTuple):
    rows: Alignments  # a region for each row that could be read; their names differ
    conditions: list[Condition]
    control: Alignments | None


def columns_asked(by: By) -> tuple[str, ...]:
    asked = tuple(map(str, by)) if isinstance(by, list | tuple) else tuple(str(by).split(","))
    if not (asked := tuple(filter(None, map(str.strip, asked)))):
        raise PhylomotifError("--by names no column", "Give a column's title, all or file.")
    return asked


def named_inputs(given: Inputs, by: Sequence[str]) -> dict[str, Input]:
    """With `--by file`, a list or a dictionary holds several inputs."""
    if tuple(by) != (FILE,) or not isinstance(given, Mapping | list | tuple):
        return {"": given}
    limits.CONDITIONS.check(len(given))
    if not given:
        raise PhylomotifError("there is no input", "Give several, to set against each other.")
    if isinstance(given, Mapping):
        return {str(name): one for name, one in given.items()}
    sources = list(map(options_of, given))
    names = [source.name for source in sources]
    paths = [source.path or source.regions_file for source in sources]
    if len(set(names)) < len(names) and all(paths):  # each sample has a folder
        folders = [path.absolute().parent.name for path in paths if path]
        names = folders if len(set(folders)) == len(names) else names
    return dict(zip(distinct_names(names), given, strict=True))


def read_conditions(
    inputs: Mapping[str, Input], by: Sequence[str], control: Control | None, read: Reader
) -> Conditioned:
    """Labels get the input's usual control. Numbers get none, unless one is given."""
    if len(inputs) > 1:
        return _of_files(inputs, control, read)
    source = as_source(next(iter(inputs.values())))
    if not isinstance(source, Source) or not (source.peaks or source.genes):
        raise PhylomotifError(
            "--by needs a table of peaks or genes, or several inputs",
            "Give --peaks or --genes with a column of conditions, or several files and --by file.",
        )
    if (path := source.regions_file) and not path.is_file() and (path.exists() or str(path) == "-"):
        raise PhylomotifError("with --by the table cannot be a pipe", "Save it first.", path)
    with in_file(path):
        keys, key_of, cells = _cells(source)
        conditions = conditions_of(cells, by)
    del cells
    if control is None and all(one.kind != LABEL for one in conditions):
        control = NO_CONTROL
    every_row = 1 if source.genes and not source.padj_column else None
    source = replace(source, padj=source.padj or every_row, most_controls=_CONTROLS)
    ((regions, negatives),) = read([source], control)
    number = {key_of(region.name): at for at, region in enumerate(regions.regions)}
    owners = np.array([number.get(key, -1) for key in keys])
    return Conditioned(regions, [_of_regions(one, owners) for one in conditions], negatives)


def _cells(source: Source) -> tuple[Sequence[object], Callable[[str], object], Cells]:
    """What each row stands for, the same from a region's name, and the table."""
    if source.peaks:
        names, header, rows, places = read_peak_cells(source.peaks, source.summit_column)
        return names, str, Cells(header, rows, places)
    assert source.genes is not None
    promoters = Promoters(source)
    table = promoters.table(source.genes, source.gene_column)

    def gene(name: str) -> object:
        return tuple(promoters.genes.named(name))

    return list(map(gene, table.names)), gene, Cells(table.header, table.rows, [table.column])


def _of_regions(condition: Condition, owners: Ints) -> Condition:
    """A gene that has several rows has each one's label, and the mean of their numbers."""
    is_used, count = (owners >= 0) & ~np.isnan(condition.values), owners.max() + 1
    rows = np.bincount(owners[is_used], minlength=count)
    sums = np.bincount(owners[is_used], condition.values[is_used], count)
    values = sums.clip(max=1) if condition.kind == LABEL else sums / rows.clip(1)
    return condition._replace(values=np.where(rows > 0, values, np.nan))


def _of_files(inputs: Mapping[str, Input], control: Control | None, read: Reader) -> Conditioned:
    most = -(-_CONTROLS // len(inputs))
    sources = [as_source(one) for one in inputs.values()]
    sources = [replace(s, most_controls=most) if isinstance(s, Source) else s for s in sources]
    sets, controls = zip(*read(sources, control), strict=True)
    if len(references := dict.fromkeys(one.reference for one in sets)) > 1:
        problem = f"the inputs have different references ({', '.join(references)})"
        raise PhylomotifError(problem, "Give one --reference.")
    whole = Alignments.joined(sets, sets[0].reference)
    limits.CONDITION_CELLS.check(len(whole) * len(sets))
    names = distinct_names(region.name for region in whole.regions)
    absent = {one.name: one for some in sets for one in some.dropped_species}
    whole = replace(
        whole,
        regions=tuple(r._replace(name=name) for r, name in zip(whole.regions, names, strict=True)),
        dropped_species=tuple(one for name, one in absent.items() if name not in whole.species),
        given_unaligned=any(one.given_unaligned for one in sets),
    ).keep_species(shared_species(sets), "it covers the inputs unequally")
    files = np.repeat(np.arange(len(sets)), list(map(len, sets)))
    conditions = [Condition(name, FILE, 1.0 * (files == at)) for at, name in enumerate(inputs)]
    given = [one for one in controls if one is not None]
    return Conditioned(whole, conditions, Alignments.joined(given, whole.reference) or None)
