from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.formats.table import cell, read_table, write_table

NAMES = ["<b>", 'say "x"', '"', "it's", "$a$", "a/b", "Mü", "a\tb", "a\nb", "+", "-", "'a"]
FORMULAS = ["=1+1", "@SUM(A1)", "+A1", "-A1", "'=quoted", "\t=1"]


class Row(NamedTuple):
    name: str
    count: int
    score: float | None
    kept: str = "yes"


@pytest.mark.parametrize("name", ["rows.tsv", "rows.tsv.gz"])
def test_rows_come_back_as_they_went(tmp_path, name):
    rows = [
        Row(text, i, i / 4 if i % 2 else None, "no" * (i > 3))
        for i, text in enumerate(NAMES + FORMULAS)
    ]
    write_table(tmp_path / name, Row._fields, iter(rows))
    assert list(read_table(tmp_path / name, Row)) == rows


def test_another_reader_sees_the_names_and_no_formula(tmp_path):
    write_table(tmp_path / "t.tsv", Row._fields, [Row(n, -1, -0.5) for n in NAMES + FORMULAS])
    table = pd.read_csv(tmp_path / "t.tsv", sep="\t")
    assert list(table.name) == NAMES + [f"'{formula}" for formula in FORMULAS]
    assert set(table.score) == {-0.5}


def test_numbers_keep_their_useful_digits():
    numbers = [1 / 3, np.float32(0.1), 1.5e-300, -1234567.8912, -0.0, np.int64(1234567)]
    assert list(map(cell, numbers)) == [
        "0.333333",
        "0.1",
        "1.5e-300",
        "-1234567.891",
        "0",
        "1234567",
    ]


def test_a_table_saved_by_a_spreadsheet_is_read(tmp_path):
    text = "\ufeff\r\nKept \tnote\tname\tscore\tcount\r\nyes\tx\ta\t1E-05\t2\r\n\t\t\t\t\r\n"
    (tmp_path / "t.tsv").write_bytes(text.encode())
    assert list(read_table(tmp_path / "t.tsv", Row)) == [Row("a", 2, 1e-5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: .*no column name"),
        ("name\tcount\tscore\tkept\na\t1\n", "line 2: .*2 cells under 4"),
        ("name\tcount\tscore\tkept\na\t1\t0,5\tyes\n", "line 2: .*'0,5'"),
    ],
)
def test_a_damaged_table_names_the_line_and_cause(tmp_path, text, message):
    (tmp_path / "t.tsv").write_text(text)
    with pytest.raises(PhylomotifError, match=message):
        list(read_table(tmp_path / "t.tsv", Row))
