"""Scanning: the calibration of p-values, the recovery of peaks, and time and memory.

    python benchmarks/scanning.py [calibration] [recovery] [speed] [memory] [--data ../shared]

Everything runs on one thread, and times are CPU times.
"""

import argparse
import gzip
import os
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from phylomotif.alphabet import GAP, MISSING
from phylomotif.commands.scan import scan
from phylomotif.fitting.background import fit_background
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.newick import read_tree
from phylomotif.inputs.reading import read_alignments
from phylomotif.inputs.scan_input import WholeGenome
from phylomotif.inputs.source import Source
from phylomotif.model.parameters import Model, Motif, gammas_of
from phylomotif.model.settings import Settings
from phylomotif.parallel import SERIAL, no_progress
from phylomotif.scanning.scanner import Scanner
from phylomotif.simulation.models import UNIFORM, background_of, random_chain
from phylomotif.simulation.sampling import Departures, sample_alignments
from phylomotif.simulation.shuffling import shuffle_columns

LEVELS = (1e-3, 1e-4, 1e-5, 1e-6)
REFERENCE = "sacCer3"
# A child inherits the peak memory of its parent, so a small process stands between them.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"""


class Yeast:
    def __init__(self, data):
        self.folder = data / "yeast"
        self.maf, self.jaspar = self.folder / "sacCer3.4way.maf.gz", data / "jaspar/yeast.jaspar"
        self.source = Source(maf=self.maf, reference=REFERENCE)
        self.motifs = read_motifs(self.jaspar)
        self.settings = Settings(tree=read_tree(self.folder / "tree.nh"))

    def command(self, maf, output):
        """The CPU seconds and the peak megabytes of the whole process."""
        words = [sys.executable, "-c", MEASURE, sys.executable, "-m", "phylomotif", "scan"]
        words += [self.jaspar, "--maf", maf, "--reference", REFERENCE, "--threads", "1", "-q"]
        words += ["--tree", self.folder / "tree.nh", "--force", "-o", output]
        return map(float, subprocess.check_output(words).split())


def model_of(background, motifs):
    ages = len(background.age_nodes)
    motifs = [Motif.from_matrix(one.smoothed(), ages, one.name) for one in motifs]
    return Model("turnover", background, tuple(motifs))


def calibration(data):
    yeast, random = Yeast(data), np.random.default_rng(1)
    print(f"{'Hits / expected':<44}", *(f"{level:>16g}" for level in LEVELS))
    regions = read_alignments(yeast.folder / "alignments/background.fa.gz")
    background = fit_background(regions, yeast.settings)
    simulated = sample_alignments(
        background, None, 10_000, 500, random, departures=Departures(missing=0.02)
    )
    letters, groups = simulated.alignments.letters.copy(), np.arange(10_000) % 4
    names = ("all four species", "no Spar", "Spar alone", "the reference alone")
    for group, rows in enumerate(([], ["Spar"], ["Sarb", "Seub"], ["Spar", "Sarb", "Seub"])):
        letters[np.ix_(np.isin(background.species, rows), np.repeat(groups == group, 500))] = GAP
    result = scan(
        model_of(background, yeast.motifs),
        replace(simulated.alignments, letters=letters),
        p_value=1e-3,
    )
    count_hits("Simulated yeast", result, groups, names)

    shuffled = shuffle_columns(regions, random)
    result = scan(yeast.motifs, shuffled, p_value=1e-3, tree=yeast.settings.tree)
    count_hits("Shuffled yeast background", result)
    ratios = [row.sites / row.windows / 1e-3 for row in result.motifs]
    print(f"  single motifs at 0.001: {min(ratios):.2f} to {max(ratios):.2f}")

    shuffled_motifs = [
        replace(one, matrix=random.permutation(one.matrix))
        for one in read_motifs(data / "jaspar/core-fungi.jaspar")[::4]
    ]
    promoters = replace(yeast.source, peaks=yeast.folder / "intergenic.bed")
    count_hits("Yeast promoters, shuffled motifs", scan(shuffled_motifs, promoters, p_value=1e-3))

    background, alignments, groups = many_species(data, 3_000, random)
    result = scan(
        model_of(background, read_motifs(data / "jaspar/human.jaspar")),
        alignments,
        p_value=1e-3,
    )
    count_hits("Simulated, 100 species", result, groups, ("few gaps", "half gaps", "mostly gaps"))


def many_species(data, regions, random):
    """100 mammals. Each has stretches of gaps, and a region lacks none, half or most of them."""
    tree = read_tree(data / "trees/447-mammalian-2022v1.nh")
    others = random.permutation([name for name in tree.species if name != "hg38"])
    tree = tree.pruned(["hg38", *others[:99].tolist()])
    background = background_of(
        tree, gammas_of(tree.lengths, UNIFORM), random_chain(2, UNIFORM, random),
        reference="hg38", rates=(0.2, 0.8, 2.0), has_ages=True,
    )  # fmt: skip
    sample = sample_alignments(
        background, None, regions, 200, random, departures=Departures(missing=0.1)
    )
    letters, groups = sample.alignments.letters.copy(), np.arange(regions) % 3
    is_absent = random.random((99, regions)) < np.array([0, 0.5, 0.9])[groups]
    letters[1:][np.repeat(is_absent, 200, axis=1)] = GAP
    return background, replace(sample.alignments, letters=letters), groups


def count_hits(title, result, groups=None, names=()):
    """Groups of regions are of equal size."""
    windows = sum(row.windows for row in result.motifs)
    p_values = np.array([hit.p_value for hit in result.sites])
    rows = [(title, p_values, windows)]
    if names:
        members = groups[[int(hit.region.removeprefix("region")) - 1 for hit in result.sites]]
        rows += [
            (f"  {name}", p_values[members == n], windows / len(names))
            for n, name in enumerate(names)
        ]
    for name, values, tests in rows:
        cells = (f"{(values < level).sum():,} / {level * tests:,.0f}" for level in LEVELS)
        print(f"{name:<44}", *(f"{cell:>16}" for cell in cells), flush=True)


def recovery(data):
    yeast, precisions = Yeast(data), defaultdict(list)
    for settings in (yeast.settings, Settings(model="reference")):
        sites = defaultdict(list)
        for hit in scan(
            yeast.motifs, yeast.source, p_value=1e-3, model=settings.model, tree=settings.tree
        ).sites:
            sites[hit.name].append(hit)
        for name in (motif.name for motif in yeast.motifs):
            text = gzip.decompress((yeast.folder / f"alignments/{name}.fa.gz").read_bytes())
            peaks = set(re.findall(r"gene=(\w+)_(\d+)_(\d+);", text.decode()))
            precisions[name].append(average_precision(sites[name], peaks))
    table = np.array(list(precisions.values()))
    print(f"{'Average precision':<20}{'turnover':>10}{'reference':>10}")
    for name, (ours, alone) in [*precisions.items(), ("mean", table.mean(axis=0))]:
        print(f"{name:<20}{ours:>10.3f}{alone:>10.3f}")
    print(f"turnover is ahead for {(table[:, 0] > table[:, 1]).sum()} of {len(table)} factors")


def average_precision(ranked, peaks):
    """A site whose centre lies in a peak recovers it. Later sites in that peak do not count."""
    peak_at = {
        (c, at): (c, start) for c, start, end in sorted(peaks) for at in range(int(start), int(end))
    }
    recovered, outside, total = set(), 0, 0.0
    for hit in ranked:
        peak = peak_at.get((hit.chrom, (hit.start + hit.end) // 2))
        if peak is None:
            outside += 1
        elif peak not in recovered:
            recovered.add(peak)
            total += len(recovered) / (len(recovered) + outside)
    return total / len(peaks)


def least_seconds(*tasks, rounds=3):
    """The tasks take turns, so that a busy spell of the machine hits them alike."""
    seconds = np.zeros((rounds, len(tasks)))
    for row in seconds:
        for index, task in enumerate(tasks):
            start = time.process_time()
            task()
            row[index] = time.process_time() - start
    return seconds.min(axis=0)


def searcher(model, sample, pieces):
    """The search alone: from letters in memory to sites with p-values and ages."""
    scanner = Scanner.calibrated(model, sample, 1e-4, 1, SERIAL, no_progress)
    return lambda: [scanner.scan(piece) for piece in pieces]


def lightmotif_searchers(motifs, sequence):
    """Its scanner, which has a prefilter, and its scores of all windows. Both strands."""
    import lightmotif

    matrices = []
    for motif in motifs:
        counts = dict(
            zip("ACGT", (motif.matrix.T * motif.sites).round().astype(int).tolist(), strict=True)
        )
        matrix = lightmotif.CountMatrix(counts).normalize(0.25).log_odds()
        matrices += [(one, matrix.score(1e-4)) for one in (matrix, matrix.reverse_complement())]

    def scanner():
        striped = lightmotif.stripe(sequence)
        return [list(lightmotif.scan(one, striped, threshold=least)) for one, least in matrices]

    def every_window():
        striped = lightmotif.stripe(sequence)
        return [one.calculate(striped).threshold(least) for one, least in matrices]

    return scanner, every_window


def speed(data):
    yeast = Yeast(data)
    genome = WholeGenome(yeast.source, (), None, 1, no_progress)
    pieces = list(genome.pieces(50, 2_000_000))
    letters = np.hstack([one.alignments.letters[0, one.owned] for one in pieces])
    bases = sum((one.alignments.codes()[:, one.owned] != MISSING).sum() for one in pieces)
    ours = [
        searcher(
            model_of(fit_background(genome.sample, settings), yeast.motifs), genome.sample, pieces
        )
        for settings in (Settings(model="reference"), yeast.settings)
    ]
    theirs = lightmotif_searchers(yeast.motifs, letters.tobytes().decode().upper())
    seconds = list(least_seconds(*theirs, *ours))
    with TemporaryDirectory() as folder:
        seconds.append(min(next(yeast.command(yeast.maf, Path(folder, "sites"))) for _ in range(2)))
    names = [
        "lightmotif scan, 1 species", "lightmotif calculate, 1 species", "search, 1 species",
        "search, 4 species", "whole command, 4 species",
    ]  # fmt: skip
    times = np.array(seconds) / ([len(letters)] * 3 + [bases] * 2) / len(yeast.motifs) * 1e9
    print(f"{len(letters):,} columns, {bases:,} aligned bases, {len(yeast.motifs)} motifs")
    print(f"{'':<34}{'seconds':>8}{'ns a base and motif':>21}{'/ lightmotif scan':>19}")
    for name, spent, each in zip(names, seconds, times, strict=True):
        print(f"{name:<34}{spent:>8.2f}{each:>21.2f}{each / times[0]:>19.1f}")

    background, alignments, _ = many_species(data, 600, np.random.default_rng(1))
    model = model_of(background, yeast.motifs[:6])
    stages, last = Counter(), ["", time.process_time()]

    def clock(stage, *_):
        stages[last[0]] += time.process_time() - last[1]
        last[:] = stage, time.process_time()

    scan(model, alignments, threads=1, progress=clock)
    each = stages["Scanning"] / 6 / alignments.known_bases.sum() * 1e9
    print(f"100 species: {stages.total():.1f} s in all, {each:.0f} ns a base and motif,", end=" ")
    print(f"and {stages['Calibrating p-values'] / 6:.1f} s a motif to calibrate")


def memory(data):
    yeast = Yeast(data)
    text = gzip.decompress(yeast.maf.read_bytes())
    print(f"{'Genomes':<10}{'seconds':>8}{'peak MB':>9}{'sites':>10}")
    with TemporaryDirectory() as folder:
        maf, sites = Path(folder, "genomes.maf"), Path(folder, "sites.tsv")
        for copies in (1, 10):
            with maf.open("wb") as file:
                for copy in range(copies):
                    file.write(text.replace(b".chr", b".copy%dchr" % copy) + b"\n")
            seconds, megabytes = yeast.command(maf, sites)
            count = sites.read_bytes().count(b"\n") - 1
            print(f"{copies:<10}{seconds:>8.1f}{megabytes:>9.0f}{count:>10,}", flush=True)


def main():
    parts = {part.__name__: part for part in (calibration, recovery, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {', '.join(unknown)}")
    for name in options.parts or parts:
        parts[name](options.data / "data")
        print()


if __name__ == "__main__":
    main()
