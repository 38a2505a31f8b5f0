"""Peaks from a genome of human size, genes from a large GTF, and peaks from a remote bigMaf.

    python benchmarks/genomes.py [--scale 1] [genome] [genes] [remote]

The files are generated in a temporary folder, which needs 6 GB. Each measurement is a process of
its own, start-up included. The server runs on this machine, so no time is lost on a network.
"""

import argparse
import filecmp
import struct
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Usage, measure

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

CHROMOSOMES, CONTAINERS = 24, ("genome.fa", "genome.bgz", "genome.fa.gz", "genome.2bit")
SPECIES, COLUMNS, BLOCKS_A_CHUNK = 30, 40, 16


def write_genome(folder: Path, scale: float) -> None:
    """Half of it in repeats of some 300 bases, as in human, and 50,000 summits."""
    import numpy as np
    from genome_files import write_twobit
    from isal import igzip, isal_zlib

    rng, size = np.random.default_rng(0), int(scale * 125e6) // 60 * 60
    letters = np.frombuffer(b"ACGT", np.uint8)[rng.integers(4, size=size, dtype=np.uint8)]
    runs = rng.integers(100, 500, size // 250)
    letters |= np.repeat((np.arange(len(runs)) % 2 * 32).astype(np.uint8), runs)[:size]
    lines = np.pad(letters.reshape(-1, 60), ((0, 0), (0, 1)), constant_values=10).tobytes()

    def bgzip(text: bytes) -> bytes:
        packed = isal_zlib.compress(text, 1, wbits=-15) if text else b"\3\0"
        head = bytes.fromhex("1f8b08040000000000ff060042430200")
        sizes = struct.pack("<H", len(packed) + 25)
        return head + sizes + packed + struct.pack("<II", isal_zlib.crc32(text), len(text))

    blocks = b"".join(bgzip(lines[at : at + 65280]) for at in range(0, len(lines), 65280))
    names = [f"chr{number + 1}" for number in range(CHROMOSOMES)]
    for file_name, pack, body, end in (
        ("genome.fa", bytes, lines, b""),
        ("genome.bgz", bgzip, blocks, bgzip(b"")),
        ("genome.fa.gz", igzip.compress, igzip.compress(lines, 1), b""),
    ):
        with (folder / file_name).open("wb") as file:
            for name in names:
                file.writelines([pack(f">{name}\n".encode()), body])
            file.write(end)
    write_twobit(folder / "genome.2bit", dict.fromkeys(names, letters.tobytes()))
    places = zip(rng.choice(names, 50_000), rng.integers(size, size=50_000), strict=True)
    (folder / "peaks.bed").write_text("".join(f"{c}\t{at}\t{at + 1}\n" for c, at in places))


def write_genes(folder: Path, scale: float) -> None:
    """As GENCODE's: 50 rows a gene, of some 400 characters. The second file has no gene rows."""
    count = int(scale * 60_000)
    rest = 'gene_type "protein_coding"; level 2; ' + 'tag "appris_principal_1"; ' * 10
    with (folder / "genes.gtf").open("w") as whole, (folder / "exons.gtf").open("w") as exons:
        for gene in range(count):
            for row in range(50):
                start = 100 * gene + 1000 + row
                names = f'gene_id "ENSG{gene:011}.1"; transcript_id "T{row}"; gene_name "G{gene}";'
                line = f"chr1\tmade\texon\t{start}\t{start + 50}\t.\t+\t.\t{names} {rest}\n"
                whole.write(line if row else line.replace("exon", "gene"))
                exons.write(line)
    (folder / "genes.txt").write_text("".join(f"G{gene}\n" for gene in range(0, count, 100)))
    (folder / "small.fa").write_text(">chr1\n" + "ACGT" * (25 * count + 500) + "\n")


def write_alignment(folder: Path, scale: float) -> None:
    import numpy as np
    from genome_files import write_bigmaf

    rng, size = np.random.default_rng(0), int(scale * 1_300_000) * COLUMNS
    rows = rng.choice(np.frombuffer(b"ACGT", "S1"), (1000, SPECIES, COLUMNS))
    templates = [
        f"{COLUMNS} + {size} ".encode() + block[0].tobytes() + b"\n" + b"".join(
            f"s species{n}.chr{n} {rng.integers(10**8)} {COLUMNS} + 200000000 ".encode()
            + block[n].tobytes() + b"\n"
            for n in range(1, SPECIES)
        )
        for block in rows
    ]  # fmt: skip
    blocks = (
        ("chr1", at, at + COLUMNS, b"a\ns species0.chr1 %d " % at + templates[n % len(templates)])
        for n, at in enumerate(range(0, size, COLUMNS))
    )
    write_bigmaf(folder / "genome.bb", {"chr1": size}, blocks, BLOCKS_A_CHUNK)
    summits = rng.integers(size, size=1000)
    (folder / "peaks.bed").write_text("".join(f"chr1\t{at}\t{at + 1}\n" for at in summits))


def generate(writer: str, folder: Path, scale: float) -> None:
    """In a process of its own, since children inherit the peak memory of their parent."""
    measure("-c", f"from genomes import *; {writer}(Path({str(folder)!r}), {scale})")


def extract(output: Path, *words: object) -> Usage:
    cache = str(output.with_name("cache"))
    command = ("-m", "phylomotif", "extract", *words, "-o", output, "--force")
    return measure(*command, PHYLOMOTIF_CACHE=cache, no_proxy="127.0.0.1")


def show(job: str, usage: Usage, remark: str = "") -> None:
    print(f"{job:<44}{usage.cpu_seconds:>7.1f} s{usage.megabytes:>6.0f} MB  {remark}", flush=True)


def same(one: Path, other: Path) -> str:
    if not filecmp.cmp(one, other, shallow=False):
        raise SystemExit(f"{one.name} and {other.name} differ")
    return "same bytes"


def genome(folder: Path, scale: float) -> None:
    generate("write_genome", folder, scale)
    for name in CONTAINERS:
        for run in ("first", "second"):
            output = folder / f"{name}.out"
            usage = extract(output, "--peaks", folder / "peaks.bed", "--genome", folder / name)
            show(f"50,000 peaks, {name}, {run} run", usage, same(output, folder / "genome.fa.out"))


def genes(folder: Path, scale: float) -> None:
    generate("write_genes", folder, scale)
    for name in ("genes.gtf", "exons.gtf"):
        output = folder / f"{name}.out"
        words = ("--genes", folder / "genes.txt", "--genome", folder / "small.fa")
        usage = extract(output, *words, "--annotation", folder / name)
        show(f"{scale * 3e6:,.0f} lines, {name}", usage, same(output, folder / "genes.gtf.out"))


def remote(folder: Path, scale: float) -> None:
    from genome_files import serving

    generate("write_alignment", folder, scale)
    size, local = (folder / "genome.bb").stat().st_size, folder / "local.out"
    words = ("--peaks", folder / "peaks.bed", "--reference", "species0", "--maf")
    show(
        f"1,000 peaks, bigMaf of {size / 1e9:.2f} GB", extract(local, *words, folder / "genome.bb")
    )
    with serving(folder) as server:
        for run in ("first", "second"):
            server.requests = server.sent = 0
            usage = extract(folder / "remote.out", *words, f"{server.url}/genome.bb")
            traffic = f"{server.sent / size:.2%} in {server.requests:,} requests"
            show(
                f"from a server, {run} run",
                usage,
                f"{same(folder / 'remote.out', local)}, {traffic}",
            )


def main() -> None:
    jobs = {job.__name__: job for job in (genome, genes, remote)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(jobs))
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    for name in arguments.jobs:
        with TemporaryDirectory() as folder:
            jobs[name](Path(folder), arguments.scale)


if __name__ == "__main__":
    main()
