"""Requests for ranges of one file on a web server, which is often busy or drops its connections."""

import re
import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

from phylomotif.errors import PhylomotifError
from phylomotif.notes import note

if TYPE_CHECKING:
    from requests import Response

WAITS = (0.5, 1, 2, 4, 8, 15, 30, *[60] * 9)  # seconds before each further try: ten minutes in all
TIMEOUT = 30  # seconds of silence
MIRRORS = {"https://hgdownload.soe.ucsc.edu/": "https://hgdownload2.soe.ucsc.edu/"}
_TRIES_UNREACHED = 5  # if no connection was ever made: the address is wrong, or the network absent
_QUICK_WAITS, _QUICK_TIMEOUT = 2, 5
_LONGEST_PAUSE, _NOTED_PAUSE = 1800, 8
_CONTENT_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+)")
_BUSY = (408, 429, 500, 502, 503, 504)
_DOWNLOAD = "Download the file, and give its path."
_AGAIN = "run again: what has arrived is kept."


class Answer(NamedTuple):
    data: bytes
    size: int  # of the whole file
    url: str  # that answered
    stamp: str  # what that server knows the content by


class Server:
    """Threads may share it. A pause that it asks of one holds for all."""

    def __init__(self, url: str) -> None:
        import requests

        mirrors = [url.replace(a, b, 1) for a, b in MIRRORS.items() if url.startswith(a)]
        self._urls = [url, *mirrors]  # the one that answered last is first
        self._session, self._stopped = requests.Session(), threading.Event()
        self._lock, self._not_before, self._noted_until = threading.Lock(), 0.0, 0.0
        self._was_reached = False

    def stop(self) -> None:
        """Make every thread give up."""
        self._stopped.set()

    def get(self, start: int, end: int, is_optional: bool = False) -> Answer:
        """It may hold fewer bytes. An optional request is soon given up."""
        import requests

        headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        waits, timeout = (WAITS[:_QUICK_WAITS], _QUICK_TIMEOUT) if is_optional else (WAITS, TIMEOUT)
        cause, tries, urls = "the download was stopped", 0, self._urls
        for url in self._turns(urls, waits):
            tries += 1
            try:
                with self._session.get(url, headers=headers, stream=True, timeout=timeout) as got:
                    self._was_reached = True
                    cause = f"the server answers {got.status_code} {got.reason}"
                    if got.ok:
                        answer = _answer(got, url, start)
                        self._urls = sorted(urls, key=lambda one: one != url)
                        return answer
                    if got.status_code in _BUSY:
                        self._pause(got.headers.get("Retry-After", "0"), cause)
                    elif url == urls[0]:  # a mirror need not have every file
                        raise PhylomotifError(cause, "Check the address.")
            except (requests.RequestException, EOFError, ValueError) as error:
                cause = "the connection could not be made, or was dropped"
                self._judge(error)
            if not self._was_reached and tries == _TRIES_UNREACHED:
                break
        remedy = f"Check the address and the network, and {_AGAIN}"
        raise PhylomotifError(f"{cause} ({tries} tries)", remedy)

    def _turns(self, urls: Sequence[str], waits: Sequence[float]) -> Iterator[str]:
        """The address to try, each time that it is time to."""
        for wait, url in zip((0, *waits), cycle(urls), strict=False):
            until = time.monotonic() + wait
            while (left := max(until, self._not_before) - time.monotonic()) > 0:
                with self._lock:
                    if left >= _NOTED_PAUSE and time.monotonic() > self._noted_until:
                        self._noted_until = time.monotonic() + left
                        note(f"The server is busy or out of reach. Next try in {left:.0f} s.")
                if self._stopped.wait(left):
                    break
            if self._stopped.is_set():
                return
            yield url

    def _pause(self, asked: str, cause: str) -> None:
        from urllib3 import Retry
        from urllib3.exceptions import InvalidHeader

        with suppress(InvalidHeader), self._lock:
            if (seconds := Retry().parse_retry_after(asked)) > _LONGEST_PAUSE:
                problem = f"{cause}, and asks for a pause of {seconds / 60:,.0f} minutes"
                raise PhylomotifError(problem, f"Then {_AGAIN}")
            self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _judge(self, error: BaseException) -> None:
        """Refuse what no further try can mend."""
        causes = [error]
        while (earlier := causes[-1].__cause__ or causes[-1].__context__) and earlier not in causes:
            causes.append(earlier)
        if any(isinstance(one, ssl.SSLCertVerificationError) for one in causes):
            raise PhylomotifError(
                "the server's certificate cannot be verified", _DOWNLOAD
            ) from error
        if isinstance(error, ValueError):
            raise PhylomotifError("this is no valid address", "Check it.") from error
        dropped = (ConnectionResetError, BrokenPipeError, ssl.SSLEOFError, ssl.SSLZeroReturnError)
        self._was_reached |= any(isinstance(one, dropped) for one in causes)


def _answer(response: "Response", url: str, start: int) -> Answer:
    headers = response.headers
    given = _CONTENT_RANGE.fullmatch(headers.get("Content-Range", ""))
    if response.status_code != 206 or not given or int(given[1]) != start:
        raise PhylomotifError("the server ignores requests for a range of bytes", _DOWNLOAD)
    if not response.content or len(response.content) != int(given[2]) + 1 - start:
        raise EOFError
    stamp = headers.get("Last-Modified") or headers.get("ETag") or ""
    return Answer(response.content, int(given[3]), url, stamp)
