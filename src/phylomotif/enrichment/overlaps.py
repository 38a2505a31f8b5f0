"""Motifs that are enriched only because they match a part of a better motif's sites."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.enrichment.weighing import Scorer
from phylomotif.results.sites import MotifSites

_MOST_CHECKED, _MOSTLY = 50, 0.5
_ENOUGH = 10.0  # nats; with so much left, a motif has sites of its own as well


def overlaps(
    motifs: Sequence[MotifSites], evidence: Sequence[float], scorer: Scorer, alignments: Alignments
) -> dict[str, dict[str, Any]]:
    """Of motifs with the best first, and their evidence against the background.

    For each that is due to a better one, the last two columns of its row.
    """
    found = {}
    owners, hidden = np.full(alignments.column_count, -1, np.int16), scorer
    for index, (name, matrix, sites) in enumerate(motifs[:_MOST_CHECKED]):
        columns = sites.columns(alignments, np.arange(len(matrix)))
        under = owners[columns]
        left = hidden.weigh([matrix])[0].evidence / evidence[index] if (under >= 0).any() else 1.0
        if left < min(_MOSTLY, _ENOUGH / evidence[index]):
            better = motifs[int(np.bincount(under[under >= 0]).argmax())]
            found[name] = {"overlaps": better.name, "overlap_share": min(1 - left, 1.0)}
        else:
            owners[columns[under < 0]] = index
            hidden = scorer.without(owners >= 0)
    return found
