"""Where a name's promoter lies, by annotations in the manner of their writers. All is invented."""

import numpy as np
import pytest
from saved import written

import phylomotif as pm
from phylomotif.inputs import summary
from phylomotif.inputs.genes import read_genes
from phylomotif.inputs.reading import read_with_control

SIZE = 50_000
BASES = "".join(np.random.default_rng(0).choice(list("ACGT"), SIZE))
CIRCLE = f"region 1 {SIZE} + ID=c;Is_circular=true"


@pytest.fixture
def source(tmp_path):
    def make(names, *rows, chrom="chr1", **options):
        """A row is its type, start, end, strand and attributes, with spaces between."""
        cells = (row.split(" ", 4) for row in rows)
        text = "".join(f"{chrom}\tx\t{t}\t{s}\t{e}\t.\t{d}\t.\t{a}\n" for t, s, e, d, a in cells)
        annotation = written(tmp_path / "genes", text.encode("latin-1"))
        options.setdefault("genome", written(tmp_path / "genome.fa", f">chr1\n{BASES}\n"))
        return pm.Source(genes=names.split(), annotation=annotation, **options)

    return make


def spans(source):
    return [region.locus[1:3] for region in pm.read_alignments(source).regions]


def reverse(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


GENCODE = [
    'gene 1001 9000 + gene_id "G.1"; gene_name "Ann"; hgnc_id "HGNC:5";',
    'transcript 1001 9000 + gene_id "G.1"; transcript_id "ENST00000000001.2"; tag "basic";',
    'exon 1001 1100 + gene_id "G.1"; transcript_id "ENST00000000001.2";',
    'transcript 3001 9000 + gene_id "G.1"; transcript_id "T2"; tag "a"; tag "Ensembl_canonical";',
    'transcript 5001 9000 + gene_id "G.1"; transcript_id "T3"; tag "MANE_Plus_Clinical";',
    'transcript 6001 9000 + gene_id "G.1"; transcript_id "T4"; transcript_name "Ann-204";',
]
MAIZE = ["gene 1001 9000 + ID=Zm1", "mRNA 3001 9000 + ID=T2;Parent=Zm1;canonical_transcript=1"]
NCBI = [
    "gene 1001 9000 - ID=gene-Ann;Dbxref=GeneID:77,MIM:88;Name=Ann;gene_synonym=Old,Bob",
    "mRNA 1001 9000 - ID=rna-NM_1.3;Parent=gene-Ann;Name=NM_1.3",
    "mRNA 1001 7000 - ID=rna-NM_2.1;Parent=gene-Ann;Name=NM_2.1;tag=MANE Select",
    "gene 20001 21000 + ID=gene-Bob;Name=Bob;old_locus_tag=b1%2Cb2",
    "primary_transcript 20001 21000 + ID=rna-NR_3.1;Parent=gene-Bob",
    "miRNA 20101 20122 + ID=rna-m;Parent=rna-NR_3.1",
]
NCBI_GTF = [
    'gene 1001 2000 + gene_id "A"; transcript_id ""; db_xref "GeneID:77"; db_xref "MIM:88"; '
    'gene "Ann"; gene_synonym "One"; gene_synonym "Two";'
]
ARAPORT = ["gene 1001 2000 + ID=AT1G1;Name=AT1G1;Note=caf\xe9;symbol=Ann;locus=22;locus_type=x"]
BAKTA = ["CDS 1001 2000 + ID=T_5;Name=kinase;locus_tag=T_5;product=kinase;gene=annA"]
PROKKA = [
    "CDS 1001 2000 + ID=T_1;Parent=T_1_gene,T_1_mRNA;locus_tag=T_1",
    "mRNA 1001 2000 + ID=T_1_mRNA;locus_tag=T_1",
    "gene 1001 2000 + ID=T_1_gene;locus_tag=T_1",
]
TWO_PARENTS = ["mRNA 1001 2000 + ID=t;Parent=g1,g2"]
TRANS_SPLICED = [
    "gene 1001 2000 + ID=gene-rps;Name=rps;part=2",
    "gene 30001 31000 - ID=gene-rps;Name=rps;part=1",
    "mRNA 1001 31000 ? ID=rna-rps;Parent=gene-rps",
]
STRINGTIE = [
    'transcript 901 2000 + gene_id "M.1"; transcript_id "M.1.1";',
    'transcript 1001 2000 + gene_id "M.1"; transcript_id "a"; gene_name "Ann"; ref_gene_id "E1";',
    'transcript 5001 7000 + gene_id "M.2"; transcript_id "b"; gene_name "Bob";',
    'transcript 6001 8000 + gene_id "M.2"; transcript_id "c"; gene_name "Cy";',
]
UCSC = [
    'exon 1001 2000 + gene_id "Ann"; transcript_id "NM_1";',
    'exon 40001 41000 + gene_id "Ann"; transcript_id "NM_1_2";',
    'exon 5001 5100 - gene_id "Bob"; transcript_id "NM_2";',
    'exon 25001 25100 - gene_id "Bob"; transcript_id "NM_2";',
]


@pytest.mark.parametrize(
    ("rows", "starts"),
    [
        (GENCODE, {"Ann": 2500, "HGNC:5": 2500, "ENST00000000001": 500, "T3": 4500}),
        (NCBI, {"Ann": 7000, "77": 7000, "old": 7000, "NM_1": 9000, "Bob": 19_500, "b2": 19_500}),
        (GENCODE, {"Ann-204": 5500}),
        (MAIZE, {"Zm1": 2500}),
        (NCBI, {"88": None, "NR_3.1": 19_500}),
        (NCBI_GTF, {"Ann": 500, "77": 500, "Two": 500, "88": None}),
        (ARAPORT, {"Ann": 500, "22": None}),
        (BAKTA, {"annA": 500, "T_5": 500, "kinase": None}),
        (PROKKA, {"T_1": 500}),
        (TWO_PARENTS, {"g1": 500, "g2": 500}),
        (TRANS_SPLICED, {"rps": 31_000}),
        (STRINGTIE, {"Ann": 400, "E1": 400, "Cy": 5500, "M.2|Cy": 5500, "M.2": None}),
        (UCSC, {"Ann": None, "NM_1_2": 39_500, "Bob": 25_100}),
    ],
)
def test_each_name_gives_its_promoter(source, rows, starts):
    for name, start in starts.items():
        if start is None:
            with pytest.raises(pm.PhylomotifError, match=r"no name is|several genes"):
                spans(source(name, *rows))
        else:
            assert spans(source(name, *rows)) == [(start, start + 500)], name


def test_a_transcript_is_no_gene_and_a_copy_is_one(source):
    assert [gene.name for gene in read_genes(source("", *NCBI).annotation).all] == ["Ann", "Bob"]
    assert read_genes(source("", *UCSC).annotation).nearest("chr1", 39_990) == ("Ann", -10)


@pytest.mark.parametrize(
    ("place", "wanted"),
    [
        ("1 900 +", BASES[-500:]),
        ("201 900 +", BASES[-300:] + BASES[:200]),
        (f"49001 {SIZE - 100} -", reverse(BASES[-100:] + BASES[:400])),
        (f"49001 {SIZE + 100} -", reverse(BASES[100:600])),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("is_maf", [False, True])
def test_promoters_run_round_the_origin(source, tmp_path, place, wanted, is_maf):
    maf = written(tmp_path / "g.maf", f"a\ns ref.chr1 0 {SIZE} + {SIZE} {BASES}\n")
    options = {"genome": None, "maf": maf} if is_maf else {}
    given = source("a", CIRCLE, f"gene {place} ID=a", reference="ref", **options)
    found = pm.read_alignments(given)
    assert found.rows(0) == {"ref": wanted}
    middle = sum(found.regions[0].locus[1:3]) // 2
    assert read_genes(given.annotation).nearest("chr1", middle) in [("a", -250), ("a", -251)]


def test_no_control_overlaps_the_input_across_the_origin(source):
    rows = ["gene 201 900 + ID=a", "gene 601 900 + ID=b", "gene 9001 9900 + ID=c"]
    for listed in "ab":
        control = read_with_control(source(listed, CIRCLE, *rows)).control
        assert [region.name for region in control.regions] == ["c"]


def test_a_gene_without_a_promoter_is_not_offered_as_a_control(source):
    rows = ["gene 901 2000 + ID=a", "gene 1501 3000 + ID=inside", "gene 9001 9900 + ID=c"]
    control = read_with_control(source("c", *rows, stop_at_genes=True)).control
    assert ([region.name for region in control.regions], control.dropped) == (["a"], ())


def test_promoters_may_stop_at_the_next_gene(source):
    rows = [
        "gene 101 900 + ID=a", "gene 1101 2000 + ID=b", "gene 1997 3000 + ID=inside",
        "gene 4001 5000 - ID=c", "gene 5301 6000 + ID=d", "gene 9001 49950 + ID=e",
    ]  # fmt: skip
    given = source("a b inside c d e", CIRCLE, *rows, stop_at_genes=True)
    assert spans(given) == [(49_950, 50_100), (900, 1100), (5000, 5300), (5000, 5300), (8500, 9000)]
    assert pm.read_alignments(given).dropped == (("inside", summary.NO_ROOM),)
    assert spans(source("Ann", *GENCODE, stop_at_genes=True)) == [(2500, 3000)]


def test_an_accession_is_the_chromosome_that_its_row_names(source, tmp_path):
    rows = [f"region 1 {SIZE} + chromosome=1;genome=chromosome", "gene 1001 2000 + ID=a"]
    given = source("a", *rows, chrom="NC_9.1")
    peaks = written(tmp_path / "control.bed", "chr1\t600\t700\tnear\nchr1\t5000\t5100\tfar\n")
    found, control = read_with_control(given, peaks)
    assert [region.locus[:2] for region in (*found.regions, *control.regions)] == [
        ("chr1", 500), ("chr1", 5000),
    ]  # fmt: skip
    assert read_genes(given.annotation).nearest("chr1", 990) == ("a", -10)
    own = written(tmp_path / "ncbi.fa", f">NC_9.1\n{BASES}\n")
    assert pm.read_alignments(given, genome=own).regions[0].locus.chrom == "NC_9.1"
    scaffold = source("a", rows[0].replace("=chromosome", "=genomic"), rows[1], chrom="NT_9.1")
    with pytest.raises(pm.PhylomotifError, match="no region is on a chromosome"):
        spans(scaffold)
