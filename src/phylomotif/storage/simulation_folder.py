"""The files of `simulate`: the data, and the truth beside them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.formats.fasta import write_fasta
from phylomotif.formats.model_file import write_model
from phylomotif.formats.newick import write_tree
from phylomotif.formats.table import write_table
from phylomotif.formats.text import create_text
from phylomotif.simulation.recipe import Simulation
from phylomotif.simulation.sampling import TrueSite

SIMULATION_FILES = ("positives.fa", "tree.nh", "true_model.json", "true_sites.tsv")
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


def _write_peaks(path: Path, alignments: Alignments) -> None:
    with create_text(path) as file:
        for name, locus, summit, strength in alignments.regions:
            assert locus is not None
            fields = (*locus[:3], name, 0, ".", strength, -1, -1, summit)
            file.write("\t".join(map(str, fields)) + "\n")


def _write_maf(path: Path, sets: Sequence[Alignments]) -> None:
    """One block a region, in genome order. Every species has the reference's coordinates."""
    blocks = sorted(
        (region.locus, alignments.rows(index))
        for alignments in sets
        for index, region in enumerate(alignments.regions)
        if region.locus is not None
    )
    sizes = {locus.chrom: locus.end for locus, _ in blocks}
    with create_text(path) as file:
        file.write("##maf version=1\n")
        for (chrom, start, _, _), rows in blocks:
            file.write("a\n")
            for species, row in rows.items():
                bases = len(row) - row.count("-")
                file.write(f"s {species}.{chrom} {start} {bases} + {sizes[chrom]} {row}\n")
            file.write("\n")
