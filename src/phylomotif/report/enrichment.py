"""The page of `enrich`. The browser draws only the logos that it shows, for there are many."""

from collections import Counter

import numpy as np

from phylomotif.arrays import grouped
from phylomotif.parallel import Progress
from phylomotif.plots.logos import letter_heights
from phylomotif.report.page import Page
from phylomotif.results.enrichment import Enrichment


def enrichment_report(result: Enrichment, progress: Progress) -> Page:
    progress("Drawing the report", 0, 0)
    bars = grouped((b.motif, (b.sites, round(b.expected, 1))) for b in result.positions)
    used = [region for region in result.regions if region.status == "used"]
    heights = (100 * letter_heights(one.matrix) for one in result.matrices)
    return Page().finish(
        "enrich.html",
        result.run,
        result=result,
        used=len(used),
        dropped=Counter(region.reason for region in result.regions if region.status != "used"),
        centre="summit" if any(region.summit is not None for region in used) else "middle",
        reach=result.positions[0].start if result.positions else 0,
        labels={row.motif: row.name or row.motif for row in result.motifs},
        group_sizes=Counter(row.group for row in result.motifs if row.is_significant),
        drawings=[
            {"logo": np.rint(logo).astype(int).tolist(), "positions": bars.get(row.motif, [])}
            for row, logo in zip(result.motifs, heights, strict=True)
        ],
    )
