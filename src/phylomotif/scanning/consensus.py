"""Which motifs are so short that a p-value of 1e-4 could hide their exact consensus."""

import numpy as np

from phylomotif.alphabet import BASES, IUPAC_PAIRS, consensus
from phylomotif.arrays import Bools, Floats

_SHORT = 0.25**8  # a word that is rarer than this by chance has a low p-value anyway
_VAGUE = 0.25**5  # an IUPAC consensus that is commoner than this stands for no one word
_MEANS = {"N": BASES} | {letter: pair for pair, letter in IUPAC_PAIRS.items()}


def short_consensus(matrix: Floats, composition: Floats) -> Bools | None:
    """[position, base] the bases that the consensus allows, or None if the motif is not short."""
    word = np.array([[base in _MEANS.get(c, c) for base in BASES] for c in consensus(matrix)])
    if word.mean(axis=1).prod() > _VAGUE:
        word = np.eye(4, dtype=bool)[matrix.argmax(axis=1)]
    return word if max(word.mean(axis=1).prod(), (word @ composition).prod()) >= _SHORT else None
