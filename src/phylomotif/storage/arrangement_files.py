"""region_motifs.tsv and spacing.tsv, which `enrich` and `discover` both write."""

from pathlib import Path

from phylomotif.formats.table import write_table, write_with_genes
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.discovery import Discovery
from phylomotif.results.enrichment import Enrichment

ARRANGEMENT_FILES = ("region_motifs.tsv", "spacing.tsv")


def write_arrangement(folder: Path, result: Discovery | Enrichment) -> None:
    rows, genes = result.region_motifs, result.region_genes
    own = None if genes is None else (genes[row.region_number - 1] for row in rows)
    write_with_genes(folder / "region_motifs.tsv", RegionMotif._fields, rows, own)
    write_table(folder / "spacing.tsv", Spacing._fields, result.spacing)
