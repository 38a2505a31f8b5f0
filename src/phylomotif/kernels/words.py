"""Score every word of one layout, as if it were a motif that allows no mismatch."""

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.compiler import kernel


@kernel
def score_words(
    words: Ints,
    left_ratios: Floats,
    right_ratios: Floats,
    shift: int,
    priors: Floats,
    offsets: Ints,
    odds: Floats,
    summed: Floats,
    scores: Floats,
    factors: Floats,
) -> None:
    """Multiply (1 + odds × the region's summed ratios) of each region into `factors[odds, word]`.

    A factor that grows large moves to `scores` as its log.

    `words[column]` is the word that starts there, or -1. Its ratio is the sum, over whether
    it is kept, of that of its left block times that of its right, which starts `shift` columns on.
    """
    for region in range(len(offsets) - 1):
        for column in range(offsets[region], offsets[region + 1]):
            if words[column] >= 0:
                ratio = 0.0
                for kept in range(len(left_ratios)):
                    ratio += left_ratios[kept, column] * right_ratios[kept, column + shift]
                summed[words[column]] += ratio * priors[column]
        for column in range(offsets[region], offsets[region + 1]):
            word = words[column]
            if word >= 0 and summed[word] > 0.0:
                for index in range(len(odds)):
                    factors[index, word] *= 1.0 + odds[index] * summed[word]
                    if factors[index, word] > 1e100:
                        scores[index, word] += np.log(factors[index, word])
                        factors[index, word] = 1.0
                summed[word] = 0.0
