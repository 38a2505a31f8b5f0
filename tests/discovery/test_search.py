"""Discovery on simulated data, where the answer is known."""

from dataclasses import replace

import numpy as np
import pytest

from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.alphabet import COMPLEMENT_LETTERS
from phylomotif.discovery.discover import discover_motifs
from phylomotif.discovery.labels import is_periodic
from phylomotif.duplicates import copied_columns, overlapped_columns, repeated_columns
from phylomotif.errors import PhylomotifError
from phylomotif.formats.newick import parse_tree
from phylomotif.inputs.reading import read_alignments
from phylomotif.model.matrices import KnownMotif, similarity
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe, simulate

TREE = parse_tree("(((a:0.1,b:0.1):0.1,c:0.2):0.1,d:0.25);")
WORD, OTHER = "TGCCAGTCA", "GATTCCGTAG"


def matrix_of(word):
    rows = {**dict(zip("ACGT", 0.92 * np.eye(4) + 0.02, strict=True)), "N": np.full(4, 0.25)}
    return np.array([rows[letter] for letter in word])


def regions(count, word=None, seed=1, **recipe):
    motif = matrix_of(word or WORD)
    data = simulate(
        Recipe(
            tree=TREE, motif=motif, positives=count, negatives=count, length=120,
            both_strands=True, flank_rates=(0.4, 1, 1.6), seed=seed, **recipe,
        )
    )  # fmt: skip
    return data.positives if word else data.negatives


def pasted(alignments, text, which, at=None, seed=0):
    """The text written over every species of some regions."""
    letters, random = alignments.letters.copy(), np.random.default_rng(seed)
    for region in which:
        stretch = text(random) if callable(text) else text
        start = alignments.offsets[region] + (at or random.integers(120 - len(stretch)))
        letters[:, start : start + len(stretch)] = list(stretch.encode())
    return replace(alignments, letters=letters)


def found(alignments, control=None, **settings):
    return discover_motifs(alignments, Settings(**{"motif_count": 1, **settings}), control=control)


def likeness(result, word, rank=0):
    return similarity(result.model.motifs[rank].matrix, matrix_of(word))[0]


@pytest.mark.parametrize(
    "word", ["CACGTC", WORD, "CGGNNNNNNNNNNNCCG", "TCACNNNNNACG", "TTCAGCACCATGGACAGCGCCTAGATC"]
)
def test_the_motif_is_found_at_its_own_width(word):
    result = found(regions(60, word))
    assert likeness(result, word) > 0.97
    assert abs(result.motifs[0].width - len(word)) <= 1
    assert (result.motifs[0].order, result.motifs[0].flags) == (0, "")
    assert not result.model.motifs[0].is_centred
    assert result.motifs[0].p_value < 1e-6


@pytest.mark.parametrize("model", ["tree", "independent", "reference"])
def test_every_model_searches(model):
    result = found(regions(60, WORD), model=model)
    assert likeness(result, WORD) > 0.97
    assert result.motifs[0].p_value < 1e-6


@pytest.mark.parametrize("options", [{"width": 20}, {"width": 4}, {"restarts": 10, "order": 2}])
def test_a_given_width_order_or_way_to_start_is_used(options):
    result = found(regions(60, WORD), **options)
    assert result.motifs[0].width == options.get("width", len(WORD))
    assert result.motifs[0].order == options.get("order", 0)
    assert likeness(result, WORD) > (0.6 if options.get("width") == 4 else 0.95)


def test_the_example_gives_back_its_dependency_its_sites_and_their_place():
    example = simulate(Recipe(example=True, negatives=1))
    result = found(example.positives)
    assert result.motifs[0].order == 1
    assert result.model.motifs[0].is_centred
    true = {site.region: (site.start + site.end) / 2 for site in example.sites}
    right = [abs(true.get(s.region, -9) - (s.start + s.end) / 2) <= 1 for s in result.sites]
    assert np.mean(right) > 0.95
    assert sum(right) > 0.9 * len(true)


def test_a_motif_in_most_regions_outranks_a_stronger_one_in_few():
    partner = "GATTCCGTAGGCATTACGGATC"
    result = found(pasted(regions(80, "CACGTCA"), partner, range(22)), motif_count=3)
    assert likeness(result, "CACGTCA") > 0.95
    assert likeness(result, partner, 1) > 0.95
    assert result.motifs[1].evidence > result.motifs[0].evidence
    assert result.motifs[2].p_value > 0.05


def test_a_control_demotes_what_it_shares():
    data = pasted(regions(60, OTHER), WORD, range(30))
    assert likeness(found(data), OTHER) > 0.95
    result = found(data, control=regions(60, OTHER, seed=2), motif_count=2)
    assert likeness(result, WORD) > 0.95
    assert result.motifs[0].p_value < 0.05 < result.motifs[1].p_value


def test_a_control_too_short_for_a_site_is_refused():
    with pytest.raises(PhylomotifError, match="no control region is long enough"):
        found(regions(20, WORD), control=read_alignments({"short": {"a": "ACGTA"}}))


def test_a_start_is_refined_and_known_motifs_only_name():
    data = pasted(regions(60, OTHER), WORD, range(25))
    blurred = KnownMotif("M1", "blurred", (matrix_of(WORD) + 0.25) / 2)
    refined = discover_motifs(data, Settings(), starts=[blurred])
    assert [(row.motif, row.consensus, row.flags) for row in refined.motifs] == [
        ("blurred", WORD, "")
    ]
    named = discover_motifs(data, Settings(motif_count=2), known=[blurred])
    assert [row.known[:12] for row in named.motifs] == ["", "blurred (M1)"]
    assert (
        tuple(row._replace(known="") for row in named.motifs) == found(data, motif_count=2).motifs
    )


@pytest.mark.parametrize(
    "stretch",
    [
        lambda random: "AT"[random.integers(2)] * int(random.integers(10, 25)),
        lambda random: ("CA", "TA", "CAG")[random.integers(3)] * int(random.integers(6, 12)),
        lambda random: "".join(random.choice(["CG", "C", "G"], 30)),
        lambda random: "".join(random.choice(list("ACGT"), 30)),
    ],
    ids=["poly-A", "microsatellites", "CpG", "merely conserved"],
)
def test_odd_stretches_in_every_region_do_not_beat_a_motif_in_half(stretch):
    data = pasted(pasted(regions(80), stretch, range(80)), WORD, range(0, 80, 2), seed=1)
    assert likeness(found(data), WORD) > 0.9


@pytest.mark.parametrize("model", ["turnover", "independent"])
def test_background_with_a_bias_to_transitions_has_no_significant_motif(model):
    rows = [found(regions(100, seed=seed, kappa=6), model=model).motifs[0] for seed in range(3)]
    assert min(row.p_value for row in rows) > 0.05


def test_copies_of_a_region_list_their_sites_and_count_once():
    once = regions(20, WORD)
    reverse = replace(once, letters=COMPLEMENT_LETTERS[once.letters[:, ::-1]])
    copies = {
        f"{n}.{i}": data.rows(i) for n, data in enumerate([once, reverse, once]) for i in range(20)
    }
    copies |= {
        f"part{i}": {name: row[i:] + "ACGT" for name, row in once.rows(0).items()} for i in range(9)
    }
    plain, result = found(once), found(read_alignments(copies), motif_count=2)
    assert len(result.alignments.dropped) == 40
    assert result.motifs[0].sites == plain.motifs[0].sites + 9
    assert result.motifs[0].evidence == pytest.approx(plain.motifs[0].evidence, rel=0.2)
    assert result.motifs[1].p_value > 0.05


def test_copied_columns_are_those_of_long_matches():
    random = np.random.default_rng(1)
    first, fresh = ("".join(random.choice(list("ACGT"), 200)) for _ in range(2))
    second = fresh[:20] + "N" + first[31:79] + "N" + fresh[100:120] + "N" + first[100:147] + "N"
    copied = copied_columns(read_alignments({"one": first, "two": second}))
    assert np.flatnonzero(copied).tolist() == list(range(221, 221 + 48))


def test_overlaps_are_found_by_coordinates_on_either_strand():
    loci = [Locus("c", 100, 220), Locus("c", 210, 330, "-"), Locus("d", 100, 220)]
    data = replace(regions(3), regions=tuple(Region("r", locus) for locus in loci))
    assert np.flatnonzero(overlapped_columns(data)).tolist() == list(range(230, 240))


def test_flags():
    periodic = ("AAAAAAAA", "CACACACA", "CAGCAGCAGCAG")
    for word in (*periodic, "GGGGCGGGG", "CACGTG", "TTCTAGAA"):
        assert is_periodic(matrix_of(word)) == (word in periodic)
    assert found(pasted(regions(40), OTHER.lower(), range(40))).motifs[0].flags == "repeat"
    element = np.random.default_rng(0).choice(list("ACGT"), 70)

    def copy(random):
        return "".join(np.where(random.random(70) < 0.15, random.permutation(element), element))

    assert found(pasted(regions(40), copy, range(30))).motifs[0].flags == "repeat"


def test_by_default_the_significant_motifs_are_reported_and_at_least_one():
    words = [WORD, OTHER, "CAGAGTTGG", "AGCCTAACC", "CTTGCGCAT"]
    data = regions(100)
    for number, word in enumerate(words):
        data = pasted(data, word, range(20 * number, 20 * number + 20))
    result = found(data, motif_count=None)
    assert len(result.motifs) == 5
    assert all(max(likeness(result, word, rank) for rank in range(5)) > 0.95 for word in words)
    assert [row.p_value > 0.05 for row in found(regions(30), motif_count=None).motifs] == [True]


def test_several_sites_a_region_are_listed_where_there_are_some():
    twice = pasted(pasted(regions(40), OTHER, range(40), at=10), OTHER, range(20), at=80)
    result = found(twice)
    assert result.model.motifs[0].further_sites > 0.3
    assert len({(site.region, site.start) for site in result.sites}) == len(result.sites) == 60
    assert found(regions(60, WORD)).model.motifs[0].further_sites == 0


def orthologs(random, count, word):
    """Unrelated but for one site, which is somewhere else in each species and has two changes."""

    def sequence():
        site = np.array(list(word))
        site[random.choice(len(word), 2, replace=False)] = random.choice(list("ACGT"), 2)
        flanks = ("".join(random.choice(list("ACGT"), random.integers(50, 250))) for _ in "lr")
        return "".join(site).join(flanks)

    return {f"gene{n}": {name: sequence() for name in "abcdefgh"} for n in range(count)}


def test_sites_that_have_moved_show_a_motif_that_the_reference_alone_does_not():
    genes = orthologs(np.random.default_rng(1), 6, OTHER)
    del genes["gene5"]["a"]
    data = read_alignments(genes)
    result = found(data)
    assert likeness(result, OTHER) > 0.9
    assert result.motifs[0].p_value < 1e-6
    assert result.model.motifs[0].moved_sites > 0
    assert [row.status for row in result.regions] == ["used"] * 6
    assert found(data, model="reference").motifs[0].p_value > 0.05


def test_what_one_gene_conserves_is_no_motif():
    random = np.random.default_rng(1)
    genes = orthologs(random, 1, "".join(random.choice(list("ACGT"), 60)))
    genes |= {f"other{n}": orthologs(random, 1, "AA")["gene0"] for n in range(8)}
    assert found(read_alignments(genes)).motifs[0].p_value > 0.05


def test_a_diffuse_motif_is_found_in_enough_regions():
    matrix = 0.14 + 0.44 * np.eye(4)[[0, 2, 2, 1, 3, 0, 1, 1, 2, 3]]  # 3.6 bits in all
    recipe = Recipe(motif=matrix, positives=600, negatives=1, length=200, site_probability=1.0)
    result = found(simulate(recipe).positives)
    assert similarity(result.model.motifs[0].matrix, matrix)[0] > 0.9
    assert result.motifs[0].p_value < 1e-6


def test_what_the_background_lacks_is_no_diffuse_motif():
    assert found(regions(400, kappa=6)).motifs[0].p_value > 0.05


def test_what_the_control_lacks_is_found_under_a_motif_that_both_share():
    data = pasted(regions(300, WORD), OTHER, range(30))
    result = discover_motifs(data, Settings(), control=regions(300, WORD, seed=2))
    (row,) = result.motifs
    assert likeness(result, OTHER) > 0.9
    assert row.is_significant
    assert row.region_share == pytest.approx(0.1, abs=0.03)
    assert row.fold == pytest.approx(row.region_share / max(row.control_share, 1 / 300))
    assert row.fold > 5


def test_a_motif_that_the_control_has_as_often_is_weak():
    result = discover_motifs(regions(150, WORD), Settings(), control=regions(150, WORD, seed=2))
    assert [row.flags.split(",")[0] for row in result.motifs] == ["weak"]


@pytest.mark.parametrize("seed", range(3))
def test_the_best_guess_in_noise_is_marked_and_has_letters_and_a_site(seed):
    noise = regions(100, seed=seed).arranged(["a"])
    (row,) = discover_motifs(noise, Settings()).motifs
    assert "weak" in row.flags
    assert row.sites
    assert row.consensus == row.consensus.strip("N")


def test_half_of_a_motif_is_not_another_but_a_near_relative_is():
    left, right = "TTCAGCACC", "GGACAGCGCC"
    data = pasted(pasted(regions(150), f"{left}AT{right}", range(100)), right, range(100, 150))
    assert [row.width >= 20 for row in discover_motifs(data, Settings()).motifs] == [True]
    data = pasted(pasted(regions(150), "ATGACTCAT", range(75)), "ATGACGTCAT", range(75, 150))
    assert sorted(row.width for row in discover_motifs(data, Settings()).motifs) == [9, 10]


def test_the_motif_of_the_strongest_peaks_comes_first():
    data = pasted(pasted(regions(90), WORD, range(40)), OTHER, range(40, 90))
    assert likeness(found(data), OTHER) > 0.9
    peaks = tuple(region._replace(strength=-n) for n, region in enumerate(data.regions))
    assert likeness(found(replace(data, regions=peaks)), WORD) > 0.9


def test_of_two_motifs_that_gather_the_one_at_the_summit_comes_first():
    data = pasted(pasted(regions(60), WORD, range(40), at=56), OTHER, range(60), at=2)
    assert likeness(found(data), OTHER) > 0.9
    peaks = tuple(region._replace(summit=60) for region in data.regions)
    assert likeness(found(replace(data, regions=peaks)), WORD) > 0.9


def test_a_start_that_has_drifted_loses_its_name():
    start = KnownMotif("M1", "other", matrix_of("TGCCNNNNN") * 0.5 + 0.125)
    (row,) = discover_motifs(regions(60, WORD), Settings(), starts=[start]).motifs
    assert (row.motif, row.flags) == ("motif1", "drifted")


def test_as_many_motifs_as_asked_for_and_none_of_them_empty():
    rows = found(regions(40, WORD), motif_count=10).motifs
    assert len(rows) == 10
    assert all(row.consensus.count("N") < row.width for row in rows)


def test_padding_makes_no_copy_of_a_shared_word():
    padded = {"one": "GGATC" + OTHER * 2 + "N" * 40, "two": "CCTAG" + OTHER * 2 + "N" * 40}
    assert not repeated_columns(read_alignments(padded)).any()


def test_overlapping_regions_are_no_diffuse_motif():
    genome = "".join(np.random.default_rng(1).choice(list("ACGT"), 4_000))
    windows = {str(start): genome[start : start + 150] for start in range(0, 3_800, 10)}
    assert found(read_alignments(windows)).motifs[0].p_value > 0.05


def test_a_weak_motif_in_many_species_is_reported_once_and_whole():
    data = simulate(Recipe(leaves=10, gamma=0.3, width=15, positives=500, negatives=1, length=150))
    result = found(data.positives, motif_count=None)
    assert len(result.motifs) == 1
    assert similarity(result.model.motifs[0].matrix, data.model.motifs[0].matrix)[0] > 0.95


def one_species(count, matrices, each, seed=1):
    """Random regions of 100 bases. Each matrix has a site in `each` of them."""
    random = np.random.default_rng(seed)
    bases = random.integers(4, size=(count, 100))
    for number, matrix in enumerate(matrices):
        for region in range(number * each, (number + 1) * each):
            site = (random.random((len(matrix), 1)) > matrix.cumsum(axis=1)).sum(axis=1)
            start = random.integers(100 - len(site))
            bases[region, start : start + len(site)] = site if region % 2 else 3 - site[::-1]
    texts = ("".join(row) for row in np.array(list("ACGT"))[bases])
    return read_alignments({f"r{number}": text for number, text in enumerate(texts)})


def test_each_of_several_rare_motifs_is_reported_once_though_they_are_somewhat_alike():
    words = ["TGCCAGTCAGGA", "GATTCAGTCAAT", "CCTATGCCAGCA", "CGGNNNNNNACCGTT"]
    result = found(one_species(12_000, map(matrix_of, words), 120), motif_count=None)
    assert len(result.motifs) == 4
    assert all(max(likeness(result, word, rank) for rank in range(4)) > 0.95 for word in words)


def test_a_motif_with_very_many_unsure_sites_is_found_whole_and_once():
    matrix = 0.96 * matrix_of("GAAGGTACTTG") + 0.01
    matrix[[2, 5, 6, 7, 10]] = (matrix + matrix_of("GAGGGAGATTT"))[[2, 5, 6, 7, 10]] / 2
    result = found(one_species(25_000, [matrix], 1500), motif_count=None)
    (motif,) = result.model.motifs
    assert similarity(motif.matrix, matrix)[0] > 0.99


def test_a_motif_with_a_symmetric_core_keeps_its_direction():
    word = "CCACCAGGTGGCAC"
    matrix = 0.8 * matrix_of(word) + 0.05
    matrix[[0, 1, 2, 3, 4, 6, 7, 8, 9, 10]] = matrix_of("CCACCGGTGG")
    assert (
        similarity(found(one_species(700, [matrix], 40)).model.motifs[0].matrix, matrix)[0] > 0.93
    )


def test_a_repeat_family_is_one_motif():
    element = np.random.default_rng(0).choice(list("ACGT"), 100)

    def copy(random):
        return "".join(np.where(random.random(100) < 0.25, random.permutation(element), element))

    result = found(pasted(regions(200), copy, range(60)), motif_count=None)
    assert [row.flags for row in result.motifs] == ["repeat"]


def test_on_one_strand_a_word_and_its_reverse_complement_are_two_motifs():
    data = pasted(pasted(regions(80), "TGCCAGTCAG", range(40)), "CTGACTGGCA", range(40, 80))
    assert len(found(data, motif_count=None).motifs) == 1
    rows = found(data, motif_count=None, both_strands=False).motifs
    assert sorted(row.consensus for row in rows) == ["CTGACTGGCA", "TGCCAGTCAG"]


def test_two_genes_that_face_away_from_one_promoter_both_hold_its_site():
    once = regions(30, WORD)
    loci = [Locus("c", 200 * (n % 30), 200 * (n % 30) + 120, "+-"[n // 30]) for n in range(60)]
    turned = replace(once, letters=COMPLEMENT_LETTERS[once.letters[:, ::-1]]).take(
        np.arange(30)[::-1]
    )
    both = Alignments.joined([once, turned], "a")
    result = found(replace(both, regions=tuple(Region(f"g{n}", at) for n, at in enumerate(loci))))
    assert result.motifs[0].sites == 2 * found(once).motifs[0].sites
    assert result.motifs[0].evidence == pytest.approx(found(once).motifs[0].evidence, rel=0.2)


@pytest.mark.parametrize("length", [16, 100])
def test_a_motif_that_fills_the_regions_leaves_no_other_in_its_wake(length):
    random, sites = np.random.default_rng(1), matrix_of("TGCCAGTCAGGA").cumsum(axis=1)
    bases = random.integers(4, size=(3000, length))
    for row in bases[:2700]:
        start = random.integers(length - 11)
        row[start : start + 12] = (random.random((12, 1)) > sites).sum(axis=1)
    texts = ("".join(row) for row in np.array(list("ACGT"))[bases])
    data = read_alignments({f"r{number}": text for number, text in enumerate(texts)})
    assert [row.consensus for row in found(data, motif_count=None).motifs] in (
        ["TGCCAGTCAGGA"],
        ["TCCTGACTGGCA"],
    )
