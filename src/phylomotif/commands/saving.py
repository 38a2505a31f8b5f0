"""`save` and `load`: results to and from the files that the commands write."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from phylomotif.commands.job import Output, started
from phylomotif.errors import PhylomotifError, keywords
from phylomotif.formats.hits import write_hits
from phylomotif.formats.model_file import write_model
from phylomotif.formats.newick import write_tree
from phylomotif.formats.text import AnyPath
from phylomotif.model.parameters import Model
from phylomotif.report.drawing import (
    DiscoveryResult,
    EnrichmentResult,
    FootprintResult,
    HistoryResult,
)
from phylomotif.results.conditions import ByCondition
from phylomotif.results.discovery import Discovery
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.evaluation import EvaluationResult
from phylomotif.results.footprints import Footprinting
from phylomotif.results.history import History
from phylomotif.results.hits import Scan
from phylomotif.simulation.recipe import Simulation
from phylomotif.storage.condition_folder import ENRICHMENT_BY_CONDITION, read_by_condition
from phylomotif.storage.discovery_folder import DISCOVERY
from phylomotif.storage.enrichment_folder import ENRICHMENT
from phylomotif.storage.evaluation_folder import EVALUATION
from phylomotif.storage.footprint_folder import FOOTPRINT
from phylomotif.storage.history_folder import HISTORY
from phylomotif.storage.output import output_file
from phylomotif.storage.result_folder import RECORD
from phylomotif.storage.run_file import read_run, record_run
from phylomotif.storage.simulation_folder import SIMULATION
from phylomotif.tree import Tree


def _write_scan(path: Path, scan: Scan) -> None:
    genes = None if scan.site_genes is None else dict(zip(scan.sites, scan.site_genes, strict=True))
    write_hits(path, scan.sites, gene_of=None if genes is None else genes.__getitem__)


_FILES: dict[type, Callable[..., None]] = {Scan: _write_scan, Model: write_model, Tree: write_tree}
_InFolder = (
    ByCondition | Discovery | Enrichment | EvaluationResult | Footprinting | History | Simulation
)
_FOLDERS = {
    ByCondition: ENRICHMENT_BY_CONDITION,
    Discovery: DISCOVERY,
    Enrichment: ENRICHMENT,
    EvaluationResult: EVALUATION,
    Footprinting: FOOTPRINT,
    History: HISTORY,
    Simulation: SIMULATION,
}


@keywords(output="path")
def save(
    result: _InFolder | Scan | Model | Tree,
    path: AnyPath,
    *,
    report: bool = True,
    force: bool = False,
) -> None:
    """Write what the command would: a folder or, for a scan, a model or a tree, a file."""
    if type(result) in _FILES:
        with output_file(path, force) as file:
            _FILES[type(result)](file, result)
    elif folder := next((f for kind, f in _FOLDERS.items() if isinstance(result, kind)), None):
        run = getattr(result, "run", None) or record_run(folder.command, {})
        files = [Path(file.path) for file in run.inputs]
        with started(Output(path, force, folder, report), files) as job:
            job.keep(result, run)
    else:
        remedy = "Give a result, a model or a tree."
        raise PhylomotifError(f"cannot save a {type(result).__name__}", remedy)


def load(
    folder: AnyPath,
) -> (
    ByCondition
    | DiscoveryResult
    | EnrichmentResult
    | EvaluationResult
    | FootprintResult
    | HistoryResult
):
    """Read a folder of `discover`, `enrich`, `footprint`, `history`, `evaluate` or `save`."""
    path = Path(folder)
    remedy = "Give the folder that discover, enrich, footprint, history or evaluate wrote."
    if not (path / RECORD).is_file():
        raise PhylomotifError("there is no run.json here", remedy, folder)
    run = read_run(path / RECORD)
    if not (read := {kind.command: kind.read for kind in _FOLDERS.values()}.get(run.command)):
        raise PhylomotifError(f"this is the result of {run.command}", remedy, folder)
    if run.command == ENRICHMENT.command and (path / "condition_sizes.tsv").is_file():
        read = read_by_condition
    result = replace(read(path), run=run)
    if isinstance(result, Discovery):
        return DiscoveryResult(**vars(result))
    if isinstance(result, Enrichment):
        return EnrichmentResult(**vars(result))
    if isinstance(result, Footprinting):
        return FootprintResult(**vars(result))
    return HistoryResult(**vars(result)) if isinstance(result, History) else result
