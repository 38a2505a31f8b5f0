"""What the search expects a motif to look like: its positions' sharpness, its width, its symmetry.

No particular motif is favoured. Each position is of one of a few dozen *types*, so that its
posterior is exact. Types are flat, weak or strong, and those levels form a Markov chain along the
motif, whose rounded figures follow the shapes of the matrices in JASPAR.
"""

from itertools import combinations, pairwise, permutations, starmap
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.levels import level_posteriors, run_evidences
from phylomotif.model.settings import NARROWEST, WIDEST

_FLAT, _WEAK, _STRONG = range(3)
# From each level to each, and last from the motif's start. No motif starts or ends flat.
_TRANSITIONS = np.array([[0.55, 0.25, 0.2], [0.15, 0.35, 0.5], [0.05, 0.2, 0.75], [0, 0.45, 0.55]])
_ENDS, _CENTRES = np.array([1e-3, 1.0, 1.0]), np.ones(3)
_WIDER = 0.85  # the prior odds of each further position
_PALINDROMES = 0.08
_CENTRE_REACH = 12  # half-positions by which a palindrome's centre may lie off the middle


def _types() -> tuple[Floats, Floats]:
    """[type, base] probabilities, and [type, level] each type's share of its level."""
    rows: list[tuple[Floats, int, float]] = [(np.full(4, 0.25), _FLAT, 1.0)]

    def add(wanted: dict[int, float], level: int, weight: float) -> None:
        rest = (1 - sum(wanted.values())) / (4 - len(wanted))
        rows.append((np.array([wanted.get(base, rest) for base in range(4)]), level, weight))

    for base in range(4):
        add({base: 0.98}, _STRONG, 0.45)
        add({base: 0.88}, _STRONG, 0.3)
        add({base: 0.7}, _WEAK, 0.3)
        add({base: 0.5}, _WEAK, 0.2)
        add({base: 0.03}, _WEAK, 0.06)
    for first, second in permutations(range(4), 2):
        add({first: 0.74, second: 0.23}, _STRONG, 0.06)
    for pair in combinations(range(4), 2):
        add(dict.fromkeys(pair, 0.48), _WEAK, 0.16)
        add(dict.fromkeys(pair, 0.39), _WEAK, 0.1)
    weights = np.array([weight * np.eye(3)[level] for _, level, weight in rows])
    return np.array([row for row, _, _ in rows]), weights / weights.sum(axis=0)


TYPES, _BY_LEVEL = _types()
"""The first type is flat: it stands for the background, whatever that is."""
CONSENSUS_TYPES = TYPES[np.abs(TYPES - 0.88).argmin(axis=0)]
"""[letter, base] what a seed's letter stands for."""
_COMPLEMENTS = np.abs(TYPES[:, None, ::-1] - TYPES).sum(axis=2).argmin(axis=1)
_IS_OWN_COMPLEMENT = np.arange(len(TYPES)) == _COMPLEMENTS


class Shape(NamedTuple):
    """A posterior over motifs of one width."""

    types: Floats  # [position, type]
    is_palindrome: bool
    cost: float  # its divergence from the prior: what finding it costs, in nats


def shape_of(logs: Floats, is_palindrome: bool = False) -> Shape:
    """Given [position, type] log likelihood ratios."""
    width, half = len(logs), np.arange((len(logs) + 1) // 2)
    own = _folded(logs, half, width - 1 - half) if is_palindrome else logs
    ratios, peaks = _scaled(own)
    by_level = ratios @ _BY_LEVEL
    levels = np.empty_like(by_level)
    ends = _CENTRES if is_palindrome else _ENDS
    evidence = level_posteriors(by_level, _TRANSITIONS, ends, levels) + peaks.sum()
    types = ratios * ((levels / by_level) @ _BY_LEVEL.T)
    cost = float(np.vdot(types, own) - evidence - _log_prior(width, is_palindrome))
    if is_palindrome:
        types = np.vstack([types, types[: width // 2][::-1, _COMPLEMENTS]])
    return Shape(types.astype(np.float32), is_palindrome, cost)


def best_run(logs: Floats, is_palindrome: bool, width: int | None) -> tuple[slice, float]:
    """The positions that make the best motif, of this width or of any, and their evidence."""
    count = len(logs)
    least, most = (min(NARROWEST, count), WIDEST) if width is None else (min(width, count),) * 2
    if is_palindrome:
        firsts, lasts, evidences = _palindromic_runs(logs, min(_CENTRE_REACH, count - least))
    else:
        firsts, lasts = np.divmod(np.arange(count**2), count)
        evidences = _run_evidences(*_by_level(logs), _ENDS).ravel()
    widths = np.arange(count + 1)
    priors = np.where(
        (widths < least) | (widths > most), -np.inf, _log_prior(widths, is_palindrome)
    )
    evidences += priors[(lasts - firsts + 1).clip(0)]
    best = evidences.argmax()
    return slice(int(firsts[best]), int(lasts[best]) + 1), float(evidences[best])


def _palindromic_runs(logs: Floats, reach: int) -> tuple[Ints, Ints, Floats]:
    """Of each run whose centre is within reach: its first and last positions, and its evidence."""
    shifts, trims = np.arange(-reach, reach + 1)[:, None], np.arange((len(logs) + 1) // 2)
    firsts, lasts = np.maximum(shifts, 0) + trims, len(logs) - 1 + np.minimum(shifts, 0) - trims
    is_run = firsts <= lasts
    by_level, peaks = _by_level(_folded(logs, firsts[is_run], lasts[is_run]))
    halves = starmap(slice, pairwise([0, *is_run.sum(axis=1).cumsum()]))
    evidences = [_run_evidences(by_level[half], peaks[half], _CENTRES)[:, -1] for half in halves]
    return firsts[is_run], lasts[is_run], np.concatenate(evidences)


def _log_prior(width: int | Ints, is_palindrome: bool) -> Floats:
    symmetry = _PALINDROMES if is_palindrome else 1 - _PALINDROMES
    logs: Floats = np.log((1 - _WIDER) * symmetry * _WIDER ** (width - NARROWEST))
    return logs


def _folded(logs: Floats, firsts: Ints, lasts: Ints) -> Floats:
    """Positions of a palindrome's first half, each of which speaks for its mirror image too."""
    folded: Floats = logs[firsts] + logs[:, _COMPLEMENTS][lasts]
    middles = firsts == lasts
    folded[middles] = np.where(_IS_OWN_COMPLEMENT, logs[firsts[middles]], -1e9)
    return folded


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    peaks = logs.max(axis=1).astype(np.float64)
    return np.exp(np.maximum(logs - peaks[:, None], -300.0)), peaks


def _by_level(logs: Floats) -> tuple[Floats, Floats]:
    """[position, level] likelihoods, and the logs that were taken out of each position."""
    ratios, peaks = _scaled(logs)
    return ratios @ _BY_LEVEL, peaks


def _run_evidences(by_level: Floats, peaks: Floats, ends: Floats) -> Floats:
    """[first, last] the log marginal likelihood of each run of positions."""
    evidences = np.full((len(peaks), len(peaks)), -np.inf)
    run_evidences(by_level, peaks, _TRANSITIONS, ends, np.empty_like(by_level), evidences)
    return evidences


def shape_near(matrix: Floats, sites: float) -> Shape:
    """After so many sites with these [position, base] shares."""
    return shape_of(sites * matrix @ np.log(TYPES).T)
