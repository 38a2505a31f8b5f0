"""Bases in classes, within each of which a motif's position changes their probability alike.

A class is a base, how likely the local background makes it, and what ties it to its relative: none,
a match on a branch of some length, one of three substitutions, or a return. A site then scores by
look-ups, however the background adapts.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.alphabet import MISSING
from phylomotif.arrays import Bytes, Floats, Ints, normalised
from phylomotif.kernels.families import MARGIN

_GAMMAS = np.array([0.001, 0.004, 0.01, 0.025, 0.05, 0.1, 0.17, 0.27, 0.4, 0.58])
_EXCESSES = np.array([0.6, 0.78, 1, 1.25, 1.6, 2.2, 3])  # of a base over its share of all bases
# A return is to a base that the column has shown. Mostly it is the relative that has changed.
_FRESH_RETURNS = np.array([0.02, 0.06, 0.15, 0.35, 0.7])
_RETURNS = 1 + len(_GAMMAS) + 3  # the first such tie
_TIES = _RETURNS + len(_FRESH_RETURNS)
UNKNOWN = _TIES * len(_EXCESSES) * 4
"""The class of a missing base, and the number of the others."""
_TRANSITION_BIAS = 2.5  # without it, a motif of purines and pyrimidines wins by supplying it
_SITE_RATE = 0.5  # of a position with a clear preference
_CLEAR = 0.9  # nats of information


class ClassRatios(NamedTuple):
    logs: Floats  # [class, type] the log likelihood ratio of a site
    draws: Floats  # [class, type] the probability that the base was drawn afresh there


def classes_of(
    bases: Bytes, relatives: Ints, gammas: Floats, fresh_returns: Floats, excesses: Floats
) -> Ints:
    """[base]. `fresh_returns` is 0 where the base is no return."""
    changes = bases ^ bases[relatives]
    ties = np.where(changes == 0, 1 + _nearest(_GAMMAS, gammas), len(_GAMMAS) + changes)
    ties[relatives < 0] = 0
    returns = np.flatnonzero(fresh_returns)
    ties[returns] = _RETURNS + _nearest(_FRESH_RETURNS, fresh_returns[returns])
    classes = 4 * (len(_EXCESSES) * ties + _nearest(_EXCESSES, excesses)) + bases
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


def class_ratios(types: Floats) -> ClassRatios:
    """As in F81, a site changes only what fresh draws give, and how often they happen.

    The first of the [type, base] probabilities is the background's composition.
    """
    composition = types[0]
    ties, levels, bases = np.unravel_index(np.arange(UNKNOWN), (_TIES, len(_EXCESSES), 4))
    one, classes, is_tied = np.eye(4), np.arange(UNKNOWN), ties > 0
    shares = np.minimum(composition[bases] * _EXCESSES[levels], 0.93)[:, None]
    drawn = shares * one[bases] + (1 - shares) * normalised(composition * (1 - one[bases]))
    inherited = bases ^ np.where(ties < _RETURNS, np.maximum(ties - len(_GAMMAS), 0), 0)
    bias = (_TRANSITION_BIAS - 1) * (one[inherited ^ 2] + one[inherited] / 2)
    drawn = normalised(drawn * (1 + bias * is_tied[:, None]))

    preferences = types / composition
    at_site = drawn[classes, bases, None] * preferences.T[bases] / (drawn @ preferences.T)
    clarity = np.minimum((types * np.log(preferences)).sum(axis=1) / _CLEAR, 1) ** 2
    rates = np.where(is_tied[:, None], 1 - (1 - _SITE_RATE) * clarity, 1)
    odds = _FRESH_RETURNS / (1 - _FRESH_RETURNS) * 4  # of a draw, such that it has that posterior
    gammas = np.concatenate([[1], _GAMMAS, np.ones(3), odds / (1 + odds)])[ties, None]
    staying = np.where(ties[:, None] < _RETURNS, 1 - gammas * rates, 1 - gammas)
    fresh = gammas * rates * at_site
    likelihoods = staying * (inherited == bases)[:, None] + fresh
    tables = np.log(likelihoods / likelihoods[:, :1]), fresh / likelihoods
    return ClassRatios(*(np.pad(table, ((0, 1), (0, 0))).astype(np.float32) for table in tables))
