"""`save`. The commands write their folders through the same code."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from phylomotif.commands.report import draw_report, load
from phylomotif.errors import PhylomotifError, keywords
from phylomotif.formats.hits import write_hits
from phylomotif.formats.model_file import write_model
from phylomotif.formats.newick import write_tree
from phylomotif.formats.text import AnyPath
from phylomotif.model.parameters import Model
from phylomotif.parallel import Progress, no_progress
from phylomotif.results.discovery import Discovery
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.evaluation import EvaluationResult
from phylomotif.results.history import History
from phylomotif.results.hits import Scan
from phylomotif.results.run import Run
from phylomotif.simulation.recipe import Simulation
from phylomotif.storage.discovery_folder import DISCOVERY_FILES, write_discovery
from phylomotif.storage.enrichment_folder import ENRICHMENT_FILES, write_enrichment
from phylomotif.storage.evaluation_folder import EVALUATION_FILES, write_evaluation
from phylomotif.storage.history_folder import HISTORY_FILES, write_history
from phylomotif.storage.output import files_in, output_file
from phylomotif.storage.result_folder import PAGE, RECORD, result_folder
from phylomotif.storage.run_file import record_run, write_run
from phylomotif.storage.simulation_folder import SIMULATION_FILES, write_simulation
from phylomotif.tree import Tree

_Writer = Callable[[Path, Any], None]
FolderKind = tuple[str, tuple[str, ...], _Writer]
"""A command, the files that it always writes, and the function that writes its result."""

DISCOVERY: FolderKind = ("discover", DISCOVERY_FILES, write_discovery)
ENRICHMENT: FolderKind = ("enrich", ENRICHMENT_FILES, write_enrichment)
EVALUATION: FolderKind = ("evaluate", EVALUATION_FILES, write_evaluation)
HISTORY: FolderKind = ("history", HISTORY_FILES, write_history)
SIMULATION: FolderKind = ("simulate", SIMULATION_FILES, write_simulation)


def _write_scan(path: Path, scan: Scan) -> None:
    genes = None if scan.site_genes is None else dict(zip(scan.sites, scan.site_genes, strict=True))
    write_hits(path, scan.sites, gene_of=None if genes is None else genes.__getitem__)


_FILES: dict[type, _Writer] = {
    Scan: _write_scan,
    Model: write_model,
    Tree: write_tree,
}


@contextmanager
def saving(
    kind: FolderKind,
    output: AnyPath | None,
    force: bool,
    inputs: Iterable[AnyPath] = (),
    report: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Callable[[Any, Run], None]]:
    """Claim the folder, if one is given, before the work. Yield the function that fills it."""
    if output is None:
        yield lambda result, run: None
        return
    command, names, write = kind
    with result_folder(output, command, [*names, *[PAGE] * report], force, inputs) as folder:

        def keep(result: Any, run: Run) -> None:
            write(folder, result)
            write_run(folder / RECORD, run, files_in(folder))
            if report:  # from the files, so that `redraw` gives the same page
                draw_report(load(folder), folder, progress)

        yield keep


@keywords(output="path")
def save(
    result: Discovery | Enrichment | EvaluationResult | History | Simulation | Scan | Model | Tree,
    path: AnyPath,
    *,
    report: bool = True,
    force: bool = False,
) -> None:
    """Write what the command would: a folder or, for a scan, a model or a tree, a file."""
    if isinstance(result, Discovery | Enrichment | EvaluationResult | History):
        kinds = {
            Discovery: DISCOVERY,
            Enrichment: ENRICHMENT,
            EvaluationResult: EVALUATION,
            History: HISTORY,
        }
        kind = next(kind for base, kind in kinds.items() if isinstance(result, base))
        with saving(kind, path, force, [file.path for file in result.run.inputs], report) as keep:
            keep(result, result.run)
    elif isinstance(result, Simulation):
        with saving(SIMULATION, path, force) as keep:
            keep(result, record_run("simulate", {}))
    elif type(result) in _FILES:
        with output_file(path, force) as file:
            _FILES[type(result)](file, result)
    else:
        remedy = "Give a result, a model or a tree."
        raise PhylomotifError(f"cannot save a {type(result).__name__}", remedy)
