"""One function a command. Keywords are its options, and None leaves a choice to the data.

Alignments may be given as `read_alignments` returns them, or as anything that it takes: a path,
`{region: {species: row}}`, plain sequences, or Biopython's alignments. Nothing is printed; pass
`progress(stage, done, total)` to follow a long call.
"""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from phylomotif.api.results import DiscoveryResult, EvaluationResult
from phylomotif.arrays import Floats
from phylomotif.cluster import open_workers
from phylomotif.commands import discover as discovering
from phylomotif.commands import evaluate as evaluating
from phylomotif.commands import scan as scanning
from phylomotif.commands import score as scoring
from phylomotif.commands.tree import read_for_tree
from phylomotif.evaluation.study import NegativeKind, Protocol, Study, TreeKind
from phylomotif.fitting import background
from phylomotif.formats.newick import format_tree, parse_tree, read_tree
from phylomotif.formats.text import AnyPath
from phylomotif.inputs.motifs import Motifs, Wanted, motif_file
from phylomotif.inputs.reading import Control, Input, control_files, options_of
from phylomotif.model.parameters import Model
from phylomotif.model.settings import ModelName, Settings
from phylomotif.parallel import Progress, local_workers, no_progress
from phylomotif.results.findings import findings_of
from phylomotif.results.hits import Scan
from phylomotif.simulation import recipe
from phylomotif.storage.run_file import Run, record_run
from phylomotif.tree import Tree

AnyTree = Tree | AnyPath
"""A tree, its file, or its Newick text."""


def discover(
    alignments: Input,
    *,
    control: Control | None = None,
    tree: AnyTree | None = None,
    known: Motifs | None = None,
    motifs: int | None = None,
    width: int | None = None,
    order: int | None = None,
    start: Motifs | None = None,
    restarts: int | None = None,
    centring: bool = True,
    model: ModelName = "turnover",
    gamma: float | None = None,
    gamma_lengths: bool = False,
    refit_tree: bool = False,
    flank_order: int | None = None,
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> DiscoveryResult:
    """Find motifs. `known` only names them, after those of a file or of "jaspar"."""
    motifs = discovering.motif_count(motifs, start)
    settings = Settings(**_options(Settings, locals()))
    with local_workers(threads) as workers:
        found = discovering.discover(
            alignments, settings, control=control, start=start, known=known, workers=workers,
            progress=progress,
        )  # fmt: skip
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    motif_files = [motif_file(given) for given in (start, known) if given is not None]
    options = {
        **vars(settings),
        "flank_order": found.model.background.order,
        "fitted_regions": found.fitted_regions,
    }
    given = {"control": control, "start": start, "known": known}
    run = _record("discover", options, given, [alignments], motif_files)
    return DiscoveryResult(**vars(findings_of(found)), run=run)


def score(
    model: DiscoveryResult | Model | AnyPath,
    alignments: Input,
    *,
    motif: str | int | None = None,
    anywhere: bool = False,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> tuple[scoring.RegionScore, ...]:
    """One log likelihood ratio a region, for the first motif or that of this name or index."""
    with local_workers(threads) as workers:
        return scoring.score(
            model, alignments, motif=motif, anywhere=anywhere, workers=workers, progress=progress
        ).rows


def scan(
    motifs: Motifs,
    alignments: Input,
    *,
    p_value: float = 1e-4,
    q_value: float = 1.0,
    wanted: Wanted = (),
    refit_flank: bool = False,
    tree: AnyTree | None = None,
    model: ModelName | None = None,
    gamma: float | None = None,
    gamma_lengths: bool = False,
    refit_tree: bool = False,
    flank_order: int | None = None,
    both_strands: bool = True,
    seed: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> Scan:
    """Every site of fitted or database motifs, or of those among them that are `wanted`."""
    names_model, model = model is not None, model or Settings.model
    settings = Settings(**_options(Settings, locals(), but="motifs"))
    options = scanning.ScanOptions(p_value, q_value, wanted, refit_flank, settings, names_model)
    with open_workers(threads, scheduler, progress) as workers:
        return scanning.scan(motifs, alignments, options, workers=workers, progress=progress)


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
) -> EvaluationResult:
    """Compare models on each data set, by repeated splits into training and test regions."""
    options = _options(Study, locals())
    for name in ("models", "gammas", "orders", "trees"):
        if isinstance(options[name], str | int | float):  # a list of one, as on the command line
            options[name] = [options[name]]
    study = Study(**options)
    with open_workers(threads, scheduler, progress) as workers:
        evaluation = evaluating.evaluate(
            datasets, study, control, names=names, workers=workers, progress=progress
        )
    run = _record("evaluate", vars(study.resolved()), {"control": control}, datasets)
    return EvaluationResult(**vars(evaluation), run=run)


def fit_tree(alignments: Input, *, tree: AnyTree | None = None) -> Tree:
    """Branch lengths in substitutions per site, on the shape of `tree` or on an estimated one."""
    shape = _tree(tree)
    return background.fit_tree(read_for_tree(alignments, shape), shape)


def simulate(
    *,
    example: bool = False,
    from_model: DiscoveryResult | Model | None = None,
    tree: AnyTree | None = None,
    gamma_lengths: bool = False,
    reference: str | None = None,
    leaves: int | None = None,
    gamma: float | None = None,
    motif: Floats | None = None,
    width: int | None = None,
    order: int | None = None,
    flank_order: int | None = None,
    gc: float | None = None,
    flank_rates: Sequence[float] | None = None,
    site_rate: float | None = None,
    ages: Sequence[float] | None = None,
    site_probability: float | None = None,
    both_strands: bool | None = None,
    kappa: float = 1.0,
    beta: Sequence[float] | None = None,
    missing: float | None = None,
    positives: int | None = None,
    negatives: int | None = None,
    length: int | None = None,
    seed: int = 1,
) -> recipe.Simulation:
    """Alignments with known sites. `motif` is an array of [position, base] probabilities."""
    if isinstance(from_model, DiscoveryResult):
        from_model = from_model.model
    return recipe.simulate(recipe.Recipe(**_options(recipe.Recipe, locals())))


def _options(kind: type, arguments: Mapping[str, Any], but: str = "") -> dict[str, Any]:
    """Those of a function's arguments that are fields of the dataclass, with the tree read."""
    names = {field.name for field in fields(kind)} - {but}
    options = {name: value for name, value in arguments.items() if name in names}
    return options | {"tree": _tree(options["tree"])}


def _tree(tree: AnyTree | None) -> Tree | None:
    if tree is None or isinstance(tree, Tree):
        return tree
    return (
        parse_tree(tree) if isinstance(tree, str) and tree.lstrip()[:1] == "(" else read_tree(tree)
    )


def _record(
    command: str,
    options: Mapping[str, Any],
    given: Mapping[str, Any],
    inputs: Iterable[Input],
    other_files: Iterable[Path | None] = (),
) -> Run:
    """What is `given` in memory is noted as such; files get their checksums."""
    files = [file for source in inputs for file in options_of(source).files]
    noted = {
        name: value if isinstance(value, str | os.PathLike | None) else "in memory"
        for name, value in given.items()
    }
    tree = options["tree"] and format_tree(options["tree"])
    everything = [*files, *control_files(given["control"]), *other_files]
    return record_run(command, {**options, "tree": tree, **noted}, everything)
