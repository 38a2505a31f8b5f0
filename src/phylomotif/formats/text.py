"""The one way that files are opened: UTF-8 text, compressed or not."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from phylomotif import limits
from phylomotif.errors import PhylomotifError, in_file

AnyPath = str | os.PathLike[str]

STANDARD_INPUT = "-"
COMPRESSED = r"\.(?:gz|bgz|bz2|xz|zst)"  # a pattern for the end of a file's name
_BUFFER_BYTES = 1 << 17
LINE_END = re.compile(rb"[\r\n]")
_BGZIP_MARK = b"\x06\x00BC\x02\x00"  # ten bytes into each block; the block's size follows
_BGZIP_BLOCK_BYTES = 1 << 16


class _Stored(io.RawIOBase):
    """A file's own bytes. It remembers the last, since a pipe cannot be asked for them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._tail = file, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = int(self._file.readinto(buffer))  # type: ignore[attr-defined]
        kept = self._tail[-_BGZIP_BLOCK_BYTES:] if count < _BGZIP_BLOCK_BYTES else b""
        self._tail = kept + buffer[:count][-_BGZIP_BLOCK_BYTES:]
        return count

    def check_end(self) -> None:
        """bgzip ends a file with an empty block. Cut after any other, it is still sound gzip."""
        _, mark, rest = self._tail.rpartition(_BGZIP_MARK)
        is_block = mark and int.from_bytes(rest[:2], "little") + 1 == 10 + len(mark) + len(rest)
        if is_block and any(rest[-4:]):
            raise EOFError("it lacks bgzip's end-of-file block")


class _Uncompressed(io.RawIOBase):
    """Each decompressor has exceptions of its own; here they all become one message.

    No reader meets a line that is too long to hold.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._stored = _Stored(file)
        self._stream = xopen(io.BufferedReader(self._stored, _BUFFER_BYTES), "rb", threads=0)
        self._line_bytes = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = int(self._stream.readinto(buffer[:_BUFFER_BYTES]))  # type: ignore[attr-defined]
            if not count:
                self._stored.check_end()
        except MemoryError:
            raise
        except Exception as error:
            raise PhylomotifError(
                f"the file is cut short or damaged ({error})", "Download or copy it again."
            ) from error
        self._line_bytes = 0 if LINE_END.search(buffer[:count]) else self._line_bytes + count
        limits.LINE.check(self._line_bytes)
        return count


def is_stream(path: AnyPath) -> bool:
    """Standard input or a pipe, which can be read only once."""
    path = Path(path)
    return str(path) == STANDARD_INPUT or (path.exists() and not (path.is_file() or path.is_dir()))


def signature(path: Path) -> bytes:
    """The first four bytes as they are stored. A pipe has none: looking would use them up."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(4)


def _uncompressed(file: BinaryIO) -> io.BufferedReader:
    return io.BufferedReader(_Uncompressed(file), _BUFFER_BYTES)


_shared = lru_cache(maxsize=1)(_uncompressed)  # so that a look at standard input uses none up


def _standard_input() -> io.BufferedReader:
    stream = _shared(sys.stdin.buffer)
    if stream.closed:
        raise PhylomotifError(
            "standard input can be read only once", "Save this input to a file, and give that."
        )
    return stream


def _open(path: AnyPath, files: ExitStack) -> io.BufferedReader:
    if os.fspath(path) == STANDARD_INPUT:
        return _standard_input()
    try:
        return _uncompressed(files.enter_context(Path(path).open("rb")))
    except OSError as error:
        problem = f"cannot read the file ({error.strerror or error})"
        raise PhylomotifError(problem, "Check the path.") from error


@contextmanager
def open_bytes(path: AnyPath) -> Iterator[BinaryIO]:
    """The uncompressed bytes. A `PhylomotifError` raised meanwhile is placed in this file."""
    try:
        with in_file(path), ExitStack() as files, _open(path, files) as stream:
            yield stream
    except UnicodeDecodeError as error:
        raise PhylomotifError(
            "the file is not UTF-8 text",
            "Save it as plain text in UTF-8, not as UTF-16 ('Unicode text') or a workbook.",
            path,
        ) from error


def first_line(path: AnyPath) -> str:
    """The first that is no comment, to tell a format by. Standard input is left unread."""
    with in_file(path), ExitStack() as files:
        head = _open(path, files).peek().decode("utf-8-sig", errors="replace")
    lines = map(str.strip, head.splitlines())
    return next((line for line in lines if line and line[0] not in "#;"), "")


@contextmanager
def open_text(path: AnyPath, errors: str = "strict") -> Iterator[TextIO]:
    """The text, without a byte order mark, and with every kind of line end as a newline."""
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors)


def create_text(path: AnyPath) -> TextIO:
    """A file to write, compressed if its name says so."""
    return xopen(path, "wt", encoding="utf-8", errors="backslashreplace", newline="\n", threads=0)


def write_text(path: AnyPath, text: str) -> None:
    with create_text(path) as stream:
        stream.write(text)


def read_text(path: AnyPath) -> str:
    with open_text(path) as stream:
        text = stream.read(limits.WHOLE_FILE.most + 1)
        limits.WHOLE_FILE.check(len(text))
    return text


def numbered_lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if text := line.strip():
                yield number, text
