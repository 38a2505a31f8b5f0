"""The files of `discover`; docs/files.md describes them."""

from pathlib import Path
from urllib.parse import quote

from phylomotif.errors import PhylomotifError
from phylomotif.formats.meme import write_meme
from phylomotif.formats.model_file import read_model, write_model
from phylomotif.formats.table import read_table, write_table
from phylomotif.formats.text import create_text
from phylomotif.results.discovery import MotifRow, Site
from phylomotif.results.findings import AlignedSite, Findings, Placement, RegionRow, SpeciesRow

FINDINGS_FILES = (
    "model.json", "motifs.meme", "motifs.tsv", "sites.tsv", "sites.bed", "aligned_sites.tsv",
    "regions.tsv", "species.tsv",
)  # fmt: skip


def write_findings(folder: Path, findings: Findings) -> None:
    model = findings.model
    write_model(folder / "model.json", model)
    write_meme(
        folder / "motifs.meme",
        [
            one.as_known(row.sites, row.e_value)
            for one, row in zip(model.motifs, findings.motifs, strict=True)
        ],
        model.background.composition,
        model.both_strands,
    )
    write_table(folder / "motifs.tsv", MotifRow._fields, findings.motifs)
    write_table(
        folder / "sites.tsv",
        Site._fields + Placement._fields,
        (site + place for site, place in zip(findings.sites, findings.placements, strict=True)),
    )
    write_table(folder / "aligned_sites.tsv", AlignedSite._fields, findings.aligned_sites)
    write_table(folder / "regions.tsv", RegionRow._fields, findings.regions)
    write_table(folder / "species.tsv", SpeciesRow._fields, findings.species)
    if any(region.chrom for region in findings.regions):
        _write_bed(folder / "sites.bed", findings)


def read_findings(folder: Path) -> Findings:
    findings = Findings(
        read_model(folder / "model.json"),
        tuple(read_table(folder / "motifs.tsv", MotifRow)),
        tuple(read_table(folder / "sites.tsv", Site)),
        tuple(read_table(folder / "sites.tsv", Placement)),
        tuple(read_table(folder / "aligned_sites.tsv", AlignedSite)),
        tuple(read_table(folder / "regions.tsv", RegionRow)),
        tuple(read_table(folder / "species.tsv", SpeciesRow)),
    )
    if not _belong_together(findings):
        raise PhylomotifError(
            "the tables do not match each other or model.json",
            "Restore the files as phylomotif wrote them, or repeat the run.",
            folder,
        )
    return findings


def _belong_together(findings: Findings) -> bool:
    """Not so if files of two runs are mixed, or if a table was filtered or sorted anew."""
    model = findings.model
    sequences: dict[str, list[str]] = {motif.name: [] for motif in model.motifs}
    for site in findings.sites:
        sequences.setdefault(site.motif, []).append(site.sequence)

    def is_its_site(aligned: AlignedSite) -> bool:
        rows = aligned.rows.split(",")
        listed = sequences.get(aligned.motif, [])[aligned.rank - 1 : aligned.rank]
        is_block = len(rows) == len(model.background.species) and len(set(map(len, rows))) == 1
        return is_block and listed == rows[:1]

    return (
        [(row.motif, row.width, row.sites) for row in findings.motifs]
        == [(motif.name, motif.width, len(sequences[motif.name])) for motif in model.motifs]
        and all(map(is_its_site, findings.aligned_sites))
        and sum(region.sites or 0 for region in findings.regions) == len(findings.sites)
    )


def _write_bed(path: Path, findings: Findings) -> None:
    """BED6 in genome order; the score is the posterior in thousandths. BED has no quoting."""
    rows = sorted(
        (
            place.chrom,
            place.chrom_start,
            place.chrom_end,
            quote(site.motif, safe=":()"),
            round(1000 * site.posterior),
            place.chrom_strand,
        )
        for site, place in zip(findings.sites, findings.placements, strict=True)
        if place.chrom is not None
    )
    with create_text(path) as file:
        file.writelines("\t".join(map(str, row)) + "\n" for row in rows)
