"""One discovered motif's figures. One that would say nothing about this run is left out."""

from itertools import compress

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.analysis.dependencies import site_profiles
from phylomotif.analysis.species import species_difference, species_matrix
from phylomotif.arrays import Bytes, Ints
from phylomotif.model.matching import laid_out
from phylomotif.model.parameters import Background, Motif
from phylomotif.plots.ages import ages_figure
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.logos import aligned_logos_figure, logo_figure
from phylomotif.plots.positions import positions_figure
from phylomotif.plots.profiles import Profile, profile_figure
from phylomotif.plots.species import SpeciesLogo, species_figure
from phylomotif.plots.style import shortened
from phylomotif.report.holders import Holders
from phylomotif.report.page import Page, Picture
from phylomotif.results.discovery import BEST_SITES, SIGNIFICANCE_LEVEL, Discovery, Site
from phylomotif.statistics.multiple import holm

_MOST_ALIGNED_SPECIES = 12
_MOST_SPECIES_LOGOS = 8
_FEWEST_SITES = 10  # for a histogram, a profile or a species' logo to mean anything


def motif_figures(
    page: Page, discovery: Discovery, motif: Motif, holders: Holders
) -> dict[str, Picture | None]:
    """All but its logo."""
    background = discovery.model.background
    sites = [site for site, _ in discovery.sites_of(motif.name)]
    codes = discovery.site_codes(motif.name)
    return {
        "reverse_logo": page.add(motif.name, "logo-reverse", logo_figure(motif.matrix[::-1, ::-1])),
        "alignments": _alignments(page, discovery, motif, sites, codes),
        "ages": _ages(page, background, motif, [site.age for site in sites]),
        "positions": _positions(page, holders, motif) if len(sites) >= _FEWEST_SITES else None,
        "profile": _profile(page, background, motif, codes),
        "species_logos": _species_logos(page, background, motif, codes),
        "known": _known(page, discovery, motif),
    }


def profiles_above_chance(codes: Bytes) -> list[Profile]:
    """The dependencies in the reference's sites, if there are enough of them to tell."""
    return [
        Profile(
            profile.order,
            np.maximum(profile.bits - profile.chance_bits, 0),
            profile.adjusted_p_values < SIGNIFICANCE_LEVEL,
        )
        for profile in (site_profiles(codes) if len(codes) >= _FEWEST_SITES else ())
        if profile.order < codes.shape[2]
    ]


def _ages(page: Page, background: Background, motif: Motif, ages: list[int]) -> Picture | None:
    if not ages or len(background.age_nodes) == 1:
        return None
    return page.add(motif.name, "ages", ages_figure(background, ages))


def _positions(page: Page, holders: Holders, motif: Motif) -> Picture | None:
    histogram = holders.histogram(motif.name)
    return page.add(motif.name, "positions", positions_figure(histogram)) if histogram else None


def _profile(page: Page, background: Background, motif: Motif, codes: Bytes) -> Picture | None:
    profiles, has_rates = profiles_above_chance(codes), len(background.age_nodes) > 1
    if not (profiles or has_rates):
        return None
    figure = profile_figure(motif.matrix, profiles, motif.rates if has_rates else None)
    return page.add(motif.name, "profile", figure, has_profiles=bool(profiles), has_rates=has_rates)


def _species_logos(
    page: Page, background: Background, motif: Motif, codes: Bytes
) -> Picture | None:
    names, sites = background.species, (codes != MISSING).any(axis=2).sum(axis=0)
    shown = _near_to_far(background, sites, _MOST_SPECIES_LOGOS)
    pairs = {names[r]: species_difference(codes, r) for r in shown[1:] if sites[r] >= _FEWEST_SITES}
    if not pairs:
        return None
    differs = holm(np.array([pair.p_value for pair in pairs.values()])) < SIGNIFICANCE_LEVEL
    differing = list(compress(pairs, differs))
    logos = [SpeciesLogo(names[0], f"{sites[0]:,} sites", species_matrix(codes, 0))]
    for name, pair in pairs.items():
        marked = (name in differing) & (pair.adjusted_p_values < SIGNIFICANCE_LEVEL)
        logos.append(SpeciesLogo(name, f"{pair.sites:,} sites", pair.second, pair.heights, marked))
    figure = species_figure(logos)
    return page.add(motif.name, "species", figure, differing=differing, shown=len(logos))


def _alignments(
    page: Page, discovery: Discovery, motif: Motif, sites: list[Site], codes: Bytes
) -> Picture | None:
    background = discovery.model.background
    if not sites or len(background.species) == 1:
        return None
    coverage = (codes[:BEST_SITES] != MISSING).sum(axis=(0, 2))
    shown = _near_to_far(background, coverage, _MOST_ALIGNED_SPECIES)
    aligned = [site.rows.split(",") for site in discovery.aligned_sites if site.motif == motif.name]
    blocks = [
        SiteBlock(f"{rank}. {site.region}", [rows[row] for row in shown])
        for rank, (site, rows) in enumerate(zip(sites[:BEST_SITES], aligned, strict=False), 1)
    ]
    figure = alignments_figure([background.species[row] for row in shown], blocks)
    return page.add(motif.name, "sites", figure, shown=len(shown))


def _known(page: Page, discovery: Discovery, motif: Motif) -> Picture | None:
    """The motif above the known ones that it matches."""
    pairs = zip(discovery.matches, discovery.matched, strict=True)
    own = [(match, other.matrix) for match, other in pairs if match.motif == motif.name]
    if not own:
        return None
    left = min(0, *(match.offset for match, _ in own))
    right = max(motif.width, *(match.offset + len(other) for match, other in own))
    ours = np.pad(motif.matrix, ((-left, right - motif.width), (0, 0)), constant_values=0.25)
    matrices, titles = [ours], [shortened(motif.name, 40)]
    for match, other in own:
        matrices.append(laid_out(ours, other, match.offset - left, match.strand == "-")[1])
        name = shortened(f"{match.name} {match.known}", 30) + ", reversed" * (match.strand == "-")
        titles.append(name)
    return page.add(motif.name, "known", aligned_logos_figure(matrices, titles))


def _near_to_far(background: Background, coverage: Ints, most: int) -> list[int]:
    """Rows of species, by distance from the reference.

    Of too many, the best covered of each stretch of that order stands for the stretch.
    """
    species = background.species
    others = np.array(list(map(species.index, background.topology.nearest(species[0])[1:])), int)
    if len(others) >= most:
        others = others[coverage[others] > 0]
    stretches = np.array_split(others, most - 1)
    return [0, *(int(rows[coverage[rows].argmax()]) for rows in stretches if len(rows))]
