"""MAF files as a stream of batches of blocks, each indexed but not yet copied."""

import codecs
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from phylomotif import limits
from phylomotif.alphabet import COMPLEMENT_LETTERS, GAP
from phylomotif.arrays import Bools, Bytes, Ints, ranges
from phylomotif.errors import PhylomotifError, in_file, listing
from phylomotif.formats.backlog import Backlog
from phylomotif.formats.bigmaf import SIGNATURES, BigMaf, is_bigmaf
from phylomotif.formats.coordinates import Axis, Intervals
from phylomotif.formats.entries import LETTERS, not_dna
from phylomotif.formats.maf_folder import without_companions
from phylomotif.formats.maf_names import refuse_bare_sequences
from phylomotif.formats.maf_species import MafSpecies
from phylomotif.formats.text import AnyPath, open_bytes
from phylomotif.insertions import Insertions
from phylomotif.kernels import maf as index
from phylomotif.parallel import Progress

BATCH_BYTES = 1 << 22
HEADER_BYTES = 1 << 20
_PIECE_BYTES = 1 << 16
_GIVE_BIGMAF = "Give --maf a bigMaf file."
_FORWARD = np.frombuffer(LETTERS, np.uint8).copy()
_FORWARD[ord(".")] = GAP
_MEANINGS = np.stack([_FORWARD, COMPLEMENT_LETTERS[_FORWARD]])


@dataclass(frozen=True)
class _Text:
    """Whole blocks of one file, with the index of their rows."""

    data: bytearray
    size: int
    rows: Ints
    path: AnyPath
    first_line: int | None  # a bigMaf has no lines

    def line(self, row: int) -> int | None:
        return self.first_line and self.first_line + int(self.rows[row, index.LINE])

    def distinct(self, rows: Ints, hashes: int) -> tuple[Ints, Ints]:
        """One of these rows for each distinct name; and each row's name, by its number."""
        which, firsts = np.empty((2, len(rows)), np.int64)
        slots = np.full(2 << len(rows).bit_length(), -1, np.int32)
        count = index.number_names(self.rows[:, hashes][rows], slots, which, firsts)
        return rows[firsts[:count]], which

    def names(self, rows: Ints, hashes: int, end: int) -> tuple[list[tuple[str, int]], Ints]:
        """The distinct names in these rows, each with a row that has it; and each row's name."""
        examples, which = self.distinct(rows, hashes)
        spans = self.rows[examples][:, [index.SOURCE, end]].tolist()
        names = [self.data[start:stop].decode() for start, stop in spans]
        return list(zip(names, examples.tolist(), strict=True)), which

    def only(self, wanted: Bools) -> "_Text":
        """A copy of these rows alone."""
        rows = self.rows[wanted]
        starts = rows[:, index.SOURCE].copy()
        lengths = rows[:, index.TEXT] + rows[:, index.WIDTH] - starts
        data = bytearray(np.frombuffer(self.data, np.uint8)[ranges(starts, lengths)])
        shifts = np.cumsum(lengths) - lengths - starts
        rows[:, [index.SOURCE, index.DOT, index.SOURCE_END, index.TEXT]] += shifts[:, None]
        return replace(self, data=data, size=len(data), rows=rows)


@dataclass(frozen=True)
class Blocks:
    """The blocks of one batch, each placed by a reference row, and their intervals on the axis.

    Its letters can be cut only until the next batch is read, which takes over its memory.
    """

    starts: Ints
    ends: Ints
    species: tuple[str, ...]
    _anchors: Ints  # each block's reference row
    _places: Ints  # each row's index in `species`, or -1
    _text: _Text

    def letters(self, blocks: Ints, starts: Ints, ends: Ints) -> Bytes:
        """[species, column] for intervals on the axis, each within its block, side by side."""
        out = np.full((len(self.species), int((ends - starts).sum())), GAP, np.uint8)
        bad = index.cut_pieces(*self._pieces(blocks, starts, ends), out)
        if bad >= 0:
            raise self._not_dna(bad)
        return out

    def insertions(self, blocks: Ints, starts: Ints, ends: Ints) -> Insertions:
        """Of the same intervals, as regions: before each base, and at the end of a block."""
        pieces = self._pieces(blocks, starts, ends)
        out = np.empty((5, index.cut_insertions(*pieces, np.empty((5, 0), np.int32))), np.int32)
        index.cut_insertions(*pieces, out)
        found = Insertions(*out)
        if not found.letters.all():
            raise self._not_dna(int(found.rows[found.letters.argmin()]))
        return Insertions.joined([found])

    def _pieces(
        self, blocks: Ints, starts: Ints, ends: Ints
    ) -> tuple[Bytes, Ints, Ints, Ints, Bytes, Ints]:
        text, origins = self._text, self.starts[blocks]
        pieces = np.stack([self._anchors[blocks], starts - origins, ends - origins], axis=1)
        longest = int((self.ends[blocks] - origins).max(initial=0))
        scratch = np.empty(len(self.species) + longest + 1, np.int64)
        data = np.frombuffer(text.data, np.uint8)
        return data, text.rows, self._places, pieces, _MEANINGS, scratch

    def _not_dna(self, row: int) -> PhylomotifError:
        text = self._text
        start, width = text.rows[row, [index.TEXT, index.WIDTH]]
        stray = next(chr(byte) for byte in text.data[start : start + width] if not _FORWARD[byte])
        return not_dna(stray, text.path, text.line(row))

    def _take(self, blocks: Ints) -> "Blocks":
        starts, ends, anchors = self.starts[blocks], self.ends[blocks], self._anchors[blocks]
        return replace(self, starts=starts, ends=ends, _anchors=anchors)

    def _by_copy(self) -> tuple["Blocks", "Blocks"]:
        """As the first reference row of each block places it, and as its further rows do."""
        is_first = np.diff(self._text.rows[self._anchors, index.BLOCK], prepend=-1) > 0
        return self._take(np.flatnonzero(is_first)), self._take(np.flatnonzero(~is_first))

    def _detached(self) -> "Blocks":
        """With a copy of the rows that these blocks use, and so free of the batch's memory."""
        numbers = self._text.rows[:, index.BLOCK]
        used = np.isin(numbers, numbers[self._anchors]) & (self._places >= 0)
        anchors = np.cumsum(used)[self._anchors] - 1
        return replace(
            self, _anchors=anchors, _places=self._places[used], _text=self._text.only(used)
        )


class MafReader:
    """Reads files once, in order. Each row of the reference species places its block."""

    def __init__(
        self, files: Sequence[Path], species: MafSpecies, opened: Sequence[BigMaf] = ()
    ) -> None:
        self.files: list[Path | BigMaf] = [*without_companions(files), *opened]
        self.species = species
        self.axis = Axis()
        self.chromosomes: dict[str, int] = {}  # the reference's so far, with their sizes
        self.skipped_blocks = False  # whether an index spared it some

    def blocks(self, progress: Progress, wanted: Intervals | None = None) -> Iterator[Blocks]:
        """Every block; or, where a file has an index, at least those that overlap `wanted`.

        A block's further copies in the reference come last of all, so that a position goes to the
        block that was built on it, if there is one.
        """
        waiting = Backlog[Blocks]()
        for batch in self._batches(progress, wanted):
            firsts, copies = batch._by_copy()
            if wanted is not None:
                copies = copies._take(wanted.touch(copies.starts, copies.ends))
            if len(copies.starts):
                waiting.append(copies._detached())
            yield firsts
        for copies in waiting:
            yield replace(copies, species=self.species.names)

    def _batches(self, progress: Progress, wanted: Intervals | None) -> Iterator[Blocks]:
        megabytes = 0.0
        for file in self.files:
            path = file.name if isinstance(file, BigMaf) else file
            progress("Reading the MAF", round(megabytes), 0)
            is_plain = isinstance(file, Path) and not is_bigmaf(file)
            for batch in self._plain(path) if is_plain else self._bigmaf(file, path, wanted):
                yield batch
                megabytes += batch._text.size / 1e6
                if not self.chromosomes and megabytes > limits.MAF_LEAD_IN.most / 1e6:
                    raise PhylomotifError(  # a misspelt name should not cost a whole genome's time
                        f"the first {megabytes:,.0f} MB have no species {self.species.names[0]} "
                        f"(they have {listing(sorted(self.species.found), 30)})",
                        limits.MAF_LEAD_IN.remedy,
                        path,
                    )
                progress("Reading the MAF", round(megabytes), 0)

    def _plain(self, path: AnyPath) -> Iterator[Blocks]:
        with open_bytes(path) as stream:
            yield from map(self._placed, self._indexed(stream.read, path, first_line=1))

    def _bigmaf(
        self, given: Path | BigMaf, path: AnyPath, wanted: Intervals | None
    ) -> Iterator[Blocks]:
        with in_file(path), closing(given if isinstance(given, BigMaf) else BigMaf(given)) as file:
            if not (first := file.first_block()):
                raise PhylomotifError("this bigBed holds no MAF blocks", _GIVE_BIGMAF)
            sample = next(self._indexed(file.reader(iter(first)), path, None))
            # The index serves only the species that the file was built on.
            if wanted is not None and self._placed(sample)._anchors[:1].tolist() == [0]:
                self.chromosomes |= file.chromosomes
                self.skipped_blocks = True
                records = file.overlapping(wanted, self.axis)
            else:
                records = file.every_block()
            yield from map(self._placed, self._indexed(file.reader(records), path, None))

    def _indexed(
        self, read: Callable[[int], bytes], path: AnyPath, first_line: int | None
    ) -> Iterator[_Text]:
        """The last block of each read may be unfinished, so it waits for the next."""
        head = read(HEADER_BYTES).removeprefix(codecs.BOM_UTF8)
        codecs.getincrementaldecoder("utf-8")().decode(head[:2])  # refuses UTF-16 by its mark
        if head.startswith(SIGNATURES):
            raise PhylomotifError("a bigMaf cannot be piped or compressed", "Give the file itself.")
        self.species.read_header(head)
        # Both buffers are used again and again: fresh pages would cost as much as the parsing.
        data, filled, rows = bytearray(head), len(head), np.empty((0, index.FIELDS), np.int64)
        more, any_rows = True, False
        while more:
            wanted = filled + max(BATCH_BYTES, filled)
            while more and filled < wanted:
                piece = read(min(_PIECE_BYTES, wanted - filled))
                more, piece = bool(piece), piece or b"\n"
                data[filled : filled + len(piece)] = piece
                filled += len(piece)
            # A final CR may be half of a CRLF.
            size = max(data.rfind(b"\n", 0, filled), data.rfind(b"\r", 0, filled - 1)) + 1
            if len(rows) <= size // index.SHORTEST_ROW:
                rows = np.empty((2 * size // index.SHORTEST_ROW + 1, index.FIELDS), np.int64)
            while True:
                count, last_block, last_line, lines, valid = index.index_rows(
                    np.frombuffer(data, np.uint8, size), self.species.dotted_hashes, rows
                )
                if not valid:
                    raise _malformed(data, lines, first_line)
                if not self._learn_dotted(_Text(data, size, rows[:count], path, first_line)):
                    break
            if more and last_block >= 0:
                count = bisect_left(rows[:count, index.LINE], last_line)
                size, lines = last_block, last_line
            if count:
                text = _Text(data, size, rows[:count], path, first_line)
                if not any_rows:
                    sources, _ = text.names(np.arange(count), index.SOURCE_HASH, index.SOURCE_END)
                    refuse_bare_sequences([name for name, _ in sources], self.species.reference)
                any_rows = True
                yield text
            first_line = first_line and first_line + lines
            data[: filled - size] = data[size:filled]
            filled -= size
            limits.MAF_BLOCK.check(filled)
        if not any_rows and first_line:
            raise PhylomotifError(
                "the file holds no MAF blocks", "Give --maf a MAF or bigMaf file."
            )

    def _learn_dotted(self, text: _Text) -> bool:
        dotted = np.flatnonzero(text.rows[:, index.LATER_DOTS] > 0)
        examples, which = text.distinct(dotted, index.SOURCE_HASH)
        spans, data = text.rows[examples, index.SOURCE : index.SOURCE_END + 1].tolist(), text.data
        names = [(data[a:dot].decode(), data[dot + 1 : z].decode()) for a, dot, z in spans]
        return self.species.learn_dotted(names, which, text.rows[dotted, index.BLOCK])

    def _placed(self, text: _Text) -> Blocks:
        rows = text.rows
        names, which = text.names(np.arange(len(rows)), index.SPECIES_HASH, index.DOT)
        places = np.array([self.species.row(name) for name, _ in names], np.int64)[which]
        anchors = np.flatnonzero(places == 0)
        _check(text, anchors)
        sources, which = text.names(anchors, index.SOURCE_HASH, index.SOURCE_END)
        origins = []
        for source, row in sources:
            chrom = text.data[rows[row, index.DOT] + 1 : rows[row, index.SOURCE_END]].decode()
            self.chromosomes[chrom or source] = int(rows[row, index.CONTIG_SIZE])
            origins.append(self.axis.origin(chrom or source))
        start, size, reverse, total = rows[anchors, index.START : index.TEXT].T
        starts = np.array(origins, np.int64)[which] + np.where(reverse, total - start - size, start)
        return Blocks(starts, starts + size, self.species.names, anchors, places, text)


def _check(text: _Text, anchors: Ints) -> None:
    rows = text.rows
    blocks, widths = rows[:, index.BLOCK], rows[:, index.WIDTH]
    changes = np.flatnonzero(widths[1:] != widths[:-1]) + 1
    start, size, _, total = rows[anchors, index.START : index.TEXT].T
    ragged = changes[blocks[changes] == blocks[changes - 1]]
    for faulty, problem in (
        (ragged, "the rows of this block differ in length"),
        (anchors[size != rows[anchors, index.BASE_COUNT]], "the size is not the number of bases"),
        (anchors[start + size > total], "the row runs past the end of its chromosome"),
    ):
        if len(faulty):
            remedy = "The file may be cut short or damaged: download or write it again."
            raise PhylomotifError(problem, remedy, text.path, text.line(faulty[0]))


def _malformed(data: bytearray, line: int, first_line: int | None) -> PhylomotifError:
    shown = " ".join(data.splitlines()[line][:200].decode(errors="replace").split())[:70]
    return PhylomotifError(
        f"{shown!r} is not a MAF row",
        "Rows follow an 'a' line and read: s species.chrom start size strand chromSize letters.",
        line=first_line and first_line + line,
    )
