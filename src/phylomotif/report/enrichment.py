"""The page of `enrich`. The browser draws only the logos that it shows, for there are many."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from phylomotif.model.matrices import information
from phylomotif.report.page import Page
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.enrichment import Enrichment, PositionBin


def enrichment_report(result: Enrichment) -> Page:
    run, positions = result.run, defaultdict[str, list[PositionBin]](list)
    for row in result.positions:
        positions[row.motif].append(row)
    used = [region for region in result.regions if region.status == "used"]
    heights = (100 * one.matrix * information(one.matrix)[:, None] for one in result.matrices)
    return Page().finish(
        "enrich.html",
        run=run,
        subject=Path(run.inputs[0].path).name if run.inputs else "",
        result=result,
        level=SIGNIFICANCE_LEVEL,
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
