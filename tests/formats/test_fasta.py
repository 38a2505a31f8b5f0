import gzip
import io
import subprocess
import sys

import pytest
from Bio import Align
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from saved import contents, however_saved, written

from phylomotif import limits
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.errors import PhylomotifError
from phylomotif.formats.fasta import write_fasta
from phylomotif.inputs.reading import read_alignments, read_with_control

PHYFOO = (
    ">gene=one; species=human; MOTIF_POS=3;\nAC-gt\nN\n>gene=one; species=mouse;\nA-TGTR\n"
    ">gene=two; species=dog;\nTTA\n>gene=two; species=human;\nTTT\n"
)
MOTEVO = (
    ">>human_chr1_11_15_+\nAC-gtN\n>mouse_chrUn_x.1_1_5_+\nA-TGTR\n"
    ">>human_chr2_KI270.1_20_23_-\nTTT\n>dog_chr3_1_3_+\nTTA\n"
)
ROWS = [{"human": "ACgtN", "mouse": "A-GTR"}, {"human": "TTT", "dog": "TTA"}]


@however_saved
@pytest.mark.parametrize("text", [PHYFOO, MOTEVO], ids=["phyfoo", "motevo"])
def test_alignments_however_saved(tmp_path, save, text):
    species, _, rows = contents(read_alignments(written(tmp_path / "in", save(text.encode()))))
    assert (species, rows) == (("human", "dog", "mouse"), ROWS)


@pytest.mark.parametrize(
    "header", ["gene=a b;species=c", "Species = c ; GENE = a b ;", "gene=a b species=c x=1"]
)
def test_headers_as_typed(tmp_path, header):
    alignments = read_alignments(written(tmp_path / "in.fa", f">{header}\nacgu xA\n"))
    assert (alignments.regions[0].name, alignments.rows(0)) == ("a b", {"c": "acgtnA"})


def test_motevo_coordinates_count_from_what_the_length_says(tmp_path):
    path = written(tmp_path / "in", MOTEVO + ">>human_chr3_1_99_+\nAAAA\n")
    assert [region.locus for region in read_alignments(path).regions] == [
        Locus("chr1", 10, 15), Locus("chr2_KI270.1", 20, 23, "-"), None,
    ]  # fmt: skip
    assert read_alignments(path, reference="mouse").regions[0].locus == Locus("chrUn_x.1", 0, 5)


def test_known_species_may_hold_underscores_in_motevo_headers(tmp_path):
    path = written(tmp_path / "in", ">>Homo_sapiens_1_1_2_+\nAC\n>Mus_spretus\nAG\n")
    alignments = read_alignments(path, known_species=["Mus_spretus", "Homo_sapiens"])
    assert alignments.species == ("Homo_sapiens", "Mus_spretus")
    assert alignments.regions[0].locus == Locus("1", 0, 2)


@however_saved
def test_galaxy_stitched_blocks(tmp_path, save):
    text = ">hg38.chr7(+):20-24\nA--T\n>mm10\nA--C\n\n>hg38.chrUn.1(-):5-7\nGG\n>mm10\nG-\n\n"
    _, regions, rows = contents(read_alignments(written(tmp_path / "in", save(text.encode()))))
    assert [r.locus for r in regions] == [Locus("chr7", 20, 24), Locus("chrUn.1", 5, 7, "-")]
    assert rows == [{"hg38": "ANNT", "mm10": "A--C"}, {"hg38": "GG", "mm10": "G-"}]


@pytest.mark.parametrize("tail", ["|{0}_{1}", "|block_index={1}|species={0}|{0}_{1}_0"])
def test_galaxy_blocks_one_by_one(tmp_path, tail):
    records = [("hg38", 0, "A-C"), ("mm_10", 0, "ATG"), ("mm_10", 1, "TT"), ("hg38", 1, "TA")]
    text = "".join(
        f">{name}.chr1(+):{block}-{block + len(row.replace('-', ''))}{tail.format(name, block)}\n"
        f"{row}\n"
        for name, block, row in records
    )
    _, regions, rows = contents(read_alignments(written(tmp_path / "in", text)))
    assert [region.locus for region in regions] == [Locus("chr1", 0, 2), Locus("chr1", 1, 3)]
    assert rows == [{"hg38": "AC", "mm_10": "AG"}, {"hg38": "TA", "mm_10": "TT"}]


GENE_BLOCKS = (
    ">hg38.NM_1.2\nACGTAC\n>D.simulans.NM_1.2\nACGTTC\n>mm10.NM_1.2\nACGAAC\n\n"
    ">hg38.7157\nTTGA\n>mm10.7157\nTTCA\n\n"
)


@however_saved
def test_galaxy_gene_blocks_without_a_gap(tmp_path, save):
    found = read_alignments(written(tmp_path / "in", save(GENE_BLOCKS.encode())))
    assert contents(found)[1:] == (
        (Region("NM_1.2"), Region("7157")),
        [
            {"hg38": "ACGTAC", "D.simulans": "ACGTTC", "mm10": "ACGAAC"},
            {"hg38": "TTGA", "mm10": "TTCA"},
        ],
    )


def test_in_gene_blocks_a_column_of_gaps_is_an_unaligned_base(tmp_path):
    text = GENE_BLOCKS.replace("TTGA", "T--A").replace("TTCA", "T-CA")
    found = read_alignments(written(tmp_path / "in", text))
    assert found.whole_rows(1) == {"hg38": "TN-A", "mm10": "T-CA"}


def test_stitched_blocks_without_the_species_that_has_the_intervals(tmp_path):
    found = read_alignments(written(tmp_path / "in", ">mm10\nACG\n>rn6\nACT\n\n" * 2))
    assert contents(found)[:2] == (("mm10", "rn6"), (Region("region1"), Region("region2")))


def test_one_gene_block_could_be_either(tmp_path):
    path = written(tmp_path / "in", GENE_BLOCKS.partition("\n\n")[0])
    with pytest.raises(PhylomotifError, match=r"end in \.NM_1\.2.*species or regions.*reference="):
        read_alignments(path)
    assert read_alignments(path, reference="mm10").species == ("mm10", "D.simulans", "hg38")


@pytest.mark.parametrize(
    "records",
    [
        {"hg38.a": "ACGTAC", "mm10.a": "CATGCA", "hg38.b": "GGGAAA", "mm10.b": "GTTCCC"},
        {"ENST1.1": "ACGTAC", "ENST2.1": "ACGTAC"},
        {"hg38.a": "ACGTAC", "hg38.b": "ACGTAC"},
        {"hg38.x": "ACGTAC", "mm10.x": "ACGTA", "hg38.y": "ACGTAC", "mm10.y": "ACGTAC"},
        {"ref.rs1": "ACGTAC", "alt.rs1": "ACCTAC", "ref.rs2": "GGTAAT", "alt.rs2": "GGAAAT"},
        {"Wild_type.a": "ACGT", "mut1.a": "ACCT", "Wild_type.b": "GGTA", "mut1.b": "GGAA"},
        {"read1.fwd": "ACGTAC", "read2.fwd": "ACTGAC"},
    ],
    ids=[
        "unrelated",
        "versions",
        "one species",
        "ragged",
        "alleles",
        "mutants",
        "primers",
    ],
)
def test_dotted_names_alone_make_no_alignment(tmp_path, records):
    text = "".join(f">{name}\n{row}\n" for name, row in records.items())
    assert read_alignments(written(tmp_path / "in", text)).regions == tuple(map(Region, records))


def test_alleles_stay_regions_for_a_model_of_plain_fasta(tmp_path):
    path = written(tmp_path / "in", ">reference.rs1\nACGTAC\n>variant.rs1\nACCTAC\n")
    assert len(read_alignments(path, known_species=["reference"])) == 2


@pytest.mark.parametrize(
    ("first", "second", "reference"),
    [
        ("sacCer3", "sacPar1", None),
        ("Homo_sapiens", "Canis_lupus_familiaris", None),
        ("human", "mouse", "human"),
    ],
)
def test_gene_blocks_of_genomes_or_of_a_named_species(tmp_path, first, second, reference):
    text = "".join(f">{first}.{gene}\nACGTAC\n>{second}.{gene}\nACGTTC\n" for gene in "ab")
    found = read_alignments(written(tmp_path / "in", text), reference=reference)
    assert found.species == (first, second)


@pytest.mark.parametrize("mark", [" set=control;", "set=control", "\tSet = Control ;"])
def test_a_saved_control_however_it_is_marked(tmp_path, mark):
    text = f">gene=a;species=x;\nAC\n>gene=b;species=x;{mark}\nGG\n"
    regions, control = read_with_control(written(tmp_path / "in", text))
    assert (regions.regions, control.regions) == ((Region("a"),), (Region("b"),))


def test_reading_fasta_imports_nothing_that_it_does_not_need(tmp_path):
    script = "import sys, phylomotif; phylomotif.read_alignments(sys.argv[1]); print(*sys.modules)"
    words = [sys.executable, "-c", script, written(tmp_path / "in", PHYFOO)]
    loaded = subprocess.run(words, check=True, capture_output=True, text=True).stdout.split()
    heavy = {"numba", "scipy", "requests", "pysam", "pybigtools", "filelock", "platformdirs"}
    assert {*heavy, "numpy.ma", "phylomotif.formats.peaks"}.isdisjoint(loaded)


def test_phast_stars_are_missing_data(tmp_path):
    path = written(tmp_path / "peak.fa", "> human\nAC*T\n> mouse\n**GT\n")
    assert read_alignments(tmp_path).rows(0) == {"human": "ACNT", "mouse": "NNGT"}
    with pytest.raises(PhylomotifError, match="which are aligned"):
        read_alignments(path)


def test_flybase_headers_are_plain(tmp_path):
    text = "".join(f">FBgn{n} type=gene; name=x{n}; species=Dmel; \nAC\n" for n in (1, 2))
    found = read_alignments(written(tmp_path / "in", text))
    assert (found.species, found.regions) == (("reference",), (Region("FBgn1"), Region("FBgn2")))


def test_biomart_records_without_a_sequence_are_reported(tmp_path):
    text = (
        ">a\nSequence unavailable\n>b\nNo UTR is annotated for this transcript\n>c\nAC\n[success]"
    )
    found = read_alignments(written(tmp_path / "in", text))
    assert ([name for name, _ in found.dropped], found.rows(0)) == (["a", "b"], {"reference": "AC"})


def test_a_genome_is_refused_before_it_is_read_to_its_end(tmp_path):
    path = written(tmp_path / "in.fa", ">chr1\n" + ("A" * 10**6 + "\n") * 11 + "not reached")
    with pytest.raises(PhylomotifError, match=r"line 1: .*bases in one region"):
        read_alignments(path)


def test_coordinates_are_not_given_to_another_reference(tmp_path):
    text = "".join(f">gene=g; species={name}; chrom=1; start=0; end=2;\nAC\n" for name in "ab")
    path = written(tmp_path / "in.fa", text)
    assert read_alignments(path).regions == (Region("g", Locus("1", 0, 2)),)
    assert read_alignments(path, reference="b").regions == (Region("g"),)


def test_plain_fasta_is_one_species_whose_names_may_repeat(tmp_path):
    path = written(tmp_path / "in.fa", ">chr1:1-4 x\nACG\n>a\nAC\n>a#2\nA\n>a\nT\n>empty\n")
    alignments = read_alignments(path)
    assert alignments.species == ("reference",)
    assert alignments.regions == tuple(map(Region, ["chr1:1-4", "a", "a#2", "a#3"]))
    assert [dropped.name for dropped in alignments.dropped] == ["empty"]
    assert read_alignments(path, reference="hg38").species == ("hg38",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PHYFOO.replace("TTA", "TTAA"), "line 6: the rows of two differ.*remove all gaps"),
        ("", "no sequences"),
        (">p\nACG\nMEEPQ\n", "line 3: .*'E'.*protein"),
        (">p\nAC.G\n", "line 2: .*gap.*match"),
        (">p\nACé\n", "line 2: .*not DNA"),
        ("chr1\t1\t9\n", "line 1: this is not FASTA.*peaks="),
        ("##maf version=1\na\n", "maf="),
        (PHYFOO + PHYFOO, "line 10: one has two rows for human"),
        (PHYFOO + ">three\nA\n", "line 10: the header names no gene"),
        (">x\nA\n" + PHYFOO, "line 3: .*one style"),
        (">human\nAC-\n>mouse\nACG\n", "line 1: .*which are aligned"),
        (">gene=a; species=b; strength=x;\nA\n", "line 1: strength=x is not a number"),
        (">a\n", "no region is left"),
        (PHYFOO.encode("utf-16"), "not UTF-8"),
        (gzip.compress(PHYFOO.encode(), mtime=0)[:-6], "cut short"),
    ],
)
def test_bad_input_gets_file_line_and_cause(tmp_path, content, message):
    with pytest.raises(PhylomotifError, match=rf"bad\.fa.*{message}"):
        read_alignments(written(tmp_path / "bad.fa", content))


def test_too_many_species_are_refused_unless_some_are_chosen(tmp_path):
    text = "".join(f">gene=g; species=s{n};\nA\n" for n in range(limits.SPECIES.most + 1))
    path = written(tmp_path / "in.fa", text)
    with pytest.raises(PhylomotifError, match="limit of 1,000 species"):
        read_alignments(path)
    assert read_alignments(path, species=["s7"]).species == ("s0", "s7")


names = st.text(st.characters(codec="utf-8") | st.sampled_from(list(";= %>\n")), min_size=1)


@given(
    names,
    names,
    st.none() | st.builds(Locus, names, st.just(7), st.just(10), st.sampled_from("+-")),
    st.none() | st.integers(0, 2),
    st.none() | st.floats(allow_nan=False, allow_infinity=False),
)
def test_all_that_is_written_is_read(tmp_path_factory, name, species, locus, summit, strength):
    rows = {species: b"AcN", species + "2": b"A-T"}
    before = Alignments.from_rows([(Region(name, locus, summit, strength), rows)], species)
    stream = io.StringIO()
    write_fasta(before, stream)
    path = written(tmp_path_factory.mktemp("fasta") / "out.fa", stream.getvalue())
    assert contents(read_alignments(path)) == contents(before)


@given(
    st.lists(st.sampled_from([">", ">>", "gene=a;", "species=b;", "h_c_1_2_+", "AC", "-", "\n"]))
)
def test_any_text_gives_alignments_or_a_message(tmp_path_factory, words):
    try:
        alignments = read_alignments(written(tmp_path_factory.mktemp("f") / "in", "".join(words)))
    except PhylomotifError:
        return
    assert alignments.lengths.min() > 0


@however_saved
def test_a_folder_of_fasta_and_clustal(tmp_path, save):
    clustal = "CLUSTAL W (1.83)\n\ndog    TT 2\nhuman  TT 2\n       **\n\ndog    A\nhuman  T\n"
    written(tmp_path / "peak10.aln", save(clustal.encode()))
    written(tmp_path / "peak2.best.fas", save(b">human x\nAC-gtN\n>_R_mouse\nA-TGTR\n"))
    written(tmp_path / "notes.txt", "aligned on Monday")
    written(tmp_path / ".DS_Store", b"\0\xff")
    alignments = read_alignments(tmp_path, reference="human")
    assert contents(alignments)[1:] == ((Region("peak2.best"), Region("peak10")), ROWS)
    assert [dropped.name for dropped in alignments.dropped] == ["notes.txt"]
    with pytest.raises(PhylomotifError, match=r"same species \(human, dog\).*reference="):
        read_alignments(tmp_path)


def test_a_folder_names_its_faulty_file(tmp_path):
    written(tmp_path / "a.fa", ">human\nA-G\n>mouse\nAC\n")
    with pytest.raises(PhylomotifError, match=r"a\.fa: the rows of a differ"):
        read_alignments(tmp_path)


def test_data_in_memory():
    rows = {"human": "AC-gtN", "mouse": "A-TGTR"}
    old_style = Align.MultipleSeqAlignment(SeqRecord(Seq(row), id=n) for n, row in rows.items())
    for data in ({"r": rows}, [rows], old_style, [old_style], {"r": old_style.alignment}):
        assert read_alignments(data).rows(0) == ROWS[0]
    for data in ({"r": "ACG"}, [b"ACG"], [SeqRecord(Seq("ACG"), id="r")]):
        assert read_alignments(data).rows(0) == {"reference": "ACG"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"r": {"a": "A-C", "b": "A"}}, "rows of r differ"),
        ({"r": "MEEP"}, "in r, .*protein"),
        ({"r": {"a": 3}}, "not a sequence"),
        ({"human": "AC-", "mouse": "ACG"}, "which are aligned"),
        ({}, "no sequences"),
    ],
)
def test_data_in_memory_is_checked_like_a_file(data, message):
    with pytest.raises(PhylomotifError, match=message):
        read_alignments(data)
