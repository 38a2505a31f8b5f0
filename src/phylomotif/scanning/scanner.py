"""Scan pieces of the input, each on its own, so that they can be spread over threads or machines.

A window's score and p-value depend on its own columns alone, never on where the pieces were cut.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_LETTERS, MISSING, encode
from phylomotif.arrays import Bools, Ints
from phylomotif.likelihood.ages import Dating, reach
from phylomotif.likelihood.screen import Finder, Found
from phylomotif.likelihood.tiles import owned_tiles
from phylomotif.model.parameters import Model, Motif
from phylomotif.model.settings import HIGHEST_ORDER
from phylomotif.parallel import Progress, Workers
from phylomotif.results.hits import USUAL_P_VALUE
from phylomotif.scanning.consensus import short_consensus
from phylomotif.scanning.coverage import Coverage
from phylomotif.scanning.null import Null, estimate_nulls
from phylomotif.scanning.stretches import Stretches

_TOGETHER = 16  # motifs that are calibrated in one task, unless the workers want more tasks
# Ages are cheaper for many sites at once, so a piece is large unless the workers want more of them.
_PIECE_BASES, _PIECE_SITES, _LEAST_PIECE_BASES = 8_000_000, 2_000, 250_000

Records = NDArray[np.void]
"""Hits of one motif, with the fields of `record_type`."""


class Piece(NamedTuple):
    alignments: Alignments
    owned: Bools  # [column] where the windows start that this piece answers for
    numbers: Ints  # [region] of the whole region, or chromosome, that each is a part of
    origins: Ints  # [region] where it starts in that whole
    has_indels: bool = False  # anywhere in the input


class Harvest(NamedTuple):
    columns: int
    windows: list[int]  # [motif] tested
    records: list[Records]  # [motif]


def record_type(width: int, species: int) -> np.dtype[np.void]:
    bits = f"V{-(-species // 8)}"  # one for each species
    return np.dtype(
        [
            ("region", "i4"), ("start", "i8"), ("is_reverse", "?"), ("score", "f8"),
            ("p_value", "f8"), ("age", "i2"), ("sequence", f"S{width}"),
            ("clade", bits), ("unknown", bits),
        ]
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Scanner:
    model: Model
    nulls: tuple[Null, ...]  # [motif]
    p_value: float  # the largest that is reported
    words: tuple[Bools | None, ...]  # [motif] a consensus that is reported at any p-value

    @classmethod
    def calibrated(
        cls,
        model: Model,
        sample: Alignments,
        p_value: float | None,
        seed: int,
        workers: Workers,
        progress: Progress,
    ) -> Self:
        """The `sample` of the input shows which gaps its windows have, and how it is conserved."""
        background, sample = model.background, sample.arranged(model.background.species)
        stretches = (
            Stretches.fitted(background, sample, seed) if len(background.rates) > 1 else None
        )
        task = partial(
            estimate_nulls, background, sample, model.both_strands, seed, stretches=stretches
        )
        # Motifs of one width share their classes of gaps.
        order = np.argsort([motif.width for motif in model.motifs], kind="stable")
        count = max(len(order) // _TOGETHER, min(len(order), 4 * workers.count))
        tasks = ([model.motifs[n] for n in some] for some in np.array_split(order, count))
        done: list[Null] = []
        progress("Calibrating p-values", 0, len(order))
        for batch in workers.map(task, tasks):
            done += batch
            progress("Calibrating p-values", len(done), len(order))
        nulls = [done[place] for place in order.argsort()]
        words = tuple(
            None if p_value else short_consensus(motif.matrix, model.background.composition)
            for motif in model.motifs
        )
        return cls(model, tuple(nulls), p_value or USUAL_P_VALUE, words)

    def chance(self, motif: int) -> float:
        """About what share of the windows of background is reported."""
        word, composition = self.words[motif], self.model.background.composition
        return max(self.p_value, 0.0 if word is None else float((word @ composition).prod()))

    @property
    def margin(self) -> int:
        """How far from its first column a window's score, or its age, may look."""
        width = max(motif.width for motif in self.model.motifs)
        return width + (reach(width) if len(self.model.background.age_nodes) > 1 else HIGHEST_ORDER)

    def piece_size(self, columns: int, workers: int) -> int:
        """In columns, for an input of so many."""
        species = len(self.model.background.species)
        share = max(columns // (4 * workers - 3), _LEAST_PIECE_BASES // species)
        return min(share, _PIECE_BASES // max(species, 4), int(_PIECE_SITES / self.p_value))

    def cut(self, wholes: Iterator[Piece], size: int) -> Iterator[Piece]:
        for alignments, owned, numbers, origins, has_indels in wholes:
            for tile, is_owned, shift in owned_tiles(alignments, owned, self.margin, size):
                starts = tile.offsets[:-1] + shift
                regions = alignments.offsets.searchsorted(starts, "right") - 1
                starts += origins[regions] - alignments.offsets[regions]
                yield Piece(tile, is_owned, numbers[regions], starts, has_indels)

    def scan(self, piece: Piece) -> Harvest:
        piece = piece._replace(alignments=piece.alignments.arranged(self.model.background.species))
        found, windows = self._finder.search(piece.alignments, piece.owned)
        model = self.model
        dating = Dating(model.background, piece.alignments, model.both_strands, piece.has_indels)
        records = map(partial(self._records, piece, dating), model.motifs, self.nulls, found)
        return Harvest(int(np.count_nonzero(piece.owned)), windows, list(records))

    @cached_property
    def _finder(self) -> Finder:
        floors = [null.floor(self.p_value) for null in self.nulls]
        model = self.model
        return Finder(model.background, model.motifs, floors, model.both_strands, self.words)

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.model.background)

    def _records(
        self, piece: Piece, dating: Dating, motif: Motif, null: Null, found: Found
    ) -> Records:
        background, offsets = self.model.background, piece.alignments.offsets
        columns = found.starts[:, None] + np.arange(motif.width)
        bases = (encode(piece.alignments.letters.take(columns.T, 1)) != MISSING).sum(axis=1).T
        p_values = null.p_values(found.scores, self._coverage.sizes(bases, motif.width))
        kept = (p_values <= self.p_value) | found.is_word
        found, columns = found.at(kept), columns[kept]
        ages, *species = dating.ages(motif, found.starts, found.is_reverse)
        clades, unknown = np.packbits(species, axis=2)
        letters = piece.alignments.letters[0, columns]
        letters[found.is_reverse] = COMPLEMENT_LETTERS[letters[found.is_reverse, ::-1]]
        regions = np.searchsorted(offsets, found.starts, "right") - 1

        records = np.empty(len(regions), record_type(motif.width, len(background.species)))
        records["region"] = piece.numbers[regions]
        records["start"] = piece.origins[regions] + found.starts - offsets[regions]
        records["is_reverse"], records["score"] = found.is_reverse, found.scores
        records["p_value"], records["age"] = p_values[kept], ages
        for field, values in (("sequence", letters), ("clade", clades), ("unknown", unknown)):
            records[field] = np.ascontiguousarray(values).view(records.dtype[field])[:, 0]
        return records
