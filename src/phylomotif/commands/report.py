"""`report`: load a result from its saved files alone, and draw its page and figures."""

from pathlib import Path

from phylomotif.commands.saving import load
from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import AnyPath
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.pages import FIGURES, draw_report
from phylomotif.storage.result_folder import PAGE, result_folder


def redraw(folder: AnyPath, *, figures: int = FIGURES, progress: Progress = no_progress) -> Path:
    """Draw the report of a saved result, in place of any it has, and return the page's path.

    Every motif gets its logo, and the first so many their other `figures`.
    """
    if figures < 0:
        raise PhylomotifError(f"--figures is {figures}", "Give 0 or more.")
    result = load(folder)
    with result_folder(folder, result.run.command, [PAGE], force=True, keep_tables=True) as staging:
        draw_report(result.run.command, result, staging, progress, figures)
    return Path(folder, PAGE)
