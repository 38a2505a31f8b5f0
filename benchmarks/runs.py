"""Whole runs of `discover --no-report` on real data."""

import argparse
import gzip
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from processes import SHARED, Usage, measure

POOLED = ("Abf1", "Reb1", "Fkh1", "Sok2", "Cin5", "Mcm1", "Rap1", "Ume6")
TURNS = 5


def pool(folder: Path, factors: tuple[str, ...], path: Path) -> Path:
    """The factors' alignments in one file."""
    records = [
        record.replace("gene=", f"gene={factor}_")
        for factor in factors
        for record in gzip.decompress((folder / f"{factor}.fa.gz").read_bytes())
        .decode()
        .split(">")[1:]
    ]
    path.write_text("".join(f">{record}" for record in records))
    return path


def discover(source: Path, folder: Path, *options: object, **environment: str) -> Usage:
    words = ["discover", source, *options, "--no-report", "-o", folder, "--force"]
    return measure("-m", "phylomotif", *words, **environment)


def by_default(inputs: dict[str, Path], folder: Path) -> None:
    """The first input also with no kernel compiled, as after installing."""
    print(f"{'by default':<44}{'CPU, s':>8}{'wall, s':>9}{'peak MB':>9}")
    first = next(iter(inputs))
    for title, source in {f"{first}, first run": inputs[first], **inputs}.items():
        cpu, megabytes, wall = discover(source, folder / "out", NUMBA_CACHE_DIR=str(folder))
        print(f"{title:<44}{cpu:>8.1f}{wall:>9.1f}{megabytes:>9.0f}", flush=True)


def beside_release(inputs: dict[str, Path], folder: Path, release: Path) -> None:
    """The two take turns, so that a busy machine slows both."""
    print(f"{'three motifs, one thread':<44}{'CPU, s':>8}{'0.1.0':>9}{'ratio':>9}")
    for title, source in inputs.items():
        run = partial(discover, source, folder / "three", "--motifs", 3, "--threads", 1)
        earlier = partial(discover, source, folder / "earlier", "--threads", 1)
        turns = [(run(), earlier(PYTHONPATH=str(release / "src"))) for _ in range(1 + TURNS)][1:]
        now, then = (median(one.cpu_seconds for one in side) for side in zip(*turns, strict=True))
        print(f"{title:<44}{now:>8.2f}{then:>9.2f}{then / now:>9.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--release", type=Path, help="a checkout of release 0.1.0, to time beside")
    asked = parser.parse_args()
    data = asked.shared.resolve() / "data"
    with TemporaryDirectory() as name:
        folder, yeast = Path(name), data / "yeast/alignments"
        few = {"Gcn4, 48 regions of 4 species": yeast / "Gcn4.fa.gz"}
        of_peers = {
            "CTCF, 500 regions of one species": data / "chipseq/peaks/CTCF.fa.gz",
            "Reb1, 997 regions of 4 species": pool(yeast, ("Reb1",), folder / "reb1.fa"),
            "8 factors, 4,245 regions of 4 species": pool(yeast, POOLED, folder / "pooled.fa"),
        }
        by_default(few | of_peers, folder)
        if asked.release:
            beside_release(of_peers, folder, asked.release.resolve())


if __name__ == "__main__":
    main()
