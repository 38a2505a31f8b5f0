"""What a reader has to keep until it has seen the whole genome, without holding it in memory."""

import pickle
import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_IN_MEMORY = 1 << 25  # bytes


class Backlog(Generic[_Item]):
    """A list that is filled and then read, one item at a time. Once large, it moves to a file."""

    def __init__(self) -> None:
        self._file, self._count = SpooledTemporaryFile(_IN_MEMORY), 0  # noqa: SIM115 (see below)
        weakref.finalize(self, self._file.close)

    def append(self, item: _Item) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._count += 1

    def __iter__(self) -> Iterator[_Item]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
