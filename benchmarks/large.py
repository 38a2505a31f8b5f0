"""Many rare motifs in a large simulated input: python benchmarks/large.py [REGIONS:SPECIES ...]

Each of 30 motifs is planted in 0.5 to 5% of the regions, which are 200 bp long.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Floors, measure

MOTIFS, LENGTH, LEAST_FOUND = 30, 200, 28
SIZES = ("25000:1", "100000:1", "5000:10", "20000:10")


def planted(seed):
    """Random motifs of 8 to 16 positions and 11 to 18 bits."""
    import numpy as np

    from phylomotif.model.matrices import information

    random, matrices = np.random.default_rng(seed), []
    while len(matrices) < MOTIFS:
        matrix = 0.98 * random.dirichlet([0.15] * 4, random.integers(8, 17)) + 0.005
        if 11 < information(matrix).sum() < 18:
            matrices.append(matrix)
    return matrices


def write_regions(path, count, species, seed):
    """Species evolve on a star. A site's bases are drawn from its motif, in every species."""
    import numpy as np

    random = np.random.default_rng(seed)
    bases = random.choice(4, (species, count, LENGTH), p=[0.28, 0.22, 0.22, 0.28]).astype(np.uint8)
    bases = np.where(random.random(bases.shape, np.float32) < 0.3, bases, bases[0])
    for matrix, share in zip(planted(seed), np.geomspace(0.005, 0.05, MOTIFS), strict=True):
        for region in random.choice(count, round(share * count), replace=False):
            sites = (random.random((species, len(matrix), 1)) > matrix.cumsum(axis=1)).sum(axis=2)
            sites = np.where(random.random(sites.shape) < 0.3, sites, sites[0]).clip(max=3)
            start = random.integers(LENGTH - len(matrix))
            bases[:, region, start : start + len(matrix)] = (
                sites if region % 2 else 3 - sites[:, ::-1]
            )
    letters = np.frombuffer(b"ACGT", np.uint8)[bases]
    with path.open("wb") as file:
        for region, row in np.ndindex(count, species):
            file.write(
                b">gene=r%d; species=s%d;\n%s\n" % (region, row, letters[row, region].tobytes())
            )


def found(folder, seed):
    """How many planted motifs are among the significant ones, and how many of those there are."""
    import phylomotif as pm
    from phylomotif.model.matrices import similarity

    result = pm.load(folder)
    pairs = zip(result.model.motifs, result.motifs, strict=True)
    called = [motif.matrix for motif, row in pairs if row.is_significant]
    matches = (any(similarity(one, true)[0] >= 0.9 for one in called) for true in planted(seed))
    return sum(matches), len(called)


def apart(task, *arguments):
    """In another process, or the measured one would inherit its memory."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(task, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--seed", type=int, default=1)
    options, floors = parser.parse_args(), Floors()
    with TemporaryDirectory() as folder:
        path, out = Path(folder, "regions.fa"), Path(folder, "out")
        for size in options.sizes:
            count, species = map(int, size.split(":"))
            apart(write_regions, path, count, species, options.seed)
            words = "discover", path, "--threads", 1, "--no-report", "--force", "-o", out
            usage = measure("-m", "phylomotif", *words)
            right, called = apart(found, out, options.seed)
            print(
                f"{count:,} regions, {species} species: {right} of {MOTIFS} among {called} motifs,",
                f"{usage.cpu_seconds:.0f} CPU s, {usage.megabytes:,.0f} MB",
                flush=True,
            )
            floors.check(size, right, LEAST_FOUND if count >= 100_000 else 0)
    floors.exit()


if __name__ == "__main__":
    main()
