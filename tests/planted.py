"""Random regions with words written into them, and motifs of those words."""

import numpy as np

from phylomotif import Alignments, KnownMotif
from phylomotif.alignment import Region

FIRST, SECOND = "TGACGCAATC", "GGTATCCGAT"


def reverse(word):
    return word[::-1].translate(str.maketrans("ACGT", "TGCA"))


def motif(word, identifier=None, name=""):
    matrix = 0.96 * np.eye(4)[["ACGT".index(base) for base in word]] + 0.01
    return KnownMotif(identifier or word, name, matrix)


def decoys(count, seed=0):
    random = np.random.default_rng(seed)
    matrices = (random.dirichlet([0.25] * 4, random.integers(6, 16)) for _ in range(count))
    return [KnownMotif(f"D{number}", "", matrix) for number, matrix in enumerate(matrices)]


def regions(count, words=lambda number, random: (), seed=1, species="a", length=150):
    """`words` gives a region's (start, word) pairs. Other species keep them, and little else."""
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        texts = random.choice(list("ACGT"), (len(species), length))
        texts = np.where(random.random(texts.shape) < 0.7, texts[0], texts)
        for start, word in words(number, random):
            texts[:, start : start + len(word)] = list(word)
        own = {name: "".join(text).encode() for name, text in zip(species, texts, strict=True)}
        rows.append((Region(f"r{number}"), own))
    return Alignments.from_rows(rows, species[0])


def paired(number, random):
    """In every other region, SECOND lies 7 bases after FIRST, on either strand."""
    if number % 2:
        return ()
    text = FIRST + "".join(random.choice(list("ACGT"), 7)) + SECOND
    return [(random.integers(120), reverse(text) if number % 4 else text)]
