"""Results as Python users get them: able to draw themselves. Matplotlib loads only to draw.

The `draw` methods draw on the given matplotlib axes, in the user's own style, or on new ones, and
return them. They take a motif by its name or its index; the default is the first.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from phylomotif.arrays import Floats
from phylomotif.errors import PhylomotifError, listing
from phylomotif.model.parameters import Motif
from phylomotif.report.history_figures import branches_of, calls_of
from phylomotif.results.discovery import Discovery
from phylomotif.results.enrichment import Enrichment
from phylomotif.results.footprints import Footprinting
from phylomotif.results.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class DiscoveryResult(Discovery):
    """The fitted model, and each table of `discover` as a tuple of named rows.

    The `draw` methods take matplotlib axes, or make some, and a motif's name or index.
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
        return self.model.motifs[_index(which, [(m.name, "") for m in self.model.motifs])]

    def draw_logo(
        self, ax: "Axes | None" = None, motif: int | str = 0, *, reverse: bool = False
    ) -> "Axes":
        return _logo(ax, self.motif(motif).matrix, reverse)

    def draw_dependencies(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import draw_dependencies
        from phylomotif.report.motif import profiles_above_chance

        profiles = profiles_above_chance(self.site_codes(self.motif(motif).name))
        if not profiles:
            raise PhylomotifError("the motif has too few sites or positions to show dependencies")
        draw_dependencies(ax := ax or _new_axes(1.8), profiles)
        return ax

    def draw_rates(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.profiles import draw_rates

        rates = self.motif(motif).rates
        draw_rates(ax := ax or _new_axes(1.5), rates)
        return ax

    def draw_ages(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.ages import draw_ages

        ages = [site.age for site, _ in self.sites_of(self.motif(motif).name)]
        draw_ages(ax := ax or _new_axes(3), self.model.background, ages)
        return ax

    def draw_positions(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        return _positions(ax, self, self.motif(motif).name)


class EnrichmentResult(Enrichment):
    """Each table of `enrich` as a tuple of named rows.

    The `draw` methods take matplotlib axes, or make some, and a motif's identifier, name or index.
    """

    def draw_logo(
        self, ax: "Axes | None" = None, motif: int | str = 0, *, reverse: bool = False
    ) -> "Axes":
        return _logo(ax, self.matrices[_index(motif, self.motifs)].matrix, reverse)

    def draw_positions(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        row = self.motifs[_index(motif, self.motifs)]
        if not row.is_significant:
            raise PhylomotifError(f"{row.motif} is not significant, so its sites were not kept")
        return _positions(ax, self, row.motif)


class HistoryResult(History):
    """Each table of `history` as a tuple of named rows.

    The `draw` methods take matplotlib axes, or make some, and a motif's identifier, name or index.
    """

    def draw_logo(
        self, ax: "Axes | None" = None, motif: int | str = 0, *, reverse: bool = False
    ) -> "Axes":
        return _logo(ax, self.model.motifs[_index(motif, self.motifs)].matrix, reverse)

    def draw_branches(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.history import draw_branches

        background = self.model.background
        branches = branches_of(self, self.motifs[_index(motif, self.motifs)].motif)
        ax = ax or self._axes_for_tree()
        draw_branches(ax, background.topology, background.species[0], *branches)
        return ax

    def draw_presence(self, ax: "Axes | None" = None, motif: int | str = 0) -> "Axes":
        from phylomotif.plots.history import draw_presence

        background, row = self.model.background, self.motifs[_index(motif, self.motifs)]
        if not row.sites:
            raise PhylomotifError("the motif has no sites")
        ax = ax or self._axes_for_tree()
        draw_presence(ax, background.topology, background.species, calls_of(self, row.motif))
        return ax

    def _axes_for_tree(self) -> "Axes":
        return _new_axes(min(1 + 0.45 * len(self.model.background.species), 11), 7.5)


class FootprintResult(Footprinting):
    """Each table of `footprint` as a tuple of named rows, and each region's `conservation`."""

    def draw_locus(self, region: int | str = 0) -> "Figure":
        """The figure of the page, for a region by its name or index."""
        from phylomotif.plots.locus import locus_figure
        from phylomotif.plots.style import report_style
        from phylomotif.report.footprint import view_of

        with report_style():
            return locus_figure(view_of(self, region))


def _index(which: int | str, rows: Sequence[Sequence[object]]) -> int:
    """Each row starts with a motif's identifier and its name. Of one name, the first is taken."""
    for keys in (range(len(rows)), [row[0] for row in rows], [row[1] or None for row in rows]):
        if which in keys:
            return list(keys).index(which)
    names = listing(str(row[0]) for row in rows)
    raise PhylomotifError(f"there is no motif {which!r}", f"Give {names}, or an index from 0.")


def _logo(axes: "Axes | None", matrix: Floats, reverse: bool) -> "Axes":
    from phylomotif.plots.logos import draw_logo, logo_width

    axes = axes or _new_axes(1.6, logo_width(len(matrix)) / 72 + 0.6)
    draw_logo(axes, matrix[::-1, ::-1] if reverse else matrix)
    return axes


def _positions(axes: "Axes | None", result: Discovery | Enrichment, motif: str) -> "Axes":
    from phylomotif.plots.positions import draw_positions
    from phylomotif.report.holders import Holders

    if (histogram := Holders(result).histogram(motif)) is None:
        raise PhylomotifError("the motif has no sites")
    draw_positions(axes := axes or _new_axes(2.5), histogram)
    return axes


def _new_axes(height: float, width: float = 5.5) -> "Axes":
    """In inches."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained").add_subplot()
