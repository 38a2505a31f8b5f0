"""CPU time of every command and of its Python function, on an input and on ten times as much.

    python benchmarks/speed.py [--species 1 4 100] [--commands discover scan ...] [--seed 1]

The inputs are simulated anew for each seed: a tree, a background, a motif and its sites. A command
is a process of its own. The functions share one session, which has already called each of them.
"""

import argparse
import os
import random
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from load import random_tree
from processes import measure

LENGTH = 200
FUNCTIONS = {"tree": "fit_tree", "compare": "compare_species", "report": "redraw"}


def jobs(folder: Path, regions: int, seed: int) -> dict[str, tuple[list, dict]]:
    """Each command's arguments and options. Later ones read what earlier ones write."""
    data, found = folder / "simulate/positives.fa", folder / "discover"
    recipe = {"tree": folder.parent / "tree", "motif": folder.parent / "motif", "seed": seed}
    recipe |= {"positives": regions, "negatives": 0, "length": LENGTH, "site_probability": 0.7}
    return {
        "simulate": ([], recipe | {"flank_order": 2, "missing": 0.1}),
        "discover": ([data], {"threads": 1, "report": False}),
        "report": ([found], {}),
        "enrich": (["jaspar", data], {"taxon": "insects", "threads": 1, "report": False}),
        "score": ([found, data], {"threads": 1}),
        "scan": ([found, data], {"threads": 1}),
        "history": ([found, data], {"threads": 1, "report": False}),
        "evaluate": ([data], {"repeats": 2, "threads": 1, "report": False}),
        "compare": ([found], {"threads": 1}),
        "tree": ([data], {}),
        "extract": ([data], {}),
        "export": ([found], {}),
    }


def write_motif(path: Path, seed: int) -> None:
    """Of 10 to 14 positions, each of which prefers one base."""
    generator = random.Random(seed)
    columns = [
        generator.sample([generator.choice([12, 30, 90]), 1, 1, 3], 4)
        for _ in range(generator.randint(10, 14))
    ]
    rows = (" ".join(map(str, counts)) for counts in zip(*columns, strict=True))
    path.write_text(">planted\n" + "".join(map("{} {}\n".format, "ACGT", rows)))


def output_of(command: str, folder: Path) -> Path:
    return folder / ("export.meme" if command == "export" else command)


def as_command(command: str, arguments: list, options: dict, folder: Path) -> list:
    words = [command, *arguments]
    for name, value in options.items():
        words += [f"--no-{name}"] if value is False else [f"--{name.replace('_', '-')}", value]
    return words if command == "report" else [*words, "-o", output_of(command, folder), "--force"]


def in_python(command: str, arguments: list, options: dict, folder: Path) -> float:
    import phylomotif as pm

    function, output = getattr(pm, FUNCTIONS.get(command, command)), output_of(command, folder)
    if command in ("extract", "export"):
        arguments, options = [*arguments, output], {"force": True}
    elif command != "report":
        options = options | {"output": output, "force": True}
    started = time.process_time()
    function(*arguments, **options)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--species", type=int, nargs="+", default=[1, 4, 100])
    parser.add_argument("--commands", nargs="+", default=list(jobs(Path(), 0, 0)))
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
    for species in asked.species:
        sizes = (100, 1_000) if species > 10 else (500, 5_000)
        print(
            f"\n{species} species", *(f"{size:,} regions of {LENGTH}" for size in sizes), sep="; "
        )
        print(f"{'':10}" + f"{'command, s':>14}{'Python, s':>11}{'peak MB':>9}" * 2)
        with TemporaryDirectory() as name, ProcessPoolExecutor(1) as session:
            Path(name, "tree").write_text(random_tree(species, asked.seed))
            write_motif(Path(name, "motif"), asked.seed)
            for command in dict.fromkeys(["simulate", "discover", *asked.commands]):
                if species == 1 and command in ("history", "compare", "tree"):
                    continue
                line = f"{command:10}"
                for size in sizes:
                    folder = Path(name, str(size))
                    job = (command, *jobs(folder, size, asked.seed)[command], folder)
                    for _ in range(2 if size == sizes[0] else 1):  # the first loads or compiles
                        seconds = session.submit(in_python, *job).result()
                    usage = measure("-m", "phylomotif", *as_command(*job))
                    line += f"{usage.cpu_seconds:14.1f}{seconds:11.2f}{usage.megabytes:9.0f}"
                print(line, flush=True)


if __name__ == "__main__":
    main()
