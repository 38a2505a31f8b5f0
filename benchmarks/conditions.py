"""The times in docs/conditions.md: python benchmarks/conditions.py [CASE ...]

It runs `enrich --by` on simulated peaks of 200 bp, with JASPAR's vertebrate motifs from ../shared.
Each of 50 clusters has one motif's site in half of its peaks, and a column of numbers follows each.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import SHARED, measure

import phylomotif as pm

VERTEBRATES = SHARED / "data/jaspar/core-vertebrates.jaspar"
PEAKS, LENGTH, STEP, CONDITIONS = 100_000, 200, 500, 50
CASES = {"one": "score0", "numbers": "all", "labels": "cluster"}


def simulate(folder: Path, motifs: list[pm.KnownMotif]) -> None:
    random = np.random.default_rng(1)
    is_strong = random.random((PEAKS, STEP), np.float32) < random.beta(20, 25, (PEAKS, 1))
    bases = random.integers(2, size=is_strong.shape, dtype=np.uint8) * np.uint8(3) ^ is_strong
    clusters, is_bound = random.integers(CONDITIONS, size=PEAKS), random.random(PEAKS) < 0.5
    scores = random.standard_t(4, (PEAKS, CONDITIONS)) + random.normal(0, 1, (PEAKS, 1))
    for cluster in range(CONDITIONS):
        matrix = motifs[cluster * len(motifs) // CONDITIONS].matrix
        bound = np.flatnonzero(is_bound & (clusters == cluster))[:, None]
        sites = (random.random((len(bound), len(matrix), 1)) > matrix.cumsum(1)[:, :3]).sum(axis=2)
        bases[bound, random.integers(60, 120, bound.shape) + np.arange(len(matrix))] = sites
        scores[bound, cluster] += 2
    letters = np.frombuffer(b"ACGT", np.uint8)[bases].reshape(-1, 100)
    (folder / "genome.fa").write_bytes(b"\n".join([b">chr1", *map(bytes, letters), b""]))
    titles = ["chrom", "start", "end", "cluster", *(f"score{n}" for n in range(CONDITIONS))]
    with (folder / "peaks.tsv").open("w") as file:
        print(*titles, sep="\t", file=file)
        for number, row in enumerate(scores.round(3)):
            place = "chr1", number * STEP, number * STEP + LENGTH
            print(*place, f"c{clusters[number]}", *row.tolist(), sep="\t", file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    asked = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        simulate(folder, list(pm.read_motifs(VERTEBRATES)))
        for case in asked.cases:
            words = ["enrich", VERTEBRATES, "--peaks", folder / "peaks.tsv", "--by", CASES[case]]
            words += ["--genome", folder / "genome.fa", "--threads", 1, "-o", folder / case]
            cpu, megabytes, _ = measure("-m", "phylomotif", *words)
            print(f"{case}: {cpu:.0f} CPU s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
