"""Find several distinct motifs: try many seeds, finish the best, erase its sites, and go on."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bools, Floats
from phylomotif.discovery.evidence import SIGNIFICANT
from phylomotif.discovery.ranking import Ranked, ranked
from phylomotif.discovery.refinement import (
    NARROWEST,
    Candidate,
    after_short_run,
    finished,
    first_motif,
    polished,
    sized,
    with_likely_edges,
)
from phylomotif.discovery.search_data import SearchData, sample_sizes, search_data_of
from phylomotif.discovery.seeds import Seed, best_seeds
from phylomotif.fitting.background import fit_background
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.restarts import best_restart, require_windows
from phylomotif.model.matrices import similarity
from phylomotif.model.parameters import Model
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, Progress, Workers, no_progress

_SEEDS = 40
_WAVE = 8  # seeds run side by side, before looking which of the rest they explain
_FINALISTS = 6
_SAME_START, _SAME_MOTIF = 0.85, 0.75  # similarities
_HOPELESS = 25.0  # a short run this far below a quarter of the best one's evidence is not finished
_LEAST_ROUNDS = 3
_CONTROL_ROUNDS = 2  # more, as the control may hold the strongest motifs too


class Search(NamedTuple):
    model: Model
    motifs: list[Ranked]  # in the order of the model's
    fitted_regions: int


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
) -> Search:
    """With `starts`, named [position, base] matrices without zeros, refine those alone."""
    progress("Fitting the background and tree", 0, 0)
    background = fit_background(alignments, settings)
    for size in sample_sizes(alignments, background):
        data = search_data_of(alignments, background, settings, size)
        if starts:
            progress("Refining the given motifs", 0, 0)
            found = list(workers.map(partial(_refined, data, settings), starts.items()))
        else:
            require_windows(data.final.columns, settings.width or NARROWEST)
            found = _SequentialSearch(data, settings, workers, progress).motifs(control is not None)
        if any(one.evidence > SIGNIFICANT for one in found):
            break
    screen = None if data.final is data.search else data.search.columns
    best = ranked(found, settings, control, workers)[: settings.motifs]
    exact = workers.map(partial(polished, screen=screen), (one.candidate for one in best))
    motifs = tuple(m if starts else replace(m, name=f"motif{n}") for n, m in enumerate(exact, 1))
    model = Model(settings.model, background, motifs, settings.both_strands)
    return Search(model, best, len(data.final.columns.alignments))


def _refined(data: SearchData, settings: Settings, start: tuple[str, Floats]) -> Candidate:
    (name, matrix), fitter = start, data.search
    require_windows(fitter.columns, settings.width or len(matrix))
    candidate = after_short_run(fitter, first_motif(fitter, matrix, settings))
    if settings.width not in (None, len(matrix)):
        candidate = sized(fitter, candidate, settings.width)
    return finished(data.final, replace(candidate.motif, name=name), settings, may_turn=False)


class _SequentialSearch:
    def __init__(
        self, data: SearchData, settings: Settings, workers: Workers, progress: Progress
    ) -> None:
        self._data, self._settings = data, settings
        self._workers, self._progress = workers, progress
        self._found: list[Candidate] = []
        self._short_runs: dict[
            str, Candidate
        ] = {}  # by seed word; kept until their sites are erased

    def motifs(self, has_control: bool) -> list[Candidate]:
        """More than were asked for while they are significant, as a later one may rank first."""
        rounds = max(self._settings.motifs, _LEAST_ROUNDS) + _CONTROL_ROUNDS * has_control
        finals: list[MotifFitter] = []  # each without the sites of the motifs before
        for number in range(1, rounds + 1):
            fitter, width = self._data.search, self._settings.width
            if not fitter.columns.fits(width or NARROWEST).any():
                break
            finalists = self._finalists(self._starts(f"Searching for motif {number}"))
            shaped = list(self._workers.map(partial(sized, fitter, width=width), finalists))
            new = [one for one in shaped if not _resembles(one, self._found, _SAME_MOTIF)]
            if not new:
                break
            best = max(new, key=lambda one: one.evidence)
            self._found.append(best)
            finals.append(self._data.final)
            is_spent = number >= self._settings.motifs and best.evidence <= SIGNIFICANT
            if is_spent or number == rounds:
                break
            self._erase(fitter.site_columns(best.fit))
        self._short_runs.clear()
        self._progress("Fitting the motifs", 0, 0)
        return list(self._workers.map(self._finish, zip(finals, self._found, strict=True)))

    def _finish(self, found: tuple[MotifFitter, Candidate]) -> Candidate:
        fitter, candidate = found
        final = finished(fitter, candidate.motif, self._settings)
        return final if self._settings.width else with_likely_edges(fitter, final)

    def _starts(self, stage: str) -> list[Candidate]:
        fitter, settings = self._data.search, self._settings
        self._progress(stage, 0, _SEEDS)
        seeds = []
        if not settings.restarts:
            seeds = best_seeds(fitter.columns, _SEEDS, settings, self._workers)
        if not seeds:
            width = settings.width or (None if settings.restarts else NARROWEST)
            plain = replace(settings, order=0, width=width, seed=settings.seed + len(self._found))
            fit = best_restart(fitter, plain, self._workers, self._progress)
            return [after_short_run(fitter, first_motif(fitter, fit.motif.matrix, settings))]
        while seeds:
            strong = [one.motif.matrix for one in self._short_runs.values() if one.evidence > 0]
            seeds = [s for s in seeds if s.word not in self._short_runs and not s.is_in(strong)]
            wave, seeds = seeds[:_WAVE], seeds[_WAVE:]
            for seed, short_run in zip(wave, self._workers.map(self._short_run, wave), strict=True):
                self._short_runs[seed.word] = short_run
            self._progress(stage, _SEEDS - len(seeds), _SEEDS)
        return list(self._short_runs.values())

    def _short_run(self, seed: Seed) -> Candidate:
        fitter = self._data.search
        matrix = seed.matrix(fitter.columns.background.composition)
        return after_short_run(fitter, first_motif(fitter, matrix, self._settings, margin=1))

    def _finalists(self, short_runs: list[Candidate]) -> list[Candidate]:
        chosen: list[Candidate] = []
        for short_run in sorted(short_runs, key=lambda one: -one.evidence):
            best = chosen[0].evidence if chosen else -np.inf
            is_hopeless = short_run.evidence < min(best, best / 4) - _HOPELESS
            if len(chosen) == _FINALISTS or is_hopeless:
                break
            if not _resembles(short_run, chosen + self._found, _SAME_START):
                chosen.append(short_run)
        return chosen

    def _erase(self, sites: Bools) -> None:
        search, final = self._data
        erased: MotifFitter = search.without(sites)
        self._data = SearchData(erased, erased if final is search else final.without(sites))
        self._short_runs = {
            word: short_run
            for word, short_run in self._short_runs.items()
            if _share_erased(short_run, erased.columns.usable) < 0.15
        }


def _resembles(candidate: Candidate, others: list[Candidate], least: float) -> bool:
    matrix = candidate.motif.matrix
    return any(similarity(matrix, other.motif.matrix)[0] >= least for other in others)


def _share_erased(candidate: Candidate, usable: Bools) -> float:
    weights = candidate.fit.expectation.posterior.by_window
    is_lost = ~usable[candidate.fit.windows.covered()].all(axis=1)
    return float(weights[is_lost].sum() / np.maximum(weights.sum(), 1e-9))
