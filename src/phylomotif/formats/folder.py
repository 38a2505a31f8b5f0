"""Several FASTA or Clustal files, each read as one region whose rows are named by species."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from phylomotif import limits
from phylomotif.alignment import Dropped, Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.entries import Entry, dna
from phylomotif.formats.fasta import Record, add_row, parse_records
from phylomotif.formats.text import COMPRESSED, numbered_lines

_SUFFIX = re.compile(
    rf"\.(fa|fas|fasta|fna|fsa|afa|afasta|mfa|msa|aln|clw|clu|clustalw?)({COMPRESSED})?$", re.I
)
_CLUSTAL_TITLES = ("CLUSTAL", "MUSCLE", "PROBCONS", "KALIGN")


def visible_files(folder: Path) -> list[Path]:
    """In natural order: peak2 comes before peak10."""
    files = [path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")]
    return sorted(
        files, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name), path)
    )


def read_files(files: Sequence[Path]) -> tuple[list[Entry], list[Dropped]]:
    """The alignments, each named after its file, and the files that are something else."""
    entries, others = [], []
    limits.REGIONS.check(len(files))
    for path in files:
        lines = _alignment_lines(path)
        if not lines:
            others.append(Dropped(path.name, "not a FASTA or Clustal file, or empty"))
            continue
        entry = Entry(Region(_SUFFIX.sub("", path.name)), path=path)
        clustal = lines[0][1].upper().startswith(_CLUSTAL_TITLES)
        for record in _clustal(lines[1:], path) if clustal else parse_records(lines, path):
            add_row(entry, record)
        entries.append(entry)
    if not entries:
        raise PhylomotifError(
            "there is no FASTA or Clustal file",
            "Give a folder with one file a region, or one a species.",
        )
    return entries, others


def _alignment_lines(path: Path) -> list[tuple[int, str]]:
    """A file named like an alignment must be one. Any other counts if it starts like one."""
    lines = numbered_lines(path)
    if _SUFFIX.search(path.name):
        return list(lines)
    try:
        first = next(lines)
    except (StopIteration, PhylomotifError):
        return []
    return [first, *lines] if first[1].upper().startswith((">", *_CLUSTAL_TITLES)) else []


def _clustal(lines: Iterable[tuple[int, str]], path: Path) -> Iterator[Record]:
    rows: dict[str, list[tuple[int, bytes]]] = {}
    for number, text in lines:
        if text.strip("*:. \t"):  # not the marks of conservation under a block
            name, *words = text.split()
            letters = dna("".join(word for word in words if not word.isdigit()), path, number)
            rows.setdefault(name, []).append((number, letters))
    for name, parts in rows.items():
        yield Record(name, b"".join(letters for _, letters in parts), parts[0][0])
