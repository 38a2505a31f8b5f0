import shutil

import pytest
from planted import FIRST, SECOND, decoys, motif, paired, regions, reverse
from playwright.sync_api import sync_playwright

import phylomotif as pm

AWKWARD = '</script><i>"=é$'
COLLECTION = [
    *decoys(30), motif(FIRST, "M1", AWKWARD), motif(reverse(FIRST)[1:], "M2", "Twin"),
    motif(SECOND, "M3", "Partner"),
]  # fmt: skip


def test_the_page_in_a_browser_with_2000_motifs(tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    collection = [*decoys(1997), *COLLECTION[-3:]]
    found = pm.enrich(collection, regions(30, paired, species="ab"), output=tmp_path / "out")
    address, requests, complaints = (tmp_path / "out/report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror"):
            page.on(event, lambda complaint: complaints.append(complaint))
        page.goto(address)

        def names():
            return page.locator("#motifs tbody b").all_inner_texts()

        assert names() == [row.name or row.motif for row in found.leaders]
        assert page.locator("#motifs .positions svg").count() == len(found.leaders)
        page.locator(".group").first.click()
        assert {AWKWARD, "Twin", "Partner"} <= set(names())
        page.select_option("#shown", "all")
        assert len(names()) == page.locator("#motifs .logo svg").count() == 100
        for best in (max, min):
            page.get_by_role("button", name="Shuffled").click()
            shares = {row.name or row.motif: row.control_share for row in found.motifs}
            assert shares[names()[0]] == best(shares.values())
        page.click("#more")
        assert len(names()) == 600
        page.fill("#find", "partn")
        assert names() == ["Partner"]
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not complaints
