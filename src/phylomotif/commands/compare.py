"""`compare`: a run's motifs between its species, or against another run's."""

from functools import partial
from pathlib import Path

from phylomotif import limits
from phylomotif.analysis import comparison
from phylomotif.analysis.comparison import MotifComparison, SpeciesComparison
from phylomotif.analysis.species import difference_heights
from phylomotif.arrays import Floats
from phylomotif.commands.job import Output, files_of, origin, started
from phylomotif.errors import PhylomotifError
from phylomotif.formats.meme import write_meme
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, known_motifs
from phylomotif.parallel import Progress, no_progress
from phylomotif.results.discovery import Discovery
from phylomotif.storage.discovery_folder import read_discovery
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables

_OF_SPECIES = Tables(SpeciesComparison, "differences", "profiles", pairs="species_pairs")
_OF_MOTIFS = Tables(MotifComparison, "matches", "differences")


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
    given, files = origin(result), []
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
    write = partial(_write_species, background.composition)
    folder = FolderLayout("compare", ("species_motifs.meme", *_OF_SPECIES.files), write)
    with started(Output(output, force, folder), files, threads, None, progress) as job:
        found = comparison.compare_species(result, all_pairs, seed, job.workers, progress)
        job.keep(found, job.record(result=given, all_pairs=all_pairs, seed=seed))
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
    folder = FolderLayout("compare", _OF_MOTIFS.files, partial(_write_matches, report))
    with started(Output(output, force, folder), files_of(motifs=(first, second))) as job:
        ours, theirs = known_motifs(first), known_motifs(second)
        limits.COMPARED_MOTIFS.check(len(ours))
        found = comparison.compare_motifs(ours, theirs)
        job.keep(found, job.record(first=origin(first), second=origin(second)))
    return found


def _write_species(composition: Floats, folder: Path, found: SpeciesComparison) -> None:
    write_meme(folder / "species_motifs.meme", found.motifs, composition)
    _OF_SPECIES.write(folder, found)


def _write_matches(draws: bool, folder: Path, found: MotifComparison) -> None:
    _OF_MOTIFS.write(folder, found)
    if not draws:
        return
    from phylomotif.plots.species import SpeciesLogo, species_figure
    from phylomotif.plots.style import report_style
    from phylomotif.report.page import Page

    page = Page()
    with report_style():
        for match, (ours, theirs) in zip(found.matches, found.matrices, strict=True):
            note, heights = f"second, {match.strand} strand", difference_heights(ours, theirs)
            second = SpeciesLogo(match.second, note, theirs, heights)
            figure = species_figure([SpeciesLogo(match.first, "first", ours), second])
            page.add(match.first, "difference", figure)
    page.write(folder)
