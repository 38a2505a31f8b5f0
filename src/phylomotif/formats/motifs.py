"""Read a file of motifs, whose format is told by its content."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from phylomotif import limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats.homer import is_homer, parse_homer
from phylomotif.formats.jaspar import BASE_LABEL, parse_jaspar
from phylomotif.formats.matrix_text import Line, fields, is_number, records
from phylomotif.formats.meme import MATRIX_LINE, parse_meme
from phylomotif.formats.text import AnyPath, open_text
from phylomotif.formats.transfac import COLUMNS_LINE, parse_transfac
from phylomotif.model.matrices import KnownMotif


def read_motifs(path: AnyPath) -> tuple[KnownMotif, ...]:
    """MEME, JASPAR, TRANSFAC, MotEvo or HOMER. There is at least one motif in the result."""
    with open_text(path) as stream:
        content = stream.read(limits.WHOLE_FILE.most + 1)
        limits.WHOLE_FILE.check(len(content))
        stripped = (line.strip().rstrip(";, \t") for line in content.split("\n"))
        lines = [line for line in enumerate(stripped, 1) if line[1] and line[1][0] != "#"]
        motifs = tuple(_parse(lines, Path(path).name.split(".")[0] or "motif"))
        if not motifs:
            raise PhylomotifError(
                "the file holds no motifs",
                "Give motifs in the format of MEME, JASPAR, TRANSFAC, MotEvo or HOMER.",
            )
    return motifs


def _parse(lines: Sequence[Line], file_name: str) -> Iterator[KnownMotif]:
    if any(MATRIX_LINE.match(text) or text.startswith("MOTIF ") for _, text in lines):
        return parse_meme(lines)
    if any(COLUMNS_LINE.match(text) for _, text in lines):
        return parse_transfac(lines)
    starts = [index for index, (_, text) in enumerate(lines) if text.startswith(">")]
    unnamed = [line for line in lines[: starts[0] if starts else None] if _is_row(line[1])]
    if unnamed and not starts:  # JASPAR's bare .pfm
        return parse_jaspar([[(unnamed[0][0], f">{file_name}"), *unnamed]])
    if unnamed:
        raise PhylomotifError("a motif has no name", "Start it with '>name'.", line=unnamed[0][0])
    found = records(lines, starts)
    if not any(_is_row(text) for _, text in lines):  # sequences, most likely
        return iter(())
    return parse_homer(found) if is_homer(found[0]) else parse_jaspar(found)


def _is_row(text: str) -> bool:
    label = BASE_LABEL.match(text)
    cells = fields(text[label.end() :] if label else text)
    return bool(cells) and all(is_number(cell.replace(",", "")) for cell in cells)
