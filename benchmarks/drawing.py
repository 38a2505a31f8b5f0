"""CPU time of `--help`, and of drawing the report of three motifs in six species."""

from pathlib import Path
from tempfile import TemporaryDirectory

from processes import measure


def cpu_seconds(*words: object) -> float:
    return measure("-m", "phylomotif", *words).cpu_seconds


def main() -> None:
    with TemporaryDirectory() as scratch:
        data, result = Path(scratch, "data"), Path(scratch, "result")
        cpu_seconds("simulate", "--example", "-o", data)
        cpu_seconds("discover", data / "positives.fa", "--motifs", 3, "--no-report", "-o", result)
        for words in (("--help",), ("report", result)):
            print(f"{words[0]:8}{min(cpu_seconds(*words) for _ in range(3)):6.2f} s")


if __name__ == "__main__":
    main()
