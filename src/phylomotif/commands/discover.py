"""`discover`: find the motifs of a set of regions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phylomotif import limits
from phylomotif.commands.saving import DISCOVERY_FILES, save_findings
from phylomotif.discovery.discover import discover_motifs
from phylomotif.errors import PhylomotifError
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.entries import distinct_names
from phylomotif.inputs.motifs import Motifs, known_motifs, motif_file
from phylomotif.inputs.reading import Control, Input, control_files, read_with_control
from phylomotif.inputs.source import Source
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, local_workers, no_progress
from phylomotif.results.discovery import Discovery
from phylomotif.results.findings import findings_of
from phylomotif.storage.run_file import record_run, result_folder

_FEWER_STARTS = "To refine fewer, save them to a file with `export --motif`."


def discover(
    source: Input,
    settings: Settings | None = None,
    *,
    control: Control | None = None,
    start: Motifs | None = None,
    known: Motifs | None = None,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Discovery:
    """Read the input, and find its motifs or refine those of `start`."""
    settings = settings or Settings()
    starts: Sequence[KnownMotif]
    starts, names = (() if given is None else known_motifs(given) for given in (start, known))
    limits.MOTIFS._replace(remedy=_FEWER_STARTS).check(len(starts))
    unique = distinct_names(one.name or one.identifier for one in starts)
    starts = [replace(one, name=name) for one, name in zip(starts, unique, strict=True)]
    if starts and settings.restarts:
        raise PhylomotifError("--start leaves nothing to restart", "Leave out --restarts.")
    alignments, negatives = read_with_control(
        source,
        control,
        known_species=settings.tree.species if settings.tree else (),
        seed=settings.seed,
        progress=progress,
    )
    settings, notes = with_checked_tree(alignments, settings)
    found = discover_motifs(
        alignments, settings, control=negatives, starts=starts, known=names, workers=workers,
        progress=progress,
    )  # fmt: skip
    return replace(found, control=negatives, notes=tuple(notes))


def motif_count(asked: int | None, start: Motifs | None) -> int:
    """What `Settings.motifs` is to be. Unless asked for fewer, every start is reported."""
    if asked is not None:
        return asked
    return Settings.motifs if start is None else limits.MOTIFS.most


def discover_to_folder(
    source: Source,
    output: Path,
    settings: Settings,
    *,
    tree_file: Path | None = None,
    control: str | Path | None = None,
    start: str | None = None,
    known: str | None = None,
    threads: int | None = None,
    force: bool = False,
    report: bool = True,
    command_line: str = "",
    progress: Progress = no_progress,
) -> Discovery:
    motif_files = [motif_file(motifs) for motifs in (start, known) if motifs is not None]
    inputs = [*source.files, *control_files(control), tree_file, *motif_files]
    with result_folder(output, "discover", DISCOVERY_FILES, force, inputs) as folder:
        with local_workers(threads) as workers:
            result = discover(
                source, settings, control=control, start=start, known=known, workers=workers,
                progress=progress,
            )  # fmt: skip
        options = {
            **vars(replace(source, reference=result.alignments.reference)),
            **vars(replace(settings, flank_order=result.model.background.order)),
            "tree": tree_file,
            "control": control,
            "start": start,
            "known": known,
            "fitted_regions": result.fitted_regions,
        }
        run = record_run("discover", options, inputs, command_line)
        save_findings(findings_of(result), folder, run, report, progress)
    return result
