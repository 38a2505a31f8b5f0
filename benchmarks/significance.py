"""Whether `discover`, with no option, calls what is there and nothing else, on real genomes.

It exits with an error if a suite has fewer right cases than its floor.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does

import argparse
import gzip
import runpy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import SHARED, Floors

from phylomotif.alignment import Alignments
from phylomotif.discovery.discover import discover_motifs
from phylomotif.inputs.reading import Dataset, read_alignments, read_datasets
from phylomotif.inputs.source import Source
from phylomotif.model.settings import Settings

DATA = SHARED / "data"
MAFS = {
    "yeast": (DATA / "yeast/sacCer3.4way.maf.gz", "sacCer3"),
    "apes": (DATA / "apes/chr22.maf.gz", "Hsap"),
}
APE_FACTORS = ("CEBPB", "CREB1", "CTCF", "E2F6", "MAX", "REST")
SHARED_FACTORS = ("Abf1", "Reb1", "Rap1", "Fkh1", "Cin5")
ADDED_FACTORS = ("Rpn4", "Ume6", "Cbf1", "Mcm1", "Mbp1", "Tbf1", "Bas1", "Gcn4")
POOLS = (
    ("Abf1", "Reb1", "Rap1", "Ume6", "Cbf1", "Mcm1", "Fkh1", "Cin5", "Rpn4", "Mbp1"),
    ("Abf1", "Bas1", "Gcn4", "Tbf1", "Sko1", "Swi4", "Fkh2", "Hap3", "Ste12", "Reb1"),
)
BENCH = runpy.run_path(str(SHARED / "bench/recovery.py"))
KNOWN = {
    **BENCH["read_jaspar"](DATA / "jaspar/yeast.jaspar"),
    **BENCH["read_jaspar"](DATA / "jaspar/human.jaspar"),
    "NFY": BENCH["read_jaspar"](DATA / "jaspar/core-vertebrates.jaspar")["NFYA"],
}


@cache
def blocks(genome):
    """The chromosome, start and size of each block that can hold a window."""
    path, reference = MAFS[genome]
    with gzip.open(path, "rt") as lines:
        rows = [line.split()[1:4] for line in lines if line.startswith(f"s {reference}.")]
    return [(name.split(".")[1], int(at), int(size)) for name, at, size in rows if int(size) > 150]


def random_windows(genome, seed, count=500):
    """As lines of narrowPeak, all of one strength."""
    random, room = np.random.default_rng(seed), np.array([b[2] - 150 for b in blocks(genome)])
    for index in random.choice(len(room), count, p=room / room.sum()):
        chrom, start, _ = blocks(genome)[index]
        start += random.integers(room[index])
        yield f"{chrom}\t{start}\t{start + 150}\t.\t0\t.\t1\t-1\t-1\t75"


def ape_peaks(factor):
    """On chromosome 22, strongest first."""
    with gzip.open(DATA / f"apes/peaks/{factor}.narrowPeak.gz", "rt") as lines:
        rows = [line.split() for line in lines if line.startswith("chr22\t")]
    return sorted(rows, key=lambda row: -float(row[6]))


def cut(genome, peaks):
    """Each set of lines with its default control, from one pass."""
    path, reference = MAFS[genome]
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.narrowPeak") for number in range(len(peaks))]
        for file, lines in zip(files, peaks.values(), strict=True):
            file.write_text("\n".join(lines))
        sources = [Source(peaks=file, maf=path, reference=reference) for file in files]
        return dict(zip(peaks, read_datasets(sources), strict=True))


@cache
def yeast_regions(factor):
    regions = read_alignments(DATA / f"yeast/alignments/{factor}.fa.gz")
    return [
        (region, {name: row.encode() for name, row in regions.whole_rows(index).items()})
        for index, region in enumerate(regions.regions)
    ]


def shuffled(regions, seed):
    return [regions[index] for index in np.random.default_rng(seed).permutation(len(regions))]


def together(regions):
    return Alignments.from_rows(regions, "sacCer3")


def nulls():
    for genome in MAFS:
        sets = {f"{genome} {seed}": list(random_windows(genome, seed)) for seed in range(5)}
        for name, dataset in cut(genome, sets).items():
            yield name, dataset, ()


def diluted():
    """Strengths are made equal, or they would give the random windows away."""
    sets = {
        factor: [
            *("\t".join([*row[:4], "0\t.\t1\t-1\t-1", row[9]]) for row in ape_peaks(factor)[:300]),
            *(f"chr{line.removeprefix('chr')}" for line in random_windows("apes", 10 + seed)),
        ]
        for seed, factor in enumerate(("CEBPB", "MAX", "REST", "CTCF"))
    }
    for factor, dataset in cut("apes", sets).items():
        yield factor, dataset, (factor,)


def contrasts():
    common = [region for factor in SHARED_FACTORS for region in yeast_regions(factor)]
    for seed, factor in enumerate(ADDED_FACTORS):
        both, added = shuffled(common, seed), shuffled(yeast_regions(factor), seed)[:50]
        yield factor, Dataset(together(both[:1000] + added), together(both[1000:2000])), (factor,)


def alike():
    """Both sets come from the same five factors."""
    common = [region for factor in SHARED_FACTORS for region in yeast_regions(factor)]
    for seed in range(5):
        both = shuffled(common, 10 + seed)
        yield f"draw {seed}", Dataset(together(both[:1000]), together(both[1000:2000])), ()


def pools():
    for number, factors in enumerate(POOLS):
        regions = [region for factor in factors for region in yeast_regions(factor)]
        yield f"pool {number}", Dataset(together(regions), None), factors


def partners():
    sets = {factor: list(map("\t".join, ape_peaks(factor))) for factor in APE_FACTORS}
    others = {"MAX": ("CTCF",), "E2F6": ("NFY",)}
    for factor, dataset in cut("apes", sets).items():
        yield factor, dataset, (factor, *others.get(factor, ()))


SUITES = {suite.__name__: suite for suite in (nulls, diluted, contrasts, alike, pools, partners)}
LEAST_RIGHT = {"nulls": 9, "diluted": 4, "contrasts": 7, "alike": 5, "pools": 1, "partners": 5}


def is_right(suite, name, dataset, expected):
    """Prints the rank of each expected motif, and whether it is significant."""
    found = discover_motifs(dataset.alignments, Settings(), control=dataset.control)
    matrices = [motif.matrix for motif in found.model.motifs]
    called = sum(row.is_significant for row in found.motifs)
    ranks = {}
    for factor in expected:
        is_it = [BENCH["similarity"](one, KNOWN[factor]) >= BENCH["MATCH"] for one in matrices]
        ranks[factor] = is_it.index(True) + 1 if any(is_it) else 0
    cells = (
        f"{one} {rank or 'missed'}{' (weak)' * (rank > called)}" for one, rank in ranks.items()
    )
    print(f"  {name}: {called} called", *cells, sep="; ", flush=True)
    if suite in ("pools", "partners"):
        return all(0 < rank <= called for rank in ranks.values())
    return ranks[expected[0]] == 1 if expected else not called


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; all by default")
    floors = Floors()
    for suite in parser.parse_args().suites or SUITES:
        print(suite)
        right = sum(is_right(suite, *case) for case in SUITES[suite]())
        floors.check(suite, right, LEAST_RIGHT[suite])
    floors.exit()


if __name__ == "__main__":
    main()
