import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import matplotlib
import pytest
from made_up import AWKWARD, made_up_discovery
from pages import kinds, labels, words

from phylomotif.commands.saving import load, save
from phylomotif.storage.output import safe_name
from phylomotif.storage.run_file import record_run

KINDS = {"logo", "logo-reverse", "profile", "ages", "positions", "species", "sites"}


def saved(folder, discovery, report=True):
    run = record_run("discover", {"seed": 1})._replace(command_line=f"phylomotif {AWKWARD[0]}")
    save(replace(discovery, run=run), folder, report=report)
    return folder


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("awkward"), made_up_discovery(AWKWARD, ["<i>$a/é$"]))


def test_the_page_compares_a_motif_with_the_control(tmp_path):
    discovery = made_up_discovery(regions=8, sites=4)
    row = discovery.motifs[0]._replace(region_share=0.5, control_share=0.04, fold=12.5)
    folder = saved(tmp_path, replace(discovery, motifs=(row,)))
    assert "4% of controls: 12.5-fold" in words(folder)


def test_the_page_opens_with_the_answer_and_accounts_for_the_input(awkward):
    text = words(awkward)
    told = ["1 significant motif", "p = 1 × 10−9", "in 67% of peaks", "(MA1) 0.97"]
    told += ["How old the sites are", "left out: outside the alignment", "not among --species"]
    places = [text.replace("\xa0", " ").index(phrase) for phrase in told]
    assert places == sorted(places)


def test_each_figure_is_saved_as_svg_and_pdf_under_a_plain_name(awkward):
    stem = safe_name("<i>$a/é$")
    names = {f"{stem}.{kind}.{ending}" for kind in KINDS for ending in ("svg", "pdf")}
    assert {file.name for file in (awkward / "figures").iterdir()} == names
    for file in awkward.glob("figures/*.pdf"):
        assert file.read_bytes().startswith(b"%PDF")


def test_names_stay_text_in_figures(awkward):
    for kind in ("ages", "species", "sites"):
        assert set(AWKWARD[1:]) <= set(labels(next(awkward.glob(f"figures/*.{kind}.svg"))))


def test_report_rebuilds_the_same_files_from_the_tables(awkward, run, tmp_path):
    copy = shutil.copytree(awkward, tmp_path / "copy")
    (copy / "report.html").unlink()
    next(copy.glob("figures/*.logo.svg")).unlink()
    next(copy.glob("figures/*.logo.pdf")).unlink()
    run("report", copy)
    assert contents(copy) == contents(awkward)


def test_report_refuses_what_is_no_result(awkward, run, tmp_path):
    assert "no run.json" in run("report", tmp_path, status=1).output
    copy = shutil.copytree(awkward, tmp_path / "copy")
    (copy / "sites.tsv").unlink()
    assert "sites.tsv" in run("report", copy, status=1).output
    assert (copy / "report.html").read_bytes() == (awkward / "report.html").read_bytes()


def test_one_species_has_no_figures_about_species(tmp_path):
    saved(tmp_path, made_up_discovery(["a"]))
    assert kinds(tmp_path) == KINDS - {"ages", "species", "sites"}
    assert "of one species" in words(tmp_path)


def test_nothing_significant_is_said_plainly(tmp_path):
    saved(tmp_path, made_up_discovery(sites=0, p_value=1.0))
    assert kinds(tmp_path) == {"logo", "logo-reverse", "profile"}
    assert "No significant motif" in words(tmp_path)


def test_many_species_are_summed_up(tmp_path):
    saved(tmp_path, made_up_discovery([f"s{number:03}" for number in range(447)]))
    rows = [text for text in labels(tmp_path / "figures/m.ages.svg") if text.startswith("s")]
    assert len(rows) < 30
    assert sum(1 + int(more) for row in rows for more in re.findall(r"\+(\d+)", row) or [0]) == 447
    assert "Shown are 8 of the 447 species" in words(tmp_path)


def test_figures_are_drawn_for_five_motifs_or_as_many_as_asked(run, tmp_path):
    names = list("abcdef")
    saved(tmp_path, made_up_discovery(["x"], names, sites=5))

    def having(kind):
        return sorted(file.name[0] for file in tmp_path.glob(f"figures/*.{kind}.svg"))

    assert (having("logo"), having("logo-reverse")) == (names, names[:5])
    assert "phylomotif report --figures 6" in words(tmp_path)
    run("report", tmp_path, "--figures", 6)
    assert having("logo-reverse") == names
    assert "--figures" not in words(tmp_path)
    assert "0 or more" in run("report", tmp_path, "--figures", -1, status=1).output


def test_the_users_own_style_does_not_reach_the_report(tmp_path):
    discovery = made_up_discovery(["a"], sites=0)
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red", "text.usetex": True}):
        saved(tmp_path / "styled", discovery)
        assert matplotlib.rcParams["font.size"] == 30
    assert contents(tmp_path / "styled") == contents(saved(tmp_path / "plain", discovery))


def test_without_a_report_nothing_that_draws_is_imported(tmp_path):
    script = """
import sys
from phylomotif.cli.main import phylomotif
phylomotif(["simulate", "--example", "--positives", "20", "-o", "data"], standalone_mode=False)
phylomotif(["discover", "data/positives.fa", "--no-report", "-o", "out"], standalone_mode=False)
assert not {"matplotlib", "fontTools", "jinja2", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "out/motifs.tsv").exists()
    assert not (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("release", ["0.1.0", "current"])
def test_only_what_was_drawn_or_written_is_replaced(awkward, run, tmp_path, release):
    folder = shutil.copytree(awkward, tmp_path / "copy")
    if release == "0.1.0":
        record = json.loads((folder / "run.json").read_text())
        del record["files"]
        (folder / "run.json").write_text(json.dumps(record))
    own = [folder / "figures" / name for name in ("thesis.logo.svg", "m-edited.ages.pdf")]
    for file in own:
        file.write_text("mine")
    run("report", folder)
    assert all(file.read_text() == "mine" for file in own)
    save(
        load(saved(tmp_path / "new", made_up_discovery(), False)), folder, report=False, force=True
    )
    assert sorted(folder.glob("figures/*")) == sorted(own)
    assert not (folder / "report.html").exists()
