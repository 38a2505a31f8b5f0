"""Read a file of motifs, whose format is told by its content."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.matrix_text import Line
from phylomotif.formats.meme import MATRIX_LINE, parse_meme
from phylomotif.formats.plain_matrices import parse_plain_matrices
from phylomotif.formats.text import COMPRESSED, AnyPath, is_stream, read_text
from phylomotif.formats.transfac import is_transfac, parse_transfac
from phylomotif.model.matrices import KnownMotif

_FILE_NAME = re.compile(rf"(.*?)(\.[a-z]+)?(?:\.txt|{COMPRESSED})*", re.IGNORECASE | re.DOTALL)


def read_motifs(path: AnyPath) -> tuple[KnownMotif, ...]:
    """MEME, TRANSFAC, MotEvo, or plain matrices such as JASPAR's and HOMER's. At least one."""
    stripped = (line.strip().rstrip(";, \t") for line in read_text(path).split("\n"))
    lines = [line for line in enumerate(stripped, 1) if line[1] and line[1][0] != "#"]
    with in_file(path):
        motifs = tuple(_parse(lines, "" if is_stream(path) else Path(path).name))
        if not motifs:
            raise PhylomotifError(
                "the file holds no motifs",
                "Give motifs in the format of MEME, JASPAR, TRANSFAC, MotEvo, HOMER, HOCOMOCO or "
                "CIS-BP.",
            )
    return motifs


def _parse(lines: Sequence[Line], file_name: str) -> Iterator[KnownMotif]:
    if any(MATRIX_LINE.match(text) or text.startswith("MOTIF ") for _, text in lines):
        return parse_meme(lines)
    if is_transfac(lines):
        return parse_transfac(lines)
    parts = _FILE_NAME.fullmatch(file_name)
    assert parts is not None
    return parse_plain_matrices(lines, "_".join(parts[1].split()) or "motif", parts[2] or "")
