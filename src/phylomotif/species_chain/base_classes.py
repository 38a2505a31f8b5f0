"""Bases in classes, within each of which a motif's position changes their probability alike.

A class is a base, how likely the local background makes it, and what ties it to its relative: none,
a match on a branch of some length, one of three substitutions, or a return. A site then scores by
look-ups, however the background adapts.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints, normalised
from phylomotif.kernels.families import MARGIN

_GAMMAS = np.array([0.001, 0.004, 0.01, 0.025, 0.05, 0.1, 0.17, 0.27, 0.4, 0.58])
_EXCESSES = np.array(
    [0.2, 0.4, 0.6, 0.78, 1, 1.25, 1.6, 2.2, 3.5]
)  # of a base over its share of all bases
# A return is to a base that the column has shown. Mostly it is the relative that has changed.
_FRESH_RETURNS = np.array([0.02, 0.06, 0.15, 0.35, 0.7])
_RETURNS = 1 + len(_GAMMAS) + 3  # the first such tie
_TIES = _RETURNS + len(_FRESH_RETURNS)
UNKNOWN = _TIES * len(_EXCESSES) * 4
"""The class of a missing base, and the number of the others."""
NOVEL = slice(4 * len(_EXCESSES))
"""The classes of bases without a relative."""
_TRANSITION_BIAS = 2.5  # without it, a motif of purines and pyrimidines wins by supplying it
_SITE_RATE = 0.5  # of a position with a clear preference
_CLEAR = 0.9  # nats of information


class ClassRatios(NamedTuple):
    logs: Floats  # [class, type] the log likelihood ratio of a site
    draws: Floats  # [class, type] the probability that the base was drawn afresh there


class _Classes(NamedTuple):
    bases: Ints  # [class]
    drawn: Floats  # [class, base] what the local background gives
    biases: Floats  # [class, base] of a fresh draw, towards transitions
    gammas: Floats  # [class, 1] the chance of a fresh draw
    is_tied: Floats
    is_return: Floats
    is_same: Floats


def classes_of(
    bases: Bytes, relatives: Ints, gammas: Floats, fresh_returns: Floats, excesses: Floats
) -> Ints:
    """[base]. `fresh_returns` is 0 where the base is no return."""
    changes = bases ^ bases[relatives]
    ties = np.where(changes == 0, 1 + _nearest(_GAMMAS, gammas), len(_GAMMAS) + changes)
    ties[relatives < 0] = 0
    returns = np.flatnonzero(fresh_returns)
    ties[returns] = _RETURNS + _nearest(_FRESH_RETURNS, fresh_returns[returns])
    classes = 4 * (len(_EXCESSES) * ties + _dithered(_EXCESSES, excesses)) + bases
    return np.where(bases == MISSING, UNKNOWN, classes).astype(np.uint16)


def on_both_strands(classes: Ints) -> Ints:
    """As `Bases.classes`."""
    complements = np.where(classes == UNKNOWN, classes, classes ^ 3)
    return np.pad(np.append(classes, complements[::-1]), MARGIN, constant_values=UNKNOWN)


def _nearest(levels: Floats, values: Floats) -> Ints:
    nearest = np.zeros(len(values), np.int16)
    for bound in np.sqrt(levels[1:] * levels[:-1]).tolist():
        nearest += values > bound
    return nearest


def _dithered(levels: Floats, values: Floats) -> Ints:
    """The level below or above, such that the inverse is right on average.

    The nearest would err alike at every copy of a word, and many regions would show that.
    """
    luck = np.random.default_rng(0).random(len(values), np.float32)
    numbers: Ints = (np.interp(-1 / values, -1 / levels, range(len(levels))) + luck).astype(
        np.int16
    )
    return numbers.clip(max=len(levels) - 1)


def class_ratios(types: Floats) -> ClassRatios:
    """As in F81, a site changes only what fresh draws give, and how often they happen.

    The first of the [type, base] probabilities is the background's composition.
    """
    composition = types[0]
    bases, drawn, biases, gammas, is_tied, is_return, is_same = _classes(tuple(composition))
    preferences = (types / composition).astype(np.float32)
    # As far as a type is like the composition it follows the local background, and the rest is its
    # own. A class knows no other base's local share, so a product of the two could not sum to one.
    follows = preferences.min(axis=1)
    own = (types - follows[:, None] * composition).astype(np.float32).T
    at = np.arange(UNKNOWN), bases, None
    at_site = (drawn[at] * follows + own[bases]) * biases[at]
    at_site /= (drawn * biases).sum(axis=1, keepdims=True) * follows + biases @ own
    clarity = (
        np.minimum((types * np.log(preferences)).sum(axis=1) / _CLEAR, 1).astype(np.float32) ** 2
    )
    changing = gammas * (1 - is_tied * (1 - _SITE_RATE) * clarity)
    fresh = changing * at_site
    likelihoods = is_same * (1 - np.where(is_return, gammas, changing)) + fresh
    logs, draws = np.zeros((2, UNKNOWN + 1, len(types)), np.float32)
    logs[:-1], draws[:-1] = np.log(likelihoods / likelihoods[:, :1]), fresh / likelihoods
    return ClassRatios(logs, draws)


@lru_cache(maxsize=8)
def _classes(shares: tuple[float, ...]) -> _Classes:
    """For a background of this composition."""
    ties, levels, bases = np.unravel_index(np.arange(UNKNOWN), (_TIES, len(_EXCESSES), 4))
    composition, one, is_tied = np.array(shares), np.eye(4), ties > 0
    own = np.minimum(composition[bases] * _EXCESSES[levels], 0.93)[:, None]
    drawn = own * one[bases] + (1 - own) * normalised(composition * (1 - one[bases]))
    inherited = bases ^ np.where(ties < _RETURNS, np.maximum(ties - len(_GAMMAS), 0), 0)
    bias = (_TRANSITION_BIAS - 1) * (one[inherited ^ 2] + one[inherited] / 2)
    drawn, biases = np.array([drawn, 1 + bias * is_tied[:, None]], np.float32)
    odds = _FRESH_RETURNS / (1 - _FRESH_RETURNS) * 4  # of a draw, such that it has that posterior
    gammas = np.concatenate([[1], _GAMMAS, np.ones(3), odds / (1 + odds)])[ties]
    columns = np.array([gammas, is_tied, ties >= _RETURNS, inherited == bases], np.float32)[
        ..., None
    ]
    return _Classes(bases, drawn, biases, *columns)
