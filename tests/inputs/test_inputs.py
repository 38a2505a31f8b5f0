import gzip

import numpy as np
import pytest
from saved import contents, written

from phylomotif.alignment import Locus, Region
from phylomotif.alphabet import reverse_complement
from phylomotif.errors import PhylomotifError
from phylomotif.formats import maf
from phylomotif.formats.fasta import write_fasta
from phylomotif.inputs.controls import default_quota, overlapping, traits
from phylomotif.inputs.reading import (
    Source,
    read_alignments,
    read_datasets,
    read_with_control,
)
from phylomotif.inputs.summary import summary_lines

DATA = {
    "full": {"human": "ACGT", "mouse": "ACGT", "dog": "AC--", "ghost": "NN--"},
    "thin": {"human": "ACGT", "mouse": "A---"},
    "lost": {"mouse": "ACGT"},
}


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    """One chromosome of 1 kb blocks, which differ in GC, in repeats and in having a dog."""
    rng, blocks = np.random.default_rng(0), []
    for number in range(200):
        gc = 0.7 if number % 5 == 0 else 0.3
        bases = "".join(rng.choice(list("ACGT"), 1000, p=np.array([1 - gc, gc, gc, 1 - gc]) / 2))
        bases = bases.lower() if number % 2 else bases
        names = ["ref", "mouse", "dog"][: 3 if number % 3 == 0 else 2]
        blocks += ["a\n", *(f"s {n}.chr1 {number * 1000} 1000 + 200000 {bases}\n" for n in names)]
    return written(tmp_path_factory.mktemp("genome") / "genome.maf", "".join(blocks))


@pytest.fixture
def source(genome, tmp_path):
    def make(intervals, name="peaks.bed", **options):
        text = "".join("chr1 " + " ".join(map(str, fields)) + "\n" for fields in intervals)
        return Source(peaks=written(tmp_path / name, text), maf=genome, reference="ref", **options)

    return make


def test_the_summary_accounts_for_every_region_and_species():
    assert summary_lines(read_alignments(DATA, min_coverage=0.5)) == [
        "Regions: 1 of 3 used.",
        "  1 dropped: no sequence for the reference human",
        "  1 dropped: coverage below 0.5",
        "Species: 3 used, with their coverage: human (reference, 100%), dog (50%), mouse (100%).",
        "  1 dropped, no bases in these regions: ghost",
    ]


@pytest.mark.parametrize(
    ("options", "species"),
    [
        ({"species": ["dog"]}, ("human", "dog")),
        ({"best_species": 2}, ("human", "mouse")),
        ({"reference": "mouse"}, ("mouse", "dog", "human")),
        ({"known_species": ["mouse", "cat", "human"]}, ("human", "mouse", "dog")),
        ({"rename": {"dog": "wolf"}, "species": ["wolf"]}, ("human", "wolf")),
        ({"rename": {"dog": "wolf"}, "reference": "dog"}, ("wolf", "human", "mouse")),
    ],
)
def test_choosing_species(options, species):
    alignments = read_alignments(DATA, **options)
    assert alignments.species == species
    assert len(species) + len(alignments.dropped_species) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"species": ["Dog"]}, r"no species Dog \(it has dog, ghost, human, mouse\).*species="),
        ({"reference": "cat"}, "no species cat.*reference="),
        ({"rename": {"cat": "dog"}}, "no species cat.*rename="),
        ({"rename": {"mouse": "dog"}}, "both"),
        ({"window": 10}, "only to peaks="),
        ({"top": 1.5}, "top= cannot"),
        ({"min_coverage": 1}, "no region is left.*coverage below 1"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    with pytest.raises(PhylomotifError, match=message):
        read_alignments(DATA, **options)


def test_renaming_in_a_maf(source):
    peaks = source([(10, 20)], rename={"ref": "human", "dog": "wolf"})
    assert read_alignments(peaks).species == ("human", "mouse", "wolf")
    with pytest.raises(PhylomotifError, match="dog and mouse would both"):
        read_alignments(source([(10, 20)], rename={"dog": "mouse"}))


@pytest.mark.parametrize("top", [2, 0.4])
def test_the_top_peaks_do_not_depend_on_file_order(source, top):
    peaks = [(n * 1000, n * 1000 + 9, f"p{n}", score) for n, score in enumerate([1, 5, 9, 5, 2], 1)]
    for order in (peaks, peaks[::-1]):
        found = read_alignments(source(order, top=top))
        assert {region.name for region in found.regions} == {"p2", "p3"}
        assert [reason for _, reason in found.dropped] == [
            "not among the 2 strongest by column 5"
        ] * 3


def test_without_scores_the_top_peaks_are_the_first_and_that_is_said(source):
    found = read_alignments(source([(900, 910), (500, 510)], top=1))
    assert found.regions[0].name == "chr1:900-910"
    assert "no scores" in found.dropped[0].reason


@pytest.mark.parametrize(
    ("window", "wanted"),
    [
        (None, [(1000, 2000, None), (2925, 3075, 75)]),
        (0, [(1000, 2000, None), (3000, 3001, 0)]),
        (20, [(1490, 1510, 10), (2990, 3010, 10)]),
    ],
)
def test_only_a_summit_gets_a_window_by_default(source, window, wanted):
    found = read_alignments(source([(1000, 2000), (3000, 3001)], window=window))
    assert [(*region.locus[1:3], region.summit) for region in found.regions] == wanted


def test_the_minus_strand_is_turned_round_and_saved_so(source, tmp_path):
    peaks = [(900, 1100, "p", 0, strand, 1, 1, 1, at) for strand in "+-" for at in (30, -1)]
    found = read_alignments(source(peaks))
    for plus, minus in ((0, 2), (1, 3)):
        assert found.rows(minus) == {k: reverse_complement(v) for k, v in found.rows(plus).items()}
    assert [region.summit for region in found.regions] == [75, None, 74, None]
    assert found.locate(2, 74, 75, "+") == ("chr1", 930, 931, "-")
    with (tmp_path / "saved.fa").open("w") as stream:
        write_fasta(found, stream)
    assert contents(read_alignments(tmp_path / "saved.fa")) == contents(found)


def test_mt_is_chrm(tmp_path):
    genome = written(tmp_path / "m.maf", "a\ns ref.chrM 0 4 + 4 ACGT\n")
    peaks = written(tmp_path / "m.bed", "MT 1 3\n")
    assert read_alignments(peaks=peaks, maf=genome, reference="ref").rows(0) == {"ref": "CG"}


def test_no_peak_is_its_own_control(source):
    every = source([(100, 200, "a"), (190, 300, "near"), (300, 400, "b")], "all.bed").peaks
    control = read_with_control(source([(100, 200)]), every).control
    assert [region.name for region in control.regions] == ["b"]
    assert dict(control.dropped) == dict.fromkeys(["a", "near"], "overlaps the input")
    control = read_with_control(["ACGT"], {"same": "acgt", "other": "ACGA"}).control
    assert dict(control.dropped) == {"same": "also in the input"}


def test_controls_between_peaks_avoid_weak_peaks_too(source):
    peaks = [(1000, 1200, "a", 9), (4200, 4400, "weak", 1), (5000, 5200, "b", 9)]
    control = read_with_control(source(peaks, top=2), "between").control
    assert [region.locus[1:3] for region in control.regions] == [(1950, 2450), (2950, 3450)]


def test_matched_controls_resemble_the_peaks_and_avoid_them(source):
    intervals = [(n * 1000 + 400, n * 1000 + 550) for n in range(0, 200, 15)]  # GC-rich, with dog
    peaks, control = read_with_control(source(intervals), "matched")
    assert (len(control), control.species) == (len(peaks), peaks.species)
    np.testing.assert_allclose(traits(control).mean(0), traits(peaks).mean(0), atol=0.04)
    taken = sorted(region.locus[1:3] for region in (*peaks.regions, *control.regions))
    assert (np.diff(np.ravel(taken)) >= 0).all()
    assert read_with_control(source(intervals[::-1]), "matched").control.regions == control.regions
    assert read_with_control(source(intervals), "matched", seed=2)[1].regions != control.regions


def test_a_few_peaks_get_many_matched_controls_by_default(source):
    peaks = source([(start, start + 50) for start in range(1000, 5000, 1000)])
    regions, control = read_with_control(peaks)
    assert len(control) >= 5 * len(regions)
    assert not len(overlapping(control.regions, regions.regions))
    assert read_with_control(peaks, "none").control is None


@pytest.mark.parametrize(
    ("count", "is_remote", "quota"),
    [(20, False, (400, 2000)), (500, False, (1000, 5000)), (50_000, False, (50_000, 150_000)),
     (20, True, (33, 50)), (600, True, (400, 600)), (50_000, True, (1600, 2400))],
)  # fmt: skip
def test_the_default_control_is_bounded(count, is_remote, quota):
    regions = [Region("", Locus("chr1", 200 * n, 200 * n + 150)) for n in range(count)]
    assert default_quota(regions, is_remote) == quota


def test_one_pass_serves_several_peak_files_and_their_control(source, monkeypatch):
    sources = [source([(100, 200)], "a.bed"), source([(1100, 1200), (150, 160)], "b.bed")]
    control = source([(4100, 4200)], "control.bed")
    alone = [contents(read_alignments(one)) for one in sources]
    opened, open_bytes = [], maf.open_bytes
    monkeypatch.setattr(maf, "open_bytes", lambda path: opened.append(path) or open_bytes(path))
    datasets = read_datasets(sources, control.peaks)
    assert len(opened) == 1
    assert [contents(dataset.alignments) for dataset in datasets] == alone
    assert contents(datasets[0].control)[:2] == (alone[0][0], read_alignments(control).regions)


def test_a_control_file_gets_the_inputs_species(tmp_path):
    text = ">gene=c; species=cat;\nAA\n>gene=c; species=human;\nAC\n"
    alignments, control = read_with_control(DATA, written(tmp_path / "control.fa", text))
    assert control.species == alignments.species
    assert control.rows(0) == {"human": "AC"}
    assert control.dropped_species == (("cat", "not in the input"),)
    with pytest.raises(PhylomotifError, match="peaks= with maf="):
        read_with_control(DATA, "matched")


def test_a_hard_masked_control_region_is_no_evidence():
    control = read_with_control(["ACGT"], {"masked": "NNNN", "clear": "ACGA"}).control
    assert [region.name for region in control.regions] == ["clear"]
    assert dict(control.dropped) == {"masked": "no known base in the reference"}
    with pytest.raises(PhylomotifError, match="no control region is left"):
        read_with_control(["ACGT"], ["NNNN"])


def test_a_control_of_other_species_is_named_as_the_cause():
    with pytest.raises(PhylomotifError, match=r"the control has no rows .* a \(it has b\)"):
        read_with_control({"r": {"a": "ACGT"}}, {"r": {"b": "ACGT"}})


def test_control_peaks_without_a_maf_are_refused_by_name(tmp_path):
    (tmp_path / "control.bed").write_text("chr1\t0\t100\n")
    with pytest.raises(PhylomotifError, match=r"control\.bed: control peaks are cut from a genome"):
        read_with_control({"peak": "ACGT"}, tmp_path / "control.bed")


@pytest.mark.parametrize("suffix", ["gz", "bgz"])
def test_the_suffix_of_a_compressed_file_is_no_part_of_a_name(tmp_path, suffix):
    for species in ("human", "mouse"):
        (tmp_path / f"{species}.fa.{suffix}").write_bytes(gzip.compress(b">a\nACGT\n>b\nGGCA\n"))
    assert read_alignments(tmp_path, reference="human").species == ("human", "mouse")
    (control := tmp_path / f"control.bed.{suffix}").write_bytes(gzip.compress(b"chr1\t0\t100\n"))
    with pytest.raises(PhylomotifError, match="control peaks are cut from a genome"):
        read_with_control({"peak": "ACGT"}, control)


def test_the_order_of_real_peaks_does_not_change_their_control(shared, tmp_path):
    names = read_alignments(shared / "data/yeast/alignments/Rap1.fa.gz").regions
    lines = ["\t".join(region.name.split("_")) + "\n" for region in names]
    controls = []
    for order in (lines, lines[::-1]):
        peaks = written(tmp_path / "peaks.bed", "".join(order))
        source = Source(peaks=peaks, genome=shared / "data/yeast/sacCer3.fa.gz")
        controls.append(read_with_control(source).control.regions)
    assert controls[0] == controls[1]
