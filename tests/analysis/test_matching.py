from itertools import product

import numpy as np
import pytest
from planted import FIRST, decoys, motif, reverse

from phylomotif.model import matching
from phylomotif.model.matrices import similarity


def test_all_pairs_at_once_equal_each_pair():
    matrices = [one.matrix for one in decoys(12)] + [motif("A").matrix, np.full((3, 4), 0.25)]
    expected = np.array([[similarity(a, b)[0] for b in matrices] for a in matrices])
    assert matching.similarities(matrices, matrices).clip(0) == pytest.approx(expected, abs=1e-5)


def test_groups_are_those_of_a_plain_loop(monkeypatch):
    monkeypatch.setattr(matching, "_BLOCK", 7)
    matrices = [one.matrix[cut:] for cut in (0, 1) for one in decoys(15)]
    expected = []
    for index, matrix in enumerate(matrices):
        alike = (at for at in sorted(set(expected)) if similarity(matrix, matrices[at])[0] >= 0.8)
        expected.append(next(alike, index))
    assert len(set(expected)) < 20
    assert matching.groups(matrices) == expected


def test_the_p_value_by_enumeration(monkeypatch):
    monkeypatch.setattr(matching, "_USUAL_COLUMNS", np.empty((0, 4)))
    query, target = (one.matrix[:3] for one in decoys(2))
    target = 0.7 * query + 0.3 * target
    collection = [one.matrix for one in decoys(2, seed=1)]
    pool = [column for matrix in collection for column in (*matrix, *matrix[:, ::-1])]
    distances = [
        [round(100 * np.linalg.norm(ours - other)) for other in (own, *pool)]
        for ours, own in zip(query, target, strict=True)
    ]
    sums = np.array(list(map(sum, product(*distances))))
    expected = 1 - (1 - np.mean(sums <= sums[0])) ** 10
    assert matching.ColumnNull(collection).p_value(query, target, 0, False) == pytest.approx(
        expected
    )


def test_unrelated_motifs_have_no_small_p_values():
    query, *others = (one.matrix for one in decoys(401))
    null = matching.ColumnNull(others)
    p_values = np.array([null.p_value(query, one, *similarity(query, one)[1:]) for one in others])
    assert 0.005 < np.mean(p_values < 0.05) < 0.07


def test_a_match_is_found_and_laid_under_ours():
    ours, known = motif(FIRST).matrix, [*decoys(20), motif(reverse("CC" + FIRST[:9]), "M1", "Fox")]
    match, other = next(matching.known_matches("ours", ours, known))
    assert (match.known, match.offset, match.strand) == ("M1", -2, "-")
    assert match.e_value == pytest.approx(21 * match.p_value)
    assert match.p_value < 1e-4
    laid = matching.laid_out(ours, other.matrix, -2, True)
    assert laid[0, 2:11] == pytest.approx(laid[1, 2:11])
