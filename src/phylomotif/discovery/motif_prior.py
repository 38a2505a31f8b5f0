"""What the search expects a motif to look like: its positions' sharpness, its width, its symmetry.

No particular motif is favoured. Each position is of one of a few dozen *types*, so that its
posterior is exact. Types are flat, weak or strong, and those levels form a Markov chain along the
motif, whose rounded figures follow the shapes of the matrices in JASPAR.
"""

from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.levels import level_posteriors, run_evidences

NARROWEST, WIDEST = 6, 30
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
_COMPLEMENTS = np.abs(TYPES[:, None, ::-1] - TYPES).sum(axis=2).argmin(axis=1)
_IS_OWN_COMPLEMENT = np.arange(len(TYPES)) == _COMPLEMENTS


class Shape(NamedTuple):
    """A posterior over motifs of one width."""

    types: Floats  # [position, type]
    is_palindrome: bool
    cost: float  # its divergence from the prior: what finding it costs, in nats


def shape_of(logs: Floats, is_palindrome: bool = False) -> Shape:
    """Given [position, type] log likelihood ratios."""
    width, own = len(logs), _folded(logs) if is_palindrome else logs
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
    if not is_palindrome:
        evidences = _run_evidences(logs, _ENDS)
        widths = np.arange(1, count + 1) - np.arange(count)[:, None]
        evidences += np.where(
            (widths < least) | (widths > most), -np.inf, _log_prior(widths, False)
        )
        start, last = divmod(int(evidences.argmax()), count)
        return slice(start, last + 1), float(evidences[start, last])
    best = slice(0, count), -np.inf
    for shift in range(-min(_CENTRE_REACH, count - least), min(_CENTRE_REACH, count - least) + 1):
        start, stop = max(shift, 0), count + min(shift, 0)
        evidences = _run_evidences(_folded(logs[start:stop]), _CENTRES)[:, -1]
        widths = stop - start - 2 * np.arange(len(evidences))
        evidences += np.where((widths < least) | (widths > most), -np.inf, _log_prior(widths, True))
        trim = int(evidences.argmax())
        if evidences[trim] > best[1]:
            best = slice(start + trim, stop - trim), float(evidences[trim])
    return best


def _log_prior(width: int | Ints, is_palindrome: bool) -> Floats:
    symmetry = _PALINDROMES if is_palindrome else 1 - _PALINDROMES
    logs: Floats = np.log((1 - _WIDER) * symmetry) + (width - NARROWEST) * np.log(_WIDER)
    return logs


def _folded(logs: Floats) -> Floats:
    """The first half of a palindrome, which speaks for the second too."""
    half = len(logs) // 2
    folded = logs[:half] + logs[::-1][:half, _COMPLEMENTS]
    middle = np.where(_IS_OWN_COMPLEMENT, logs[half : len(logs) - half], -1e9)
    return np.vstack([folded, middle])


def _scaled(logs: Floats) -> tuple[Floats, Floats]:
    peaks = logs.max(axis=1).astype(np.float64)
    return np.exp(np.maximum(logs - peaks[:, None], -300.0)), peaks


def _run_evidences(logs: Floats, ends: Floats) -> Floats:
    """[first, last] the log marginal likelihood of each run of positions."""
    ratios, peaks = _scaled(logs)
    evidences = np.full((len(logs), len(logs)), -np.inf)
    by_level = ratios @ _BY_LEVEL
    run_evidences(by_level, peaks, _TRANSITIONS, ends, np.empty_like(by_level), evidences)
    return evidences


def shape_near(matrix: Floats, sites: float) -> Shape:
    """After so many sites with these [position, base] shares."""
    return shape_of(sites * matrix @ np.log(TYPES).T)
