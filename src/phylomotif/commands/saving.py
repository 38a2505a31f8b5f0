"""Save what `discover` found, with its report."""

from pathlib import Path

from phylomotif.commands.report import draw_report
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.files import REPORT_FILES
from phylomotif.results.findings import Findings
from phylomotif.storage.findings_folder import FINDINGS_FILES, write_findings
from phylomotif.storage.run_file import Run, write_run

DISCOVERY_FILES = (*FINDINGS_FILES, *REPORT_FILES)


def save_findings(
    findings: Findings,
    folder: Path,
    run: Run,
    report: bool = True,
    progress: Progress = no_progress,
) -> None:
    """Fill a folder that was staged for DISCOVERY_FILES."""
    write_findings(folder, findings)
    write_run(folder / "run.json", run)
    if report:
        draw_report(folder, progress)
