"""Negatives that keep each alignment's columns, and so its composition and conservation."""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.insertions import Insertions


def shuffle_columns(alignments: Alignments, random: np.random.Generator) -> Alignments:
    """The same regions in the same order, each with its columns in a random order."""
    order = np.arange(alignments.column_count)
    for start, stop in zip(alignments.offsets, alignments.offsets[1:], strict=False):
        random.shuffle(order[start:stop])
    regions = tuple(region._replace(locus=None) for region in alignments.regions)
    return replace(
        alignments,
        regions=regions,
        letters=alignments.letters[:, order],
        insertions=Insertions.none(),
    )
