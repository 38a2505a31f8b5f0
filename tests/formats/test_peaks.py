import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved import however_saved, written

from phylomotif import limits
from phylomotif.alignment import Locus, Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.peaks import read_peaks
from phylomotif.formats.sheets import as_table

NARROW = "chr1\t100000\t100200\ta\t0\t.\t5.5\t-1\t2.5\t30\nchr2\t10\t21\t.\t0\t.\t12\t-1\t3\t-1\n"
PEAKS = [
    Region("a", Locus("chr1", 100000, 100200), 30, 5.5),
    Region("chr2:10-21", Locus("chr2", 10, 21), None, 12.0),
]
HEADER = "chrom\tstart\tend\tname\tscore\tstrand\tsignal\tp\tq\tpeak\n"


@pytest.fixture
def read(tmp_path):
    return lambda content: read_peaks(written(tmp_path / "peaks", content)).regions


@however_saved
def test_peaks_however_saved(read, save):
    assert read(save(NARROW.encode())) == PEAKS


@pytest.mark.parametrize(
    "text",
    [
        NARROW.replace("\t", " "),
        NARROW.replace("\t", "   "),
        NARROW.replace("\t1", " 1"),
        NARROW.replace("\t", ","),
        NARROW.replace("\t", ", "),
        "sep=;\n" + NARROW.replace("\t", ";").replace(".5", ",5") + ";;;;\n",
        "".join('"' + line.replace("\t", '","') + '"\n' for line in NARROW.splitlines()),
        NARROW.replace("100000", "1e+05").replace("100200", "100,200").replace("\t21", "\t21.0"),
        NARROW.replace("\n", "\t\t\n"),
        NARROW.replace("100000", "100 000").replace("100200", "100\N{NO-BREAK SPACE}200"),
        NARROW.replace("\t", " ").replace("100200", "100\N{NARROW NO-BREAK SPACE}200"),
        NARROW.replace("\t", ";").replace("100000", "100\N{NO-BREAK SPACE}000"),
        'browser position chr1:1-9\ntrack name="x"\n# note\nMy peaks\n' + HEADER + NARROW,
        HEADER + NARROW.replace("\nchr2", "\n" + HEADER + "chr2"),
    ],
)
def test_peaks_from_spreadsheets_and_r(read, text):
    assert read(text) == PEAKS


@pytest.mark.parametrize(
    ("line", "name", "strand", "summit", "strength"),
    [
        ("", "c:10-20", "+", None, None),
        ("\tmy peak", "my peak", "+", None, None),
        ("\tp\t7\t-", "p", "-", None, 7),
        ("\tp\t-", "p", "-", None, None),
        ("\tp\t7\t.\t2.5\t-1\t-1", "p", "+", None, 2.5),  # broadPeak
        ("\tp\t7\t+\t10\t20\t0,0,0", "p", "+", None, 7),  # BED9
        ("\tp\t7\t+\t12\t18\t0\t1\t10,\t0,", "p", "+", None, 7),  # BED12
        ("\tp\t.\t.\t0\t0\t0\t2\t1,1\t0,9\t4.5\t-1\t-1", "p", "+", None, 4.5),  # gappedPeak
        ("\tp\t7\t.\t2.5\t-1\t-1\t3\t5.00\t5.00\t11\t20\t2\t3", "p", "+", 3, 2.5),  # IDR
        ("\tp\t7\t.\t2.5\t-1\t-1\t5.00\t5.00\t11\t20\t2", "p", "+", None, 2.5),  # broad IDR
        ("\t52.5\t3.5\tc:12-16", "c:10-20", "+", 4, 52.5),  # SEACR
    ],
)
def test_each_kind_of_bed_gives_its_summit_and_strength(read, line, name, strand, summit, strength):
    wanted = Region(name, Locus("c", 10, 20, strand), summit, strength)
    assert read(f"c\t10\t20{line}\n") == [wanted]


# Each table holds bases 101 to 300 of chromosome 2. Cells are separated by |.
TABLES = {
    "GRanges": ("|seqnames|start|end|width|strand\n1|2|101|300|200|*", None, "+", None, None),
    "row names": ("seqnames|start|end|strand|score\n1|2|101|300|-|8", None, "-", None, 8),
    "named rows": ("Chr|Start|End|Width\np|2|101|300|200", "p", "+", None, None),
    "widths from 0": ("seqnames|start|end|width\n2|100|300|200", None, "+", None, None),
    "rtracklayer": (
        "seqnames|start|end|width|name|score|signalValue|peak\n2|101|300|200|p|9|4|30",
        "p", "+", 30, 4,
    ),
    "ChIPseeker": (
        "seqnames|start|end|width|strand|V4|V5|V6|V7|V8|V9|V10|geneStart|geneId\n"
        "2|101|300|200|*|p|9|.|4|1|1|30|900|g", "p", "+", 30, 4,
    ),
    "BED through R": ("V1|V2|V3|V4|V5|V6\n1|2|100|300|p|9|-", "p", "-", None, 9),
    "DiffBind": ("Chr|Start|End|Conc|Fold|FDR\n7|2|101|300|6|-2|1", None, "+", None, 6),
    "MACS 2": (
        "# d = 80\nchr|start|end|length|abs_summit|pileup|fold_enrichment|name\n"
        "2|101|300|200|131|44|7|p", "p", "+", 30, 7,
    ),
    "MACS broad": (
        "chr|start|end|length|pileup|fold_enrichment|name\n2|101|300|200|44|7|p", "p", "+", None, 7,
    ),
    "MACS 1.4": (
        "chr|start|end|length|summit|tags|fold_enrichment\n2|101|300|200|150|44|7",
        None, "+", 150, 7,
    ),
    "findPeaks": (
        "# Column Headers:\n#PeakID|chr|start|end|strand|Normalized Tag Count\n2-1|2|101|300|+|88",
        "2-1", "+", None, 88,
    ),
    "annotatePeaks": (
        "PeakID (cmd=annotatePeaks.pl a.txt hg38)|Chr|Start|End|Strand|Peak Score|Annotation\n"
        "p|2|101|300|-|5|intron (NM_1 2 of 3)", "p", "-", None, 5,
    ),
    "spaces in names": ("Name|Chr|Start|End\npeak 1|2|100|300", "peak 1", "+", None, None),
    "remark": ("# These are chrom start end\n2|100|300|p", "p", "+", None, None),
    "SAF": ("GeneID|Chr|Start|End|Strand\np|2|101|300|-", "p", "-", None, None),
    "any order": ("SUMMIT|END|START|CHROM|NAME\n250|300|100|2|p", "p", "+", 150, None),
    "p-values": ("chrom|start|end|reads|p.value\n2|100|300|12|0.01", None, "+", None, 2),
    "GFF": ("2|caller|peak|101|300|6|-|.|ID=p", None, "-", None, 6),
    "browser": ("2:101-300", "2:101-300", "+", None, None),
    "counts": ("peak|a|b\n2-101-300|100|200", "2-101-300", "+", None, None),
    "stranded cell": ("n|region|score\n1|2:101-300:-|4", "2:101-300:-", "-", None, 4),
}  # fmt: skip


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("kind", TABLES)
def test_tables_are_read_by_their_headers(read, kind, separator):
    text, name, strand, summit, strength = TABLES[kind]
    wanted = Region(name or "2:100-300", Locus("2", 100, 300, strand), summit, strength)
    assert read(text.replace("|", separator)) == [wanted]


def test_homers_columns_without_their_header(read):
    assert read("p\tchr2\t101\t300\t1\n") == [Region("p", Locus("chr2", 100, 300, "-"))]


def test_commas_within_a_region_are_no_separators(read):
    loci = [peak.locus[1:3] for peak in read("c:901-1,650\nc:1,001,401-1,001,650\n")]
    assert loci == [(900, 1650), (1_001_400, 1_001_650)]


def test_one_base_is_a_summit(read):
    assert [peak.summit for peak in read("c 5 6\nc 5 7\n")] == [0, None]


def test_a_widened_or_lifted_row_does_not_stop_the_others(tmp_path):
    rows = ["c -30 70 edge 0 . 1 1 1 50", "c 100 120 lifted 0 . 1 1 1 50", "c 5 90 b 0 . 2 1 1 9"]
    regions, dropped, ranked_by = read_peaks(written(tmp_path / "peaks", "\n".join(rows)))
    assert regions == [
        Region("edge", Locus("c", 0, 70), 20, 1),
        Region("b", Locus("c", 5, 90), 9, 2),
    ]
    assert (dropped, ranked_by) == ([("lifted", "its summit lies outside it")], "column 7")


def test_the_score_ranks_where_there_is_no_signal(read):
    text = "c 1 9 a 1,000 . -1 -1 -1 2\nc 1 9 a 900 . -1 -1 -1 2\n"
    assert [(peak.name, peak.strength) for peak in read(text)] == [("a", 1000), ("a#2", 900)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track name=x\n", "no peaks"),
        ("c\t5\n", "line 1: the line has 2 of 3"),
        ("c\t1\t5\nc\tx\ty\n", "line 2: the start, 'x'"),
        ("id c strand 1 5\nc 1 5\n", "line 1: the start, 'c'"),
        ("c\t9\t5\n", "before its start"),
        ("c\t1.23E+08\t123000100\n", "spreadsheet may have rounded"),
        ("c\t17.000\t18.000\n", "not a coordinate"),
        (NARROW.replace("\t30", "\t100030").replace("-1\n", "99\n"), "no summit within"),
        (NARROW[:-6], "line 2: the line has 8 of 10"),
        ("chr,start,end\nc,x,y\nc,1,5\n", "line 2: the start, 'x'"),
        ("chr,start,end\n,1,5\n", "line 2: the line names no chromosome"),
        (NARROW.splitlines()[0] + "\nend\n", "line 2: the line has 1 of"),
        ("c:1-5\nc:7\n", "line 2: 'c:7' is not a region"),
        (NARROW.encode("utf-16"), "not UTF-8"),
    ],
)
def test_errors_name_the_cause(read, text, message):
    with pytest.raises(PhylomotifError, match=f"peaks.*{message}"):
        read(text)


def test_too_many_peaks_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "REGIONS", limits.REGIONS._replace(most=1))
    with pytest.raises(PhylomotifError, match=r"peaks.*: more than the limit"):
        read(NARROW)


@given(st.lists(st.sampled_from([*'\t ,;"\n.-', "c", "5", "70", "1e+99", "c\t1\t9\t", "²"])))
def test_any_text_gives_peaks_or_a_message(tmp_path_factory, words):
    try:
        peaks = read_peaks(written(tmp_path_factory.mktemp("peaks") / "in", "".join(words))).regions
    except PhylomotifError:
        return
    assert all(0 <= (peak.summit or 0) <= peak.locus.end - peak.locus.start for peak in peaks)


def ten_columns(last, middle=".\t5.0\t9.0\t7.0"):
    return "".join(
        f"1\t{1000 * n}\t{1000 * n + 600}\tp\t0\t{middle.format(1000 * n + 100, 1000 * n + 400)}"
        f"\t{last(n)}\n"
        for n in range(1, 31)
    )


@pytest.mark.parametrize(
    "text",
    [
        ten_columns(lambda n: n % 3),  # intersect -c
        ten_columns(lambda n: 600 - n % 2 * 9),  # covered bases
        ten_columns(lambda n: 300, ".\t1\t{}\t{}"),  # intersect -wo
        "".join(f"c\t{n}000\t{n}600\tp\t0\t.\tc\t{n}900\t{n}901\t300\n" for n in "123"),  # closest
        "peak,chr,start,end\n" + "".join(f"{n},c,{n}000,{n}050\n" for n in range(1, 50)),
        "peak,chr,start,end\n" + "".join(f"{n * 71},c,{n}000,{n}200\n" for n in range(1, 50)),
    ],
    ids=range(6),
)
def test_other_numbers_are_no_summits(read, text):
    assert {peak.summit for peak in read(text)} == {None}


def test_summits_stay_when_bedtools_adds_an_interval_within_the_peak(read):
    text = "c\t1000\t1600\tp\t0\t.\t5.0\t9.0\t7.0\t280\tc\t1100\t1500\t400\n"
    assert [peak.summit for peak in read(text)] == [280]


def test_counts_that_often_pass_the_peaks_widths_are_doubted(read):
    with pytest.raises(PhylomotifError, match="column 10 may hold summits"):
        read(ten_columns(lambda n: 300 if n % 5 else 900))


def test_doubtful_summits_need_a_word_or_the_files_name(tmp_path):
    path = written(tmp_path / "a.narrowPeak.counted.bed", text := ten_columns(lambda n: 90 + n))
    with pytest.raises(PhylomotifError, match=r"column 10 may hold summits.*summit_column="):
        read_peaks(path)
    assert read_peaks(path, "10").regions[0].summit == 91
    assert read_peaks(path, "none").regions[0].summit is None
    assert read_peaks(written(tmp_path / "a.narrowPeak", text)).regions[0].summit == 91


def test_options_name_the_summits_and_what_ranks(tmp_path):
    text = (
        "chr,start,end,score,apex,FDR,note\nc,1000,1200,1,1050,0.01,x\nc,2000,2200,2,2070,0.1,y\n"
    )
    peaks = read_peaks(path := written(tmp_path / "peaks", text), "Apex", "6")
    assert [peak[2:] for peak in peaks.regions] == [(50, 2), (70, 1)]
    assert peaks.ranked_by == "column 6 (FDR)"
    with pytest.raises(PhylomotifError, match=r"column 7 \(note\) holds no numbers"):
        read_peaks(path, None, "note")


def test_a_data_frame_is_read_as_its_file(tmp_path):
    path = written(tmp_path / "peaks", NARROW)
    for names in (None, HEADER.split()):
        frame = pd.read_csv(path, sep="\t", header=None, names=names).set_axis([7, 3])
        assert read_peaks(as_table(frame)).regions == PEAKS
