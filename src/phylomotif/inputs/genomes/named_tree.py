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
# Well-assembled mammals across the placental orders, each by its names in UCSC's alignments.
_WELL_KNOWN = (
    "hg38 hg19 hs1 Homo_sapiens",
    "rheMac10 rheMac8 rheMac3 Macaca_mulatta",
    "HLcalJac4 calJac4 calJac3 Callithrix_jacchus",
    "micMur3 Microcebus_murinus",
    "mm39 mm10 Mus_musculus",
    "oryCun2 Oryctolagus_cuniculus",
    "canFam4 canFam6 canFam3 Canis_lupus_familiaris",
    "felCat9 felCat8 Felis_catus_fca126 Felis_catus",
    "equCab3 equCab2 Equus_caballus",
    "bosTau9 bosTau8 Bos_taurus",
    "susScr11 susScr3 Sus_scrofa",
    "HLloxAfr4 loxAfr3 Loxodonta_africana",
    "rn7 HLratNor7 rn6 Rattus_norvegicus",
)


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


def default_species(source: Source, tree: Tree, known_species: Sequence[str]) -> Sequence[str]:
    """Those to keep of a named alignment of many, where the options choose none; or else none.

    A model or the user's own tree has `known_species`, and the choice is among those.
    """
    is_chosen = source.species or source.best_species
    if is_chosen or len(tree.species) <= MANY or source.reference not in tree.species:
        return ()
    tree = tree.pruned({source.reference, *(known_species or tree.species)} & {*tree.species})
    if len(tree.species) <= MANY:
        return tree.species
    offered = ([source.rename.get(name, name) for name in names.split()] for names in _WELL_KNOWN)
    present = [[name for name in names if name in tree.species] for names in offered]
    others = [names[0] for names in present if names and source.reference not in names]
    is_mammal = any(source.reference in names for names in present)
    return useful_few(tree, source.reference, others if is_mammal else ())


def useful_few(tree: Tree, reference: str, preferred: Sequence[str] = ()) -> list[str]:
    """After the preferred, one at a time the species that adds most length, less if it is far.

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
        best = max(paths, key=lambda name: worth[name] * lengths[list(paths[name])].sum())
        picked.append(next((name for name in preferred if name in paths), best))
        covered = paths.pop(picked[-1])
        paths = {name: path - covered for name, path in paths.items()}
    return picked
