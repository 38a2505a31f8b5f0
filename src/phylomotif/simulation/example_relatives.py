"""Draft genomes of the example's other species, around the rows that they have in its regions."""

from collections.abc import Mapping, Sequence

import numpy as np

from phylomotif.alignment import Locus
from phylomotif.alphabet import decode, encode
from phylomotif.arrays import Bytes
from phylomotif.simulation.genomes import Dna, diverged, in_contigs
from phylomotif.tree import Tree

_CONTIG = 200_000  # bases, on average


def relative_genomes(
    chromosomes: Mapping[str, bytes],
    regions: Sequence[tuple[Locus, Mapping[str, str]]],
    tree: Tree,
    reference: str,
) -> dict[str, list[bytes]]:
    """Each species' contigs. The regions come in the order of the reference's chromosomes."""
    random = np.random.default_rng(0)
    genomes: dict[str, list[bytes]] = {name: [] for name in tree.species if name != reference}
    for chrom, letters in chromosomes.items():
        leaves = _evolved(Dna.ancestral(_codes(letters)), tree, reference, random)
        for name, contigs in genomes.items():
            rows = [(locus, rows.get(name, "")) for locus, rows in regions if locus.chrom == chrom]
            whole = _with_rows(leaves[name], rows)
            pieces = in_contigs(whole, 1 + len(whole.codes) // _CONTIG, random)
            contigs += [decode(piece.codes).tobytes() for piece in pieces]
    return genomes


def _evolved(dna: Dna, tree: Tree, reference: str, random: np.random.Generator) -> dict[str, Dna]:
    """The process is reversible, so it runs from the reference to the root, and on from there."""
    lineage = tree.lineage(reference)
    states = {lineage[0]: dna}
    for node in lineage[:-1]:
        states[tree.parents[node]] = diverged(states[node], tree.lengths[node], random)
    for node in reversed(range(len(tree))):
        if node not in states:
            states[node] = diverged(states[tree.parents[node]], tree.lengths[node], random)
    return {tree.names[node]: state for node, state in states.items()}


def _with_rows(dna: Dna, rows: Sequence[tuple[Locus, str]]) -> Dna:
    reached, parts, done = np.maximum.accumulate(dna.origins), [], 0
    for locus, row in rows:
        start, end = reached.searchsorted(np.array([locus.start, locus.end], np.int32), "right")
        parts += [dna.part(done, start), Dna.new(_codes(row.replace("-", "").encode()))]
        done = end
    return Dna.joined([*parts, dna.part(done)])


def _codes(letters: bytes) -> Bytes:
    return encode(np.frombuffer(letters, np.uint8))
