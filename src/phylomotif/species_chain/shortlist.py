"""The few windows at which a motif can have a site, each with its family in the other species."""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.families import (
    COPIED,
    Families,
    count_classes,
    fill_families,
    greatest_about,
)
from phylomotif.likelihood.lookups import windows_above
from phylomotif.species_chain.base_classes import UNKNOWN
from phylomotif.species_chain.chain import CLAIM_STEPS, Claims, SpeciesChain

_LEAST_ODDS = 5e-4  # of a site, going by a window's own bases
_MOST_SHARE, _MOST_ANYWAY = 0.1, 4_000  # of the windows, by a bound that is several times too high
_FREE = np.append(np.exp(-np.arange(255) / CLAIM_STEPS), 0.0)
_TILTS = np.linspace(0.1, 3, 30)[:, None, None]
_SPACER = 1.0  # nats between a position's best and worst base
_LIKELY = 0.3  # the odds of a site that lays claim to its bases


class Shortlist(NamedTuple):
    chain: SpeciesChain  # without claims
    families: Families
    runs: Ints  # [family] of the chain's
    places: Ints  # [family] its middle, among the novel bases
    free: Floats  # [family] the probability that no earlier motif holds its bases
    is_own: Bools  # [family] whether it starts in the reference
    distances: Floats  # [family] of its centre past the summit, along its strand
    telling: Ints  # the motif's positions that are no spacer

    def novel(self, by_member: Floats) -> Floats:
        """[family] the value of its first window."""
        return by_member[self.families.firsts[:-1]]

    def by_region(self, by_family: Floats) -> Floats:
        return np.bincount(self.families.regions, by_family, len(self.chain.origins)).astype(float)

    def counts(self, sites: Floats, margin: int = 0) -> Floats:
        """[position, class] of [member] sites, and of so many positions on each side."""
        counts = np.zeros((self.families.width + 2 * margin, UNKNOWN + 1), np.float32)
        count_classes(self.chain.bases, self.families, sites, counts)
        return counts

    def claims(self, odds: Floats, positions: Ints | None = None) -> Claims:
        """Of sites with these [family] odds, on these positions or else on the telling ones."""
        chosen, width = np.flatnonzero(odds > _LIKELY), self.families.width
        positions = self.telling if positions is None else positions
        along = np.where(self.families.strands[chosen, None], width - 1 - positions, positions)
        novel = self.places[chosen, None] - width // 2 + along
        runs, own = self.chain.runs, self.runs[chosen, None]
        within = novel - runs.novel[own]
        sites, at = np.nonzero((within >= 0) & (within < runs.stops[own] - runs.starts[own]))
        return Claims(novel[sites, at], np.log1p(odds[chosen])[sites], sites)


def shortlist(chain: SpeciesChain, weights: Floats, odds: float) -> Shortlist:
    """For a motif with these [position, base] log ratios, and about these prior odds a window."""
    width, windows = len(weights), chain.strands * chain.alignments.column_count
    least = max(
        np.log(_LEAST_ODDS / odds),
        _seldom_reached(weights, chain.composition, max(_MOST_SHARE, _MOST_ANYWAY / windows)),
    )
    starts, stops = (bases - width // 2 for bases in chain.middles(width))
    runs, middles, strands = windows_above(
        chain.words, starts, stops, weights, least, chain.strands
    )
    middles += width // 2

    novel = middles + (chain.runs.novel[runs] - chain.runs.starts[runs])
    rows, firsts = chain.firsts[novel], np.zeros(len(novel) + 1, np.uint32)
    np.cumsum(chain.firsts[novel + 1] - rows, out=firsts[1:])
    regions, members = chain.runs.regions[runs], int(firsts[-1])
    families = Families(
        firsts, strands, regions, np.empty(members, np.int32), np.empty(members, np.uint32),
        np.empty(members, np.uint32), np.empty((members, width + -width % COPIED), np.uint16),
        width, chain.species,
    )  # fmt: skip
    fill_families(chain.bases, rows, UNKNOWN, families)
    distances = (middles + width % 2 / 2 - chain.summits[regions]) * (1 - 2 * strands)
    claimed = np.empty(len(novel), np.uint8)
    greatest_about(chain.claimed, novel, width, claimed)
    return Shortlist(
        chain.unclaimed(),
        families,
        runs,
        novel,
        _FREE[claimed],
        chain.runs.species[runs] == 0,
        distances,
        np.flatnonzero(np.ptp(weights, axis=1) > _SPACER),
    )


def _seldom_reached(weights: Floats, composition: Floats, share: float) -> float:
    """A score that at most this share of random windows reaches, by Chernoff's bound."""
    cumulants = np.log(np.exp(_TILTS * weights) @ composition).sum(axis=1)
    return float(((cumulants - np.log(share)) / _TILTS.ravel()).min())
