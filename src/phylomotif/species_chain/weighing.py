"""How likely the regions are with a motif's sites, and where those then lie: the chain's E-step."""

from functools import cache
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, normalised
from phylomotif.fitting.centring import ANYWHERE, PositionalPrior
from phylomotif.kernels.family_sums import Counting, Work, weigh_families
from phylomotif.likelihood.placement import distance_bins, gathered_priors, whole_regions
from phylomotif.species_chain.base_classes import class_ratios
from phylomotif.species_chain.chain import SpeciesChain
from phylomotif.species_chain.shortlist import Shortlist

SHARES = 1 / (1 + np.exp(-np.linspace(-7.5, 3.7, 28)))
"""The values that the share of bound regions can take."""
_MOSTLY = normalised(SHARES**7 * (1 - SHARES) ** 2)
_MANY_REGIONS = 400
_LEAST_LISTED = 0.25
_UNSEEN = 0.05  # the odds that a bound region has no site in the reference


class SiteRates(NamedTuple):
    further: float = 0.2  # of the reference's sites in a bound region, which has at least one
    moved: float = 0.3  # the sites that another species expects, if none of its region is aligned


USUAL_RATES = SiteRates()


class Weighing(NamedTuple):
    shortlist: Shortlist
    sites: Floats  # [member] posteriors
    odds: Floats  # [family] of a site there, taken by itself
    region_logs: Floats  # [region] the log ratio if it is bound
    share: float  # of the regions that are bound
    log_ratio: float  # of all regions, against no site
    unlisted: Floats = np.zeros((1, 4))  # [position, base] the sites that the shortlist lacks

    @property
    def site_count(self) -> float:
        """Of those that are novel."""
        return float(self.shortlist.novel(self.sites).sum() + self.unlisted[0].sum())

    @property
    def reference_sites(self) -> Floats:
        """[family] the posterior of those in the reference, and 0 for the others."""
        sites: Floats = self.shortlist.novel(self.sites) * self.shortlist.is_own
        return sites

    def counts(self, margin: int = 0) -> Floats:
        """[position, class] of the listed sites, and of so many positions on each side."""
        return self.shortlist.moments(self.sites, margin)[..., 0].copy()


class SitePriors:
    """Each region is bound or not. A bound one has sites at these rates, placed like this."""

    def __init__(
        self,
        shortlist: Shortlist,
        placing: PositionalPrior = ANYWHERE,
        rates: SiteRates = USUAL_RATES,
    ) -> None:
        self._shortlist, chain, regions = shortlist, shortlist.chain, shortlist.families.regions
        flat, has_reference, unaligned = chain.room(shortlist.families.width)
        flat = flat[shortlist.runs]
        own = flat * placing.weights[0]
        if placing.is_centred:
            held, bounds = np.unique(regions, return_index=True)
            masses = whole_regions(chain.spans[held], chain.strands, placing.offset)
            bins, bounds = distance_bins(shortlist.distances), np.append(bounds, len(regions))
            own += gathered_priors(bins, bounds, masses, placing.weights, placing.offset)
        self._odds = np.where(shortlist.is_own, rates.further * own, rates.moved * flat)  # [family]
        self._further = rates.further
        unseen = _UNSEEN * rates.further
        siteless = np.log(unseen / (np.expm1(rates.further) + unseen))
        self._siteless_logs = siteless * has_reference - rates.moved * unaligned
        self._counting = Counting(
            SHARES, share_logs(len(chain.origins)), unseen * has_reference, chain.kept
        )

    def weigh(self, table: Floats, most_ratio: float = np.inf) -> Weighing:
        """For a motif with these [position, class] log ratios. No region counts beyond the most."""
        counting = self._counting._replace(least_unbound=1 / most_ratio)
        return self._at(self._odds, table, counting)

    def weigh_whole(self, table: Floats, masses: Floats) -> Weighing:
        """The windows that are not listed then count as much as chance would have them, for a motif
        with these [position, base] probabilities. Else it would gain by being too sharp."""
        unlisted = self._shortlist.unlisted(masses)
        listed = max(1 - unlisted[0].sum(), _LEAST_LISTED)
        found = self._at(self._odds / listed, table, self._counting)
        return found._replace(
            share=min(found.share / listed, SHARES[-1]),
            unlisted=unlisted * (found.site_count / listed),
        )

    def _at(self, odds: Floats, table: Floats, counting: Counting) -> Weighing:
        found = _weighed(self._shortlist, table, odds, counting, self._siteless_logs.copy())
        return found._replace(odds=found.odds * (found.share / self._further))


@cache
def share_logs(regions: int) -> Floats:
    """The prior of SHARES. A factor binds most of a few regions; many hold all kinds."""
    even = regions / (regions + _MANY_REGIONS)
    return np.log((1 - even) * _MOSTLY + even / len(SHARES))


def weigh_freely(shortlist: Shortlist, table: Floats, odds: Floats) -> Weighing:
    """Each family has these odds whatever else its region holds."""
    ones = np.ones(len(shortlist.chain.origins))
    counting = Counting(np.ones(1), np.zeros(1), ones, shortlist.chain.kept)
    return _weighed(shortlist, table, odds, counting, ones - 1)


def tables_of(matrix: Floats, chain: SpeciesChain) -> tuple[Floats, Floats]:
    """The log ratios of a matrix without zeros: [position, base] and [position, class]."""
    by_class = class_ratios(np.vstack([chain.composition, matrix])).logs[:, 1:]
    return np.log(matrix / chain.composition), np.ascontiguousarray(by_class.T)


def _weighed(
    shortlist: Shortlist, table: Floats, odds: Floats, counting: Counting, region_logs: Floats
) -> Weighing:
    families = shortlist.families
    sites, work = np.empty(len(families.middles)), Work.blank(families, len(region_logs))
    log_ratio, share = weigh_families(
        families, odds * shortlist.free, table, counting, work, sites, region_logs
    )
    return Weighing(
        shortlist, sites, odds * shortlist.novel(work.ratios), region_logs, share, log_ratio
    )
