"""The page of `discover`."""

from collections.abc import Sequence

import numpy as np

from phylomotif.alignment import names_by_reason
from phylomotif.errors import listing
from phylomotif.parallel import Progress
from phylomotif.plots.ages import MOST_LEAVES
from phylomotif.plots.logos import logo_figure
from phylomotif.report.motif import motif_section
from phylomotif.report.page import Page, fill
from phylomotif.results.discovery import Discovery, RegionRow
from phylomotif.results.discovery_hints import hints


def discovery_report(discovery: Discovery, progress: Progress) -> Page:
    page, motifs = Page(), []
    for index in range(len(discovery.motifs)):
        progress("Drawing the report", index, len(discovery.motifs))
        motifs.append(motif_section(page, discovery, index))
    return page.finish(
        "discover.html",
        discovery.run,
        most_leaves=MOST_LEAVES,
        motifs=motifs,
        spacing=discovery.spacing,
        hints=hints(discovery),
        regions=_account(discovery.regions),
        species=discovery.model.background.species,
        species_rows=discovery.species,
        dropped_species=sum(row.status != "used" for row in discovery.species),
    )


def notebook_summary(discovery: Discovery) -> str:
    logos = [Page().add(m.name, "logo", logo_figure(m.matrix)) for m in discovery.model.motifs]
    motifs = zip(discovery.motifs, logos, strict=True)
    return fill("notebook.html", motifs=motifs)


def _account(regions: Sequence[RegionRow]) -> dict[str, object]:
    used = [region for region in regions if region.status == "used"]
    reasons = names_by_reason((row.region, row.reason) for row in regions if row.status != "used")
    return {
        "used": len(used),
        "dropped": len(regions) - len(used),
        "median_length": int(np.median([region.length or 0 for region in used])),
        "reasons": [(len(names), reason, listing(names, 3)) for reason, names in reasons],
    }
