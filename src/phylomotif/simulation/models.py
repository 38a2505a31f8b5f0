"""Models to simulate from, built from a tree and a motif instead of fitted to data."""

from collections.abc import Sequence

import numpy as np

from phylomotif.arrays import Floats, normalised
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, Motif
from phylomotif.tree import Tree

UNIFORM = np.full(4, 0.25)
_CONCENTRATION = 8.0  # of the Dirichlet by which an order scatters; about 0.15 bits a position


def background_of(
    tree: Tree,
    gammas: Floats,
    probabilities: Floats | None = None,
    *,
    reference: str | None = None,
    composition: Floats = UNIFORM,
    rates: Sequence[float] = (1.0,),
    has_ages: bool = False,
) -> Background:
    """By default the first leaf is the reference, and bases are independent and equally likely."""
    species = tuple(dict.fromkeys([reference or tree.species[0], *tree.species]))
    row_of = {name: row for row, name in enumerate(species)}
    return Background(
        species,
        tree.without_lengths(),
        np.append(gammas[:-1], 0.0),
        tuple(min(row_of[name] for name in clade) for clade in tree.clades),
        composition,
        composition[None] if probabilities is None else probabilities,
        np.array(rates, float),
        normalised(np.ones(len(rates))),
        has_ages=has_ages,
        has_position_rates=has_ages,
    )


def random_motif(width: int, order: int, random: np.random.Generator) -> Motif:
    """Each position's distribution is uniform on the simplex. Each order scatters about the one
    below, so that, as in real motifs, dependencies add to a signal that a logo would show."""
    tables = []
    for position, table in enumerate(random.dirichlet(np.ones(4), (width, 1))):
        for higher in range(1, min(position, order) + 1):
            table = normalised(random.gamma(_CONCENTRATION * raised(table, higher)) + 1e-4)
        tables.append(raised(table, order))
    return Motif.from_matrix(np.array(tables))


def random_chain(order: int, composition: Floats, random: np.random.Generator) -> Floats:
    """[context, base] contexts that depart from the composition about as a genome's do."""
    return random.dirichlet(40 * composition, 4**order) if order else composition[None]
