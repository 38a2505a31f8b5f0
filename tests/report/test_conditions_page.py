"""The page of `--by` as a reader uses it."""

import numpy as np
import pytest
from clustered import MOTIFS, write_genome

import phylomotif as pm

ODD = '</script><i>"=é$'
TOO_WIDE = "document.documentElement.scrollWidth > document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions_pages")
    table, random = write_genome(folder), np.random.default_rng(1)
    has_first = (table.index % 6 == 0) * 1.0
    scores = {f"day {n}": random.normal(size=600) + has_first * (n < 5) * 2 for n in range(200)}
    tables = {
        "few": ("cluster", table.assign(cluster=np.where(table.cluster == "a", ODD, "rest"))),
        "many": ("all", table.join(type(table)(scores))),
    }
    for name, (by, peaks) in tables.items():
        source = pm.Source(peaks=peaks, genome=folder / "genome.fa")
        pm.enrich(MOTIFS, source, by=by, threads=1, output=folder / name)
    return folder


def test_a_cell_opens_the_peaks_that_hold_its_motif(visit, pages):
    page = visit(pages / "few")
    names = page.locator("#heat thead a").all_inner_texts()
    assert names == [ODD, "rest", "all against the control"]
    row = page.locator("#heat tbody tr", has_text="first")
    assert row.locator("svg path").count() >= 9
    assert "effect +" in row.locator("td").first.get_attribute("title")
    row.locator("td").first.click()
    section = page.locator("#condition-1")
    section.locator(".logo svg").first.wait_for()
    held = section.locator(".holders tbody td:last-child").all_inner_texts()
    assert len(held) == 10
    assert all("first" in text for text in held)
    assert 100 <= int(section.locator("output").inner_text().split()[-1]) < 120
    assert not page.evaluate(TOO_WIDE)


def test_200_conditions_scroll_beside_the_logos_and_alike_ones_stand_together(visit, pages):
    page = visit(pages / "many")
    names = page.locator("#heat thead a").all_inner_texts()
    places = [names.index(f"day {n}") for n in range(5)]
    assert max(places) - min(places) < 10
    page.evaluate("document.getElementById('heat').scrollLeft = 1500")
    assert 0 < page.locator("#heat tbody svg").first.bounding_box()["x"] < 300
    assert page.locator("#heat td").first.bounding_box()["width"] >= 14
    assert not page.evaluate(TOO_WIDE)
