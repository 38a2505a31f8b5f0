import io
from dataclasses import replace

import pytest
from saved import contents, written

from phylomotif.formats.fasta import write_fasta
from phylomotif.inputs.reading import read_alignments
from phylomotif.insertions import Insertions

MAF = "a\ns ref.chr{0} 0 8 + 8 ACGTACGT\ns dog.x 0 8 + 8 ACGTACGA\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mafs").mkdir()
    for number in (1, 2):
        written(tmp_path / f"mafs/chr{number}.maf", MAF.format(number))
    written(tmp_path / "mafs/md5sum.txt", "not a MAF")
    written(tmp_path / "p.bed", "chr1 0 4 a 1\nchr2 4 8 b 2\nchr3 0 4 c 3\n")
    written(tmp_path / "in.fa", ">a\nACGT\n")
    written(tmp_path / "tree.nh", "(ref,wolf);")
    return tmp_path


def test_the_awkward_case_gives_its_expected_file(shared, run, tmp_path):
    case = shared / "cases/awkward"
    result = run(
        "extract", "--peaks", f"{case}.bed", "--maf", f"{case}.maf", "--tree", f"{case}.nh",
        "--reference", "ref", "--window", 0, "-o", "-",
    )  # fmt: skip
    without_gap_columns = io.StringIO()
    alignments = read_alignments(written(tmp_path / "out.fa", result.stdout))
    write_fasta(replace(alignments, insertions=Insertions.none()), without_gap_columns)
    assert alignments.insertions.size
    assert without_gap_columns.getvalue() == case.with_suffix(".expected.fa").read_text()


@pytest.mark.parametrize(
    "maf", ["mafs", "mafs/chr1.maf mafs/chr2.maf", "mafs/chr1.maf --maf mafs/chr2.maf"]
)
def test_many_mafs_and_the_closing_message(folder, run, maf):
    result = run(
        *f"extract --peaks p.bed --maf {maf} --reference ref --window 0 -o o.fa.gz".split()
    )
    assert "2 of 3 used" in result.stderr
    assert "1 dropped: outside the alignment" in result.stderr
    assert read_alignments(folder / "o.fa.gz").rows(1) == {"ref": "ACGT", "dog": "ACGA"}


def test_the_control_goes_to_its_own_file(folder, run):
    written(folder / "c.bed", "chr1 4 6 control\n")
    words = "extract --peaks p.bed --maf mafs --reference ref --window 0 -o o.fa"
    run(*words.split(), "--control", "c.bed", "--control-output", "c.fa")
    assert read_alignments(folder / "c.fa").rows(0) == {"ref": "AC", "dog": "AC"}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("", 2, "Give INPUT"),
        ("--maf mafs --reference ref", 2, "needs --peaks"),
        ("--peaks p.bed", 1, "Add --genome, or --maf"),
        ("--peaks p.bed --maf mafs", 1, "--reference. The first blocks have dog, ref"),
        ("in.fa --peaks p.bed --maf mafs --reference ref", 2, "not several"),
        ("in.fa --window 50", 2, "only to --peaks"),
        ("in.fa --top many", 2, "neither a number"),
        ("in.fa --rename a", 2, "OLD=NEW"),
        ("in.fa --control none --control-output c.fa", 1, "leaves nothing"),
        ("--peaks p.bed --maf mafs --reference ref --tree tree.nh", 1, "no leaf for dog"),
    ],
)
def test_refusals_leave_no_file(folder, run, words, status, message):
    assert message in run("extract", *words.split(), "-o", "o.fa", status=status).stderr
    assert not (folder / "o.fa").exists()


def test_the_file_holds_all_that_the_peaks_gave(shared, run, tmp_path):
    peaks, maf = shared / "data/apes/peaks/REST.narrowPeak.gz", shared / "data/apes/chr22.maf.gz"
    run("extract", "--peaks", peaks, "--maf", maf, "--reference", "Hsap", "-o", tmp_path / "o.fa")
    direct = read_alignments(peaks=peaks, maf=maf, reference="Hsap")
    assert contents(read_alignments(tmp_path / "o.fa")) == contents(direct)


def test_chromosome_names_are_never_guessed(shared, run):
    yeast = shared / "data/yeast"
    result = run(
        "extract", "--peaks", yeast / "peaks/Abf1.as-published.bed", "--reference", "sacCer3",
        "--maf", yeast / "sacCer3.4way.maf.gz", "-o", "-", status=1,
    )  # fmt: skip
    assert "chr10" in result.stderr
    assert "chrIII" in result.stderr


def test_a_truncated_gzip_gives_no_partial_result(shared, run, tmp_path):
    yeast = shared / "data/yeast"
    maf = written(tmp_path / "cut.maf.gz", (yeast / "sacCer3.4way.maf.gz").read_bytes()[:5_000_000])
    result = run(
        "extract", "--peaks", yeast / "peaks/Abf1.bed", "--maf", maf, "--reference", "sacCer3",
        "-o", tmp_path / "o.fa", status=1,
    )  # fmt: skip
    assert "cut.maf.gz: the file is cut short" in result.stderr
    assert list(tmp_path.iterdir()) == [maf]


def test_quiet_prints_only_the_result(run, tmp_path):
    result = run("extract", written(tmp_path / "one.fa", ">r\nACGT\n"), "-o", "-", "-q")
    assert (result.stdout, result.stderr) == (">gene=r; species=reference;\nACGT\n", "")
