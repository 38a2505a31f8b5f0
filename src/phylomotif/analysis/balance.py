"""The test of whether two species prefer different bases at a position of their sites.

Related species share most of their bases by descent, so their sites are no independent samples.
The test pairs them, and counts the changes from one species' base to the other's. Substitution is
reversible, so if both follow one motif, each base is gained as often as it is lost, whatever the
tree between them.

Some things upset that balance without changing the motif: sites were picked where the reference
matches well; the other species may have lost a site, which then decays like any sequence; and one
genome may be richer in GC. They act alike at every position. So each position's net gains are set
against those that a regression on the other positions predicts, and only the rest is a difference.
"""

import numpy as np
from scipy.special import chdtrc

from phylomotif.alphabet import MISSING
from phylomotif.analysis.site_counts import base_counts, base_probabilities
from phylomotif.arrays import Bytes, Floats
from phylomotif.results.discovery import SIGNIFICANCE_LEVEL

_CHANGES = 1 - np.eye(4)  # [from, to]
_TRANSITIONS = np.roll(np.eye(4), 2, axis=1)
_IS_GC = np.array([0, 1, 1, 0])
_RIDGE = 100.0  # the causes' weights are probabilities of a change, of the order of 0.1
_LEAST_VARIANCE = 2.0  # a direction with fewer changes is not tested


def balance_p_values(first: Bytes, second: Bytes) -> Floats:
    """[position] for two species' [site, position] codes, which are missing in the same places.

    It is NaN where the two hardly ever differ.
    """
    # Lost sites blur a species' motif, so changes are counted from the sharper one.
    source, target = sorted((first, second), key=_entropy)
    became = [base_counts(np.where(source == base, target, MISSING)) for base in range(4)]
    changes = np.stack(became, axis=1) * _CHANGES
    causes = _causes(source, changes)
    gains, slopes = _net_gains(changes), _net_gains(causes)

    counts = base_counts(source)
    even = counts[:, :, None] * _CHANGES * changes.sum() / max(3 * counts.sum(), 1)
    precisions = np.linalg.pinv(_covariance((changes + even) / 2 + 0.1), hermitian=True)
    informations = np.einsum("wak,wab,wbl->wkl", slopes, precisions, slopes)
    projections = np.einsum("wak,wab,wb->wk", slopes, precisions, gains)

    def p_value(position: int, others: Floats) -> float:
        ridge = _RIDGE * np.eye(causes.shape[-1])
        doubt = np.linalg.inv(np.tensordot(others, informations, 1) + ridge)
        weights = doubt @ (others @ projections)
        seen, expected = changes[position], np.maximum(causes[position] @ weights, 0)
        # Changes that were due and did not come must count, or a lack of them would seem certain.
        seen, expected = (seen + seen.T) / 2, (expected + expected.T) / 2
        variance = _covariance(np.maximum(seen, (seen + expected) / 2))
        variance += slopes[position] @ doubt @ slopes[position].T
        return _chi_square(gains[position] - slopes[position] @ weights, variance)

    # A position that clearly differs would mislead the regression, so the rest are retested.
    width = len(changes)
    p_values, is_open = np.full(width, np.nan), np.ones(width, bool)
    for _ in range(1 + width // 3):
        for position in np.flatnonzero(is_open).tolist():
            p_values[position] = p_value(position, is_open - np.eye(width)[position])
        candidates = np.where(is_open & ~np.isnan(p_values), p_values, np.inf)
        if candidates.min() * width >= SIGNIFICANCE_LEVEL:
            break
        is_open[candidates.argmin()] = False
    return p_values


def _causes(bases: Bytes, changes: Floats) -> Floats:
    """[position, from, to, cause] changes in proportion to each cause of imbalance: decay towards
    A or T, towards C or G, by transitions, and by transitions in CpG; the picking of sites; and
    a genome richer in GC, which tips whatever changes a position allows."""
    counts = base_counts(bases)
    starts_cpg = (bases[:, :-1] == 1) & (bases[:, 1:] == 2)
    in_cpg = np.pad(starts_cpg, ((0, 0), (0, 1))) | np.pad(starts_cpg, ((0, 0), (1, 0)))
    shares = base_probabilities(counts)
    worsening = np.maximum(np.log(shares[:, :, None] / shares[:, None]), 0)
    causes = [
        counts[:, :, None] * _CHANGES * (1 - _IS_GC),
        counts[:, :, None] * _CHANGES * _IS_GC,
        counts[:, :, None] * _TRANSITIONS,
        base_counts(np.where(in_cpg, bases, MISSING))[:, :, None] * _TRANSITIONS,
        counts[:, :, None] * shares[:, None] * worsening,
        (changes + changes.swapaxes(1, 2)) * (_IS_GC - _IS_GC[:, None]) / 2,
    ]
    return np.stack(causes, axis=-1)


def _net_gains(changes: Floats) -> Floats:
    gains: Floats = changes.sum(axis=1) - changes.sum(axis=2)
    return gains


def _covariance(changes: Floats) -> Floats:
    """[..., base, base] of the net gains, if so many changes [..., from, to] are expected."""
    either_way = changes + changes.swapaxes(-1, -2)
    covariance: Floats = either_way.sum(axis=-1, keepdims=True) * np.eye(4) - either_way
    return covariance


def _chi_square(residuals: Floats, covariance: Floats) -> float:
    variances, directions = np.linalg.eigh(covariance)
    tested = variances > _LEAST_VARIANCE
    terms = (residuals @ directions)[tested] ** 2 / variances[tested]
    return float(chdtrc(len(terms), terms.sum())) if len(terms) else np.nan


def _entropy(bases: Bytes) -> float:
    shares = base_probabilities(base_counts(bases))
    return float(-(shares * np.log(shares)).sum())
