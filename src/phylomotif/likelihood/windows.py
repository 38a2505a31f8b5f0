"""The E-step: the likelihood ratio of windows and regions, and the events that they imply.

`AllWindows` is the model exactly. A `Shortlist` keeps the windows that can matter and takes the
ratio of the others as zero, which bounds the likelihood from below at a fraction of the cost.
They differ only in how they add cells up to windows.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.em import Expectation, Listing
from phylomotif.kernels.evolution import Events, Process
from phylomotif.kernels.overlap import LANES, SPARE, Rows, scatter_all_windows, sum_all_windows
from phylomotif.kernels.placement import NO_GAUSSIANS, count_by_component
from phylomotif.kernels.pruning import RUN, Cells, Gradient
from phylomotif.kernels.shortlist import Entries, list_cells, scatter_entries, sum_entries
from phylomotif.kernels.zoops import Posterior, Regions, mix_ages, weigh
from phylomotif.likelihood.columns import Columns
from phylomotif.likelihood.patterns import Patterns
from phylomotif.likelihood.placement import WindowPriors, distance_bins
from phylomotif.likelihood.pruning import every_cell, expected_events, log_likelihoods
from phylomotif.model.parameters import Motif


class Windows(ABC):
    """Windows of one width, in the order of their regions."""

    columns: Columns
    width: int
    _bounds: Ints  # [region + 1] each region's first window
    _is_open: Bools  # [region] whether it has a valid window
    _open_regions: int
    _flat: Floats  # [window] the prior of each where sites lie anywhere

    @property
    @abstractmethod
    def placement(self) -> WindowPriors: ...

    @property
    @abstractmethod
    def _regions(self) -> Regions: ...

    @abstractmethod
    def _cells(self, order: int) -> Cells: ...

    @abstractmethod
    def _sum(self, logs: Floats, order: int) -> Floats:
        """[age, window] sums of [age, cell] logs, and perhaps spare values after them."""

    @abstractmethod
    def _scatter(self, weights: Floats, order: int) -> Floats:
        """[age, cell] sums of weights that are shaped as those of `_sum`."""

    def age_logs(self, motif: Motif) -> Floats:
        """[age, window] the log ratio of a site of each age, without the age's weight."""
        sums = self._motif_logs(motif.order, self._process(motif))
        return sums[:, : len(self._flat)] + self._regions.offsets

    def log_ratios(self, motif: Motif) -> Floats:
        """[window] the log likelihood ratio of a site; -inf where none can be."""
        logs = self.age_logs(motif)
        if len(logs) == 1:
            return logs.squeeze(0)
        ratios = np.empty(logs.shape[1])
        mix_ages(logs, motif.log_age_weights.copy(), ratios)
        return ratios

    def posterior(self, motif: Motif) -> Posterior:
        return self._posterior(motif, self._process(motif))

    def expectation(self, motif: Motif) -> Expectation:
        """One E-step. kernels/em.py takes the same steps for whole runs on a shortlist."""
        process, positional_counts = self._process(motif), np.zeros(len(motif.positional_weights))
        posterior = self._posterior(motif, process)
        weights, timed = (
            self._scatter(posterior.windows, motif.order),
            self.columns.background.has_position_rates,
        )
        events = expected_events(self._cells(motif.order), process, weights, timed)
        if motif.is_centred:
            gaussians = self.placement.gaussians(motif.summit_offset)
            count_by_component(
                gaussians, motif.positional_weights.copy(), self._flat, posterior, positional_counts
            )
        return Expectation(posterior, events, positional_counts, self._open_regions)

    def _posterior(self, motif: Motif, process: Process) -> Posterior:
        sums, priors = self._motif_logs(motif.order, process), self._flat
        if motif.is_centred:
            priors = self.placement.priors(motif.positional_weights, motif.summit_offset)
        posterior = Posterior.around(sums, priors, self._regions)
        weigh(self._regions, motif.age_weights.copy(), motif.site_probability, posterior)
        return posterior

    def _process(self, motif: Motif) -> Process:
        return self.columns.pruner.process(motif.probabilities, motif.rates)

    def _motif_logs(self, order: int, process: Process) -> Floats:
        return self._sum(log_likelihoods(self._cells(order), process.model), order)


class AllWindows(Windows):
    """One window a step."""

    def __init__(self, columns: Columns, width: int, searching: bool = False) -> None:
        """A search makes many passes: they are in single precision, and by phrases if possible."""
        self.columns, self.width = columns, width
        self._dtype = np.float32 if searching else np.float64
        self._phrased = searching and columns.has_separate_rows
        self.count = len(columns.widest)
        self._bounds = (columns.strands * columns.offsets).astype(np.uint32)
        is_valid = columns.widest >= width
        counts = np.add.reduceat(is_valid, self._bounds[:-1], dtype=np.int32)
        self._is_open, self._open_regions = counts > 0, int(np.count_nonzero(counts))
        shares = (1 / np.maximum(counts, 1)).astype(self._dtype)
        self._flat = np.repeat(shares, np.diff(self._bounds))
        self._flat *= is_valid

    @cached_property
    def _regions(self) -> Regions:
        offsets = self.columns.window_offsets(np.arange(self.count), self.width, self._dtype)
        return Regions(self._bounds, self._is_open, offsets)

    @cached_property
    def placement(self) -> WindowPriors:
        bins = distance_bins(self.columns.stream.distances - (self.width - 1) / 2)
        return WindowPriors(bins, self._flat, self._bounds)

    def _patterns(self, order: int) -> Patterns:
        return self.columns.patterns(order, self._phrased)

    def _cells(self, order: int) -> Cells:
        return every_cell(self._patterns(order).words, self.width)

    def _rows(self, order: int) -> Rows:
        patterns = self._patterns(order)
        return Rows.blank(len(patterns.words), patterns.terms, self._dtype)

    def _passes(self, order: int) -> list[tuple[int, int]]:
        """Runs of positions that fit a row, last first. Only wide motifs have several."""
        span = LANES + 1 - len(self._patterns(order).terms.parts)
        return [(max(stop - span, 0), stop) for stop in range(self.width, 0, -span)]

    def _sum(self, logs: Floats, order: int) -> Floats:
        patterns, by_position = self._patterns(order), logs.reshape(len(logs), -1, self.width)
        sums = np.empty((len(logs), self.count + SPARE), self._dtype)
        for first, stop in self._passes(order):
            delay = self.width - stop
            part = np.empty_like(sums) if delay else sums
            sum_all_windows(
                patterns.terms, patterns.schedule, by_position, first, stop, self._rows(order), part
            )
            if delay:
                sums[:, delay:] += part[:, :-delay]
        return sums

    def _scatter(self, weights: Floats, order: int) -> Floats:
        patterns = self._patterns(order)
        totals = np.empty((len(weights), len(patterns.words), self.width))
        least = 100 * float(np.finfo(self._dtype).eps)
        for first, stop in self._passes(order):
            delay = self.width - stop
            # No valid window ends so early, so zeros come round to the end.
            earlier = np.roll(weights, -delay, axis=1) if delay else weights
            scatter_all_windows(
                patterns.terms, earlier, first, stop, least, self._rows(order), totals
            )
        return totals.reshape(len(weights), -1)


class Shortlist(Windows):
    def __init__(self, source: AllWindows, steps: Ints) -> None:
        """Of the windows with these ascending numbers, those that are valid."""
        self.columns, self.width = source.columns, source.width
        self._is_open, self._open_regions = source._is_open, source._open_regions
        self.steps: Ints = steps[source._flat[steps] > 0]
        self._among = source.placement
        self._bounds = np.searchsorted(self.steps, source._bounds).astype(np.uint32)
        self._flat = source._flat[self.steps].astype(np.float64)
        self._lists: dict[int, tuple[Cells, Entries]] = {}

    @cached_property
    def _regions(self) -> Regions:
        offsets = self.columns.window_offsets(self.steps, self.width, np.float64)
        return Regions(self._bounds, self._is_open, offsets)

    @cached_property
    def placement(self) -> WindowPriors:
        return WindowPriors(self._among.bins[self.steps], self._flat, self._bounds, self._among)

    def workspace(self, motif: Motif, process: Process) -> tuple[Listing, Expectation]:
        """What a kernel reads and fills in E-steps of this motif, and of those fitted from it."""
        gaussians = (
            self.placement.gaussians(motif.summit_offset) if motif.is_centred else NO_GAUSSIANS
        )
        (cells, entries), ages = self._listed(motif.order), len(motif.age_weights)
        by_cell = np.empty((ages, len(cells.patterns) * RUN))
        gradient = Gradient.blank(process.model, timed=self.columns.background.has_position_rates)
        listing = Listing(cells, entries, self._regions, self._flat, gaussians, by_cell, gradient)
        sums, positional_counts = (
            np.empty((ages, len(self.steps))),
            np.zeros(len(motif.positional_weights)),
        )
        posterior = Posterior.around(sums, self._flat.copy(), self._regions)
        return listing, Expectation(
            posterior, Events.blank(process), positional_counts, self._open_regions
        )

    def _listed(self, order: int) -> tuple[Cells, Entries]:
        if order not in self._lists:
            patterns, starts = self.columns.patterns(order), self.steps + 1 - self.width
            terms, firsts = patterns.terms, np.zeros(len(starts) + 1, np.uint32)
            np.cumsum(terms.firsts[self.steps + 1] - terms.firsts[starts], out=firsts[1:])
            size = firsts[-1]
            entries = Entries(firsts, np.empty(size, np.uint32), np.empty(size, np.float32))
            slots = np.zeros((len(patterns.words), -(-self.width // RUN)), np.uint32)
            runs = np.empty((2, min(size, slots.size)), np.uint32)
            count = list_cells(terms, starts, entries, slots, *runs)
            numbers, positions = runs[:, :count].copy()
            self._lists[order] = Cells(patterns.words, numbers, positions, RUN), entries
        return self._lists[order]

    def _cells(self, order: int) -> Cells:
        return self._listed(order)[0]

    def _sum(self, logs: Floats, order: int) -> Floats:
        sums = np.empty((len(logs), len(self.steps)))
        sum_entries(self._listed(order)[1], logs, sums)
        return sums

    def _scatter(self, weights: Floats, order: int) -> Floats:
        cells, entries = self._listed(order)
        totals = np.empty((len(weights), len(cells.patterns) * RUN))
        scatter_entries(entries, weights, totals)
        return totals
