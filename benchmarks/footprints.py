"""`footprint`: how often it points at a bound site, its track against phastCons's, and its time."""

import gzip
import re
import subprocess
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from processes import measure, run_parts

import phylomotif as pm

PHASTCONS = ("phastCons", "-q", "--target-coverage=0.25", "--expected-length=12", "--rho=0.3")


def yeast(data, places):
    return pm.Source(peaks=places, maf=data / "yeast/sacCer3.4way.maf.gz", reference="sacCer3")


def bound(data):
    """Loci of 500 bp with a ChIP-exo summit anywhere but the outer 50; up to 40 a factor."""
    places, summits = [], {}
    for file in sorted((data / "yeast/alignments").glob("[A-Z]*.fa.gz")):
        text = gzip.decompress(file.read_bytes()).decode()
        peaks = re.findall(r">gene=(\w+?)_(\d+)_\d+; species=sacCer3", text)
        for chrom, start in sorted(peaks, key=lambda p: zlib.crc32(" ".join(p).encode()))[20:60]:
            offset = 50 + zlib.crc32(f"{chrom}{start}".encode()) % 401
            left = int(start) + 75 - offset
            if left > 0 and not any(chrom == c and abs(left - at) < 500 for c, at, *_ in places):
                places.append((chrom, left, left + 500, f"locus{len(places)}"))
                summits[places[-1][3]] = offset
    result = pm.footprint(yeast(data, places), known=data / "jaspar/core-fungi.jaspar", threads=1)
    near = [
        [abs((one.start + one.end) / 2 - summits[region]) <= 10 for one in some[:3]]
        for region, some in result.by_region.items()
    ]
    first, three = (np.mean([any(some[:count]) for some in near]) for count in (1, 3))
    print(f"Of {len(near)} loci, the best is at the summit in {first:.1%}; of three, {three:.1%}")


def phastcons(data):
    """On intergenic regions, with the same lengths and with fitted ones."""
    places = [line.split()[:3] for line in (data / "yeast/intergenic.bed").open()][::40]
    regions, (model,) = pm.read_alignments(yeast(data, places)), (data / "yeast").glob("*.mod")
    theirs = []
    with TemporaryDirectory() as folder:
        for index in range(len(regions)):
            rows = dict.fromkeys(regions.species, "-" * regions.lengths[index]) | regions.rows(
                index
            )
            Path(folder, "in.fa").write_text("".join(f">{k}\n{v}\n" for k, v in rows.items()))
            lines = subprocess.check_output([*PHASTCONS, Path(folder, "in.fa"), model], text=True)
            values, at = np.full(regions.lengths[index], np.nan), 0
            for line in lines.splitlines():
                if start := re.search(r"start=(\d+)", line):
                    at = int(start[1]) - 1
                else:
                    values[at], at = float(line), at + 1
            theirs.append(values)
    theirs = np.concatenate(theirs)
    for title, tree in (("its tree", model), ("a fitted tree", None)):
        result = pm.footprint(regions, tree=tree, threads=1)
        ours = np.concatenate([result.conservation(name) for name in result.used])
        pairs = np.array([ours, theirs])[:, ~np.isnan(theirs)]
        print(f"With {title}: r = {np.corrcoef(pairs)[0, 1]:.3f} over {pairs.shape[1]:,} bases")


def speed(data):
    """The whole command, page included, on 1 kb of a simulated MAF of 12 kb."""
    mammals = pm.read_tree(data / "trees/447-mammalian-2022v1.nh")
    with TemporaryDirectory() as name:
        for count in (4, 100):
            chosen = np.linspace(0, len(mammals.species) - 1, count).astype(int)
            tree, folder = (
                mammals.pruned(mammals.species[n] for n in chosen),
                Path(name, str(count)),
            )
            rows = pm.simulate(tree=tree, positives=1, negatives=0, length=12_000).positives.rows(0)
            lines = (f"s {one}.chr1 0 12000 + 12000 {row}\n" for one, row in rows.items())
            (maf := folder.with_suffix(".maf")).write_text("##maf version=1\na\n" + "".join(lines))
            usage = measure(
                "-m", "phylomotif", "footprint", "--region", "chr1:5501-6500", "--maf", maf,
                "--reference", next(iter(rows)), "--known", data / "jaspar/core-vertebrates.jaspar",
                "--threads", 1, "-o", folder,
            )  # fmt: skip
            print(f"{count} species: {usage.cpu_seconds:.1f} s, {usage.megabytes:.0f} MB")


PARTS = {part.__name__: part for part in (bound, phastcons, speed)}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)
