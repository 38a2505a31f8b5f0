"""The files of `discover`; docs/files.md describes them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phylomotif.arrays import grouped
from phylomotif.formats.bed import write_bed
from phylomotif.formats.meme import write_meme
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.table import read_table, write_table
from phylomotif.results.discovery import AlignedSite, Discovery, MotifRow, Placement, Site
from phylomotif.storage.condition_folder import CONDITION_TABLES, read_by_condition
from phylomotif.storage.result_folder import RECORD, FolderLayout
from phylomotif.storage.run_file import read_run
from phylomotif.storage.tables import Tables, mismatch

_TABLES = Tables(Discovery, "motifs", "aligned_sites", "regions", "species")
_SITES = Tables(Discovery, "sites", placements="sites")  # side by side in one file
_ARRANGEMENT = Tables(Discovery, "region_motifs", "spacing")  # release 0.1.0 wrote neither
_MATCHES = Tables(Discovery, matches="known")
_FILES = ("model.json", "motifs.meme", "sites.tsv", *_TABLES.files, *_ARRANGEMENT.files)


def write_discovery(folder: Path, discovery: Discovery) -> None:
    model = discovery.model
    write_model(folder / "model.json", model)
    pairs = zip(model.motifs, discovery.motifs, strict=True)
    known = [motif.as_known(row.sites, row.e_value) for motif, row in pairs]
    write_meme(folder / "motifs.meme", known, model.background.composition, model.both_strands)
    _TABLES.write(folder, discovery)
    _ARRANGEMENT.write(folder, discovery)
    placed = list(zip(discovery.sites, discovery.placements, strict=True))
    columns, rows = Site._fields + Placement._fields, (site + place for site, place in placed)
    write_table(folder / "sites.tsv", columns, rows, discovery.site_genes)
    if discovery.by_condition:
        CONDITION_TABLES.write(folder, discovery.by_condition)
    if discovery.matches:
        _MATCHES.write(folder, discovery)
        write_meme(folder / "known.meme", discovery.matched, model.background.composition)
    if any(region.chrom for region in discovery.regions):
        significant = {row.motif for row in discovery.motifs if row.is_significant}
        intervals = (
            (*place[1:4], site.motif, round(1000 * site.posterior), place.chrom_strand)
            for site, place in placed
            if place.chrom is not None and site.motif in significant
        )
        write_bed(folder / "sites.bed", _once_each(intervals))


def _once_each(intervals: Iterable[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Sorted. Of a site that overlapping regions hold, the surest."""
    return list({interval[:4]: interval for interval in sorted(intervals)}.values())


def read_discovery(folder: Path) -> Discovery:
    model = read_model(folder / "model.json")
    fields = _TABLES.read(folder, optional=[*MotifRow._field_defaults, "chrom_strand"])
    fields |= _SITES.read(folder, optional=Site._field_defaults)
    if (folder / "spacing.tsv").is_file():
        fields |= _ARRANGEMENT.read(folder)
    if (folder / "known.tsv").is_file():
        fields |= _MATCHES.read(folder, optional=["family"])
        fields["matched"] = read_motifs(folder / "known.meme")
    if (folder / "condition_sizes.tsv").is_file():
        fields["by_condition"] = read_by_condition(folder, [m.as_known() for m in model.motifs])
    discovery = Discovery(model, **fields)
    if not _belong_together(discovery):
        raise mismatch(folder, "the tables do not match each other or model.json")
    return discovery


def read_motif_rows(table: Path) -> tuple[MotifRow, ...]:
    """Of the motifs.tsv beside a model. Empty if it is absent, or is that of another command."""
    record = table.with_name(RECORD)
    if not table.is_file() or (record.is_file() and read_run(record).command != DISCOVERY.command):
        return ()
    return tuple(read_table(table, MotifRow, optional=MotifRow._field_defaults))


def _belong_together(discovery: Discovery) -> bool:
    model = discovery.model
    sequences = {motif.name: list[str]() for motif in model.motifs}
    sequences |= grouped((site.motif, site.sequence) for site in discovery.sites)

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


DISCOVERY = FolderLayout("discover", _FILES, write_discovery, read_discovery)
