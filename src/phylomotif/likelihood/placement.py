"""The positional prior: a site lies anywhere, or in Gaussians of several widths about the summit.

A window's distance is that of its centre from the summit, counted along its own strand.
"""

from functools import lru_cache

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, Ints, aligned_zeros
from phylomotif.kernels.placement import LANES, Gaussians, add_masses, mix_gaussians
from phylomotif.model.parameters import POSITIONAL_SDS

REACH = 256  # bases; beyond it every component is flat
DISTANCES = np.arange(-2 * REACH, 2 * REACH + 1) / 2
_TAIL = 1e-6  # keeps a component's mass above zero where every window is far from the summit


def summits(alignments: Alignments) -> Floats:
    """[region] the column of each summit, or of the middle where a region has none."""
    given = [np.nan if region.summit is None else region.summit for region in alignments.regions]
    within = np.where(np.isnan(given), alignments.lengths / 2, given)
    return (alignments.offsets[:-1] + within).astype(np.float64)


def distance_bins(distances: Floats) -> Ints:
    """Indices into DISTANCES."""
    return (2 * (np.clip(distances, -REACH, REACH) + REACH)).astype(np.uint16)


def heights(offsets: float | Floats) -> Floats:
    """[(offset,) component, distance] Gaussians that peak at an offset from the summit."""
    apart = DISTANCES - np.asarray(offsets)[..., None, None]
    values: Floats = np.exp(-0.5 * (apart / np.array(POSITIONAL_SDS)[:, None]) ** 2) + _TAIL
    return values


class WindowPriors:
    """The priors of windows that are in the order of their regions."""

    def __init__(
        self, bins: Ints, flat: Floats, bounds: Ints, among: "WindowPriors | None" = None
    ) -> None:
        """`flat` weighs them apart from the summit. If these are not all, `among` has them."""
        self.bins, self._flat, self._bounds = bins, flat, bounds.astype(np.uint32)
        self._among = among
        self._masses: dict[float, Floats] = {}

    def priors(self, positional_weights: Floats, offset: float) -> Floats:
        """[window] the probability that a region's site is here."""
        priors = np.empty_like(self._flat)
        mix_gaussians(self.gaussians(offset), positional_weights.copy(), self._flat, priors)
        return priors

    def gaussians(self, offset: float) -> Gaussians:
        whole, table = self._among or self, _table(offset)
        if offset not in whole._masses:
            masses, flat = np.zeros((len(self._bounds) - 1, LANES)), np.asarray(whole._flat, float)
            add_masses(Gaussians(table, whole.bins, whole._bounds, masses), flat)
            whole._masses[offset] = np.maximum(masses, _TAIL**2)
        return Gaussians(table, self.bins, self._bounds, whole._masses[offset])


def whole_regions(spans: Floats, strands: int, offset: float) -> Floats:
    """[region, component] the heights summed over all windows, by [region, 2] their least and
    greatest distance from the summit."""
    ends = _below(offset)[distance_bins(np.stack([spans, -spans[:, ::-1]][:strands]))]
    masses: Floats = (ends[:, :, 1] - ends[:, :, 0]).sum(axis=0) + _TAIL * strands * np.diff(spans)
    return masses


def gathered_priors(
    bins: Ints, bounds: Ints, masses: Floats, positional_weights: Floats, offset: float
) -> Floats:
    """[window] the part of its prior that the Gaussians give, without the flat component."""
    weights, priors = np.append(0.0, positional_weights[1:]), np.empty(len(bins))
    gaussians = Gaussians(_table(offset), bins, bounds.astype(np.uint32), masses)
    mix_gaussians(gaussians, weights, np.ones(len(bins)), priors)
    return priors


@lru_cache(maxsize=128)
def _table(offset: float) -> Floats:
    table = aligned_zeros((len(DISTANCES), LANES), np.float64)
    table[:, : len(POSITIONAL_SDS)] = heights(offset).T
    return table


@lru_cache(maxsize=128)
def _below(offset: float) -> Floats:
    return np.cumsum(_table(offset), axis=0) / 2  # every other distance is a window's
