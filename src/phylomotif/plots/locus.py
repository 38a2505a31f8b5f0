"""One region along its coordinates: footprints, conservation, the species' bases and the genes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch, Patch
from matplotlib.ticker import MaxNLocator

from phylomotif.alignment import Locus
from phylomotif.alphabet import MISSING, encode
from phylomotif.arrays import Bytes, Floats
from phylomotif.plots.logos import draw_letters, letter_heights
from phylomotif.plots.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    WHITE,
    panels,
    shortened,
)
from phylomotif.plots.trees import MOST_NAMES, TreeLayout, draw_tree_beside
from phylomotif.results.footprints import MARGIN, Footprint, GeneSpan
from phylomotif.tree import Tree

LOGOS = 6  # so many footprints, the best, are drawn with theirs
_WIDTH, _LOGO_HEIGHT, _GENE_ROW = 560, 30, 17  # points
_NUMBERED, _MOST_GENES, _MOST_PIXELS = 20, 12, 2_000
_SAME, _OTHER = "#34495E", ORANGE


class LocusView(NamedTuple):
    locus: Locus
    footprints: Sequence[Footprint]  # the best first
    matrices: Mapping[str, Floats]
    conservation: Floats
    tree: Tree
    rows: Mapping[str, str]  # the reference first
    genes: Sequence[GeneSpan]

    def x(self, place: float) -> float:
        """The coordinate, counting from 1, of an edge between the region's bases."""
        _, start, end, strand = self.locus
        return (end - place if strand == "-" else start + place) + 0.5


def locus_figure(view: LocusView) -> Figure:
    """The region reads from left to right, so on the minus strand its coordinates fall."""
    lanes, length = _lanes(view), len(view.conservation)
    bases = min(12 * len(view.rows), 9 * MOST_NAMES)
    heights = [_LOGO_HEIGHT + 26, 20, 44, bases, 1 + _GENE_ROW * len(lanes)]
    figure, (logos, *tracks) = panels([_WIDTH], heights, down=7)
    margin = MARGIN * length * bool(lanes)
    for axes in tracks:
        axes.set(xlim=(view.x(-margin), view.x(length + margin)), xticks=[], yticks=[])
        axes.spines[:].set_visible(False)
    _draw_footprints(tracks[0], view)
    _draw_logos(logos, tracks[0], view)
    _draw_conservation(tracks[1], view)
    _draw_bases(tracks[2], view)
    _draw_genes(ruler := tracks[3], lanes)
    ruler.spines["bottom"].set_visible(True)
    ruler.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ruler.xaxis.set_major_formatter("{x:,.0f}")
    strand = ", minus strand" * (view.locus.strand == "-")
    ruler.set_xlabel(f"Position in {shortened(view.locus.chrom, 60)}{strand}", parse_math=False)
    keys = {"site of a motif": BLUE, "conserved block": GREY} if view.footprints else {}
    keys |= {"the reference's base": _SAME, "another base": _OTHER, "no base": WHITE}
    ruler.legend(
        handles=[Patch(fc=colour, ec=GREY, lw=0.4, label=name) for name, colour in keys.items()],
        loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4, ncols=5, frameon=False,
        handlelength=1.4, handletextpad=0.4, columnspacing=1.2,
    )  # fmt: skip
    return figure


def _label(axes: Axes, text: str) -> None:
    axes.set_ylabel(text, rotation=0, ha="right", va="center")


def _draw_footprints(axes: Axes, view: LocusView) -> None:
    spans = [(view.x(one.start), view.x(one.end) - view.x(one.start)) for one in view.footprints]
    colours = [BLUE if one.motif else GREY for one in view.footprints]
    if spans:
        axes.broken_barh(spans, (0.55, 0.45), facecolors=colours, ec=WHITE, lw=0.3)
    taken = [np.inf]
    room = 11 * abs(np.diff(axes.get_xlim())[0]) / _WIDTH  # a number's width
    for one in view.footprints[:_NUMBERED]:
        if np.abs((middle := view.x((one.start + one.end) / 2)) - np.array(taken)).min() > room:
            axes.text(middle, 0.45, str(one.rank), ha="center", va="top", size=7)
            taken.append(middle)
    axes.set_ylim(0, 1)
    _label(axes, "Footprints")


def _draw_logos(axes: Axes, track: Axes, view: LocusView) -> None:
    """Each as it reads along the region, in a slot of its own and with a line to its place."""
    axes.set_axis_off()
    best = sorted([one for one in view.footprints if one.motif][:LOGOS], key=lambda one: one.start)
    widths = np.array([one.end - one.start for one in best])
    letter = min(7 / _WIDTH, (1 - 0.025 * len(best)) / max(widths.sum(), 1))
    slots = letter * widths + (1 - letter * widths.sum()) / max(len(best), 1)
    height = _LOGO_HEIGHT / (_LOGO_HEIGHT + 26)
    for one, width, slot, end in zip(best, letter * widths, slots, slots.cumsum(), strict=True):
        matrix, middle = view.matrices[one.motif], end - slot / 2
        logo = axes.inset_axes((middle - width / 2, 0.3, width, height))
        draw_letters(logo, letter_heights(matrix[::-1, ::-1] if one.strand == "-" else matrix))
        logo.set(ylim=(0, 2), xticks=[], yticks=[], xlabel="")
        logo.spines[["left", "right", "top"]].set_visible(False)
        logo.spines["bottom"].set_color(PALE)
        title = shortened(one.name or one.motif, max(int(slot * _WIDTH / 5.5) - 3, 5))
        logo.set_title(f"{one.rank}  {title}", size=8, pad=3, parse_math=False)
        place = view.x((one.start + one.end) / 2), 1
        line = ConnectionPatch(
            (middle, 0.3), place, axes.transAxes, track.transData, color=GREY, lw=0.5
        )
        axes.figure.add_artist(line)


def _binned(values: Floats) -> Floats:
    """Means along the last axis, in so many bins as a figure can show."""
    length = values.shape[-1]
    edges = np.linspace(0, length, min(length, _MOST_PIXELS) + 1).astype(int)
    means: Floats = np.add.reduceat(values, edges[:-1], axis=-1, dtype=float) / np.diff(edges)
    return means


def _codes(row: str) -> Bytes:
    return encode(np.frombuffer(row.encode(), np.uint8))


def _draw_conservation(axes: Axes, view: LocusView) -> None:
    """Where only one species has a base there is only the prior, which would look conserved."""
    species = sum(_codes(row) != MISSING for row in view.rows.values())
    values = _binned(view.conservation * (species > 1))
    edges = np.linspace(view.x(0), view.x(len(view.conservation)), len(values) + 1)
    axes.fill_between(edges, np.append(values, 0), step="post", color=GREEN, lw=0)
    axes.set(ylim=(0, 1), yticks=[0, 1])
    axes.spines["left"].set_visible(True)
    _label(axes, "Conservation")


def _draw_bases(axes: Axes, view: LocusView) -> None:
    reference, limits = next(iter(view.rows)), axes.get_xlim()
    layout = TreeLayout(view.tree, reference, range(len(view.tree)))
    species = [view.tree.names[node] for node in layout.tips]
    codes = [_codes(view.rows[name]) for name in species]
    shares = [
        _binned(np.array([(row == codes[0]) & (row != MISSING), row != MISSING], np.float32))
        for row in codes
    ]
    same, known = np.transpose(shares, (1, 0, 2))
    colours = to_rgba_array([_SAME, _OTHER, WHITE])[:, :3]
    pixels = (np.dstack([same, known - same, 1 - known]) @ colours).clip(0, 1)
    extent = view.x(0), view.x(len(view.conservation)), len(species) - 0.5, -0.5
    axes.imshow(pixels, aspect="auto", interpolation="none", extent=extent)
    if len(species) <= MOST_NAMES // 2:
        axes.hlines(np.arange(len(species) - 1) + 0.5, *extent[:2], color=WHITE, lw=1.2)
    axes.set_xlim(limits)
    draw_tree_beside(axes, layout, [shortened(name, 22) for name in species])


def _lanes(view: LocusView) -> list[list[GeneSpan]]:
    """Genes that would cover each other, or each other's names, go in separate lanes."""
    lanes: list[list[GeneSpan]] = []
    room = len(view.conservation) / 8
    for gene in sorted(view.genes[:_MOST_GENES], key=lambda gene: gene.start):
        free = [lane for lane in lanes if lane[-1].end + room < gene.start]
        if not free:
            lanes.append([])
        (free or lanes[-1:])[0].append(gene)
    return lanes


def _draw_genes(axes: Axes, lanes: Sequence[Sequence[GeneSpan]]) -> None:
    left, right = axes.get_xlim()
    for y, lane in enumerate(lanes):
        for gene in lane:
            low, high = (
                max(gene.start + 0.5, min(left, right)),
                min(gene.end + 0.5, max(left, right)),
            )
            axes.plot([low, high], [y + 0.25] * 2, color=INK, lw=4, solid_capstyle="butt")
            name = shortened(gene.gene, 20)
            if gene.strand in ("+", "-"):
                name = f"{name} →" if (gene.strand == "+") == (left < right) else f"← {name}"
            along = ((low + high) / 2 - left) / (right - left)
            side = "left" if along < 0.08 else "right" if along > 0.92 else "center"
            x = {"left": left, "right": right}.get(side, (low + high) / 2)
            axes.text(x, y + 0.45, name, ha=side, style="italic", parse_math=False)
    axes.set(xlim=(left, right), ylim=(0, max(len(lanes), 1)))
    if lanes:
        _label(axes, "Genes")
