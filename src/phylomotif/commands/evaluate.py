"""`evaluate`: compare models by repeated splits into training and test regions."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, TypeVar, cast

from phylomotif import limits
from phylomotif.commands.arguments import AnyTree, note, tree_file, tree_from, with_named_tree
from phylomotif.commands.job import Output, files_of, origin, started
from phylomotif.errors import PhylomotifError, in_file, keywords
from phylomotif.evaluation.splits import Classes
from phylomotif.evaluation.study import NegativeKind, Protocol, Study, TreeKind
from phylomotif.evaluation.tables import describe, tabulate
from phylomotif.evaluation.trial import Outcome, Trial, run_trial
from phylomotif.fitting.tree_check import with_checked_tree
from phylomotif.formats.entries import distinct_names
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.preparation import prepare
from phylomotif.inputs.reading import (
    NO_CONTROL,
    Control,
    Input,
    as_source,
    options_of,
    read_datasets,
)
from phylomotif.inputs.relatives.account import relative_rows
from phylomotif.inputs.source import Source
from phylomotif.inputs.summary import summary_lines
from phylomotif.model.settings import ModelName
from phylomotif.parallel import Progress, Workers, no_progress
from phylomotif.results.evaluation import MEAN, EvaluationResult, RepeatRow
from phylomotif.results.run import Run
from phylomotif.storage.checkpoint import CHECKPOINT_FILE, Checkpoint
from phylomotif.storage.evaluation_folder import EVALUATION

_Item = TypeVar("_Item")


@keywords(model="models", gamma="gammas", order="orders", subset="subsets")
def evaluate(
    *datasets: Input,
    names: Sequence[str] | None = None,
    control: Control | None = None,
    protocol: Protocol | None = None,
    models: Sequence[ModelName] | None = None,
    gammas: Sequence[float] | None = None,
    orders: Sequence[int] | None = None,
    trees: Sequence[TreeKind] | None = None,
    subsets: Sequence[Sequence[str]] = (),
    tree: AnyTree | None = None,
    gamma_lengths: bool = False,
    flank_order: int | None = None,
    width: int | None = None,
    restarts: int | None = None,
    both_strands: bool = True,
    negatives: NegativeKind | None = None,
    complete: bool = False,
    repeats: int | None = None,
    train: int | float | None = None,
    test: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    output: AnyPath | None = None,
    force: bool = False,
    report: bool = True,
) -> EvaluationResult:
    """Compare models on each data set, by repeated splits into training and test regions.

    With an `output`, each fit is saved as it ends, and the same call takes up a study cut short.
    """
    study = Study(
        protocol=protocol, models=_listed(models), gammas=_listed(gammas), orders=_listed(orders),
        trees=_listed(trees), subsets=subsets, tree=tree_from(tree), gamma_lengths=gamma_lengths,
        flank_order=flank_order, width=width, restarts=restarts, both_strands=both_strands,
        negatives=negatives, complete=complete, repeats=repeats, train=train, test=test, seed=seed,
    )  # fmt: skip
    files = files_of(*datasets, control=control, tree=tree)
    target = Output(output, force, EVALUATION, report)
    with started(target, files, threads, scheduler, progress) as job:
        if len({options_of(one).maf for one in datasets}) == 1:
            study = with_named_tree(study, datasets[0])
        prepared, study = read_study(datasets, study, control, names, progress, tree_file(tree))
        inputs = list(map(options_of, datasets))
        job.relatives = relative_rows(prepared[0].positives) if len(prepared) == 1 else ()
        run = job.record(names=names, control=origin(control), **vars(study), inputs=inputs)
        checkpoint = None
        if output is not None:
            checkpoint = Checkpoint(Path(output, CHECKPOINT_FILE), _identity(run, prepared), force)
        _announce(prepared, study, len(checkpoint.entries) if checkpoint else 0)
        result = replace(_run(prepared, study, job.workers, progress, checkpoint), run=run)
        job.keep(result, run)
    if output is not None:
        Path(output, CHECKPOINT_FILE).unlink(missing_ok=True)
    return result


def _listed(given: Sequence[_Item] | None) -> Sequence[_Item] | None:
    """One value stands for a list of one."""
    return cast(list[_Item], [given]) if isinstance(given, str | int | float) else given


def _announce(datasets: Sequence[Classes], study: Study, saved: int) -> None:
    for classes in datasets:
        about = summary_lines(classes.positives, classes.name)
        if classes.negatives is not None:
            about += summary_lines(classes.negatives, "Negatives")[:1]
        note(*(about if len(datasets) <= 3 else about[:1]))
    if study.negatives == "shuffled":
        note("Negatives are the same regions with their columns shuffled.")
    if study.tree is not None and not study.uses_given_tree:
        note("None of these models has a tree, so the given one only names the species.")
    settings, repeats = len(study.settings()), study.repeats or 0
    note(
        f"{len(datasets) * settings * repeats:,} fits (data sets × settings × repeats: "
        f"{len(datasets)} × {settings} × {repeats})."
        + (f" Resuming after the {saved:,} that are saved." if saved else "")
    )


def read_study(
    inputs: Sequence[Input],
    study: Study,
    control: Control | None = None,
    names: Sequence[str] | None = None,
    progress: Progress = no_progress,
    tree_path: Path | None = None,
) -> tuple[list[Classes], Study]:
    """The prepared data sets, and the study with nothing left open."""
    resolved = study.resolved()
    inputs = list(map(as_source, inputs))
    if study.protocol == "dependencies":
        inputs = [_whole_peaks(source) for source in inputs]
    sources = list(map(options_of, inputs))
    if study.protocol == "dependencies" and control is None and study.negatives is None:
        control = (
            "between" if all(source.has_genome and source.peaks for source in sources) else None
        )
    other_genes = study.negatives in (None, "control") and all(source.genes for source in sources)
    if control is None and not other_genes:
        control = NO_CONTROL
    has_control = not (isinstance(control, str) and control == NO_CONTROL)
    resolved = _with_negatives(resolved, has_control, len(inputs))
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
            with in_file(tree_path):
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
    checkpoint: Checkpoint | None,
) -> EvaluationResult:
    sizes = len(datasets), study.repeats or 0, len(study.settings())
    trials = [Trial(*numbers) for numbers in product(*map(range, sizes))]
    saved = checkpoint.entries if checkpoint else ()
    outcomes = {Trial(*key): Outcome(RepeatRow(*row), *rest) for key, (row, *rest) in saved}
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
