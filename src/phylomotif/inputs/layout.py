"""Tell from the rows themselves whether an input is aligned. Rows of one length need not be."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from phylomotif.inputs.likeness import affordable, shared_words, spread

_GAPPED_REGIONS = 0.1  # only an aligner puts gaps inside the rows of so many
_SHIFTED_PAIRS = 0.02  # over 50 times the share of pairs that have such a word by chance
_LEAST_WORDS = 3
_SAMPLE_REGIONS = 200


class Layout(Enum):
    """What is known of an input before its rows are looked at."""

    UNKNOWN = auto()
    ALIGNED = auto()
    UNALIGNED = auto()  # unless its gaps say otherwise


def needs_aligning(regions: Sequence[Mapping[str, bytes]], reference: str, layout: Layout) -> bool:
    """One answer for the whole input, since a single region often cannot tell."""
    regions = [rows for rows in regions if len(rows) > 1]
    if layout is Layout.ALIGNED or not regions:
        return False
    ragged = sum(len({len(row) for row in rows.values() if row}) > 1 for rows in regions)
    sample = spread(regions, _SAMPLE_REGIONS)
    gapped = sum(any(b"-" in row.strip(b"-") for row in rows.values()) for rows in sample)
    if gapped >= _GAPPED_REGIONS * len(sample):
        return ragged > max(len(regions) / 2, 1)  # a few ragged ones are damage, and are refused
    return layout is Layout.UNALIGNED or ragged > 0 or _are_shifted(sample, reference)


def _are_shifted(regions: Sequence[Mapping[str, bytes]], reference: str) -> bool:
    """Whether rows share long words, on either strand, at places where their columns disagree."""
    pairs = []
    for rows in regions:
        names = sorted(rows, key=lambda name: (name != reference, name))
        for one, other in [*pairwise(names), *((names[0], name) for name in names[2:])]:
            pairs.append((rows[one], rows[other]))
    pairs = affordable(pairs)
    shifted = shared_words(pairs, where_columns_differ=True)
    is_common = np.count_nonzero(shifted) >= _SHIFTED_PAIRS * len(pairs)
    return bool(is_common and shifted.sum() >= _LEAST_WORDS)
