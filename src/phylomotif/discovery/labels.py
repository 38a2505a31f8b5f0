"""What to tell the user about a motif once it is found. Nothing here affects the search."""

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import COMPLEMENT_CODES, MISSING, encode
from phylomotif.arrays import Floats
from phylomotif.model.matching import LEAST_SIMILARITY
from phylomotif.model.matrices import periodicity, similarity
from phylomotif.results.sites import Sites

_PERIODIC = 0.75  # the correlation of a motif with itself, one period on
_LEAST_SITES = 5
_BESIDE = 15  # bases on each side of a site that are compared between sites
_ALIKE = 0.2  # how much more often than by chance those agree, in copies of a repeat


def flags(
    matrix: Floats,
    sites: Sites,
    alignments: Alignments,
    start: Floats | None = None,
    is_weak: bool = False,
) -> str:
    is_repeat = len(sites.starts) >= _LEAST_SITES and any(
        sign(sites, len(matrix), alignments) for sign in (_mostly_masked, _alike_beyond)
    )
    marks = {
        "weak": is_weak,
        "low-complexity": _is_periodic(matrix),
        "repeat": is_repeat,
        "drifted": has_drifted(matrix, start),
    }
    return ",".join(name for name, applies in marks.items() if applies)


def has_drifted(matrix: Floats, start: Floats | None) -> bool:
    return start is not None and similarity(matrix, start)[0] < LEAST_SIMILARITY


def _is_periodic(matrix: Floats) -> bool:
    periods = range(1, min(6, len(matrix) // 3) + 1)
    return any(periodicity(matrix, k) > _PERIODIC * (1 - k / len(matrix)) for k in periods)


def _mostly_masked(sites: Sites, width: int, alignments: Alignments) -> bool:
    """Whether sites lie in lower case, which marks repeats, far more than the regions do."""
    is_masked = alignments.letters[0] >= ord("a")
    share = is_masked[sites.columns(alignments, np.arange(width))].all(axis=1).mean()
    return bool(share > 0.5 and 1 - share < (1 - is_masked.mean()) / 2)


def _alike_beyond(sites: Sites, width: int, alignments: Alignments) -> bool:
    """Whether the sites resemble each other well past the motif, on either side."""
    begins, ends = alignments.offsets[np.array([sites.regions, sites.regions + 1]), None]
    columns = sites.columns(alignments, np.r_[-_BESIDE:0, width : width + _BESIDE])
    codes = encode(alignments.letters[0, np.clip(columns, begins, ends - 1)])
    codes[(columns < begins) | (columns >= ends)] = MISSING
    codes[sites.is_reverse] = COMPLEMENT_CODES[codes[sites.is_reverse]]
    counts = (codes[:, :, None] == np.arange(4)).sum(axis=0)
    totals = counts.sum(axis=1)
    agreement = (counts * (counts - 1)).sum(axis=1) / np.maximum(totals * (totals - 1), 1)
    chance = alignments.composition @ alignments.composition
    return bool(agreement.reshape(2, -1).mean(axis=1).max() > chance + _ALIKE)
