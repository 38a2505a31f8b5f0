"""The example of the demo and the tutorial: an invented factor in six invented species."""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments, Locus
from phylomotif.arrays import normalised
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Model, Motif, gammas_of
from phylomotif.simulation.models import background_of
from phylomotif.tree import Tree

REGIONS = 200
LENGTH = 150
MISSING_SHARE = 0.08

# ((((A, B), C), (D, E)), F)
_TREE = Tree(
    (2, 2, 4, 4, 8, 7, 7, 8, 10, 10, -1),
    ("speciesA", "speciesB", "", "speciesC", "", "speciesD", "speciesE", "", "", "speciesF", ""),
    np.array([0.03, 0.04, 0.04, 0.09, 0.07, 0.11, 0.14, 0.05, 0.05, 0.24, 0.0]),
)
_COMPOSITION = np.array([0.28, 0.22, 0.22, 0.28])
_AFTER_EACH_BASE = np.array(
    [[31, 19, 25, 25], [32, 25, 12, 31], [27, 22, 25, 26], [23, 22, 25, 30]]
)
_COUNTS = np.array([
    [62, 6, 26, 6], [2, 2, 2, 94], [1, 1, 97, 1], [2, 94, 2, 2], [2, 93, 2, 3], [48, 2, 48, 2],
    [2, 48, 2, 48], [12, 10, 12, 66], [95, 1, 3, 1], [94, 2, 2, 2], [2, 2, 92, 4], [8, 62, 8, 22],
])  # fmt: skip
_DEPENDENT = 6  # this position and the one before read AT or GC, and seldom AC or GT
_RATES = np.array([1.1, 0.6, 0.4, 0.5, 0.6, 0.7, 0.7, 1.2, 0.5, 0.5, 0.7, 1.2])
_AGES = np.array([0.06, 0.08, 0.14, 0.27, 0.45])
_POSITIONAL_WEIGHTS = np.array([0.05, 0.15, 0.8, 0.0, 0.0])
_CHROMOSOMES = 3


def example_model() -> Model:
    background = background_of(
        _TREE,
        gammas_of(_TREE.lengths, _COMPOSITION),
        normalised(_AFTER_EACH_BASE.astype(float)),
        composition=_COMPOSITION,
        rates=(0.4, 1.0, 1.6),
        has_ages=True,
    )
    table = raised(_COUNTS[:, None].astype(float), 1)
    table[_DEPENDENT, [0, 2]] = [[2, 6, 2, 90], [2, 90, 2, 6]]
    motif = Motif("planted", normalised(table), _RATES, _AGES, 0.85, _POSITIONAL_WEIGHTS)
    return Model("turnover", background, (motif,))


def on_genome(
    positives: Alignments, negatives: Alignments, random: np.random.Generator
) -> tuple[Alignments, Alignments]:
    """Both sets scattered over a few chromosomes, and the positives given strengths, as peaks."""
    regions = [*positives.regions, *negatives.regions]
    lengths = [*positives.lengths.tolist(), *negatives.lengths.tolist()]
    ends = [0] * _CHROMOSOMES
    for index in random.permutation(len(regions)):
        chromosome = int(random.integers(_CHROMOSOMES))
        start = ends[chromosome] + int(random.integers(1_000, 10_000))
        ends[chromosome] = start + lengths[index]
        regions[index] = regions[index]._replace(
            locus=Locus(f"chr{chromosome + 1}", start, ends[chromosome]),
            summit=lengths[index] // 2,
            strength=round(float(random.lognormal(3, 0.5)), 1) if index < len(positives) else None,
        )
    return (
        replace(positives, regions=tuple(regions[: len(positives)])),
        replace(negatives, regions=tuple(regions[len(positives) :])),
    )
