"""Find several distinct motifs: try many seeds, take the best, erase their sites, and go on."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from phylomotif.alphabet import consensus
from phylomotif.arrays import Bools
from phylomotif.discovery.candidates import Candidate, converged, fitted, resized
from phylomotif.discovery.contrast import contrast, fitted_to_excess
from phylomotif.discovery.motif_prior import NARROWEST, Shape, shape_near
from phylomotif.discovery.overlaps import explains_better, is_part, is_same_repeat
from phylomotif.discovery.ranking import SIGNIFICANT, Judged, judged
from phylomotif.discovery.search_data import SearchData
from phylomotif.discovery.seeds import Seed, best_seeds
from phylomotif.fitting.centring import ANYWHERE
from phylomotif.fitting.motifs import MotifFitter
from phylomotif.fitting.restarts import best_restart
from phylomotif.likelihood.columns import Columns
from phylomotif.model.matrices import similarity
from phylomotif.model.settings import MOST_SIGNIFICANT, Settings
from phylomotif.parallel import Progress, Workers

_SEEDS, _FINALISTS = 40, 12
_WAVE = 8  # seeds run side by side, before looking which of the rest they explain
_SEED_CONSENSUS, _SEED_SITES = 0.85, 6.0
START_SITES = 30.0
"""How many sites a given matrix is worth as a start."""
_SAME_START, _SAME_MOTIF = 0.85, 0.75  # similarities
_HOPELESS = 25.0  # a short run this far below a tenth of the best one's evidence is not finished
_SHARED_SITES = 0.2  # with more of its sites on an earlier motif's, a candidate has to start again
_CLEAR = 50.0  # the evidence of a short run that is surely a motif
_EXCESS_SEEDS = 16  # fitted against the control, where it has a clear motif of the regions too
_SPARE_ROUNDS = 3  # for those that yield only parts of earlier motifs
_PART, _SPLIT_GAIN = 0.7, 1.2  # a part's share of sites on the whole's, and its gain in evidence


def _seed_shape(seed: Seed) -> Shape:
    letters = seed.letters
    sharp = _SEED_CONSENSUS * letters + (1 - _SEED_CONSENSUS) / 3 * (1 - letters)
    return shape_near(np.where(letters.any(axis=1, keepdims=True), sharp, 0.25), _SEED_SITES)


class Rounds:
    def __init__(
        self,
        data: SearchData,
        control: SearchData | None,
        columns: Columns,
        settings: Settings,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._data, self._control, self._columns = data, control, columns
        self._settings, self._workers, self._progress = settings, workers, progress
        self._found: list[Judged] = []

    def motifs(self) -> list[Judged]:
        """The best one, those that are significant, and others to make up the number wanted."""
        least, most = (
            self._settings.motif_count or 1,
            self._settings.motif_count or MOST_SIGNIFICANT,
        )
        for number in range(1, most + _SPARE_ROUNDS + 1):
            contenders = self.contenders(f"Searching for motifs, round {number}")
            strong = [one.candidate for one in contenders if one.evidence > SIGNIFICANT]
            erased = np.zeros(len(self._data.usable), bool)
            for one in contenders:
                # What is weak now may gain once the strong ones' sites are gone.
                is_wanted = one.evidence > SIGNIFICANT if strong else len(self._found) < least
                if not (is_wanted or not self._found) or not self._is_new(one.candidate, erased):
                    continue
                if any(is_part(one.candidate, whole) for whole in strong):
                    continue
                self._take(one)
                # One that took its sites from an earlier motif would take a later one's as well.
                if one.candidate.share_on(erased) < _SHARED_SITES:
                    erased |= one.candidate.covered()
            if not erased.any() or len(self._found) >= (most if strong else least):
                break
            self._data = self._data.without(erased)
        return self._found

    def contenders(self, stage: str) -> list[Judged]:
        """Converged, and best first."""
        earlier = [one.candidate for one in self._found]
        seeds = self._seeds(stage)
        runs = self._short_runs(stage, seeds) if seeds else self._from_random_starts()
        merits = list(self._workers.map(self._merit, runs))
        finalists = _finalists(runs, merits, earlier)
        contenders = list(self._workers.map(self._converged, finalists))
        # A clear motif can slide into a commoner one that differs from it in a base or two.
        contenders += [
            judged(start._replace(is_held=True), self._control)
            for start, end in zip(finalists, contenders, strict=True)
            if start.evidence > _CLEAR and not _resembles(start, [end.candidate], _SAME_START)
        ]
        pairs = zip(runs, merits, strict=True)
        if any(run.evidence > _CLEAR and merit < SIGNIFICANT for run, merit in pairs):
            contenders += self._workers.map(self._of_excess, seeds[:_EXCESS_SEEDS])
        new = [one for one in contenders if not _resembles(one.candidate, earlier, _SAME_MOTIF)]
        new = [one for one in new if _says_something(one.candidate)] or new
        return _by_standing(_without_mixtures(new))

    def _take(self, one: Judged) -> None:
        """Keep it, unless an earlier motif has said as much."""
        candidate, earlier = one.candidate, [other.candidate for other in self._found]
        if not any(is_part(candidate, o) or is_same_repeat(candidate, o) for o in earlier):
            self._found.append(one)

    def _merit(self, run: Candidate) -> float:
        """Its evidence; with a control, no more than that of its enrichment."""
        if self._control is None or run.evidence <= SIGNIFICANT:
            return run.evidence
        return min(run.evidence, contrast(run, self._control).evidence)

    def _converged(self, start: Candidate) -> Judged:
        settings = self._settings
        return judged(converged(start, settings.width, settings.centring), self._control)

    def _of_excess(self, seed: Seed) -> Judged:
        assert self._control is not None
        start = fitted(self._data, _seed_shape(seed), seed.placing, 0)
        return judged(fitted_to_excess(start, self._control, self._settings.width), self._control)

    def _seeds(self, stage: str) -> list[Seed]:
        self._progress(stage, 0, _SEEDS)
        if self._settings.restarts:
            return []
        return best_seeds(self._data, self._control, _SEEDS, self._settings, self._workers)

    def _short_runs(self, stage: str, seeds: list[Seed]) -> list[Candidate]:
        runs: list[Candidate] = []
        while seeds:
            wave, seeds = seeds[:_WAVE], seeds[_WAVE:]
            runs += self._workers.map(self._short_run, wave)
            strong = [one.matrix for one in runs if one.evidence > _HOPELESS]
            seeds = [seed for seed in seeds if not seed.is_in(strong)]
            self._progress(stage, _SEEDS - len(seeds), _SEEDS)
        return runs

    def _short_run(self, seed: Seed) -> Candidate:
        """A few steps: enough to tell a promising start from a poor one."""
        shape = _seed_shape(seed)
        return resized(fitted(self._data, shape, seed.placing, 2), False, self._settings.width, 3)

    def _from_random_starts(self) -> list[Candidate]:
        settings, usable = self._settings, self._data.usable[: len(self._columns.usable)]
        width = settings.width or (None if settings.restarts else NARROWEST)
        plain = replace(settings, order=0, width=width, seed=settings.seed + len(self._found))
        # If all is a copy, or erased, any motif is as good as another.
        columns = self._columns.without(~usable)
        if not columns.fits(width or NARROWEST).any():
            if self._found:
                return []
            columns = self._columns
        fit = best_restart(MotifFitter(columns), plain, self._workers, self._progress)
        return [fitted(self._data, shape_near(fit.motif.matrix, START_SITES), ANYWHERE, 2)]

    def _is_new(self, candidate: Candidate, erased: Bools) -> bool:
        found = [one.candidate for one in self._found]
        is_apart = candidate.share_on(erased) < _SHARED_SITES
        if is_apart and not _resembles(candidate, found, _SAME_MOTIF):
            return True
        return not _resembles(candidate, found, _SAME_START) and explains_better(candidate, found)


def _says_something(candidate: Candidate) -> bool:
    """Where there is nothing to find, the motif that costs least is all N."""
    return bool(consensus(candidate.matrix).strip("N"))


def _finalists(
    runs: list[Candidate], merits: list[float], earlier: list[Candidate]
) -> list[Candidate]:
    finalists: list[Candidate] = []
    best = -np.inf
    for merit, run in sorted(zip(merits, runs, strict=True), key=lambda pair: -pair[0]):
        if len(finalists) == _FINALISTS or merit < min(best, best / 10) - _HOPELESS:
            break
        if not _resembles(run, finalists + earlier, _SAME_START):
            finalists.append(run)
            best = max(best, merit)
    return finalists


def _without_mixtures(contenders: list[Judged]) -> list[Judged]:
    """A blend of two motifs covers more regions than either, but explains them less well."""
    real = [one.candidate for one in contenders if one.evidence > SIGNIFICANT]
    if len(real) < 3:
        return contenders
    shares = np.array([[part.share_on(on) for part in real] for on in map(Candidate.covered, real)])
    evidences = np.array([one.evidence for one in real])
    are_apart = np.maximum(shares, shares.T) < _SHARED_SITES
    mixtures = []
    for whole, within in zip(real, shares > _PART, strict=True):
        pairs = np.outer(within, within) & are_apart
        if (pairs * (evidences[:, None] + evidences) > _SPLIT_GAIN * whole.evidence).any():
            mixtures.append(id(whole))
    return [one for one in contenders if id(one.candidate) not in mixtures]


def _by_standing(contenders: Iterable[Judged]) -> list[Judged]:
    return sorted(contenders, key=lambda one: -one.standing)


def _resembles(candidate: Candidate, others: list[Candidate], least: float) -> bool:
    matrix = candidate.matrix
    return any(similarity(matrix, other.matrix)[0] >= least for other in others)
