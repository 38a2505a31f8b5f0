import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from tiny import FIVE, random_background

from phylomotif.plots.ages import draw_ages
from phylomotif.plots.canvas import BASE_COLOURS
from phylomotif.plots.logos import draw_letters, draw_logo
from phylomotif.plots.positions import expected_shares


def boxes(axes):
    """Where each base's letters stand: the middle of their positions, their foot and their top."""
    found = {}
    for patch in axes.patches:
        box = patch.get_path().get_extents()
        base = "ACGT"[BASE_COLOURS.index(to_hex(patch.get_facecolor()).upper())]
        found[base] = pytest.approx(((box.x0 + box.x1) / 2, box.y0, box.y1), abs=0.05)
    return found


def test_letters_are_as_tall_as_their_information():
    axes = Figure().subplots()
    draw_logo(axes, np.array([[0, 0, 1, 0], [0.25] * 4, [0.75, 0, 0, 0.25]]))
    assert boxes(axes) == {"G": (1, 0, 2), "T": (3, 0, 0.297), "A": (3, 0.297, 1.189)}


def test_a_difference_logo_hangs_losses_below_the_line():
    axes = Figure().subplots()
    draw_letters(axes, np.array([[0.5, -0.2, -0.3, 0]]))
    assert boxes(axes) == {"A": (1, 0, 0.5), "C": (1, -0.2, 0), "G": (1, -0.5, -0.2)}


def test_each_age_stands_beside_the_last_species_of_its_clade():
    axes = Figure().subplots()
    draw_ages(axes, random_background(np.random.default_rng(1), "turnover", 0, FIVE), [0] + [2] * 3)
    rows = [[t.get_text() for t in axes.texts if t.get_position()[1] == row] for row in range(5)]
    assert rows == [["a", "1 (25%)"], ["d", "0 (0%)"], ["b"], ["c"], ["e", "3 (75%)"]]


def test_the_line_for_random_placing_equals_a_count_of_windows():
    spans, edges = np.array([[-5, 4], [0, 19]]), np.array([-10.5, -0.5, 2.5, 30.5])
    counted = [
        np.histogram(range(low, high + 1), edges)[0] / (high - low + 1) for low, high in spans
    ]
    assert expected_shares(spans, edges) == pytest.approx(np.mean(counted, axis=0))
