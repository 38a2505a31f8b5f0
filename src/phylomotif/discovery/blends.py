"""Two motifs that share a core draw a fit into one blend, which holds more regions than either."""

import numpy as np

from phylomotif.arrays import Bools
from phylomotif.discovery.candidates import Candidate, Fit, Fitter
from phylomotif.discovery.motif_prior import shape_of

# The parts of one factor's sites gain a little as well, from its dependencies between positions.
_SPLIT_GAIN = 1.15
_LIKELY = 0.1  # the posterior of a site that takes a side


def unblended(fitter: Fitter, fit: Fit, depth: int = 2) -> list[Fit]:
    """Its parts, if these explain its sites clearly better than it does; or else itself."""
    if fit.candidate.shape.is_palindrome and fit.candidate.evidence > 0:
        one_way = _from_sites(fitter, fit, _first_kind(fit))  # it may blend a motif's two strands
        fit = fitter.converged(one_way) if one_way.evidence > fit.candidate.evidence else fit
    (listed, sites, odds, *_), whole = fit.weighing, fit.candidate
    if not depth or whole.evidence < whole.cost:  # it could not pay for a second motif
        return [fit]
    is_first, parts = _first_kind(fit), []
    for is_own in (is_first, ~is_first):
        apart = fitter.given(
            [listed.claims(odds * (listed.novel(sites) * ~is_own > _LIKELY)).outright()]
        )
        parts.append((apart, _from_sites(apart, fit, is_own)))
    if sum(part.evidence for _, part in parts) < _SPLIT_GAIN * whole.evidence:
        return [fit]
    return [
        one for apart, part in parts for one in unblended(apart, apart.converged(part), depth - 1)
    ]


def _from_sites(fitter: Fitter, fit: Fit, is_chosen: Bools) -> Candidate:
    """A short run from some of its families."""
    listed, sites = fit.weighing[:2]
    sites = sites * np.repeat(is_chosen, np.diff(listed.families.firsts))
    shape = shape_of(listed.moments(sites)[..., 0] @ fitter.types.by_class)
    return fitter.short_run(fit.candidate._replace(shape=shape)).candidate


def _first_kind(fit: Fit) -> Bools:
    """[family] on which side it lies of the axis along which the sites differ most."""
    (listed, sites, *_), families = fit.weighing, fit.weighing.shortlist.families
    weights = listed.novel(sites)
    likely = np.flatnonzero(weights > _LIKELY)
    bases = families.classes[families.firsts[likely], : families.width] & 3
    letters = np.eye(4, dtype=np.float32)[bases].reshape(len(likely), 4 * families.width)
    letters -= weights[likely] @ letters / (weights[likely].sum() + 1e-9)
    covariances = (letters.T * weights[likely]) @ letters
    covariances *= 1 - np.kron(np.eye(families.width), np.ones((4, 4)))  # between positions only
    sides = np.zeros(len(weights), bool)
    sides[likely] = letters @ np.linalg.eigh(covariances)[1][:, -1] > 0
    return sides
