"""One motif's part of the page. A figure that would say nothing about this run is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.analysis.dependencies import site_profiles
from phylomotif.analysis.species import species_difference, species_matrix
from phylomotif.arrays import Bytes, Ints
from phylomotif.model.parameters import Background, Motif
from phylomotif.plots.ages import ages_figure, ages_plot
from phylomotif.plots.alignments import SiteBlock, alignments_figure
from phylomotif.plots.logos import logo_figure
from phylomotif.plots.positions import positions_figure, positions_plot
from phylomotif.plots.profiles import Profile, profile_figure
from phylomotif.plots.species import SpeciesLogo, species_figure
from phylomotif.report.page import Page, Picture
from phylomotif.results.discovery import (
    BEST_SITES,
    SIGNIFICANCE_LEVEL,
    Discovery,
    MotifRow,
    Placement,
    Site,
)
from phylomotif.statistics.multiple import holm

_MOST_ALIGNED_SPECIES = 12
_MOST_SPECIES_LOGOS = 8
_FEWEST_SITES = 10  # for a histogram, a profile or a species' logo to mean anything


@dataclass
class MotifSection:
    row: MotifRow
    logo: Picture
    reverse_logo: Picture
    best_sites: Sequence[tuple[Site, Placement]]
    ages: Picture | None = None
    positions: Picture | None = None
    has_summits: bool = False
    median_distance: float = 0
    profile: Picture | None = None
    has_profiles: bool = False
    has_rates: bool = False
    species_logos: Picture | None = None
    species_drawn: int = 0
    differing_species: list[str] = field(default_factory=list)
    alignments: Picture | None = None
    species_aligned: int = 0


def motif_section(page: Page, discovery: Discovery, index: int) -> MotifSection:
    background, motif = discovery.model.background, discovery.model.motifs[index]
    sites = discovery.sites_of(motif.name)
    codes = discovery.site_codes(motif.name)
    section = MotifSection(
        discovery.motifs[index],
        page.add(motif.name, "logo", logo_figure(motif.matrix)),
        page.add(motif.name, "logo-reverse", logo_figure(motif.matrix[::-1, ::-1])),
        sites[:BEST_SITES],
    )
    if sites and len(background.species) > 1:
        _add_alignments(section, page, discovery, codes)
    if sites and len(background.age_nodes) > 1:
        figure = ages_figure(ages_plot(background, [site.age for site, _ in sites]))
        section.ages = page.add(motif.name, "ages", figure)
    if len(sites) >= _FEWEST_SITES:
        distances = np.array([place.summit_distance for _, place in sites])
        section.has_summits = discovery.has_summits
        section.median_distance = float(np.median(np.abs(distances)))
        spans = discovery.summit_spans(motif.width)
        figure = positions_figure(positions_plot(distances, spans, section.has_summits))
        section.positions = page.add(motif.name, "positions", figure)
    _add_profile(section, page, background, motif, codes)
    _add_species_logos(section, page, background, motif, codes)
    return section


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


def _add_profile(
    section: MotifSection, page: Page, background: Background, motif: Motif, codes: Bytes
) -> None:
    profiles = profiles_above_chance(codes)
    section.has_profiles, section.has_rates = bool(profiles), len(background.age_nodes) > 1
    if section.has_profiles or section.has_rates:
        figure = profile_figure(motif.matrix, profiles, motif.rates if section.has_rates else None)
        section.profile = page.add(motif.name, "profile", figure)


def _add_species_logos(
    section: MotifSection, page: Page, background: Background, motif: Motif, codes: Bytes
) -> None:
    sites = (codes != MISSING).any(axis=2).sum(axis=0)
    shown = near_to_far(background, sites, _MOST_SPECIES_LOGOS)
    differences = {r: species_difference(codes, r) for r in shown[1:] if sites[r] >= _FEWEST_SITES}
    if not differences:
        return
    p_values = holm(np.array([difference.p_value for difference in differences.values()]))
    logos = [SpeciesLogo(background.species[0], f"{sites[0]:,} sites", species_matrix(codes, 0))]
    for (row, difference), p_value in zip(differences.items(), p_values, strict=True):
        differs = p_value < SIGNIFICANCE_LEVEL
        marked = differs & (difference.adjusted_p_values < SIGNIFICANCE_LEVEL)
        note = f"{difference.sites:,} sites"
        logos.append(
            SpeciesLogo(
                background.species[row], note, difference.second, difference.heights, marked
            )
        )
        section.differing_species += [background.species[row]] if differs else []
    section.species_logos = page.add(motif.name, "species", species_figure(logos))
    section.species_drawn = len(logos)


def _add_alignments(section: MotifSection, page: Page, discovery: Discovery, codes: Bytes) -> None:
    background, name = discovery.model.background, section.row.motif
    coverage = (codes[:BEST_SITES] != MISSING).sum(axis=(0, 2))
    shown = near_to_far(background, coverage, _MOST_ALIGNED_SPECIES)
    aligned = [site.rows.split(",") for site in discovery.aligned_sites if site.motif == name]
    blocks = [
        SiteBlock(f"{rank}. {site.region}", [rows[row] for row in shown])
        for rank, ((site, _), rows) in enumerate(zip(section.best_sites, aligned, strict=False), 1)
    ]
    figure = alignments_figure([background.species[row] for row in shown], blocks)
    section.alignments, section.species_aligned = page.add(name, "sites", figure), len(shown)


def near_to_far(background: Background, coverage: Ints, most: int) -> list[int]:
    """Rows of species, by distance from the reference.

    Of too many, the best covered of each stretch of that order stands for the stretch.
    """
    tree = background.topology
    row_of = {name: row for row, name in enumerate(background.species)}
    names = dict.fromkeys(
        name for node in tree.lineage(background.species[0]) for name in tree.clades[node]
    )
    others = np.array([row_of[name] for name in names][1:], int)
    if len(others) >= most:
        others = others[coverage[others] > 0]
    stretches = np.array_split(others, most - 1)
    return [0, *(int(rows[coverage[rows].argmax()]) for rows in stretches if len(rows))]
