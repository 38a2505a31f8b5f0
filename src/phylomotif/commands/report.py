"""`report`: load a result from its saved files alone, and draw its page and figures."""

from dataclasses import replace
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.drawing import DiscoveryResult
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.evaluation import EvaluationResult
from phylomotif.results.history import History
from phylomotif.storage.discovery_folder import read_discovery
from phylomotif.storage.enrichment_folder import read_enrichment
from phylomotif.storage.evaluation_folder import read_evaluation
from phylomotif.storage.history_folder import read_history
from phylomotif.storage.result_folder import PAGE, RECORD, result_folder
from phylomotif.storage.run_file import read_run

Result = DiscoveryResult | Enrichment | EvaluationResult | History


def load(folder: AnyPath) -> Result:
    """Read a folder that `discover`, `enrich`, `history`, `evaluate` or `save` wrote."""
    path, remedy = Path(folder), "Give the folder that discover, enrich, history or evaluate wrote."
    if not (path / RECORD).is_file():
        raise PhylomotifError("there is no run.json here", remedy, folder)
    run = read_run(path / RECORD)
    if run.command == "discover":
        return DiscoveryResult(**vars(replace(read_discovery(path), run=run)))
    if run.command == "enrich":
        return replace(read_enrichment(path), run=run)
    if run.command == "evaluate":
        return replace(read_evaluation(path), run=run)
    if run.command == "history":
        return replace(read_history(path), run=run)
    raise PhylomotifError(f"this is the result of {run.command}", remedy, folder)


def redraw(folder: AnyPath, *, progress: Progress = no_progress) -> Path:
    """Draw the report of a saved result, in place of any it has, and return the page's path."""
    result = load(folder)
    with result_folder(folder, result.run.command, [PAGE], force=True, keep_tables=True) as staging:
        draw_report(result, staging, progress)
    return Path(folder, PAGE)


def draw_report(result: Result, folder: Path, progress: Progress) -> None:
    from phylomotif.report.discovery import discovery_report  # these load Jinja and the fonts
    from phylomotif.report.enrichment import enrichment_report
    from phylomotif.report.evaluation import evaluation_report
    from phylomotif.report.history import history_report

    if isinstance(result, DiscoveryResult):
        discovery_report(result, progress).write(folder)
    elif isinstance(result, Enrichment):
        enrichment_report(result).write(folder)
    elif isinstance(result, History):
        history_report(result, progress).write(folder)
    else:
        evaluation_report(result, progress).write(folder)
