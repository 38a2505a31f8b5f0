"""`compare`: a run's motifs between its species, or against another run's."""

from pathlib import Path

from phylomotif import limits
from phylomotif.analysis.comparison import (
    DifferenceRow,
    MatchRow,
    MotifComparison,
    SiteProfileRow,
    SpeciesComparison,
    SpeciesPairRow,
    compare_motifs,
    compare_species,
)
from phylomotif.analysis.species import difference_heights
from phylomotif.errors import PhylomotifError
from phylomotif.formats.meme import write_meme
from phylomotif.formats.table import write_table
from phylomotif.inputs.motifs import known_motifs, motif_file
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.report.files import FIGURE_FORMATS
from phylomotif.storage.findings_folder import read_findings
from phylomotif.storage.output import safe_name
from phylomotif.storage.run_file import record_run, result_folder, write_run

_FILES = (
    "species_motifs.meme", "species_pairs.tsv", "profiles.tsv", "matches.tsv", "differences.tsv",
    *(f"figures/*.difference.{ending}" for ending in FIGURE_FORMATS),
)  # fmt: skip


def species_to_folder(
    result: Path,
    output: Path,
    *,
    all_pairs: bool = False,
    seed: int = 1,
    force: bool = False,
    command_line: str = "",
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> SpeciesComparison:
    """`result` is a folder that `discover` wrote."""
    read = [result / "model.json", result / "aligned_sites.tsv"]
    if not all(file.is_file() for file in read):
        raise PhylomotifError(
            "this is not a result of discover",
            "Give the folder that discover wrote, or two results or motif files to compare.",
            result,
        )
    with result_folder(output, "compare", _FILES, force, read) as folder:
        findings = read_findings(result)
        if not findings.aligned_sites:
            raise PhylomotifError("the motifs have no sites", "Give another result.", result)
        if all_pairs:
            limits.PAIRED_SPECIES.check(len(findings.model.background.species))
        comparison = compare_species(findings, all_pairs, seed, workers, progress)
        write_meme(
            folder / "species_motifs.meme", comparison.motifs, findings.model.background.composition
        )
        write_table(folder / "species_pairs.tsv", SpeciesPairRow._fields, comparison.pairs)
        write_table(folder / "differences.tsv", DifferenceRow._fields, comparison.differences)
        write_table(folder / "profiles.tsv", SiteProfileRow._fields, comparison.profiles)
        options = {"all_pairs": all_pairs, "seed": seed}
        write_run(folder / "run.json", record_run("compare", options, read, command_line))
    return comparison


def runs_to_folder(
    first: Path,
    second: Path,
    output: Path,
    *,
    figures: bool = True,
    force: bool = False,
    command_line: str = "",
) -> MotifComparison:
    """Each is a folder that `discover` wrote, or anything else that `scan` takes as motifs."""
    files = [file for file in map(motif_file, (first, second)) if file]
    with result_folder(output, "compare", _FILES, force, files) as folder:
        ours, theirs = known_motifs(first), known_motifs(second)
        limits.COMPARED_MOTIFS.check(len(ours))
        comparison = compare_motifs(ours, theirs)
        write_table(folder / "matches.tsv", MatchRow._fields, comparison.matches)
        write_table(folder / "differences.tsv", DifferenceRow._fields, comparison.differences)
        write_run(folder / "run.json", record_run("compare", {}, files, command_line))
        if figures:
            _draw(folder / "figures", comparison)
    return comparison


def _draw(folder: Path, comparison: MotifComparison) -> None:
    from phylomotif.plots.canvas import print_style, render  # loads matplotlib
    from phylomotif.plots.species import SpeciesLogo, species_figure

    folder.mkdir()
    for match, (ours, theirs) in zip(comparison.matches, comparison.matrices, strict=True):
        note = f"second, {match.strand} strand"
        with print_style():
            figure = species_figure([
                SpeciesLogo(match.first, "first", ours),
                SpeciesLogo(match.second, note, theirs, difference_heights(ours, theirs)),
            ])  # fmt: skip
            for ending in FIGURE_FORMATS:
                path = folder / f"{safe_name(match.first)}.difference.{ending}"
                path.write_bytes(render(figure, ending))
