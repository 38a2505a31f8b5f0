"""Each base's conservation, by the two states of phastCons (Siepel et al. 2005)."""

from typing import NamedTuple

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.likelihood.conservation import against_best, followed, in_lanes, kind_logs
from phylomotif.likelihood.scoring import tiles
from phylomotif.model.parameters import Background

SLOWING = 0.3  # the conserved rate over the neutral one: phastCons's rho
COVERAGE, LENGTH = 0.25, 12  # the prior share of conserved bases, and the mean length of their runs


class Track(NamedTuple):
    """Each array is [column]."""

    chances: Floats  # that it is conserved
    log_odds: Floats  # of its bases alone, conserved against neutral
    scores: Floats  # conserved or slower against the whole background, to compare with sites


def unconserved_rate(background: Background) -> float:
    """The mean without the slowest. Fitted lengths are those of conserved bases and genes too."""
    faster = background.rates.argsort()[1:]
    return float(np.average(background.rates[faster], weights=background.rate_weights[faster]))


def track_of(background: Background, neutral_rate: float, alignments: Alignments) -> Track:
    """The alignments have the background's species."""
    rates = np.append([SLOWING * neutral_rate, neutral_rate], background.rates)
    compositions = np.tile(background.composition, (len(rates), 1))
    logs = np.empty((alignments.column_count, len(rates)))
    for tile, _, place in tiles(alignments, 0):
        by_pattern, numbers = kind_logs(background, compositions, rates, tile.codes().T)
        logs[place] = by_pattern[numbers]
    shares, stays = np.array([COVERAGE, 1 - COVERAGE]), np.full(2, 1 - 1 / LENGTH / (1 - COVERAGE))
    passes = followed(in_lanes(against_best(logs[:, :2])), alignments.offsets, shares, stays)
    usual = log_sum_exp(logs[:, 2:] + np.log(background.rate_weights), 1)
    slow = np.logaddexp(logs[:, 0], logs[:, 2 + background.rates.argmin()]) - np.log(2)
    return Track(passes.in_first.clip(0, 1), logs[:, 0] - logs[:, 1], slow - usual)
