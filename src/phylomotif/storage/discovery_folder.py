"""The files of `discover`; docs/files.md describes them."""

from dataclasses import replace
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.formats.bed import write_bed
from phylomotif.formats.meme import write_meme
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.table import read_genes_of, read_table, write_table, write_with_genes
from phylomotif.model.matching import KnownMatch
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.discovery import (
    AlignedSite,
    Discovery,
    MotifRow,
    Placement,
    RegionRow,
    Site,
    SpeciesRow,
)
from phylomotif.storage.arrangement_files import ARRANGEMENT_FILES, write_arrangement

DISCOVERY_FILES = (
    "model.json", "motifs.meme", "motifs.tsv", "sites.tsv", "aligned_sites.tsv", "regions.tsv",
    "species.tsv", *ARRANGEMENT_FILES,
)  # fmt: skip


def write_discovery(folder: Path, discovery: Discovery) -> None:
    model = discovery.model
    write_model(folder / "model.json", model)
    pairs = zip(model.motifs, discovery.motifs, strict=True)
    known = [motif.as_known(row.sites, row.e_value) for motif, row in pairs]
    write_meme(folder / "motifs.meme", known, model.background.composition, model.both_strands)
    write_table(folder / "motifs.tsv", MotifRow._fields, discovery.motifs)
    write_with_genes(
        folder / "sites.tsv",
        Site._fields + Placement._fields,
        (site + place for site, place in zip(discovery.sites, discovery.placements, strict=True)),
        discovery.site_genes,
    )
    write_table(folder / "aligned_sites.tsv", AlignedSite._fields, discovery.aligned_sites)
    write_with_genes(
        folder / "regions.tsv", RegionRow._fields, discovery.regions, discovery.region_genes
    )
    write_table(folder / "species.tsv", SpeciesRow._fields, discovery.species)
    write_arrangement(folder, discovery)
    if discovery.matches:
        write_table(folder / "known.tsv", KnownMatch._fields, discovery.matches)
        write_meme(folder / "known.meme", discovery.matched, model.background.composition)
    if any(region.chrom for region in discovery.regions):
        significant = {row.motif for row in discovery.motifs if row.is_significant}
        rows = (
            (*place[1:4], site.motif, round(1000 * site.posterior), place.chrom_strand)
            for site, place in zip(discovery.sites, discovery.placements, strict=True)
            if place.chrom is not None and site.motif in significant
        )
        write_bed(folder / "sites.bed", sorted(rows))


def read_discovery(folder: Path) -> Discovery:
    discovery = Discovery(
        read_model(folder / "model.json"),
        tuple(read_table(folder / "motifs.tsv", MotifRow, optional=MotifRow._field_defaults)),
        tuple(read_table(folder / "sites.tsv", Site)),
        tuple(read_table(folder / "sites.tsv", Placement)),
        tuple(read_table(folder / "aligned_sites.tsv", AlignedSite)),
        tuple(read_table(folder / "regions.tsv", RegionRow)),
        tuple(read_table(folder / "species.tsv", SpeciesRow)),
        region_genes=read_genes_of(folder / "regions.tsv"),
        site_genes=read_genes_of(folder / "sites.tsv"),
    )
    if (folder / "spacing.tsv").is_file():
        held = tuple(read_table(folder / "region_motifs.tsv", RegionMotif))
        spacing = tuple(read_table(folder / "spacing.tsv", Spacing))
        discovery = replace(discovery, region_motifs=held, spacing=spacing)
    if (folder / "known.tsv").is_file():
        matches = tuple(read_table(folder / "known.tsv", KnownMatch))
        discovery = replace(discovery, matches=matches, matched=read_motifs(folder / "known.meme"))
    if not _belong_together(discovery):
        raise PhylomotifError(
            "the tables do not match each other or model.json",
            "Restore the files as phylomotif wrote them, or repeat the run.",
            folder,
        )
    return discovery


def _belong_together(discovery: Discovery) -> bool:
    """Not so if files of two runs are mixed, or if a table was filtered or sorted anew."""
    model = discovery.model
    sequences: dict[str, list[str]] = {motif.name: [] for motif in model.motifs}
    for site in discovery.sites:
        sequences.setdefault(site.motif, []).append(site.sequence)

    def is_its_site(aligned: AlignedSite) -> bool:
        rows = aligned.rows.split(",")
        listed = sequences.get(aligned.motif, [])[aligned.rank - 1 : aligned.rank]
        is_block = len(rows) == len(model.background.species) and len(set(map(len, rows))) == 1
        return is_block and listed == rows[:1]

    return (
        [(row.motif, row.width, row.sites) for row in discovery.motifs]
        == [(motif.name, motif.width, len(sequences[motif.name])) for motif in model.motifs]
        and len(discovery.matches) == len(discovery.matched)
        and all(0 < row.region_number <= len(discovery.regions) for row in discovery.region_motifs)
        and all(map(is_its_site, discovery.aligned_sites))
        and {site.motif for site in discovery.aligned_sites}
        == {site.motif for site in discovery.sites}
        and sum(region.sites or 0 for region in discovery.regions) == len(discovery.sites)
    )
