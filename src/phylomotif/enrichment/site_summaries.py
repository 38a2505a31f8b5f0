"""Where a motif's sites lie about the summit, and how well other species keep them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Floats
from phylomotif.likelihood.placement import summits
from phylomotif.model.matrices import information
from phylomotif.results.enrichment import PositionBin
from phylomotif.results.sites import MotifSites, Sites

_BINS_A_SIDE = 10


class Identities:
    def __init__(self, alignments: Alignments) -> None:
        reference, self._alignments = encode(alignments.letters[0]), alignments
        # [(equal, aligned), column] counts of other species
        self._columns = np.zeros((2, alignments.column_count), np.uint16)
        for row in map(encode, alignments.letters[1:]):
            self._columns += np.stack([row == reference, row != MISSING]) & (reference != MISSING)
        self._regions = np.array([alignments.sum_by_region(row) for row in self._columns])

    def at(self, sites: Sites, matrix: Floats) -> tuple[float | None, float | None]:
        """At the sites, with positions weighed by their information; and over their regions."""
        equal, aligned = self._regions[:, sites.regions].sum(axis=1)
        if not aligned:
            return None, None
        columns = sites.columns(self._alignments, np.arange(len(matrix)))
        kept, seen = self._columns[:, columns].sum(axis=1) @ information(matrix)
        return float(kept / seen) if seen > 0 else None, float(equal / aligned)


class Positions:
    """Bins that reach the ends of most regions. The middle one is centred on the summit."""

    def __init__(self, alignments: Alignments) -> None:
        self._before = summits(alignments) - alignments.offsets[:-1]
        self._after = alignments.lengths - self._before
        reach = np.quantile(np.maximum(self._before, self._after), 0.9)
        step = int(np.ceil(reach / (_BINS_A_SIDE + 0.5)))
        self._edges = step * np.arange(-_BINS_A_SIDE, _BINS_A_SIDE + 2) - step // 2

    def of(self, motif: MotifSites) -> Iterator[PositionBin]:
        (regions, starts), half = motif.sites[:2], len(motif.matrix) / 2
        before, after = self._before[regions], self._after[regions]
        # A site's centre stands for the base about it, as it does in what is expected.
        counts = np.clip(self._edges[:, None] - (starts + half - before - 0.5), 0, 1) > 0.5
        lowest, room = half - before - 0.5, before + after - 2 * half + 1
        expected = np.clip((self._edges[:, None] - lowest) / room, 0, 1)
        found, by_chance = np.diff(counts.sum(1)).tolist(), np.diff(expected.sum(1)).tolist()
        for edges, *bar in zip(pairwise(self._edges.tolist()), found, by_chance, strict=True):
            yield PositionBin(motif.name, *edges, *bar)
