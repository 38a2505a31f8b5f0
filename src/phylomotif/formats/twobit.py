"""UCSC's 2bit: four bases a byte, with lists of the runs of N and of lower case.

py2bit reads no big-endian file, and lacks wheels for some platforms.
"""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from phylomotif.arrays import Ints
from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import signature

_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"\x43\x27\x41\x1a": "little",
    b"\x1a\x41\x27\x43": "big",
}
_LETTERS = np.frombuffer(b"TCAG", np.uint8)[np.arange(256)[:, None] >> np.arange(6, -1, -2) & 3]
_LOWER_CASE = 0x20


class _Runs(NamedTuple):
    starts: Ints
    ends: Ints

    def within(self, start: int, end: int) -> list[slice]:
        """Counted from `start`."""
        found = slice(self.ends.searchsorted(start, "right"), self.starts.searchsorted(end))
        bounds = zip(self.starts[found].tolist(), self.ends[found].tolist(), strict=True)
        return [slice(max(first - start, 0), last - start) for first, last in bounds]


class _Record(NamedTuple):
    chrom: str
    unknown: _Runs
    repeats: _Runs
    bases_at: int


def is_twobit(path: Path) -> bool:
    return signature(path) in _BYTE_ORDERS


class TwoBit:
    def __init__(self, path: Path) -> None:
        self._file, self._file_size = path.open("rb"), path.stat().st_size
        self._order = _BYTE_ORDERS[self._read(4)]
        version, count, _ = (self._number() for _ in range(3))
        if version > 1:
            raise PhylomotifError(f"2bit version {version} is unknown", "Give the genome as FASTA.")
        self._offsets: dict[str, int] = {}
        for _ in range(count):
            name = self._read(self._number(1)).decode(errors="replace")
            self._offsets[name] = self._number(8 if version else 4)
        self.sizes: dict[str, int] = {}
        for name, offset in self._offsets.items():
            self._seek(offset)
            self.sizes[name] = self._number()
        if not count:
            raise PhylomotifError("the file holds no sequences", "Check that it is the genome.")
        last = max(self._offsets, key=self._offsets.__getitem__)
        self._record = self._read_record(last)
        self._seek(self._record.bases_at + -(-self.sizes[last] // 4))

    def __del__(self) -> None:
        self._file.close()

    def fetch(self, chrom: str, start: int, end: int) -> bytes:
        """Fastest where one chromosome's intervals are asked for together."""
        if self._record.chrom != chrom:
            self._record = self._read_record(chrom)
        _, unknown, repeats, bases_at = self._record
        self._seek(bases_at + start // 4)
        packed = np.frombuffer(self._read(-(-end // 4) - start // 4), np.uint8)
        letters = _LETTERS.take(packed, axis=0).ravel()[start % 4 :][: end - start]
        for run in unknown.within(start, end):
            letters[run] = ord("N")
        for run in repeats.within(start, end):
            letters[run] |= _LOWER_CASE
        return bytes(letters)

    def _read_record(self, chrom: str) -> _Record:
        self._seek(self._offsets[chrom] + 4)
        return _Record(chrom, self._runs(), self._runs(), self._file.tell() + 4)

    def _runs(self) -> _Runs:
        kind = "<u4" if self._order == "little" else ">u4"
        numbers = np.frombuffer(self._read(8 * self._number()), kind).astype(np.int64)
        starts, lengths = numbers.reshape(2, -1)
        return _Runs(starts, starts + lengths)

    def _number(self, size: int = 4) -> int:
        return int.from_bytes(self._read(size), self._order)

    def _read(self, size: int) -> bytes:
        self._require(self._file.tell() + size)
        return self._file.read(size)

    def _seek(self, offset: int) -> None:
        self._require(offset)
        self._file.seek(offset)

    def _require(self, size: int) -> None:
        if size > self._file_size:
            raise PhylomotifError("the 2bit file is cut short", "Download or copy it again.")
