"""A bigMaf on a web server, of which only the blocks under the regions are fetched."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager

from phylomotif import limits
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.bigmaf import SIGNATURES, BigMaf, Records, Span
from phylomotif.formats.remote_file import CONNECTIONS, RemoteFile
from phylomotif.parallel import Progress, no_progress

_STAGE = "Fetching the alignment"
_SPANS_A_TASK = 16  # neighbours often share a block, which is then fetched once


class RemoteBigMaf(BigMaf):
    def __init__(self, url: str) -> None:
        self.progress: Progress = no_progress
        self._remote = RemoteFile(url)
        with in_file(url), self._true_cause():
            if self._remote.read(0, 4) not in SIGNATURES:
                raise PhylomotifError(
                    "this is no bigMaf, and only that can be read from an address",
                    "Check the address, or download the file and give its path.",
                )
            super().__init__(url, self._remote.open())

    def every_block(self) -> Records:
        limits.WHOLE_DOWNLOAD.check(self._remote.size)
        self.progress(_STAGE, 0, 0)
        return super().every_block()

    def within(self, spans: Sequence[Span]) -> Records:
        """Threads fill the cache, and the blocks are read from there in order."""
        tasks = [spans[at : at + _SPANS_A_TASK] for at in range(0, len(spans), _SPANS_A_TASK)]
        pool = ThreadPoolExecutor(CONNECTIONS)
        fetches: deque[Future[None]] = deque(pool.submit(self._fetch, task) for task in tasks)
        try:
            for number, task in enumerate(tasks):
                self.progress(_STAGE, number * _SPANS_A_TASK, len(spans))
                fetches.popleft().result()
                yield from super().within(task)
        finally:
            if fetches:
                self._remote.stop(PhylomotifError("the download was stopped"))
            pool.shutdown(wait=False, cancel_futures=True)

    def records(self, chrom: str, start: int, end: int) -> Records:
        with self._true_cause():
            yield from super().records(chrom, start, end)

    def _fetch(self, spans: Sequence[Span]) -> None:
        with self._true_cause(), closing(BigMaf(self.name, self._remote.open())) as file:
            deque(file.within(spans), maxlen=0)

    @contextmanager
    def _true_cause(self) -> Iterator[None]:
        """The library hides an error of the stream behind one of its own."""
        try:
            yield
        finally:
            if self._remote.failure is not None:
                raise self._remote.failure from None
