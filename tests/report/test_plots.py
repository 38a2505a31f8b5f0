import io
import shutil

import numpy as np
import pypdfium2
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from PIL import Image as Pillow
from playwright.sync_api import sync_playwright
from tiny import FIVE, random_background

from phylomotif.plots import figure as sheets
from phylomotif.plots.ages import ages_plot
from phylomotif.plots.logos import logo_plot, position_axis, stacked_letters
from phylomotif.plots.marks import BASE_COLOURS, BLUE, Area, Axis, Image, Line, Plot, Text, xy
from phylomotif.plots.on_axes import draw_on
from phylomotif.plots.pdf import as_pdf
from phylomotif.plots.positions import expected_shares
from phylomotif.plots.profiles import Profile, dependencies_plot
from phylomotif.plots.svg import as_svg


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
    draw_on(axes, logo_plot(np.array([[0, 0, 1, 0], [0.25] * 4, [0.75, 0, 0, 0.25]])))
    assert boxes(axes) == {"G": (1, 0, 2), "T": (3, 0, 0.297), "A": (3, 0.297, 1.189)}


def test_a_difference_logo_hangs_losses_below_the_line():
    axes = Figure().subplots()
    letters = stacked_letters(np.array([[0.5, -0.2, -0.3, 0]]))
    draw_on(axes, Plot(position_axis(1), Axis(-1, 1), letters))
    assert boxes(axes) == {"A": (1, 0, 0.5), "C": (1, -0.2, 0), "G": (1, -0.5, -0.2)}


def test_each_age_stands_beside_the_last_species_of_its_clade():
    axes = Figure().subplots()
    background = random_background(np.random.default_rng(1), "turnover", 0, FIVE)
    draw_on(axes, ages_plot(background, [0] + [2] * 3))
    rows = [[t.get_text() for t in axes.texts if t.get_position()[1] == row] for row in range(5)]
    assert rows == [["a", "1 (25%)"], ["d", "0 (0%)"], ["b"], ["c"], ["e", "3 (75%)"]]


def test_a_legend_leaves_the_axes_their_room():
    figure = Figure((5, 2), layout="constrained")
    profile = Profile(1, np.array([np.nan, 0.5, 0.1]), np.zeros(3, bool))
    axes = draw_on(figure.subplots(), dependencies_plot([profile]))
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


@pytest.mark.parametrize(
    ("start", "end", "labels"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"),
        (-75.25, 80, "−50 0 50"),
        (0.948, 0.972, "0.950 0.955 0.960 0.965 0.970"),
        (-7900, -4400, "−7000 −6000 −5000"),
    ],
)
def test_ticks_are_round_and_say_where_they_stand(start, end, labels):
    ticks = Axis.numbered(start, end, "").ticks
    assert " ".join(ticks.values()) == labels
    assert [*ticks] == pytest.approx([float(text.replace("−", "-")) for text in labels.split()])


def from_pdf(figure):
    return np.array(pypdfium2.PdfDocument(as_pdf(figure))[0].render(4 / 3).to_pil().convert("RGB"))


def from_svg(figure):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content(as_svg(figure).decode())
        return np.array(Pillow.open(io.BytesIO(page.locator("svg").screenshot())).convert("RGB"))


@pytest.mark.parametrize("rendered", [from_pdf, from_svg])
def test_other_programs_show_each_mark_where_it_belongs(rendered):
    marks = [
        Area.boxes(0, 0, 2, 2)._replace(colour=BLUE),
        Area.boxes(8, 0, 2, 2)._replace(colour="#000000", opacity=0.5),
        Line(xy([0, 3, np.nan, 7, 10], 9), "#FF0000", 6),
        Line(xy(5, 1), "#00FF00", 0, marker="o", size=16),
        Image(xy([0, 2], [6, 4]), np.array([[(255, 0, 255)], [(0, 255, 255)]], np.uint8)),
        Text((9, 5), "█", 1, 30, "#0000FF"),
    ]
    figure = sheets.Figure().plot(Plot(Axis(0, 10), Axis(0, 10), marks), 0, 0, 100, 100)
    pixels, (left, top, _, _) = rendered(figure), figure.frame()
    colours = {
        (1, 1): (0, 114, 178), (9, 1): (128, 128, 128), (1, 9): (255, 0, 0), (5, 1): (0, 255, 0),
        (1, 5.5): (255, 0, 255), (1, 4.5): (0, 255, 255), (8, 5): (0, 0, 255),
        (5, 9): (255, 255, 255), (9.5, 5): (255, 255, 255),
    }  # fmt: skip
    for (x, y), colour in colours.items():
        seen = pixels[int((100 - 10 * y - top) * 4 / 3), int((10 * x - left) * 4 / 3)]
        assert seen.tolist() == pytest.approx(colour, abs=2), (x, y)
