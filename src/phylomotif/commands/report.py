"""`report`: load a result from its saved files alone, and draw its page and figures."""

from pathlib import Path

from phylomotif.commands.saving import load
from phylomotif.formats.text import AnyPath
from phylomotif.parallel import Progress, no_progress
from phylomotif.report.pages import draw_report
from phylomotif.storage.result_folder import PAGE, result_folder


def redraw(folder: AnyPath, *, progress: Progress = no_progress) -> Path:
    """Draw the report of a saved result, in place of any it has, and return the page's path."""
    result = load(folder)
    with result_folder(folder, result.run.command, [PAGE], force=True, keep_tables=True) as staging:
        draw_report(result.run.command, result, staging, progress)
    return Path(folder, PAGE)
