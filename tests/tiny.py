"""Random small models and alignments."""

import numpy as np

from phylomotif.alignment import Alignments, Region
from phylomotif.alphabet import decode
from phylomotif.model.parameters import Background, Motif
from phylomotif.tree import Tree

SETTINGS = ("turnover", "tree", "independent", "reference")
# ((a, b), c), and ((b, c), (a, d), e) with its polytomy and a clade that lacks the reference.
THREE = Tree((2, 2, 4, 4, -1), ("a", "b", "", "c", ""), np.zeros(5))
FIVE = Tree((2, 2, 7, 5, 5, 7, 7, -1), ("b", "c", "", "a", "d", "", "e", ""), np.zeros(8))


def random_background(random, setting, order, tree=THREE):
    species = tuple(sorted(tree.species))
    if setting in ("independent", "reference"):
        species = species[:1] if setting == "reference" else species
        tree = Tree.star(species)
    gammas = np.ones(len(tree)) if setting == "independent" else random.uniform(0.1, 0.7, len(tree))
    gammas[-1] = 0
    rows = tuple(0 if "a" in clade else species.index(clade[-1]) for clade in tree.clades)
    categories = (np.array([0.3, 1.0, 2.5]), np.array([0.2, 0.5, 0.3]))
    return Background(
        species,
        tree,
        gammas,
        rows,
        np.full(4, 0.25),
        random.dirichlet(np.full(4, 3.0), 4**order),
        *(categories if setting == "turnover" else ()),
        has_ages=setting == "turnover",
        has_position_rates=setting == "turnover",
    )


def random_motif(random, background, width, order):
    tables = [random.dirichlet(np.ones(4), 4 ** min(w, order)) for w in range(width)]
    return Motif(
        "m",
        np.array([np.tile(table, (4**order // len(table), 1)) for table in tables]),
        random.uniform(0.3, 2, width) if background.has_position_rates else np.ones(width),
        random.dirichlet(np.full(len(background.age_nodes), 2.0)),
        random.uniform(0.3, 0.9),
        np.ones(1),
    ).placed_anywhere()


def random_codes(random, species, length, gaps=0.15):
    """Rows that resemble each other. The reference has a fifth of the others' missing bases."""
    fresh = random.integers(4, size=(species, length))
    codes = np.where(random.random(fresh.shape) < 0.35, fresh, fresh[0])
    missing = random.random(fresh.shape) < gaps * np.array([0.2] + [1] * (species - 1))[:, None]
    return np.where(missing, 4, codes)


def alignments_of(species, blocks):
    offsets = np.cumsum([0] + [block.shape[1] for block in blocks])
    regions = tuple(Region(f"r{index}") for index in range(len(blocks)))
    return Alignments(tuple(species), regions, offsets, decode(np.hstack(blocks)))
