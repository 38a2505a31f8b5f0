"""How old the sites of a motif are in this input, for a motif that comes without ages.

Each window is background or, with a small probability for each age, a site. EM estimates those
probabilities and leaves the motif as it is. Where sites are too few, the ages stay equally likely.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, normalised
from phylomotif.likelihood.screen import Finder
from phylomotif.model.parameters import Background, Model, Motif
from phylomotif.parallel import Progress, Workers

_FLOOR = 2.0  # windows that score less count as background
_ITERATIONS = 30
_TOGETHER = 32  # motifs that share one pass over the sample


def with_fitted_ages(
    model: Model, sample: Alignments, workers: Workers, progress: Progress
) -> Model:
    if len(model.background.age_nodes) == 1:
        return model
    count = len(model.motifs)
    batches = [model.motifs[first : first + _TOGETHER] for first in range(0, count, _TOGETHER)]
    motifs: list[Motif] = []
    progress("Fitting site ages", 0, count)
    for batch in workers.map(partial(_fit, model.background, sample, model.both_strands), batches):
        motifs += batch
        progress("Fitting site ages", len(motifs), count)
    return replace(model, motifs=tuple(motifs))


def _fit(
    background: Background, sample: Alignments, both_strands: bool, motifs: Sequence[Motif]
) -> list[Motif]:
    finder = Finder(background, motifs, [_FLOOR] * len(motifs), both_strands)
    found, windows = finder.search(sample, np.ones(sample.column_count, bool))
    return [
        replace(motif, age_weights=_weights(one.age_logs, count))
        for motif, one, count in zip(motifs, found, windows, strict=True)
    ]


def _weights(logs: Floats, windows: float) -> Floats:
    """From [window, age] log ratios, with one pseudocount an age."""
    peaks = logs.max(axis=1, initial=0.0)
    ratios, background = np.exp(logs - peaks[:, None]), np.exp(-peaks)
    sites = np.full(logs.shape[1], 1 + len(logs) / logs.shape[1])
    for _ in range(_ITERATIONS):
        odds = sites / max(windows - sites.sum(), 1.0)
        sites = 1 + odds * (1 / (background + ratios @ odds) @ ratios)
    return normalised(sites)
