"""Take a start to its nearest optimum, by variational Bayes on a shortlist of families.

A candidate's evidence is a lower bound on the log Bayes factor of "some motif" against "none": the
log likelihood ratio of its sites, less what it costs to find its shape and its place about the
summit. The same number chooses its width, its symmetry and its placing.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Bools, Floats, Ints, normalised
from phylomotif.discovery.base_classes import UNKNOWN
from phylomotif.discovery.motif_prior import NARROWEST, TYPES, WIDEST, Shape, best_run, shape_of
from phylomotif.discovery.search_data import FamilyList, SearchData, SiteRates
from phylomotif.fitting.centring import ANYWHERE, CENTRED, PositionalPrior, fitted_placing
from phylomotif.kernels.families import count_classes
from phylomotif.kernels.family_sums import Work, weigh_families
from phylomotif.model.matrices import information
from phylomotif.model.parameters import Motif

_MARGIN = 12  # positions tried on each side at once
_ROUNDS, _ITERATIONS = 4, 8
_EDGE, _EDGE_BITS = 5, 0.12
_FLAT = 0.08  # a position is flat if it adds less than this to a site's log ratio
_DOUBT = 1.6  # with few sites the evidence is strict enough by itself
_DEEP = 10.0  # a shortlist that holds most of a diffuse motif's sites
_LEAST_BITS = 5.0
_ERASED, _NEGLIGIBLE = 0.25, 1e-5  # posteriors
_USUAL_RATES = SiteRates()
_FURTHER_RATES = (0.001, 0.1, 0.2, 0.4, 0.7, 1.0, 1.5, 2.5, 4.0, 7.0)
_MOVED_RATES = (0.0, 0.05, 0.15, 0.3, 0.6, 1.0, 2.0)
_RATE_MARGIN = 2.0  # nats by which a rate has to beat none


class Candidate(NamedTuple):
    data: SearchData
    shape: Shape
    placing: PositionalPrior
    shortlist: FamilyList
    sites: Floats  # [member] posteriors
    region_logs: Floats  # [region] the log ratio if it is bound
    share: float  # of regions that are bound
    evidence: float
    on_tree: Motif | None = None  # a diffuse motif is fitted there at once
    is_held: bool = False  # further fitting would turn it into another motif

    @property
    def width(self) -> int:
        return len(self.shape.types)

    @property
    def matrix(self) -> Floats:
        """[position, base] the posterior mean."""
        return self.shape.types @ self.data.types

    @property
    def family_sites(self) -> Floats:
        return self.sites[self.shortlist.families.firsts[:-1]]

    @property
    def reference_sites(self) -> Floats:
        """[family] the posterior of those in the reference, and 0 for the others."""
        sites: Floats = self.family_sites * (self.shortlist.moved_priors == 0)
        return sites

    @property
    def region_sites(self) -> Floats:
        """[region] about the probability that it has a site in the reference."""
        regions = self.shortlist.families.regions
        return np.minimum(np.bincount(regions, self.reference_sites, len(self.region_logs)), 1.0)

    @property
    def coverage(self) -> float:
        """The expected share of regions with a site in the reference."""
        return float(self.region_sites.mean())

    def counts(self, margin: int = 0) -> Floats:
        """[position, class] of its sites, and of so many positions on each side."""
        counts = np.zeros((self.width + 2 * margin, UNKNOWN + 1), np.float32)
        count_classes(self.data.bases, self.shortlist.families, self.sites, counts)
        return counts

    def covered(self) -> Bools:
        """[base] whether a likely site lies on it."""
        covered = np.zeros(len(self.data.usable), bool)
        covered[self._bases_under(self.shortlist.families.middles[self.sites > _ERASED])] = True
        return covered

    def share_on(self, marked: Bools) -> float:
        """Of its sites, those that touch a marked base."""
        families, sites = self.shortlist.families, self.family_sites
        likely = np.flatnonzero(sites > _NEGLIGIBLE)
        touches = marked[self._bases_under(families.middles[families.firsts[likely]])].any(axis=1)
        return float(sites[likely] @ touches / max(sites.sum(), 1e-9))

    def reweighed(
        self, placing: PositionalPrior | None = None, rates: SiteRates = _USUAL_RATES
    ) -> "Candidate":
        return weighed(self.data, self.shape, placing or self.placing, self.shortlist, rates)

    def _bases_under(self, middles: Ints) -> Ints:
        bases: Ints = middles[:, None] + (np.arange(self.width) - self.width // 2)
        return bases.clip(0, len(self.data.usable) - 1)


def weighed(
    data: SearchData,
    shape: Shape,
    placing: PositionalPrior,
    shortlist: FamilyList,
    rates: SiteRates = _USUAL_RATES,
) -> Candidate:
    """One E-step."""
    priors, counting = shortlist.priors(placing, rates), data.counting(rates)
    table = shape.types @ data.ratios.logs.T
    sites, region_logs = np.empty(len(shortlist.families.middles)), counting.siteless_logs.copy()
    work = Work.blank(shortlist.families, len(region_logs))
    log_ratio, share = weigh_families(
        shortlist.families, priors, table, counting, work, sites, region_logs
    )
    evidence = log_ratio - shape.cost - placing.cost
    return Candidate(data, shape, placing, shortlist, sites, region_logs, share, evidence)


def of_matrix(data: SearchData, matrix: Floats, depth: float = _DEEP) -> Candidate:
    """For a [position, base] matrix without zeros, which is taken as it is."""
    data, types = data.with_types(matrix), np.eye(len(matrix) + 1, dtype=np.float32)[1:]
    return weighed(data, Shape(types, False, 0.0), ANYWHERE, data.shortlist(types, depth))


def fitted(data: SearchData, shape: Shape, placing: PositionalPrior, iterations: int) -> Candidate:
    """At the same width, on one shortlist."""
    best = weighed(data, shape, placing, data.shortlist(shape.types))
    for iteration in range(iterations):
        before = best.evidence
        shape = shape_of(best.counts() @ data.ratios.logs, shape.is_palindrome)
        if _has_faded(shape, best.shape):
            break
        if placing.is_centred and iteration % 2 == 0:
            placing = _placing_of(best, placing)
        best = weighed(data, shape, placing, best.shortlist)
        if iteration and best.evidence - before < _tolerance(data):
            break
    return best


def resized(start: Candidate, is_palindrome: bool, width: int | None, iterations: int) -> Candidate:
    """Fitted on the run of positions, in and about the start, that its sites support."""
    margin = max(_MARGIN, ((width or 0) - start.width + 1) // 2)
    logs = start.counts(margin) @ start.data.ratios.logs
    run, _ = best_run(logs - _least_worth(start), is_palindrome, width)
    placing = start.placing.moved((run.start + run.stop - len(logs)) / 2)
    found = fitted(start.data, shape_of(logs[run], is_palindrome), placing, iterations)
    may_stay = start.width == width or (width is None and start.width >= NARROWEST)
    return start if may_stay and _has_faded(found.shape, start.shape) else found


def converged(
    start: Candidate,
    width: int | None,
    centring: bool,
    keep_positions: bool = False,
) -> Candidate:
    """With the placing that has most evidence, and likewise the width and symmetry."""

    def refitted(first: Candidate) -> Candidate:
        if keep_positions:
            return fitted(first.data, first.shape, first.placing, 2 * _ITERATIONS)
        return _at_best_width(first, first.shape.is_palindrome, width)

    best = refitted(start)
    if centring:
        other = ANYWHERE if best.placing.is_centred else _placing_of(best, CENTRED)
        trial = best.reweighed(other)
        if trial.evidence > best.evidence - 2:
            best = _better(best, refitted(trial))
    if best.data.strands == 2 and not keep_positions:
        logs = best.counts(_MARGIN) @ best.data.ratios.logs
        plain, symmetric = (best_run(logs, symmetry, width)[1] for symmetry in (False, True))
        if symmetric > min(0.7 * plain, plain) - 3:
            best = _better(best, _at_best_width(best, True, width))
    return best


def site_rates(candidate: Candidate) -> SiteRates:
    """Each is 0 unless the data ask for more."""

    def best(trials: list[SiteRates]) -> int:
        logs = [candidate.reweighed(rates=rates).evidence for rates in trials]
        return int(np.argmax([logs[0] + _RATE_MARGIN, *logs[1:]]))

    further = best([SiteRates(further=rate) for rate in _FURTHER_RATES])
    moved = best([SiteRates(_FURTHER_RATES[further], rate) for rate in _MOVED_RATES])
    return SiteRates(_FURTHER_RATES[further] if further else 0.0, _MOVED_RATES[moved])


def observed_matrix(candidate: Candidate, with_edges: bool) -> tuple[Floats, int]:
    """[position, base] the shares of the fresh draws at its sites, and the positions added left.

    Edges are added where the sites show them, though they are too few to prove them.
    """
    margin = min(_EDGE, max(WIDEST - candidate.width, 0) // 2) if with_edges else 0
    types = np.pad(candidate.shape.types, ((margin, margin), (0, 0)))
    types[types.sum(axis=1) == 0, 0] = 1
    draws = (candidate.counts(margin) * (types @ candidate.data.ratios.draws.T))[:, :UNKNOWN]
    expected = types @ candidate.data.types  # one pseudocount, which is all that a guess may have
    matrix = normalised(draws.reshape(len(draws), -1, 4).sum(axis=1) + expected)
    spare = information(matrix) - _EDGE_BITS
    outwards = spare[:margin][::-1], spare[len(spare) - margin :]
    left, right = (int(np.cumsum(np.append(0, side)).argmax()) for side in outwards)
    if candidate.shape.is_palindrome:  # or the two strands would each have half of a site
        left = right = max(left, right)
    return matrix[margin - left : len(matrix) - margin + right], left


def _at_best_width(start: Candidate, is_palindrome: bool, width: int | None) -> Candidate:
    best = resized(start, is_palindrome, width, _ITERATIONS)
    for _ in range(_ROUNDS - 1):
        before, best = best, _better(best, resized(best, is_palindrome, width, _ITERATIONS))
        if best.evidence - before.evidence < 6 * _tolerance(best.data):
            break
    return best


def _has_faded(shape: Shape, earlier: Shape) -> bool:
    """Where there is no motif the fit ends flat. The last guess before that says more."""
    now = information(shape.types @ TYPES).sum()
    return bool(now < _LEAST_BITS and now < information(earlier.types @ TYPES).sum())


def _least_worth(candidate: Candidate) -> float:
    """Of a position. With many sites the evidence alone would take in any slight bias."""
    return max(_FLAT * float(candidate.family_sites.sum()) - _DOUBT, 0.0)


def _placing_of(candidate: Candidate, start: PositionalPrior) -> PositionalPrior:
    bins, lengths = candidate.shortlist.placement.bins, candidate.data.alignments.lengths
    return fitted_placing(bins, candidate.reference_sites, float(lengths.mean()), start)


def _better(one: Candidate, other: Candidate) -> Candidate:
    return other if other.evidence > one.evidence else one


def _tolerance(data: SearchData) -> float:
    return 0.05 + 5e-4 * len(data.alignments)
