"""Alignments made ready for motifs: all that does not depend on a motif is computed once."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.zoops import fill_offsets
from phylomotif.likelihood.background import background_logs
from phylomotif.likelihood.patterns import Patterns
from phylomotif.likelihood.placement import summits
from phylomotif.likelihood.pruning import Pruner
from phylomotif.model.parameters import Background


class Stream(NamedTuple):
    """What each step of `Patterns` stands on."""

    columns: Ints
    is_reverse: Bools
    distances: Floats  # how far the column's middle lies past the summit, along the strand
    restarts: Floats  # log E for a site whose rightmost column this is


class Columns:
    """Windows are numbered by their last step in the stream of `Patterns`."""

    def __init__(
        self, alignments: Alignments, background: Background, both_strands: bool = True
    ) -> None:
        self.alignments = alignments.arranged(background.species)
        self.background = background
        self.strands = 2 if both_strands else 1
        self.pruner = Pruner(background)
        self.codes = self.alignments.codes()
        self.offsets = alignments.offsets
        self.has_separate_rows = self.pruner.unrelated or len(self.codes) == 1
        self.regions: Ints = np.repeat(np.arange(len(alignments)), alignments.lengths)  # [column]
        self.background_logs = background_logs(background, self.codes, self.offsets)
        self.stream = self._stream()
        self._patterns: dict[tuple[int, bool], Patterns] = {}
        self._set_usable(self.codes[0] != MISSING)
        logs = self.background_logs.columns
        self._cumulative = np.zeros((len(logs), len(self.stream.columns) + 1))
        np.cumsum(logs.take(self.stream.columns, axis=1), axis=1, out=self._cumulative[:, 1:])

    def patterns(self, order: int, phrased: bool = False) -> Patterns:
        if (order, phrased) not in self._patterns:
            self._patterns[order, phrased] = Patterns.of(
                self.codes, self.offsets, order, self.strands, self.pruner.unrelated, phrased
            )
        return self._patterns[order, phrased]

    def without(self, masked: Bools) -> Self:
        """The same columns, where no site may touch a masked one."""
        other = copy(self)
        other._set_usable(self.usable & ~masked)
        return other

    def window_offsets(self, ends: Ints, width: int, dtype: DTypeLike) -> Floats:
        """[age, window] log E less log L_background; -inf where no window ends at the step."""
        offsets = np.empty((len(self._cumulative), len(ends)), dtype)
        _, is_reverse, _, restarts = self.stream
        fill_offsets(self._cumulative, restarts, is_reverse, self.widest, ends, width, offsets)
        return offsets

    def fits(self, width: int) -> Bools:
        """[column] whether a window that starts here lies in one region, on usable columns."""
        fits: Bools = self._room_right >= width
        return fits

    def steps(self, starts: Ints, is_reverse: Bools | bool, width: int) -> Ints:
        """The numbers of windows, from their leftmost columns and strands."""
        begin, end = self.offsets[self.regions[starts]], self.offsets[self.regions[starts] + 1]
        forward = (self.strands - 1) * begin + starts + width - 1
        return np.where(is_reverse, begin + 2 * end - starts - 1, forward)

    def places(self, steps: Ints, width: int) -> tuple[Ints, Bools]:
        """The leftmost columns of windows, and whether they lie on the reverse strand."""
        last, is_reverse = self.stream.columns[steps], self.stream.is_reverse[steps]
        return np.where(is_reverse, last, last - width + 1), is_reverse

    def _stream(self) -> Stream:
        regions = np.repeat(self.regions, self.strands)
        begin, end = self.offsets[regions], self.offsets[regions + 1]
        onwards = np.arange(len(regions)) - (self.strands - 1) * begin
        is_reverse = onwards >= end
        columns = np.where(is_reverse, 2 * end - 1 - onwards, onwards)
        distances = (columns + 0.5 - summits(self.alignments)[regions]).astype(np.float32)
        distances[is_reverse] *= -1
        return Stream(columns, is_reverse, distances, self.background_logs.restarts[columns + 1])

    def _set_usable(self, usable: Bools) -> None:
        self.usable = usable  # [column] whether a site may touch it
        at = np.arange(len(usable))
        first = np.maximum.accumulate(np.where(usable, self.offsets[self.regions], at + 1))
        stops = np.where(usable, self.offsets[self.regions + 1], at)
        self._room_right = np.minimum.accumulate(stops[::-1])[::-1] - at
        self._room_right = self._room_right.astype(np.int32)
        columns, room_left = self.stream.columns, (at + 1 - first).astype(np.int32)
        # [step] the width of the widest window that can end here
        self.widest: Ints = np.where(
            self.stream.is_reverse, self._room_right[columns], room_left[columns]
        )
