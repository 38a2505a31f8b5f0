import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from saved import contents, however_saved, written

from phylomotif.errors import PhylomotifError
from phylomotif.formats.annotation import read_annotation
from phylomotif.inputs import promoters
from phylomotif.inputs.controls import in_proportion
from phylomotif.inputs.genes import read_genes
from phylomotif.inputs.reading import Source, read_alignments, read_with_control
from phylomotif.inputs.summary import summary_lines

SIZE = 20_000
BASES = "".join(np.random.default_rng(0).choice(list("ACGT"), SIZE))


def table(*rows):
    """Rows of type, start, end, strand and attributes, on chr1 unless another comes first."""
    whole = (row if len(row) == 6 else ("chr1", *row) for row in rows)
    return "".join(f"{c}\tx\t{t}\t{s}\t{e}\t.\t{d}\t.\t{a}\n" for c, t, s, e, d, a in whole)


def genes(*named):
    return table(*(
        (*chrom, "gene", start, start + 99, strand, f"ID={identifier};Name={name};biotype={kind}")
        for identifier, name, start, strand, kind, *chrom in named
    ))  # fmt: skip


A, B = 'gene_id "ENSG00000000001.4"; gene_name "Ann";', 'gene_id "g2"; gene_name "Bob";'
ANNOTATIONS = {
    "GTF": table(
        ("transcript", 900, 1500, "+", A), ("gene", 1001, 1500, "+", A), ("exon", 1, 9, "+", A),
        ("gene", 3001, 4000, "-", B),
    ),
    "GTF of exons": table(
        ("exon", 1201, 1500, "+", A), ("exon", 1001, 1100, "+", A), ("exon", 3001, 3100, "-", B),
        ("exon", 3901, 4000, "-", B), ("CDS", 3901, 3950, "-", B),
    ),
    "Ensembl": "##gff-version 3\n" + table(
        ("chromosome", 1, SIZE, ".", "ID=chromosome:1"),
        ("gene", 1001, 1500, "+", "ID=gene:ENSG00000000001;Name=Ann;description=a%3B b"),
        ("mRNA", 1001, 1500, "+", "ID=transcript:T1;Parent=gene:ENSG00000000001;Name=Bob"),
        ("ncRNA_gene", 3001, 4000, "-", "ID=gene:g2;Name=Bob"),
    ) + "###\n##FASTA\n>chr1\nACGT\n",
    "NCBI": table(
        ("gene", 1001, 1500, "+", "ID=gene-Ann;gene=Ann;locus_tag=ENSG00000000001"),
        ("CDS", 1101, 1500, "+", "ID=cds-1;Parent=gene-Ann;gene=Ann"),
        ("pseudogene", 3001, 4000, "-", "ID=gene-g2;Name=Bob"),
    ),
    "GFF3 of transcripts": table(
        ("mRNA", 1101, 1500, "+", "ID=t1;geneID=ENSG00000000001;gene_name=Ann"),
        ("mRNA", 1001, 1500, "+", "ID=t2;geneID=ENSG00000000001;gene_name=Ann"),
        ("exon", 1001, 1500, "+", "Parent=t2"), ("CDS", 3001, 4000, "-", "ID=g2;Name=Bob"),
    ),
}  # fmt: skip
LOCI = [("chr1", 500, 1000, "+"), ("chr1", 4000, 4500, "-")]


@pytest.fixture
def source(tmp_path):
    def make(names, annotation=ANNOTATIONS["GTF"], **options):
        options.setdefault("genome", written(tmp_path / "genome.fa", f">chr1\n{BASES}\n"))
        annotation = written(tmp_path / "genes.gff", annotation)
        return Source(genes=written(tmp_path / "list", names), annotation=annotation, **options)

    return make


def loci(alignments):
    return [region.locus for region in alignments.regions]


def names(alignments):
    return [region.name for region in alignments.regions]


@pytest.mark.parametrize("listed", ["Ann Bob", "ENSG00000000001 g2", "ensg00000000001.7 BOB"])
@pytest.mark.parametrize("kind", ANNOTATIONS)
def test_each_kind_of_annotation_and_of_name(source, kind, listed):
    found = read_alignments(source(listed.replace(" ", "\n"), ANNOTATIONS[kind]))
    assert (names(found), loci(found)) == (listed.split(), LOCI)
    assert [region.summit for region in found.regions] == [None, None]
    assert len(read_annotation(source("", ANNOTATIONS[kind]).annotation).genes) == 2


@however_saved
def test_lists_and_annotations_however_saved(source, save):
    assert (
        loci(read_alignments(source(save(b"Ann\nBob\n"), save(ANNOTATIONS["GTF"].encode()))))
        == LOCI
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ann, Bob",
        "# targets\nGene symbol\nAnn\nBob\n",
        "My targets\n\ngene\tlog2FC\nAnn\t1.5\nBob\t2\n",
        '"","baseMean"\n"Ann",15\n"Bob",2\n',
        "baseMean padj\nAnn 15 0.1\nBob 2 0.2\n",
        '"","x"\n"1","Ann"\n"2","Bob"\n',
        "probe;Symbol;p\nx_at;Ann;0,1\ny_at;Bob;0,2\n;;\n",
    ],
)
def test_lists_from_r_and_spreadsheets(source, text):
    found = read_alignments(source(text))
    assert (loci(found), found.dropped) == (LOCI, ())


@pytest.mark.parametrize("upstream", [500, 3000])
def test_promoters_equal_those_of_bedtools(source, tmp_path, upstream):
    bedtools = shutil.which("bedtools") or pytest.skip("bedtools is not installed")
    starts = [1, 2, 200, 5000, SIZE - 300, SIZE - 100, SIZE - 99]
    every = [(f"{start}{strand}", "x", start, strand, "") for start in starts for strand in "+-"]
    given = source("\n".join(gene[0] for gene in every), genes(*every), upstream=upstream)
    bed = "".join(
        f"chr1\t{at - 1}\t{at + 99}\t{name}\t0\t{strand}\n" for name, _, at, strand, _ in every
    )

    def tool(*words, text):
        done = subprocess.run([bedtools, *words], input=text, capture_output=True, text=True)
        return done.stdout

    sizes = written(tmp_path / "sizes", f"chr1\t{SIZE}\n")
    flanks = tool("flank", "-s", "-l", str(upstream), "-r", "0", "-g", sizes, "-i", "-", text=bed)
    rows = tool("getfasta", "-s", "-tab", "-fi", given.genome, "-bed", "-", text=flanks).split()
    found = read_alignments(given)
    cells = map(str.split, flanks.splitlines())
    assert loci(found) == [
        (c, int(start), int(end), strand) for c, start, end, _, _, strand in cells
    ]
    assert [row["reference"] for row in contents(found)[2]] == rows[1::2]
    assert {name for name, _ in found.dropped} == {"1+", f"{SIZE - 99}-"}


def test_downstream_follows_the_strand_in_a_maf(source, tmp_path):
    maf = written(tmp_path / "g.maf", f"a\ns ref.1 0 {SIZE} + {SIZE} {BASES}\n")
    options = {"genome": None, "maf": maf, "reference": "ref", "upstream": 0, "downstream": 30}
    found = read_alignments(source("Ann\nBob\n", **options))
    assert loci(found) == [("chr1", 1000, 1030, "+"), ("chr1", 3970, 4000, "-")]
    assert found.rows(0) == {"ref": BASES[1000:1030]}


def test_doubtful_names_are_listed_and_not_guessed(source):
    annotation = genes(
        ("1", "Dl", 1000, "+", ""), ("2", "dl", 2000, "+", ""), ("F1.8", "DEC1", 3000, "+", ""),
        ("4", "Loose", 4000, ".", ""), ("5", "Dl", 9, "+", "", "chr1_KI1v1_alt"),
    )  # fmt: skip
    found = read_alignments(source("Gone\ndl\nDl\nDL\n2\n1-Dec\nF1.9\nLoose\n", annotation))
    assert [locus.end for locus in loci(found)] == [1999, 999]
    assert summary_lines(found)[:-1] == [
        "Regions: 2 of 8 used.",
        f"  2 dropped: {promoters.UNKNOWN}: Gone, F1.9",
        f"  1 dropped: {promoters.AMBIGUOUS}: DL",
        f"  1 dropped: {promoters.REPEATED}: 2",
        f"  1 dropped: {promoters.DATE}: 1-Dec",
        f"  1 dropped: {promoters.NO_STRAND}: Loose",
    ]


def test_a_gene_on_both_x_and_y_is_that_on_x(source):
    text = genes(("a_PAR_Y", "SHOX", 9, "+", "", "chrY"), ("a", "SHOX", 9, "+", "", "chrX"))
    found = read_genes(source("", text).annotation)
    assert [found.all[start.gene].chrom for start in found.named("SHOX")] == ["chrX"]


def test_the_default_control_is_the_other_genes_of_that_biotype(source, tmp_path):
    annotation = genes(
        ("a", "A", 2000, "+", "coding"), ("b", "Divergent", 1300, "-", "coding"),
        ("c", "C", 5000, "-", "coding"), ("d", "D", 7000, "+", "pseudo"),
        ("e", "E", 9000, "+", "coding"),
    )  # fmt: skip
    given = source("A\n", annotation)
    control = read_with_control(given).control
    assert (names(control), control.dropped) == (["C", "E"], (("Divergent", "overlaps the input"),))
    assert read_with_control(given, "none").control is None
    assert names(read_with_control(given, written(tmp_path / "c.txt", "A\nD\n")).control) == ["D"]
    assert names(read_with_control(given, written(tmp_path / "c", "chr1 5 9 D\n")).control) == ["D"]
    assert names(read_with_control(given, {"own": "ACGT"}).control) == ["own"]
    assert read_with_control(source("Ann\nBob\n")).control is None


@pytest.mark.parametrize(
    ("wanted", "offered", "most", "drawn"),
    [
        ({"coding": 800, "lnc": 1}, {"coding": 4000, "lnc": 13_000}, 6000, [4000, 5]),
        ({"coding": 40, "lnc": 60}, {"coding": 400, "lnc": 9000}, 6000, [400, 600]),
        ({"coding": 99, "rare": 1}, {"coding": 990, "rare": 1, "lnc": 50}, 6000, [990, 1]),
        ({"coding": 75, "lnc": 25}, {"coding": 9000, "lnc": 9000}, 400, [300, 100]),
    ],
)
def test_the_control_has_the_lists_proportions_of_biotypes(wanted, offered, most, drawn):
    wanted, offered = (list(Counter(counts).elements()) for counts in (wanted, offered))
    kinds = Counter(offered[index] for index in in_proportion(wanted, offered, most, 1))
    assert list(kinds.values()) == drawn


def test_long_promoters_get_a_control_of_bounded_size(source):
    many = [(f"g{n}", f"G{n}", 10_000 + n, "-", "coding") for n in range(900)]
    given = source("A\n", genes(("a", "A", 6000, "+", "coding"), *many), upstream=5000)
    assert read_with_control(given).control.column_count == 3_000_000


def test_the_nearest_gene_is_that_of_a_search_through_all(source):
    rng = np.random.default_rng(2)
    every = [
        (n, f"G{n}", 200 * n + rng.integers(50), rng.choice(["+", "-"]), "") for n in range(1, 30)
    ]
    found = read_genes(source("", genes(*every)).annotation)
    for position in range(0, 7000, 13):
        offered = [
            (name, position - (start - 1) if strand == "+" else start + 98 - position)
            for _, name, start, strand, _ in every
        ]
        assert found.nearest("1", position) == min(offered, key=lambda gene: abs(gene[1]))
    assert found.nearest("chr2", 5) == (None, None)


@pytest.mark.parametrize(
    ("listed", "options", "message"),
    [
        ("TP53\n", {}, "list: no name is that of a gene: the list has TP53; .* such as ENSG.*Ann"),
        ("", {}, "list: the file holds no names"),
        ("Ann", {"annotation": "chr1\t1\t9\tAnn\n"}, "line 1: the line does not have nine"),
        ("Ann", {"annotation": "# nothing\n"}, "holds no genes"),
        ("Ann", {"annotation": table(("gene", "1E+3", 9, "+", A))}, "line 1: '1E\\+3' and '9'"),
        ("Ann", {"upstream": 0}, "leave no promoter"),
        ("Ann", {"window": 100}, "applies only to"),
        ("Ann", {"genome": None}, "needs a genome"),
        ("Ann", {"maf": "x.maf"}, "exclude each other"),
    ],
)
def test_errors_name_the_cause(source, listed, options, message):
    with pytest.raises(PhylomotifError, match=message):
        read_alignments(source(listed, **options))
