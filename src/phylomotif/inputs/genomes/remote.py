"""A bigMaf on a web server, of which only the blocks under the regions are fetched."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from phylomotif import limits
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.bigbed_index import BigBedIndex
from phylomotif.formats.bigmaf import SIGNATURES, BigMaf, Records, Span, as_damage
from phylomotif.formats.remote_file import RemoteFile
from phylomotif.inputs.likeness import spread
from phylomotif.parallel import Progress, no_progress

_SAMPLED_PLACES, _SAMPLED_BASES, _SAMPLED_APART = 16, 1000, 100_000


class RemoteBigMaf(BigMaf):
    def __init__(self, url: str) -> None:
        self.progress: Progress = no_progress
        self.check_rows: Callable[[set[str]], None] | None = None  # before the download
        self._remote = RemoteFile(url)
        with in_file(url), self._true_cause():
            if self._remote.read(0, 4) not in SIGNATURES:
                raise PhylomotifError(
                    "this is no bigMaf, and only that can be read from an address",
                    "Check the address, or download the file and give its path.",
                )
            super().__init__(url, self._remote.open())
            self._index = BigBedIndex(self._remote.read, self._remote.fetch)

    def every_block(self) -> Records:
        limits.WHOLE_DOWNLOAD.check(self._remote.size)
        return super().every_block()

    def within(self, spans: Sequence[Span]) -> Records:
        """The cache is filled first, and the blocks are read from there."""
        self.progress("Reading the alignment's index", 0, 0)
        if self.check_rows and spans:
            self.check_rows(self._row_names(spans))
        self._fetch(spans, self.progress)
        for number, span in enumerate(spans):
            self.progress("Reading the alignment", number, len(spans))
            yield from super().within([span])

    def records(self, chrom: str, start: int, end: int) -> Records:
        with self._true_cause():
            yield from super().records(chrom, start, end)

    def _row_names(self, spans: Sequence[Span]) -> set[str]:
        """At places spread over the spans, since a block lacks the species that are unaligned."""
        pieces = -(-_SAMPLED_PLACES // max(len(spans), 1))
        places = [
            Span(chrom, at, min(end, at + _SAMPLED_BASES), 0)
            for chrom, start, end, _ in spread(spans, _SAMPLED_PLACES)
            for at in range(start, end, max(-(-(end - start) // pieces), _SAMPLED_APART))
        ]
        self._fetch(places, no_progress)
        blocks = (block for place in places for block in islice(self.records(*place[:3]), 100))
        texts = (" ".join(block[2:]) for block in (*self.first_block(), *blocks))
        lines = (line.split(maxsplit=2) for text in texts for line in text.split(";"))
        return {words[1] for words in lines if len(words) > 2 and words[0] in ("s", "e")}

    def _fetch(self, spans: Sequence[Span], progress: Progress) -> None:
        with self._true_cause(), as_damage():
            chunks = self._index.chunks(span[:3] for span in spans)
        self._remote.fetch(chunks, progress)

    @contextmanager
    def _true_cause(self) -> Iterator[None]:
        """The library hides an error of the stream behind one of its own."""
        try:
            yield
        finally:
            if self._remote.failure is not None:
                raise self._remote.failure from None
