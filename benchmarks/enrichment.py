"""The figures of docs/enrichment.md: python benchmarks/enrichment.py [PART ...]

The parts are recovery, nulls, apes, spacing and speed. All read the real data in ../shared.
"""

import gzip
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import phylomotif as pm
from phylomotif.alignment import Region
from phylomotif.simulation.shuffling import shuffle_columns

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
FUNGI, VERTEBRATES = (DATA / f"jaspar/core-{name}.jaspar" for name in ("fungi", "vertebrates"))
sys.path.insert(0, str(SHARED / "bench"))
import recovery as cases  # noqa: E402


def suite(name, scratch):
    motifs = pm.read_motifs(VERTEBRATES if name.startswith("chipseq") else FUNGI)
    for case in cases.suite_cases(name):
        (scratch / "case.fa").write_text(case.fasta)
        yield case, pm.enrich(motifs, scratch / "case.fa", threads=1)


def recovery(scratch):
    for name in ("yeast-20", "yeast-wide", "yeast-promoters", "chipseq-20"):
        right = [
            cases.similarity(result.matrices[0].matrix, case.known) >= cases.MATCH
            for case, result in suite(name, scratch)
        ]
        print(f"{name}: the first motif is the factor's in {sum(right)} of {len(right)}")


def nulls(scratch):
    called = [bool(result.leaders) for _, result in suite("null", scratch)]
    print(f"20 yeast background regions: a motif in {sum(called)} of {len(called)}")

    fungi, vertebrates = map(pm.read_motifs, (FUNGI, VERTEBRATES))
    random = np.random.default_rng(1)
    yeast = pm.read_alignments(DATA / "yeast/alignments/background.fa.gz")
    human = pm.read_alignments(DATA / "chipseq/peaks/CTCF.fa.gz")
    for title, motifs, regions in (("yeast", fungi, yeast), ("human", vertebrates, human)):
        shuffled = shuffle_columns(regions.take(np.arange(5000) % len(regions)), random)
        print(f"5,000 shuffled {title} regions: {pm.enrich(motifs, shuffled, threads=1)}")
    print(f"{len(yeast):,} yeast background regions: {pm.enrich(fungi, yeast, threads=1)}")
    halves = (map(yeast.take, np.array_split(random.permutation(len(yeast)), 2)) for _ in range(10))
    called = [bool(pm.enrich(fungi, a, control=b, threads=1).leaders) for a, b in halves]
    print(f"Half of them against the other half: a motif in {sum(called)} of 10")


def apes(scratch):
    vertebrates, random = pm.read_motifs(VERTEBRATES), np.random.default_rng(1)
    maf = DATA / "apes/chr22.maf.gz"
    with gzip.open(maf, "rt") as file:
        rows = [line.split(None, 4)[1:4] for line in file if line.startswith("s Hsap")]
    chrom, blocks = rows[0][0].partition(".")[2], np.array([row[1:] for row in rows], int)
    blocks = blocks[blocks[:, 1] > 200]
    called = []
    for _ in range(10):
        chosen = blocks[random.choice(len(blocks), 500, p=blocks[:, 1] / blocks[:, 1].sum())]
        starts = chosen[:, 0] + random.integers(chosen[:, 1] - 200)
        (scratch / "a.bed").write_text("".join(f"{chrom}\t{at}\t{at + 200}\n" for at in starts))
        source = pm.Source(peaks=scratch / "a.bed", maf=[maf], reference="Hsap")
        result = pm.enrich(vertebrates, source, threads=1)
        called.append(bool(result.leaders))
    print(f"500 random ape windows against their genome: a motif in {sum(called)} of 10")


def spacing(scratch):
    words = "TGACGCAATC", "GGTATCCGAT"
    motifs = [
        pm.KnownMotif(word, "", np.eye(4)[["ACGT".index(base) for base in word]]) for word in words
    ]

    def spacings(seed, spread, paired):
        random, regions = np.random.default_rng(seed), []
        for number in range(300):
            text = random.choice(list("ACGT"), 200)
            starts = random.normal(90, spread, 2).clip(0, 170).astype(int)
            starts[1] = starts[0] + 17 if number < paired else starts[1]
            for word, start in zip(words, starts, strict=True):
                text[start : start + 10] = list(word)
            regions.append((Region(f"r{number}"), {"a": "".join(text).encode()}))
        return pm.enrich(motifs, pm.Alignments.from_rows(regions, "a"), threads=1).spacing

    for spread in (5, 15, 40):
        chance = sum(bool(spacings(seed, spread, 0)) for seed in range(100))
        firsts = [spacings(seed, spread, 30)[:1] for seed in range(20)]
        found = sum(row.gap == 7 for first in firsts for row in first)
        print(f"Sites within {spread} bp (s.d.): a chance pair in {chance} of 100, and one planted")
        print(f"  in a tenth of the regions is first in {found} of 20")


def speed(scratch):
    def timed(title, *words):
        command = [sys.executable, "-m", "phylomotif", "enrich", VERTEBRATES, *words, "-q"]
        command += ["--threads", "1", "--force", "-o", scratch / "out"]
        runs = [os.wait4(subprocess.Popen(command).pid, 0) for _ in range(2)]
        assert not any(status for _, status, _ in runs)
        seconds = min(usage.ru_utime + usage.ru_stime for _, _, usage in runs)
        print(f"{title}: {seconds:.1f} CPU s, {runs[-1][2].ru_maxrss / 1024:.0f} MB")

    reb1 = DATA / "yeast/alignments/Reb1.fa.gz"
    timed("CTCF", DATA / "chipseq/peaks/CTCF.fa.gz")
    timed("Reb1, one species", reb1, "--species", "sacCer3")
    timed("Reb1, four species", reb1)
    regions, random = pm.read_alignments(reb1), np.random.default_rng(1)
    for count in (2_000, 20_000):
        many = shuffle_columns(regions.take(np.arange(count) % len(regions)), random)
        many = replace(many, regions=tuple(Region(f"r{number}") for number in range(count)))
        pm.extract(many, output=scratch / "many.fa", force=True)
        timed(f"{count:,} shuffled regions, four species", scratch / "many.fa")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or ("recovery", "nulls", "apes", "spacing", "speed"):
            globals()[part](Path(folder))
