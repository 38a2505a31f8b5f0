"""What to tell the user about a motif once it is found. Nothing here affects the search."""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.discovery.search import Finding
from phylomotif.model.matching import LEAST_SIMILARITY
from phylomotif.model.matrices import periodicity, similarity
from phylomotif.results.sites import Sites
from phylomotif.significance.p_values import SIGNIFICANT

_PERIODIC = 0.75  # the correlation of a motif with itself, one period on


def flags(found: Finding, alignments: Alignments, start: Floats | None = None) -> str:
    matrix = found.motif.matrix
    marks = {
        "weak": found.evidence <= SIGNIFICANT,
        "low-complexity": is_periodic(matrix),
        "repeat": found.judged.is_repeat
        or _mostly_masked(found.tally.sites, len(matrix), alignments),
        "drifted": has_drifted(matrix, start),
    }
    return ",".join(name for name, applies in marks.items() if applies)


def has_drifted(matrix: Floats, start: Floats | None) -> bool:
    return start is not None and similarity(matrix, start)[0] < LEAST_SIMILARITY


def is_periodic(matrix: Floats) -> bool:
    periods = range(1, min(6, len(matrix) // 3) + 1)
    return any(periodicity(matrix, k) > _PERIODIC * (1 - k / len(matrix)) for k in periods)


def _mostly_masked(sites: Sites, width: int, alignments: Alignments) -> bool:
    """Whether sites lie in lower case, which marks repeats, far more than the regions do."""
    is_masked = alignments.letters[0] >= ord("a")
    share = is_masked[sites.columns(alignments, np.arange(width))].all(axis=1).sum() / (
        len(sites.starts) + 1
    )
    return bool(share > 0.5 and 1 - share < (1 - is_masked.mean()) / 2)
