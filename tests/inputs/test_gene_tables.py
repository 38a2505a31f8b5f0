"""Which genes a table gives. The names are invented."""

import json

import numpy as np
import pandas as pd
import pytest
from saved import written
from scipy.stats import false_discovery_control

import phylomotif as pm
from phylomotif.errors import PhylomotifError
from phylomotif.inputs.reading import read_with_control

SYMBOLS = ["Ann", "Ann1", "Bob", "Cy", "Di", "t", "nan", *(f"G{n}" for n in range(7, 60))]


@pytest.fixture
def source(tmp_path):
    """Gene n has the identifier En and the Entrez number n + 1, and a promoter from 1000n."""
    bases = "".join(np.random.default_rng(0).choice(list("ACGT"), 61_000))
    genome = written(tmp_path / "genome.fa", f">chr1\n{bases}\n")
    rows = (
        f"chr1\tx\tgene\t{1000 * n + 501}\t{1000 * n + 900}\t.\t+\t.\t"
        f"ID=E{n};Name={symbol};Dbxref=GeneID:{n + 1}\n"
        for n, symbol in enumerate(SYMBOLS)
    )
    annotation = written(tmp_path / "genes.gff", "".join(rows))

    def make(table, **options):
        genes = written(tmp_path / "table", table) if isinstance(table, str) else table
        return pm.Source(genes=genes, annotation=annotation, genome=genome, **options)

    return make


def numbers(alignments):
    return [region.locus.start // 1000 for region in alignments.regions]


# Each gives Ann, Bob and Cy. Cells are separated by ~.
TABLES = {
    "Seurat": "~p_val~p_val_adj~cluster~gene\nAnn1~1e-9~1e-5~4~Ann\nBob~0~0~4~Bob\nCy~0~0~4~Cy",
    "Seurat, unquoted row names": "p_val~cluster~gene\nAnn1~0~4~Ann\nBob.1~0~4~Bob\nCy~0~4~Cy",
    "scanpy": "~group~names~scores\n0~5~Ann~21.4\n1~5~Bob~17\n2~5~Cy~9",
    "limma": "logFC~t~B\nAnn~1.5~8~7\nBob~1.5~8~7\nCy~2~9~8",
    "GEO2R": "ID~t~Gene.symbol~Gene.title\n1_at~4~Ann~a b\n2_at~5~Bob~c\n3_at~6~Cy~d",
    "Cuffdiff": "test_id~gene_id~gene~locus\nX1~X1~Ann~c:1-2\nX2~X2~Bob~c:1-2\nX3~X3~Cy~c:1-2",
    "ChIPseeker": "seqnames~start~geneChr~geneStrand~geneId\nchr1~7~1~2~1\nchr1~8~1~1~3\nc~9~1~2~4",
    "filtered row numbers": "~padj~SYMBOL\n9~0~Ann\n12~0~Bob\n30~0~Cy",
    "row numbers and Entrez": "~x\n1~1\n2~3\n3~4",
    "row numbers without a header": "1~Ann\n2~Bob\n3~Cy",
    "Entrez and counts": "~a~b\n1~10~20\n3~11~21\n4~12~22",
    "symbols for some": "~baseMean~symbol\nE0~5~Ann\nE2~6~NA\nE3~7~Cy",
    "an empty first cell": "alias~gene_id\nx~E0\n~E2\ny~E3",
    "prepDE": "gene_id~a\nM.4|Ann~410\nE2|Bob~3\nE3|Gone~7",
    "a regulator": "regulator~regulated\nDi~Ann\nDi~Bob\nDi~Cy",
    "times": "gene~0~10~20\nAnn~5~6~7\nBob~8~9~10\nCy~11~12~13",
    "two names": "E0~Ann\nE2~Bob\nE3~Cy",
    "Entrez with one missing, by pandas": "~entrez\n7~1.0\n8~3.0\n9~4.0",
    "a header in a comment": "#other~gene\nDi~Ann\nG8~Bob\nG9~Cy",
}


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("kind", TABLES)
def test_the_column_of_genes_is_told_by_its_cells(source, kind, separator):
    found = pm.read_alignments(source(TABLES[kind].replace("~", separator)))
    assert (numbers(found), found.dropped) == ([0, 2, 3], ())


@pytest.mark.parametrize(
    "text",
    [
        "Ann, Bob,\nCy", "Ann Bob\nCy", "Ann\nBob;Cy", "1, 3,\n4", "Ann\tBob\tCy", "1\n3\n4",
        "['Ann', 'Bob', 'Cy']", 'c("Ann", "Bob",\n"Cy")', '[1] "Ann" "Bob"\n[3] "Cy"',
        '[\n "Ann",\n "Bob",\n "Cy"\n]',
    ],
)  # fmt: skip
def test_names_may_fill_their_lines(source, text):
    found = pm.read_alignments(source(text))
    assert (numbers(found), found.dropped) == ([0, 2, 3], ())


def test_entrez_numbers_may_fill_lines_of_one_length(source):
    assert numbers(pm.read_alignments(source("1, 3,\n4, 5"))) == [0, 2, 3, 4]


@pytest.mark.parametrize(
    "text",
    ["0,1\nAnn,Bob\nDi,Cy", "t,B,NK\nAnn,Bob,G7\nDi,Cy,G8", ",V1\n7,1\n12,3\n30,4"],
    ids=["numbered clusters", "a cluster named like a gene", "row numbers and Entrez numbers"],
)
def test_titles_that_say_nothing_leave_the_choice_to_the_user(source, text):
    with pytest.raises(PhylomotifError, match="several columns"):
        pm.read_alignments(source(text))


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(("header", "second"), [("up~down", "down"), ("~0~1", "1")])
def test_a_column_for_each_cluster_needs_a_choice(source, separator, header, second):
    rows = ["Ann~Bob", "Di~Cy", "G8~", "G9~"]
    rows = [f"{n}~{row}" if header[0] == "~" else row for n, row in enumerate(rows)]
    text = "\n".join([header, *rows]).replace("~", separator)
    with pytest.raises(PhylomotifError, match=rf"several columns .*\({second}\).*gene_column="):
        pm.read_alignments(source(text))
    assert numbers(pm.read_alignments(source(text, gene_column=second))) == [2, 3]
    with pytest.raises(PhylomotifError, match="no column side"):
        pm.read_alignments(source(text, gene_column="side"))


@pytest.mark.parametrize("title", ["gene", "hit"])
def test_row_numbers_never_stand_in_for_unknown_names(source, title):
    with pytest.raises(PhylomotifError, match="the list has Xa, Xb"):
        pm.read_alignments(source(f",{title}\n1,Xa\n2,Xb\n"))


def test_rows_without_one_gene_are_reported(source, caplog):
    with caplog.at_level("INFO"):
        found = pm.read_alignments(source("ID,symbol\na,Ann\nb,\nc,Bob///Cy\nd,nan\n"))
    assert numbers(found) == [0, 6]
    assert [name for name, _ in found.dropped] == ["row 2", "Bob///Cy"]
    assert "column 2 (symbol)" in caplog.text


def results(fold="log2FoldChange", padj="padj"):
    """Genes 10 to 13 rose and 14 and 15 fell; 16 nearly rose, 58 is untested and 59 is absent."""
    frame = pd.DataFrame({fold: 0.1, padj: 0.9}, index=[f"E{n}" for n in range(59)])
    frame.iloc[10:17] = [[1, 1e-3], [2, 1e-9], [3, 0.04], [1, 1e-5], [-5, 1e-4], [-1, 0], [1, 0.07]]
    frame.iloc[58] = np.nan
    return frame


UNCHANGED = [*range(10), *range(16, 58)]


@pytest.mark.parametrize(
    "titles",
    [
        ("log2FoldChange", "padj"), ("logFC", "FDR"), ("logFC", "adj.P.Val"), ("b", "qval"),
        ("avg_log2FC", "p_val_adj"), ("logfoldchanges", "pvals_adj"),
        ("log2(fold_change)", "q_value"), ("heat.log2FC", "heat.padj"),
        ("Log2 fold change", "Adjusted p-value"), ("log2FoldChange", "svalue"),
    ],
)  # fmt: skip
def test_a_whole_table_gives_the_changed_genes_against_the_tested(source, titles, caplog):
    text = results(*titles).to_csv(na_rep="NA")
    with caplog.at_level("INFO"):
        found, control = read_with_control(source(text))
    assert (numbers(found), numbers(control)) == ([*range(10, 16)], UNCHANGED)
    assert len(found.dropped) == 53
    assert "--direction" in caplog.text
    found, control = read_with_control(source(text, direction="down"))
    assert (numbers(found), numbers(control)) == ([14, 15], UNCHANGED)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"padj": 0.1, "direction": "up"}, [10, 11, 12, 13, 16]),
        ({"padj": 1}, [*range(59)]),
        ({"top": 2}, [11, 15]),
        ({"top": 2, "rank_by": "log2FoldChange"}, [12, 14]),
    ],
)
def test_options_choose_other_rows(source, options, wanted):
    assert numbers(pm.read_alignments(source(results(), **options))) == wanted


def test_a_filtered_table_and_a_control_are_used_whole(source, tmp_path):
    found, control = read_with_control(source(results().iloc[10:17]))
    assert (numbers(found), len(control)) == ([*range(10, 17)], 53)
    path = written(tmp_path / "all.csv", results().to_csv())
    for given in (path, results()):
        assert numbers(read_with_control(source(["E0"]), given).control) == [*range(1, 59)]


def test_adjusted_p_values_without_a_title_are_told_by_their_cells(source):
    raw = np.append([1e-6, 1e-5, 0.04], np.linspace(0.1, 1, 56))
    frame = results().assign(raw=raw, adjusted=false_discovery_control(raw)).drop(columns="padj")
    found, control = read_with_control(source(frame.to_csv(sep="\t", header=False)))
    assert (numbers(found), numbers(control)) == ([0, 1], [*range(2, 59)])
    shares = frame.assign(adjusted=np.random.default_rng(0).uniform(raw, 1))
    assert len(pm.read_alignments(source(shares.to_csv(header=False)))) == 59


def test_a_row_of_units_does_not_hide_the_titles(source):
    text = results().to_csv().replace("\n", "\n,log2,-\n", 1)
    assert numbers(pm.read_alignments(source(text))) == [*range(10, 16)]


def test_raw_p_values_of_a_whole_table_are_adjusted(source):
    frame = results(padj="PValue").dropna()
    wanted = np.flatnonzero(false_discovery_control(frame["PValue"]) < 0.05).tolist()
    assert numbers(pm.read_alignments(source(frame))) == wanted == [10, 11, 13, 14, 15]


def test_several_tests_need_a_choice_and_each_has_its_direction(source):
    cold = results("cold_logFC", "cold_FDR").assign(cold_logFC=lambda frame: -frame["cold_logFC"])
    both = results("heat_logFC", "heat_FDR").join(cold)
    with pytest.raises(PhylomotifError, match=r"several tests.*padj_column="):
        pm.read_alignments(source(both))
    assert numbers(pm.read_alignments(source(both, padj_column="cold_FDR", direction="up"))) == [
        14,
        15,
    ]


def test_a_table_in_which_nothing_changed_is_refused(source):
    with pytest.raises(PhylomotifError, match=r"no gene has an adjusted p-value under 0\.05"):
        pm.read_alignments(source(results().iloc[20:]))


def test_a_workbook_is_read_as_its_table(source, tmp_path):
    pytest.importorskip("openpyxl")
    path = tmp_path / "genes.xlsx"
    frame = pd.DataFrame({"n": [7, 8, 9], "Entrez ID": [1, 3, None]})
    frame.to_excel(path, index=False, startrow=2, startcol=1)
    assert numbers(pm.read_alignments(source(path))) == [0, 2]
    with pd.ExcelWriter(path) as book:
        for sheet in ("up", "down"):
            frame.to_excel(book, sheet_name=sheet)
    with pytest.raises(PhylomotifError, match=r"several sheets \(up, down\)"):
        pm.read_alignments(source(path))
    with pytest.raises(PhylomotifError, match=r"genes\.xlsx: this is no workbook"):
        pm.read_alignments(source(written(path, path.read_bytes()[:900])))


@pytest.mark.parametrize(
    "given",
    [
        ["Ann", "Bob"], {"Bob", "Ann"}, pd.Series([1, 3]), pd.Index(["E0", "E2"]),
        pd.DataFrame({"n": [7, 8], "gene": ["Ann", "Bob"]}, index=[30, 40]),
        pd.DataFrame({"n": [7, 8]}, index=pd.Index([1, 3], name="entrez")),
        pd.DataFrame([["Ann"], ["Bob"]]), pd.DataFrame({"logFC": [0.5, 1.5]}, index=[1, 3]),
        pd.Series([0.5, 1.5], index=["Ann", "Bob"]),
    ],
)  # fmt: skip
def test_genes_may_be_in_memory(source, given):
    assert numbers(pm.read_alignments(source(given))) == [0, 2]


def test_a_result_records_that_its_table_was_in_memory(source, tmp_path):
    pm.discover(source(results()), motifs=1, threads=1, output=tmp_path / "out", report=False)
    assert json.loads((tmp_path / "out/run.json").read_text())["options"]["genes"] == "in memory"


def test_the_command_passes_its_options_and_refuses_a_repeated_one(source, run):
    given = source(results().to_csv())
    words = ["extract", "--genes", given.genes, "--annotation", given.annotation, "-o", "-"]
    words += ["--genome", given.genome, "--control", "none", "--direction", "up", "--padj", 0.01]
    assert run(*words, "--gene-column", 1, "--stop-at-genes").stdout.count(">") == 3
    for option, value in (("--genome", given.genome), ("--padj", 0.1), ("--output", "-")):
        assert f"{option} takes one value" in run(*words, option, value, status=2).stderr
