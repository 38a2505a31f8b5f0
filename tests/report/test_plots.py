import numpy as np
import pypdfium2
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from tiny import FIVE, random_background

from phylomotif.plots.ages import draw_ages
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.logos import draw_letters, draw_logo
from phylomotif.plots.positions import Histogram, expected_shares
from phylomotif.plots.profiles import Profile, draw_dependencies
from phylomotif.plots.style import BASE_COLOURS, as_files, report_style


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
    background = random_background(np.random.default_rng(1), "turnover", 0, FIVE)
    draw_ages(axes, background, [0] + [2] * 3)
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names == list("adbce")
    counts = {names[int(text.xy[1])]: text.get_text() for text in axes.texts}
    assert counts == {"a": "1 (25%)", "d": "0 (0%)", "e": "3 (75%)"}


def test_a_legend_leaves_the_axes_their_room():
    figure = Figure((5, 2), layout="constrained")
    profile = Profile(1, np.array([np.nan, 0.5, 0.1]), np.zeros(3, bool))
    draw_dependencies(axes := figure.subplots(), [profile])
    figure.draw_without_rendering()
    assert min(axes.get_position().size) > 0.6
    names = [text.get_text() for text in axes.get_legend().texts]
    assert names == ["with the base before", "significant"]


def test_the_line_for_random_placing_equals_a_count_of_windows():
    spans, edges = np.array([[-5, 4], [0, 19]]), np.array([-10.5, -0.5, 2.5, 30.5])
    counted = [
        np.histogram(range(low, high + 1), edges)[0] / (high - low + 1) for low, high in spans
    ]
    assert expected_shares(spans, edges) == pytest.approx(np.mean(counted, axis=0))


@pytest.mark.parametrize("span", [(-70, 70), (-495.5, -4.5), (0, 0), (-3, 4000)])
def test_a_histogram_holds_every_site_and_no_room_that_no_site_could_take(span):
    distances = np.array([*span] * 20, float)
    edges, found, expected, *_ = Histogram.of(distances, np.array([span], float), "")
    assert (found.sum(), found[0] > 0, found[-1] > 0) == (40, True, True)
    assert expected.sum() == pytest.approx(40, rel=0.3 if span == (0, 0) else 0.01)
    assert len(set(np.diff(edges))) == 1


def test_another_program_shows_the_same_bases_coloured_and_the_others_white():
    with report_style():
        pdf = as_files(alignments_figure(["a", "b"], [SiteBlock("", ["AACT", "ATCG"])])).pdf
    pixels = np.array(pypdfium2.PdfDocument(pdf)[0].render(6).to_pil().convert("RGB"), int)
    halves = [(np.frombuffer(bytes.fromhex(c[1:]), np.uint8) / 2 + 127.5) for c in BASE_COLOURS]
    areas = np.array([(abs(pixels - half).max(axis=2) < 3).sum() for half in halves])
    assert np.rint(2 * areas / areas[1]).tolist() == [3, 2, 0, 1]
