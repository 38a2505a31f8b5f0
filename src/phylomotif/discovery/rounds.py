"""Find several distinct motifs: try many seeds, take the best, hide their sites, and go on."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from phylomotif import limits
from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats
from phylomotif.discovery.blends import unblended
from phylomotif.discovery.candidates import Candidate, Fit, Fitter
from phylomotif.discovery.finalists import (
    CLEAR,
    FINALISTS,
    Finalist,
    Leaders,
    Run,
    finalists,
    resembles,
)
from phylomotif.discovery.judging import Judge, Judged
from phylomotif.discovery.motif_prior import shape_near
from phylomotif.discovery.seeds import Seed, best_seeds
from phylomotif.discovery.word_scores import WIDEST_WORD
from phylomotif.parallel import Progress, Stage, Workers
from phylomotif.significance.p_values import SIGNIFICANT
from phylomotif.significance.redundancy import is_new
from phylomotif.species_chain.chain import Claims, SpeciesChain

_PATIENCE = 40  # seeds in a row that lead nowhere
_WAVE = 8  # seeds run side by side, before looking which of the rest they explain
_SEED_SITES = 6.0
_DISTORTION = 300  # the false evidence that it gives is about a fiftieth of this


class Rounds:
    def __init__(
        self,
        fitter: Fitter,
        judge: Judge,
        at_random: Callable[[SpeciesChain], Floats],
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._fitter, self._judge, self._at_random = fitter, judge, at_random
        self._settings, self._workers, self._progress = fitter.settings, workers, progress
        self._failed: dict[str, Run] = {}  # by seed; these are not tried again
        self._wanted = self._settings.motif_count or limits.MOTIFS.most
        self._found: list[Judged] = []
        self._claims: tuple[Claims, ...] = ()  # of those
        self._unlearned = 0  # how many of those the background has been fitted without
        self._given_found = fitter  # the search also passes over the sites of their variants

    def motifs(self) -> list[Judged]:
        """The best one, those that are significant, and others to make up the number wanted."""
        for number in range(1, limits.MOTIFS.most + 1):
            stage = Stage(f"Searching for motifs, round {number}", self._workers, self._progress)
            self._refit_background(stage)
            runs = [] if self._settings.restarts else self._short_runs(stage)
            runs = runs or [self._run(self._fitter.near(self._at_random(self._fitter.chain)))]
            contenders = self._contenders(stage, runs)
            has_real = any(one.is_real for one in contenders)
            if has_real:  # what is weak now may gain once the real ones' sites are gone
                first = None if self._found else contenders[0]
                contenders = [one for one in contenders if one.is_real or one is first]
            fitter, count = self._fitter, len(self._found)
            for one in contenders:
                if self._is_complete(has_real):
                    return self._found
                self._take(one.candidate)
            if self._fitter is fitter or self._is_complete(has_real and len(self._found) > count):
                break
        return self._found

    @property
    def fitter(self) -> Fitter:
        """With the latest background, and no claims."""
        return self._fitter.on(self._fitter.chain.unclaimed())

    def _refit_background(self, stage: Stage) -> None:
        """Once the motifs that it has learned could pass for others."""
        chain, learned = self._fitter.chain, self._claims[self._unlearned :]
        if sum(one.bases**2 for one in learned) / len(chain.claimed) > _DISTORTION:
            self._fitter = self._fitter.on(chain.refitted(stage))
            self._unlearned = len(self._claims)
            self._given_found = self.fitter.given(self._claims)

    def _is_complete(self, may_find_more: bool) -> bool:
        if may_find_more:
            return sum(one.evidence > SIGNIFICANT for one in self._found) >= self._wanted
        return len(self._found) >= (self._settings.motif_count or 1)

    def _take(self, candidate: Candidate) -> None:
        """Hide its sites from the search, and keep it if it adds anything to those found."""
        left = self._fitter.fitted(candidate)
        if self._found and not is_new(candidate.log_ratio, left.candidate.log_ratio):
            return  # it was fitted to sites that are gone, and the next round will see what is left
        kept = self._given_found
        fit, whole = (one.reweighed(left) for one in (kept, kept.on(kept.chain.unclaimed())))
        claims, is_repeat = kept.claims(fit)
        # A guess has no sure sites by which to tell that it is another's copy.
        is_copy = resembles(candidate, [one.candidate for one in self._found], kept.chain)
        if not is_copy and is_new(whole.candidate.log_ratio, fit.candidate.log_ratio):
            judged = self._judge.judged(kept, fit)
            self._found.append(judged._replace(is_repeat=is_repeat, earlier=self._claims))
            self._claims += (claims,)
            self._given_found = kept.given([claims])
            self._judge = self._judge.given(candidate.matrix)
        if len(claims.novel):
            self._fitter = self._fitter.given([claims])

    def _contenders(self, stage: Stage, runs: list[Run]) -> list[Judged]:
        """Converged, and best first."""
        found = [one.candidate for one in self._found]
        chosen = finalists(runs, found, self._fitter.chain, self._wanted)
        stage.later = 0
        contenders = [one for some in stage.map(self._converged, chosen) for one in some]
        # Where there is nothing to find, the motif that costs least is all N.
        telling = [one for one in contenders if consensus(one.candidate.matrix).strip("N")]
        return sorted(telling or contenders, key=lambda one: -one.standing)

    def _converged(self, start: Finalist) -> list[Judged]:
        fitter = self._fitter.given(start.others)
        fits = unblended(fitter, fitter.converged(start.candidate))
        return [self._judge.judged(fitter, fit) for fit in fits]

    def _short_runs(self, stage: Stage) -> list[Run]:
        """Down the list of seeds, for as long as they lead to further motifs."""
        chain, fruitless = self._fitter.chain, 0
        stage.later = _PATIENCE + FINALISTS
        seeds = best_seeds(chain, self._settings, stage)
        leaders, tried = Leaders(chain), np.zeros((1, 4))
        runs, new = (
            list(self._failed.values()),
            (one for one in seeds if one.word not in self._failed),
        )
        while fruitless < _PATIENCE and (wave := list(islice(new, _WAVE))):
            fruitless += len(wave)
            wave = [seed for seed in wave if not seed.is_in(tried)]
            stage.later = _PATIENCE - fruitless + FINALISTS
            for seed, run in zip(wave, stage.map(self._from_seed, wave), strict=True):
                runs.append(run)
                if run.evidence <= 0:
                    self._failed[seed.word] = run
                if run.candidate.evidence > CLEAR:
                    tried = np.vstack([tried, *self._both_ways(run.candidate.matrix)])
                if run.evidence > 0 and leaders.leader_of(run) is None:
                    fruitless *= leaders.add(run) >= self._wanted
        return runs

    def _both_ways(self, matrix: Floats) -> Iterator[Floats]:
        for strand in (matrix, matrix[::-1, ::-1])[: self._fitter.chain.strands]:
            yield np.pad(strand, ((0, WIDEST_WORD), (0, 0)))

    def _from_seed(self, seed: Seed) -> Run:
        shape, share = shape_near(seed.matrix, _SEED_SITES), min(3 * seed.share, 0.5)
        return self._run(self._fitter.short_run(self._fitter.start(shape, seed.placing, share)))

    def _run(self, fit: Fit) -> Run:
        candidate, weighing = fit
        honest = self._fitter.honest(candidate) if candidate.evidence > 0 else candidate
        return Run(candidate, weighing.shortlist.claims(weighing.odds), honest.evidence)
