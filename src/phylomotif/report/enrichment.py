"""The page of `enrich`. The browser draws only the logos that it shows, for there are many."""

from collections import Counter, defaultdict

import numpy as np

from phylomotif.parallel import Progress, no_progress
from phylomotif.plots.logos import letter_heights
from phylomotif.report.page import Page
from phylomotif.results.enrichment import Enrichment, PositionBin


def enrichment_report(result: Enrichment, progress: Progress = no_progress) -> Page:
    progress("Drawing the report", 0, 0)
    positions = defaultdict[str, list[PositionBin]](list)
    for row in result.positions:
        positions[row.motif].append(row)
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
            {
                "logo": np.rint(logo).astype(int).tolist(),
                "positions": [(bar.sites, round(bar.expected, 1)) for bar in positions[row.motif]],
            }
            for row, logo in zip(result.motifs, heights, strict=True)
        ],
    )
