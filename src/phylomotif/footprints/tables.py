"""From the footprints and the conservation of some regions to the tables of a result."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from phylomotif.alignment import Alignments
from phylomotif.arrays import Floats, grouped
from phylomotif.model.matrices import KnownMotif
from phylomotif.model.parameters import Model
from phylomotif.results.discovery import RegionRow
from phylomotif.results.footprints import (
    KEPT_REGIONS,
    Bases,
    Footprint,
    Footprinting,
    Runs,
    locus_of,
)

_LINE = 10_000  # bases in one row of a table


def footprinting_of(
    model: Model, footprints: Sequence[Footprint], chances: Floats, alignments: Alignments
) -> Footprinting:
    """Without genes. The regions' names are distinct."""
    counts = Counter(row.region for row in footprints)
    sizes = np.column_stack([alignments.lengths, (alignments.known_bases > 0).sum(axis=1)])
    used = [
        RegionRow(name, "used", "", length, species, counts[name], summit, *(locus or ()))
        for (name, locus, summit, _), (length, species) in zip(
            alignments.regions, sizes.tolist(), strict=True
        )
    ]
    dropped = [RegionRow(name, "dropped", reason) for name, reason in alignments.dropped]
    by_region = zip(map(locus_of, used), np.split(chances, alignments.offsets[1:-1]), strict=True)
    by_chromosome = grouped(
        (chrom, (start, values[::-1] if strand == "-" else values))
        for (chrom, start, _, strand), values in by_region
    )
    matrices = {motif.name: motif.matrix for motif in model.motifs}
    names = {row.motif: row.name for row in footprints if row.motif}
    return Footprinting(
        model.background.tree,
        tuple(footprints),
        (*used, *dropped),
        {chrom: Runs.of(parts) for chrom, parts in by_chromosome.items()},
        tuple(KnownMotif(motif, name, matrices[motif]) for motif, name in names.items()),
        tuple(_bases(footprints, alignments)),
        (),
    )


def _bases(footprints: Sequence[Footprint], alignments: Alignments) -> Iterator[Bases]:
    best = {row.region: row.score for row in footprints if row.rank == 1}
    scores = np.array([best.get(region.name, -np.inf) for region in alignments.regions])
    for index in np.argsort(-scores, kind="stable")[:KEPT_REGIONS]:
        block = alignments.letters[:, alignments.offsets[index] : alignments.offsets[index + 1]]
        for species, row in zip(alignments.species, block, strict=True):
            for start in range(0, len(row), _LINE):
                text = row[start : start + _LINE].tobytes().decode()
                yield Bases(alignments.regions[index].name, species, start, text)
