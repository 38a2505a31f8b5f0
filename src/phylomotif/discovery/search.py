"""From regions to a ranked model: search or refine, and then fit on the tree."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.candidates import Fitter
from phylomotif.discovery.diffuse import DiffuseSearch, is_diffuse
from phylomotif.discovery.judging import Judge, Judged
from phylomotif.discovery.random_starts import random_start
from phylomotif.discovery.refinement import on_the_tree
from phylomotif.discovery.rounds import Rounds
from phylomotif.discovery.standing import Standings
from phylomotif.fitting.background import fit_background, species_read
from phylomotif.fitting.restarts import require_windows
from phylomotif.model.parameters import Background, Model, Motif
from phylomotif.model.settings import NARROWEST, Settings
from phylomotif.parallel import SERIAL, Progress, Stage, Workers, no_progress
from phylomotif.significance.control import Comparison
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.significance.sites import SiteFinder, Tally
from phylomotif.species_chain.chain import MOST_SPECIES, SpeciesChain

# In few and long regions, a tree that is too long finds more motifs (Nettling et al. 2017). It
# would also call chance significant, so the evidence that is reported comes from the true lengths.
_STRETCH, _FEW_REGIONS, _LONG_REGIONS = 0.35, 30, 300


class Finding(NamedTuple):
    motif: Motif
    evidence: float
    tally: Tally
    judged: Judged


_Ranked = TypeVar("_Ranked", Judged, Finding)


class Search(NamedTuple):
    model: Model
    motifs: list[Finding]  # in the order of the model's


def search_motifs(alignments: Alignments, settings: Settings) -> Model:
    """The model that `discover` would report."""
    return search(alignments, settings).model


def search(
    alignments: Alignments,
    settings: Settings,
    control: Alignments | None = None,
    starts: Mapping[str, Floats] | None = None,
    workers: Workers = SERIAL,
    progress: Progress = no_progress,
    background: Background | None = None,
) -> Search:
    """With `starts`, named [position, base] matrices without zeros, refine those alone."""
    widest = settings.width or max(map(len, (starts or {}).values()), default=NARROWEST)
    require_windows(alignments, widest)
    progress("Fitting the background and tree", 0, 0)
    background = background or fit_background(alignments, settings)
    regions = alignments.arranged(species_read(alignments, settings))
    stage = Stage("Preparing the search", workers, progress)
    fitter = Fitter(SpeciesChain(regions, settings, stage, _stretch(regions)), settings)
    comparison = None if control is None else Comparison(regions, control, settings, workers)
    judge = Judge(Standings(regions, settings.centring), comparison)
    diffuse = DiffuseSearch(fitter, judge, background, workers)

    def refined(matrix: Floats) -> Judged:
        return (
            diffuse.refined(matrix)
            if is_diffuse(matrix)
            else judge.judged(fitter, fitter.refined(matrix))
        )

    if starts:
        stage = Stage("Refining the given motifs", workers, progress)
        named = zip(starts, stage.map(refined, starts.values()), strict=True)
        found = [one._replace(name=name) for name, one in named]
    else:
        at_random = partial(random_start, background, settings, workers, progress)
        rounds = Rounds(fitter, judge, at_random, workers, progress)
        found, fitter = rounds.motifs(), rounds.fitter
        progress("Looking for a diffuse motif", 0, 0)
        found = found if settings.restarts else diffuse.led_by_one(found)
    # Each motif of the regions had its chance against the control.
    paid = 0.0 if control is None else float(np.log(len(found)))
    finder = SiteFinder(regions, control, settings.both_strands)

    def finished(one: Judged) -> Finding:
        motif = one.fitted or on_the_tree(
            fitter.given(one.earlier), one.candidate, background, bool(starts)
        )
        tally = finder.tally(motif.as_known().smoothed())
        motif = replace(motif, name=one.name)
        return Finding(motif, tally.borne_out(one.evidence - paid), tally, one)

    found = _reported(sorted(found, key=lambda one: -one.standing), settings.motif_count)
    stage = Stage("Fitting the motifs on the tree", workers, progress)
    findings = _reported(list(stage.map(finished, found)), settings.motif_count)
    motifs = tuple(
        replace(one.motif, name=one.motif.name or f"motif{number}")
        for number, one in enumerate(findings, 1)
    )
    return Search(Model(settings.model, background, motifs, settings.both_strands), findings)


def _reported(ranked: list[_Ranked], count: int | None) -> list[_Ranked]:
    """The best one and those that are significant, and then others to make up a given count."""
    significant = sum(one.evidence > SIGNIFICANT for one in ranked[1:])
    ranked[1:] = sorted(ranked[1:], key=lambda one: one.evidence <= SIGNIFICANT)
    return ranked[: count or min(1 + significant, limits.MOTIFS.most)]


def _stretch(regions: Alignments) -> float:
    stretch = _STRETCH * min(_FEW_REGIONS / len(regions), 1)
    if len(regions.species) <= MOST_SPECIES:  # or it also stands in for the species left out
        stretch *= min(float(regions.lengths.mean()) / _LONG_REGIONS, 1) ** 2
    return stretch * (stretch > _STRETCH / 10) * (len(regions.species) > 1)
