"""Classes of windows by the species that they have. Each class has a null of its own.

A species is present if it has a base in at least half of the window. The present species span a
part of the tree, whose size is the sum of its branches' γ. With few species every size is a class.
With many, neighbouring sizes share one, and its null is drawn with the gaps of its real windows.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.model.parameters import Background

MOST_CLASSES = 16
_CLASSES_WITH_AGES = 8  # in place of more: young clades make the tails, so neighbours hardly differ
_WINDOWS = 10_000  # looked at, to learn the classes
_SPANS = 500  # kept of each class
_UNITS = 4096  # to one γ: whole numbers add up alike in any order


class GapClass(NamedTuple):
    share: float  # of all windows
    known: Bools  # [span, column, row] real windows, with the columns before and after them


class Coverage:
    def __init__(self, background: Background) -> None:
        row_of = {name: row for row, name in enumerate(background.species)}
        self._below = np.zeros((len(row_of), len(background.topology)), np.float32)
        for node, clade in enumerate(background.topology.clades):
            self._below[[row_of[name] for name in clade], node] = 1
        self._lengths = np.ceil(background.gammas * _UNITS).astype(np.float32)
        self._bins = _CLASSES_WITH_AGES if background.has_ages else MOST_CLASSES

    def sizes(self, bases: Ints, width: int) -> Ints:
        """[window] the size of the spanned tree, from [window, species] counts of known bases."""
        below = (2 * bases >= width).astype(np.float32) @ self._below
        sizes: Ints = (((below > 0) & (below < below[:, -1:])) @ self._lengths).astype(np.int64)
        return sizes

    def classes(
        self, sample: Alignments, width: int, before: int, after: int
    ) -> tuple[Ints, list[GapClass]]:
        """The sizes at which each next class begins, and the classes."""
        known = np.pad(sample.codes() != MISSING, ((0, 0), (1, 0)))  # an empty column comes first
        counts = known.cumsum(axis=1, dtype=np.uint8)  # they wrap round, and differences do not
        starts = _some_windows(counts[0], sample.offsets, width)
        if not len(starts):  # a long window may still fit somewhere outside the sample
            return starts, [GapClass(1.0, np.ones((1, before + width + after, len(known)), bool))]
        sizes = self.sizes((counts[:, starts + width] - counts[:, starts]).T, width)
        distinct = np.unique(sizes)
        is_first = np.ones(len(distinct), bool)
        if len(distinct) > MOST_CLASSES:  # the first species matter most, so small sizes go finer
            bins = np.ceil((self._bins - 1) * np.sqrt(distinct / distinct[-1]))
            is_first = np.diff(bins, prepend=-1) > 0
        edges = ((distinct[:-1] + distinct[1:] + 1) // 2)[is_first[1:]]
        numbers = class_numbers(edges, sizes)
        classes, by_column = [], known.T.copy()
        for number in range(len(edges) + 1):
            members = starts[numbers == number]
            columns = _evenly_spaced(members, _SPANS)[:, None] + np.arange(-before, width + after)
            ends = sample.offsets.searchsorted(columns[:, before, None], "right")
            is_inside = (columns >= sample.offsets[ends - 1]) & (columns < sample.offsets[ends])
            spans = by_column[(columns + 1) * is_inside]
            classes.append(GapClass(len(members) / len(starts), spans))
        return edges, classes


def class_numbers(edges: Ints, sizes: Ints) -> Ints:
    return np.searchsorted(edges, sizes, side="right")


def _some_windows(counts: Ints, offsets: Ints, width: int) -> Ints:
    """Within regions and without an unknown base, from the reference's running count of bases."""
    is_valid = counts[width:] - counts[:-width] == width
    crossing = (offsets[:, None] - np.arange(1, width)).ravel()
    is_valid[crossing[(crossing >= 0) & (crossing < len(is_valid))]] = False
    return _evenly_spaced(np.flatnonzero(is_valid), _WINDOWS)


def _evenly_spaced(values: Ints, count: int) -> Ints:
    """At most so many, from all over and in no step with regions of equal length."""
    if len(values) <= count:
        return values
    golden: Floats = np.arange(count) * (5**0.5 - 1) / 2 % 1
    return values.take((golden * len(values)).astype(np.int64))
