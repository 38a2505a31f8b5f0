"""Align one region's orthologs, putting only probably homologous bases in one column.

Rows join in the order of their kinship. Each is linked to its nearest earlier row, and then, for
the bases still free, to the reference or else the second nearest. The rest get their own columns.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import COMPLEMENT_CODES, COMPLEMENT_LETTERS, GAP, MISSING, encode
from phylomotif.arrays import Bytes, Ints
from phylomotif.insertions import Insertions
from phylomotif.kernels import homology, merging
from phylomotif.parallel import Progress

_OVERLAP = 64  # bases on either side of a window, which only give it context
_REACH = 300  # how far from the anchors' diagonal a window looks
_WIDEST = 16_384  # of the other row, for one window
_TURNING_WORDS = 12  # more than a palindromic site gives
_TURNING_NATS = 6.0  # by which a row must align better turned than as it was given


def align_all(
    regions: Sequence[tuple[Region, Mapping[str, bytes]]],
    reference: str,
    progress: Progress,
    may_turn: bool = True,
) -> Alignments:
    """Unless it `may_turn` them, the rows are known to be of one strand."""

    def each() -> Iterator[Alignments]:
        for done, (region, rows) in enumerate(regions):
            progress("Aligning the orthologs", done, len(regions))
            yield _aligned(region, rows, reference, may_turn)

    return replace(Alignments.joined(each(), reference), given_unaligned=True)


def _aligned(
    region: Region, rows: Mapping[str, bytes], reference: str, may_turn: bool
) -> Alignments:
    """Where the reference is absent, its row is N along the bases of the first species."""
    bases = {name: bare for name, row in rows.items() if (bare := row.replace(b"-", b""))}
    if not bases:
        return Alignments.from_rows([(region, {})], reference)
    first = reference if reference in bases else next(iter(bases))
    names = [first, *sorted(bases.keys() - {first})]
    given = [np.frombuffer(bases[name], np.uint8) for name in names]
    order, turned, relatives = zip(*_kinship(given, may_turn), strict=True)
    joined = [
        COMPLEMENT_LETTERS[given[row][::-1]] if turn else given[row]
        for row, turn in zip(order, turned, strict=True)
    ]
    letters, lengths = np.concatenate(joined), [len(row) for row in joined]
    columns = _columns(encode(letters), lengths, relatives)
    aligned = _alignment(region, [names[row] for row in order], letters, lengths, columns)
    if first != reference:
        aligned = aligned.arranged([reference, *aligned.species])
        unknown = np.full(lengths[0], ord("N"), np.uint8)
        aligned = replace(aligned, letters=np.vstack([unknown, aligned.letters[1:]]))
    return replace(aligned, turned_rows=sum(turned))


def pair_links(x: Bytes, y: Bytes) -> tuple[Ints, float]:
    """For each base of `y`, the base of `x` that is probably its homolog, or -1. And the log
    likelihood ratio of their being related."""
    links = np.empty(len(y), np.int64)
    if len(y) <= homology.LONGEST and len(x) <= _WIDEST:
        return links, math.log(homology.link_bases(x, y, _anchor_size(x, y), links))
    homology.find_anchors(x, y, _anchor_size(x, y), links)
    anchors = np.flatnonzero(links >= 0)
    shifts = links[anchors] - anchors
    if not len(anchors):
        anchors, shifts = np.array([0, len(y)]), np.array([0, len(x) - len(y)])
    guide = np.arange(len(y)) + np.interp(np.arange(len(y)), anchors, shifts).astype(np.int64)
    step, evidence = homology.LONGEST - 2 * _OVERLAP, 0.0
    links.fill(-1)
    for start in range(0, len(y), step):
        begin, end = max(start - _OVERLAP, 0), min(start + step + _OVERLAP, len(y))
        low, high = np.clip([guide[begin] - _REACH, guide[end - 1] + _REACH], 0, len(x))
        if low < high:
            found, more = pair_links(x[low:high][:_WIDEST], y[begin:end])
            found, evidence = found[start - begin :][:step], evidence + more
            links[start : start + step] = np.where(found < 0, -1, found + low)
    homology.keep_collinear(links)
    return links, evidence


def _anchor_size(x: Bytes, y: Bytes) -> int:
    """Under one in 64 pairs of random sequences share so long a word."""
    return ((len(x) * len(y)).bit_length() + 1) // 2 + 3


def _kinship(rows: Sequence[Bytes], may_turn: bool) -> Iterator[tuple[int, bool, list[int]]]:
    """In Prim's order: each row, whether to turn it, and which earlier ones to link it to."""
    count = len(rows)
    shared = _shared_words(rows)
    same, opposite = shared[:count, :count], shared[count:, :count]
    # Between rows as given, and then turned, and each other.
    words = np.block([[same, opposite], [opposite, same]])
    joined, nearness = np.zeros(count, np.int64), words[0].copy()
    waiting = np.ones(2 * count, bool)
    waiting[::count] = False
    waiting[count:] &= may_turn

    def codes(way: int) -> Bytes:
        forward = encode(rows[way % count])
        return COMPLEMENT_CODES[forward[::-1]] if way >= count else forward

    def nearest(way: int, earlier: Ints) -> list[int]:
        ranked: list[int] = (-words[way, earlier]).argsort(kind="stable")[:2].tolist()
        return [ranked[0], 0] if ranked[0] else ranked

    def homology_of(way: int, earlier: Ints) -> float:
        return max(pair_links(codes(earlier[n]), codes(way))[1] for n in nearest(way, earlier))

    yield 0, False, []
    for step in range(1, count):
        new, earlier = int(np.where(waiting, nearness, -1).argmax()), joined[:step]
        given, turned = new % count, new % count + count
        ways = words[[given, turned]][:, earlier].max(axis=1)
        if not may_turn:
            new = given
        elif ways.max() >= 2 * ways.min() + _TURNING_WORDS:
            new = (given, turned)[ways.argmax()]
        else:  # short or distant rows share too few words to tell
            lead = homology_of(turned, earlier) - _TURNING_NATS
            new = turned if lead > 0 and lead > homology_of(given, earlier) else given
        joined[step] = new
        yield given, new == turned, nearest(new, earlier)
        waiting[given::count] = False
        np.maximum(nearness, words[new], out=nearness)


def _shared_words(rows: Sequence[Bytes]) -> Ints:
    """How many distinct words each two rows share; their reverse complements follow the rows."""
    lengths = [len(row) + 1 for row in rows]
    forward = encode(np.frombuffer(b"N".join([row.tobytes() for row in rows]), np.uint8))
    codes = np.concatenate([forward, [MISSING], COMPLEMENT_CODES[forward[::-1]]]).astype(np.uint8)
    numbers = np.arange(len(rows))
    owners = np.repeat([*numbers, *(numbers[::-1] + len(rows))], lengths + lengths[::-1])[:-1]
    words = np.empty(len(codes), np.int64)
    homology.spell_words(codes, max(math.ceil(math.log(max(lengths), 4)) + 3, 8), words)
    keys = np.sort((words << 16 | owners)[words >= 0])
    shared = np.zeros((2 * len(rows), 2 * len(rows)), np.int64)
    merging.count_shared(keys[np.diff(keys, prepend=-1) > 0], shared)
    return shared + shared.T


def _columns(codes: Bytes, lengths: Sequence[int], relatives: Sequence[list[int]]) -> Ints:
    """The column of each base of rows that lie end to end."""
    ends = np.cumsum(lengths).tolist()
    spans = list(map(slice, [0, *ends], ends))
    columns, moved = np.full(len(codes), -1), np.empty(len(codes), np.int64)
    count = 0
    for span, nearest in zip(spans, relatives, strict=True):
        ours = columns[span]
        for relative in nearest:
            theirs = columns[spans[relative]]
            if merging.has_room(theirs, ours):
                links, _ = pair_links(codes[spans[relative]], codes[span])
                merging.adopt_columns(links, theirs, ours)
        count = merging.open_columns(ours, columns[: span.start], moved[:count])
    return columns


def _alignment(
    region: Region, species: Sequence[str], letters: Bytes, lengths: Sequence[int], columns: Ints
) -> Alignments:
    """The first row's columns, and all others as insertions."""
    rows = np.repeat(np.arange(len(species)), lengths)
    has_first = np.zeros(columns.max() + 1, bool)
    has_first[columns[: lengths[0]]] = True
    places, aligned = (np.cumsum(has_first) - has_first)[columns], has_first[columns]
    matrix = np.full((len(species), lengths[0]), GAP, np.uint8)
    matrix[rows[aligned], places[aligned]] = letters[aligned]
    rest = np.flatnonzero(~aligned)
    rest = rest[np.argsort(columns[rest], kind="stable")]
    inserted = Insertions(0 * rest, places[rest], columns[rest], rows[rest], letters[rest])
    return Alignments(
        (*species,), (region,), np.array([0, lengths[0]]), matrix, insertions=inserted
    )
