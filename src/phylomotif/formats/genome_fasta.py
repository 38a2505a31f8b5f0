"""FASTA whose sequences are too long to hold, read a part at a time."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from phylomotif.errors import PhylomotifError
from phylomotif.formats.text import LINE_END, open_bytes, signature

_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_HEAD_BYTES = 1 << 16
_LONE_CR = re.compile(rb"\r[^\n]")


def can_be_indexed(path: Path) -> bool:
    """Whether it is a plain or bgzip file, with lines that end as htslib expects."""
    if not (start := signature(path)):
        return False
    with open_bytes(path) as stream:
        head = stream.read(_HEAD_BYTES)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(_BGZIP_END), 0))
        is_bgzip = file.read() == _BGZIP_END
    return (is_bgzip or start[:1] == b">") and head[:1] == b">" and not _LONE_CR.search(head)


def sequence_parts(path: Path, size: int) -> Iterator[tuple[str, int, bytes]]:
    """Each sequence's name, with a start in it and up to `size` letters from there."""
    names: set[str] = set()
    name, start = None, 0
    with open_bytes(path) as stream:
        text = stream.read(size).removeprefix(codecs.BOM_UTF8)
        while text:
            at = 0
            while at < len(text):
                header = text.find(b">", at)
                letters = _without_space(text[at : len(text) if header < 0 else header])
                if name is not None:
                    yield name, start, letters
                    start += len(letters)
                elif letters:
                    raise _not_fasta(text[at:])
                if header < 0:
                    break
                while not (line_end := LINE_END.search(text, header)):
                    text += stream.read(size) or b"\n"
                at = line_end.start()
                name, start = "".join(text[header + 1 : at].decode().split()[:1]), 0
                if name in names:
                    problem = f"two sequences are named {name}"
                    raise PhylomotifError(problem, "Give each a first word of its own.")
                names.add(name)
            text = stream.read(size)
        if name is None:
            raise _not_fasta(b"")


def _without_space(text: bytes) -> bytes:
    for space in (b"\n", b"\r", b" ", b"\t"):  # far faster than translate
        text = text.replace(space, b"")
    return text


def _not_fasta(text: bytes) -> PhylomotifError:
    shown = text.strip()[:30].decode(errors="replace")
    return PhylomotifError(
        f"this is neither FASTA nor 2bit: it starts with {shown!r}",
        "Give --genome the sequence of one species, in UTF-8, and an alignment with --maf.",
    )
