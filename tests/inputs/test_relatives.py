"""Orthologs from plain genomes. Each case is built base by base, so its right place is known."""

import gzip

import numpy as np
import pytest
from genome_files import write_twobit
from saved import contents, however_saved, written

import phylomotif as pm
from phylomotif import limits
from phylomotif.alignment import Locus
from phylomotif.alphabet import decode, reverse_complement
from phylomotif.errors import PhylomotifError
from phylomotif.inputs.reading import read_with_control
from phylomotif.inputs.relatives import chains, relatives
from phylomotif.inputs.relatives.account import relative_rows
from phylomotif.inputs.relatives.assembly import Assembly
from phylomotif.inputs.relatives.placing import Query, place
from phylomotif.inputs.summary import summary_lines
from phylomotif.simulation import genomes


def dna(size, seed):
    return text(genomes.random_codes(size, np.random.default_rng(seed)))


def text(codes):
    return decode(codes).tobytes().decode()


def changed(letters, distance=0.15, seed=0):
    codes = np.array(["ACGT".index(letter) for letter in letters], np.uint8)
    return text(genomes.substituted(codes, distance, np.random.default_rng([seed, len(letters)])))


def fasta(path, *sequences):
    return written(path, "".join(f">c{n}\n{letters}\n" for n, letters in enumerate(sequences)))


LEFT, REGION, RIGHT, OTHER = dna(3000, 1), dna(200, 2), dna(3001, 3), dna(6000, 4)
WHOLE = LEFT + REGION + RIGHT
AT = Locus("c0", 3000, 3200)


@pytest.fixture
def placed(tmp_path):
    def run(*contigs, reference=(WHOLE,), locus=AT, is_promoter=False):
        ours = Assembly(fasta(tmp_path / "a.fa", *reference))
        theirs = Assembly(fasta(tmp_path / "b.fa", *contigs))
        return place([Query(locus, is_promoter)], ours, theirs)[0]

    return run


def test_a_region_is_found_on_either_strand_of_any_contig(placed):
    assert placed(OTHER, "ACGTA" + changed(WHOLE)) == ("c1", 3005, 3205, "+")
    turned = reverse_complement(changed(WHOLE))
    assert placed(turned, OTHER) == ("c0", 3001, 3201, "-")
    assert placed(turned, locus=AT._replace(strand="-")) == ("c0", 3001, 3201, "+")


def test_a_region_that_has_changed_past_recognition_is_placed_by_its_surroundings(placed):
    assert placed(changed(LEFT) + dna(200, 9) + changed(RIGHT)) == AT


def test_a_region_that_is_deleted_or_replaced_or_in_a_stranger_is_missing(placed):
    assert placed(changed(LEFT + RIGHT)) is None
    assert placed(changed(LEFT) + OTHER + changed(RIGHT)) is None
    assert placed(changed(LEFT) + OTHER) is None
    assert placed(OTHER) is None


def test_a_contig_that_ends_in_the_region_gives_its_part(placed):
    whole = changed(WHOLE)
    assert placed(whole[:3150], OTHER) == ("c0", 3000, 3150, "+")
    assert placed(OTHER, whole[3050:]) == ("c1", 0, 150, "+")
    assert placed(whole[:3150], whole[3150:]) == ("c0", 3000, 3150, "+")


def test_a_region_at_the_start_of_the_reference_is_found(placed):
    assert placed(OTHER + changed(WHOLE), locus=Locus("c0", 0, 100)) == ("c0", 6000, 6100, "+")


def test_a_promoter_over_the_origin_of_a_circle_is_found_whole(tmp_path):
    rows = "c0\t.\tregion\t1\t6201\t.\t+\t.\tID=c0;Is_circular=true\n"
    rows += "c0\t.\tgene\t51\t900\t.\t+\t.\tID=first\n"
    found = pm.read_alignments(
        genes=["first"],
        upstream=200,
        annotation=written(tmp_path / "a.gff3", rows),
        genome=fasta(tmp_path / "a.fa", WHOLE[3150:] + WHOLE[:3150]),
        relatives=fasta(tmp_path / "b.fa", changed(WHOLE)),
    )
    assert found.ortholog_loci["b"] == {("c0", 6051, 6251, "+"): AT}


def test_a_small_inversion_is_read_on_its_own_strand(placed):
    inner = LEFT[-100:] + REGION + RIGHT[:100]
    relative = changed(LEFT[:-100] + reverse_complement(inner) + RIGHT[100:])
    assert placed(relative) == AT._replace(strand="-")


def test_a_transposon_in_the_region_is_not_taken_with_it(placed):
    found = placed(changed(LEFT + REGION[:150] + OTHER[:2000] + REGION[150:] + RIGHT))
    assert found.start == 3000
    assert 3150 <= found.end <= 3500


def test_the_copy_with_the_surroundings_is_the_ortholog_though_another_is_more_alike(placed):
    copy = OTHER[:3000] + WHOLE[2500:3700] + OTHER[3000:]
    assert placed(copy, changed(WHOLE)) == AT._replace(chrom="c1")


def test_of_two_whole_copies_in_the_relative_neither_is_taken(placed):
    assert placed(changed(WHOLE, 0.15, 1), changed(WHOLE, 0.18, 2)) is None


def test_a_paralog_does_not_stand_in_for_an_ortholog_that_is_lost(placed):
    paralog = changed(WHOLE, 0.25)
    assert placed(changed(paralog, 0.03), reference=(WHOLE, paralog)) is None
    other = AT._replace(chrom="c1")
    assert placed(changed(paralog, 0.03), reference=(WHOLE, paralog), locus=other) == AT


def test_a_repeat_that_the_relative_has_elsewhere_is_no_ortholog(placed):
    repeat = WHOLE[2700:3500]
    elsewhere = OTHER[:3000] + repeat + OTHER[3000:]
    assert placed(changed(WHOLE[:2700] + WHOLE[3500:]), elsewhere) is None


def test_at_a_rearrangement_a_promoter_follows_its_gene_and_a_peak_its_bases(placed):
    upstream, gene = WHOLE[:3170], WHOLE[3170:3900]
    contigs = changed(upstream) + OTHER[:3000], OTHER[3000:] + changed(gene)
    assert placed(*contigs, is_promoter=True) == ("c1", 2830, 3030, "+")
    assert placed(*contigs)[:2] == ("c0", 3000)
    of_the_other_gene = placed(*contigs, locus=AT._replace(strand="-"), is_promoter=True)
    assert of_the_other_gene == AT._replace(strand="-")


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("pair"), np.random.default_rng(5)
    ours, theirs = genomes.related_pair(1_000_000, 0.2, genomes.repeat_families(10, random), random)
    contigs = genomes.in_contigs(theirs, 50, random)
    fasta(folder / "a.fa", text(ours.codes))
    fasta(folder / "b.fa", *(text(contig.codes) for contig in contigs))
    queries = [Query(Locus("c0", at, at + 150), False) for at in range(0, 900_000, 1500)]
    found = place(queries, Assembly(folder / "a.fa"), Assembly(folder / "b.fa"))
    return folder, ours, contigs, queries, found


def test_few_places_are_wrong_among_duplications_inversions_deletions_and_repeats(pair):
    _, ours, contigs, queries, found = pair
    is_right = []
    for (locus, *_), own in zip(queries, found, strict=True):
        if own:
            part = contigs[int(own.chrom[1:])].part(own.start, own.end)
            origins = (part.turned() if own.strand == "-" else part).origins
            is_right.append(np.intersect1d(origins, ours.origins[locus.start : locus.end]).any())
    assert len(is_right) > 0.6 * len(queries)
    assert np.mean(is_right) >= 0.98


def test_a_place_does_not_depend_on_the_other_regions_or_the_batches(pair, monkeypatch):
    folder, _, _, queries, found = pair
    monkeypatch.setattr(chains, "_INDEXED_BASES", 100_000)
    monkeypatch.setattr(chains, "_SPELLED_BASES", 1001)
    assert place(queries[::-7], Assembly(folder / "a.fa"), Assembly(folder / "b.fa")) == found[::-7]


def test_minimap2_agrees_on_real_genomes(shared):
    mappy = pytest.importorskip("mappy", reason="it has no wheels, so it is not installed")
    folder = shared / "data/enterobacteria/genomes"
    ours, theirs = Assembly(folder / "Ecoli.fa.gz"), Assembly(folder / "Salmonella.fa.gz")
    loci = [Locus("K-12-MG1655", at, at + 300) for at in range(5_000, 4_600_000, 20_000)]
    aligner = mappy.Aligner(str(folder / "Salmonella.fa.gz"), k=11, w=3)
    agrees = []
    for locus, own in zip(loci, place([Query(x, False) for x in loci], ours, theirs), strict=True):
        hits = [hit for hit in aligner.map(text(ours.cut(locus))) if hit.mapq >= 30]
        if hits and (hit := hits[0]):
            is_there = own and own.chrom == hit.ctg and own.start < hit.r_en and hit.r_st < own.end
            agrees.append(bool(is_there) and own.strand == "+-"[hit.strand < 0])
    assert len(agrees) > 50
    assert np.mean(agrees) > 0.95


@pytest.fixture
def given(tmp_path):
    """A reference, a peak, and a folder with a near relative, a fair one and a stranger."""
    (tmp_path / "others").mkdir()
    fasta(tmp_path / "others/near.fa", changed(WHOLE + OTHER, 0.01))
    fasta(tmp_path / "others/S.fair.fna", OTHER, reverse_complement(changed(WHOLE)))
    fasta(tmp_path / "others/stranger.fasta", dna(5000, 7))
    return {
        "peaks": written(tmp_path / "peaks.bed", "c0\t3000\t3200\tpeak\n"),
        "genome": fasta(tmp_path / "ours.fa", WHOLE[:3100] + WHOLE[3100:].lower() + OTHER),
        "relatives": tmp_path / "others",
    }


def test_species_are_named_after_their_files_and_rows_are_aligned(given):
    found = pm.read_alignments(**given)
    assert found.species == ("ours", "S.fair", "near")
    assert found.rows(0)["ours"] == REGION[:100] + REGION[100:].lower()
    assert found.whole_rows(0)["S.fair"].replace("-", "") == changed(WHOLE)[3000:3200]
    assert found.known_bases[0, 1] > 190
    assert found.ortholog_loci["S.fair"] == {AT: ("c1", 3001, 3201, "-")}


def test_the_account_says_what_each_relative_gave(given):
    found = pm.read_alignments(**given)
    fair, near, stranger = relative_rows(found)
    assert [row.verdict for row in (fair, near, stranger)] == ["", "too near", "too far"]
    assert (fair.regions, stranger.regions, stranger.identity) == (1, 0, None)
    same = np.mean([a == b for a, b in zip(REGION, changed(WHOLE)[3000:3200], strict=True)])
    assert fair.identity == pytest.approx(same, abs=0.02)
    message = "\n".join(summary_lines(found))
    assert "S.fair: 1 of 1 regions" in message
    assert "nearly every base: near." in message
    assert "can be aligned: stranger." in message


def test_species_are_chosen_and_renamed(given):
    found = pm.read_alignments(**given, reference="R", species=["F"], rename={"S.fair": "F"})
    assert found.species == ("R", "F")
    assert {name for name, _ in found.dropped_species} == {"near", "stranger"}
    assert pm.read_alignments(**given, rename={"ours": "R"}).reference == "R"


def test_a_folder_may_hold_the_reference_and_what_comes_with_a_download(given):
    clean = contents(pm.read_alignments(**given))
    folder = given["relatives"]
    given["genome"] = given["genome"].rename(folder / "ours.fa")
    written(folder / "near.fa.fai", "c0\t12201\t4\t12201\t12202\n")
    written(folder / "near.faa", ">p\nMEEP\n")
    fasta(folder / "near_cds_from_genomic.fna", REGION)
    assert contents(pm.read_alignments(**given)) == clean


def test_each_genome_may_have_a_folder_as_in_a_download_from_ncbi(given):
    clean = contents(pm.read_alignments(**given))
    for number, path in enumerate(sorted(given["relatives"].iterdir())):
        (folder := path.parent / f"ncbi_dataset/data/GCF_{number}.1").mkdir(parents=True)
        path.rename(folder / path.name)
        fasta(folder / "cds_from_genomic.fna", REGION)
        fasta(folder / "rna.fna", REGION)
    written(given["relatives"] / "README.md", "# NCBI Datasets\n")
    assert contents(pm.read_alignments(**given)) == clean


def test_a_row_stays_on_the_strand_that_its_place_names(given):
    relative = changed(LEFT + REGION[:60] + reverse_complement(REGION[60:]) + RIGHT, 0.05)
    given["relatives"] = fasta(given["relatives"] / "b.fa", relative)
    found = pm.read_alignments(**given)
    _, start, end, strand = found.ortholog_loci["b"][AT]
    assert (found.whole_rows(0)["b"].replace("-", ""), strand) == (relative[start:end], "+")


@however_saved
def test_a_relative_is_read_however_it_was_saved(given, save):
    clean, path = contents(pm.read_alignments(**given)), given["relatives"] / "S.fair.fna"
    written(path, save(path.read_bytes()))
    assert contents(pm.read_alignments(**given)) == clean


def test_genomes_may_be_2bit_or_compressed_and_chromosomes_spelled_with_chr(given, tmp_path):
    clean = pm.read_alignments(**given)
    near = gzip.compress((given["relatives"] / "near.fa").read_bytes())
    fair = {"x": OTHER.encode(), "y": reverse_complement(changed(WHOLE)).lower().encode()}
    given["relatives"] = [
        written(tmp_path / "near.fa.gz", near),
        write_twobit(tmp_path / "S.fair.2bit", fair),
    ]
    given["genome"] = write_twobit(
        tmp_path / "ours.2bit", {"chrc0": given["genome"].read_bytes().split()[1]}
    )
    assert contents(pm.read_alignments(**given)) == contents(clean)


def test_the_control_gets_its_orthologs_too(given, tmp_path):
    control = written(tmp_path / "control.bed", "c0\t500\t700\nc0\t9000\t9200\n")
    found = read_with_control(pm.Source(**given), control).control
    assert found.whole_rows(0)["S.fair"].replace("-", "") == changed(WHOLE)[500:700]
    assert found.rows(1)["S.fair"] == OTHER[2799:2999]


def test_a_second_run_neither_searches_nor_aligns_until_a_genome_changes(given, monkeypatch):
    first = pm.read_alignments(**given)
    with monkeypatch.context() as patch:
        for name in ("place", "align_all", "Assembly"):
            patch.delattr(relatives, name)
        second = pm.read_alignments(**given)
    assert second.whole_rows(0) == first.whole_rows(0)
    assert second.ortholog_loci == first.ortholog_loci
    fasta(given["relatives"] / "S.fair.fna", changed(WHOLE))
    assert pm.read_alignments(**given).ortholog_loci["S.fair"] == {AT: AT}


def test_only_new_regions_are_sought(given, monkeypatch):
    pm.read_alignments(**given)
    sought = []
    monkeypatch.setattr(relatives, "place", lambda some, *x: sought.extend(some) or place(some, *x))
    written(given["peaks"], "c0\t500\t700\nc0\t3000\t3200\n")
    found = pm.read_alignments(**given)
    assert {query.locus for query in sought} == {("c0", 500, 700, "+")}
    assert found.whole_rows(1)["S.fair"].replace("-", "") == changed(WHOLE)[3000:3200]


@pytest.mark.parametrize("harm", [lambda data: data[: len(data) // 2], lambda data: b""])
def test_a_damaged_or_unwritable_cache_changes_nothing(given, tmp_path, monkeypatch, harm):
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(tmp_path / "cache"))
    clean = contents(pm.read_alignments(**given))
    files = list((tmp_path / "cache/orthologs").glob("*/*"))
    assert len(files) == 4
    for file in files:
        file.write_bytes(harm(file.read_bytes()))
    assert contents(pm.read_alignments(**given)) == clean
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(given["peaks"]))
    assert contents(pm.read_alignments(**given)) == clean


def test_a_genome_past_the_limit_is_refused_unread(given, monkeypatch):
    with (given["relatives"] / "wheat.fa").open("wb") as file:
        file.write(b">1A\nACGT")
        file.truncate(15_000_000_000)
    monkeypatch.delattr(relatives, "Assembly")
    with pytest.raises(PhylomotifError, match=r"wheat\.fa.*limit of 4,000,000,000 bases"):
        pm.read_alignments(**given)


def test_a_well_compressed_one_is_refused_as_it_is_read(given, monkeypatch):
    written(given["relatives"] / "big.fa.gz", gzip.compress(b">c\n" + b"A" * 200_000))
    monkeypatch.setattr(limits, "SEARCHED_GENOME", limits.SEARCHED_GENOME._replace(most=100_000))
    with pytest.raises(PhylomotifError, match=r"big\.fa\.gz.*limit"):
        pm.read_alignments(**given)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("near.fna", ">c\nACGT\n", {}, "would both be the species near"),
        ("ours.fa", ">c\nACGT\n", {}, "ours names both the reference and the relative"),
        ("x.fa", ">p\nMEEP\n", {}, r"x\.fa.*looks like protein"),
        ("x.fa", ">c\n", {}, r"x\.fa.*holds no bases"),
        ("x.fa", "c0\t1\t2\n", {}, r"x\.fa.*neither FASTA nor 2bit"),
        ("x.txt", "", {"species": ["far"]}, "has no species far"),
        ("x.txt", "", {"relatives": "absent"}, "no such genome or folder"),
        ("x.txt", "", {"genome": None}, "needs"),
    ],
)
def test_bad_input_is_refused_by_its_cause(given, name, content, options, message):
    written(given["relatives"] / name, content)
    with pytest.raises(PhylomotifError, match=message):
        pm.read_alignments(**given | options)
