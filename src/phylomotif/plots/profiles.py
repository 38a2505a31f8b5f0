"""A logo with what else is known of each position below it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from phylomotif.arrays import Bools, Floats
from phylomotif.plots.logos import HEIGHT, draw_logo, logo_width, mark_positions, without_positions
from phylomotif.plots.style import BLUE, GREY, INK, VERMILION, WHITE, legend_above, panels

_PANEL, _GAP = 54, 25


class Profile(NamedTuple):
    order: int
    bits: Floats  # [position] mutual information; NaN where it is not defined
    significant: Bools  # [position]


def profile_figure(matrix: Floats, profiles: Sequence[Profile], rates: Floats | None) -> Figure:
    heights = [HEIGHT] + [_PANEL] * (bool(profiles) + (rates is not None))
    figure, rows = panels([max(logo_width(len(matrix)), 250)], heights, down=_GAP)
    draw_logo(rows[0], matrix)
    if profiles:
        draw_dependencies(rows[1], profiles)
    if rates is not None:
        draw_rates(rows[-1], rates)
    for axes in rows[:-1]:
        without_positions(axes)
    return figure


def draw_dependencies(axes: Axes, profiles: Sequence[Profile]) -> None:
    """Mutual information by position; a marker is filled where it is significant."""
    keys = [Line2D([], [], ls="", marker="o", ms=5, color=INK, label="significant")]
    for order, bits, significant in reversed(profiles):
        # The two often coincide, so the first order is smaller and lies on top.
        colour, marker, size = (BLUE, "o", 3.6) if order == 1 else (VERMILION, "s", 5.6)
        look: dict[str, Any] = {"color": colour, "marker": marker, "ms": size, "clip_on": False}
        name = "with the base before" if order == 1 else f"with the {order} before"
        positions = np.arange(1, len(bits) + 1)
        keys[:0] = axes.plot(positions, bits, lw=1, mfc=WHITE, label=name, **look)
        axes.plot(positions[significant], bits[significant], ls="", in_layout=False, **look)
    highest = max(np.nan_to_num(profile.bits).max() for profile in profiles)
    axes.set(ylim=(0, max(1.15 * highest, 0.1)), ylabel="MI (bits)")
    axes.yaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    mark_positions(axes, len(profiles[0].bits))
    legend_above(axes, keys)


def draw_rates(axes: Axes, rates: Floats) -> None:
    """Each position's rate multiplier, as a bar that goes up or down from 1."""
    logs = np.log2(np.clip(rates, 1 / 64, 64))
    axes.bar(np.arange(1, len(rates) + 1), logs, 0.7, color=np.where(logs < 0, BLUE, GREY))
    axes.axhline(0, color=INK, lw=0.6)
    reach = max(int(np.ceil(np.abs(logs).max())), 1)
    axes.set_yticks([-reach, 0, reach], [f"1/{2**reach}", "1", f"{2**reach}"])
    axes.set(ylim=(-reach, reach), ylabel="Rate")
    mark_positions(axes, len(rates))
