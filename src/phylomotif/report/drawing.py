"""A discovery as Python users get it: able to draw itself. Matplotlib loads only to draw."""

from typing import TYPE_CHECKING

import numpy as np

from phylomotif.errors import PhylomotifError, listing
from phylomotif.model.parameters import Motif
from phylomotif.results.discovery import Discovery

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from phylomotif.plots.marks import Plot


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
        from phylomotif.plots.logos import logo_plot, logo_width

        matrix = self.motif(motif).matrix
        plot = logo_plot(matrix[::-1, ::-1] if reverse else matrix)
        return _draw(plot, ax, 1.5, logo_width(len(matrix)) / 72 + 0.6)

    def draw_dependencies(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import dependencies_plot
        from phylomotif.report.motif import profiles_above_chance

        profiles = profiles_above_chance(self.site_codes(self.motif(motif).name))
        if not profiles:
            raise PhylomotifError("the motif has too few sites or positions to show dependencies")
        return _draw(dependencies_plot(profiles), ax, 1.8)

    def draw_rates(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import rates_plot

        return _draw(rates_plot(self.motif(motif).rates), ax, 1.5)

    def draw_ages(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.ages import ages_plot

        ages = [site.age for site, _ in self.sites_of(self.motif(motif).name)]
        return _draw(ages_plot(self.model.background, ages), ax, 3)

    def draw_positions(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.positions import positions_plot

        chosen = self.motif(motif)
        distances = np.array([place.summit_distance for _, place in self.sites_of(chosen.name)])
        if not len(distances):
            raise PhylomotifError("the motif has no sites")
        plot = positions_plot(distances, self.summit_spans(chosen.width), self.has_summits)
        return _draw(plot, ax, 2.5)


def _draw(plot: "Plot", axes: "Axes | None", height: float, width: float = 5.5) -> "Axes":
    """The size, in inches, is for new axes."""
    from phylomotif.plots.on_axes import draw_on

    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
    return draw_on(axes, plot)
