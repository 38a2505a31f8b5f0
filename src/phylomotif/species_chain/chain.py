"""Regions as the chain over species sees them: all that does not depend on a motif."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bools, Bytes, Floats, Ints, ranges
from phylomotif.duplicates import repeated_columns
from phylomotif.kernels.families import Bases, greatest_about
from phylomotif.likelihood.lookups import CODES, words_of
from phylomotif.likelihood.placement import summits
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Stage, Workers
from phylomotif.species_chain.base_classes import classes_of, on_both_strands
from phylomotif.species_chain.local_background import NovelBases, conservation, predicted
from phylomotif.species_chain.sequences import Sequences, own_sequences

MOST_SPECIES = 12  # the chain's small errors add up over species
_PART = 400_000  # columns that share a fit of the background, which bounds the memory
CLAIM_LOGS = np.concatenate([[0], np.geomspace(0.01, 60, 254), [np.inf]], dtype=np.float32)
"""What `claimed` can stand for: the log of one plus the odds of an earlier motif's site."""
_FREE = np.exp(-CLAIM_LOGS.astype(float))
LIKELY = 0.3
"""The odds from which a window is taken for a site."""
_SAMPLED_WINDOWS = 20_000
_LOSSES = 1.3  # the rate at which a site is lost, against that at which a base changes


class Runs(NamedTuple):
    """Of novel bases that a site may touch, in the order of their regions and sequences."""

    starts: Ints
    stops: Ints
    lows: Ints  # where the usable bases about it start, novel or not
    highs: Ints
    novel: Ints  # the number of its first base among the novel ones
    regions: Ints
    species: Ints


class Claims(NamedTuple):
    """The bases under a motif's likely sites."""

    novel: Ints
    logs: Floats  # of one plus the site's odds
    sites: Ints  # the site's number

    @property
    def bases(self) -> float:
        """How many they are expected to cover."""
        return float(-np.expm1(-self.logs).sum())

    def outright(self) -> "Claims":
        """Such that no other site can be better."""
        return self._replace(logs=np.full(len(self.novel), np.inf))


class Room(NamedTuple):
    """For the windows of one width."""

    flat: Floats  # [run] each window's share of the sites that its sequence expects
    has_reference: Bools  # [region] whether it has a window there
    unaligned: Floats  # [region] the other species' novel windows, in whole sequences


class _Part(NamedTuple):
    codes: Bytes  # [base] missing where no site may be
    classes: Ints  # [base, 1 or 2] at the true lengths, and last at the stretched ones
    members: Ints
    kin: Bytes
    bounds: Ints  # [region, species, (start, stop)]
    kept: Floats
    sizes: Bytes  # [novel] of its family
    runs: Ints  # [run, field]


class SpeciesChain:
    """Each base is predicted from its nearest relative's, and from its surroundings.

    It takes its distances from the data, and so is the same for any tree.
    """

    def __init__(
        self,
        alignments: Alignments,
        settings: Settings,
        workers: Workers | Stage = SERIAL,
        stretch: float = 0.0,
    ) -> None:
        """Its branches are longer than the true ones by a share of `stretch`."""
        self.alignments, self.strands = alignments, 1 + settings.both_strands
        self.composition = alignments.reference_composition
        self.species = (
            1 if settings.model == "reference" else min(len(alignments.species), MOST_SPECIES)
        )
        limits.SEARCHED_BASES.check(alignments.column_count * self.species)
        self._task = partial(_part, self.species, self.composition, settings.flank_order, stretch)
        whole = _joined(list(self._parts(workers, np.zeros(alignments.column_count, bool))))

        self.words = words_of(whole.codes)
        self.runs = Runs._make(whole.runs.T.copy())
        self.windows = self.strands * alignments.column_count / len(alignments)  # in a mean region
        self.claimed = self._unclaimed = np.zeros(len(whole.sizes), np.uint8)  # [novel]
        self._free_shares: dict[int, float] = {}
        self.kept = whole.kept  # [sequence] the probability that it keeps its relative's site
        self.firsts = np.zeros(len(whole.sizes) + 1, np.uint32)  # [novel + 1] among the members
        np.cumsum(whole.sizes, dtype=np.uint32, out=self.firsts[1:])
        bounds = whole.bounds.reshape(-1, 2)
        both = [
            Bases(on_both_strands(c), whole.members, whole.kin, bounds) for c in whole.classes.T
        ]
        self._true_bases, self.bases = both[0], both[-1]
        self.is_stretched = stretch > 0
        self.origins = whole.bounds[:, 0, 0]  # [region] the reference's first base
        before = summits(alignments) - alignments.offsets[:-1]
        self.summits = self.origins + before
        self.spans = np.column_stack([-before, alignments.lengths - before])  # about the summit
        self._rooms: dict[int, Room] = {}

    def _parts(self, workers: Workers | Stage, in_sites: Bools) -> Iterator[_Part]:
        regions, repeated = self.alignments, repeated_columns(self.alignments)
        shares = np.linspace(0, regions.column_count, -(-regions.column_count // _PART) + 1)
        cuts = pairwise(np.unique(regions.offsets[regions.offsets.searchsorted(shares)]).tolist())
        pieces = ((regions.columns(a, b), repeated[a:b], in_sites[a:b]) for a, b in cuts)
        return workers.map(self._task, pieces)

    def refitted(self, workers: Workers | Stage) -> Self:
        """With a background that has not learned the claimed sites' words.

        One that has expects too few of all other words, which then pass for motifs.
        """
        parts = self._parts(workers, ~self.free_columns())
        classes, other = np.concatenate([part.classes for part in parts]), copy(self)
        both = [self.bases._replace(classes=on_both_strands(one)) for one in classes.T]
        other._true_bases, other.bases = both[0], both[-1]
        return other

    def given(self, claims: Sequence[Claims]) -> Self:
        """The same regions, where a site has to be better than these to take their bases."""
        if not claims:
            return self
        other = copy(self)
        other.claimed, other._free_shares = self.claimed.copy(), {}
        for novel, logs, _ in claims:
            np.maximum.at(other.claimed, novel, CLAIM_LOGS.searchsorted(logs).astype(np.uint8))
        return other

    def unclaimed(self) -> Self:
        other = copy(self)
        other.claimed, other._free_shares = self._unclaimed, {}
        return other

    def free(self, middles: Ints, width: int) -> Floats:
        """How the claims scale the odds of a site in the windows about these novel bases.

        What the claimed windows lose goes to the open ones, or a motif's sites would seem too few.
        """
        if self.claimed is self._unclaimed:
            return np.ones(len(middles))
        if width not in self._free_shares:
            some = np.arange(0, len(self.claimed), len(self.claimed) // _SAMPLED_WINDOWS | 1)
            self._free_shares[width] = float(self._unheld(some, width).mean()) + 1e-9
        unheld = self._unheld(middles, width)
        return unheld * (1 + unheld * (1 / self._free_shares[width] - 1))

    def _unheld(self, middles: Ints, width: int) -> Floats:
        claimed = np.empty(len(middles), np.uint8)
        greatest_about(self.claimed, middles, width, claimed)
        shares: Floats = _FREE[claimed]
        return shares

    def free_columns(self) -> Bools:
        """[column] whether its base in the reference is known, no copy, and not claimed."""
        is_free: Bools = (CODES[:, 0] != MISSING)[self.words]
        is_held = self.claimed > CLAIM_LOGS.searchsorted(np.log1p(LIKELY))
        is_free[self.bases.members[self.firsts[:-1][is_held]]] = False
        return is_free.take(ranges(self.origins, self.alignments.lengths))

    def at_true_lengths(self) -> Self:
        other = copy(self)
        other.bases = self._true_bases
        return other

    def middles(self, width: int) -> tuple[Ints, Ints]:
        """For each run, where the bases start and stop that can be the middle of a window."""
        starts = np.maximum(self.runs.starts, self.runs.lows + width // 2)
        stops = np.minimum(self.runs.stops, self.runs.highs - (width - 1) // 2)
        return starts, np.maximum(stops, starts)

    def room(self, width: int) -> Room:
        if width not in self._rooms:
            (starts, stops), regions, count = (
                self.middles(width),
                self.runs.regions,
                len(self.origins),
            )
            windows, is_own = self.strands * (stops - starts), self.runs.species == 0
            own = np.bincount(regions, windows * is_own, count)
            lengths = np.diff(self.bases.bounds[regions * self.species + self.runs.species])[:, 0]
            others = self.strands * np.maximum(lengths, self.alignments.lengths[regions])
            flat = 1 / np.where(is_own, own[regions].clip(1), others)
            unaligned = np.bincount(regions, windows * flat * ~is_own, count).astype(float)
            self._rooms[width] = Room(flat, own > 0, unaligned)
        return self._rooms[width]


def _part(
    species: int,
    composition: Floats,
    order: int | None,
    stretch: float,
    piece: tuple[Alignments, Bools, Bools],
) -> _Part:
    alignments, repeated, in_sites = piece
    sequences = own_sequences(alignments, species)
    novel, bases = NovelBases.of(sequences), sequences.bases
    gammas, fresh_returns, distances = conservation(sequences, novel)
    excesses = np.ones(len(bases), np.float32)
    in_sites = np.pad(in_sites, (0, len(bases) - len(in_sites)))[novel.indices]
    excesses[novel.indices] = (
        predicted(novel, composition, order, in_sites) / composition[novel.bases & 3]
    )
    excesses = np.where(bases == bases[sequences.origins], excesses[sequences.origins], 1)
    classes = [
        classes_of(bases, sequences.relatives, factor * gammas, fresh_returns, excesses)
        for factor in sorted({1.0, 1 + stretch})
    ]
    codes = bases.copy()
    codes[: len(repeated)][repeated] = MISSING
    members, kin, sizes = _families(sequences, novel.indices)
    bounds = np.stack([sequences.bounds[:-1], sequences.bounds[1:]]).reshape(2, species, -1).T
    kept = np.tile(np.exp(-_LOSSES * distances), len(alignments))
    runs = _runs(sequences, novel.indices, codes != MISSING)
    return _Part(codes, np.column_stack(classes), members, kin, bounds.copy(), kept, sizes, runs)


def _families(sequences: Sequences, novel: Ints) -> tuple[Ints, Bytes, Bytes]:
    """`Bases.members` and `Bases.kin`, and [novel] how many members each has."""
    origins = sequences.origins
    sizes, ranks = np.ones(len(origins), np.uint8), np.zeros(len(origins), np.uint8)
    for tied in sequences.tied():
        ranks[tied] = earlier = sizes[origins[tied]]
        sizes[origins[tied]] = earlier + 1
    rows, members = np.empty((2, len(origins)), np.int32)
    rows[novel] = np.cumsum(sizes[novel], dtype=np.int32) - sizes[novel]
    members[rows.take(origins) + ranks] = np.arange(len(origins), dtype=np.int32)
    parents = ranks.take(sequences.relatives) * (sequences.relatives >= 0)
    species = (sequences.sequences // sequences.region_count).astype(np.uint8)
    return members, np.column_stack([parents.take(members), species.take(members)]), sizes[novel]


def _runs(sequences: Sequences, novel: Ints, is_usable: Bools) -> Ints:
    """[run, field of `Runs`]"""

    def edges(marked: Bools) -> tuple[Ints, Ints]:
        joins = np.concatenate([[False], marked[1:] & marked[:-1], [False]])
        joins[sequences.bounds] = False
        return np.flatnonzero(marked & ~joins[:-1]), np.flatnonzero(marked & ~joins[1:]) + 1

    (starts, stops), (lows, highs) = edges(is_usable & (sequences.relatives < 0)), edges(is_usable)
    around, numbers = lows.searchsorted(starts, "right") - 1, np.empty(len(is_usable), np.int32)
    numbers[novel] = np.arange(len(novel), dtype=np.int32)
    species, regions = np.divmod(sequences.sequences[starts], sequences.region_count)
    runs = np.column_stack(
        [starts, stops, lows[around], highs[around], numbers[starts], regions, species]
    )
    return runs[np.argsort(numbers[starts])]


def _joined(parts: list[_Part]) -> _Part:
    """Numbers each part's bases and regions on from those before it."""
    bases = novel = regions = 0
    for part in parts:
        for numbers in (part.members, part.bounds):
            numbers += bases
        part.runs[:, :-1] += [bases] * 4 + [novel, regions]
        bases, novel = bases + len(part.codes), novel + len(part.sizes)
        regions += len(part.bounds)
    return _Part._make(map(np.concatenate, zip(*parts, strict=True)))
