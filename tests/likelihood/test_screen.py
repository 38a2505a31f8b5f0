"""The screen and its exact sums against the plain scores of every window."""

from dataclasses import replace

import numpy as np
import pytest
import twin
from scipy.special import logsumexp
from tiny import FIVE, SETTINGS, alignments_of, random_background, random_codes, random_motif

from phylomotif.likelihood import screen
from phylomotif.likelihood.patterns import spelled
from phylomotif.likelihood.pruning import (
    Pruner,
    Subtrees,
    every_cell,
    log_likelihoods,
    mixture_logs,
)
from phylomotif.likelihood.scoring import window_scores
from phylomotif.likelihood.screen import Finder
from phylomotif.likelihood.tiles import Tile
from phylomotif.tree import Tree


def ladder(leaves):
    """Leaf a at the bottom, so that there are as many ages as leaves."""
    parents, names = [2, 2], ["a", "s1"]
    for leaf in range(2, leaves):
        parents += [len(parents) + 2] * 2
        names += ["", f"s{leaf}"]
    return Tree((*parents, -1), (*names, ""), np.zeros(len(parents) + 1))


def as_dense(found, columns, strands=2):
    scores = np.full((strands, columns), -np.inf)
    scores[found.is_reverse.astype(int), found.starts] = found.scores
    assert np.isfinite(scores).sum() == len(found.starts), "a window was found twice"
    return scores


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(("flank_order", "order"), [(0, 0), (2, 0), (1, 2), (3, 1)])
def test_every_window_has_the_twins_score(setting, flank_order, order):
    random = np.random.default_rng(1)
    background = random_background(random, setting, flank_order, FIVE)
    motif = random_motif(random, background, 5, order)
    blocks = [random_codes(random, len(background.species), length) for length in (5, 3, 70, 6)]
    alignments = alignments_of(background.species, blocks)
    tile = Tile(alignments, background)
    scores = as_dense(
        Finder(background, [motif], [-np.inf], True).find(tile)[0], alignments.column_count
    )
    for start, block in zip(alignments.offsets, blocks, strict=False):
        ratios = twin.age_ratios(background, motif, block).sum(axis=0)
        expected = np.pad(ratios, ((0, 0), (0, block.shape[1] - ratios.shape[1])))
        assert np.exp(scores[:, start : start + block.shape[1]]) == pytest.approx(expected)
    assert tile.window_count(5) == np.isfinite(scores[0]).sum()


@pytest.mark.parametrize(
    ("setting", "leaves", "columns"),
    [
        ("reference", 2, 3000), ("turnover", 2, 3000), ("turnover", 3, 3000), ("tree", 4, 3000),
        ("turnover", 6, 2000), ("independent", 30, 500), ("turnover", 9, 500), ("tree", 600, 150),
    ],
)  # fmt: skip
@pytest.mark.parametrize("both_strands", [True, False])
def test_the_screen_loses_no_window(setting, leaves, columns, both_strands):
    """Floors lie just below real scores, and motifs of one width share the lanes of a vector."""
    random = np.random.default_rng(leaves)
    background = random_background(random, setting, 2, ladder(leaves))
    shapes = [(6, 0)] * 9 + [(1, 0), (7, 1), (7, 1), (41, 0)]
    motifs = [random_motif(random, background, *shape) for shape in shapes]
    blocks = [random_codes(random, len(background.species), columns, gaps=0.03)]
    alignments = alignments_of(background.species, blocks)
    expected = window_scores(background, motifs, alignments, both_strands)
    ranks = random.integers(1, 40, len(motifs))
    floors = [np.sort(one, None)[-rank] - 1e-6 for one, rank in zip(expected, ranks, strict=True)]
    found = Finder(background, motifs, floors, both_strands).find(Tile(alignments, background))
    for every, floor, some in zip(expected, floors, found, strict=True):
        above = np.where(every >= floor, every, -np.inf)
        np.testing.assert_allclose(as_dense(some, columns, 1 + both_strands), above, atol=1e-6)


def related_codes(random, species, columns):
    """Most rows are the reference's, so that subtrees repeat."""
    codes = random_codes(random, species, columns)
    return np.where(random.random(codes.shape) < 0.9, codes[0], codes)


@pytest.mark.parametrize(
    ("setting", "leaves"),
    [("reference", 2), ("turnover", 2), ("turnover", 4), ("turnover", 11), ("tree", 40)],
)
@pytest.mark.parametrize("shrinkage", [1, 1e-8])
@pytest.mark.parametrize("widest", [12, 100])
def test_rounding_and_overflow_in_the_screen_lose_no_window(
    setting, leaves, shrinkage, widest, monkeypatch
):
    """Short branches and zeros make terms large, and floors are scores, best to worst."""
    random = np.random.default_rng(leaves)
    background = random_background(random, setting, 2, ladder(leaves))
    background = replace(background, gammas=background.gammas * shrinkage)
    motifs = [random_motif(random, background, w, 0) for w in [*random.integers(1, 13, 18), widest]]
    for index in range(0, len(motifs), 2):
        table = motifs[index].probabilities
        table = np.where(table == table.min(axis=2, keepdims=True), 0, table)
        motifs[index] = replace(motifs[index], probabilities=table / table.sum(2, keepdims=True))
    codes = related_codes(random, len(background.species), 400)
    codes[0] %= 4
    alignments = alignments_of(background.species, [codes[:, random.integers(400, size=1000)]])
    tile = Tile(alignments, background)
    every = Finder(background, motifs, [-np.inf] * len(motifs), True).find(tile)
    ranks = random.choice([0, 3, 30, 300, -1], len(motifs), p=[0.3, 0.3, 0.2, 0.1, 0.1])
    floors = [np.sort(one.scores)[::-1][rank] for one, rank in zip(every, ranks, strict=True)]

    passes, plain = [], screen.screen_windows
    monkeypatch.setattr(screen, "screen_windows", lambda *given: passes.append(plain(*given)))
    found = Finder(background, motifs, floors, True).find(tile)
    assert passes or (widest == 100 and shrinkage < 1), "the screen was not used"
    for one, floor, some in zip(every, floors, found, strict=True):
        assert (as_dense(some, 1000) == as_dense(one.at(one.scores >= floor), 1000)).all()


@pytest.mark.parametrize(
    ("leaves", "order", "columns"), [(12, 0, 9000), (40, 2, 500), (600, 1, 300)]
)
def test_merged_subtrees_have_the_likelihoods_of_whole_columns(leaves, order, columns):
    random = np.random.default_rng(leaves)
    background = random_background(random, "turnover", 0, ladder(leaves))
    motif, pruner = random_motif(random, background, 11, order), Pruner(background)
    codes = related_codes(random, leaves, columns).astype(np.uint8)
    words = spelled(codes, np.array([0, columns]), order, 1)
    model = pruner.process(motif.probabilities, motif.rates).model
    expected = log_likelihoods(every_cell(words, 11), model)
    assert (Subtrees(pruner, words).log_likelihoods(model, 11) == expected).all()


@pytest.mark.parametrize("leaves", [3, 600])
def test_mixtures_equal_sums_in_logs_even_where_likelihoods_underflow(leaves):
    random = np.random.default_rng(leaves)
    background = random_background(random, "turnover", 0, ladder(leaves))
    motif, pruner = random_motif(random, background, 11, 0), Pruner(background)
    words = random_codes(random, leaves, 20).T.astype(np.uint16, order="C")
    words[::2, 3:] = 4
    cells, model = every_cell(words, 11), pruner.process(motif.probabilities, motif.rates).model
    logs, weights = log_likelihoods(cells, model).reshape(leaves, 20, 11), random.random(11)
    expected = [
        logsumexp(logs[..., part], 2, weights[part]) for part in np.split(np.arange(11), [9, 10])
    ]
    assert mixture_logs(cells, model, np.split(weights, [9, 10])) == pytest.approx(
        np.array(expected)
    )


def test_only_owned_windows_count():
    random = np.random.default_rng(2)
    background = random_background(random, "turnover", 1)
    alignments = alignments_of(background.species, [random_codes(random, 3, 20, gaps=0)])
    tile = Tile(alignments, background, np.arange(20) >= 10)
    (found,) = Finder(background, [random_motif(random, background, 4, 0)], [-np.inf], False).find(
        tile
    )
    assert found.starts.tolist() == list(range(10, 17))
    assert tile.window_count(4) == 7
