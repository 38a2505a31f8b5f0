"""The tables of `compare`: one run's motifs between species, or two runs' motifs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING, consensus
from phylomotif.analysis.dependencies import DependencyProfile, site_profiles
from phylomotif.analysis.species import (
    SpeciesDifference,
    difference_heights,
    divergences,
    species_difference,
    species_matrix,
)
from phylomotif.arrays import Floats
from phylomotif.model.information import profile_points
from phylomotif.model.matching import ColumnNull, laid_out
from phylomotif.model.matrices import KnownMotif, similarity
from phylomotif.parallel import Progress, Workers
from phylomotif.results.discovery import Discovery
from phylomotif.statistics.multiple import holm

FITTED_MODEL = "(model)"


class SpeciesPairRow(NamedTuple):
    motif: str
    first: str
    second: str
    sites: int  # that both have
    divergence: float  # Jensen-Shannon, in bits, summed over the positions
    p_value: float  # for a difference at any position
    adjusted_p_value: float  # for the number of this motif's pairs


class MatchRow(NamedTuple):
    first: str
    second: str  # the other run's closest motif
    similarity: float  # a correlation; 1 is the same motif
    offset: int  # where the second starts within the first
    strand: str  # "-" if the second matches as its reverse complement
    divergence: float
    first_consensus: str
    second_consensus: str  # on that strand
    p_value: float  # that a motif of the second set's columns is as near by chance


class DifferenceRow(NamedTuple):
    """A column of a difference logo. A letter is positive if it is commoner in the second."""

    motif: str
    first: str
    second: str
    position: int  # from 1
    divergence: float
    height_a: float
    height_c: float
    height_g: float
    height_t: float
    p_value: float | None = None
    adjusted_p_value: float | None = None  # for the number of positions


class SiteProfileRow(NamedTuple):
    motif: str
    species: str  # or FITTED_MODEL, for the profile of the fitted motif itself
    order: int
    position: int  # from 1
    bits: float
    chance_bits: float | None = None
    p_value: float | None = None
    adjusted_p_value: float | None = None  # for the number of positions


class SpeciesComparison(NamedTuple):
    motifs: tuple[KnownMotif, ...]  # one for each motif and species that has sites
    pairs: tuple[SpeciesPairRow, ...]
    differences: tuple[DifferenceRow, ...]
    profiles: tuple[SiteProfileRow, ...]


class MotifComparison(NamedTuple):
    matches: tuple[MatchRow, ...]
    differences: tuple[DifferenceRow, ...]
    matrices: tuple[tuple[Floats, Floats], ...]  # each match, laid out over the same positions


def compare_species(
    discovery: Discovery, all_pairs: bool, seed: int, workers: Workers, progress: Progress
) -> SpeciesComparison:
    """Each species against the reference or, with `all_pairs`, against every other."""
    species = discovery.model.background.species
    motifs: list[KnownMotif] = []
    pairs: list[SpeciesPairRow] = []
    differences: list[DifferenceRow] = []
    profiles: list[SiteProfileRow] = []
    for motif in discovery.model.motifs:
        name, sites = motif.name, discovery.site_codes(motif.name)
        counts = (sites != MISSING).any(axis=2).sum(axis=0)
        rows = np.flatnonzero(counts).tolist()
        motifs += (
            KnownMotif(f"{name}.{species[r]}", species[r], species_matrix(sites, r), int(counts[r]))
            for r in rows
        )
        profiles += (SiteProfileRow(name, FITTED_MODEL, *point) for point in profile_points(motif))
        counted = partial(site_profiles, sites, seed=seed)
        for row, own in zip(rows, workers.map(counted, rows), strict=True):
            progress(f"Comparing the species in {name}", row + 1, len(species))
            profiles += _profile_rows(name, species[row], own)
        tested = {
            (species[first], species[second]): species_difference(sites, second, first)
            for first, second in combinations(rows, 2)
            if all_pairs or first == 0
        }
        adjusted = holm(np.array([difference.p_value for difference in tested.values()])).tolist()
        for (names, pair), p_value in zip(tested.items(), adjusted, strict=True):
            bits = float(divergences(pair.first, pair.second).sum())
            pairs.append(SpeciesPairRow(name, *names, pair.sites, bits, pair.p_value, p_value))
            differences += _tested(_difference_rows(name, *names, pair.first, pair.second), pair)
    return SpeciesComparison(tuple(motifs), tuple(pairs), tuple(differences), tuple(profiles))


def compare_motifs(first: Sequence[KnownMotif], second: Sequence[KnownMotif]) -> MotifComparison:
    """Each motif of the first set against its closest in the second, at any shift and strand.

    Past its own ends a motif counts as flat.
    """
    matches, differences, matrices = [], [], []
    null = ColumnNull([other.matrix for other in second])
    for motif in first:
        (score, offset, is_reversed), other = max(
            ((similarity(motif.matrix, other.matrix), other) for other in second),
            key=lambda candidate: candidate[0][0],
        )
        turned = other.matrix[::-1, ::-1] if is_reversed else other.matrix
        laid = laid_out(motif.matrix, other.matrix, offset, is_reversed)
        p_value = null.p_value(motif.matrix, other.matrix, offset, is_reversed)
        names = motif.identifier, other.identifier
        divergence = float(divergences(*laid).sum())
        letters = consensus(motif.matrix), consensus(turned)
        matches.append(
            MatchRow(*names, score, offset, "+-"[is_reversed], divergence, *letters, p_value)
        )
        rows = _difference_rows(names[0], *names, *laid)
        differences += [row._replace(position=row.position + min(offset, 0)) for row in rows]
        matrices.append((laid[0], laid[1]))
    return MotifComparison(tuple(matches), tuple(differences), tuple(matrices))


def _profile_rows(
    motif: str, species: str, profiles: Sequence[DependencyProfile]
) -> Iterator[SiteProfileRow]:
    for profile in profiles:
        columns = np.column_stack([*profile[1:], profile.adjusted_p_values])
        for position, values in enumerate(columns.tolist(), 1):
            if not np.isnan(values[0]):
                yield SiteProfileRow(motif, species, profile.order, position, *values)


def _tested(rows: Iterator[DifferenceRow], pair: SpeciesDifference) -> Iterator[DifferenceRow]:
    for row, p, adjusted in zip(rows, pair.p_values, pair.adjusted_p_values.tolist(), strict=True):
        yield row if np.isnan(p) else row._replace(p_value=float(p), adjusted_p_value=adjusted)


def _difference_rows(
    motif: str, first: str, second: str, ours: Floats, theirs: Floats
) -> Iterator[DifferenceRow]:
    columns = np.column_stack([divergences(ours, theirs), difference_heights(ours, theirs)])
    for position, values in enumerate(columns.tolist(), 1):
        yield DifferenceRow(motif, first, second, position, *values)
