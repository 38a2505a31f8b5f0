"""Where the root may be. A gain below the root is a loss if the root lies on its other side."""

from dataclasses import replace

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats
from phylomotif.fitting.background import background_on_tree
from phylomotif.fitting.topology import midpoint_rooted
from phylomotif.likelihood.presence import LONGEST_BRANCH
from phylomotif.model.parameters import Model, gammas_of
from phylomotif.tree import Tree


def has_root(tree: Tree) -> bool:
    """Newick writes an unrooted tree with three branches at the top. A leaf there at length 0 is
    the ancestor itself."""
    top = tree.children[-1]
    return len(top) == 2 or any(not tree.children[n] and tree.lengths[n] == 0 for n in top)


def rooted_at_midpoint(model: Model, sample: Alignments) -> Model:
    """The same unrooted tree, however it was written. The weights of ages become equal."""
    old = model.background
    tree = midpoint_rooted(_finite(old.tree))
    gammas = gammas_of(tree.lengths, old.composition)
    new = background_on_tree(sample.arranged(old.species), tree.without_lengths(), gammas)
    background = replace(old, topology=new.topology, gammas=gammas, context_rows=new.context_rows)
    ages = np.full(len(background.age_nodes), 1 / len(background.age_nodes))
    motifs = tuple(replace(motif, age_weights=ages) for motif in model.motifs)
    return replace(model, background=background, motifs=motifs)


def root_is_above(tree: Tree) -> Floats:
    """[node] the probability that an event on the branch goes the way that the tree shows, if the
    root is as likely at any point of the tree as at another."""
    tree, below = _finite(tree), np.zeros(len(tree))
    for node, parent in enumerate(tree.parents[:-1]):
        below[parent] += below[node] + tree.lengths[node]
    shares: Floats = (below + tree.lengths / 2) / max(below[-1], 1e-300)
    return 1 - shares


def _finite(tree: Tree) -> Tree:
    return tree.with_lengths(np.minimum(tree.lengths, LONGEST_BRANCH))
