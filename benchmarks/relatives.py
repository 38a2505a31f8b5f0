"""Orthologs from plain genomes: how often they are wrong, what they cost, and a regulon's genes."""

import argparse
import gzip
import os
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import SHARED, measure

import phylomotif as pm
from phylomotif.alphabet import decode
from phylomotif.formats.table import write_table
from phylomotif.simulation.genomes import in_contigs, related_pair, repeat_families

SPLITS, BEST = 10, 50
CHROMOSOME, CHROMOSOMES, PEAKS = 10_000_000, 100, 10_000


def record(name: str, dna) -> bytes:
    letters = decode(dna.codes).tobytes()
    lines = (letters[at : at + 1000] for at in range(0, len(letters), 1000))
    return b"\n".join([f">{name}".encode(), *lines, b""])


def origins(dna, locus) -> np.ndarray:
    part = dna.part(locus.start, locus.end)
    found = (part.turned() if locus.strand == "-" else part).origins
    return found[found != 0]


def after(locus):
    """Where a promoter's gene begins."""
    start = locus.end if locus.strand == "+" else max(locus.start - 500, 0)
    return locus._replace(start=start, end=start + 500)


def simulated(folder: Path, _: Path) -> None:
    """A place is wrong if it shares no ancestral base with its region, on the same strand.

    Such a promoter is counted apart if it lies before its own gene, as after a rearrangement.
    """
    print("distance  contigs  regions    with an ortholog  of those found  placed  wrong  by gene")
    for seed, (distance, count) in enumerate([(0.05, 20), (0.2, 20), (0.2, 1000), (0.4, 200)]):
        random = np.random.default_rng(seed)
        ours, theirs = related_pair(4_000_000, distance, repeat_families(50, random), random)
        contigs = in_contigs(theirs, count, random)
        (folder / "a.fa").write_bytes(record("chr", ours))
        (folder / "b.fa").write_bytes(b"".join(map(record, map(str, range(count)), contigs)))
        is_kept = np.zeros(np.abs(ours.origins).max() + 1, bool)
        is_kept[np.abs(theirs.origins[np.abs(theirs.origins) < len(is_kept)])] = True
        for kind, length, strands in (("peaks", 150, "."), ("promoters", 300, "+-")):
            starts = random.choice(len(ours.codes) - length, 3_000, replace=False).tolist()
            rows = (
                f"chr\t{s}\t{s + length}\tr{s}\t0\t{strands[s % len(strands)]}\n" for s in starts
            )
            (folder / "regions.bed").write_text("".join(rows))
            found = pm.read_alignments(
                peaks=folder / "regions.bed", genome=folder / "a.fa", relatives=folder / "b.fa"
            )
            tally = Counter[str]()
            for region in found.regions:
                own, place = origins(ours, region.locus), found.ortholog_loci["b"].get(region.locus)
                exists = 2 * is_kept[np.abs(own)].sum() > length
                is_right = place and np.isin(own, origins(contigs[int(place.chrom)], place)).any()
                tally.update(exists=int(exists), found=bool(exists and is_right))
                if place and not is_right:
                    gene = origins(ours, after(region.locus))
                    follows = np.isin(gene, origins(contigs[int(place.chrom)], after(place))).any()
                    tally["by gene" if follows and kind == "promoters" else "wrong"] += 1
                tally.update(placed=bool(place))
            print(
                f"{distance:>8}{count:>9}  {kind:<10}{tally['exists']:>17}"
                f"{tally['found'] / tally['exists']:>16.1%}{tally['placed']:>8}"
                f"{tally['wrong'] / tally['placed']:>7.1%}"
                f"{tally['by gene'] / tally['placed']:>9.1%}",
                flush=True,
            )


def yeast(_: Path, data: Path) -> None:
    """Against the genome alignment: a peak agrees if its row has a word of the alignment's row."""
    peaks, genome = data / "yeast/peaks/Reb1.bed", data / "yeast/sacCer3.fa.gz"
    ours = pm.read_alignments(peaks=peaks, genome=genome, relatives=data / "yeast/relatives")
    theirs = pm.read_alignments(
        peaks=peaks, maf=data / "yeast/sacCer3.4way.maf.gz", reference="sacCer3"
    )
    numbers = {region.name: number for number, region in enumerate(ours.regions)}
    for species in ours.species[1:]:
        tally = Counter[str]()
        for number, region in enumerate(theirs.regions):
            known = theirs.whole_rows(number).get(species, "").replace("-", "").upper()
            found = ours.whole_rows(numbers[region.name]).get(species, "").replace("-", "")
            if len(known) >= 100:
                agrees = any(known[at : at + 20] in found for at in range(len(known) - 19))
                tally["agree" if agrees else "differ" if found else "missing"] += 1
        shares = ", ".join(
            f"{count / tally.total():.1%} {what}" for what, count in tally.most_common()
        )
        print(f"{species}: of {tally.total()} peaks in the alignment, {shares}")


def bacteria(data: Path) -> dict[str, Path]:
    folder = data / "enterobacteria"
    genomes = {"genome": folder / "genomes/Ecoli.fa.gz", "relatives": folder / "genomes"}
    return {**genomes, "annotation": folder / "genes.gff3.gz"}


def timed(title: str, *words: object) -> None:
    for run in ("first run", "second run"):
        cpu, megabytes, _ = measure("-m", "phylomotif", *words, "--force")
        print(f"{title}, {run}: {cpu:.0f} s of CPU, {megabytes:.0f} MB", flush=True)


def promoters(folder: Path, data: Path) -> None:
    given = bacteria(data)
    names = re.findall(r"ID=(\w+)", gzip.decompress(given["annotation"].read_bytes()).decode())
    (folder / "all.txt").write_text("\n".join(names))
    options = [word for name, path in given.items() for word in (f"--{name}", path)]
    words = ["extract", "--genes", folder / "all.txt", *options, "--control", "none"]
    timed(f"{len(names):,} promoters in eight relatives", *words, "-o", folder / "all.fa")


def genome(folder: Path, data: Path) -> None:
    options = [word for name, path in bacteria(data).items() for word in (f"--{name}", path)]
    words = ["scan", data / "jaspar/enterobacteria.jaspar", "--motif", "LexA", *options]
    timed("The whole genome in eight relatives", *words, "--threads", 1, "-o", folder / "sites.tsv")


def regulon(folder: Path, data: Path) -> None:
    """LexA's first motif from half of its regulon, and where the other half then ranks."""
    text = gzip.decompress((data / "enterobacteria/regulons/LexA.fa.gz").read_bytes()).decode()
    genes = [f"orf_{start}" for start in re.findall(r"_(\d+[fr]); species=Ecoli", text)]
    given, shares = bacteria(data), []
    for seed in range(SPLITS):
        known, others = np.array_split(np.random.default_rng(seed).permutation(genes), 2)
        write_table(folder / "half.txt", ["gene"], zip(known))
        source = pm.Source(genes=folder / "half.txt", **given)
        found = pm.discover(source, motifs=1, threads=1)
        rows = pm.scan(found, pm.Source(**given), per_gene=True, threads=1).genes
        best = [row.gene for row in rows if row.gene not in known][:BEST]
        shares.append(np.isin(others, best).mean())
        print(f"split {seed}: {found.motifs[0].consensus}, {shares[-1]:.0%}", flush=True)
    print(f"Of the other half, among the best {BEST} genes: {np.mean(shares):.1%}")


def write_large(folder: Path) -> None:
    random = np.random.default_rng(1)
    families = repeat_families(50, random)
    with (folder / "a.fa").open("wb") as first, (folder / "b.fa").open("wb") as second:
        for number in range(CHROMOSOMES):
            ours, theirs = related_pair(CHROMOSOME, 0.2, families, random)
            first.write(record(f"chr{number}", ours))
            second.write(record(f"chr{number}", theirs))
    chromosomes = random.integers(CHROMOSOMES, size=PEAKS)
    places = zip(chromosomes, random.integers(CHROMOSOME * 0.9, size=PEAKS), strict=True)
    (folder / "peaks.bed").write_text("".join(f"chr{n}\t{s}\t{s + 150}\n" for n, s in places))


def large(folder: Path, _: Path) -> None:
    with ProcessPoolExecutor(1) as pool:  # so that this process stays small
        pool.submit(write_large, folder).result()
    genomes = ["--genome", folder / "a.fa", "--relatives", folder / "b.fa"]
    words = ["extract", "--peaks", folder / "peaks.bed", *genomes, "-o", folder / "peaks.fa"]
    size = (folder / "b.fa").stat().st_size
    timed(f"{PEAKS:,} peaks and their control in {size / 1e9:.2f} GB", *words)
    with (folder / "peaks.fa").open() as file:
        headers = [line for line in file if "species=b;" in line and "set=control" not in line]
    astray = sum(len(set(re.findall(r"chrom=(\w+)", line))) > 1 for line in headers)
    print(f"{len(headers):,} peaks were placed, {astray} of them on another chromosome")


def main() -> None:
    parts = {p.__name__: p for p in (promoters, genome, large, simulated, yeast, regulon)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--shared", type=Path, default=SHARED)
    asked = parser.parse_args()
    for name in asked.parts or parts:
        with TemporaryDirectory() as folder:
            os.environ["PHYLOMOTIF_CACHE"] = folder
            parts[name](Path(folder), asked.shared.resolve() / "data")


if __name__ == "__main__":
    main()
