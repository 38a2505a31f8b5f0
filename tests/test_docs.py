"""The manual's examples run, and what it lists is what there is."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import matplotlib
import pytest

from phylomotif import limits, load
from phylomotif.cli.main import COMMANDS, phylomotif
from phylomotif.model.matching import KnownMatch
from phylomotif.results.arrangement import RegionMotif, Spacing
from phylomotif.results.conditions import ConditionMotif
from phylomotif.results.discovery import (
    AlignedSite,
    MotifRow,
    Placement,
    RegionRow,
    Site,
    SpeciesRow,
)
from phylomotif.results.enrichment import EnrichedMotif
from phylomotif.results.gene_hits import GeneHit

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language=r"\w*"):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(text, language=r"\w*"):
    lines = "".join(blocks(text, language)).replace("\\\n", "").splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("phylomotif ")
    ]


def options_of(command):
    parameters = phylomotif.get_command(None, command).params
    return {name for p in parameters for name in (*p.opts, *p.secondary_opts) if name[0] == "-"}


def test_the_tutorial_runs_and_finds_what_it_says(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in commands(page("tutorial.md"), "sh"):
        run(*words)
    motifs = load("result").motifs
    assert [row.p_value < 0.05 for row in motifs] == [True]
    assert re.search("TGCC..TAAG|CTTA..GGCA", motifs[0].consensus)
    for name in re.findall(r"`((?:result|study)/[^`]*)`", page("tutorial.md")):
        assert Path(name).exists()


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    exec("\n".join(blocks(page("python.md"), "python")), {})
    assert Path("motif.pdf").exists()
    assert Path("result/report.html").exists()


def test_the_snakefile_uses_real_options():
    shells = re.findall(r'"phylomotif (\w+)(.*?)2> ', page("guide/snakemake.md"), re.DOTALL)
    assert [command for command, _ in shells] == ["discover", "enrich", "scan"]
    for command, words in shells:
        assert set(re.findall(r" (--?[a-z-]+)", words)) <= options_of(command)


def test_the_snakefile_runs_and_runs_again(run, tmp_path, monkeypatch):
    snakemake = shutil.which("snakemake") or pytest.skip("Snakemake is not installed")
    run("simulate", "--example", "--positives", 40, "-o", tmp_path)
    monkeypatch.chdir(tmp_path)
    run("export", "true_model.json", "-o", "known.meme")
    Path("peaks").mkdir()
    shutil.copy("peaks.narrowPeak", "peaks/day 1.narrowPeak")
    Path("Snakefile").write_text(blocks(page("guide/snakemake.md"), "python")[0])
    subprocess.run([snakemake, "--cores", "1"], check=True)
    (notes := Path("results/day 1/discover/notes.txt")).write_text("mine")
    subprocess.run([snakemake, "--cores", "1", "--forceall"], check=True)
    assert load("results/day 1/enrich").leaders
    assert "motif1" in Path("results/day 1/sites.bed").read_text()
    assert sorted(Path("results").rglob("*.kept*")) == []
    assert notes.read_text() == "mine"


@each_page
def test_commands_that_need_other_data_use_real_options(path):
    for command, *words in commands(path.read_text(encoding="utf-8")):
        assert {word for word in words if word.startswith("--")} <= options_of(command), words


@each_page
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8"))
    for name, heading in links:
        target = path.parent / name if name else path
        assert target.exists(), name
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in PAGES if f"{path.relative_to(ROOT)})" not in readme] == [
        "README.md"
    ]


def test_every_command_and_option_of_discover_is_described():
    assert all(f"| `{command} " in page("commands.md") for command in COMMANDS)
    described = set(re.findall(r"`(--?[a-z-]+)", page("commands.md") + page("inputs.md")))
    assert not options_of("discover") - described


def test_every_column_is_described():
    for name, columns in {
        "motifs": MotifRow._fields,
        "sites": Site._fields + Placement._fields,
        "aligned_sites": AlignedSite._fields,
        "regions": RegionRow._fields,
        "species": SpeciesRow._fields,
    }.items():
        table = page("files.md").split(f"### {name}.tsv")[1].split("\n#")[0]
        first_cells = " ".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))
        assert tuple(re.findall(r"`(\w+)`", first_cells)) == columns


def test_every_column_of_enrichment_is_described():
    tables = {"enrichment": EnrichedMotif, "region_motifs": RegionMotif, "spacing": Spacing}
    for name, row in {**tables, "known": KnownMatch}.items():
        table = page("enrichment.md").split(f"### {name}.tsv")[1].split("\n#")[0]
        first_cells = " ".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))
        assert tuple(re.findall(r"`(\w+)`", first_cells)) == row._fields


def test_every_column_of_conditions_is_described():
    table = page("conditions.md").split("### conditions.tsv")[1].split("\n#")[0]
    first_cells = " ".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))
    assert tuple(re.findall(r"`(\w+)`", first_cells)) == ConditionMotif._fields


def test_every_column_of_a_gene_is_described():
    table = page("relatives.md").split("## One row a gene")[1].split("\n#")[0]
    first_cells = " ".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))
    assert tuple(re.findall(r"`(\w+)`", first_cells)) == GeneHit._fields


def test_every_limit_is_stated():
    stated = re.findall(r"^\| (.*) \| ([\d,]+) \|$", page("limits.md"), re.MULTILINE)
    actual = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert {(what.lower(), most) for what, most in stated} == {
        (limit.what.lower(), f"{limit.most:,}") for limit in actual
    }
