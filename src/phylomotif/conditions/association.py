"""A motif's contents against all conditions at once: the one test, two-sided.

A region's residual content is the same for every condition, and so is computed once. A condition
is what the covariates leave of its labels or numbers. Their products give every pair's sum and
variance. Where those say that it could matter, Chernoff's bound gives the p-value. For that the
residuals are rounded to a few dozen levels, so that it costs one count over the regions.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logsumexp

from phylomotif.arrays import Bools, Floats, Ints
from phylomotif.conditions.scores import fit
from phylomotif.significance.contents import Contents
from phylomotif.significance.regression import Regression, tail_bound

_LEVELS = 64
_LOGIT_STEP = 0.2  # within which regions have one chance of a label
_WORTH_A_BOUND = 1.0  # nats, by the normal tail; less is a p-value of 1
_TILTS = np.geomspace(1e-3, 3e3, 300)  # at which a score's cumulants are tabulated
_TRIED = np.geomspace(0.004, 4, 70)[:, None]  # tilts, as shares of the best for a normal tail


class Residuals(NamedTuple):
    levels: Ints  # [region]
    values: Floats  # [level]


class Expectation:
    """What regions of these sizes hold of a motif, going by their covariates."""

    def __init__(self, sizes: Floats, design: Floats) -> None:
        self._sizes, self._design = sizes, design
        self._inverse = np.linalg.pinv((design.T * sizes) @ design, 1e-10)

    def residuals(self, contents: Floats) -> Residuals:
        """What they hold beyond that, each as the mean of its level."""
        left = contents - self._sizes * (self._design @ (self._inverse @ (contents @ self._design)))
        spread = np.arcsinh(left / (left.std() + 1e-300))
        levels = ((spread - spread.min()) * ((_LEVELS - 1) / (np.ptp(spread) + 1e-300))).astype(int)
        counts = np.bincount(levels, minlength=_LEVELS)
        return Residuals(levels, np.bincount(levels, left, _LEVELS) / counts.clip(1))


class LabelTest:
    """As against a control: each region has its chance of the label, from its covariates."""

    def __init__(self, values: Floats, sizes: Floats, covariates: Floats) -> None:
        is_given = ~np.isnan(values) & (sizes > 0)
        self._is_in = np.where(is_given, values, 0).astype(np.float32)
        self._strata = np.zeros(len(values), np.uint16)  # 0 is left out
        self._chances = np.zeros(1)
        if 0 < self._is_in.sum() < is_given.sum():
            logits = Regression(self._is_in[is_given], sizes[is_given], covariates[is_given]).logits
            logits = logits.clip(-20, 20)
            strata = 1 + np.unique(np.rint(logits / _LOGIT_STEP), return_inverse=True)[1]
            self._strata[is_given] = strata
            self._chances = np.bincount(strata, expit(logits)) / np.bincount(strata).clip(1)
        self._is_in *= self._strata > 0
        self._room = float(sizes @ self._is_in / (sizes @ self.variances + 1e-300))

    @property
    def deviations(self) -> Floats:
        deviations: Floats = self._is_in - self._chances[self._strata]
        return deviations

    @property
    def variances(self) -> Floats:
        variances: Floats = (self._chances * (1 - self._chances))[self._strata]
        return variances

    def evidence(self, residuals: Residuals, total: float, variance: float) -> float:
        cells = np.bincount(self._strata * _LEVELS + residuals.levels)[_LEVELS:]
        strata, levels = np.divmod(filled := np.flatnonzero(cells), _LEVELS)
        values, chances = np.sign(total) * residuals.values[levels], self._chances[strata + 1]
        counts = cells[filled].astype(float)
        logits = np.log(chances / (1 - chances))
        return tail_bound(values, logits, abs(total) + (counts * chances) @ values, counts)

    def effect(self, contents: Floats, total: float, variance: float) -> float:
        """The log2 fold of its sites over those of like regions, with one added to each."""
        held = float(contents @ self._is_in)
        return float(np.log2((held + 1) / (max(held - total * self._room, 0) + 1)))


class ScoreTest:
    """If the motif had no say, each region could as well have drawn any other's score."""

    def __init__(self, scores: Floats, is_given: Bools, design: Floats) -> None:
        """`scores` is 0 where it is not given, and has nothing left that the design explains."""
        self.deviations, self._is_given = scores.astype(np.float32), is_given
        given = scores[is_given] if is_given.any() else np.zeros(1)
        self._variance = float(np.mean(given**2))
        # Scores may be noisier in just those regions, such as the GC-rich, that hold the sites.
        expected = design @ fit(design[is_given], scores[is_given] ** 2)
        self.variances = (expected.clip(self._variance / 2) * is_given).astype(np.float32)
        bins = ((given - given.min()) * (255 / (np.ptp(given) + 1e-300))).astype(int)
        counts = np.bincount(bins)
        means = np.bincount(bins, given) / counts.clip(1)
        self._tilts = np.concatenate([-_TILTS[::-1], _TILTS])
        cumulants = logsumexp(self._tilts[:, None] * means, axis=1, b=counts / len(given))
        self._curvatures = cumulants / self._tilts**2  # nearly constant, and so easy to interpolate

    def evidence(self, residuals: Residuals, total: float, variance: float) -> float:
        counts, values = np.bincount(residuals.levels, self._is_given, _LEVELS), residuals.values
        plain = self._variance * (counts @ values**2)
        total *= min(float(plain / variance), 1) ** 0.5
        tilts = _TRIED * (total / plain)
        cumulants = np.interp(each := tilts * values, self._tilts, self._curvatures) * each**2
        return max(float((tilts[:, 0] * total - cumulants @ counts).max()), 0.0)

    def effect(self, contents: Floats, total: float, variance: float) -> float:
        """The slope of the score on the sites."""
        return total * self._variance / (variance + 1e-300)


Test = LabelTest | ScoreTest


class Associations(NamedTuple):
    """Each is [condition], or [motif, condition]."""

    evidence: Floats
    effects: Floats
    reaches: Floats
    z_scores: Floats


class AllTests:
    def __init__(self, tests: Sequence[Sequence[Test]], contents: Contents, design: Floats) -> None:
        """`tests` is [reach][condition]."""
        self._tests, self._contents, self._design = tests, contents, design
        self._expected: dict[int, list[Expectation]] = {}  # by width, for each reach
        self._deviations = [np.array([t.deviations for t in some], np.float32) for some in tests]
        self._variances = [np.array([t.variances for t in some], np.float32) for some in tests]

    def of(self, matrices: Sequence[Floats]) -> Iterator[Associations]:
        """For a batch of [position, base] motifs, which pass over the conditions together."""
        contents = list(map(self._contents.of, matrices))
        residuals = [
            list(map(Expectation.residuals, self._expectations(len(matrix)), own))
            for matrix, own in zip(matrices, contents, strict=True)
        ]
        totals, variances = [], []  # [reach][motif, condition]
        for reach, some in enumerate(zip(*residuals, strict=True)):
            rounded = np.array([one.values.astype(np.float32)[one.levels] for one in some])
            totals.append(rounded @ self._deviations[reach].T)
            variances.append(rounded**2 @ self._variances[reach].T)
        by_motif = (np.stack(one, axis=1, dtype=float) for one in (totals, variances))
        return map(self._bounded, contents, residuals, *by_motif)

    def _expectations(self, width: int) -> list[Expectation]:
        if width not in self._expected:
            sizes = (self._contents.sizes(width, reach) for reach in self._contents.reaches)
            self._expected[width] = [Expectation(one, self._design) for one in sizes]
        return self._expected[width]

    def _bounded(
        self, contents: list[Floats], residuals: list[Residuals], totals: Floats, variances: Floats
    ) -> Associations:
        """Each is by reach. The best reach and sign pay for the choice."""
        z_scores = totals / np.sqrt(variances + 1e-12)
        rows = []
        for condition, order in enumerate(np.argsort(-abs(z_scores), axis=0, kind="stable").T):
            best, chosen = 0.0, order[0]
            for reach in order:
                at = reach, condition
                if z_scores[at] ** 2 / 2 > max(best, _WORTH_A_BOUND):
                    test = self._tests[reach][condition]
                    evidence = test.evidence(residuals[reach], totals[at], variances[at])
                    best, chosen = (evidence, reach) if evidence > best else (best, chosen)
            at, test = (chosen, condition), self._tests[chosen][condition]
            effect = test.effect(contents[chosen], totals[at], variances[at])
            evidence = max(best - np.log(2 * len(order)), 0.0)
            rows.append((evidence, effect, self._contents.reaches[chosen], z_scores[at]))
        return Associations(*np.transpose(rows))
