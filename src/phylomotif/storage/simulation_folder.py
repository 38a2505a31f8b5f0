"""The files of `simulate`: the data, and the truth beside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from phylomotif.alignment import Alignments, Locus
from phylomotif.alphabet import BASES
from phylomotif.formats.fasta import write_fasta
from phylomotif.formats.model_file import write_model
from phylomotif.formats.newick import write_tree
from phylomotif.formats.table import write_table
from phylomotif.formats.text import create_text, write_text
from phylomotif.simulation.example_relatives import relative_genomes
from phylomotif.simulation.recipe import Simulation
from phylomotif.simulation.truth import TrueSite
from phylomotif.storage.result_folder import FolderLayout
from phylomotif.tree import Tree

_FILES = ("positives.fa", "tree.nh", "true_model.json", "true_sites.tsv")
_GENE_LENGTH = 600  # less than the least distance between regions
_SATURATED = 20.0  # substitutions per site that stand for γ = 1, which Newick cannot hold
_NEARLY_ALWAYS = 1 - 1e-9  # keeps every log in a score finite


def write_simulation(folder: Path, simulation: Simulation) -> None:
    positives, negatives, model, sites = simulation
    for name, alignments in (("positives.fa", positives), ("negatives.fa", negatives)):
        if len(alignments):
            with create_text(folder / name) as file:
                write_fasta(alignments, file)
    tree = model.background.tree
    write_tree(folder / "tree.nh", tree.with_lengths(np.minimum(tree.lengths, _SATURATED)))
    motif = model.motifs[0]
    motif = replace(motif, site_probability=min(motif.site_probability, _NEARLY_ALWAYS))
    write_model(folder / "true_model.json", replace(model, motifs=(motif,)))
    write_table(folder / "true_sites.tsv", TrueSite._fields, sites)
    if positives.regions[0].locus is not None:
        _write_peaks(folder / "peaks.narrowPeak", positives)
        _write_maf(folder / "genome.maf", [positives, negatives])
        _write_genomes(folder, [positives, negatives], tree)
        _write_genes(folder, positives, negatives)


def _write_peaks(path: Path, alignments: Alignments) -> None:
    with create_text(path) as file:
        for name, locus, summit, strength in alignments.regions:
            assert locus is not None
            fields = (*locus[:3], name, 0, ".", strength, -1, -1, summit)
            file.write("\t".join(map(str, fields)) + "\n")


def _write_genes(folder: Path, positives: Alignments, negatives: Alignments) -> None:
    """A gene begins beside each region, and the list names those beside a positive."""
    regions = [*positives.regions, *negatives.regions]
    with create_text(folder / "genes.gff3") as file:
        file.write("##gff-version 3\n")
        for number, region in enumerate(regions, 1):
            assert region.locus is not None
            chrom, start, _, _ = region.locus
            span = f"{start - _GENE_LENGTH + 1}\t{start}"
            file.write(f"{chrom}\t.\tgene\t{span}\t.\t-\t.\tID=gene{number}\n")
    write_text(folder / "genes.txt", "".join(f"gene{n + 1}\n" for n in range(len(positives))))


def _write_genomes(folder: Path, sets: Sequence[Alignments], tree: Tree) -> None:
    """The reference has random bases of its composition between the regions."""
    random, chromosomes = np.random.default_rng(0), defaultdict[str, bytearray](bytearray)
    bases = np.frombuffer(BASES.encode(), np.uint8)
    for (chrom, start, _, _), rows in _placed(sets):
        letters = chromosomes[chrom]
        letters += random.choice(bases, start - len(letters), p=sets[0].composition).tobytes()
        letters += rows[sets[0].reference].encode()
    whole = {chrom: bytes(letters) for chrom, letters in chromosomes.items()}
    _write_sequences(folder / "genome.fa", whole)
    (folder / "relatives").mkdir()
    for name, contigs in relative_genomes(whole, _placed(sets), tree, sets[0].reference).items():
        named = {f"contig{number}": letters for number, letters in enumerate(contigs, 1)}
        _write_sequences(folder / "relatives" / f"{name}.fa", named)


def _write_sequences(path: Path, sequences: Mapping[str, bytes]) -> None:
    with create_text(path) as file:
        for chrom, letters in sequences.items():
            file.write(f">{chrom}\n")
            file.writelines(
                f"{letters[at : at + 60].decode()}\n" for at in range(0, len(letters), 60)
            )


def _placed(sets: Sequence[Alignments]) -> list[tuple[Locus, dict[str, str]]]:
    return sorted(
        (region.locus, alignments.rows(index))
        for alignments in sets
        for index, region in enumerate(alignments.regions)
        if region.locus is not None
    )


def _write_maf(path: Path, sets: Sequence[Alignments]) -> None:
    """One block a region, in genome order. Every species has the reference's coordinates."""
    blocks = _placed(sets)
    sizes = {locus.chrom: locus.end for locus, _ in blocks}
    with create_text(path) as file:
        file.write("##maf version=1\n")
        for (chrom, start, _, _), rows in blocks:
            file.write("a\n")
            for species, row in rows.items():
                bases = len(row) - row.count("-")
                file.write(f"s {species}.{chrom} {start} {bases} + {sizes[chrom]} {row}\n")
            file.write("\n")


SIMULATION = FolderLayout("simulate", _FILES, write_simulation)
