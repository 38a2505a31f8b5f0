"""Starts for weak motifs, from the counts of all words of ten letters.

A motif adds a product of its positions' preferences to those counts. So starts are rank-one
approximations of the excess counts, by the power method. Its cost does not grow with the input.
"""

from functools import reduce

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.alphabet import MISSING
from phylomotif.arrays import Floats, normalised
from phylomotif.likelihood.scoring import tiles
from phylomotif.model.matrices import similarity

_HALF = 5  # letters; a word has two halves
_LETTERS = 2 * _HALF
_MOST_BASES, _TILE_BASES = 60_000_000, 4_000_000
_STARTS, _SWEEPS = 192, 20
# Each start bounds its positions' contrast; without a bound, the best is one word seen by chance.
_CONTRASTS = np.geomspace(0.25, 1.2, _STARTS)[:, None]
_SAME = 0.8  # similarity


def excess_counts(alignments: Alignments, both_strands: bool) -> Floats:
    """[left half, right half] of words in every species, over what a Markov chain expects."""
    species = alignments.species[:: -(-alignments.letters.size // _MOST_BASES)]
    counts = np.zeros(4**_LETTERS, np.float32)
    for tile, inner, _ in tiles(alignments, _LETTERS, _TILE_BASES // len(species)):
        codes = np.pad(tile.arranged(species).codes(), ((0, 0), (0, _LETTERS)))
        room = np.repeat(tile.offsets[1:], tile.lengths) - np.arange(tile.column_count)
        halves, lacking = np.zeros((2, len(codes), tile.column_count + _HALF), np.uint16)
        for place in range(_HALF):
            bases = codes[:, place : place - _HALF]
            halves <<= 2
            halves += bases
            lacking |= bases == MISSING
        words = halves[:, inner] * np.int32(4**_HALF) + halves[:, _HALF:][:, inner]
        is_whole = (lacking[:, inner] | lacking[:, _HALF:][:, inner] == 0) & (
            room[inner] >= _LETTERS
        )
        counts += np.bincount(words[is_whole], minlength=len(counts))
    if both_strands:
        counts += np.flip(counts.reshape((4,) * _LETTERS).T).ravel()
    expected = counts.reshape(16, -1).sum(axis=1) + 1
    transitions = normalised(counts.reshape(4, 4, -1).sum(axis=2) + 1)
    for _ in range(_LETTERS - 2):
        expected = expected.reshape(-1, 4, 1) * transitions
    excess: Floats = counts - expected.ravel()
    return excess.reshape(4**_HALF, -1)


def best_products(excess: Floats, composition: Floats, count: int, seed: int) -> list[Floats]:
    """[position, base] matrices whose product explains most of the excess, no two alike."""
    preferences = (
        np.random.default_rng(seed).dirichlet(np.full(4, 4.0), (2, _HALF, _STARTS)) / composition
    )
    preferences = preferences.astype(np.float32)  # [half, position, start, base]
    for _ in range(_SWEEPS):
        for half, by_word in enumerate((excess.T, excess)):
            within = _product(preferences[1 - half]) @ by_word  # [start, word of this half]
            for place in range(_HALF):
                left = _product(preferences[half, :place])
                right = _product(preferences[half, place + 1 :])
                by_base = within.reshape(_STARTS, 4**place, 4, -1) @ right[:, None, :, None]
                gains = (left[:, None] @ by_base[..., 0])[:, 0] / composition
                preferences[half, place] = _tempered(gains, composition, _CONTRASTS)
    gains = (_product(preferences[0]) @ excess * _product(preferences[1])).sum(axis=1)
    scores = gains / np.sqrt((preferences**2 @ composition).prod(axis=(0, 1)))
    starts: list[Floats] = []
    for start in np.argsort(-scores, kind="stable"):
        matrix = normalised(preferences[:, :, start].reshape(-1, 4) * composition + 0.01)
        if all(similarity(matrix, other)[0] < _SAME for other in starts):
            starts.append(matrix)
        if len(starts) == count:
            break
    return starts


def _product(preferences: Floats) -> Floats:
    """[start, word] from [position, start, base]."""

    def longer(words: Floats, by_base: Floats) -> Floats:
        return (words[:, :, None] * by_base[:, None]).reshape(len(words), -1)

    return reduce(longer, preferences, np.ones((preferences.shape[1], 1), np.float32))


def _tempered(gains: Floats, composition: Floats, contrasts: Floats) -> Floats:
    """[start, base] preferences along the gains, with a mean of 1 and a bounded contrast."""
    mean = (gains @ composition)[:, None]
    spread = np.sqrt((gains - mean) ** 2 @ composition)[:, None]
    scale = np.maximum(mean, spread / np.sqrt(contrasts)) + 1e-20
    preferences: Floats = np.maximum(1 + (gains - mean) / scale, 0.05)
    return preferences
