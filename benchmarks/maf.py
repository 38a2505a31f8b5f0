"""Extraction from a large MAF of 100 species and short blocks, beside bx-python's parser.

    python benchmarks/maf.py [--gigabytes 2]

The MAF is generated in a temporary folder. Each measurement is a process of its own, start-up
included. bx-python only parses: it cuts and writes nothing.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Usage, measure

SPECIES = 100
PEAKS = 2000

# Children inherit the peak memory of their parent, so this process stays small.
GENERATE = "from maf import generate; import sys; generate(sys.argv[1], int(sys.argv[2]))"
PARSE = "import bx.align.maf, sys; sum(1 for _ in bx.align.maf.Reader(open(sys.argv[1])))"
STREAM = """import sys
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.source import Source
sum(1 for _ in stream_genome(Source(maf=sys.argv[1], reference="species0"), 30))"""


def generate(path: str, size: int) -> None:
    """Blocks of 5 to 60 columns with four fifths of the species, padded as UCSC pads them."""
    import numpy as np

    rng = np.random.default_rng(0)
    templates = []
    for _ in range(500):
        width = rng.integers(5, 61)
        letters = rng.choice(list("ACGT-"), (SPECIES, width), p=[0.24] * 4 + [0.04])
        rows = ["".join(row) for row in letters]
        others = "".join(
            f"s {f'species{n}.scaffold_{rng.integers(9999)}':<26} {rng.integers(10**8):>9} "
            f"{width - rows[n].count('-'):>3} {rng.choice(['+', '-'])} 200000000 {rows[n]}\n"
            for n in range(1, SPECIES)
            if rng.random() < 0.8
        )
        templates.append((width - rows[0].count("-"), f"+ 200000000 {rows[0]}\n{others}\n"))
    position = written = 0
    with Path(path).open("w") as file:
        file.write("##maf version=1\n")
        while written < size:
            bases, rest = templates[rng.integers(len(templates))]
            written += file.write(f"a score=0\ns species0.chr1 {position:>9} {bases:>3} {rest}")
            position += bases
    for count in (PEAKS, 10 * PEAKS):
        starts = rng.integers(100, position - 100, count)
        Path(f"{path}.{count}.bed").write_text("".join(f"chr1\t{s}\t{s + 1}\n" for s in starts))


def extract(maf: Path, peaks: int) -> Usage:
    return measure(
        "-m", "phylomotif", "extract", "--peaks", f"{maf}.{peaks}.bed", "--maf", maf,
        "--window", "150", "--reference", "species0", "-o", f"{maf}.fa", "--force",
    )  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=2.0)
    size = parser.parse_args().gigabytes
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.maf"), Path(folder, "large.maf")
        measure("-c", GENERATE, small, int(size * 1e8))
        measure("-c", GENERATE, large, int(size * 1e9))
        extract(small, PEAKS)  # compiles the kernels
        baseline = measure("-c", PARSE, large)
        results = [
            ("bx-python, parsing only", size, baseline),
            (f"extract, {PEAKS:,} peaks", size, extract(large, PEAKS)),
            (f"extract, {10 * PEAKS:,} peaks", size, extract(large, 10 * PEAKS)),
            (f"extract, {PEAKS:,} peaks", size / 10, extract(small, PEAKS)),
            ("every column, as for scan", size, measure("-c", STREAM, large)),
            ("every column, as for scan", size / 10, measure("-c", STREAM, small)),
        ]
    print(f"{'job':<28}{'MAF, GB':>8}{'CPU, s':>8}{'peak MB':>9}{'speed-up':>10}")
    for job, gigabytes, (seconds, megabytes, _) in results:
        ratio = f"{baseline[0] / seconds:.1f}" if gigabytes == size else ""
        print(f"{job:<28}{gigabytes:>8.1f}{seconds:>8.1f}{megabytes:>9.0f}{ratio:>10}")


if __name__ == "__main__":
    main()
