import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(params=[1280, 800])
def visit(browser, request, tmp_path):
    """Opens a folder's page as if it were sent alone. It may fetch nothing, and log no error."""
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror"):
        page.on(event, lambda complaint: complaints.append(complaint))
    page.on("dialog", lambda dialog: (complaints.append(dialog), dialog.dismiss()))

    def visit(folder):
        page.goto(shutil.copy(folder / "report.html", tmp_path / "sent.html").as_uri())
        return page

    yield visit
    page.close()
    assert [url for url in requests if not url.startswith(("data:", tmp_path.as_uri()))] == []
    assert not complaints
