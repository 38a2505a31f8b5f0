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
from phylomotif.alphabet import COMPLEMENT_LETTERS, MISSING
from phylomotif.arrays import Bools, Ints
from phylomotif.likelihood.ages import site_ages
from phylomotif.likelihood.screen import Finder, Found
from phylomotif.likelihood.tiles import Tile, margin_of, tiles_for
from phylomotif.model.parameters import Model, Motif
from phylomotif.parallel import Progress, Workers
from phylomotif.results.hits import USUAL_P_VALUE
from phylomotif.scanning.consensus import short_consensus
from phylomotif.scanning.coverage import Coverage
from phylomotif.scanning.null import Null, estimate_nulls

_TOGETHER = 64  # motifs of one species that are calibrated in one task

Records = NDArray[np.void]
"""Hits of one motif, with the fields of `record_type`."""


class Piece(NamedTuple):
    alignments: Alignments
    owned: Bools  # [column] where the windows start that this piece answers for
    numbers: Ints  # [region] of the whole region, or chromosome, that each is a part of
    origins: Ints  # [region] where it starts in that whole


class Harvest(NamedTuple):
    columns: int
    windows: list[int]  # [motif] tested
    records: list[Records]  # [motif]


def record_type(width: int, species: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("region", "i4"), ("start", "i8"), ("is_reverse", "?"), ("score", "f8"),
            ("p_value", "f8"), ("age", "i2"), ("sequence", f"S{width}"),
            ("clade", f"V{-(-species // 8)}"),  # a bit for each species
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
        """The `sample` of the input shows which gaps its windows have."""
        sample = sample.arranged(model.background.species)
        task = partial(estimate_nulls, model.background, sample, model.both_strands, seed)
        # Motifs of one width share their classes of gaps. With several species those cost little
        # beside the draws, and small tasks keep all workers busy.
        order = np.argsort([motif.width for motif in model.motifs], kind="stable")
        step = _TOGETHER if len(model.background.species) == 1 else 1
        tasks = (
            [model.motifs[n] for n in order[at : at + step]] for at in range(0, len(order), step)
        )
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
        return margin_of(self.model.background, self.model.motifs)

    def cut(self, whole: Piece) -> Iterator[Piece]:
        """Pieces of the size that `scan` should be given."""
        offsets = whole.alignments.offsets
        for tile, inner, place in tiles_for(
            whole.alignments, self.model.background, self.model.motifs
        ):
            owned = np.zeros(tile.column_count, bool)
            owned[inner] = whole.owned[place]
            starts = tile.offsets[:-1] + (place.start - inner.start)
            regions = np.searchsorted(offsets, starts, "right") - 1
            origins = whole.origins[regions] + starts - offsets[regions]
            yield Piece(tile, owned, whole.numbers[regions], origins)

    def scan(self, piece: Piece) -> Harvest:
        model = self.model
        tile = Tile(piece.alignments, model.background, piece.owned)
        found = self._finder.find(tile)
        return Harvest(
            int(np.count_nonzero(piece.owned)),
            [(1 + model.both_strands) * tile.window_count(motif.width) for motif in model.motifs],
            list(map(partial(self._records, piece, tile), model.motifs, self.nulls, found)),
        )

    @cached_property
    def _finder(self) -> Finder:
        floors = [null.floor(self.p_value) for null in self.nulls]
        model = self.model
        return Finder(model.background, model.motifs, floors, model.both_strands, self.words)

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.model.background)

    def _records(self, piece: Piece, tile: Tile, motif: Motif, null: Null, found: Found) -> Records:
        background, offsets = self.model.background, piece.alignments.offsets
        columns = found.starts[:, None] + np.arange(motif.width)
        bases = (tile.codes[:, columns] != MISSING).sum(axis=2).T
        p_values = null.p_values(found.scores, self._coverage.sizes(bases, motif.width))
        kept = (p_values <= self.p_value) | found.is_word
        found, columns = Found._make(part[kept] for part in found), columns[kept]
        sites = piece.alignments, found.starts, found.is_reverse
        ages, members = site_ages(background, motif, *sites, self.model.both_strands)
        clades = np.packbits(members, axis=1)
        letters = piece.alignments.letters[0, columns]
        letters[found.is_reverse] = COMPLEMENT_LETTERS[letters[found.is_reverse, ::-1]]
        regions = np.searchsorted(offsets, found.starts, "right") - 1

        records = np.empty(len(regions), record_type(motif.width, len(background.species)))
        records["region"] = piece.numbers[regions]
        records["start"] = piece.origins[regions] + found.starts - offsets[regions]
        records["is_reverse"], records["score"] = found.is_reverse, found.scores
        records["p_value"], records["age"] = p_values[kept], ages
        for field, values in (("sequence", letters), ("clade", clades)):
            records[field] = np.ascontiguousarray(values).view(records.dtype[field])[:, 0]
        return records
