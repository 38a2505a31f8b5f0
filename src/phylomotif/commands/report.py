"""Draw the page and figures of a result from its saved files alone."""

from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.files import REPORT_FILES
from phylomotif.storage.evaluation_folder import read_evaluation
from phylomotif.storage.findings_folder import read_findings
from phylomotif.storage.output import output_folder
from phylomotif.storage.run_file import Run, read_run


def rebuild_report(folder: AnyPath, progress: Progress = no_progress) -> Path:
    """Draw the report of a result again, in place of any it has, and return the page's path."""
    folder = Path(folder)
    saved_run(folder)
    with output_folder(folder, REPORT_FILES, force=True) as staging:
        draw_report(folder, progress, staging)
    return folder / "report.html"


def draw_report(folder: Path, progress: Progress = no_progress, into: Path | None = None) -> None:
    from phylomotif.report.discovery import discovery_report  # these load matplotlib
    from phylomotif.report.evaluation import evaluation_report

    run = saved_run(folder)
    if run.command == "discover":
        files = discovery_report(read_findings(folder), run, progress)
    else:
        files = evaluation_report(read_evaluation(folder), run, progress)
    target = into or folder
    (target / "figures").mkdir(exist_ok=True)
    for name, content in files.items():
        (target / name).write_bytes(content)


def saved_run(folder: Path) -> Run:
    """The record of a result that has a report."""
    remedy = "Give the folder that discover or evaluate wrote."
    if not (folder / "run.json").is_file():
        raise PhylomotifError("there is no run.json here", remedy, folder)
    run = read_run(folder / "run.json")
    if run.command not in ("discover", "evaluate"):
        raise PhylomotifError(f"this is the result of {run.command}", remedy, folder)
    return run
