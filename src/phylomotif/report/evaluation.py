"""The page of `evaluate`: the two papers' figures, for the user's data."""

from collections.abc import Sequence

import numpy as np

from phylomotif.arrays import Floats, grouped
from phylomotif.parallel import Progress
from phylomotif.plots.comparisons import Panel, Series, dots_figure, lines_figure
from phylomotif.report.account import Account
from phylomotif.report.page import Page, Picture
from phylomotif.results.evaluation import (
    MEAN,
    DatasetRow,
    EvaluationResult,
    SummaryRow,
)
from phylomotif.results.left_out import by_reason
from phylomotif.results.verdict import judge_of, ranking_of, species_verdict

_MOST_SERIES = 6
_KINDS = {"positive": "region", "species": "species", "negative": "negative"}
_CLASSIFIERS = {"": "the papers' classifier", "motif_": "the motif's ratio alone"}
_AREAS = {"auroc": "Area under the ROC curve", "auprc": "Area under the PR curve"}


def evaluation_report(evaluation: EvaluationResult, progress: Progress, figures: int) -> Page:
    page, judge = Page(), judge_of(evaluation)
    mean_first = sorted(evaluation.summary, key=lambda row: row.dataset != MEAN)
    by_dataset = grouped((row.dataset, row) for row in mean_first)
    sections = []
    drawn = figures + (MEAN in by_dataset)
    for done, rows in enumerate(by_dataset.values()):
        progress("Drawing the report", done, len(by_dataset))
        ranking = ranking_of(evaluation, rows)
        own = _figures(page, evaluation, rows, judge) if done < drawn else {}
        sections.append({"name": rows[0].dataset, "ranking": ranking, "figures": own})
    dropped = grouped((row.kind, (row.name, row.reason)) for row in evaluation.dropped)
    left_out = [by_reason(noun, dropped.get(kind, ())) for kind, noun in _KINDS.items()]
    return page.finish(
        "evaluate.html",
        evaluation.run,
        verdict=species_verdict(evaluation),
        figures=figures,
        auroc=f"{judge}auroc",
        auprc=f"{judge}auprc",
        classifier=_CLASSIFIERS[judge],
        other_auroc="auroc" if judge else "motif_auroc",
        main=sections[0],
        others=sections[1:],
        increase=_increase(page, by_dataset, judge),
        overview=_overview(page, by_dataset, judge) if MEAN in by_dataset else None,
        datasets=evaluation.datasets,
        account=Account([row for rows in left_out for row in rows]),
    )


def _figures(
    page: Page, evaluation: EvaluationResult, rows: Sequence[SummaryRow], judge: str
) -> dict[str, Picture | None]:
    """`judge` is the prefix of the columns that settings are ranked by."""
    name = rows[0].dataset
    panels = [
        Panel(
            area, [_series(text, rows, prefix + measure) for prefix, text in _CLASSIFIERS.items()]
        )
        for measure, area in _AREAS.items()
    ]
    dataset = next((row for row in evaluation.datasets if row.dataset == name), None)
    side_by_side = dots_figure("Setting", [row.setting for row in rows], panels)
    return {
        "settings": page.add(_subject(name), "settings", side_by_side),
        "gamma": _gamma(page, rows, judge),
        "curves": _curves(page, evaluation, dataset, _few(rows, judge), judge) if dataset else None,
        "dependencies": _dependencies(page, evaluation, _ranked(rows, judge)),
    }


def _gamma(page: Page, rows: Sequence[SummaryRow], judge: str) -> Picture | None:
    """A line for each run of settings that differ in γ alone; the other settings are levels."""
    runs: dict[str, list[SummaryRow]] = {}
    for row in sorted((r for r in rows if r.gamma is not None), key=lambda r: r.gamma or 0):
        words = [word for word in row.setting.split(" ")[1:] if not word.startswith("γ=")]
        runs.setdefault(" ".join(["star tree", *words]), []).append(row)
    if max(map(len, runs.values()), default=0) < 2:
        return None
    levels = [row for row in rows if row.gamma is None][:_MOST_SERIES]
    panels = []
    areas = {judge + measure: text for measure, text in _AREAS.items()}
    for measure, text in {"log_likelihood": "Log likelihood", **areas}.items():
        lines = [
            _series(name, run, measure)._replace(x=_column(run, "gamma"))
            for name, run in runs.items()
        ]
        # The likelihood of fewer species is that of other data.
        across = [row for row in levels if measure in areas or _has_all_species(row)]
        lines += [_series(row.setting, [row], measure) for row in across]
        panels.append(Panel(text, lines, "Substitution probability γ"))
    return page.add(_subject(rows[0].dataset), "gamma", lines_figure(panels))


def _has_all_species(row: SummaryRow) -> bool:
    return row.model != "reference" and row.species == "all"


def _curves(
    page: Page,
    evaluation: EvaluationResult,
    dataset: DatasetRow,
    rows: Sequence[SummaryRow],
    judge: str,
) -> Picture:
    wanted = dataset.dataset, "motif" if judge else "papers"
    own = (point for point in evaluation.curves if (point.dataset, point.classifier) == wanted)
    points = grouped(((point.curve, point.setting), (point.x, point.y)) for point in own)
    roc, pr = ([_line(r.setting, points[kind, r.setting]) for r in rows] for kind in ("roc", "pr"))
    share = dataset.test_positives / (dataset.test_positives + dataset.test_negatives)
    panels = [
        Panel("True positive rate", roc, "False positive rate", (0, 1)),
        Panel("Precision", pr, "Recall", (share, share)),
    ]
    return page.add(dataset.dataset, "curves", lines_figure(panels))


def _dependencies(
    page: Page, evaluation: EvaluationResult, ranked: Sequence[SummaryRow]
) -> Picture | None:
    """The profiles of the best setting of the highest order, as the dependencies paper has."""
    chosen = max(ranked, key=lambda row: row.order or 0)
    own = (p for p in evaluation.profiles if (p.dataset, p.setting) == chosen[:2])
    points = grouped((point.order, (point.position, point.bits)) for point in own)
    if not (points and chosen.order):
        return None
    lines = [_line(f"order {order}", pairs) for order, pairs in points.items()]
    panel = Panel("Mutual information (bits)", lines, "Position")
    return page.add(chosen.dataset, "dependencies", lines_figure([panel]))


def _increase(page: Page, by_dataset: dict[str, list[SummaryRow]], judge: str) -> Picture | None:
    """By setting for one data set, and by data set for several."""
    first = next(iter(by_dataset.values()))
    raised = _few(
        [row for row in first if row.order and getattr(row, f"{judge}increase") is not None], judge
    )
    if not raised:
        return None
    like = []
    if len(by_dataset) == 1:
        names = [row.setting for row in raised]
        series = [_series(text, raised, f"{p}increase") for p, text in _CLASSIFIERS.items()]
    else:
        names, series = list(by_dataset), _across(by_dataset, raised, f"{judge}increase")
        like = [row.setting for row in _few(first, judge)]
    percent = [Series(s.name, 100 * s.values, 100 * np.asarray(s.errors)) for s in series]
    panel = Panel("Relative increase R over order 0 (%)", percent)
    noun = "Setting" if len(by_dataset) == 1 else "Data set"
    return page.add("all", "increase", dots_figure(noun, names, [panel], True, like))


def _overview(page: Page, by_dataset: dict[str, list[SummaryRow]], judge: str) -> Picture:
    settings = _few(by_dataset[MEAN], judge)
    panels = [
        Panel(text, _across(by_dataset, settings, judge + key)) for key, text in _AREAS.items()
    ]
    return page.add("all", "datasets", dots_figure("Data set", list(by_dataset), panels))


def _across(
    by_dataset: dict[str, list[SummaryRow]], settings: Sequence[SummaryRow], measure: str
) -> list[Series]:
    tables = [{row.setting: row for row in rows} for rows in by_dataset.values()]
    return [
        _series(s.setting, [table.get(s.setting) for table in tables], measure) for s in settings
    ]


def _ranked(rows: Sequence[SummaryRow], judge: str) -> list[SummaryRow]:
    return sorted(rows, key=lambda row: -getattr(row, f"{judge}auroc"))


def _few(rows: Sequence[SummaryRow], judge: str) -> list[SummaryRow]:
    """As many settings as one figure can show: the best, the worst, and evenly between."""
    ranked = _ranked(rows, judge)
    ranks = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_SERIES)).round().astype(int)
    chosen = {ranked[rank].setting for rank in ranks}
    return [row for row in rows if row.setting in chosen]


def _line(name: str, points: Sequence[tuple[float, float]]) -> Series:
    xs, ys = np.transpose(points)
    return Series(name, ys, x=xs)


def _series(name: str, rows: Sequence[SummaryRow | None], measure: str) -> Series:
    return Series(name, _column(rows, measure), np.nan_to_num(_column(rows, f"{measure}_se")))


def _column(rows: Sequence[SummaryRow | None], field: str) -> Floats:
    return np.array([row and getattr(row, field) for row in rows], float)


def _subject(dataset: str) -> str:
    return "mean-of-all" if dataset == MEAN else dataset
