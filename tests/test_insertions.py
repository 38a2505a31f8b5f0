"""Every way of cutting alignments keeps their insertions, as cutting the rows' text would."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phylomotif.alignment import Alignments, Region
from phylomotif.fitting.sampling import sample
from phylomotif.inputs.reading import read_alignments
from phylomotif.simulation.shuffling import shuffle_columns

seeds = st.integers(0, 10**6)


def random_regions(rng):
    regions = []
    for width in rng.integers(1, 12, rng.integers(1, 6)):
        rows = {
            name: "".join(rng.choice(list("ACgt---"), width)) for name in rng.permutation([*"rabc"])
        }
        regions.append(rows | {"r": rows["r"] if rows["r"].strip("-") else "A" * width})
    return regions


def gathered(regions):
    pairs = ((Region(""), {n: row.encode() for n, row in rows.items()}) for rows in regions)
    return Alignments.from_rows(pairs, "r")


def tidy(rows):
    """Without the rows and columns that are all gaps."""
    used = [at for at in range(len(rows["r"])) if any(row[at] != "-" for row in rows.values())]
    return {name: "".join(row[at] for at in used) for name, row in rows.items() if row.strip("-")}


def assert_holds(alignments, regions):
    assert list(map(alignments.whole_rows, range(len(alignments)))) == list(map(tidy, regions))
    listed = list(zip(*(values.tolist() for values in alignments.insertions), strict=True))
    assert listed == sorted(listed)
    columns = {entry[:3] for entry in listed}
    assert all(rank == 0 or (*gap, rank - 1) in columns for *gap, rank in columns)


def test_the_fields():
    found = gathered([{"r": "A", "a": "C"}, {"r": "-AC--", "a": "TA-gN", "b": "-AC-T"}]).insertions
    assert [values.tolist() for values in found[:4]] == [
        [1, 1, 1, 1], [0, 2, 2, 2], [0, 0, 1, 1], [1, 1, 1, 2],
    ]  # fmt: skip
    assert found.letters.tobytes() == b"TgNT"


@given(seeds)
def test_regions_and_species_take_theirs_along(seed):
    rng = np.random.default_rng(seed)
    regions = random_regions(rng)
    alignments = gathered(regions)
    assert_holds(alignments, regions)
    chosen = rng.integers(0, len(regions), rng.integers(0, 6))
    assert_holds(alignments.take(chosen), [regions[index] for index in chosen])
    fewer = [{name: rows[name] for name in "rca"} for rows in regions]
    assert_holds(alignments.arranged(["r", "c", "new", "a"]), fewer)
    assert_holds(alignments.keep_species("ac", "unwanted"), fewer)
    assert not shuffle_columns(alignments, rng).insertions.size


@given(seeds)
def test_two_runs_of_columns_hold_each_insertion_once(seed):
    rng = np.random.default_rng(seed)
    regions = random_regions(rng)
    alignments = gathered(regions)
    cut = int(rng.integers(0, alignments.column_count))
    index = int(np.searchsorted(alignments.offsets, cut, side="right")) - 1
    rows, place = regions[index], cut - alignments.offsets[index]
    at = [0, *(at + 1 for at, base in enumerate(rows["r"]) if base != "-")][place]
    left, right = (
        {n: row[part] for n, row in rows.items()} for part in (slice(at), slice(at, None))
    )
    assert_holds(alignments.columns(0, cut), regions[:index] + [left] * bool(place))
    assert_holds(alignments.columns(cut, alignments.column_count), [right, *regions[index + 1 :]])


def test_many_are_put_in_order_piece_by_piece(monkeypatch):
    monkeypatch.setattr("phylomotif.insertions._AT_ONCE", 2)
    monkeypatch.setattr("phylomotif.alignment._AT_ONCE", 3)
    regions = [rows for seed in range(9) for rows in random_regions(np.random.default_rng(seed))]
    assert_holds(gathered(regions), regions)


def test_a_sample_keeps_those_about_the_summit():
    alignments = gathered([{"r": "-AA-CC-GG-TT-", "a": "cAAgCCtGGaTTc"}])
    assert_holds(sample(alignments, 4, seed=1)[0], [{"r": "-CC-GG-", "a": "gCCtGGa"}])


def test_they_outlast_a_change_of_reference():
    rows = {"r": "AC--T", "a": "-CGGT"}
    turned = read_alignments(read_alignments({"one": rows}), reference="a")
    assert (turned.rows(0), turned.whole_rows(0)) == ({"a": "CGGT", "r": "C--T"}, rows)
