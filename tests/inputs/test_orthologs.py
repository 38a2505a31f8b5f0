"""Unaligned orthologs, simulated so that each base's ancestor is known."""

import numpy as np
import pytest
from saved import however_saved, written

from phylomotif.alphabet import reverse_complement
from phylomotif.errors import PhylomotifError
from phylomotif.inputs.reading import read_alignments, read_with_control
from phylomotif.inputs.summary import summary_lines


def dna(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def evolved(rng, parent, changes=0.12, indels=0.015):
    """A descendant, and for each of its bases the parent's, or -1."""
    bases, at = [], 0
    while at < len(parent):
        if rng.random() < indels / 2:
            bases += [(base, -1) for base in dna(rng, rng.geometric(0.3))]
        bases.append((dna(rng, 1) if rng.random() < changes * 4 / 3 else parent[at], at))
        at += 1 + (rng.geometric(0.3) if rng.random() < indels / 2 else 0)
    return "".join(base for base, _ in bases), np.array([origin for _, origin in bases])


def orthologs(seed=1, genes=6, length=200, **rates):
    rng, regions = np.random.default_rng(seed), {}
    for number in range(genes):
        human = dna(rng, length)
        others = {name: evolved(rng, human, **rates)[0] for name in ("cow", "dog")}
        regions[f"gene{number}"] = {"human": human, **others}
    return regions


def whole(alignments):
    return {one.name: alignments.whole_rows(at) for at, one in enumerate(alignments.regions)}


def bare(alignments):
    return {
        name: {species: row.replace("-", "") for species, row in rows.items()}
        for name, rows in whole(alignments).items()
    }


def partners(rows, one, other):
    """For each base of `other`, the base of `one` in its column, or -1."""
    has_one, has_other = (np.array(list(rows[name])) != "-" for name in (one, other))
    return np.where(has_one, np.cumsum(has_one) - 1, -1)[has_other]


@pytest.mark.parametrize("length", [300, 3_000, 30_000])
def test_homologous_bases_share_a_column(length):
    rng = np.random.default_rng(length)
    human = dna(rng, length)
    dog, origins = evolved(rng, human)
    found = partners(read_alignments([{"h": human, "d": dog}]).whole_rows(0), "h", "d")
    assert np.mean(found == origins) > 0.95


def test_a_long_insertion_in_a_long_region():
    rng = np.random.default_rng(1)
    left, middle, right = (dna(rng, 2_000) for _ in range(3))
    for rows in (
        {"h": left + right, "d": left + middle + right},
        {"h": left + middle + right, "d": left + right},
    ):
        assert (
            3_990 < (partners(read_alignments([rows]).whole_rows(0), "h", "d") >= 0).sum() <= 4_000
        )


def test_unrelated_bases_do_not():
    rng = np.random.default_rng(1)
    regions = {
        f"g{n}": {name: dna(rng, 200 + at) for at, name in enumerate("hdc")} for n in range(50)
    }
    alignments = read_alignments(regions)
    assert bare(alignments) == regions
    assert alignments.known_bases[:, 1:].mean() / 200 < 0.02


def test_what_the_reference_lacks_is_aligned_among_the_others():
    rng = np.random.default_rng(1)
    left, middle, right = (dna(rng, 80) for _ in range(3))
    rat = left + middle + right
    mouse, origins = evolved(rng, rat)
    rows = read_alignments([{"human": left + right, "rat": rat, "mouse": mouse}]).whole_rows(0)
    assert np.mean(partners(rows, "rat", "mouse") == origins) > 0.95
    assert (partners(rows, "human", "rat")[85:155] < 0).all()


def test_what_the_nearest_row_lacks_is_aligned_with_the_reference():
    rng = np.random.default_rng(1)
    left, middle, right, extra = (dna(rng, n) for n in (80, 40, 80, 150))
    rows = {
        "h": left + middle + right + extra[:60],
        "a": left + right + extra,  # nearest to both of the others
        "b": left + evolved(rng, middle, 0.2, indels=0)[0] + right + extra,
    }
    found = partners(read_alignments([rows]).whole_rows(0), "h", "b")
    assert found[:200].tolist() == list(range(200))


def test_no_base_is_lost_and_no_order_matters():
    regions = orthologs()
    regions["gene0"]["cow"] = regions["gene0"]["cow"].lower() + "NNRY"
    alignments = read_alignments(regions)
    assert bare(alignments) == regions
    backwards = {name: dict(reversed(regions[name].items())) for name in reversed(regions)}
    assert whole(read_alignments(backwards, reference="human")) == whole(alignments)
    assert "were not aligned" in summary_lines(alignments)[1]


def test_a_row_on_the_opposite_strand_is_turned():
    regions = orthologs()
    expected = whole(read_alignments(regions))
    regions["gene2"]["dog"] = reverse_complement(regions["gene2"]["dog"])
    alignments = read_alignments(regions)
    assert whole(alignments) == expected
    assert "turned round: 1." in summary_lines(alignments)[2]


def test_short_and_distant_rows_are_turned_and_unrelated_ones_are_not():
    regions = orthologs(genes=40, length=70, changes=0.2)
    assert read_alignments(regions).turned_rows == 0
    for rows in regions.values():
        rows["dog"] = reverse_complement(rows["dog"])
    assert read_alignments(regions).turned_rows >= 37
    assert read_alignments(orthologs(genes=40, length=70, changes=0.75)).turned_rows == 0


def test_a_region_without_the_reference_is_kept_as_in_its_control():
    regions, control = orthologs(), orthologs(seed=2, indels=0)
    del regions["gene1"]["human"], control["gene1"]["human"]
    regions["gene1"]["cow"] = control["gene1"]["cow"][::-1]
    dataset = read_with_control(regions, control)
    for alignments in dataset:
        assert (len(alignments), alignments.given_unaligned) == (6, True)
        assert alignments.rows(1)["human"] == "N" * 200
    assert dataset.alignments.rows(1)["cow"] == regions["gene1"]["cow"]
    assert "without human, kept with N for it: 1." in summary_lines(dataset.alignments)[2]
    assert read_alignments(dataset.alignments, top=3).given_unaligned


@pytest.mark.parametrize("changes", [0.01, 0.12, 0.25])
def test_rows_of_one_length_need_not_be_aligned(changes):
    regions = orthologs(genes=20, length=330, changes=changes)
    cut = {name: {s: row[-280:] for s, row in rows.items()} for name, rows in regions.items()}
    assert read_alignments(cut).given_unaligned


@pytest.mark.parametrize("changes", [0.01, 0.3, 0.74])
def test_an_alignment_without_gaps_stays_as_given(changes):
    regions = orthologs(genes=20, changes=changes, indels=0)
    for rows in regions.values():
        rows.update({name: "CA" * 20 + row for name, row in rows.items()})
    alignments = read_alignments(regions)
    assert (whole(alignments), alignments.given_unaligned) == (regions, False)


def test_an_empty_row_is_an_absent_species():
    alignments = read_alignments([{"h": "ACGT", "d": "ACGA"}, {"h": "ACGT", "d": ""}])
    assert (alignments.rows(1), alignments.given_unaligned) == ({"h": "ACGT"}, False)


def fasta(rows):
    return "".join(f">{name} a note\n{row}\n" for name, row in rows.items())


def by_species(regions):
    return {
        species: {name: rows[species] for name, rows in regions.items() if species in rows}
        for species in ("human", "cow", "dog")
    }


@however_saved
def test_one_file_a_species(tmp_path, save):
    regions = orthologs()
    del regions["gene3"]["cow"], regions["gene4"]["dog"]
    expected = whole(read_alignments(regions))
    files = [
        written(tmp_path / f"{species}.fa", save(fasta(rows).encode()))
        for species, rows in by_species(regions).items()
    ]
    for source in (tmp_path, files, list(map(str, files)), by_species(regions)):
        alignments = read_alignments(source)
        assert (whole(alignments), alignments.reference) == (expected, "human")
    assert read_alignments(tmp_path, reference="dog").reference == "dog"


def test_one_file_a_region_is_not_taken_for_species(tmp_path):
    regions = orthologs(genes=2)
    for name, rows in regions.items():
        written(tmp_path / f"{name}.fa", fasta(rows))
    assert bare(read_alignments(tmp_path)) == regions


def test_unrelated_files_need_a_reference_to_say_what_they_are(tmp_path):
    regions = orthologs(changes=0.75, indels=0)
    for species, rows in by_species(regions).items():
        written(tmp_path / f"{species}.fa", fasta(rows))
    with pytest.raises(PhylomotifError, match="whether each file is a species or a region"):
        read_alignments(tmp_path)
    assert bare(read_alignments(tmp_path, reference="human")) == regions
    assert bare(read_alignments(tmp_path, reference="gene0")) == by_species(regions)


def test_orthologs_must_share_their_name(tmp_path):
    written(tmp_path / "human.fa", ">ENSG1\nACGT\n")
    written(tmp_path / "mouse.fa", ">ENSMUSG1\nACGT\n")
    with pytest.raises(PhylomotifError, match="give orthologs one name"):
        read_alignments(tmp_path, reference="human")


def test_the_command_takes_several_files_and_its_output_reads_the_same(tmp_path, run):
    regions = orthologs()
    files = [written(tmp_path / f"{n}.fa", fasta(rows)) for n, rows in by_species(regions).items()]
    result = run("extract", *files, "-o", tmp_path / "out.fasta")
    assert "were not aligned" in result.stderr
    again = read_alignments(tmp_path / "out.fasta")
    assert (whole(again), again.given_unaligned) == (whole(read_alignments(regions)), True)


@pytest.mark.parametrize(
    "spelled", [str.capitalize, "{}(-)".format, "{}::chr2:100-400(+)".format], ids=range(3)
)
def test_orthologs_names_may_differ_in_case_and_in_what_bedtools_adds(tmp_path, spelled):
    texts = {f"GENE{n}": "".join(np.random.default_rng(n).choice(list("ACGT"), 99)) for n in (1, 2)}
    paths = [
        written(tmp_path / f"{species}.fa", "".join(f">{name(g)}\n{t}\n" for g, t in texts.items()))
        for species, name in (("mouse", spelled), ("human", "{}(+)".format))
    ]
    found = read_alignments(paths, reference="human")
    assert [region.name for region in found.regions] == list(texts)
    assert found.rows(1) == dict.fromkeys(["human", "mouse"], texts["GENE2"])


def test_genes_that_differ_only_in_case_stay_two():
    genes = {"Dl": "ACGTT", "dl": "GGCAT"}
    found = read_alignments({"a": genes, "b": genes}, keys="species")
    assert [found.rows(index)["b"] for index in (0, 1)] == ["ACGTT", "GGCAT"]


def test_a_keyword_says_which_way_round_a_dictionary_is():
    given = {"a": {"x": "ACGT", "y": "ACGA"}, "b": {"x": "ACCT", "y": "ACTA"}}
    assert read_alignments(given, keys="regions").species == ("x", "y")
    assert read_alignments(given, keys="species").species == ("a", "b")
    with pytest.raises(PhylomotifError, match="keys is 'genes'"):
        read_alignments(given, keys="genes")
