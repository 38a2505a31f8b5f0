"""The four pages as a reader uses them, in a wide window and a narrow one."""

import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from made_up import AWKWARD, made_up_discovery, random_tree
from matplotlib import pyplot
from pages import labels
from planted import FIRST, SECOND, decoys, motif, paired, regions, reverse

import phylomotif as pm
from phylomotif.alignment import Dropped
from phylomotif.plots.history import busiest
from phylomotif.results.wording import WITHOUT_CONTROL

ODD = '</script><i>"=é$'
LONG = "a_name_with_no_place_to_break_" * 4
A4 = 703  # CSS pixels between the margins
OUT_OF_VIEW = """() => {
  for (const part of document.querySelectorAll("section[hidden]")) part.hidden = false;
  for (const part of document.querySelectorAll("details")) part.open = true;
  dispatchEvent(new Event("toggle"));
  const edge = document.documentElement.clientWidth;
  return [...document.querySelectorAll("body *:not(svg *)")]
    .filter(part => part.getBoundingClientRect().right > edge
      || part.matches(".scroll") && part.scrollWidth > part.clientWidth + 1)
    .map(part => part.outerHTML.slice(0, 80));
}"""


def with_dropped(alignments):
    return replace(
        alignments,
        dropped=(Dropped("lost", "outside the alignment"),),
        dropped_species=(Dropped("yak", "not among --species"),),
    )


def cells(table, column):
    return table.locator(f"tbody td:nth-child({column})").all_inner_texts()


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    simulation, folder = pm.simulate(example=True), tmp_path_factory.mktemp("example")
    pm.save(simulation, folder)
    _, *genes = (line.split("\t") for line in (folder / "genes.gff3").read_text().splitlines())
    for number, gene in enumerate(genes):
        gene[8] += f";Name=Sym{number}"
        if number % 2:  # to the other side of its region, and the other strand
            gene[3:7] = str(int(gene[4]) + 151), str(int(gene[4]) + 750), ".", "+"
    (folder / "genes.gff3").write_text("".join("\t".join(gene) + "\n" for gene in genes))
    matrix = simulation.model.motifs[0].matrix
    known = [pm.KnownMotif(f"K{n}", name, matrix[n:]) for n, name in enumerate(["Own", "Kin"])]
    source = pm.Source(
        genes=folder / "genes.txt", annotation=folder / "genes.gff3", maf=folder / "genome.maf",
        reference="speciesA", downstream=20,
    )  # fmt: skip
    return source, [*known, *decoys(50)]


@pytest.fixture(scope="module")
def promoters(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("promoters")
    pm.discover(example[0], known=example[1], motifs=1, threads=1, output=folder)
    return folder


@pytest.fixture(scope="module")
def enriched_promoters(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enriched_promoters")
    pm.enrich(example[1], example[0], threads=1, output=folder)
    return folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    pm.save(made_up_discovery([*AWKWARD, LONG], ["<i>$a/é$" + LONG]), folder)
    return folder


@pytest.fixture(scope="module")
def enriched(tmp_path_factory):
    known = [motif(FIRST, "M1", ODD), motif(reverse(FIRST)[1:], "M2", "Twin")]
    known += [motif(SECOND, "M3", "Partner"), motif("ACACGTGTAA", "M4", "Twin of none")]
    folder, data = tmp_path_factory.mktemp("enriched"), regions(60, paired, species="ab")
    pm.enrich([*decoys(1996), *known], with_dropped(data), threads=1, output=folder)
    return folder


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    random = np.random.default_rng(3)
    tree = random_tree(random, [f"species{number}" for number in range(58)])
    tree = tree.with_lengths(random.uniform(0.01, 0.06, len(tree)))
    data = pm.simulate(
        tree=tree, motif=motif(FIRST).matrix, gains=0.3, losses=0.5, positives=60, negatives=1,
        length=40,
    )  # fmt: skip
    folder = tmp_path_factory.mktemp("traced")
    pm.history([motif(FIRST)], with_dropped(data.positives), tree=tree, threads=1, output=folder)
    return folder


@pytest.fixture(scope="module")
def study():
    data = with_dropped(regions(60, paired, species="ab", length=150))
    return pm.evaluate(data, models=["turnover", "reference"], repeats=2, names=[LONG], threads=1)


@pytest.fixture(scope="module")
def evaluated(study, tmp_path_factory):
    pm.save(study, folder := tmp_path_factory.mktemp("evaluated"))
    return folder


EVERY_PAGE = ["promoters", "enriched_promoters", "awkward", "enriched", "traced", "evaluated"]


@pytest.mark.parametrize("result", EVERY_PAGE)
def test_nothing_is_out_of_view_on_the_screen_or_on_paper(visit, request, result):
    page = visit(request.getfixturevalue(result))
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate(OUT_OF_VIEW) == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4, "height": 1000})
    assert page.evaluate(OUT_OF_VIEW) == []


@pytest.mark.parametrize("result", EVERY_PAGE)
def test_every_plot_has_labelled_axes(visit, request, result):
    page = visit(request.getfixturevalue(result))
    plots = page.evaluate("""() => [...document.querySelectorAll("img[data-name]")].map(
      image => [image.dataset.name, Array.from(atob(image.src.split(",")[1]), c => c.charCodeAt())]
    )""")
    assert plots
    for name, svg in plots:
        groups = ElementTree.fromstring(bytes(svg)).findall(".//{*}g[@id]")
        axes = [group for group in groups if group.get("id").startswith("matplotlib.axis")]
        assert axes or re.search(r"\.(sites|event-\d)$", name), name  # those are alignments
        for axis in axes:  # one without ticks shares its neighbour's
            parts = {part.get("id").split("_")[0] for part in axis}
            assert "text" in parts or not parts, name
    for logo in page.locator("#motifs .logo").all():
        assert re.search("Bits.*Position", logo.text_content(), re.DOTALL)


@pytest.mark.parametrize("result", ["awkward", "enriched", "traced", "evaluated"])
def test_every_page_says_what_was_left_out(visit, request, result):
    page = visit(request.getfixturevalue(result))
    page.get_by_role("link", name="Left out: 1 region, 1 species").click()
    text = page.inner_text("#data")
    assert re.search(r"outside the alignment\s.*lost", text)
    assert re.search(r"not among --species\syak", text)


def test_names_stay_text_and_figures_are_saved_from_the_page_alone(visit, awkward):
    page = visit(awkward)
    assert all(name in page.inner_text("main") for name in (*AWKWARD, "<i>$a/é$"))
    assert cells(page.locator(".holders"), 1)[0].startswith(f"{AWKWARD[0]} 0\nchr1:1-60")
    for ending in ("SVG", "PDF"):
        with page.expect_download() as download:
            page.get_by_role("link", name=ending).first.click()
        figure = awkward / "figures" / download.value.suggested_filename
        assert download.value.path().read_bytes() == figure.read_bytes()


@pytest.mark.parametrize("result", ["promoters", "enriched_promoters"])
def test_a_gene_is_found_with_its_site_counted_from_its_start(visit, request, example, result):
    folder = request.getfixturevalue(result)
    page, found = visit(folder), pm.load(folder)
    table, name = page.locator(".holders").first, found.motifs[0].motif
    held = [row for row in found.region_motifs if row.motif == name]
    assert f"The {len(held)} genes with a site" in table.inner_text()
    genes = {}  # the first base of each, from 1, straight from the annotation
    for line in example[0].annotation.read_text().splitlines():
        if (gff := line.split("\t"))[2:3] == ["gene"]:
            genes[re.search("Name=([^;]+)", gff[8])[1]] = gff[6], int(gff[3 + (gff[6] == "-")])
    strands = set()
    for row in held[:12]:
        region = found.regions[row.region_number - 1]
        symbol = found.region_genes[row.region_number - 1].gene
        whole = f"{region.chrom}:{region.start + 1:,}-{region.end:,}"
        table.locator("input").fill(whole.replace(",", ""))
        shown = table.locator("tbody td").all_inner_texts()
        assert shown[:2] == [f"{row.region}\n{whole}", symbol]
        strand, first = genes[symbol]
        start = region.start + 1 + row.start - first
        if strand == "-":
            start = first - (region.end - row.start)
        ends = [int(word) for word in shown[4].replace("−", "-").split(" to ")]
        assert ends == [start, start + row.end - row.start - 1]
        low, high = sorted(first + end * (-1 if strand == "-" else 1) for end in ends)
        assert f"{region.chrom}:{low:,}-{high:,} ({'+-'[strand != row.strand]})" in shown[3]
        strands.add(strand)
    assert strands == {"+", "-"}
    table.locator("input").fill(symbol.lower())
    assert symbol in cells(table, 2)
    table.locator("input").fill("no such")
    assert table.locator("output").inner_text().startswith("No such gene here.")
    drawn = labels(next(folder.glob("figures/*.positions.svg")))
    assert "Distance from the gene's start (bp)" in drawn
    assert "No control was used" not in page.inner_text("main")


@pytest.mark.parametrize("result", ["promoters", "enriched_promoters"])
def test_tables_without_the_later_columns_still_give_a_page(request, result, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(result), tmp_path / "earlier")
    for name, column in {"regions.tsv": "chrom_strand", "known.tsv": "family"}.items():
        if (file := folder / name).exists():
            table = pd.read_csv(file, sep="\t", dtype=str).drop(columns=column)
            table.to_csv(file, sep="\t", index=False)
    assert "genes with a site" in pm.redraw(folder, figures=0).read_text()


def test_the_genes_are_sorted_by_any_column(visit, promoters):
    table = visit(promoters).locator(".holders")
    assert len(cells(table, 1)) == 10
    while table.locator(".more").is_visible():
        table.locator(".more").click()
    assert len(cells(table, 1)) == len(pm.load(promoters).region_motifs)
    for is_descending in (True, False):
        table.get_by_role("button", name="From the gene's start").click()
        starts = [int(text.replace("−", "-").split()[0]) for text in cells(table, 5)]
        assert starts == sorted(starts, reverse=is_descending)
    table.get_by_role("button", name="Symbol").click()
    symbols = [re.sub(r"\d+", lambda digits: digits[0].zfill(9), s) for s in cells(table, 2)]
    assert symbols == sorted(symbols)


def test_the_first_table_leads_to_the_known_motif_and_its_family(visit, promoters):
    page = visit(promoters)
    best, other = (match.name for match in pm.load(promoters).matches[:2])
    assert {best, other} == {"Own", "Kin"}
    assert f"{best} close match\nor its family: {other}" in page.inner_text(".answer")
    page.locator("#motif-1 summary").click()
    page.locator(".answer").get_by_role("link", name=best).click()
    page.wait_for_function("document.querySelector('#motif-1 details').open")
    assert abs(page.locator("#known-1").bounding_box()["y"]) < 50
    assert re.search(rf"close match.*E [=<].*{other}", page.inner_text("#known-1"))


@pytest.mark.parametrize("result", ["awkward", "enriched"])
def test_without_a_control_the_page_says_what_significant_means(visit, request, result):
    assert WITHOUT_CONTROL in visit(request.getfixturevalue(result)).inner_text("main")


@pytest.mark.parametrize(
    ("gain", "p", "answer", "leads"),
    [
        (0.05, 0.001, "The other species help", True),
        (-0.05, 0.001, "The other species do harm", True),
        (0.05, 0.3, "The other species make no clear difference", False),
        (0.0001, 0.001, "The other species make no clear difference", False),
        (0.05, None, "It is open whether the other species help", False),
    ],
)
def test_evaluate_first_says_whether_the_other_species_help(
    visit, study, tmp_path, gain, p, answer, leads
):
    rows = [r._replace(motif_auroc=0.8 + gain * (r.model != "reference")) for r in study.summary]
    pairs = [pair._replace(p_value=p) for pair in study.comparisons]
    pm.save(replace(study, summary=rows, comparisons=pairs), tmp_path / "out", report=False)
    page = visit(pm.redraw(tmp_path / "out", figures=0).parent)
    assert page.inner_text("h1") == answer
    assert page.locator("tr.best").count() == leads
    assert ("No one setting leads" not in page.inner_text("main")) == leads


def test_the_busiest_branches_are_numbered_each_on_its_own_line(visit, traced):
    page, result = visit(traced), pm.load(traced)
    nodes, tree = busiest(result.branches), result.model.background.topology
    events = [branch.gains + branch.losses for branch in result.branches]
    assert [events[node] for node in nodes] == sorted(events, reverse=True)[:10]
    rows = page.locator(".busiest tr").all()[1:]
    for number, (row, node) in enumerate(zip(rows, nodes, strict=True), 1):
        assert row.inner_text().startswith(f"{number}\t")
        ends = re.findall(r"species\d+", row.inner_text().split("on the way")[0])
        assert min(set.intersection(*(set(tree.lineage(name)) for name in ends))) == node
        assert ("on the way to species0" in row.inner_text()) == (
            node in tree.lineage("species0")[1:]
        )

    page.set_content((traced / f"figures/{FIRST}.branches.svg").read_text().split('.dtd">')[1])
    boxes = {text.text_content(): text.bounding_box() for text in page.locator("text").all()}
    middles = {name: box["y"] + box["height"] / 2 for name, box in boxes.items()}

    def level(node):
        below = [level(child) for child in tree.children[node]]
        return (min(below) + max(below)) / 2 if below else middles[tree.names[node]]

    places = np.array([(boxes[str(n)]["x"], middles[str(n)]) for n in range(1, 11)])
    assert places[:, 1] == pytest.approx([level(node) for node in nodes], abs=2.5)
    apart = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(10, 1)]
    assert apart.min() > 10


def names(page):
    return page.locator("#motifs tbody b").all_inner_texts()


def test_enrich_s_filter_rows_and_groups_work_together(visit, enriched):
    page, found = visit(enriched), pm.load(enriched)
    leaders = [row.name or row.motif for row in found.leaders]
    (head,), (member,) = {ODD, "Twin"} & set(leaders), {ODD, "Twin"} - set(leaders)
    assert names(page) == leaders
    page.fill("#find", member.upper())
    assert names(page) == [head, member]
    page.fill("#find", "m1" if head == ODD else "m2")
    assert names(page) == [head]
    for choice in ("significant", "leader"):
        page.select_option("#shown", choice)
        page.click(".group")
        assert names(page)[0] == head
        assert member in names(page)
        page.click(".group")
        assert names(page) == [head]
    page.select_option("#shown", "significant")
    page.fill("#find", "twin")
    assert names(page) == ["Twin"]
    page.get_by_role("button", name="Show 1 more that is not significant").click()
    assert (names(page), page.input_value("#shown")) == (["Twin", "Twin of none"], "all")

    page.fill("#find", "")
    assert len(names(page)) == page.locator("#motifs .logo svg").count() == 100
    shares = {row.name or row.motif: row.region_share for row in found.motifs}
    for best in (max, min):
        page.locator("#motifs").get_by_role("button", name="Regions").click()
        assert shares[names(page)[0]] == best(shares.values())
    page.click("#more")
    assert len(names(page)) == 600


def test_enrich_is_as_it_was_left_after_back(visit, enriched, tmp_path):
    page = visit(enriched)

    def view():
        return names(page), page.input_value("#shown"), page.input_value("#find")

    page.click(".group")
    page.select_option("#shown", "all")
    page.locator("#motifs").get_by_role("button", name="Motif").click()
    page.fill("#find", "m")
    before = view()
    member = page.locator("#motifs .significant:not(.leader) a").first
    section = page.locator(member.get_attribute("href"))
    assert not section.is_visible()
    member.click()
    section.locator("tbody tr").first.wait_for()
    (tmp_path / "other.html").write_text("<link rel=icon href=data:,>")
    page.goto((tmp_path / "other.html").as_uri())
    for _ in range(2):
        page.go_back()
        assert view() == before
    page.reload()
    assert view() == before


@pytest.fixture(scope="module")
def hundred(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hundred")
    found = made_up_discovery("a", [f"m{n}" for n in range(100)], regions=160, sites=160)
    pm.save(found, folder)
    return folder


def test_a_hundred_motifs_make_a_light_page_whose_tables_state_their_most(visit, hundred):
    assert (hundred / "report.html").stat().st_size < 10e6
    page = visit(hundred)
    assert page.locator(".answer img").count() == 100
    assert page.locator(".holders tbody tr").count() == 5 * 10
    assert page.locator("#motif-5 figure").count() > page.locator("#motif-6 figure").count() == 1
    assert "All are here" in page.inner_text("#motif-5")
    page.locator(".answer a[href='#holders-100']").click()
    table = page.locator("#holders-100")
    table.locator("tbody tr").first.wait_for()
    assert "at most 150 rows, the best. region_motifs.tsv has all 160" in table.inner_text()
    table.locator("input").fill("a 159")
    assert "None among these 150; look in region_motifs.tsv" in table.inner_text()


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        *(("promoters", kind) for kind in ("logo", "dependencies", "rates", "ages", "positions")),
        *(("enriched_promoters", kind) for kind in ("logo", "positions")),
        *(("traced", kind) for kind in ("logo", "branches", "presence")),
    ],
)
def test_python_draws_the_same_plots_within_a_figure_of_its_own(request, result, kind):
    matplotlib.use("agg")
    found = pm.load(request.getfixturevalue(result))
    axes = getattr(found, f"draw_{kind}")(motif=found.motifs[0].motif)
    axes.figure.canvas.draw()
    pyplot.close(axes.figure)
    assert axes.has_data()
    assert all((axes.get_xlabel(), axes.get_ylabel()))
    corners = axes.get_tightbbox().corners()
    assert all(axes.figure.bbox.padded(1).contains(*corner) for corner in corners)
    with pytest.raises(pm.PhylomotifError, match="no motif 'other'"):
        getattr(found, f"draw_{kind}")(motif="other")
