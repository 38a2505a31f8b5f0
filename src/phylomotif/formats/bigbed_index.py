"""Where in a bigBed the records of some intervals lie.

pybigtools reads the index too, but does not tell. Known beforehand, neighbouring chunks can be
fetched in one request.
"""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from phylomotif.arrays import Ints
from phylomotif.formats.coordinates import Intervals

Read = Callable[[int, int], bytes]
"""So many bytes from an offset, or as many as there are."""
Range = tuple[int, int]

_DEEPEST = 40  # levels of a tree, so that a damaged one cannot lead round in a circle


class BigBedIndex:
    def __init__(self, read: Read, fetch: Callable[[Sequence[Range]], None]) -> None:
        """`fetch` is told the ranges that will be read next."""
        header = read(0, 32)
        self._read, self._fetch, self._order = read, fetch, "<" if header[0] == 0xEB else ">"
        self._names_at, _, self._index_at = struct.unpack(f"{self._order}8x3Q", header)

    def chunks(self, spans: Iterable[tuple[str, int, int]]) -> list[Range]:
        """The bytes of those that overlap these intervals; or touch them, as the library has it."""
        numbers = dict(self._chromosomes())
        bounds = [(numbers[c] << 32 | start, numbers[c] << 32 | end) for c, start, end in spans]
        starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T
        wanted = Intervals(starts - 1, ends + 1)
        (fan_out,) = struct.unpack(f"{self._order}4xI", self._read(self._index_at, 8))
        level, chunks = [self._index_at + 48], list[Range]()
        for _ in range(_DEEPEST):
            self._fetch([(offset, offset + 4 + 32 * fan_out) for offset in level])
            below: list[int] = []
            for offset in level:
                is_leaf, lows, highs, places = self._node(offset)
                places = places[wanted.touch(lows, highs)]
                if is_leaf:
                    chunks += [(start, start + size) for start, size in places.tolist()]
                else:
                    below += places[:, 0].tolist()
            level = sorted(set(below))
        return chunks

    def _node(self, offset: int) -> tuple[bool, Ints, Ints, Ints]:
        """Whether it is a leaf, and its children's bounds and [offset, size] or [offset]."""
        is_leaf, count = struct.unpack(f"{self._order}?xH", self._read(offset, 4))
        layout = np.dtype(
            [("at", f"{self._order}u4", 4), ("to", f"{self._order}i8", (1 + is_leaf,))]
        )
        entries = np.frombuffer(self._read(offset + 4, count * layout.itemsize), layout)
        first, start, last, end = entries["at"].astype(np.int64).T
        return is_leaf, first << 32 | start, last << 32 | end, entries["to"]

    def _chromosomes(self) -> Iterator[tuple[str, int]]:
        (width,) = struct.unpack(f"{self._order}8xI", self._read(self._names_at, 12))
        level = [self._names_at + 32]
        for _ in range(_DEEPEST):
            below = set()
            for offset in level:
                is_leaf, count = struct.unpack(f"{self._order}?xH", self._read(offset, 4))
                layout = f"{self._order}{width}s{'I4x' if is_leaf else 'Q'}"
                for name, value in struct.iter_unpack(
                    layout, self._read(offset + 4, count * (width + 8))
                ):
                    if is_leaf:
                        yield name.rstrip(b"\0").decode(), value
                    else:
                        below.add(value)
            level = sorted(below)
