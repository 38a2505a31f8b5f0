"""Every address here is that of a server which the test starts on this machine."""

import os
import shutil

import numpy as np
import pytest
from genome_files import serving, write_bigmaf
from saved import contents, written

from phylomotif import discover, fit_tree, limits
from phylomotif.errors import PhylomotifError
from phylomotif.formats import remote_file
from phylomotif.formats.newick import parse_tree
from phylomotif.inputs.genomes import named_tree
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.reading import Source, read_alignments

pytest.importorskip("pybigtools", reason="pybigtools has no wheel for this Python")

SIZES = {"chr1": 300_000, "chr2": 60_000}
SPECIES = ("ref", "twin", "near", "mid", "far")
TREE = "((((ref:0.01,twin:0.001):0.05,near:0.05):0.05,mid:0.1):0.5,far:0.6);"
PEAKS = [(chrom, start) for chrom in SIZES for start in range(1010, SIZES[chrom], 7001)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng, blocks = tmp_path_factory.mktemp("served"), np.random.default_rng(0), []
    for chrom, size in SIZES.items():
        for start in range(100, size, 100):
            rows = rng.choice(np.frombuffer(b"ACGT", "S1"), (len(SPECIES), 100))
            lines = (
                f"s {name}.{chrom} {start} 100 + {size} ".encode() + row.tobytes() + b"\n"
                for name, row in zip(SPECIES, rows, strict=True)
            )
            blocks.append((chrom, start, start + 100, b"a score=0\n" + b"".join(lines)))
    write_bigmaf(folder / "genome.bb", SIZES, blocks, per_chunk=4)
    written(folder / "genome.maf", b"\n".join(block[3] for block in blocks))
    written(folder / "tree.nh", TREE)
    written(folder / "peaks.bed", "".join(f"{c}\t{start}\t{start + 250}\n" for c, start in PEAKS))
    return folder


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(remote_file, "WAITS", (0.001,) * 4)
    with serving(shutil.copytree(folder, tmp_path / "served")) as server:
        yield server


@pytest.fixture
def cut(folder, server):
    def read(maf=f"{server.url}/genome.bb", **options):
        options = {"peaks": folder / "peaks.bed", "reference": "ref"} | options
        return read_alignments(maf=maf, **options)

    return read


@pytest.fixture(scope="module")
def right(folder):
    peaks, maf = folder / "peaks.bed", folder / "genome.maf"
    return contents(read_alignments(peaks=peaks, maf=maf, reference="ref"))


@pytest.fixture
def named(server, tmp_path, monkeypatch):
    row = f"Toy.5way\tref\t{server.url}/genome.bb\t{server.url}/tree.nh\tfive invented species\n"
    table = written(tmp_path / "own.tsv", "name\treference\tmaf\ttree\tdescription\n" + row)
    monkeypatch.setenv("PHYLOMOTIF_MAFS", str(table))
    return "toy.5way"


def test_an_address_gives_the_bytes_of_the_file_from_a_part_of_it(folder, server, run, cut, right):
    words = ("extract", "--peaks", folder / "peaks.bed", "--reference", "ref", "-o", "-")
    words += ("--control", "none", "--maf")
    assert run(*words, f"{server.url}/genome.bb").stdout == run(*words, folder / "genome.bb").stdout
    assert 0 < server.sent < (folder / "genome.bb").stat().st_size / 2
    server.requests, server.fault = 0, lambda number: "hang up"
    assert contents(cut()) == right
    assert server.requests == 0


@pytest.mark.parametrize("fault", ["hang up", "half", 503])
def test_a_fault_now_and_then_is_survived(server, cut, right, fault):
    server.fault = lambda number: fault if number in (1, 2, 6, 20, 21, 40) else None
    assert contents(cut()) == right


@pytest.mark.parametrize("fault", ["hang up", "half"])
@pytest.mark.parametrize("answered", [0, 1, 2, 3, 4, 5, 30])
def test_a_server_that_stops_is_reported_and_the_next_run_goes_on(
    server, cut, right, capfd, fault, answered
):
    server.fault = lambda number: fault if number > answered else None
    with pytest.raises(PhylomotifError, match=r"genome\.bb: the connection .* was dropped"):
        cut()
    assert not capfd.readouterr().err
    server.fault = lambda number: None
    assert contents(cut()) == right


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("genome.bb", "no ranges", "ignores requests for a range"),
        ("absent.bb", None, "404"),
        ("genome.maf", None, "no bigMaf"),
    ],
)
def test_what_cannot_be_read_is_named_at_once(server, cut, name, fault, message):
    server.fault = lambda number: fault
    with pytest.raises(PhylomotifError, match=f"{name}: .*{message}"):
        cut(f"{server.url}/{name}")
    assert server.requests == 1


def test_parts_of_two_versions_are_never_mixed(server, cut, right, tmp_path):
    cut(peaks=written(tmp_path / "one.bed", "chr1 500 600\n"))
    os.utime(server.folder / "genome.bb", (0, 0))
    with pytest.raises(PhylomotifError, match="has changed"):
        cut()
    assert contents(cut()) == right


def test_a_large_alignment_is_never_fetched_whole(server, cut, monkeypatch):
    source = Source(maf=f"{server.url}/genome.bb", reference="ref")
    assert sum(np.diff(chunk.owned).sum() for chunk in stream_genome(source, 3)) == 359_800
    monkeypatch.setattr(limits, "WHOLE_DOWNLOAD", limits.WHOLE_DOWNLOAD._replace(most=1000))
    with pytest.raises(PhylomotifError, match="read whole"):
        cut(reference="near")


def test_a_login_in_the_address_is_not_repeated(server, cut):
    with pytest.raises(PhylomotifError, match="netrc") as refusal:
        cut(server.url.replace("//", "//me:secret@"))
    assert "secret" not in str(refusal.value)
    assert server.requests == 0


def test_a_name_is_listed_without_the_network_and_brings_its_reference(
    server, named, run, cut, right
):
    listed = run("discover", "--list-mafs").stdout
    assert [line.split("\t")[0] for line in listed.splitlines()][::3] == ["hg38.470way", "Toy.5way"]
    with pytest.raises(PhylomotifError, match=r"toy\.6way is no file.* Toy\.5way"):
        cut("toy.6way")
    assert server.requests == 0
    assert contents(cut(named, reference=None)) == right


def test_of_many_species_a_useful_few_are_picked(named, cut, monkeypatch):
    monkeypatch.setattr(named_tree, "MANY", 4)
    monkeypatch.setattr(named_tree, "FEW", 3)
    found = cut(named)
    assert found.species == ("ref", "mid", "near")
    assert all("picked from the tree" in reason for _, reason in found.dropped_species)
    assert cut(named, species=["far"]).species == ("ref", "far")
    assert cut(named, known_species=["ref", "twin", "far"]).species == ("ref", "twin", "far")
    assert len(cut(named, best_species=5).species) == 5


def test_a_second_species_of_a_clade_is_picked_after_a_first_of_another():
    tree = parse_tree("(ref:0.05,(a1:0.01,a2:0.02):0.1,b:0.06);")
    assert named_tree.useful_few(tree, "ref") == ["ref", "a2", "b", "a1"]


@pytest.mark.filterwarnings("ignore:The tree.s lengths")  # these rows are unrelated
def test_a_name_brings_its_tree_and_a_second_run_needs_no_server(folder, server, named):
    source = Source(peaks=folder / "peaks.bed", maf=named, rename={"twin": "copy"})
    clades = fit_tree(source).clades
    assert {("ref", "copy"), ("ref", "copy", "near", "mid")} <= set(clades)
    found = discover(source, motifs=1, width=6, threads=1)
    assert found.model.background.tree.clades == clades
    server.requests = 0
    assert discover(source, motifs=1, width=6, threads=1).motifs == found.motifs
    assert server.requests == 0
