"""The page of `discover`."""

from dataclasses import replace

import numpy as np

from phylomotif.parallel import Progress
from phylomotif.plots.ages import MOST_LEAVES
from phylomotif.plots.logos import logo_figure
from phylomotif.plots.style import report_style
from phylomotif.report.account import account_of
from phylomotif.report.conditions import ConditionView
from phylomotif.report.holders import Holders
from phylomotif.report.motif import motif_figures
from phylomotif.report.page import Page, fill
from phylomotif.report.tables import most_rows
from phylomotif.results.discovery import Discovery
from phylomotif.results.discovery_hints import hints


def discovery_report(discovery: Discovery, progress: Progress, figures: int) -> Page:
    page, holders, motifs = Page(), Holders(discovery), list[object]()
    for row, motif in zip(discovery.motifs, discovery.model.motifs, strict=True):
        progress("Drawing the report", len(motifs), len(discovery.motifs))
        is_drawn = len(motifs) < figures
        section = {
            "row": row,
            "logo": page.add(motif.name, "logo", logo_figure(motif.matrix)),
            "matches": [match for match in discovery.matches if match.motif == motif.name],
            "table": holders.table(motif.name, most_rows(is_drawn, len(discovery.motifs))),
            "figures": motif_figures(page, discovery, motif, holders) if is_drawn else {},
        }
        motifs.append(section)
    lengths = [region.length or 0 for region in discovery.regions if region.status == "used"]
    return page.finish(
        "discover.html",
        discovery.run,
        by=_condition_view(discovery),
        most_leaves=MOST_LEAVES,
        motifs=motifs,
        figures=figures,
        holders=holders,
        has_control=_has_control(discovery),
        spacing=discovery.spacing,
        hints=hints(discovery),
        used=len(lengths),
        median_length=int(np.median(lengths)),
        account=account_of(discovery.run, discovery.regions, discovery.species),
        species=discovery.model.background.species,
        species_rows=[row for row in discovery.species if row.status == "used"],
    )


def _condition_view(discovery: Discovery) -> ConditionView | None:
    if discovery.by_condition is None:
        return None
    labels = {row.motif: row.motif for row in discovery.motifs}
    labels |= {m.motif: f"{m.motif} ({m.name or m.known})" for m in reversed(discovery.matches)}
    return ConditionView(replace(discovery.by_condition, run=discovery.run), labels)


def _has_control(discovery: Discovery) -> bool:
    """Up to release 0.2.0, run.json did not count the control's regions."""
    compared = any(row.control_auroc is not None for row in discovery.motifs)
    return bool(discovery.run.options.get("control_regions", compared))


def notebook_summary(discovery: Discovery) -> str:
    with report_style():
        logos = [Page().add(m.name, "logo", logo_figure(m.matrix)) for m in discovery.model.motifs]
    return fill("notebook.html", motifs=zip(discovery.motifs, logos, strict=True))
