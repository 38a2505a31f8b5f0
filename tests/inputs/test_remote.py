"""Every address here is that of a server which the test starts on this machine."""

import os
import re
import shutil
import ssl
import time

import numpy as np
import pytest
from genome_files import serving, write_bigmaf
from saved import contents, written

from phylomotif import cache, discover, fit_tree, limits
from phylomotif.cli import messages
from phylomotif.errors import PhylomotifError
from phylomotif.formats import bigmaf
from phylomotif.formats import server as requests_to
from phylomotif.formats.newick import parse_tree, read_tree
from phylomotif.inputs.genomes import named_tree
from phylomotif.inputs.genomes.opening import stream_genome
from phylomotif.inputs.reading import Source, read_alignments, read_with_control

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
    monkeypatch.setattr(requests_to, "WAITS", (0.001,) * 4)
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
    assert server.requests == 3  # they asked whether the file has changed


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
    later = server.requests + 5
    server.fault = lambda n: os.utime(server.folder / "genome.bb", (0, 0)) if n == later else None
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
    server.fault = lambda number: "hang up"
    assert discover(source, motifs=1, width=6, threads=1).motifs == found.motifs


def test_neighbouring_chunks_come_in_one_request(server, cut, tmp_path):
    cut(peaks=written(tmp_path / "long.bed", "chr1 1000 21000\nchr2 30000 50000\n"))  # 100 chunks
    assert server.requests < 25


def test_a_long_span_is_read_in_several_queries_and_each_block_once(folder, monkeypatch):
    monkeypatch.setattr(bigmaf, "_QUERY_BYTES", 5000)
    file = bigmaf.BigMaf(folder / "genome.bb")
    wanted = [start for size in SIZES.values() for start in range(100, size, 100)]
    assert [block[0] for block in file.every_block()] == wanted
    spans = [bigmaf.Span("chr1", 150, 9050, 0), bigmaf.Span("chr1", 9070, 9200, 9050)]
    assert [block[0] for block in file.within(spans)] == list(range(100, 9200, 100))
    file.close()


def test_a_replaced_file_is_noticed(server, cut):
    cut()
    block = b"a\ns ref.chr1 1010 4 + 300000 ACGT\ns new.chr1 0 4 + 9 ACGA\n"
    write_bigmaf(server.folder / "genome.bb", SIZES, [("chr1", 1010, 1014, block)], per_chunk=4)
    assert cut().species == ("ref", "new")


def test_a_pause_that_is_asked_for_is_kept_by_every_connection(server, cut, right):
    times = []
    server.retry_after = 1
    server.fault = lambda n: times.append(time.monotonic()) or (429 if n == 30 else None)
    assert contents(cut()) == right
    assert sum(0.3 < moment - times[29] < 1 for moment in times) == 0
    assert times[-1] - times[29] >= 1


def test_a_pause_of_hours_is_reported(server, cut):
    server.retry_after, server.fault = 7200, lambda number: 503
    with pytest.raises(PhylomotifError, match="a pause of 120 minutes"):
        cut()


def test_a_mirror_serves_while_the_server_drops_every_connection(server, cut, right, monkeypatch):
    with serving(shutil.copytree(server.folder, server.folder.with_name("mirror"))) as mirror:
        os.utime(mirror.folder / "genome.bb", (0, 0))
        monkeypatch.setattr(requests_to, "MIRRORS", {server.url: mirror.url})
        server.fault = lambda number: "hang up" if number > 20 else None
        assert contents(cut()) == right
    assert server.requests < 40


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_dropped_handshake_is_tried_again_and_a_bad_certificate_is_not(
    server, cut, right, tmp_path, monkeypatch, is_trusted
):
    trustme = pytest.importorskip("trustme")
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setattr(requests_to, "WAITS", (0.001,) * 8)
    with serving(server.folder, context) as secure:
        if is_trusted:
            secure.drops_handshake = lambda number: number <= 6 or number == 9
            assert contents(cut(f"{secure.url}/genome.bb")) == right
            assert secure.handshakes > 6
        else:
            with pytest.raises(PhylomotifError, match="certificate cannot be verified"):
                cut(f"{secure.url}/genome.bb")
            assert secure.handshakes == 1


def test_a_damaged_cache_is_fetched_again(cut, right, tmp_path):
    for pattern, damage in (("*-*", lambda data: data[:-9] + bytes(9)), ("version", bytes)):
        cut()
        for file in (tmp_path / "cache").rglob(pattern):
            data = file.read_bytes()
            file.write_bytes(damage(data if pattern == "*-*" else len(data)))
        assert contents(cut()) == right


def test_a_cache_without_room_is_done_without(server, cut, right, monkeypatch, tmp_path):
    cut()
    with_cache, server.requests = server.requests, 0
    monkeypatch.setenv(cache.VARIABLE, str(written(tmp_path / "a file", "")))
    assert contents(cut()) == right
    assert server.requests < 1.5 * with_cache


@pytest.mark.parametrize("options", [{"species": ["near", "mouse"]}, {"reference": "human"}])
def test_wrong_species_are_refused_before_the_download(server, cut, options):
    with pytest.raises(PhylomotifError, match=r"no species (mouse|human) \(it has far, mid"):
        cut(**options)
    assert server.requests < len(PEAKS)


def test_a_species_of_the_tree_may_be_absent(cut):
    found = cut(species=["near", "rare"], known_species=["ref", "near", "rare"])
    assert found.species == ("ref", "near")


def test_rows_that_the_named_tree_lacks_are_dropped_or_refused_at_once(folder, server, named):
    written(server.folder / "tree.nh", TREE.replace("twin", "other"))
    source = Source(peaks=folder / "peaks.bed", maf=named)
    with pytest.raises(PhylomotifError, match="tree has no species twin"):
        fit_tree(Source(**vars(source) | {"species": ["twin", "near"]}))
    assert server.requests < 5
    found = read_alignments(source)
    assert found.species == ("ref", "far", "mid", "near")
    assert dict(found.dropped_species)["twin"] == "not in the tree"


def test_the_default_control_at_most_doubles_the_traffic(folder, server, tmp_path, monkeypatch):
    sent = []
    for control in ("none", None):
        monkeypatch.setenv(cache.VARIABLE, str(tmp_path / f"cache of {control}"))
        server.sent = 0
        source = Source(peaks=folder / "peaks.bed", maf=f"{server.url}/genome.bb", reference="ref")
        dataset = read_with_control(source, control)
        sent.append(server.sent)
    assert len(dataset.control) >= 20
    assert sent[1] < 2 * sent[0]


def test_a_fetch_shows_its_size_and_the_time_left(folder, server, run, monkeypatch):
    monkeypatch.setattr(messages, "_SECONDS_A_LINE", 0)
    words = ("--peaks", folder / "peaks.bed", "--reference", "ref", "-o", "-")
    said = run("extract", *words, "--maf", f"{server.url}/genome.bb").stderr
    assert re.search(r"Fetching 0\.\d MB of the alignment: \d+%, about 00:0\d left", said)


def test_of_the_mammals_the_well_known_are_picked(shared):
    tree = read_tree(shared / "data/trees/447-mammalian-2022v1.nh")
    picked = named_tree.default_species(Source(reference="hg38"), tree, ())
    assert len(picked) == 12
    assert {"Macaca_mulatta", "Mus_musculus", "Canis_lupus_familiaris", "Bos_taurus"} < set(picked)
