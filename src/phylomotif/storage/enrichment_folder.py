"""The files of `enrich`; docs/enrichment.md describes them."""

from pathlib import Path

import numpy as np

from phylomotif.formats.meme import write_meme
from phylomotif.formats.motifs import read_motifs
from phylomotif.results.enrichment import Enrichment
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

_TABLES = Tables(
    Enrichment, "region_motifs", "spacing", "positions", "regions", motifs="enrichment"
)
_FILES = (*_TABLES.files, "motifs.meme")


def write_enrichment(folder: Path, result: Enrichment) -> None:
    _TABLES.write(folder, result)
    write_meme(folder / "motifs.meme", result.matrices, np.full(4, 0.25))


def read_enrichment(folder: Path) -> Enrichment:
    tables = _TABLES.read(folder, optional=["chrom_strand"])
    result = Enrichment(**tables, matrices=read_motifs(folder / "motifs.meme"))
    if not _belong_together(result):
        raise mismatch(folder, "the tables do not match each other or motifs.meme")
    return result


def _belong_together(result: Enrichment) -> bool:
    named = {row.group for row in result.motifs} | {row.motif for row in result.positions}
    named |= {name for row in result.spacing for name in row[:2]}
    named |= {row.overlaps for row in result.motifs if row.overlaps}
    return (
        [len(row.consensus) for row in result.motifs] == [len(m.matrix) for m in result.matrices]
        and named <= {row.motif for row in result.motifs}
        and all(0 < row.region_number <= len(result.regions) for row in result.region_motifs)
    )


ENRICHMENT = FolderLayout("enrich", _FILES, write_enrichment, read_enrichment)
