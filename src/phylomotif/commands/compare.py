"""`compare`: a run's motifs between its species, or against another run's."""

from functools import partial
from pathlib import Path

from phylomotif import limits
from phylomotif.analysis import comparison
from phylomotif.analysis.comparison import MotifComparison, SpeciesComparison
from phylomotif.analysis.species import difference_heights
from phylomotif.arrays import Floats
from phylomotif.commands.arguments import files_read
from phylomotif.commands.saving import saving
from phylomotif.errors import PhylomotifError
from phylomotif.formats.meme import write_meme
from phylomotif.formats.table import write_table
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, known_motifs
from phylomotif.parallel import Progress, local_workers, no_progress
from phylomotif.results.discovery import Discovery
from phylomotif.storage.discovery_folder import read_discovery
from phylomotif.storage.run_file import record_run


def compare_species(
    result: Discovery | AnyPath,
    *,
    all_pairs: bool = False,
    seed: int = 1,
    threads: int | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
) -> SpeciesComparison:
    """Each species' motif and profiles at the sites of a discovery, and tests of differences."""
    files = []
    if not isinstance(result, Discovery):
        files = [Path(result, "model.json"), Path(result, "aligned_sites.tsv")]
        if not all(file.is_file() for file in files):
            remedy = "Give the folder that discover wrote, or two sets of motifs to compare."
            raise PhylomotifError("this is not a result of discover", remedy, result)
        result = read_discovery(Path(result))
    if not result.aligned_sites:
        raise PhylomotifError("the motifs have no sites", "Give another result.")
    background = result.model.background
    limits.PAIRED_SPECIES.check(all_pairs * len(background.species))
    names = ("species_motifs.meme", "species_pairs.tsv", "differences.tsv", "profiles.tsv")
    kind = "compare", names, partial(_write_species, background.composition)
    with saving(kind, output, force, files) as keep, local_workers(threads) as workers:
        found = comparison.compare_species(result, all_pairs, seed, workers, progress)
        keep(found, record_run("compare", {"all_pairs": all_pairs, "seed": seed}, files))
    return found


def compare_motifs(
    first: Motifs,
    second: Motifs,
    *,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> MotifComparison:
    """Each motif of the first set against its closest in the second. `report` draws figures."""
    files = files_read(motifs=[first, second])
    kind = "compare", ("matches.tsv", "differences.tsv"), partial(_write_matches, report)
    with saving(kind, output, force, files) as keep:
        ours, theirs = known_motifs(first), known_motifs(second)
        limits.COMPARED_MOTIFS.check(len(ours))
        found = comparison.compare_motifs(ours, theirs)
        keep(found, record_run("compare", {}, files))
    return found


def _write_species(composition: Floats, folder: Path, found: SpeciesComparison) -> None:
    write_meme(folder / "species_motifs.meme", found.motifs, composition)
    write_table(folder / "species_pairs.tsv", comparison.SpeciesPairRow._fields, found.pairs)
    write_table(folder / "differences.tsv", comparison.DifferenceRow._fields, found.differences)
    write_table(folder / "profiles.tsv", comparison.SiteProfileRow._fields, found.profiles)


def _write_matches(draws: bool, folder: Path, found: MotifComparison) -> None:
    write_table(folder / "matches.tsv", comparison.MatchRow._fields, found.matches)
    write_table(folder / "differences.tsv", comparison.DifferenceRow._fields, found.differences)
    if not draws:
        return
    from phylomotif.plots.species import SpeciesLogo, species_figure
    from phylomotif.report.page import Page

    page = Page()
    for match, (ours, theirs) in zip(found.matches, found.matrices, strict=True):
        note, heights = f"second, {match.strand} strand", difference_heights(ours, theirs)
        second = SpeciesLogo(match.second, note, theirs, heights)
        figure = species_figure([SpeciesLogo(match.first, "first", ours), second])
        page.add(match.first, "difference", figure)
    page.write(folder)
