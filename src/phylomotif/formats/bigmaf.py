"""bigMaf: a bigBed whose extra field is a MAF block, with `;` between its lines."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from phylomotif.errors import PhylomotifError
from phylomotif.formats.coordinates import Axis, Intervals
from phylomotif.formats.text import AnyPath, signature

SIGNATURES = (b"\xeb\xf2\x89\x87", b"\x87\x89\xf2\xeb")  # in either byte order
_FIRST_STEP, _QUERY_BYTES = 1 << 16, 1 << 22
Records = Iterator[tuple[Any, ...]]


def is_bigmaf(path: Path) -> bool:
    return signature(path) in SIGNATURES


class Span(NamedTuple):
    chrom: str
    start: int
    end: int
    read_to: int  # blocks that start before it came with an earlier span


class BigMaf:
    def __init__(self, name: AnyPath, stream: BufferedIOBase | None = None) -> None:
        """A file, or a stream and what to call it."""
        try:
            import pybigtools
        except ImportError:
            raise PhylomotifError(
                "reading bigMaf needs pybigtools, which comes ready built only up to Python 3.13",
                "Use Python 3.13, or build it with `pip install pybigtools`, or give a plain MAF.",
            ) from None

        self.name = name
        self._stream = stream or Path(name).open("rb")  # noqa: SIM115 (the library judges by suffix)
        with as_damage(self._stream.close):
            self._stream.seek(-4, os.SEEK_END)
            if self._stream.read() not in SIGNATURES:
                raise EOFError("a bigBed ends with its signature")
            self._stream.seek(0)
            self._file = pybigtools.open(self._stream)
            self.chromosomes: dict[str, int] = self._file.chroms()

    def close(self) -> None:
        self._stream.close()

    def records(self, chrom: str, start: int, end: int) -> Records:
        with as_damage():
            yield from self._file.records(chrom, start, end)

    def every_block(self) -> Records:
        return self.within([Span(chrom, 0, size, 0) for chrom, size in self.chromosomes.items()])

    def first_block(self) -> list[tuple[Any, ...]]:
        """Empty for a bigBed of something else, which has the same signature."""
        for chrom, size in self.chromosomes.items():
            for power in range(size.bit_length() + 1):  # asking for all would read the whole index
                if found := list(islice(self.records(chrom, 0, min(1 << power, size)), 1)):
                    return found if ";s" in "".join(found[0][2:]) else []
        return []

    def overlapping(self, wanted: Intervals, axis: Axis) -> Records:
        """The blocks in these intervals, each once."""
        names = {axis.origin(chrom): chrom for chrom in self.chromosomes}
        spans: list[Span] = []
        for first, last in zip(*(bounds.tolist() for bounds in wanted.merged()), strict=True):
            _, start = axis.place(first)
            chrom = names.get(first - start)
            if chrom is not None and start < self.chromosomes[chrom]:
                end = min(start + last - first, self.chromosomes[chrom])
                read_to = spans[-1].end if spans and spans[-1].chrom == chrom else 0
                spans.append(Span(chrom, start, end, read_to))
        return self.within(spans)

    def within(self, spans: Sequence[Span]) -> Records:
        """The library holds all that one query has unpacked, so long spans take several."""
        for chrom, start, end, read_to in spans:
            step = _FIRST_STEP
            while start < end:
                stop, size, last = min(start + step, end), 0, -1
                for record in self.records(chrom, start, stop):
                    if size > _QUERY_BYTES and start < record[0] > last:
                        stop = min(stop, record[0])
                        break
                    if read_to <= record[0] < stop:
                        size, last = size + sum(map(len, record[2:])), record[0]
                        yield record
                start, read_to, step = stop, stop, 2 * (stop - start)

    @staticmethod
    def reader(records: Records) -> Callable[[int], bytes]:
        """Reads the records as MAF text: at least so many bytes, until they run out."""

        def read(size: int) -> bytes:
            blocks = []
            for record in records:
                blocks.append(" ".join(record[2:]).replace(";", "\n") + "\n")
                size -= len(blocks[-1])
                if size <= 0:
                    break
            return "".join(blocks).encode()

        return read


@contextmanager
def as_damage(clean_up: Callable[[], None] = lambda: None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, MemoryError, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the library's Rust code is not an Exception
        clean_up()
        raise PhylomotifError(
            "the bigMaf file is cut short or damaged", "Download or copy it again."
        ) from error
