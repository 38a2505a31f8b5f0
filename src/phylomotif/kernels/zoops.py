"""Zero or one site a region: from the log ratios of windows to those of regions, and posteriors."""

from typing import NamedTuple, Self

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.compiler import inlined, kernel
from phylomotif.kernels.elementary import exp, log
from phylomotif.kernels.vectors import clear, larger, load, scratch, store

_LANES = 16
_LEAST_LOG = -60.0  # a log weight whose exponential is still a normal single-precision number
_HOPELESS = 1e-9  # a region's posterior, below which its windows' could be subnormal and slow


class Regions(NamedTuple):
    """Of windows that are in the order of their regions."""

    bounds: Ints  # [region + 1] each region's first window
    is_open: Bools  # [region] whether it has a valid window, listed or not
    offsets: Floats  # [age, window] the log ratio's terms that no motif changes; -inf if not valid


class Posterior(NamedTuple):
    log_ratios: Floats  # [region] against no site; 0 for a region that has no valid window
    windows: Floats  # [age, window] the probability of a site
    ages: Floats  # [age] expected sites
    priors: Floats  # [window]

    @classmethod
    def around(cls, sums: Floats, priors: Floats, regions: Regions) -> Self:
        """For `weigh` to fill. The sums become its windows."""
        return cls(np.empty(len(regions.is_open)), sums, np.empty(len(sums)), priors)

    @property
    def log_ratio(self) -> float:
        return float(self.log_ratios.sum())

    @property
    def by_window(self) -> Floats:
        """[window] the probability of a site of any age."""
        sites: Floats = self.windows[:, : len(self.priors)].sum(axis=0)
        return sites


@kernel
def fill_offsets(
    cumulative: Floats,
    restarts: Floats,
    is_reverse: Bools,
    widest: Ints,
    ends: Ints,
    width: int,
    offsets: Floats,
) -> None:
    """Fill `Regions.offsets` for the windows that end at these steps.

    `cumulative[age, step]` sums the background's logs before a step. The others have a value a
    step.
    """
    for age in range(len(offsets)):
        for window in range(len(ends)):
            end, start = np.uint64(ends[window]), np.uint64(ends[window] + 1 - width)
            if widest[end] < width:
                offsets[age, window] = -np.inf
            else:
                background = cumulative[age, end + np.uint64(1)] - cumulative[age, start]
                offsets[age, window] = restarts[start if is_reverse[end] else end] - background


@kernel
def mix_ages(logs: Floats, age_logs: Floats, mixed: Floats) -> None:
    """Fill each window's log ratio from its `logs[age, window]`, given the ages' log weights."""
    peaks, terms = scratch(_LANES, np.float64), scratch(_LANES, np.float64)
    for start in range(0, len(mixed), _LANES):
        count = min(_LANES, len(mixed) - start)
        clear(terms)
        total = load(terms, 0, _LANES)
        for lane in range(count):
            peaks[lane] = -np.inf
            for age in range(len(logs)):
                peaks[lane] = max(peaks[lane], logs[age, start + lane] + age_logs[age])
        for age in range(len(logs)):
            for lane in range(count):
                term = logs[age, start + lane] + age_logs[age] - peaks[lane]
                terms[lane] = term if term > _LEAST_LOG else _LEAST_LOG
            total = total + exp(load(terms, 0, _LANES))
        store(terms, 0, log(total))
        for lane in range(count):
            mixed[start + lane] = peaks[lane] + terms[lane]


@kernel
def weigh(
    regions: Regions, age_weights: Floats, site_probability: float, posterior: Posterior
) -> None:
    """Fill a posterior that has its priors, and the motif's log likelihoods in its `windows`.

    Those are turned into probabilities in place, to stay in the processor's cache.
    """
    bounds, (log_ratios, sums, sites_by_age, priors) = regions.bounds, posterior
    ages, masses = len(sums), scratch(len(sums), np.float64)
    peaks = log_ratios  # each is read before its region's ratio replaces it
    _lower_by_region(regions, sums, age_weights, peaks)
    _exponentiate(sums, len(priors))
    clear(sites_by_age)
    log_site, log_none = np.log(site_probability), np.log1p(-site_probability)
    for region in range(len(peaks)):
        mass = 0.0
        for age in range(ages):
            age_mass = sums.dtype.type(0)
            for window in range(bounds[region], bounds[region + 1]):
                sums[age, window] *= priors[window]
                age_mass += sums[age, window]
            masses[age] = age_mass
            mass += masses[age]
        if mass == 0.0:
            log_ratios[region] = log_none if regions.is_open[region] else 0.0
            continue
        top = max(log_site + peaks[region], log_none)
        with_site, without = mass * np.exp(log_site + peaks[region] - top), np.exp(log_none - top)
        log_ratios[region] = top + np.log(with_site + without)
        share = with_site / (with_site + without)
        scale = sums.dtype.type(share / mass if share > _HOPELESS else 0.0)
        for age in range(ages):
            sites_by_age[age] += masses[age] * scale
            for window in range(bounds[region], bounds[region + 1]):
                sums[age, window] *= scale


@inlined
def _lower_by_region(regions: Regions, sums: Floats, age_weights: Floats, peaks: Floats) -> None:
    """Turn the sums into weighted log ratios less their region's peak."""
    bounds, _, offsets = regions
    age_logs, real = scratch(len(sums), np.float64), sums.dtype.type
    for age in range(len(sums)):
        age_logs[age] = np.log(age_weights[age])
    for region in range(len(peaks)):
        peak = -1e30
        for age in range(len(sums)):
            highest = real(-1e30)
            for window in range(bounds[region], bounds[region + 1]):
                sums[age, window] += offsets[age, window]
                highest = larger(highest, sums[age, window])
            peak = max(peak, highest + age_logs[age])
        peaks[region] = peak
        for age in range(len(sums)):
            shift = real(age_logs[age] - peak)
            for window in range(bounds[region], bounds[region + 1]):
                sums[age, window] = larger(sums[age, window] + shift, real(_LEAST_LOG))


@inlined
def _exponentiate(logs: Floats, count: int) -> None:
    """The first so many of each row; the rest become 0."""
    whole = count - count % _LANES
    for age in range(len(logs)):
        for start in range(age * logs.shape[1], age * logs.shape[1] + whole, _LANES):
            store(logs, start, exp(load(logs, start, _LANES)))
        for window in range(whole, logs.shape[1]):
            logs[age, window] = np.exp(logs[age, window]) if window < count else 0.0
