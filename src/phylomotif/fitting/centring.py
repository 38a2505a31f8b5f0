"""Find where in a motif the summit tends to fall. EM learns how tightly sites gather there."""

from dataclasses import replace

import numpy as np

from phylomotif.arrays import Floats, log_sum_exp
from phylomotif.fitting.motifs import ShortlistFit
from phylomotif.likelihood.placement import DISTANCES, heights
from phylomotif.model.parameters import POSITIONAL_SDS, Motif

FIRST_POSITIONAL_WEIGHTS = np.array([0.3, 0.1, 0.2, 0.3, 0.1])
_OFFSETS = np.arange(-40, 41) / 2
_OFFSET_LOGS = -np.abs(_OFFSETS) / 3 - log_sum_exp(-np.abs(_OFFSETS) / 3)  # the prior
_NEAR = np.abs(DISTANCES) <= 60
_HEIGHTS = heights(_OFFSETS)[:, :, _NEAR]


def centred(motif: Motif) -> Motif:
    """The motif, ready to learn that its sites gather about the summit."""
    return replace(motif, positional_weights=FIRST_POSITIONAL_WEIGHTS, summit_offset=0.0)


def recentred(fit: ShortlistFit) -> Motif:
    """The motif at the offset that suits its sites best."""
    if not fit.motif.is_centred:
        return fit.motif
    logs = _offset_logs(fit, FIRST_POSITIONAL_WEIGHTS) + _OFFSET_LOGS
    weights = 0.8 * fit.motif.positional_weights + 0.2 * FIRST_POSITIONAL_WEIGHTS
    return replace(
        fit.motif, summit_offset=float(_OFFSETS[logs.argmax()]), positional_weights=weights
    )


def offset_cost(fit: ShortlistFit) -> float:
    """The log likelihood averaged over offsets, less that at the motif's own."""
    logs = _offset_logs(fit, fit.motif.positional_weights)
    own = logs[np.abs(_OFFSETS - fit.motif.summit_offset).argmin()]
    return min(float(log_sum_exp(logs + _OFFSET_LOGS) - own), 0.0)


def _offset_logs(fit: ShortlistFit, positional_weights: Floats) -> Floats:
    """[offset] the log probability of the sites' distances, in a region of the usual length."""
    length = float(np.median(fit.windows.columns.alignments.lengths))
    masses = np.minimum(np.sqrt(2 * np.pi) * np.array(POSITIONAL_SDS), length)
    sites = fit.expectation.posterior.by_window
    counts = np.bincount(fit.windows.placement.bins, sites, len(DISTANCES))[_NEAR]
    logs: Floats = np.log((positional_weights / masses) @ _HEIGHTS) @ counts
    return logs
