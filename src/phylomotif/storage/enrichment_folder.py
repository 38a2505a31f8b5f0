"""The files of `enrich`; docs/enrichment.md describes them."""

from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError
from phylomotif.formats.meme import write_meme
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.table import read_genes_of, read_table, write_table, write_with_genes
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.discovery import RegionRow
from phylomotif.results.enrichment import EnrichedMotif, Enrichment, PositionBin
from phylomotif.storage.arrangement_files import ARRANGEMENT_FILES, write_arrangement

ENRICHMENT_FILES = (
    "enrichment.tsv", "motifs.meme", "positions.tsv", "regions.tsv", *ARRANGEMENT_FILES
)  # fmt: skip


def write_enrichment(folder: Path, result: Enrichment) -> None:
    write_table(folder / "enrichment.tsv", EnrichedMotif._fields, result.motifs)
    write_meme(folder / "motifs.meme", result.matrices, np.full(4, 0.25))
    write_table(folder / "positions.tsv", PositionBin._fields, result.positions)
    write_with_genes(folder / "regions.tsv", RegionRow._fields, result.regions, result.region_genes)
    write_arrangement(folder, result)


def read_enrichment(folder: Path) -> Enrichment:
    result = Enrichment(
        tuple(read_table(folder / "enrichment.tsv", EnrichedMotif)),
        read_motifs(folder / "motifs.meme"),
        tuple(read_table(folder / "region_motifs.tsv", RegionMotif)),
        tuple(read_table(folder / "spacing.tsv", Spacing)),
        tuple(read_table(folder / "positions.tsv", PositionBin)),
        tuple(read_table(folder / "regions.tsv", RegionRow)),
        read_genes_of(folder / "regions.tsv"),
    )
    if not _belong_together(result):
        raise PhylomotifError(
            "the tables do not match each other or motifs.meme",
            "Restore the files as phylomotif wrote them, or repeat the run.",
            folder,
        )
    return result


def _belong_together(result: Enrichment) -> bool:
    """Not so if files of two runs are mixed, or if a table was filtered or sorted anew."""
    named = {row.group for row in result.motifs} | {row.motif for row in result.positions}
    named |= {name for row in result.spacing for name in row[:2]}
    named |= {row.overlaps for row in result.motifs if row.overlaps}
    return (
        [len(row.consensus) for row in result.motifs] == [len(m.matrix) for m in result.matrices]
        and named <= {row.motif for row in result.motifs}
        and all(0 < row.region_number <= len(result.regions) for row in result.region_motifs)
    )
