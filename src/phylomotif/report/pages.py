"""Each command's page. Its module is imported only to draw, since it loads Jinja and matplotlib."""

from pathlib import Path
from pkgutil import resolve_name

from phylomotif.parallel import Progress
from phylomotif.results.conditions import ByCondition

FIGURES = 5
"""For how many motifs, or data sets, all figures are drawn."""

_PAGES = {
    "discover": "phylomotif.report.discovery:discovery_report",
    "enrich": "phylomotif.report.enrichment:enrichment_report",
    "enrich --by": "phylomotif.report.conditions:conditions_report",
    "evaluate": "phylomotif.report.evaluation:evaluation_report",
    "footprint": "phylomotif.report.footprint:footprint_report",
    "history": "phylomotif.report.history:history_report",
}


def draw_report(
    command: str, result: object, folder: Path, progress: Progress, figures: int = FIGURES
) -> None:
    from phylomotif.plots.style import report_style

    command += " --by" * isinstance(result, ByCondition)
    with report_style():
        resolve_name(_PAGES[command])(result, progress, figures).write(folder)
