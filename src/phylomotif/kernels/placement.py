"""Weigh windows by their distance from the summit, with all Gaussians in one vector."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel
from phylomotif.kernels.vectors import add_to, clear, load, scratch, store, total
from phylomotif.kernels.zoops import Posterior

LANES = 8


class Gaussians(NamedTuple):
    """Over windows that are in the order of their regions."""

    heights: Floats  # [bin, component], with zeros up to LANES
    bins: Ints  # [window]
    bounds: Ints  # [region + 1] each region's first window
    masses: Floats  # [region, lane] the heights averaged over all windows, listed or not


NO_GAUSSIANS = Gaussians(
    np.empty((0, LANES)), np.empty(0, np.uint16), np.zeros(1, np.uint32), np.empty((0, LANES))
)


@kernel
def add_masses(gaussians: Gaussians, flat: Floats) -> None:
    """Each window counts with its `flat` prior."""
    heights, bins, bounds, masses = gaussians
    for region in range(len(masses)):
        mass = load(masses, LANES * region, LANES)
        for window in range(bounds[region], bounds[region + 1]):
            mass = mass + load(heights, LANES * bins[window], LANES) * flat[window]
        store(masses, LANES * region, mass)


@kernel
def mix_gaussians(gaussians: Gaussians, mixture: Floats, flat: Floats, priors: Floats) -> None:
    """Fill the probability that a region's site is in each window."""
    heights, bins, bounds, masses = gaussians
    weights = scratch(LANES, np.float64)
    for component in range(LANES):
        weights[component] = mixture[component] if component < len(mixture) else 0.0
    for region in range(len(masses)):
        scale = load(weights, 0, LANES) / load(masses, LANES * region, LANES)
        for window in range(bounds[region], bounds[region + 1]):
            prior = total(load(heights, LANES * bins[window], LANES) * scale)
            priors[window] = prior * flat[window]


@kernel
def count_by_component(
    gaussians: Gaussians, mixture: Floats, flat: Floats, posterior: Posterior, sites: Floats
) -> None:
    """Fill how many of the expected sites each component explains."""
    heights, bins, bounds, masses = gaussians
    counts = scratch(LANES, np.float64)
    clear(counts)
    for region in range(len(masses)):
        summed = load(masses, LANES * region, LANES) * 0.0
        for window in range(bounds[region], bounds[region + 1]):
            weight = 0.0
            for age in range(len(posterior.windows)):
                weight += posterior.windows[age, window]
            ratio = weight * flat[window] / (posterior.priors[window] + 1e-30)
            summed = summed + load(heights, LANES * bins[window], LANES) * ratio
        add_to(counts, 0, summed / load(masses, LANES * region, LANES))
    for component in range(len(sites)):
        sites[component] = mixture[component] * counts[component]
