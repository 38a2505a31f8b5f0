"""Time a whole process. A child inherits its parent's peak memory, so callers stay small."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: float
    wall_seconds: float


def measure(*words: object, program: str = sys.executable, **environment: str) -> Usage:
    started = time.perf_counter()
    process = subprocess.Popen(
        [program, *map(str, words)],
        cwd=Path(__file__).parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {words}")
    wall = time.perf_counter() - started
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, wall)


def run_parts(parts: dict, description: str) -> None:
    """Call those that the command line names, or all, with the folder of real data."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--shared", type=Path, default=SHARED)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.shared.resolve() / "data")


class Floors:
    """Counts that must not fall below a stated least."""

    def __init__(self) -> None:
        self._missed: list[str] = []

    def check(self, title: str, count: float, least: float) -> None:
        if count < least:
            self._missed.append(f"{title}: {count:g}, below the floor of {least:g}")

    def exit(self) -> None:
        """With an error, if any fell short."""
        sys.exit("\n".join(self._missed) or None)
