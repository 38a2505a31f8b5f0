"""The tables of `evaluate`; docs/papers.md describes them."""

from pathlib import Path
from typing import Any

from phylomotif.errors import PhylomotifError
from phylomotif.formats.table import read_table, write_table
from phylomotif.results import evaluation as rows
from phylomotif.results.evaluation import EvaluationResult

_TABLES: dict[str, Any] = {
    "summary": rows.SummaryRow,
    "repeats": rows.RepeatRow,
    "comparisons": rows.ComparisonRow,
    "curves": rows.CurveRow,
    "profiles": rows.ProfileRow,
    "datasets": rows.DatasetRow,
    "dropped": rows.DroppedRow,
}
EVALUATION_FILES = tuple(f"{name}.tsv" for name in _TABLES)


def write_evaluation(folder: Path, evaluation: EvaluationResult) -> None:
    for name, row_type in _TABLES.items():
        write_table(folder / f"{name}.tsv", row_type._fields, getattr(evaluation, name))


def read_evaluation(folder: Path) -> EvaluationResult:
    tables: Any = (tuple(read_table(folder / f"{name}.tsv", row)) for name, row in _TABLES.items())
    evaluation = EvaluationResult(*tables)
    names = {row.dataset for row in evaluation.datasets}
    if not names or names != {row.dataset for row in evaluation.summary} - {rows.MEAN}:
        raise PhylomotifError(
            "summary.tsv and datasets.tsv do not name the same data sets",
            "Restore the files as phylomotif wrote them, or repeat the run.",
            folder,
        )
    return evaluation
