"""The files of `--by`; docs/conditions.md describes them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from phylomotif.formats.meme import write_meme
from phylomotif.formats.motifs import read_motifs
from phylomotif.model.matrices import KnownMotif
from phylomotif.results.conditions import ByCondition
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

CONDITION_TABLES = Tables(
    ByCondition, "conditions", "shared", "condition_regions", summary="condition_sizes"
)
_REGIONS = Tables(ByCondition, "regions")
_FILES = (*CONDITION_TABLES.files, *_REGIONS.files, "motifs.meme")


def _write(folder: Path, result: ByCondition) -> None:
    CONDITION_TABLES.write(folder, result)
    _REGIONS.write(folder, result)
    write_meme(folder / "motifs.meme", result.matrices, np.full(4, 0.25))


def read_by_condition(folder: Path, matrices: Sequence[KnownMotif] = ()) -> ByCondition:
    """Unless they are given, the matrices are named by the rows: MEME's names have no spaces."""
    tables = CONDITION_TABLES.read(folder) | _REGIONS.read(folder)
    if not matrices:
        pairs = zip(read_motifs(folder / "motifs.meme"), tables["conditions"], strict=False)
        matrices = [replace(one, identifier=row.motif, name=row.name) for one, row in pairs]
    result = ByCondition(**tables, matrices=tuple(matrices))
    rows = (*result.conditions, *result.shared)
    if not (
        {row.motif for row in rows} == {one.identifier for one in result.matrices}
        and len(rows) == len(result.matrices) * len(result.summary)
        and {row.condition for row in rows} == {row.condition for row in result.summary}
        and all(0 < row.region_number <= len(result.regions) for row in result.condition_regions)
    ):
        raise mismatch(folder, "the tables do not match each other or motifs.meme")
    return result


ENRICHMENT_BY_CONDITION = FolderLayout("enrich", _FILES, _write, read_by_condition)
