import inspect
import json
import re
import subprocess
import sys
from dataclasses import FrozenInstanceError, fields, replace

import pandas as pd
import pytest
from matplotlib.figure import Figure

import phylomotif as pm
from phylomotif.evaluation.study import Study
from phylomotif.model.matrices import similarity
from phylomotif.model.settings import Settings
from phylomotif.simulation.recipe import Recipe

TREE = "(((speciesA,speciesB),speciesC),((speciesD,speciesE),speciesF));"


@pytest.fixture(scope="module")
def data():
    return pm.simulate(example=True, positives=60, negatives=60, length=50)


@pytest.fixture(scope="module")
def result(data):
    return pm.discover(data.positives, tree=TREE, motifs=1)


def test_importing_the_package_or_asking_for_help_loads_nothing_heavy():
    script = """
import sys, phylomotif.cli.main as cli
cli.phylomotif(["--help"], standalone_mode=False)
assert not {"numpy", "numba", "matplotlib", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_discover_loads_no_other_commands_code():
    script = """
import sys, phylomotif
phylomotif.discover
rooms = {name.split(".")[1] for name in sys.modules if name.startswith("phylomotif.")}
assert not rooms & {"evaluation", "simulation", "histories", "enrichment", "analysis", "plots"}
assert not {"jinja2", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_public_name_is_there():
    assert [getattr(pm, name).__name__ for name in pm.__all__] == pm.__all__
    assert not hasattr(pm, "absent")


@pytest.mark.parametrize(
    ("function", "options", "internal"),
    [
        ("discover", Settings, ("shrinkage",)),
        ("evaluate", Study, ("most_to_train",)),
        ("simulate", Recipe, ()),
    ],
)
def test_the_functions_offer_every_option_with_its_default(function, options, internal):
    keywords = inspect.signature(getattr(pm, function)).parameters
    defaults = {f.name: f.default for f in fields(options) if f.name not in internal}
    if function == "discover":
        defaults["motifs"] = defaults.pop("motif_count")
    assert {name: keywords[name].default for name in defaults} == defaults


def test_alignments_in_memory_give_the_commands_result_in_silence(data, run, tmp_path, capfd):
    regions = {r.name: data.positives.rows(i) for i, r in enumerate(data.positives.regions)}
    pm.save(pm.discover(regions, motifs=1, centring=False), tmp_path / "api", report=False)
    assert capfd.readouterr() == ("", "")
    pm.save(data, tmp_path / "data")
    path = tmp_path / "data/positives.fa"  # a dictionary has no peak strengths to rank by
    path.write_text(re.sub(" strength=[^;]*;", "", path.read_text()))
    options = ("--motifs", 1, "--anywhere", "--no-report", "-o", tmp_path / "cli")
    run("discover", tmp_path / "data/positives.fa", *options)
    assert (tmp_path / "api/motifs.meme").read_text() == (tmp_path / "cli/motifs.meme").read_text()


def test_saving_a_discovery_writes_the_commands_files(data, run, tmp_path):
    pm.save(data, tmp_path / "data")
    path, tree = tmp_path / "data/positives.fa", tmp_path / "data/tree.nh"
    pm.save(pm.discover(path, tree=tree, motifs=1), tmp_path / "python", report=False)
    run("discover", path, "--tree", tree, "--motifs", 1, "--no-report", "-o", tmp_path / "command")
    ours, theirs = (
        {file.name: file.read_text() for file in (tmp_path / name).iterdir()}
        for name in ("python", "command")
    )
    records = [json.loads(files.pop("run.json")) for files in (ours, theirs)]
    assert ours == theirs
    assert [record.pop("command_line")[:10] for record in records] == ["", "phylomotif"]
    assert records[0] == records[1]


def test_a_model_fitted_about_summits_expects_none_where_there_is_none(data, result):
    def scores(model, regions, **options):
        return [row.score for row in pm.score(model, regions, **options)]

    regions = data.positives.regions
    mixed = replace(data.positives, regions=(regions[0]._replace(summit=None), *regions[1:]))
    model = replace(result.model, motifs=data.model.motifs[:1], background=data.model.background)
    assert result.model.has_summits
    centred, flat = scores(model, data.positives), scores(model, mixed, anywhere=True)
    assert scores(model, mixed) == pytest.approx(flat[:1] + centred[1:])
    assert scores(replace(model, has_summits=False), mixed)[0] != pytest.approx(flat[0], abs=0.01)
    bare = replace(mixed, regions=tuple(region._replace(summit=None) for region in regions))
    assert not pm.discover(bare, motifs=1).model.has_summits


def test_errors_name_each_functions_own_keywords(data, result):
    with pytest.raises(pm.PhylomotifError, match="Give wanted= one of motif1"):
        pm.scan(result, data.positives, wanted="other")
    with pytest.raises(pm.PhylomotifError, match="orders= is 4"):
        pm.evaluate(data.positives, orders=4)


def test_a_result_is_right_immutable_and_goes_into_pandas(data, result):
    assert similarity(result.motif().matrix, data.model.motifs[0].matrix)[0] > 0.9
    assert list(pd.DataFrame(result.sites).posterior) == [site.posterior for site in result.sites]
    with pytest.raises(FrozenInstanceError):
        result.sites = ()
    with pytest.raises(ValueError, match="read-only"):
        result.motif().probabilities[0] = 0
    with pytest.raises(pm.PhylomotifError, match="no motif 3"):
        result.motif(3)


@pytest.mark.parametrize("kind", ["logo", "dependencies", "rates", "ages", "positions"])
def test_a_result_draws_on_the_given_axes_alone(result, kind):
    other, axes = Figure().subplots(2)
    assert getattr(result, f"draw_{kind}")(axes, result.motifs[0].motif) is axes
    assert axes.has_data()
    assert not other.has_data()


def test_jupyter_is_given_a_logo(result):
    assert result._repr_html_().count('<img src="data:image/svg+xml') == 1


def test_a_saved_result_scores_and_scans_as_before(data, result, tmp_path):
    pm.save(result, tmp_path, report=False)
    with pytest.raises(pm.PhylomotifError, match="force"):
        pm.save(result, tmp_path)
    loaded = pm.load(tmp_path)
    assert loaded.run == result.run
    assert pm.score(loaded, data.positives) == pm.score(result, data.positives)
    found = pm.scan(loaded, data.positives)
    assert result.sites[0][:5] in [site[:5] for site in found.sites]
    pm.save(found, tmp_path / "scan.bed")
    assert len((tmp_path / "scan.bed").read_text().splitlines()) == len(found.sites)


def test_an_evaluation_is_saved_and_loaded(data, tmp_path):
    study = pm.evaluate(data.positives, control=data.negatives, models=["reference"], repeats=2)
    pm.save(study, tmp_path, report=False)
    assert pm.load(tmp_path).summary[0].auroc == pytest.approx(study.summary[0].auroc, abs=1e-6)
    assert study.summary[0].auroc > 0.7


def test_a_tree_keeps_the_shape_it_is_given(data):
    tree = pm.fit_tree(data.positives, tree=TREE)
    assert ("speciesD", "speciesE", "speciesF") in tree.clades
    assert tree.lengths.sum() == pytest.approx(data.model.background.tree.lengths.sum(), rel=0.4)


def test_a_result_serves_wherever_motifs_do(data, result, tmp_path):
    pm.export(result, tmp_path / "m.jaspar")
    pm.save(result, tmp_path / "saved", report=False)
    pm.export(tmp_path / "saved", tmp_path / "saved.jaspar")
    ours, saved = (pm.read_motifs(tmp_path / name)[0] for name in ("m.jaspar", "saved.jaspar"))
    assert ours.sites == saved.sites
    again = pm.discover(data.positives, start=result, known=result)
    assert again.motifs[0].known.startswith(result.motifs[0].consensus)


def test_keywords_that_would_be_ignored_are_refused_even_at_their_usual_value(data, result):
    with pytest.raises(pm.PhylomotifError, match="model= does not apply"):
        pm.scan(result, data.positives, model="turnover")


def test_plain_sequences_are_of_the_models_reference_as_in_a_file(result, tmp_path):
    row = "TTAGATGCCACTAAGCTTGA"
    (tmp_path / "in.fa").write_text(f">r\n{row}\n")
    assert pm.score(result, {"r": row}) == pm.score(result, tmp_path / "in.fa")
    assert [hit.sequence for hit in pm.scan(result, [row]).sites]
    rows = {"speciesA": row, "speciesB": row.replace("CC", "CT")}
    assert pm.score(result, {"r": dict(reversed(rows.items()))}) == pm.score(result, {"r": rows})


def test_one_thing_serves_where_a_list_is_wanted(data, result, tmp_path):
    motif = result.motif(0)
    pair = replace(result.model, motifs=(motif, replace(motif, name="b", site_probability=0.1)))
    by_index = pm.score(pair, data.positives, motif=1)
    assert by_index == pm.score(pair, data.positives, motif="b") != pm.score(pair, data.positives)
    pm.export(pair, tmp_path / "one.meme", wanted="motif1")
    (known,) = pm.read_motifs(tmp_path / "one.meme")
    for one in (known, motif):
        found = pm.scan(one, data.positives)
        assert repr(found) == f"<scan with {len(found.sites)} sites of motif1>"
    study = pm.evaluate(data.positives, models="reference", orders=0, repeats=2)
    assert [(row.model, row.order) for row in study.summary] == [("reference", 0)]
    assert len(pm.simulate(from_model=result, positives=3, negatives=3).positives) == 3


def test_a_fitted_tree_can_be_saved_and_needs_two_species(data, tmp_path):
    tree = pm.fit_tree(data.positives)
    pm.save(tree, tmp_path / "tree.nh")
    assert set(pm.read_tree(tmp_path / "tree.nh").clades) == set(tree.clades)
    with pytest.raises(pm.PhylomotifError, match="two species"):
        pm.fit_tree(["ACGTACGT"])


def test_arguments_of_the_wrong_kind_get_a_message(data, result):
    for motifs in (data.positives, result.motif(0).matrix, []):
        with pytest.raises(pm.PhylomotifError, match="holds no motifs"):
            pm.scan(motifs, data.positives)
    with pytest.raises(pm.PhylomotifError, match="share"):
        pm.read_alignments(data.positives, top="20%")
