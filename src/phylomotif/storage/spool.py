"""Hold many lists of arrays on disk, to read them back one list at a time."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

from numpy.typing import NDArray

from phylomotif.errors import PhylomotifError


class Spool:
    """Each entry points to the one before it in its list, so memory holds one number a list."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._newest: dict[int, int] = {}

    def append(self, key: int, array: NDArray[Any]) -> None:
        try:
            place = self._file.seek(0, 2)
            pickle.dump((self._newest.get(key), array), self._file)
            self._file.flush()
        except OSError as error:
            raise PhylomotifError(
                f"cannot keep the sites here until they are sorted ({error.strerror})",
                "Set TMPDIR to a folder with more room, or lower --p-value.",
                gettempdir(),
            ) from error
        self._newest[key] = place

    def read(self, key: int) -> Iterator[NDArray[Any]]:
        """The arrays of one list, newest first."""
        place = self._newest.get(key)
        while place is not None:
            self._file.seek(place)
            place, array = pickle.load(self._file)
            yield array


@contextmanager
def open_spool() -> Iterator[Spool]:
    """Its file has no name, so nothing is left of it however the process ends."""
    file = TemporaryFile()  # noqa: SIM115 (closing it would try the failed write again)
    with file.raw:
        yield Spool(file)
