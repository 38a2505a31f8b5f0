"""Signs in a discovery that its input is not what the user takes it for."""

import numpy as np

from phylomotif.alignment import PAST_THE_END
from phylomotif.errors import listing
from phylomotif.results.discovery import Discovery

_MANY_PEAKS = 200  # so many true peaks nearly always have a motif
_SATURATED = 0.8  # a branch's γ, which leaves hardly more alike than chance does
_IDENTICAL, _MANY_COLUMNS = 1e-4, 5_000  # the sum of all γ, and the columns to be sure of it


def hints(discovery: Discovery) -> list[str]:
    return [hint for hint in (_about_assembly(discovery), _about_tree(discovery)) if hint]


def _about_assembly(discovery: Discovery) -> str:
    remedy = "Check that the peaks and the genome are of the same assembly."
    if beyond := sum(region.reason == PAST_THE_END for region in discovery.regions):
        return f"Regions that lie past the end of their chromosome: {beyond:,}. {remedy}"
    placed = sum(region.chrom is not None for region in discovery.regions)
    is_of_peaks = discovery.has_summits or discovery.run.options.get("peaks")
    has_motif = any(row.is_significant for row in discovery.motifs)
    if is_of_peaks and placed >= _MANY_PEAKS and not has_motif and not discovery.by_condition:
        return f"So many peaks seldom lack a motif, unless they are in the wrong places. {remedy}"
    return ""


def _about_tree(discovery: Discovery) -> str:
    background = discovery.model.background
    if discovery.model.name not in ("turnover", "tree") or discovery.run.options.get("gamma"):
        return ""
    gammas, clades = background.gammas[:-1], background.topology.clades  # the root is last
    if len(saturated := np.flatnonzero(gammas > _SATURATED)):
        apart = dict.fromkeys(name for node in saturated for name in clades[node])
        return (
            f"The tree is implausible: it makes {listing(apart)} hardly more like the other "
            "species than chance would. Check that the rows are aligned orthologs."
        )
    columns = sum(region.length or 0 for region in discovery.regions)
    if len(background.species) > 1 and columns >= _MANY_COLUMNS and gammas.sum() < _IDENTICAL:
        return (
            "The tree is implausible: its species do not differ. "
            "Check that their rows are not copies of the reference."
        )
    return ""
