"""What `evaluate` returns. Tables are tuples of named rows, which pandas takes as they are."""

from dataclasses import dataclass
from typing import NamedTuple

from phylomotif.results.run import NOT_RECORDED, Run

MEAN = "(mean)"
"""With several data sets, the name of the rows that average them."""
MEASURES = ("auroc", "auprc", "motif_auroc", "motif_auprc")
"""The first two are of the papers' classifier, the others of the motif's own ratio."""


class SummaryRow(NamedTuple):
    """Errors are standard errors over the repeats or, for the mean, over the data sets."""

    dataset: str
    setting: str  # a short label, unique in the study
    model: str
    gamma: float | None
    order: int | None  # None if each fit chose its own
    tree: str  # "given", "refitted", "fitted", "star", or "" if the model has none
    species: str  # "all", or those beside the reference, comma-separated
    repeats: int
    log_likelihood: float  # of the training positives
    log_likelihood_se: float | None
    auroc: float
    auroc_se: float | None
    auprc: float
    auprc_se: float | None
    motif_auroc: float
    motif_auroc_se: float | None
    motif_auprc: float
    motif_auprc_se: float | None
    increase: float | None  # R, the share of order 0's shortfall in AUROC that is made up
    increase_se: float | None
    motif_increase: float | None
    motif_increase_se: float | None
    consensus: str  # of the fit whose motif gained most likelihood


class RepeatRow(NamedTuple):
    dataset: str
    setting: str
    repeat: int  # from 1
    log_likelihood: float
    log_likelihood_ratio: float  # the motif's part of it
    auroc: float
    auprc: float
    motif_auroc: float
    motif_auprc: float
    consensus: str
    order: int


class ComparisonRow(NamedTuple):
    dataset: str
    first: str
    second: str
    measure: str
    difference: float  # second less first
    se: float | None  # within a data set, widened because the splits overlap
    wins: int  # repeats, or data sets, in which the second is ahead
    losses: int
    p_value: float | None


class CurveRow(NamedTuple):
    dataset: str
    setting: str
    classifier: str  # "papers" or "motif"
    curve: str  # "roc" or "pr"
    x: float  # false positive rate, or recall
    y: float  # true positive rate, or precision; the mean over the repeats


class ProfileRow(NamedTuple):
    dataset: str
    setting: str
    order: int
    position: int  # from 1
    bits: float  # mutual information, in the fit whose consensus the summary gives


class DatasetRow(NamedTuple):
    dataset: str
    species: str
    positives: int
    negatives: int
    negatives_from: str  # "shuffled", "control" or "others"
    train_positives: int
    train_negatives: int
    test_positives: int
    test_negatives: int
    dropped: int  # positives
    species_auroc: float  # what knowing only which species a region has would achieve
    note: str  # what else than a motif tells the classes apart


class DroppedRow(NamedTuple):
    dataset: str
    kind: str  # "positive", "negative" or "species"
    name: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class EvaluationResult:
    summary: tuple[SummaryRow, ...]
    repeats: tuple[RepeatRow, ...]
    comparisons: tuple[ComparisonRow, ...]
    curves: tuple[CurveRow, ...]
    profiles: tuple[ProfileRow, ...]
    datasets: tuple[DatasetRow, ...]
    dropped: tuple[DroppedRow, ...]
    run: Run = NOT_RECORDED

    def __repr__(self) -> str:
        settings = {row.setting for row in self.summary}
        return f"<evaluation of {len(settings)} settings on {len(self.datasets)} data sets>"

    @property
    def overall(self) -> tuple[SummaryRow, ...]:
        """One row a setting: the mean over the data sets, or the only data set's own."""
        return tuple(row for row in self.summary if row.dataset == self.summary[-1].dataset)
