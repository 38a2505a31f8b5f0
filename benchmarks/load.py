"""`discover --no-report` on large simulated inputs, and at a tenth of each dimension."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import measure

SIZES = (  # regions, length, species
    (100_000, 200, 10), (10_000, 200, 10), (10_000, 2_000, 10), (5_000, 200, 100), (5_000, 200, 10),
)  # fmt: skip
LONG = 1_000_000
# The random motif has 5 bits, too few to stand out among 4,000 windows. This one has 13.
SHARP = ">sharp\n" + "".join(
    f"{base} {' '.join('88' if letter == base else '4' for letter in 'TGACGCAAGC')}\n"
    for base in "ACGT"
)


def random_tree(species: int, seed: int = 1) -> str:
    generator = random.Random(seed)
    clades = [f"s{number}" for number in range(species)]
    while len(clades) > 1:
        at = generator.randrange(len(clades) - 1)
        pair = (f"{clade}:{generator.uniform(0.01, 0.1):.3f}" for clade in clades[at : at + 2])
        clades[at : at + 2] = [f"({','.join(pair)})"]
    return clades[0] + ";"


def main() -> None:
    print(
        f"{'regions × length × species':<44}{'CPU, s':>8}{'wall, s':>9}{'peak MB':>9}  first motif"
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        data = folder / "data/positives.fa"

        def run(title):
            words = ["discover", data, "--no-report", "-o", folder / "out", "--force"]
            usage = measure("-m", "phylomotif", *words)
            first = (folder / "out/motifs.tsv").read_text().splitlines()[1].split("\t")
            numbers = f"{usage.cpu_seconds:>8.0f}{usage.wall_seconds:>9.0f}{usage.megabytes:>9.0f}"
            print(f"{title:<44}{numbers}  {first[1]}, p = {first[5]}", flush=True)

        def simulate(regions, length, species, *options):
            (folder / "tree").write_text(random_tree(species))
            measure(
                "-m", "phylomotif", "simulate", "--tree", folder / "tree", "--positives", regions,
                "--negatives", 0, "--length", length, "--missing", 0.1, *options,
                "-o", data.parent, "--force",
            )  # fmt: skip
            return f"{regions:,} × {length:,} × {species}"

        (folder / "sharp.jaspar").write_text(SHARP)
        run(simulate(10_000, 2_000, 10, "--motif", folder / "sharp.jaspar") + ", a sharp motif")
        for size in SIZES:
            run(simulate(*size))
        row = "".join(random.Random(2).choices("ACGT", k=LONG))
        with data.open("a") as file:
            file.writelines(
                f">gene=long; species=s{number};\n{row}\n" for number in range(SIZES[-1][2])
            )
        run(f"the same, and one region of {LONG:,}")


if __name__ == "__main__":
    main()
