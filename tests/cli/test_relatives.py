"""Every command with --relatives, and the table of genes, on the example."""

import re

import numpy as np
import pytest
from saved import contents, written

import phylomotif as pm
from phylomotif import limits
from phylomotif.alphabet import reverse_complement
from phylomotif.formats.table import read_table
from phylomotif.results.gene_hits import GeneHit
from phylomotif.results.hits import Hit

PALINDROME = "TACTGTATATATATACAGTA"


def sequences(path):
    records = (record.split("\n", 1) for record in path.read_text().split(">")[1:])
    return {name: letters.replace("\n", "") for name, letters in records}


@pytest.fixture(scope="module")
def data(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    run("simulate", "--example", "--positives", 30, "--negatives", 30, "-o", folder)
    return folder


@pytest.fixture(scope="module")
def genomes(data):
    relatives = ("--relatives", data / "relatives")
    return ("--genome", data / "genome.fa", "--reference", "speciesA", *relatives)


@pytest.fixture(scope="module")
def peaks(data, genomes):
    return ("--peaks", data / "peaks.narrowPeak", *genomes)


def test_extract_saves_each_species_coordinates_and_the_true_rows(run, data, peaks, tmp_path):
    message = run("extract", *peaks, "-o", tmp_path / "cut.fa").output
    assert re.search(r"speciesB: (29|30) of 30 regions; \d+% of bases aligned", message)
    drafts = {path.stem: sequences(path) for path in (data / "relatives").iterdir()}
    controls = 0
    for header, row in sequences(tmp_path / "cut.fa").items():
        pairs = dict(re.findall(r"(\w+)=([^;]*);", header))
        if pairs["species"] != "speciesA":
            contig = drafts[pairs["species"]][pairs["own_chrom"]]
            bases = contig[int(pairs["own_start"]) : int(pairs["own_end"])]
            bases = reverse_complement(bases) if pairs["own_strand"] == "-" else bases
            assert row.replace("-", "") == bases
            controls += "set" in pairs
    assert controls > 100
    cut, true = pm.read_alignments(tmp_path / "cut.fa"), pm.read_alignments(data / "positives.fa")
    assert contents(cut)[:2] == contents(true)[:2]
    assert (cut.letters == true.letters)[1:].mean() > 0.85


def test_a_shell_may_expand_the_relatives(run, data, peaks, tmp_path):
    run("extract", *peaks, "--control", "none", "-o", tmp_path / "one.fa")
    files = sorted((data / "relatives").iterdir())
    run("extract", *peaks[:-1], *files, "--control", "none", "-o", tmp_path / "two.fa")
    assert (tmp_path / "one.fa").read_bytes() == (tmp_path / "two.fa").read_bytes()


def test_discover_finds_the_motif_and_its_page_tells_of_the_relatives(run, data, peaks, tmp_path):
    twin = written(tmp_path / "<b>twin.fa", (data / "genome.fa").read_bytes())
    run("discover", *peaks, "--relatives", twin, "--motifs", 1, "-o", tmp_path / "out")
    result = pm.load(tmp_path / "out")
    assert re.search("TGCC..TAAG|CTTA..GGCA", result.motifs[0].consensus)
    assert result.run.relatives[0] == ("<b>twin", 30, 30, 1.0, 1.0)
    (tmp_path / "out/report.html").unlink()
    run("report", tmp_path / "out")
    section = (tmp_path / "out/report.html").read_text().split('id="relatives"')[1]
    assert "&lt;b&gt;twin" in section
    assert section.count("too near to help") == 1


@pytest.mark.parametrize("command", ["enrich", "history", "score", "tree", "evaluate"])
def test_every_other_command_takes_them(run, data, peaks, tmp_path, command):
    words = {
        "tree": (),
        "evaluate": ("--control", "matched", "--repeats", 1, "--restarts", 1, "--width", 8),
    }.get(command, (data / "true_model.json",))
    message = run(command, *words, *peaks, "-o", tmp_path / "out").output
    assert re.search(r"speciesF: \d+ of 30 regions", message)
    if (tmp_path / "out").is_dir():
        assert "What each relative gave" in (tmp_path / "out/report.html").read_text()


def test_a_whole_genome_is_scanned_once_at_every_place(run, data, genomes, tmp_path):
    model = data / "true_model.json"

    word = written(tmp_path / "word.jaspar", ">w\nA [9 0 0 0 9 0]\nC [0 9 9 0 0 0]\n"
                   "G [0 0 0 9 0 0]\nT [0 0 0 0 0 9]\n")  # fmt: skip
    run(
        "scan",
        word,
        *genomes,
        "--model",
        "reference",
        "--forward-only",
        "-o",
        tmp_path / "words.tsv",
    )
    found = [(hit.chrom, hit.chrom_start) for hit in read_table(tmp_path / "words.tsv", Hit)]
    chromosomes = sequences(data / "genome.fa").items()
    true = [(c, m.start()) for c, letters in chromosomes for m in re.finditer("ACCGAT", letters)]
    assert sorted(found) == sorted(true)

    run("scan", model, *genomes, "-o", tmp_path / "sites.tsv")
    run("scan", model, "--maf", data / "genome.maf", "--p-value", 1e-6, "-o", tmp_path / "maf.tsv")
    ours, known = (
        {(hit.chrom, hit.chrom_start, hit.chrom_strand): hit for hit in read_table(path, Hit)}
        for path in (tmp_path / "sites.tsv", tmp_path / "maf.tsv")
    )
    assert len(known) >= 10
    assert len(known.keys() - ours.keys()) <= 1
    assert np.median([ours[at].clade.count(",") for at in known if at in ours]) >= 3


def test_a_large_genome_is_not_scanned_whole(run, data, genomes, tmp_path, monkeypatch):
    limit = limits.GENOME_WITH_RELATIVES._replace(most=1000)
    monkeypatch.setattr(limits, "GENOME_WITH_RELATIVES", limit)
    words = ("scan", data / "true_model.json", *genomes, "-o", tmp_path / "out.tsv")
    assert "scanned whole with --relatives" in run(*words, status=1).output


def test_the_genes_with_a_site_come_first(run, data, genomes, tmp_path):
    words = ("scan", data / "true_model.json", *genomes, "--annotation", data / "genes.gff3")
    message = run(*words, "--per-gene", "--upstream", 150, "-o", tmp_path / "genes.tsv").output
    rows = list(read_table(tmp_path / "genes.tsv", GeneHit))
    assert len({row.gene for row in rows}) == len(rows)
    assert [row.p_value for row in rows] == sorted(row.p_value for row in rows)
    sure = [row.gene for row in rows if row.q_value <= 0.01]
    assert len(sure) >= 15
    assert len(set(sure) - set((data / "genes.txt").read_text().split())) <= 1
    assert rows[0].clade.count(",") >= 3
    assert "Regions: 60 of 60" in message
    assert rows[0].gene in message


@pytest.fixture
def operators(tmp_path):
    """Of four genes, `twice` has two palindromes and `once` has one."""
    letters = bytearray(np.random.default_rng(3).choice(list(b"ACGT"), 8000).astype(np.uint8))
    for start in (700, 900, 3100):
        letters[start : start + 20] = PALINDROME.encode()
    genes = [("twice", 1001, 1500, "+"), ("once", 2501, 3000, "-")]
    genes += [("none", 5001, 5500, "+"), ("neither", 7001, 7500, "+")]
    rows = (f"c\t.\tgene\t{a}\t{b}\t.\t{strand}\t.\tID={name}\n" for name, a, b, strand in genes)
    counts = ("".join(f" {20 * (x == base)}" for x in PALINDROME) for base in "ACGT")
    return written(tmp_path / "m.jaspar", ">m\n" + "\n".join(counts)), {
        "genome": written(tmp_path / "g.fa", b">c\n" + letters),
        "annotation": written(tmp_path / "g.gff3", "".join(rows)),
    }


def test_a_palindrome_is_one_row_and_one_site_and_a_gene_is_one_test(operators):
    motif, files = operators
    rows = {
        r.gene: r for r in pm.scan(motif, pm.Source(**files), per_gene=True, q_value=0.01).genes
    }
    assert {name: row.sites for name, row in rows.items()} == {"twice": 2, "once": 1}
    once = rows["once"]
    assert (once.chrom_start, once.chrom_end, once.sequence) == (3100, 3120, PALINDROME)
    assert once.gene_distance == -111
    assert once.p_value == pytest.approx(once.site_p_value * 2 * 481, rel=1e-3, abs=0)
    last = list(rows.values())[-1]
    assert last.q_value == pytest.approx(last.p_value * 4 / 2, abs=0)


def test_the_peaks_of_one_gene_make_one_row(operators, tmp_path):
    motif, files = operators
    peaks = written(tmp_path / "p.bed", "c\t650\t750\nc\t850\t950\nc\t880\t980\nc\t4900\t5000\n")
    (row,) = pm.scan(motif, pm.Source(peaks=peaks, **files), per_gene=True, q_value=0.01).genes
    assert (row.gene, row.sites) == ("twice", 2)
    assert row.q_value == pytest.approx(row.site_p_value * 3 * 2 * 81 * 2, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--genome genome.fa --per-gene -o out.tsv", "Add --annotation"),
        ("--genome genome.fa --annotation genes.gff3 --per-gene -o out.bed", "has no bed format"),
        ("--maf genome.maf --relatives relatives -o out.tsv", "Add --genome"),
        ("positives.fa --relatives relatives -o out.tsv", "Add --genome"),
    ],
)
def test_options_that_do_not_go_together_are_refused(run, data, monkeypatch, words, message):
    monkeypatch.chdir(data)
    status = 2 if "--relatives" in words else 1
    assert message in run("scan", "true_model.json", *words.split(), status=status).output
