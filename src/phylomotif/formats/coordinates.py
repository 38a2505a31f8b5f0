"""All chromosomes on one number line, so that intervals of a genome are plain pairs of integers."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from phylomotif.alignment import Region
from phylomotif.arrays import Ints, ranges
from phylomotif.errors import PhylomotifError, listing

CHROMOSOME_SPAN = 1 << 40  # above any coordinate that the readers accept


def chromosome_key(name: str) -> str:
    """chr22, Chr22 and 22 are one chromosome, and so are chrM and MT. Nothing else is guessed."""
    key = name.casefold().removeprefix("chr")
    return "m" if key == "mt" else key


def require_shared_chromosome(
    regions: Iterable[Region], theirs: Collection[str], noun: str, remedy: str
) -> None:
    ours = {region.locus.chrom for region in regions if region.locus}
    if set(map(chromosome_key, ours)).isdisjoint(map(chromosome_key, theirs)):
        raise PhylomotifError(
            f"no region is on a chromosome of the {noun}: "
            f"they have {listing(sorted(ours)) if ours else 'no coordinates'}; "
            f"the {noun} has {listing(sorted(theirs))}",
            remedy,
        )


class Axis:
    def __init__(self) -> None:
        self._origins: dict[str, int] = {}
        self._names: list[str] = []
        self._apart: set[str] = set()
        self._aliases: dict[str, str] = {}

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        """Each is the same chromosome as its other name. They are added before any is asked for."""
        self._aliases |= {chromosome_key(a): chromosome_key(b) for a, b in aliases.items()}

    def keep_apart(self, chrom: str) -> None:
        """This spelling is a chromosome of its own, whatever others look like it."""
        self._apart.add(chrom)

    def origin(self, chrom: str) -> int:
        """Where the chromosome starts. One that is new is put after the others."""
        key = f" {chrom}" if chrom in self._apart else chromosome_key(chrom)
        key = self._aliases.get(key, key)
        if key not in self._origins:
            self._origins[key] = len(self._names) * CHROMOSOME_SPAN
            self._names.append(chrom)
        return self._origins[key]

    def place(self, position: int) -> tuple[str, int]:
        """The chromosome, as it was first spelled, and the coordinate on it."""
        number, coordinate = divmod(position, CHROMOSOME_SPAN)
        return self._names[number], coordinate


class Intervals:
    """A fixed set of half-open intervals, which may overlap and come in any order."""

    def __init__(self, starts: Ints, ends: Ints) -> None:
        self._order = np.argsort(starts, kind="stable")
        self._starts, self._ends = starts[self._order], ends[self._order]
        self._reach = np.maximum.accumulate(self._ends)

    def touch(self, starts: Ints, ends: Ints) -> Ints:
        """The indices of the queries that overlap any interval."""
        first, last = self._candidates(starts, ends)
        return np.flatnonzero(first < last)

    def overlaps(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Every overlapping pair, as indices of the queries (ascending) and of the intervals."""
        first, last = self._candidates(starts, ends)
        counts = np.maximum(last - first, 0)
        query, ranks = np.repeat(np.arange(len(starts)), counts), ranges(first, counts)
        real = self._ends[ranks] > starts[query]
        return query[real], self._order[ranks[real]]

    def merged(self) -> tuple[Ints, Ints]:
        """The starts and ends of the union, ascending."""
        apart = self._starts[1:] > self._reach[:-1]
        return (
            np.concatenate([self._starts[:1], self._starts[1:][apart]]),
            np.concatenate([self._reach[:-1][apart], self._reach[-1:]]),
        )

    def within(self, start: int, end: int) -> list[tuple[int, int]]:
        """The parts of the union that lie between these bounds, ascending."""
        first, last = self._reach.searchsorted(start, "right"), self._starts.searchsorted(end)
        if first >= last:
            return []
        starts, ends = Intervals(self._starts[first:last], self._ends[first:last]).merged()
        return list(zip(starts.clip(start).tolist(), ends.clip(max=end).tolist(), strict=True))

    def _candidates(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        return np.searchsorted(self._reach, starts, "right"), np.searchsorted(self._starts, ends)


class Claims:
    """Gives each position to the first interval that asks for it.

    What is taken is kept as sorted boundaries in bins, so that unsorted input costs no more.
    """

    def __init__(self, bin_size: int = 1 << 16) -> None:
        self._bin_size = bin_size
        self._bins: dict[int, list[int]] = {}

    def claim(self, labels: Ints, starts: Ints, ends: Ints) -> Ints:
        """[piece, (label, start, end)] for what was still free, ascending. None spans two bins."""
        pieces = [
            (label, *piece)
            for label, start, end in zip(
                labels.tolist(), starts.tolist(), ends.tolist(), strict=True
            )
            for piece in self._take(start, end)
        ]
        table = np.array(pieces, np.int64).reshape(-1, 3)
        return table[np.argsort(table[:, 1])]

    def _take(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        while start < end:
            number = start // self._bin_size
            stop = min(end, (number + 1) * self._bin_size)
            taken = self._bins.setdefault(number, [])  # start, end, start, end, ...
            low, high = bisect_left(taken, start), bisect_right(taken, stop)
            bounds = [start, *taken[low:high], stop]
            for index in range(low % 2, len(bounds) - 1, 2):
                if bounds[index] < bounds[index + 1]:
                    yield bounds[index], bounds[index + 1]
            taken[low:high] = [start] * (low % 2 == 0) + [stop] * (high % 2 == 0)
            start = stop
