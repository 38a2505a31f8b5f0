"""What a study shows: whether the other species help, and whether any setting leads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.results.discovery import SIGNIFICANCE_LEVEL
from phylomotif.results.evaluation import ComparisonRow, EvaluationResult, SummaryRow
from phylomotif.statistics.multiple import holm

_TIE = 0.0005  # a smaller difference of areas does not show in three decimals
_NEARLY_PERFECT = 0.99


class Verdict(NamedTuple):
    answer: str
    reason: str


class Ranking(NamedTuple):
    """The settings of one data set, or of the mean, by the area that the study is judged by."""

    rows: Sequence[SummaryRow]  # best first
    measure: str
    comparisons: dict[frozenset[str], ComparisonRow]

    def area(self, row: SummaryRow) -> float:
        return float(getattr(row, self.measure))

    def p_value(self, one: SummaryRow, other: SummaryRow) -> float:
        """NaN if the two cannot be tested. A tie is no difference, however steady."""
        if abs(self.area(one) - self.area(other)) < _TIE:
            return 1.0
        pair = self.comparisons.get(frozenset((one.setting, other.setting)))
        return np.nan if pair is None or pair.p_value is None else pair.p_value

    @property
    def leader(self) -> SummaryRow | None:
        """The best setting, if it is significantly ahead of the next."""
        is_ahead = self.rows[1:] and self.p_value(*self.rows[:2]) < SIGNIFICANCE_LEVEL
        return self.rows[0] if is_ahead else None


def judge_of(evaluation: EvaluationResult) -> str:
    """The prefix of the columns to go by.

    Outside the protocols the backgrounds are rich enough to tell the classes apart with no motif.
    """
    return "" if evaluation.run.options.get("protocol") else "motif_"


def ranking_of(evaluation: EvaluationResult, rows: Sequence[SummaryRow]) -> Ranking:
    measure = f"{judge_of(evaluation)}auroc"
    own = (
        p for p in evaluation.comparisons if (p.dataset, p.measure) == (rows[0].dataset, measure)
    )
    pairs = {frozenset((pair.first, pair.second)): pair for pair in own}
    return Ranking(sorted(rows, key=lambda row: -getattr(row, measure)), measure, pairs)


def species_verdict(evaluation: EvaluationResult) -> Verdict:
    """Each setting that reads other species against the best that reads the reference alone."""
    ranking = ranking_of(evaluation, evaluation.overall)
    alone = next((row for row in ranking.rows if row.model == "reference"), None)
    others = [row for row in ranking.rows if row.model != "reference"]
    if all("," not in row.species for row in evaluation.datasets):
        return Verdict("There are no other species to test", "The input has one species.")
    if alone is None or not others:
        missing = "reference" if alone is None else "turnover"
        return Verdict("The other species were not tested", f"For that, add {missing} to --model.")

    p_values = holm(np.array([ranking.p_value(row, alone) for row in others]))
    gains = np.array([ranking.area(row) - ranking.area(alone) for row in others])
    chosen = int(np.argmax((gains > 0) & (p_values < SIGNIFICANCE_LEVEL)))  # or else the best
    row, gain, p = others[chosen], gains[chosen], p_values[chosen]
    areas = (
        f"AUROC is {ranking.area(row):.3f} with them (“{row.setting}”), and "
        f"{ranking.area(alone):.3f} from the reference alone"
    )
    if p < SIGNIFICANCE_LEVEL:
        answer = "The other species help" if gain > 0 else "The other species do harm"
        return Verdict(answer, f"{areas} (p = {p:.1g}).")
    if np.isnan(p):
        reason = f"{areas}. The splits are too few or too alike to test that; raise --repeats."
        return Verdict("It is open whether the other species help", reason)
    reason = f"{areas}: " + ("a tie." if abs(gain) < _TIE else f"that may be chance (p = {p:.2g}).")
    if ranking.area(alone) >= _NEARLY_PERFECT:
        reason += " The reference alone leaves hardly anything to gain."
    return Verdict("The other species make no clear difference", reason)
