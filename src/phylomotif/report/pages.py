"""Each command's page. Its module is imported only to draw, since it loads Jinja and the fonts."""

from pathlib import Path
from pkgutil import resolve_name

from phylomotif.parallel import Progress

_PAGES = {
    "discover": "phylomotif.report.discovery:discovery_report",
    "enrich": "phylomotif.report.enrichment:enrichment_report",
    "evaluate": "phylomotif.report.evaluation:evaluation_report",
    "history": "phylomotif.report.history:history_report",
}


def draw_report(command: str, result: object, folder: Path, progress: Progress) -> None:
    resolve_name(_PAGES[command])(result, progress).write(folder)
