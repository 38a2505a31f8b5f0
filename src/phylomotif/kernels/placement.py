"""Weigh windows by their distance from the summit, with the bells side by side in one vector."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import clear, load, store, total
from phylomotif.kernels.zoops import Posterior

LANES = 8


class Bells(NamedTuple):
    """Over windows that are in the order of their regions."""

    heights: Floats  # [bin, bell], with zeros up to LANES
    bins: Ints  # [window]
    bounds: Ints  # [region + 1] each region's first window
    masses: Floats  # [region, lane] the heights summed over all valid windows, listed or not


NO_BELLS = Bells(
    np.empty((0, LANES)), np.empty(0, np.uint16), np.zeros(1, np.uint32), np.empty((0, LANES))
)


@kernel
def add_masses(bells: Bells, flat: Floats) -> None:
    """Of the windows whose `flat` prior is not 0."""
    heights, bins, bounds, masses = bells
    for region in range(len(masses)):
        mass = load(masses, LANES * region, LANES)
        for window in range(bounds[region], bounds[region + 1]):
            if flat[window]:
                mass = mass + load(heights, LANES * bins[window], LANES)
        store(masses, LANES * region, mass)


@kernel
def mix_bells(bells: Bells, bell_weights: Floats, flat: Floats, priors: Floats) -> None:
    """Fill the probability that a region's site is in each window; 0 where that of `flat` is."""
    heights, bins, bounds, masses = bells
    weights = np.empty(LANES)
    for bell in range(LANES):
        weights[bell] = bell_weights[bell] if bell < len(bell_weights) else 0.0
    for region in range(len(masses)):
        scale = load(weights, 0, LANES) / load(masses, LANES * region, LANES)
        for window in range(bounds[region], bounds[region + 1]):
            prior = total(load(heights, LANES * bins[window], LANES) * scale)
            priors[window] = prior if flat[window] else 0.0


@kernel
def count_by_bell(bells: Bells, bell_weights: Floats, posterior: Posterior, sites: Floats) -> None:
    """Fill how many of the expected sites each bell explains."""
    heights, bins, bounds, masses = bells
    counts = np.empty(LANES)
    clear(counts)
    for region in range(len(masses)):
        summed = load(masses, LANES * region, LANES) * 0.0
        for window in range(bounds[region], bounds[region + 1]):
            weight = 0.0
            for age in range(len(posterior.windows)):
                weight += posterior.windows[age, window]
            ratio = weight / (posterior.priors[window] + 1e-30)
            summed = summed + load(heights, LANES * bins[window], LANES) * ratio
        store(counts, 0, load(counts, 0, LANES) + summed / load(masses, LANES * region, LANES))
    for bell in range(len(sites)):
        sites[bell] = bell_weights[bell] * counts[bell]
