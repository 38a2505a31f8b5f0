"""A file on a web server, read by ranges of bytes. What was fetched once is kept in the cache."""

import io
import json
import re
import shutil
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from phylomotif import cache, limits
from phylomotif.errors import PhylomotifError

if TYPE_CHECKING:
    from requests import Response

WAITS = (0.5, 1.0, 2.0, 4.0)  # seconds before each further try
TIMEOUT = 30  # seconds of silence
CONNECTIONS = 8
_LEAST_BYTES = 1 << 12  # a request
_CONTENT_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
_BUSY = (408, 429, 500, 502, 503, 504)
_DOWNLOAD = "Download the file, and give its path."


class RemoteFile:
    """Threads may share it. Each fetched range is a file in the cache, named `start-end`."""

    def __init__(self, url: str) -> None:
        import requests

        self.url, self.folder = url, cache.cache_folder("downloads", url)
        self.failure: PhylomotifError | None = None  # once it has failed, nothing more is tried
        self._session = requests.Session()
        self._lock, self._failed = threading.Lock(), threading.Event()
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._version: list[Any] = []  # the size, and what the server knows the content by
        with self._recording_failure():
            if (self.folder / "version.json").exists():
                self._version = json.loads((self.folder / "version.json").read_text())
                for path in sorted(self.folder.glob("[0-9]*-[0-9]*")):
                    self._add(*map(int, path.name.split("-")))
        if not self._version:
            self.read(0, 1)

    @property
    def size(self) -> int:
        return int(self._version[0])

    def open(self) -> io.BufferedIOBase:
        return _Cursor(self)

    def read(self, start: int, size: int) -> bytes:
        """At least one byte, from a start within the file."""
        with self._lock:
            after = bisect_right(self._starts, start)
            first, last = (self._starts[after - 1], self._ends[after - 1]) if after else (0, 0)
            next_cached = self._starts[after : after + 1]
        with self._recording_failure():
            if start < last:
                with (self.folder / _name(first, last)).open("rb") as file:
                    file.seek(start - first)
                    return file.read(size)
            end = min([start + max(size, _LEAST_BYTES), *next_cached])
            data = self._fetch(start, end)
            cache.store(self.folder / _name(start, start + len(data)), data)
            with self._lock:
                self._add(start, start + len(data))
            return data[:size]

    def whole(self) -> bytes:
        limits.WHOLE_FILE.check(self.size)
        data = b""
        while len(data) < self.size:
            data += self.read(len(data), self.size - len(data))
        return data

    def stop(self, error: PhylomotifError) -> None:
        """Make every thread give up."""
        with self._lock:
            self.failure = self.failure or error
        self._failed.set()

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        try:
            yield
            return
        except OSError as error:
            problem = f"cannot use the cache in {self.folder} ({error.strerror})"
            self.stop(PhylomotifError(problem, f"Set {cache.VARIABLE} to a folder with room."))
        except PhylomotifError as error:
            self.stop(error)
        assert self.failure is not None
        raise self.failure.at(self.url)

    def _add(self, start: int, end: int) -> None:
        """No range is listed that lies within another, so both lists ascend."""
        after = bisect_right(self._starts, start)
        if not after or self._ends[after - 1] < end:
            within = slice(after, max(after, bisect_right(self._ends, end)))
            self._starts[within], self._ends[within] = [start], [end]

    def _fetch(self, start: int, end: int) -> bytes:
        import requests

        headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        for wait in (0, *WAITS):
            if self._failed.wait(wait):
                break
            try:
                with self._session.get(
                    self.url, headers=headers, stream=True, timeout=TIMEOUT
                ) as response:
                    cause = f"the server answers {response.status_code} {response.reason}"
                    if response.ok:
                        return self._range(response, start)
                    if response.status_code not in _BUSY:
                        raise PhylomotifError(cause, "Check the address.")
            except requests.exceptions.SSLError as error:
                problem = "the server's certificate cannot be verified"
                raise PhylomotifError(problem, _DOWNLOAD) from error
            except ValueError as error:
                raise PhylomotifError("this is no valid address", "Check it.") from error
            except (requests.RequestException, EOFError):
                cause = "the connection could not be made, or was dropped"
        raise self.failure or PhylomotifError(
            f"{cause} ({len(WAITS) + 1} tries)",
            "Check the address and the network, and run again: what has arrived is kept.",
        )

    def _range(self, response: "Response", start: int) -> bytes:
        given = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
        if response.status_code != 206 or not given or int(given[1]) != start:
            raise PhylomotifError("the server ignores requests for a range of bytes", _DOWNLOAD)
        headers = response.headers
        version = [int(given[3]), headers.get("Last-Modified") or headers.get("ETag")]
        if not self._version:
            self._version = version
            cache.store(self.folder / "version.json", json.dumps(version).encode())
        elif version != self._version:
            changed = PhylomotifError(
                "the file on the server has changed since parts of it were fetched",
                "Those are now forgotten. Run again.",
            )
            # Once, and before any thread reports a failure: a late one would empty the next run's
            # cache, and one that misses the folder would blame that.
            with self._lock:
                if self.failure is None:
                    self.failure = changed
                    shutil.rmtree(self.folder, ignore_errors=True)
            raise changed
        if not response.content or len(response.content) != int(given[2]) + 1 - start:
            raise EOFError
        return response.content


def _name(start: int, end: int) -> str:
    return f"{start:016}-{end:016}"


class _Cursor(io.BufferedIOBase):
    def __init__(self, file: RemoteFile) -> None:
        self._file, self._position = file, 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._file.size)[whence], 0)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        """Perhaps fewer bytes than were asked for, so that nothing is fetched to fill a buffer."""
        left = self._file.size - self._position
        size = left if size is None or size < 0 else min(size, left)
        data = self._file.read(self._position, size) if size > 0 else b""
        self._position += len(data)
        return data
