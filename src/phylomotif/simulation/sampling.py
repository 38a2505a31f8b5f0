"""Alignments drawn from a model, with the sites that were put in them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, decode
from phylomotif.arrays import Bools, Bytes, Floats, Ints, normalised
from phylomotif.errors import PhylomotifError
from phylomotif.model.parameters import POSITIONAL_SDS, Background, Motif
from phylomotif.simulation.evolution import Column, Evolution
from phylomotif.simulation.truth import Departures, TrueSite
from phylomotif.simulation.turnover import TurnoverPlanter, along

_LONGEST_TIME = 1e6  # stands for γ = 1, and still gives 0 at rate 0
_MEAN_DELETION = 8


class Sample(NamedTuple):
    alignments: Alignments
    sites: tuple[TrueSite, ...]


class _Planted(NamedTuple):
    starts: Ints  # [region]; past the end where there is no site
    is_reverse: Bools
    ages: Ints
    codes: Bytes  # [position, row, region], on the forward strand


def sample_alignments(
    background: Background,
    motif: Motif | None,
    regions: int,
    length: int,
    random: np.random.Generator,
    *,
    both_strands: bool = True,
    departures: Departures | None = None,
    prefix: str = "region",
) -> Sample:
    """Each region holds a site with the motif's site probability; without a motif none does."""
    departures = departures or Departures()
    kappa, beta, missing, gains, losses, _ = departures
    evolution = Evolution(background, kappa, random)
    shape = (len(background.gammas), regions)
    gammas = background.gammas[:, None] if beta is None else random.beta(beta[0], beta[1], shape)
    with np.errstate(divide="ignore"):
        times = np.broadcast_to(np.minimum(-np.log1p(-gammas), _LONGEST_TIME), shape)
    planted = None
    if motif is not None:
        planted = _plant(evolution, background, motif, times, length, both_strands, random)
    codes = _evolve_regions(evolution, background, times, length, planted)
    names = [f"{prefix}{index + 1}" for index in range(regions)]
    sites = tuple(_true_sites(background, planted, names, length)) if planted else ()
    if motif is not None and (gains or losses):
        planter = TurnoverPlanter(background, motif, departures, random)
        number_of = {name: number for number, name in enumerate(names)}
        sites = tuple(planter.plant(site, codes[:, :, number_of[site.region]]) for site in sites)
    if missing:
        codes[:, 1:][_lost(codes[:, 1:].shape, missing, random)] = MISSING

    letters = decode(codes.transpose(1, 2, 0).reshape(len(background.species), -1))
    offsets = np.arange(regions + 1) * length
    alignments = Alignments(background.species, tuple(map(Region, names)), offsets, letters)
    return Sample(alignments, sites)


def _plant(
    evolution: Evolution,
    background: Background,
    motif: Motif,
    times: Floats,
    length: int,
    both_strands: bool,
    random: np.random.Generator,
) -> _Planted:
    if motif.width > length:
        raise PhylomotifError(
            f"a motif of width {motif.width} does not fit in {length} bases", "Raise --length."
        )
    regions = len(times[0])
    codes = np.empty((motif.width, len(background.species), regions), np.uint8)
    for position, (table, rate) in enumerate(zip(motif.probabilities, motif.rates, strict=True)):
        codes[position] = evolution.fresh(Column.after(codes[:position], table, times * rate))
    is_reverse = random.random(regions) < (0.5 if both_strands else 0.0)
    codes[:, :, is_reverse] = COMPLEMENT_CODES[codes[::-1, :, is_reverse]]

    distances = np.arange(length - motif.width + 1) + (motif.width - length) / 2
    apart = (distances - motif.summit_offset) / np.array(POSITIONAL_SDS)[:, None]
    gaussians = normalised(np.exp(-0.5 * apart**2) + 1e-300)
    starts = random.choice(
        len(distances), regions, p=normalised(motif.positional_weights @ gaussians)
    )
    starts = np.where(is_reverse, length - motif.width - starts, starts)
    starts[random.random(regions) >= motif.site_probability] = length
    ages = random.choice(len(motif.age_weights), regions, p=normalised(motif.age_weights))
    return _Planted(starts, is_reverse, ages, codes)


def _evolve_regions(
    evolution: Evolution,
    background: Background,
    times: Floats,
    length: int,
    planted: _Planted | None,
) -> Bytes:
    """[column, row, region], from left to right, since contexts lie in earlier columns."""
    codes = np.empty((length, len(background.species), times.shape[1]), np.uint8)
    age_nodes = background.age_nodes
    for index in range(length):
        earlier = codes[max(index - background.order, 0) : index]
        if planted is not None:  # the chain starts anew after a site
            since = index - planted.starts - len(planted.codes)
            is_cut = (since >= 0) & (np.arange(len(earlier), 0, -1)[:, None] > since)
            earlier = np.where(is_cut[:, None], np.uint8(MISSING), earlier)
        column = Column.after(earlier, background.probabilities, times)
        codes[index] = evolution.background(column)
        if planted is not None:
            positions = index - planted.starts
            in_site = (positions >= 0) & (positions < len(planted.codes))
            for age in np.unique(planted.ages[in_site]):
                own = np.flatnonzero(in_site & (planted.ages == age))
                site = planted.codes[positions[own], :, own].T
                codes[index][:, own] = evolution.background_around(
                    column.of(own), age_nodes[age], site
                )
    return codes


def _lost(shape: tuple[int, ...], share: float, random: np.random.Generator) -> Bools:
    """[column, row, region] whole rows and short deletions, which do equal harm."""
    each = 1 - np.sqrt(1 - share)
    lost = np.empty(shape, bool)
    lost[0] = random.random(shape[1:]) < each
    for index in range(1, len(lost)):
        is_redrawn = random.random(shape[1:]) < 1 / _MEAN_DELETION
        lost[index] = np.where(is_redrawn, random.random(shape[1:]) < each, lost[index - 1])
    with_rows: Bools = lost | (random.random(shape[1:]) < each)
    return with_rows


def _true_sites(
    background: Background, planted: _Planted, names: list[str], length: int
) -> Iterator[TrueSite]:
    clades = [",".join(clade) for clade in background.age_clades]
    for index in np.flatnonzero(planted.starts < length):
        start, age = int(planted.starts[index]), int(planted.ages[index])
        bases, strand = planted.codes[:, 0, index], "-" if planted.is_reverse[index] else "+"
        sequence = decode(along(strand, bases)).tobytes().decode()
        yield TrueSite(names[index], start, start + len(bases), strand, age, sequence, clades[age])
