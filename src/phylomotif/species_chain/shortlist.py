"""The few windows at which a motif can have a site, each with its family in the other species."""

from math import floor
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.kernels.families import (
    COPIED,
    Families,
    count_classes,
    fill_families,
)
from phylomotif.kernels.shortfalls import sum_between
from phylomotif.likelihood.lookups import windows_above
from phylomotif.species_chain.base_classes import UNKNOWN
from phylomotif.species_chain.chain import LIKELY, Claims, SpeciesChain

LEAST_ODDS = 5e-4
"""Of a site, going by a window's own bases, below which it can be left out."""
_MOST_SHARE, _MOST_ANYWAY = 0.1, 4_000  # of the windows, by a bound that is several times too high
_TILTS = np.linspace(0.1, 3, 30)[:, None, None]
_SPACER = 1.0  # nats between a position's best and worst base
_STEPS = 3  # to a nat: with whole scores, what a list lacks can be summed exactly


class Shortlist(NamedTuple):
    chain: SpeciesChain  # without claims
    families: Families
    runs: Ints  # [family] of the chain's
    places: Ints  # [family] its middle, among the novel bases
    free: Floats  # [family] how earlier motifs' claims scale its odds
    is_own: Bools  # [family] whether it starts in the reference
    distances: Floats  # [family] of its centre past the summit, along its strand
    telling: Ints  # the motif's positions that are no spacer
    shortfalls: Ints  # [position, base] below the best base there, in _STEPS a nat
    limits: tuple[int, int]  # of a window's shortfall: to be listed, and to be a site at all

    def unlisted(self, masses: Floats) -> Floats:
        """[position, base] the share of sites that are not listed and have that base there, for a
        motif with these probabilities."""
        sums, found = np.zeros((2, len(masses), self.limits[1] + 1)), np.empty(masses.shape)
        sum_between(self.shortfalls, masses, self.limits[0], sums, found)
        return found

    def novel(self, by_member: Floats) -> Floats:
        """[family] the value of its first window."""
        return by_member[self.families.firsts[:-1]]

    def by_region(self, by_family: Floats) -> Floats:
        return np.bincount(self.families.regions, by_family, len(self.chain.origins)).astype(float)

    def moments(self, sites: Floats, margin: int = 0) -> Floats:
        """[position, class, 2] the sums of [member] posteriors and of their squares, with so many
        positions on each side."""
        moments = np.zeros((self.families.width + 2 * margin, UNKNOWN + 1, 2), np.float32)
        count_classes(self.chain.bases, self.families, sites, moments)
        return moments

    def claims(self, odds: Floats, positions: Ints | None = None, least: float = LIKELY) -> Claims:
        """Of sites whose [family] odds pass the least, on these positions or the telling ones."""
        chosen, width = np.flatnonzero(odds > least), self.families.width
        positions = self.telling if positions is None else positions
        along = np.where(self.families.strands[chosen, None], width - 1 - positions, positions)
        novel = self.places[chosen, None] - width // 2 + along
        runs, own = self.chain.runs, self.runs[chosen, None]
        within = novel - runs.novel[own]
        sites, at = np.nonzero((within >= 0) & (within < runs.stops[own] - runs.starts[own]))
        logs = np.log1p(odds[chosen], dtype=np.float32)
        return Claims(novel[sites, at].astype(np.int32), logs[sites], sites.astype(np.int32))


def shortlist(chain: SpeciesChain, weights: Floats, least_ratio: float) -> Shortlist:
    """The windows whose own bases reach a ratio, by these [position, base] log ratios.

    Only the best few per cent of windows can be sites. A vaguer motif pays for those that it loses,
    or the slightest misfit of the background would pass for one.
    """
    width, windows = len(weights), chain.strands * chain.alignments.column_count
    bests, share = weights.max(axis=1, keepdims=True), max(_MOST_SHARE, _MOST_ANYWAY / windows)
    shortfalls = np.rint(_STEPS * (bests - weights)).astype(np.int64)
    seldom = _seldom_reached(-shortfalls / _STEPS, chain.composition, share)
    possible = floor(-_STEPS * seldom)
    listed = max(min(floor(_STEPS * (bests.sum() - np.log(least_ratio))), possible), -1)
    starts, stops = (bases - width // 2 for bases in chain.middles(width))
    runs, middles, strands = windows_above(
        chain.words, starts, stops, -shortfalls, -listed, chain.strands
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
    return Shortlist(
        chain.unclaimed(),
        families,
        runs,
        novel,
        chain.free(novel, width),
        chain.runs.species[runs] == 0,
        distances,
        np.flatnonzero(np.ptp(weights, axis=1) > _SPACER),
        shortfalls,
        (listed, max(possible, 0)),
    )


def _seldom_reached(weights: Floats, composition: Floats, share: float) -> float:
    """A score that at most this share of random windows reaches, by Chernoff's bound."""
    cumulants = np.log(np.exp(_TILTS * weights) @ composition).sum(axis=1)
    return float(((cumulants - np.log(share)) / _TILTS.ravel()).min())
