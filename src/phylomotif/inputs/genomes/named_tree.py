"""The tree that a named alignment brings, and the few species that are picked from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phylomotif.errors import in_file
from phylomotif.formats.newick import parse_tree, read_tree
from phylomotif.formats.remote_file import RemoteFile
from phylomotif.inputs.genomes.names import is_url
from phylomotif.inputs.source import Source
from phylomotif.tree import Tree

MANY, FEW = 100, 12
_HALF_ALIGNED = 0.15  # substitutions per site over which a species' worth is taken to halve


def named_tree(source: Source) -> Tree | None:
    """With its leaves renamed as the source's species are."""
    if source.named_maf is None or not (place := source.named_maf.tree):
        return None
    with in_file(place):
        if is_url(place):
            tree = parse_tree(RemoteFile(place).whole().decode("utf-8-sig", errors="replace"))
        else:
            tree = read_tree(place)
        return replace(tree, names=tuple(source.rename.get(name, name) for name in tree.names))


def default_species(source: Source, known_species: Sequence[str]) -> Sequence[str]:
    """Those to keep of a named alignment of many, where the options choose none; or else none.

    A model or the user's own tree has `known_species`, and the choice is among those.
    """
    tree = None if source.species or source.best_species else named_tree(source)
    if tree is None or len(tree.species) <= MANY or source.reference not in tree.species:
        return ()
    tree = tree.pruned({source.reference, *(known_species or tree.species)} & {*tree.species})
    return tree.species if len(tree.species) <= MANY else useful_few(tree, source.reference)


def useful_few(tree: Tree, reference: str) -> list[str]:
    """One at a time, the species that adds most branch length, discounted by its distance.

    Length is what tells a conserved site from its flanks, but far species are seldom aligned.
    """
    lengths = np.nan_to_num(tree.lengths, nan=1.0)
    home = set(tree.lineage(reference))
    paths = {name: home ^ set(tree.lineage(name)) for name in tree.species if name != reference}
    worth = {
        name: 0.5 ** (lengths[list(path)].sum() / _HALF_ALIGNED) for name, path in paths.items()
    }
    picked = [reference]
    while paths and len(picked) < FEW:
        picked.append(max(paths, key=lambda name: worth[name] * lengths[list(paths[name])].sum()))
        covered = paths.pop(picked[-1])
        paths = {name: path - covered for name, path in paths.items()}
    return picked
