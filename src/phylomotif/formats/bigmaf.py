"""bigMaf: a bigBed whose extra field is a MAF block, with `;` between its lines."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Self

from phylomotif.errors import PhylomotifError
from phylomotif.formats.coordinates import Axis, Intervals, chromosome_key

SIGNATURES = (b"\xeb\xf2\x89\x87", b"\x87\x89\xf2\xeb")  # in either byte order
_Records = Iterator[tuple[Any, ...]]


def is_bigmaf(path: Path) -> bool:
    if not path.is_file():  # a pipe cannot be looked into and then read
        return False
    with path.open("rb") as stream:
        return stream.read(4) in SIGNATURES


class BigMaf:
    def __init__(self, path: Path) -> None:
        try:
            import pybigtools
        except ImportError:
            raise PhylomotifError(
                "reading bigMaf needs pybigtools, which comes ready built only up to Python 3.13",
                "Use Python 3.13, or build it with `pip install pybigtools`, or give a plain MAF.",
            ) from None

        self._stream = path.open("rb")  # given a name, the library would insist on its suffix
        with _as_damage(self._stream.close):
            self._stream.seek(-4, os.SEEK_END)
            if self._stream.read() not in SIGNATURES:
                raise EOFError("a bigBed ends with its signature")
            self._stream.seek(0)
            self._file = pybigtools.open(self._stream)
            self.chromosomes: dict[str, int] = self._file.chroms()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def every_block(self) -> _Records:
        for chrom in self.chromosomes:
            yield from self._file.records(chrom)

    def holds_blocks(self) -> bool:
        """Any bigBed has the signature of a bigMaf."""
        with _as_damage():
            return any(";s" in "".join(record[2:]) for record in islice(self.every_block(), 1))

    def first_block(self) -> _Records:
        if not self.holds_blocks():
            raise PhylomotifError("this bigBed holds no MAF blocks", "Give --maf a bigMaf file.")
        return islice(self.every_block(), 1)

    def overlapping(self, wanted: Intervals, axis: Axis) -> _Records:
        """The blocks in these intervals, each once, in the order of the file."""
        names = {chromosome_key(chrom): chrom for chrom in self.chromosomes}
        read_to: dict[str, int] = {}
        for first, last in zip(*(bounds.tolist() for bounds in wanted.merged()), strict=True):
            name, start = axis.place(first)
            chrom = names.get(chromosome_key(name))
            if chrom is not None and start < self.chromosomes[chrom]:
                end = min(start + last - first, self.chromosomes[chrom])
                for record in self._file.records(chrom, start, end):
                    if read_to.get(chrom, 0) <= record[0] < end:
                        yield record
                read_to[chrom] = end

    @staticmethod
    def reader(records: _Records) -> Callable[[int], bytes]:
        """Reads the records as MAF text: at least so many bytes, until they run out."""

        def read(size: int) -> bytes:
            blocks = []
            with _as_damage():
                for record in records:
                    blocks.append(" ".join(record[2:]).replace(";", "\n") + "\n")
                    size -= len(blocks[-1])
                    if size <= 0:
                        break
            return "".join(blocks).encode()

        return read


@contextmanager
def _as_damage(clean_up: Callable[[], None] = lambda: None) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # a panic in the library's Rust code is not an Exception
        clean_up()
        raise PhylomotifError(
            "the bigMaf file is cut short or damaged", "Download or copy it again."
        ) from error
