"""Write HOMER's format: `>consensus`, name and threshold, then probabilities, a row a position."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phylomotif.alphabet import consensus
from phylomotif.arrays import Floats, normalised
from phylomotif.formats.matrix_text import spaced, word
from phylomotif.formats.text import create_text
from phylomotif.model.matrices import KnownMotif

_LEAST_PROBABILITY = 0.001  # as in HOMER's own motifs
_THRESHOLD_P_VALUE = 1e-4
_SCORE_STEP = 0.01


def write_homer(path: Path, motifs: Sequence[KnownMotif]) -> None:
    with create_text(path) as file:
        for motif in motifs:
            matrix = normalised(np.maximum(motif.matrix, _LEAST_PROBABILITY))
            file.write(
                f">{consensus(matrix)}\t{word(_full_name(motif))}\t{_threshold(matrix):.6f}\n"
            )
            file.writelines(spaced(row, separator="\t") + "\n" for row in matrix)


def _full_name(motif: KnownMotif) -> str:
    """HOMER has one field for it, and shows what comes before the first `/` as the factor."""
    if motif.name in ("", motif.identifier.split("/")[0], consensus(motif.matrix)):
        return motif.identifier
    return f"{motif.name}/{motif.identifier}"


def _threshold(matrix: Floats) -> float:
    """The natural log odds against equal bases that one random word in 10,000 reaches.

    A motif too short for that gets a threshold that lets its best words pass.
    """
    odds = np.log(4 * matrix)
    losses = np.round((odds.max(axis=1, keepdims=True) - odds) / _SCORE_STEP).astype(int)
    chances = np.ones(1)
    for row in losses:
        chances = np.convolve(chances, np.bincount(row) / 4)
    allowed = max(int(np.searchsorted(np.cumsum(chances), _THRESHOLD_P_VALUE, "right")), 1)
    last = np.flatnonzero(chances[:allowed])[-1]
    return float(odds.max(axis=1).sum() - (last + 0.5) * _SCORE_STEP)
