"""Motif files: each format as its makers write it, round trips, and Biopython's readers."""

import gzip
import re
import sys
from itertools import product

import numpy as np
import pytest
from Bio import motifs as biopython
from hypothesis import given
from hypothesis import strategies as st
from saved import however_saved, written

from phylomotif.errors import PhylomotifError
from phylomotif.formats.bamm import write_bamm_background, write_bamm_motif
from phylomotif.formats.homer import write_homer
from phylomotif.formats.jaspar import jaspar_core, write_jaspar
from phylomotif.formats.meme import write_meme
from phylomotif.formats.motifs import read_motifs
from phylomotif.formats.transfac import write_transfac
from phylomotif.model.matrices import KnownMotif
from phylomotif.results.discovery import MotifRow
from phylomotif.simulation.models import random_motif

MATRIX = np.array([[0.7, 0.1, 0.2, 0], [0, 0.5, 0.25, 0.25], [0.05, 0.05, 0, 0.9]])
ROWS = "0.7 0.1 0.2 0\n0 .5 0.25 2.5e-1\n0.05 0.05 0 0.9\n"
COUNTS = "01 14 2 4 0 A\n02 0 10 5 5 N\n03 1 1 0 18 T\n"
POSITIONS = "14 2 4 0\n0 10 5 5\n1 1 0 18\n"
CIS_BP = "Pos\tA\tC\tG\tT\n1\t.7\t.1\t.2\t0\n2\t0\t.5\t.25\t.25\n3\t.05\t.05\t0\t.9\n"
MEME = f"""MEME version 4\n\nALPHABET= ACGT\n\nstrands: + -\n
Background letter frequencies\nA 0.3 C 0.2 G 0.2 T 0.3\n
MOTIF M1 Abc\nletter-probability matrix: alength= 4 w= 3 nsites= 20 E= 1.2e-400\n{ROWS}URL none\n"""
JASPAR = ">M1\tAbc\nA [ 14 0 1 ]\nC [ 2 10 1 ]\nG [4 5 0]\nT [ 0 5 18.0 ]\n"
FILES = {
    "meme": (MEME, "M1", "Abc", 20),
    "bare meme": (f"MOTIF M1\nletter-probability matrix:\n{ROWS}", "M1", "", None),
    "meme report": (
        "MOTIF AST MEME-1\twidth =  3  sites =  20\n\tMotif AST MEME-1 Description\n"
        "log-odds matrix: alength= 4 w= 3\n" + "-100 20 3 4\n" * 3 + "-----\n"
        f"letter-probability matrix: alength= 4 w= 3 nsites= 20\n{ROWS}-----\nTime 1.0 secs.\n",
        "AST", "MEME-1", 20,
    ),
    "jaspar": (JASPAR, "M1", "Abc", 20),
    "titled jaspar": (f"My motifs\n{JASPAR.replace(' 1', ', 1')}", "M1", "Abc", 20),
    "jaspar in any order": (">M1\nt: 0 5 18\ng: 4 5 0\nc: 2 10 1\na: 14 0 1\n", "M1", "", 20),
    "unequal sums": (">M1 Abc\n7 0 1.5\n1 10 1.5\n2 5 0\n0 5 27\n", "M1", "Abc", 20),
    "pfm": ("14 0 1\n2 10 1\n4 5 0\n0 5 18\n", "file", "", 20),
    "transfac": (
        f"VV  table\n//\nAC  M1\nXX\nID  V$ABC\nNA  Abc\nPO  A C G T\n{COUNTS}XX\nCC  2 x\n//\n",
        "M1", "Abc", 20,
    ),
    "transfac in any order": (
        "id M1\np0 t g c a\n0 0 4 2 14\n1 5 5 10 0\n2 18 0 1 1\n", "M1", "", 20
    ),
    "motevo": (
        "//\nNA Abc\nP0\tA\tC\tG\tT\tcons\tinf\n" + COUNTS.replace("\n", "\t0.5\n") + "//\n",
        "Abc", "", 20,
    ),
    "homer": (
        f">AST\tAbc(Zf)/My cells\t5.1\t-99\t0\tT:1\n{ROWS}", "Abc(Zf)/My cells", "Abc(Zf)", None
    ),
    "homer with counts": (f">AST\tAbc\t5.1\n{POSITIONS}", "Abc", "", 20),
    "homer without a threshold": (f">AST\tAbc\n{ROWS}", "Abc", "", None),
    "hocomoco": (f">ABC_HUMAN.H11MO.0.A\n{POSITIONS}", "ABC_HUMAN.H11MO.0.A", "", 20),
    "cluster-buster": (f"> M1 Abc\n# a note\n{POSITIONS}", "M1", "Abc", 20),
    "bare positions": (POSITIONS, "file", "", 20),
    "encode": (">M1 Abc\nA .7 .1 .2 0\nB 0 .5 .25 .25\nT .05 .05 0 .9\n", "M1", "Abc", None),
    "csv from R": (
        '"","A","C","G","T"\n"1",14,2,4,0\n"2",0,10,5,5\n"3",1,1,0,18\n', "file", "", 20
    ),
    "cis-bp": (CIS_BP, "file", "", None),
    "cis-bp in bulk": (f"TF\tT1\nTF Name\tAbc\nMotif\tM1\nFamily\tZf\n{CIS_BP}", "M1", "Abc", None),
    "columns in any order": (">M1\nT G C A\n0 4 2 14\n5 5 10 0\n18 0 1 1\n", "M1", "", 20),
    "transfac without P0": (f"DE\tM1\tAbc\n{COUNTS}XX\n", "M1", "", 20),
    "transfac with other blocks": (
        f"ID M1\n1 a paper\nP0 A C G T\n{COUNTS}XX\n1 ACT site\n2 AGT site\nXX\n01 1 0 0 0\n//\n",
        "M1", "", 20,
    ),
}  # fmt: skip
WRITERS = {
    "jaspar": write_jaspar,
    "transfac": write_transfac,
    "homer": write_homer,
    "minimal": lambda path, motifs: write_meme(path, motifs, np.full(4, 0.25)),
}


@pytest.mark.parametrize(("text", "identifier", "name", "sites"), FILES.values(), ids=FILES)
def test_each_form(tmp_path, text, identifier, name, sites):
    (motif,) = read_motifs(written(tmp_path / "file.txt", text))
    assert (motif.identifier, motif.name, motif.sites) == (identifier, name, sites)
    assert motif.matrix == pytest.approx(MATRIX)


@however_saved
@pytest.mark.parametrize(
    "form", ["meme", "jaspar", "motevo", "homer", "encode", "cis-bp in bulk", "transfac without P0"]
)
def test_however_it_is_saved(tmp_path, form, save):
    found = read_motifs(written(tmp_path / "file", save(FILES[form][0].encode() * 2)))
    assert [motif.identifier for motif in found] == [FILES[form][1]] * 2
    assert found[1].matrix == pytest.approx(MATRIX)


SQUARE = np.array([[14, 2, 4, 0], [0, 10, 5, 5], [1, 0, 18, 1], [3, 2, 0, 15]])
EVEN = np.array([[1, 7, 1, 1], [1, 1, 7, 1], [1, 1, 1, 7], [7, 1, 1, 1]])  # sums agree both ways


def table(rows, letters=("",) * 4):
    lines = zip(letters, rows, strict=True)
    return "".join(f"{letter} {' '.join(map(str, row))}\n" for letter, row in lines)


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("a", f">M1\n{table(SQUARE)}", SQUARE),
        ("a.pcm", f">M1\n{table(SQUARE.T)}", SQUARE),
        ("a", f">M1\n{table(SQUARE, 'ACGT')}", SQUARE),
        ("a", f">M1\n{table(SQUARE.T, 'ACGT')}", SQUARE),
        ("a", f">M1\n{table(EVEN, 'CGTA')}", EVEN),
        ("a", f">M1\n{table(EVEN.T, 'ACGT')}", EVEN),
        ("a", f">CGTA\tAbc\n{table(EVEN)}", EVEN),
        ("a", f">M1\n{table(EVEN)}>M2\n{POSITIONS}", EVEN),
        ("a", f">M1\n{table(EVEN.T)}{JASPAR}", EVEN),
        ("a.pcm", f">M1\n{table(EVEN)}", EVEN),
        ("a.pfm.txt", table(EVEN.T), EVEN),
    ],
)
def test_four_by_four_is_never_transposed(tmp_path, name, text, counts):
    motif = read_motifs(written(tmp_path / name, text))[0]
    assert motif.matrix == pytest.approx(counts / counts.sum(axis=1, keepdims=True))


def test_a_position_of_zeros_says_nothing(tmp_path):
    (motif,) = read_motifs(written(tmp_path / "M1_2.00.txt", "9 0\n1 0\n0 0\n0 0\n"))
    assert (motif.identifier, motif.sites) == ("M1_2.00", 10)
    assert motif.matrix.tolist() == [[0.9, 0.1, 0, 0], [0.25] * 4]


def test_an_e_value_is_kept_and_never_made_up(tmp_path):
    given = read_motifs(
        written(tmp_path / "in", MEME.replace("1.2e-400", "3.5") + FILES["bare meme"][0])
    )
    write_meme(path := tmp_path / "out", given, np.full(4, 0.25))
    assert re.findall(r"\bE= *(\S+)", path.read_text()) == ["3.5"]


@pytest.mark.parametrize(("p", "e"), [(1e-300, 1e-300), (0.5, 0.693), (1.0, 10)])
def test_a_result_has_an_expected_count(p, e):
    row = MotifRow._make([None] * len(MotifRow._fields))._replace(p_value=p)
    assert row.e_value == pytest.approx(e, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no motifs"),
        (">region\nACGTACGT\n", "holds no motifs"),
        (MEME.replace("w= 3", "w= 4"), "line 11: the motif M1 has 3 rows, but w= 4"),
        (MEME.replace("alength= 4", "alength= 20"), "not of DNA"),
        (MEME.replace("0.7", "0,7"), "line 12: '0,7' is not a count"),
        (MEME.replace("0.7", "7"), "line 12: the row sums to 7.3"),
        (MEME.replace("MOTIF M1 Abc", ""), "line 11: a motif has no name"),
        (MEME + "MOTIF M2\n", "M2 has no letter-probability matrix"),
        (f"MOTIF M1\nletter-probability matrix:\n{ROWS}nan 0 0 1\n{ROWS}", "line 7: .* apart from"),
        (JASPAR.replace("[4 5 0]", "[4 5]"), "line 4: the row has 2 numbers where 3 belong"),
        (JASPAR.replace("G [", "C ["), "one row for each of A, C, G and T"),
        (JASPAR.replace("14", "-1.4"), "not log odds"),
        (">M1\n" + "0 0\n" * 4, "the motif M1 is all zeros"),
        (f">M1\n{table(EVEN)}", "line 1: .*bases or positions"),
        (f"{POSITIONS}\n{POSITIONS}", "a motif has no name"),
        (f"one\n{POSITIONS}two\n{POSITIONS}", "a motif has no name"),
        ("Pos A C G T\n1 .5 .2 .3\n2 .5 .2 .3\n", "line 2: the row has 4 cells where 5 belong"),
        (f"{POSITIONS}1 NA 2 3\n", "line 4: 'NA' is not a count"),
        ("Pos A C G\n1 .5 .2 .3\n2 .5 .2 .3\n", "line 1: the columns are not"),
        (f"DE a\n{COUNTS}XX\n{COUNTS}", "line 6: row 01 is out of place"),
        (">M1\n" + ("1 " * 101 + "\n") * 4, "line 1: more than the limit of 100 positions"),
        (f"NA a\nP0 A C G T\n{COUNTS}P0 A C G T\n{COUNTS}", "line 6: .* end each with //"),
        ("NA a\nP0 A C G T\n01 1 1 1 1\n03 1 1 1 1\n", "line 4: row 03 is out of place"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, text, message):
    with pytest.raises(PhylomotifError, match=f"bad.txt.*{message}"):
        read_motifs(written(tmp_path / "bad.txt", text))


@given(
    st.sampled_from(list(FILES.values())), st.integers(0, 300), st.text(" \n>.0179-/eA", max_size=4)
)
def test_a_damaged_file_gives_motifs_or_a_message(tmp_path_factory, form, place, insert):
    place %= len(form[0])
    text = form[0][:place] + insert + form[0][place + 2 :]
    try:
        found = read_motifs(written(tmp_path_factory.mktemp("damaged") / "file", text))
    except PhylomotifError:
        return
    assert all(motif.matrix.sum(axis=1) == pytest.approx(1) for motif in found)


@pytest.mark.parametrize("form", WRITERS)
def test_what_is_written_reads_back(tmp_path, form):
    random = np.random.default_rng(1)
    motifs = [
        KnownMotif(f"é {width}", "Abc", random.dirichlet(np.full(4, 3), width), 1000)
        for width in (4, 1, 100)
    ]
    WRITERS[form](path := tmp_path / "motifs", motifs)
    ours = read_motifs(path)
    factor = "Abc/" if form == "homer" else ""
    assert [motif.identifier for motif in ours] == [f"{factor}é_{width}" for width in (4, 1, 100)]
    for motif, read in zip(motifs, ours, strict=True):
        assert read.matrix == pytest.approx(motif.matrix, abs=1e-5)
    if form != "homer":
        with path.open(encoding="utf-8") as file:
            for motif, theirs in zip(motifs, biopython.parse(file, form), strict=True):
                counts = np.array([theirs.counts[base] for base in "ACGT"]).T
                assert counts == pytest.approx(1000 * motif.matrix, abs=0.51)


def test_homers_threshold_passes_one_word_in_ten_thousand(tmp_path):
    matrix = np.random.default_rng(2).dirichlet(np.ones(4), 10)
    write_homer(path := tmp_path / "motif", [KnownMotif("m", "", matrix)])
    scores = np.zeros(1)
    for row in np.log(4 * read_motifs(path)[0].matrix):
        scores = np.add.outer(scores, row).ravel()
    threshold = float(path.read_text().split()[2])
    assert (scores >= threshold).mean() == pytest.approx(1e-4, rel=0.1)


def test_bamm_has_every_order_of_every_position(tmp_path):
    table = random_motif(4, 2, np.random.default_rng(3)).probabilities
    write_bamm_motif(path := tmp_path / "m.ihbcp", table)
    *positions, rest = [block.split("\n") for block in path.read_text().split("\n\n")]
    assert rest == [""]
    joint = np.zeros((4,) * 4)
    for a, b, c, d in product(range(4), repeat=4):
        contexts = (0, a, 4 * a + b, 4 * b + c)
        joint[a, b, c, d] = table[np.arange(4), contexts, (a, b, c, d)].prod()
    assert len(positions) == 4
    for order, line in enumerate(positions[3]):
        words = joint.reshape(-1, 4**order, 4).sum(axis=0)
        expected = words / words.sum(axis=1, keepdims=True)
        assert np.array(line.split(), float) == pytest.approx(expected.ravel(), rel=1e-5)
    assert [len(line.split()) for line in positions[0]] == [4, 16, 64]


def test_a_bamm_background_starts_with_its_stationary_bases(tmp_path):
    chain = np.random.default_rng(4).dirichlet(np.ones(4), 4)
    write_bamm_background(path := tmp_path / "b.hbcp", chain)
    order, priors, *lines = path.read_text().splitlines()
    assert (order, priors) == ("# K = 1", "# A = 1 10")
    bases, pairs = (np.array(line.split(), float) for line in lines)
    assert bases @ chain == pytest.approx(bases, rel=1e-5)
    assert pairs == pytest.approx(chain.ravel(), rel=1e-5)


def test_jaspar_core_is_what_pyjaspar_gives():
    from pyjaspar import jaspardb

    core = {motif.identifier: motif for motif in jaspar_core()}
    fungi = jaspardb().fetch_motifs(collection="CORE", tax_group="fungi")
    assert len(core) > 2000 > len(fungi) > 100
    for theirs in fungi:
        ours = core[theirs.matrix_id]
        assert ours.name == theirs.name
        assert (
            pytest.approx(np.array([theirs.counts.normalize()[b] for b in "ACGT"])) == ours.matrix.T
        )


def test_jaspar_without_its_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyjaspar", None)
    with pytest.raises(PhylomotifError, match=re.escape("pip install pyjaspar")):
        jaspar_core.__wrapped__()


def test_a_bare_matrix_is_named_after_its_file_without_the_suffixes(tmp_path):
    (path := tmp_path / "Reb1.pcm.bgz").write_bytes(gzip.compress(POSITIONS.encode()))
    assert [motif.identifier for motif in read_motifs(path)] == ["Reb1"]
