"""A file on a web server, read by ranges of bytes. What was fetched once is kept in the cache."""

import io
import json
import re
import shutil
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

from phylomotif import cache, limits
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.bigbed_index import Range
from phylomotif.formats.server import Answer, Server
from phylomotif.notes import note
from phylomotif.parallel import Progress, no_progress

CONNECTIONS = 8
_LEAST_BYTES, _MOST_BYTES = 1 << 12, 1 << 21  # a request
_HELD_PARTS, _HELD_BYTES = 64, 1 << 24  # of the parts that were used last


class RemoteFile:
    """It is read in parts, each one request and then a file in the cache, named `start-end`.

    A part that is missing there, or damaged, is fetched again.
    """

    def __init__(self, url: str) -> None:
        self.url, self._root = url, cache.cache_folder("downloads", url)
        self.failure: BaseException | None = None  # once it has failed, nothing more is tried
        self._server, self._lock = Server(url), threading.Lock()
        self._starts: list[int] = []  # of the parts, fetched or only planned
        self._ends: list[int] = []
        self._held: dict[Range, bytes] = {}
        self._has_room = True
        with in_file(url):
            first = self._check_version()
        for path in sorted(self._folder.glob("*-*")):
            if found := re.fullmatch(r"(\d+)-(\d+)", path.name):
                self._add(int(found[1]), int(found[2]))
        if first and not self._holder(0):
            self._add(0, len(first))
            self._keep((0, len(first)), first)

    def open(self) -> io.BufferedIOBase:
        return _Cursor(self)

    def read_some(self, start: int, size: int) -> bytes:
        """At least one byte, from a start within the file."""
        with self._recording_failure():
            if not self._holder(start):
                self._plan([(start, start + max(size, _LEAST_BYTES))])
            part = self._holder(start)
            assert part is not None
            return self._part(part)[start - part[0] : start - part[0] + size]

    def read(self, start: int, size: int) -> bytes:
        """As many as the file has."""
        data, size = b"", min(size, self.size - start)
        while len(data) < size:
            data += self.read_some(start + len(data), size - len(data))
        return data

    def whole(self) -> bytes:
        limits.WHOLE_FILE.check(self.size)
        return self.read(0, self.size)

    def fetch(self, ranges: Sequence[Range], progress: Progress = no_progress) -> None:
        """Fill the cache, over several connections. Without room, a part waits until it is read."""
        parts = self._plan(ranges)
        total, done = sum(end - start for start, end in parts), 0
        stage = f"Fetching {max(total / 1e6, 0.1):,.1f} MB of the alignment"

        def fetched(part: Range) -> int:
            with self._recording_failure():
                return len(self._part(part)) if self._has_room else 0

        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            with self._recording_failure():
                if parts:
                    progress(stage, 0, total // 1000)
                for size in pool.map(fetched, parts):
                    done += size
                    progress(stage, done // 1000, total // 1000)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        """The first is the one that counts, and makes every thread give up."""
        try:
            yield
        except BaseException as error:
            with self._lock:
                placed = error.at(self.url) if isinstance(error, PhylomotifError) else error
                self.failure = self.failure or placed
            self._server.stop()
            raise self.failure from None

    def _check_version(self) -> bytes:
        """The file's first bytes; or none, if the server is out of reach and the cache must do.

        Each version has a folder of its own, so that no other run can mix their parts.
        """
        stored = cache.load(self._root / "version")
        self.size: int
        self._stamps: dict[str, str]
        self.size, self._stamps, name = json.loads(stored) if stored else (0, {}, "")
        self._folder = self._root / name
        try:
            answer = self._server.get(0, _LEAST_BYTES, is_optional=bool(stored))
        except PhylomotifError as error:
            if not stored:
                raise
            note(f"{self.url} is read from the cache, unchecked: {error.problem}.")
            return b""
        if not stored or self._has_changed(answer):
            if stored:
                note(f"{self.url} has changed, so what was fetched of it is forgotten.")
            shutil.rmtree(self._root, ignore_errors=True)
            self.size, self._stamps = answer.size, {answer.url: answer.stamp}
            self._folder = self._root / uuid4().hex
        version = self.size, self._stamps, self._folder.name
        cache.store(self._root / "version", json.dumps(version).encode())
        return answer.data

    def _has_changed(self, answer: Answer) -> bool:
        """A mirror has stamps of its own."""
        stamp = self._stamps.setdefault(answer.url, answer.stamp)
        return (answer.size, answer.stamp) != (self.size, stamp)

    def _holder(self, position: int) -> Range | None:
        after = bisect_right(self._starts, position)
        is_held = after and position < self._ends[after - 1]
        return (self._starts[after - 1], self._ends[after - 1]) if is_held else None

    def _plan(self, ranges: Sequence[Range]) -> list[Range]:
        """New parts for what no part holds yet. Neighbours are joined."""
        joined: list[list[int]] = []
        for start, end in sorted(ranges):
            if joined and start <= joined[-1][1]:
                joined[-1][1] = max(joined[-1][1], end)
            else:
                joined.append([start, end])
        parts = []
        for start, end in joined:
            while start < min(end, self.size):
                if not (part := self._holder(start)):
                    after = bisect_right(self._starts, start)
                    stop = min(
                        end, self.size, start + _MOST_BYTES, *self._starts[after : after + 1]
                    )
                    parts.append(part := (start, stop))
                    self._add(*part)
                start = part[1]
        return parts

    def _add(self, start: int, end: int) -> None:
        """No part is listed that lies within another, so both lists ascend."""
        after = bisect_right(self._starts, start)
        if not after or self._ends[after - 1] < end:
            within = slice(after, max(after, bisect_right(self._ends, end)))
            self._starts[within], self._ends[within] = [start], [end]

    def _part(self, part: Range) -> bytes:
        data = self._held.get(part) or cache.load(self._folder / _name(part))
        if data is not None:
            return self._hold(part, data)
        data, (start, end) = b"", part
        while start + len(data) < end:
            answer = self._server.get(start + len(data), end)
            if self._has_changed(answer):
                raise PhylomotifError("the file on the server has changed meanwhile", "Run again.")
            data += answer.data
        return self._keep(part, data[: end - start])

    def _keep(self, part: Range, data: bytes) -> bytes:
        if self._has_room and not cache.store(self._folder / _name(part), data):
            with self._lock:
                if self._has_room:
                    note(
                        f"The cache in {self._root} has no room, so the rest is fetched more "
                        f"slowly and not kept. {cache.VARIABLE} names another folder."
                    )
                self._has_room = False
        return self._hold(part, data)

    def _hold(self, part: Range, data: bytes) -> bytes:
        with self._lock:
            self._held.pop(part, None)
            self._held[part] = data
            while len(self._held) > _HELD_PARTS or sum(map(len, self._held.values())) > _HELD_BYTES:
                del self._held[next(iter(self._held))]
        return data


def _name(part: Range) -> str:
    return "{:016}-{:016}".format(*part)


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
        data = self._file.read_some(self._position, size) if size > 0 else b""
        self._position += len(data)
        return data
