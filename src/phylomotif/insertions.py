"""The bases that other species have where the reference has a gap.

They are kept as a list and not as columns: unaligned stretches each need columns of their own, so
a matrix would grow with the square of the species.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from phylomotif.alphabet import COMPLEMENT_LETTERS
from phylomotif.arrays import Bools, Bytes, Ints, ranges

_TYPES = (np.int32, np.int32, np.int32, np.int16, np.uint8)
_AT_ONCE = 1 << 16  # bases, rounded to whole regions: work on all would take thrice their memory


class Insertions(NamedTuple):
    """One entry a base. Bases of equal region, place and rank are aligned.

    They are ordered by region, place, rank and row, and the ranks of a gap count up from 0.
    """

    regions: Ints
    places: Ints  # how many of the region's reference bases lie before it
    ranks: Ints  # its column within that gap of the reference
    rows: Ints  # its species
    letters: Bytes

    @classmethod
    def none(cls) -> Self:
        return cls.empty(0)

    @classmethod
    def empty(cls, size: int) -> Self:
        """Room for so many, to be filled."""
        return cls._make(np.empty(size, kind) for kind in _TYPES)

    @classmethod
    def joined(cls, parts: Sequence["Insertions"]) -> Self:
        """The parts one after the other, in the narrowest types."""
        fields = zip(_TYPES, cls.none(), *parts, strict=True)
        return cls._make(
            np.concatenate(arrays, dtype=kind, casting="unsafe") for kind, *arrays in fields
        )

    @property
    def size(self) -> int:
        return len(self.letters)

    def at(self, chosen: Ints | Bools | slice) -> Self:
        return type(self)._make(values[chosen] for values in self)

    def before(self, region: int, place: int = 0) -> int:
        """How many bases come before those at this place of this region."""
        first, last = np.searchsorted(self.regions, np.array([region, region + 1], np.int32))
        return int(first + np.searchsorted(self.places[first:last], np.int32(place)))

    def take(self, regions: Ints) -> Self:
        """Those of these regions, which are numbered anew in this order."""
        firsts, lasts = np.searchsorted(self.regions, np.array([regions, regions + 1], np.int32))
        numbers = np.repeat(np.arange(len(regions), dtype=np.int32), lasts - firsts)
        return self.at(ranges(firsts, lasts - firsts))._replace(regions=numbers)

    def around(self, regions: Ints, starts: Ints, ends: Ints) -> Self:
        """Those from each start to its end, both included, as regions that count from there."""
        bounds = self.before(int(regions.min())), self.before(int(regions.max()) + 1)
        near = self.at(slice(*bounds))
        keys, own = near.regions.astype(np.int64) << 32 | near.places, regions << 32
        firsts = keys.searchsorted(own | starts)
        counts = keys.searchsorted(own | ends, "right") - firsts
        numbers = np.repeat(np.arange(len(regions), dtype=np.int32), counts)
        kept = near.at(ranges(firsts, counts))
        places = (kept.places - starts[numbers]).astype(np.int32)
        return kept._replace(regions=numbers, places=places)

    def with_rows(self, new_rows: Ints) -> Self:
        """With the species numbered anew; those that get -1 are left out."""
        rows = new_rows.astype(np.int16)[self.rows]
        return self._replace(rows=rows).at(rows >= 0).tidy()

    def turned(self, turn: Bools, lengths: Ints) -> Self:
        """With the marked regions, of these lengths, reverse-complemented."""
        counts = np.bincount(self.regions, minlength=len(turn))
        firsts, lasts = np.cumsum(counts) - counts, np.cumsum(counts) - 1
        minus, order = turn[self.regions], np.arange(self.size)
        moved = self.at(np.where(minus, (firsts + lasts)[self.regions] - order, order))
        places = np.where(minus, lengths[self.regions] - moved.places, moved.places)
        letters = np.where(minus, COMPLEMENT_LETTERS[moved.letters], moved.letters)
        return moved._replace(places=places.astype(np.int32), letters=letters).tidy()

    def columns(self) -> Ints:
        """Each base's column, counting only those that hold insertions."""
        opens = self._opens_gap()
        opens[1:] |= self.ranks[1:] != self.ranks[:-1]
        return np.cumsum(opens) - 1

    def tidy(self) -> Self:
        """Put right the ranks and the order of rows, in place. The columns must be in order."""
        starts = sorted(set(np.searchsorted(self.regions, self.regions[::_AT_ONCE]).tolist()))
        for part in map(self.at, map(slice, starts, [*starts[1:], self.size])):
            columns = part.columns()
            part.ranks[:] = columns - np.maximum.accumulate(np.where(part._opens_gap(), columns, 0))
            order = np.argsort(columns << 16 | part.rows, kind="stable")
            part.rows[:], part.letters[:] = part.rows[order], part.letters[order]
        return self

    def _opens_gap(self) -> Bools:
        opens = np.ones(self.size, bool)
        opens[1:] = (self.regions[1:] != self.regions[:-1]) | (self.places[1:] != self.places[:-1])
        return opens
