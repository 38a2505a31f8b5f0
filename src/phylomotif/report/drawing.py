"""A discovery as Python users get it: able to draw itself. Matplotlib loads only to draw."""

from typing import TYPE_CHECKING

import numpy as np

from phylomotif.errors import PhylomotifError, listing
from phylomotif.model.parameters import Motif
from phylomotif.results.discovery import Discovery

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class DiscoveryResult(Discovery):
    """The fitted model, and each table of `discover` as a tuple of named rows.

    The `draw` methods draw on the given matplotlib axes, or on new ones, and return them.
    They take a motif by its name or its index; the default is the best.
    """

    def __repr__(self) -> str:
        rows = (
            f"{r.motif} {r.consensus} ({r.sites} sites, p={r.p_value:.2g})" for r in self.motifs
        )
        return f"<discovery of {'; '.join(rows)}>"

    def _repr_html_(self) -> str:
        """Jupyter shows this: each motif's logo, significance and sites."""
        from phylomotif.report.discovery import notebook_summary

        return notebook_summary(self)

    def motif(self, which: int | str = 0) -> Motif:
        for index, motif in enumerate(self.model.motifs):
            if which in (index, motif.name):
                return motif
        names = listing(row.motif for row in self.motifs)
        raise PhylomotifError(f"there is no motif {which!r}", f"Give {names}, or an index from 0.")

    def draw_logo(
        self, ax: "Axes | None" = None, motif: int | str = 0, *, reverse: bool = False
    ) -> "Axes":
        from phylomotif.plots.logos import draw_logo, logo_width

        matrix = self.motif(motif).matrix
        ax = ax or _new_axes(logo_width(len(matrix)) + 0.6, 1.5)
        draw_logo(ax, matrix[::-1, ::-1] if reverse else matrix)
        return ax

    def draw_dependencies(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import draw_profiles
        from phylomotif.report.motif import profiles_above_chance

        profiles = profiles_above_chance(self.site_codes(self.motif(motif).name))
        if not profiles:
            raise PhylomotifError("the motif has too few sites or positions to show dependencies")
        ax = ax or _new_axes(5.5, 1.8)
        draw_profiles(ax, profiles)
        return ax

    def draw_rates(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import draw_rates

        ax = ax or _new_axes(5.5, 1.5)
        draw_rates(ax, self.motif(motif).rates)
        return ax

    def draw_ages(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.ages import draw_ages

        ages = [site.age for site, _ in self.sites_of(self.motif(motif).name)]
        ax = ax or _new_axes(5.5, 3)
        draw_ages(ax, self.model.background, ages)
        return ax

    def draw_positions(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.positions import draw_positions

        chosen = self.motif(motif)
        distances = np.array([place.summit_distance for _, place in self.sites_of(chosen.name)])
        if not len(distances):
            raise PhylomotifError("the motif has no sites")
        ax = ax or _new_axes(5.5, 2.5)
        draw_positions(ax, distances, self.summit_spans(chosen.width), self.has_summits)
        return ax


def _new_axes(width: float, height: float) -> "Axes":
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
