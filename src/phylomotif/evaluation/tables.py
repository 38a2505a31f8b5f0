"""From the outcomes of all trials to the tables of an evaluation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from phylomotif.arrays import Floats
from phylomotif.evaluation.confounders import notes, species_auroc
from phylomotif.evaluation.splits import Classes
from phylomotif.evaluation.study import Study
from phylomotif.evaluation.trial import CURVES, Outcome, Trial
from phylomotif.results.evaluation import (
    MEAN,
    MEASURES,
    ComparisonRow,
    CurveRow,
    DatasetRow,
    DroppedRow,
    EvaluationResult,
    ProfileRow,
    RepeatRow,
    SummaryRow,
)
from phylomotif.statistics.repeats import mean_and_error, paired_test, relative_increase
from phylomotif.statistics.roc import GRID

_AVERAGED = ("log_likelihood", *MEASURES)
_INCREASES = {"increase": "auroc", "motif_increase": "motif_auroc"}


def describe(classes: Classes, study: Study) -> DatasetRow:
    """The sizes are those of the first split."""
    positives = classes.positives
    negatives = positives if classes.negatives is None else classes.negatives
    split = classes.split(study, 0)
    note = _shuffling_note(study) if classes.negatives is None else notes(positives, negatives)
    return DatasetRow(
        classes.name,
        ",".join(positives.species),
        len(positives),
        len(negatives),
        study.negatives or "shuffled",
        len(split.train_positives),
        len(split.train_negatives),
        len(split.test_positives),
        len(split.test_negatives),
        len(positives.dropped),
        species_auroc(positives, negatives),
        " ".join([*classes.tree_notes, note]).strip(),
    )


def _shuffling_note(study: Study) -> str:
    if all(study.fit_settings(s, ("any",), 0).flank_order == 0 for s in study.settings()):
        return ""
    return (
        "Shuffling also breaks up neighbouring bases, so backgrounds of order 1 or more tell the "
        "classes apart without any motif. Judge by the motif alone, or give --control."
    )


def tabulate(
    datasets: Sequence[Classes], study: Study, outcomes: Mapping[Trial, Outcome]
) -> EvaluationResult:
    labels, descriptions = study.labels(), [describe(classes, study) for classes in datasets]
    summary: list[SummaryRow] = []
    repeats: list[RepeatRow] = []
    comparisons: list[ComparisonRow] = []
    curves: list[CurveRow] = []
    profiles: list[ProfileRow] = []
    for index, about in enumerate(descriptions):
        name, numbers = about.dataset, range(study.repeats or 0)
        trials = [[outcomes[Trial(index, n, s)] for n in numbers] for s in range(len(labels))]
        by_setting = [[outcome.row for outcome in own] for own in trials]
        for setting, (label, own) in enumerate(zip(labels, trials, strict=True)):
            best = max(own, key=lambda outcome: outcome.row.log_likelihood_ratio)
            summary.append(_summary(study, setting, by_setting, best.row))
            repeats += by_setting[setting]
            curves += _curves(name, label, own)
            profiles += (ProfileRow(name, label, *point) for point in best.profile)
        overlap = about.test_positives / about.train_positives
        comparisons += _comparisons(name, labels, by_setting, overlap)
    if len(datasets) > 1:
        across = [summary[setting :: len(labels)] for setting in range(len(labels))]
        summary += map(_mean, across)
        comparisons += _comparisons(MEAN, labels, across, 0.0)
    dropped = [row for classes in datasets for row in _dropped(classes)]
    tables: Any = summary, repeats, comparisons, curves, profiles, descriptions, dropped
    tables = map(tuple, tables)
    return EvaluationResult(*tables)


def _column(rows: Sequence[object], name: str) -> Floats:
    return np.array([value for row in rows if (value := getattr(row, name)) is not None], float)


def _summary(
    study: Study, index: int, by_setting: Sequence[Sequence[RepeatRow]], best: RepeatRow
) -> SummaryRow:
    settings, own = study.settings(), by_setting[index]
    setting = settings[index]
    cells: dict[str, Any] = {}
    for field in _AVERAGED:
        cells[field], cells[f"{field}_se"] = mean_and_error(_column(own, field))
    for field, area in _INCREASES.items():
        cells[field] = cells[f"{field}_se"] = None
        if setting.order and (plain := setting._replace(order=0)) in settings:
            base = _column(by_setting[settings.index(plain)], area)
            cells[field], cells[f"{field}_se"] = relative_increase(_column(own, area), base)
    return SummaryRow(
        best.dataset,
        best.setting,
        setting.model,
        setting.gamma,
        setting.order,
        setting.tree or "",
        "all" if setting.species is None else ",".join(setting.species),
        len(own),
        consensus=best.consensus,
        **cells,
    )


def _mean(rows: Sequence[SummaryRow]) -> SummaryRow:
    cells: dict[str, Any] = {}
    for field in (*_AVERAGED, *_INCREASES):
        values = _column(rows, field)
        cells[field], cells[f"{field}_se"] = mean_and_error(values) if len(values) else (None, None)
    return rows[0]._replace(dataset=MEAN, consensus="", **cells)


def _comparisons(
    name: str, labels: Sequence[str], by_setting: Sequence[Sequence[object]], overlap: float
) -> Iterator[ComparisonRow]:
    for measure in MEASURES:
        values = [_column(rows, measure) for rows in by_setting]
        for first, second in combinations(range(len(labels)), 2):
            differences = values[second] - values[first]
            error, p_value = paired_test(differences, overlap)
            wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
            mean = float(differences.mean())
            yield ComparisonRow(
                name, labels[first], labels[second], measure, mean, error, wins, losses, p_value
            )


def _curves(name: str, label: str, outcomes: Sequence[Outcome]) -> Iterator[CurveRow]:
    means = np.mean([outcome.curves for outcome in outcomes], axis=0).tolist()
    for (classifier, curve), heights in zip(CURVES, means, strict=True):
        if curve == "roc" and heights[0] > 0:
            yield CurveRow(name, label, classifier, curve, 0.0, 0.0)
        for x, y in zip(GRID.tolist(), heights, strict=True):
            yield CurveRow(name, label, classifier, curve, x, y)


def _dropped(classes: Classes) -> Iterator[DroppedRow]:
    for kind, entries in (
        ("species", classes.positives.dropped_species),
        ("positive", classes.positives.dropped),
        ("negative", () if classes.negatives is None else classes.negatives.dropped),
    ):
        yield from (DroppedRow(classes.name, kind, *entry) for entry in entries)
