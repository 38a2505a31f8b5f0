"""The tables of `evaluate`; docs/papers.md describes them."""

from pathlib import Path

from phylomotif.results.evaluation import MEAN, EvaluationResult
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.storage.tables import Tables, mismatch

_FIELDS = ("summary", "repeats", "comparisons", "curves", "profiles", "datasets", "dropped")
_TABLES = Tables(EvaluationResult, *_FIELDS)


def read_evaluation(folder: Path) -> EvaluationResult:
    evaluation = EvaluationResult(**_TABLES.read(folder))
    names = {row.dataset for row in evaluation.datasets}
    if not names or names != {row.dataset for row in evaluation.summary} - {MEAN}:
        raise mismatch(folder, "summary.tsv and datasets.tsv do not name the same data sets")
    return evaluation


EVALUATION = FolderLayout("evaluate", _TABLES.files, _TABLES.write, read_evaluation)
