"""One species' genome in memory, with its sequences end to end."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Locus
from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, encode
from phylomotif.arrays import Bytes
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.coordinates import chromosome_key
from phylomotif.formats.entries import LETTERS, not_dna
from phylomotif.formats.genome_fasta import sequence_parts
from phylomotif.formats.text import is_stream, signature
from phylomotif.formats.twobit import TwoBit, is_twobit
from phylomotif.inputs.genomes.single import BATCH_BASES
from phylomotif.kernels.matches import MARGIN

_LETTERS = LETTERS.replace(b"-", b"N")
_CODES = bytes(encode(np.arange(256, dtype=np.uint8)))
_BORDER = bytes([MISSING] * MARGIN)
# The fewest bases that a stored byte stands for, with long headers or with poor compression.
_IN_PLAIN_TEXT, _IN_COMPRESSED_TEXT = 0.8, 2.5


class Assembly:
    """A missing base stands before and after each sequence, so that no match runs past its end."""

    def __init__(self, path: Path) -> None:
        check_size(path)
        codes, names, starts = bytearray(_BORDER), list[str](), list[int]()
        with in_file(path):
            for name, letters in genome_parts(path):
                if not names or name != names[-1]:
                    codes.append(MISSING)
                    names.append(name)
                    starts.append(len(codes))
                codes += letters.translate(_CODES)
                limits.SEARCHED_GENOME.check(len(codes))
        self.starts = np.array([*starts, len(codes) + 1])  # of each sequence, and of one more
        codes += _BORDER
        self.codes: Bytes = np.frombuffer(codes, np.uint8)
        self._names = names
        self._numbers = {chromosome_key(name): n for n, name in reversed(list(enumerate(names)))}
        self._numbers |= {name: number for number, name in enumerate(names)}

    def cut(self, locus: Locus, flank: int = 0, circle: int = 0) -> Bytes:
        """The codes along its strand. None is known past the ends, unless it is a circle."""
        number = self._number(locus.chrom)
        whole = self.codes[self.starts[number] : self.starts[number + 1] - 1]
        start, end = locus.start - flank, locus.end + flank
        if circle >= end - start:  # or else it would be its own rival
            codes = whole.take(np.arange(start, end) % circle, mode="clip")
        else:
            codes = np.full(end - start, MISSING, np.uint8)
            inside = whole[max(start, 0) : max(end, 0)]
            codes[max(-start, 0) :][: len(inside)] = inside
        return codes if locus.strand == "+" else COMPLEMENT_CODES[codes[::-1]]

    def locus(self, start: int, end: int, inside: int) -> Locus:
        """What the sequence with the place `inside` has of a stretch. Negative places are those of
        the reverse strand."""
        number = int(self.starts.searchsorted(abs(inside), "right")) - 1
        origin, stop = int(self.starts[number]), int(self.starts[number + 1]) - 1
        bounds = (start, end) if inside > 0 else (1 - end, 1 - start)
        start, end = (min(max(bound, origin), stop) - origin for bound in bounds)
        return Locus(self._names[number], start, end, "+" if inside > 0 else "-")

    def overlap(self, one: Locus, other: Locus, circle: int = 0) -> bool:
        """The other may run on past the length of a circle."""
        meet = any(one.start + by < other.end and other.start < one.end + by for by in (0, circle))
        return meet and self._number(one.chrom) == self._number(other.chrom)

    def _number(self, chrom: str) -> int:
        return self._numbers[chrom if chrom in self._numbers else chromosome_key(chrom)]


def check_size(path: Path) -> None:
    """Refuse, without reading it, a genome that is sure to be too large."""
    if is_stream(path):
        problem = "with --relatives a genome cannot be a pipe"
        raise PhylomotifError(problem, "Give a file; it may be compressed.", path)
    with in_file(path):
        if is_twobit(path):
            limits.SEARCHED_GENOME.check(sum(TwoBit(path).sizes.values()))
        elif start := signature(path):
            density = _IN_PLAIN_TEXT if start[:1] in b">\xef\r\n" else _IN_COMPRESSED_TEXT
            limits.SEARCHED_GENOME.check(int(path.stat().st_size * density))


def genome_parts(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each sequence's name with its letters, a part at a time."""
    is_empty = True
    with in_file(path):
        for name, text in _stored_parts(path):
            if 0 in (letters := text.translate(_LETTERS)):
                raise not_dna(chr(text[letters.index(0)]), path, None)
            if letters:
                is_empty = False
                yield name, letters
    if is_empty:
        raise PhylomotifError("the file holds no bases", "Check that it is the genome.", path)


def _stored_parts(path: Path) -> Iterator[tuple[str, bytes]]:
    if not is_twobit(path):
        yield from ((name, letters) for name, _, letters in sequence_parts(path, BATCH_BASES))
        return
    file = TwoBit(path)
    for name, size in file.sizes.items():
        for start in range(0, size, BATCH_BASES):
            yield name, file.fetch(name, start, min(start + BATCH_BASES, size))
