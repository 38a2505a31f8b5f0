"""Which regions hold which motifs' sites."""

from collections.abc import Sequence

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.results.arrangement import RegionMotif
from phylomotif.results.discovery import RegionRow
from phylomotif.results.sites import MotifSites


def region_rows(alignments: Alignments, motifs: Sequence[MotifSites]) -> tuple[RegionRow, ...]:
    sites = np.zeros(len(alignments), int)
    for motif in motifs:
        sites += np.bincount(motif.sites.regions, minlength=len(alignments))
    counts = np.column_stack([alignments.lengths, (alignments.known_bases > 0).sum(axis=1), sites])
    used = [
        RegionRow(name, "used", "", length, species, found, summit, *(locus or ()))
        for (name, locus, summit, _), (length, species, found) in zip(
            alignments.regions, counts.tolist(), strict=True
        )
    ]
    return (*used, *(RegionRow(name, "dropped", reason) for name, reason in alignments.dropped))


def region_motifs(motifs: Sequence[MotifSites], alignments: Alignments) -> tuple[RegionMotif, ...]:
    """By motif, and then in the order of the regions."""
    rows: list[RegionMotif] = []
    names = [region.name for region in alignments.regions]
    for name, _, sites in motifs:
        order = np.lexsort((-sites.scores, sites.regions))
        _, firsts, counts = np.unique(sites.regions[order], return_index=True, return_counts=True)
        best = zip(*(a[order[firsts]].tolist() for a in sites[:5]), counts.tolist(), strict=True)
        rows += (
            RegionMotif(names[r], name, count, score, start, end, "+-"[reverse], r + 1)
            for r, start, end, reverse, score, count in best
        )
    return tuple(rows)
