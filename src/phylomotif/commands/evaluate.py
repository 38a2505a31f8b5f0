"""`evaluate`: compare models by repeated splits into training and test regions."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from phylomotif import limits
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.evaluation.splits import Classes
from phylomotif.evaluation.study import Study
from phylomotif.evaluation.tables import describe, tabulate
from phylomotif.evaluation.trial import Outcome, Trial, run_trial
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.newick import format_tree, read_tree
from phylomotif.inputs.preparation import prepare
from phylomotif.inputs.reading import (
    Control,
    Input,
    as_source,
    control_files,
    options_of,
    read_datasets,
)
from phylomotif.inputs.source import Source
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress
from phylomotif.report.files import REPORT_FILES
from phylomotif.results.evaluation import MEAN, Evaluation
from phylomotif.storage.checkpoint import CHECKPOINT_FILE, Checkpoint
from phylomotif.storage.evaluation_folder import EVALUATION_FILES, write_evaluation
from phylomotif.storage.run_file import Run, record_run, result_folder, write_run

STUDY_FILES = (*EVALUATION_FILES, *REPORT_FILES)


def evaluate(
    inputs: Sequence[Input],
    study: Study,
    control: Control | None = None,
    *,
    names: Sequence[str] | None = None,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
) -> Evaluation:
    """Run a study without writing anything. Data sets are named after their files by default."""
    datasets, study = read_study(inputs, study, control, names, progress)
    return _run(datasets, study, workers, progress)


def evaluate_to_folder(
    sources: Sequence[Source],
    study: Study,
    output: Path,
    *,
    tree: Path | None = None,
    control: str | Path | None = None,
    force: bool = False,
    report: bool = True,
    command_line: str = "",
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
    announce: Callable[[Sequence[Classes], Study, int], None] | None = None,
) -> Evaluation:
    """Each fit is saved as it ends, and the same call takes up a study that was cut short.

    Before the fits start, `announce` is told the data, the resolved study, and how many are saved.
    """
    files = [*(file for source in sources for file in source.files), *control_files(control), tree]
    with result_folder(output, "evaluate", STUDY_FILES, force, files) as folder:
        study = study if tree is None else replace(study, tree=read_tree(tree))
        datasets, study = read_study(sources, study, control, None, progress, tree)
        options = {**vars(study), "tree": study.tree and format_tree(study.tree)}
        run = record_run(
            "evaluate", {"inputs": sources, "control": control, **options}, files, command_line
        )
        checkpoint = Checkpoint(output / CHECKPOINT_FILE, _identity(run, datasets), force)
        if announce is not None:
            announce(datasets, study, len(checkpoint.entries))
        evaluation = _run(datasets, study, workers, progress, checkpoint)
        write_evaluation(folder, evaluation)
        write_run(folder / "run.json", run)
        if report:
            from phylomotif.commands.report import draw_report

            draw_report(folder, progress)
    (output / CHECKPOINT_FILE).unlink(missing_ok=True)
    return evaluation


def read_study(
    inputs: Sequence[Input],
    study: Study,
    control: Control | None = None,
    names: Sequence[str] | None = None,
    progress: Progress = no_progress,
    tree_file: Path | None = None,
) -> tuple[list[Classes], Study]:
    """The prepared data sets, and the study with nothing left open."""
    resolved = study.resolved()
    inputs = list(map(as_source, inputs))
    if study.protocol == "dependencies":
        inputs = [_whole_peaks(source) for source in inputs]
    sources = list(map(options_of, inputs))
    if study.protocol == "dependencies" and control is None and study.negatives is None:
        control = "between" if all(source.maf for source in sources) else None
    resolved = _with_negatives(resolved, control is not None, len(inputs))
    known = study.tree.species if study.tree else ()
    read = read_datasets(inputs, control, known_species=known, seed=study.seed, progress=progress)
    names = list(distinct_names([MEAN, *(names or [source.name for source in sources])]))[1:]
    datasets = prepare(names, read, sources, resolved)

    is_one_species = all(len(classes.positives.species) == 1 for classes in datasets)
    if is_one_species and not (study.models or study.gammas or study.trees or study.subsets):
        resolved = replace(resolved, models=("reference",), gammas=None, trees=None)
    limits.FITS.check(len(datasets) * len(resolved.settings()) * (resolved.repeats or 0))
    for classes in datasets:
        describe(classes, resolved)  # fails now if a class is too small to split
        if study.tree is not None:
            with in_file(tree_file):
                study.tree.pruned(classes.positives.species)
    return [_with_checked_tree(classes, resolved) for classes in datasets], resolved


def _with_checked_tree(classes: Classes, study: Study) -> Classes:
    given = next((setting for setting in study.settings() if setting.tree == "given"), None)
    if given is None:
        return classes
    settings = study.fit_settings(given, classes.positives.species, study.seed)
    settings, notes = with_checked_tree(classes.positives, settings)
    return replace(classes, refits_tree=settings.refit_tree, tree_notes=tuple(notes))


def _whole_peaks(source: Input) -> Input:
    if isinstance(source, Source) and source.peaks and source.window is None:
        return replace(source, window=0)
    return source


def _with_negatives(study: Study, has_control: bool, datasets: int) -> Study:
    kind = study.negatives or ("control" if has_control else "shuffled")
    if not datasets:
        raise PhylomotifError("there is no input", "Give one data set or more.")
    if has_control and kind != "control":
        raise PhylomotifError(f"--negatives {kind} would ignore --control", "Give one of the two.")
    if kind == "control" and not has_control:
        raise PhylomotifError("--negatives control needs regions", "Add --control.")
    if kind == "others" and datasets < 2:
        raise PhylomotifError("--negatives others needs other data sets", "Give two or more.")
    return replace(study, negatives=kind)


def _run(
    datasets: Sequence[Classes],
    study: Study,
    workers: Workers,
    progress: Progress,
    checkpoint: Checkpoint | None = None,
) -> Evaluation:
    sizes = len(datasets), study.repeats or 0, len(study.settings())
    trials = [Trial(*numbers) for numbers in product(*map(range, sizes))]
    outcomes = {
        Trial(*key): Outcome(*value) for key, value in (checkpoint.entries if checkpoint else ())
    }
    waiting = [trial for trial in trials if trial not in outcomes]
    stage = "Fitting and testing"
    progress(stage, len(outcomes), len(trials))
    results = workers.map(partial(run_trial, datasets, study), waiting)
    for trial, outcome in zip(waiting, results, strict=True):
        outcomes[trial] = outcome
        if checkpoint is not None:
            checkpoint.append([trial, outcome])
        progress(stage, len(outcomes), len(trials))
    return tabulate(datasets, study, outcomes)


def _identity(run: Run, datasets: Sequence[Classes]) -> Mapping[str, Any]:
    """All that the results depend on. A file may move, and the number of threads may change."""
    digest = hashlib.sha256()
    for classes in datasets:
        for data in filter(None, (classes.positives, classes.negatives)):
            digest.update(ascii((classes.name, data.species, data.regions)).encode())
            digest.update(data.offsets.tobytes())
            digest.update(data.letters.tobytes())
    return {
        **{name: value for name, value in run.options.items() if name not in ("inputs", "control")},
        "input files": [file[1:] for file in run.inputs],
        "regions or species used": digest.hexdigest(),
        "version of phylomotif": run.version,
    }
