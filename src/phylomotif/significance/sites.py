"""The one meaning of a site: a window whose bases in the reference match the motif well enough.

Neither the other species nor the summit has a say, so both can be measured at the sites.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import encode
from phylomotif.arrays import Floats, Ints
from phylomotif.likelihood.lookups import windows_above, words_of
from phylomotif.results.sites import Sites

SITE_RATIO = 500.0
"""How much likelier than by chance a site's bases are: about the windows of a usual region."""
_LEAST_RATIO = 8.0  # a weak motif asks only for that of its mean site, but for this at least
_SEVERAL = 3  # regions


class Tally(NamedTuple):
    sites: Sites
    regions: int  # that hold one
    region_share: float
    control_share: float | None = None  # of stretches as long as the regions
    fold: float | None = None  # their ratio; a control with no site counts as having one

    def borne_out(self, evidence: float) -> float:
        """None of it, unless the sites show what it claims: they recur, and are commoner here."""
        recur = self.regions >= _SEVERAL or self.region_share == 1
        return evidence if recur and (self.fold is None or self.fold > 1) else min(evidence, 0.0)


class SiteFinder:
    def __init__(self, regions: Alignments, control: Alignments | None, both_strands: bool) -> None:
        self._composition, self._strands = regions.reference_composition, 1 + both_strands
        self._own = _Reference(regions)
        self._control = None if control is None else _Reference(control)

    def sites(self, matrix: Floats) -> Sites:
        """Of a [position, base] matrix without zeros, in the order of their regions and places."""
        return self._sites(self._own, matrix)

    def tally(self, matrix: Floats) -> Tally:
        sites = self.sites(matrix)
        share = (regions := len(np.unique(sites.regions))) / len(self._own.lengths)
        if self._control is None:
            return Tally(sites, regions, share)
        own, other = ((one.lengths - len(matrix) + 1).clip(0) for one in (self._own, self._control))
        held, count = _held_stretches(self._sites(self._control, matrix), other, own)
        return Tally(sites, regions, share, held / count, share * count / max(held, 1))

    def _sites(self, reference: "_Reference", matrix: Floats) -> Sites:
        weights, width, offsets = np.log(matrix / self._composition), len(matrix), reference.offsets
        least = np.clip(np.vdot(matrix, weights), np.log(_LEAST_RATIO), np.log(SITE_RATIO))
        stops = np.maximum(offsets[1:] - width + 1, offsets[:-1])
        regions, columns, strands = windows_above(
            reference.words,
            offsets[:-1].copy(),
            stops,
            weights,
            least,
            self._strands,
        )
        positions = np.arange(width)
        both = np.stack([weights, weights[::-1, ::-1]])
        scores = both[
            strands[:, None], positions, reference.codes[columns[:, None] + positions]
        ].sum(axis=1)
        starts = columns - offsets[regions]
        sites = Sites(regions, starts, starts + width, strands == 1, scores)
        return sites.take(_best_of_overlapping(columns, scores, width))


class _Reference:
    def __init__(self, regions: Alignments) -> None:
        self.offsets, self.lengths = regions.offsets, regions.lengths
        self.codes = encode(regions.letters[0])
        self.words = words_of(self.codes)


def _best_of_overlapping(columns: Ints, scores: Floats, width: int) -> Ints:
    """The windows that no better one overlaps; of equals, the first. `columns` is sorted."""
    is_kept = np.ones(len(columns), bool)
    for apart in range(1, len(columns)):
        pairs = np.flatnonzero(columns[apart:] - columns[:-apart] < width)
        if not len(pairs):
            break
        is_kept[pairs + apart * (scores[pairs] + 1e-9 >= scores[pairs + apart])] = False
    return np.flatnonzero(is_kept)


def _held_stretches(sites: Sites, windows: Ints, wanted: Ints) -> tuple[int, int]:
    """How many stretches of the control hold a site, and how many there are.

    Its regions have so many `windows`. They are laid end to end and cut anew to the `wanted`
    numbers, so that both sets have the same chance of a site.
    """
    count = max(round(windows.sum() / max(wanted.mean(), 1)), 1)
    ends = np.cumsum(np.sort(wanted)[((np.arange(count) + 0.5) * len(wanted) / count).astype(int)])
    places = (np.cumsum(windows) - windows)[sites.regions] + sites.starts
    return len(np.unique(ends[:-1].searchsorted(places, "right"))), count
