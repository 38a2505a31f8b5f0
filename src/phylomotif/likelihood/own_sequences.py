"""Each species' own sequence, and the window of it that lies at a place of the alignment.

Own sequences have the bases that the reference lacks, and close up over deletions. A short gap
between two of a species' bases is a deletion. Any other gap is missing sequence, and reads as N.
So are all gaps of an input without insertions: real indels go both ways, so its gaps are masks.
Places count all columns of the alignments, those of insertions too.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS, GAP, encode
from phylomotif.arrays import Bools, Bytes, Floats, Ints, ranges
from phylomotif.kernels.families import WORD
from phylomotif.likelihood.lookups import word_tables, words_of

LONGEST_DELETION = 5


class Places(NamedTuple):
    firsts: Ints  # [site] column
    lasts: Ints  # [site] column, included
    is_reverse: Bools


class Matches(NamedTuple):
    """Windows of own sequences, by their start."""

    starts: Ints
    is_reverse: Bools
    scores: Floats


class OwnWindows(NamedTuple):
    """Each array is [species, site]."""

    starts: Ints
    is_reverse: Bools
    scores: Floats  # NaN where the species has no sequence, or too little to tell


class OwnSequences:
    """All species' sequences in one array, ordered by species and then by column."""

    def __init__(self, alignments: Alignments, has_indels: bool) -> None:
        """`has_indels` is about the input that these alignments are a part of."""
        inserted, offsets = alignments.insertions, alignments.offsets
        numbers = inserted.columns()
        distinct = np.flatnonzero(np.diff(numbers, prepend=-1))
        followers = offsets[inserted.regions] + inserted.places
        reference = np.arange(alignments.column_count)
        self.reference_columns = reference + followers[distinct].searchsorted(reference, "right")
        self.offsets = offsets + inserted.regions[distinct].searchsorted(np.arange(len(offsets)))
        self._rows = self.offsets[-1] * np.arange(len(alignments.species))[:, None]

        is_gap = alignments.letters == GAP
        letters = np.where(is_gap, np.uint8(ord("N")), alignments.letters).ravel()
        keys = (self._rows + self.reference_columns).ravel()
        if has_indels and len(deleted := _deleted(is_gap, offsets)):
            letters, keys = np.delete(letters, deleted), np.delete(keys, deleted)
        if inserted.size:
            more = self._rows[inserted.rows, 0] + followers + numbers
            order = more.argsort()
            places = keys.searchsorted(more[order])
            keys = np.insert(keys, places, more[order])
            letters = np.insert(letters, places, inserted.letters[order])
        self._letters, self._keys = letters, keys

    def columns(self, bases: Ints) -> Ints:
        columns: Ints = self._keys[bases] % self.offsets[-1]
        return columns

    def regions(self, columns: Ints) -> Ints:
        return self.offsets.searchsorted(columns, "right") - 1

    def scores(self, weights: Floats) -> Floats:
        """[strand, start] sums of [position, base] weights; NaN if a base is missing.

        Windows that run on into the next region are scored too; `_is_whole` tells them.
        """
        width, count = len(weights), len(self._letters)
        tables, scores = word_tables(weights, np.nan), np.zeros((2, count), np.float32)
        for strand, part in np.ndindex(2, len(tables)):
            words = self._words[WORD * part :]
            scores[strand, : len(words)] += tables[part, :, strand].take(words, mode="clip")
        scores[:, max(count - width + 1, 0) :] = np.nan
        return scores

    def matches(self, scores: Floats, width: int, least: float, both_strands: bool) -> Matches:
        """The windows that reach a score, each on its better strand."""
        best = scores.max(axis=0) if both_strands else scores[0]
        starts = np.flatnonzero(best >= least)
        starts = starts[self._is_whole(starts, width)]
        return Matches(starts, scores[0, starts] < best[starts], best[starts])

    def windows(self, places: Places, width: int, scores: Floats, matches: Matches) -> OwnWindows:
        """What each species has at these places.

        Across an indel that is the better of the windows that keep the site's left or right end.
        A better match whose middle lies in the place is taken instead, since an aligner may
        misplace a gap, and a palindrome may change its better strand.
        """
        begins = self._keys.searchsorted(self._rows + places.firsts)
        ends = self._keys.searchsorted(self._rows + places.lasts, "right")
        is_reverse = np.broadcast_to(places.is_reverse, begins.shape).copy()
        either = np.clip([begins, ends - width], 0, len(self._keys) - 1)
        values = scores[is_reverse.astype(np.intp), either]
        has_half = 2 * (ends - begins) >= width
        values[:, ~has_half] = np.nan
        uneven = has_half & (ends - begins != width)
        values[:, uneven] = np.where(
            self._is_whole(either[:, uneven], width), values[:, uneven], np.nan
        )
        starts, best = np.where(values[1] > values[0], either[1], either[0]), values.max(axis=0)

        firsts = matches.starts.searchsorted(begins - (width - 1) // 2).ravel()
        counts = matches.starts.searchsorted(ends - width // 2).ravel() - firsts
        cells = np.flatnonzero(has_half.ravel() & (counts > 0))
        near, cells = ranges(firsts[cells], counts[cells]), np.repeat(cells, counts[cells])
        order = np.lexsort((-matches.scores[near], cells))
        order = order[np.diff(cells[order], prepend=-1) > 0]
        # Where two places overlap in a match, it belongs to the one that is aligned with it.
        order = order[np.lexsort((-best.flat[cells[order]], near[order]))]
        order = order[np.diff(near[order], prepend=-1) > 0]
        order = order[~(best.flat[cells[order]] >= matches.scores[near[order]])]
        for own, matched in zip((starts, is_reverse, best), matches, strict=True):
            own.flat[cells[order]] = matched[near[order]]
        return OwnWindows(starts, is_reverse, best)

    def letters(self, windows: OwnWindows, width: int) -> Bytes:
        """[species, site, position] along each window's strand; zeros where it is unknown."""
        letters = self._letters.take(windows.starts[..., None] + np.arange(width), mode="clip")
        letters[windows.is_reverse] = COMPLEMENT_LETTERS[letters[windows.is_reverse, ::-1]]
        letters[np.isnan(windows.scores)] = 0
        return letters

    def _is_whole(self, starts: Ints, width: int) -> Bools:
        firsts, lasts = self._keys[starts], self._keys.take(starts + width - 1, mode="clip")
        columns = firsts % self.offsets[-1]
        is_whole: Bools = columns + lasts - firsts < self.offsets[self.regions(columns) + 1]
        return is_whole

    @cached_property
    def _words(self) -> Ints:
        return words_of(encode(self._letters)).astype(np.intp)


def _deleted(is_gap: Bools, offsets: Ints) -> Ints:
    """The flat indices of those [species, column] gaps that are deletions."""
    columns = is_gap.shape[1]
    is_edge = np.zeros(columns + 1, bool)
    is_edge[offsets] = True
    opens, closes = is_gap.copy(), is_gap.copy()
    opens[:, 1:] &= ~is_gap[:, :-1] | is_edge[1:-1]
    closes[:, :-1] &= ~is_gap[:, 1:] | is_edge[1:-1]
    firsts, lasts = np.flatnonzero(opens), np.flatnonzero(closes)
    lengths = lasts - firsts + 1
    is_inner = ~is_edge[firsts % columns] & ~is_edge[lasts % columns + 1]
    chosen = is_inner & (lengths <= LONGEST_DELETION)
    return ranges(firsts[chosen], lengths[chosen])
