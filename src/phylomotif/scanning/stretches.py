"""The background as p-values take it: conserved in runs, and most in those rich in G and C.

Scores are ratios to a background whose every column draws its rate anew. Real DNA has far more
wholly conserved windows than that gives, so each window that is drawn for the null is weighed by
its likelihood under states that last. If the input has no such runs, the weights come to 1.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import block_diag

from phylomotif.alignment import Alignments
from phylomotif.arrays import Bytes, Floats, Ints, normalised
from phylomotif.fitting.sampling import sample
from phylomotif.likelihood.conservation import against_best, followed, in_lanes, kind_logs
from phylomotif.model.chain import stationary_joint
from phylomotif.model.parameters import Background

# Three states weigh the background's rates by these powers of them: as it is, fast and slow.
_POWERS = np.array([[0], [1], [-4]])
# Four more are conserved, in all columns or in most, with 3 or 1/3 times the odds of G and C.
_CONSERVED, _GC = np.kron([[1, 0], [0.6, 0.4]], np.eye(2)), np.array([1, 3, 3, 1])
_SLOWER = 8  # than the background's slowest rate
_FIRST_STAY, _PSEUDOCOUNT, _ITERATIONS = 0.9, 0.1, 25
_FITTED_COLUMNS = 100_000


class Stretches(NamedTuple):
    background: Background
    entries: Floats  # [state]
    stays: Floats  # [state]

    @classmethod
    def fitted(cls, background: Background, regions: Alignments, seed: int) -> Self:
        """How often each state starts and how long it lasts, by EM."""
        regions, _ = sample(regions.arranged(background.species), _FITTED_COLUMNS, seed)
        likelihoods, numbers = _by_state(background, regions.codes().T)
        emissions, states = in_lanes(likelihoods)[numbers], likelihoods.shape[1]
        entries = normalised(np.append(states, np.ones(states - 1)))
        stays = np.full(states, _FIRST_STAY)
        for _ in range(_ITERATIONS):
            passes = followed(emissions, regions.offsets, entries, stays)
            counts = np.array([passes.entered, passes.stayed, passes.left], float)
            entered, stayed, left = counts[:, :states] + _PSEUDOCOUNT
            entries, stays = normalised(entered), stayed / (stayed + left)
        return cls(background, entries, stays)

    def ratios(self, codes: Ints) -> Floats:
        """[span] the likelihood against that of the background, of [column, span, row] bases."""
        likelihoods, numbers = _by_state(self.background, codes.reshape(-1, codes.shape[2]))
        likelihoods /= likelihoods[:, :1].copy()
        steps = np.diag(self.stays) + np.outer(1 - self.stays, self.entries)
        forward = normalised(self.entries / (1 - self.stays))
        for column in numbers.reshape(codes.shape[:2]):
            forward = forward @ steps * likelihoods.take(column, axis=0)
        totals: Floats = forward.sum(axis=1)
        return totals


def _by_state(background: Background, columns: Bytes | Ints) -> tuple[Floats, Ints]:
    """[pattern, state] likelihoods in proportion, and the pattern of each column."""
    rates, weights = background.rates, background.rate_weights
    usual = stationary_joint(background.probabilities).sum(axis=0)  # what the draws have
    tilted = normalised(np.array([usual * _GC, usual / _GC]))
    compositions = np.vstack([np.tile(usual, (len(rates), 1)), tilted, tilted])
    every_rate = np.append(rates, np.repeat([rates.min() / _SLOWER, rates @ weights], 2))
    logs, numbers = kind_logs(background, compositions, every_rate, columns)
    mixtures = block_diag(normalised(weights * rates**_POWERS), _CONSERVED).astype(float)
    return against_best(logs) @ mixtures.T, numbers
