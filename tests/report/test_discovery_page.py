import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from made_up import AWKWARD, made_up_discovery
from pages import kinds, labels, words
from playwright.sync_api import sync_playwright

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
    assert "of controls: 12.5-fold" in (folder / "report.html").read_text()


def test_the_page_opens_with_the_answer_and_accounts_for_the_input(awkward):
    text = words(awkward)
    told = ["1 significant motif", "p = 1 × 10−9", "in 67% of regions", "(MA1) 0.97"]
    told += ["How old the sites are", "left out: outside the alignment", "not among --species"]
    places = [text.replace("\xa0", " ").index(phrase) for phrase in told]
    assert places == sorted(places)


def test_each_figure_is_saved_as_svg_and_pdf_under_a_plain_name(awkward):
    stem = safe_name("<i>$a/é$")
    names = {f"{stem}.{kind}.{ending}" for kind in KINDS for ending in ("svg", "pdf")}
    assert {file.name for file in (awkward / "figures").iterdir()} == names
    for file in awkward.glob("figures/*.pdf"):
        assert file.read_bytes().startswith(b"%PDF")
        assert b"/BaseFont" not in file.read_bytes()


def test_names_stay_text_in_figures(awkward):
    for kind in ("ages", "species", "sites"):
        assert set(AWKWARD[1:]) <= set(labels(next(awkward.glob(f"figures/*.{kind}.svg"))))


def test_a_browser_shows_the_page_alone_offline_and_without_errors(awkward, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    address = shutil.copy(awkward / "report.html", tmp_path / "sent.html").as_uri()
    requests, complaints = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("dialog", lambda dialog: (complaints.append(dialog), dialog.dismiss()))
        page.goto(address)
        assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 8
        assert all(name in page.inner_text("main") for name in (*AWKWARD, "<i>$a/é$"))
        for ending in ("SVG", "PDF"):
            with page.expect_download() as download:
                page.get_by_role("link", name=ending).first.click()
            figure = awkward / "figures" / download.value.suggested_filename
            assert download.value.path().read_bytes() == figure.read_bytes()
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not complaints


def test_report_rebuilds_the_same_files_from_the_tables(awkward, run, tmp_path):
    copy = shutil.copytree(awkward, tmp_path / "copy")
    (copy / "report.html").unlink()
    next(copy.glob("figures/*.logo.svg")).unlink()
    next(copy.glob("figures/*.logo.pdf")).write_text("stale")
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
