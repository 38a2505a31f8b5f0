from dataclasses import replace

import numpy as np
import pytest

import phylomotif as pm
from phylomotif.alignment import Alignments, Locus, Region
from phylomotif.commands.evaluate import read_study
from phylomotif.errors import PhylomotifError
from phylomotif.evaluation import trial
from phylomotif.evaluation.redundancy import redundant_groups
from phylomotif.evaluation.splits import Classes
from phylomotif.evaluation.study import Study
from phylomotif.fitting.restarts import fit_motif
from phylomotif.formats.newick import parse_tree
from phylomotif.inputs.source import Source
from phylomotif.model.matrices import similarity
from phylomotif.model.settings import Settings
from phylomotif.results.evaluation import MEAN
from phylomotif.simulation.recipe import Recipe, simulate

TREE = parse_tree("((species1:0.1,species2:0.1):0.1,species3:0.2);")
QUICK = Study(models=["independent"], orders=[0], width=6, restarts=1, repeats=2)


def evaluate(datasets, study, control=None, **others):
    options = {name: value for name, value in vars(study).items() if name != "most_to_train"}
    return pm.evaluate(*datasets, control=control, threads=1, **options, **others)


def simulated(**options):
    sizes = {"positives": 40, "negatives": 60, "length": 40, "leaves": 3, "width": 6}
    return simulate(Recipe(**{**sizes, **options}))


def names(alignments):
    return {region.name for region in alignments.regions}


def regions_of(*rows):
    """One region for each tuple of rows, of the species a, b, c ..."""
    regions = ((Region(f"r{n}"), dict(zip("abcdef", r, strict=False))) for n, r in enumerate(rows))
    return Alignments.from_rows(regions, "a")


def test_protocols_fill_in_what_options_leave_open():
    trees = Study("trees").resolved()
    assert [s.gamma for s in trees.settings()] == pytest.approx(np.arange(1, 21) * 0.05)
    assert (trees.restarts, trees.repeats, trees.train, trees.test) == (20, 100, 200, None)
    assert Study("trees", tree=TREE).resolved().labels()[19:] == (
        "tree γ=1", "tree (given)", "tree (refitted)", "tree (star)",
    )  # fmt: skip
    assert Study("trees", models=["turnover"]).resolved().settings() == (
        ("turnover", None, 0, "fitted", None),
    )
    study = Study("dependencies", subsets=[["b"]], repeats=3).resolved()
    assert (study.restarts, study.repeats, study.width, study.most_to_train) == (100, 3, 20, 1000)
    assert len(set(study.labels())) == len(study.settings()) == 9
    fit = study.fit_settings(study.settings()[2], "ab", 1)
    assert (fit.model, fit.order, fit.flank_order, fit.shrinkage) == ("independent", 2, 2, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["turnover"], "gammas": [0.2]}, "only to the tree model"),
        ({"gammas": [0.0]}, "gamma= is 0"),
        ({"orders": [4]}, "order= is 4"),
        ({"models": ["nonsense"]}, "no model 'nonsense'"),
        ({"trees": ["given"]}, "needs a file"),
        ({"trees": ["star"], "tree": TREE}, "tree= would be ignored"),
        ({"models": ["reference"], "subsets": [["b"]]}, "subset= would be ignored"),
        ({"train": 1.0}, "train= cannot be"),
        ({"repeats": 0}, "repeats= is 0"),
        ({"negatives": "others"}, "needs other data sets"),
        ({"negatives": "control"}, "Add control="),
        ({"subsets": [["yak"]]}, "no species yak"),
        ({"protocol": "trees"}, "training on 200 leaves none"),
        ({"tree": parse_tree("(species1,species2);")}, "no leaf for species3"),
    ],
)
def test_a_study_that_cannot_be_is_refused_before_any_fit(options, message):
    with pytest.raises(PhylomotifError, match=message):
        read_study([simulated().positives], Study(**options))


def test_splits_are_stratified_and_keep_kin_on_one_side():
    positives, negatives, *_ = simulated()
    classes = Classes("x", positives.take([*range(40), *range(10)]), negatives)
    study = Study(train=0.5, test=24).resolved()
    splits = [classes.split(study, repeat) for repeat in range(5)]
    for split in splits:
        assert list(map(len, split)) == [25, 30, 24, 24]
        assert names(split.train_positives).isdisjoint(names(split.test_positives))
        assert names(split.train_negatives).isdisjoint(names(split.test_negatives))
    assert len({frozenset(names(split.test_positives)) for split in splits}) == 5


def test_regions_are_kin_through_any_chain_of_overlaps():
    spans = [("1", 0, 100), ("1", 10, 20), ("1", 90, 130), ("1", 130, 150), ("2", 0, 50)]
    regions = tuple(Region("", Locus(*span)) for span in spans)
    data = replace(simulated(positives=5).positives, regions=regions)
    assert redundant_groups(data).tolist() == [0, 0, 0, 1, 2]


def test_without_coordinates_an_overlap_is_seen_in_the_sequence():
    genome = simulated(positives=1, length=600).positives.rows(0)["species1"].encode()
    pieces = genome[80:230], genome[300:450], genome[:150].lower(), genome[440:], genome[:20]
    assert redundant_groups(regions_of(*((piece,) for piece in pieces))).tolist() == [0, 1, 0, 2, 3]


def test_every_setting_is_fitted_to_the_same_regions_and_never_to_those_it_is_tested_on(
    monkeypatch,
):
    fitted, scored = [], []

    def spy(name, seen, place):
        real = getattr(trial, name)
        monkeypatch.setattr(trial, name, lambda *a: seen.append(names(a[place])) or real(*a))

    spy("fit_background", fitted, 0)
    spy("region_log_ratios", scored, 1)
    study = replace(QUICK, models=["tree", "reference"], subsets=[["species2"]], repeats=1)
    evaluate([simulated().positives], study)
    assert len(fitted) == 6
    assert all(regions == fitted[0] for regions in fitted)
    assert scored[0] == scored[3] == scored[6] == names(simulated().positives) - fitted[0]


def test_the_trees_protocol_cuts_the_worst_species_then_gaps_then_short_regions():
    whole, holed = b"ACGT" * 6, b"AC-TAN" + b"GT" * 9
    data = regions_of(
        (whole, holed, b"-" * 24), (whole[::-1], whole, whole), (whole, b"----" + whole[4:], whole)
    )
    (classes,), _ = read_study([data], Study("trees", train=1))
    assert classes.positives.dropped_species == (("c", "the species with most gaps"),)
    assert classes.positives.lengths.tolist() == [22, 24]
    assert [entry.name for entry in classes.positives.dropped] == ["r2"]


def test_the_dependencies_protocol_takes_top_peaks_and_controls_from_between_them(run, tmp_path):
    random = np.random.default_rng(1)
    genome = "".join(random.choice(list("ACGT"), 80_000))
    rows = [f"s s{n}.chr1 0 80000 + 80000 {genome}\n" for n in range(10)]
    rows += [f"s poor{n}.chr1 0 5000 + 5000 {genome[:5000]}{'-' * 75_000}\n" for n in range(2)]
    (tmp_path / "g.maf").write_text("a\n" + "".join(rows))
    peaks = (f"chr1\t{n * 2000}\t{n * 2000 + 90}\tp{n}\t0\t.\t{n}\t-1\t-1\t9\n" for n in range(40))
    (tmp_path / "p.narrowPeak").write_text("".join(peaks))
    source = Source(peaks=tmp_path / "p.narrowPeak", maf=[tmp_path / "g.maf"], reference="s0")
    (classes,), _ = read_study([source], Study("dependencies"))
    assert names(classes.positives) == {f"p{n}" for n in range(32, 40)}
    assert (set(classes.positives.lengths), set(classes.negatives.lengths)) == ({90}, {500})
    assert classes.negatives.species == tuple(f"s{n}" for n in range(10))
    (classes,), _ = read_study([replace(source, top=30)], Study("dependencies"))
    assert len(classes.positives) == 30


def test_classes_that_differ_in_their_species_are_pointed_out():
    positives, negatives, *_ = simulated()
    letters = negatives.letters.copy()
    letters[2, : 30 * 40] = ord("-")
    control = replace(negatives, letters=letters)
    (about,) = evaluate([positives], QUICK, control).datasets
    assert "species3 100% against 50%" in about.note
    assert about.species_auroc == 0.75
    (about,) = evaluate([positives], replace(QUICK, complete=True), control).datasets
    assert (about.note, about.negatives, about.species_auroc) == ("", 30, 0.5)


def test_other_data_sets_serve_as_negatives_except_where_they_repeat_a_positive():
    first, second = simulated(seed=1).positives, simulated(seed=2, positives=30).positives
    sets = [first, second, first.take(range(8))]
    result = evaluate(sets, replace(QUICK, negatives="others", orders=[0, 1]), names="abc")
    assert [about.negatives for about in result.datasets] == [30, 48, 62]
    plain, richer = result.summary[:2]
    assert richer.increase == pytest.approx((richer.auroc - plain.auroc) / (1 - plain.auroc))
    assert result.overall[0].dataset == MEAN
    assert result.overall[0].auroc == pytest.approx(
        np.mean([r.auroc for r in result.summary[:6:2]])
    )


def test_on_the_papers_simulation_the_true_gamma_fits_best():
    positives, negatives, *_ = simulate(Recipe(positives=300, negatives=300, length=60))
    study = Study("trees", gammas=[0.1, 0.15, 0.2, 0.25, 0.5, 1], width=15, restarts=2, repeats=1)
    rows = {row.gamma: row for row in evaluate([positives], study, negatives).summary}
    assert max(rows.values(), key=lambda row: row.log_likelihood).gamma == 0.2
    assert rows[0.2].auroc > max(row.auroc for row in rows.values()) - 0.01


def test_on_an_order_2_motif_each_order_beats_the_one_below():
    recipe = Recipe(order=2, width=10, leaves=2, gamma=1, positives=900, negatives=900, length=30)
    positives, negatives, *_ = simulate(recipe)
    study = Study("dependencies", models=["independent"], width=10, restarts=4, repeats=1)
    plain, first, second = evaluate([positives], study, negatives).summary
    assert plain.auroc < first.auroc < second.auroc


def test_on_a_tree_a_chain_is_fitted_the_right_way_round_whatever_the_start():
    positives, _, truth, _ = simulate(Recipe(order=1, width=8, positives=300, length=24, seed=2))
    for seed in range(4):
        settings = Settings(
            "tree", gamma=0.2, order=1, flank_order=0, width=8, restarts=3, seed=seed
        )
        motif = fit_motif(positives, truth.background, settings)
        assert similarity(truth.motifs[0].matrix, motif.matrix)[1:] == (0, False)
