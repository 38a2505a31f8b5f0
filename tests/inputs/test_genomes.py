import gzip
import shutil
import subprocess

import numpy as np
import pytest
from Bio import SeqIO, bgzf
from genome_files import write_twobit
from saved import however_saved, written

from phylomotif.errors import PhylomotifError
from phylomotif.inputs.genomes import fasta, single
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.reading import Source, read_alignments, read_with_control

CONTAINERS = ("plain", "gzip", "bgzip", "2bit", "2bit version 1", "2bit big-endian", "uneven")


def chromosome(rng, length):
    letters = rng.choice(np.frombuffer(b"ACGT", np.uint8), length)
    for start in rng.integers(length, size=length // 500):
        letters[start : start + rng.integers(1, 40)] = ord("N")
    for start in rng.integers(length, size=length // 200):
        letters[start : start + rng.integers(1, 150)] |= 0x20
    return letters.tobytes()


def as_fasta(sequences, width=60):
    lines = []
    for name, text in sequences.items():
        lines += [f">{name} an invented sequence".encode()]
        lines += [text[start : start + width] for start in range(0, len(text), width)]
    return b"\n".join([*lines, b""])


RNG = np.random.default_rng(0)
SEQUENCES = {"chr1": chromosome(RNG, 90_001), "chr2": chromosome(RNG, 7_002), "tiny": b"acG"}
TEXT = as_fasta(SEQUENCES)


@pytest.fixture(scope="module")
def genomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genomes")
    with bgzf.BgzfWriter(folder / "bgzip.fa.gz") as file:
        file.write(TEXT)
    return {
        "plain": written(folder / "plain.fa", TEXT),
        "gzip": written(folder / "gzip.fa.gz", gzip.compress(TEXT)),
        "bgzip": folder / "bgzip.fa.gz",
        "2bit": write_twobit(folder / "0.2bit", SEQUENCES),
        "2bit version 1": write_twobit(folder / "1.2bit", SEQUENCES, version=1),
        "2bit big-endian": write_twobit(folder / "big.2bit", SEQUENCES, order=">"),
        "uneven": written(folder / "uneven.fa", TEXT[:1000] + b"\n" + TEXT[1000:]),
    }


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    for module in (single, fasta):
        monkeypatch.setattr(module, "BATCH_BASES", 1001)


@pytest.fixture
def cut(tmp_path):
    def read(genome, peaks, **options):
        genome = written(tmp_path / "genome", genome) if isinstance(genome, bytes) else genome
        return read_alignments(peaks=written(tmp_path / "p.bed", peaks), genome=genome, **options)

    return read


def rows(alignments):
    return [alignments.rows(index)[alignments.reference] for index in range(len(alignments))]


@pytest.mark.parametrize("container", CONTAINERS)
def test_regions_equal_those_of_bedtools(genomes, cut, tmp_path, container):
    bedtools = shutil.which("bedtools") or pytest.skip("bedtools is not installed")
    rng, peaks = (
        np.random.default_rng(1),
        ["tiny\t0\t3\tall\t0\t-\n", "chr2\t6990\t7002\tend\t0\t+\n"],
    )
    for number in range(300):
        chrom = f"chr{rng.integers(1, 3)}"
        start = rng.integers(len(SEQUENCES[chrom]) - 2500)
        end, strand = start + rng.integers(2, 2500), rng.choice(["+", "-", "."])
        peaks.append(f"{chrom}\t{start}\t{end}\tp{number}\t0\t{strand}\n")
    found = cut(genomes[container], "".join(peaks))
    own = written(tmp_path / "own.fa", TEXT)
    command = [bedtools, "getfasta", "-s", "-tab", "-fi", own, "-bed", tmp_path / "p.bed"]
    wanted = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert rows(found) == wanted.split()[1::2]


def test_the_2bit_files_are_those_that_biopython_reads(genomes):
    for name in ("2bit", "2bit big-endian"):
        with genomes[name].open("rb") as file:
            assert {r.id: bytes(r.seq) for r in SeqIO.parse(file, "twobit")} == SEQUENCES


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_whole_genome_gives_each_base_once(genomes, container):
    seen = {name: np.zeros(len(text), np.uint8) for name, text in SEQUENCES.items()}
    for alignments, owned in stream_genome(Source(genome=genomes[container]), 7, columns=5000):
        for region, text, (first, last) in zip(
            alignments.regions, rows(alignments), owned, strict=True
        ):
            place = slice(region.locus.start + first, region.locus.start + last)
            seen[region.name][place] += np.frombuffer(text[first:last].encode(), np.uint8)
    assert {name: letters.tobytes() for name, letters in seen.items()} == SEQUENCES


@however_saved
def test_a_genome_however_saved(cut, save):
    found = cut(save(TEXT), "chr2 50 200\ntiny 0 9\n")
    assert rows(found) == [SEQUENCES["chr2"][50:200].decode(), "acG"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_regions_beyond_the_genome_are_clipped_or_reported(genomes, cut, container):
    found = cut(genomes[container], "2 7000 7100 a\n2 8000 8100 b\nchr3 1 9 c\n", reference="own")
    assert (found.species, found.regions[0].locus[:3]) == (("own",), ("2", 7000, 7002))
    assert [why[:12] for _, why in found.dropped] == ["past the end", "outside the "]
    with pytest.raises(PhylomotifError, match="they have I; the genome has chr1, chr2, tiny"):
        cut(genomes[container], "I 1 9\n")


def test_nothing_is_written_beside_the_genome_and_no_old_index_is_trusted(cut, tmp_path):
    folder = tmp_path / "genomes"
    folder.mkdir()
    for text in (">c\nAAAACCCC\n", ">c x\nGGGG\nTT\n"):
        genome = written(folder / "g.fa", text)
        index = written(folder / "g.fa.fai", "c\t8\t3\t8\t9\n")
        assert rows(cut(genome, "c 3 6\n")) == ["ACC" if "A" in text else "GTT"]
    assert set(folder.iterdir()) == {genome, index}


def test_a_genome_is_read_without_a_cache(cut, tmp_path, monkeypatch):
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(written(tmp_path / "no folder", "")))
    assert rows(cut(TEXT, "tiny 1 3\n")) == ["cG"]


def test_chrm_and_chrmt_in_one_genome_are_not_confused(cut):
    text = b">chr1\nACGT\n>chrM\nAAAA\n>chrMT\nCCCCCC\n"
    assert rows(cut(text, "chr1 0 2\nchrM 0 6\n")) == ["AC", "AAAA"]
    with pytest.raises(PhylomotifError, match="MT could be the genome's chrM or its chrMT"):
        cut(text, "MT 0 3\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"##maf version=1\n", "neither FASTA nor 2bit: it starts with '##maf"),
        (b"", "neither FASTA nor 2bit"),
        (b">chr1\nMEEPQ\n", "looks like protein"),
        (b">chr1 a\nACGT\n>chr1 b\nACGT\n", "two sequences are named chr1"),
    ],
)
def test_what_is_no_genome_is_named(cut, content, message):
    with pytest.raises(PhylomotifError, match=f"genome: .*{message}"):
        cut(content, "chr1 0 4\n")


@pytest.mark.parametrize("container", ["gzip", "bgzip", "2bit"])
@pytest.mark.parametrize("lost", [1, 28, 5000])
def test_a_genome_that_is_cut_short_is_refused(genomes, cut, container, lost):
    with pytest.raises(PhylomotifError, match="cut short"):
        cut(genomes[container].read_bytes()[:-lost], "chr1 0 4\n")


@pytest.mark.parametrize("control", ["matched", "between"])
def test_controls_are_drawn_from_the_genome(genomes, tmp_path, control):
    peaks = written(tmp_path / "p.bed", "".join(f"chr1 {n}000 {n}100\n" for n in range(1, 80, 8)))
    drawn = read_with_control(Source(peaks=peaks, genome=genomes["2bit"]), control).control
    assert len(drawn) == {"matched": 10, "between": 18}[control]
    assert rows(drawn) == [SEQUENCES["chr1"][slice(*r.locus[1:3])].decode() for r in drawn.regions]


def test_scan_takes_a_whole_genome(run, tmp_path):
    site, letters = b"TTACGGCATCGA", bytearray(SEQUENCES["chr1"])
    letters[995:1007], letters[-12:] = site, b"tcgatgccgtaa"
    genome = written(tmp_path / "g.fa", as_fasta({"chr1": letters}))
    counts = (" ".join(str(97 * (one == base) + 1) for one in site) for base in b"ACGT")
    motif = written(tmp_path / "m.pfm", ">M1\n" + "\n".join(counts))
    run(
        "scan",
        motif,
        "--genome",
        genome,
        "--p-value",
        1e-7,
        "--threads",
        1,
        "-o",
        tmp_path / "s.bed",
    )
    sites = sorted(line.split() for line in (tmp_path / "s.bed").read_text().splitlines())
    assert [(site[1], site[5]) for site in sites] == [("89989", "-"), ("995", "+")]
