"""Names that look like markup stay text, on every page and in the report."""

import csv
import io
import re

from tests.report.odd_names import FEATURES, FILE, GROUP, TARGET, odd_table

# What the names would turn into if anything interpreted them.
INTERPRETED = """() => [
    ...document.querySelectorAll('img[src$="y"], a[*|href="y"], a[href$="/y"], .katex'),
    ...[...document.querySelectorAll('strong')].filter(e => e.textContent === 'g'),
    ...(document.body.innerText.includes('😄') ? [document.body] : []),
].map(element => element.outerHTML.slice(0, 200))"""


def watched(page):
    """Collects the dialogs that the names would open, and the requests that they would make."""
    events = []
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.endswith("/y") and events.append(request.url))
    return events


def test_names_stay_text_on_every_page_and_in_the_report(app, visitor, tmp_path):
    events = watched(app.page)
    app.open("data").upload(FILE, odd_table())
    app.shows("Please check")
    assert app.page.evaluate(INTERPRETED) == []
    app.click(f"Group by {GROUP} (as now)")
    assert app.page.evaluate(INTERPRETED) == []
    app.go("Playground").click("My data")
    assert FILE in app.main.inner_text().replace("\u2060", "")
    assert app.page.evaluate(INTERPRETED) == []
    for title in ("Prepare", "Train", "Validate", "Regularize", "Rank", "Apply", "Report"):
        app.go(title)
        assert FILE in app.main.inner_text().replace("\u2060", ""), title
        assert app.page.get_by_test_id("stAlertContentError").all_inner_texts() == [], title
        assert app.page.evaluate(INTERPRETED) == [], title
        for tab in app.main.get_by_role("tab").all()[1:]:
            tab.click()
            app.settle()
            assert app.page.evaluate(INTERPRETED) == [], (title, tab.inner_text())
        if title == "Apply":
            text = app.download("Download predictions").read_text(encoding="utf-8-sig")
            rows = list(csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC))
            assert rows[1][0].startswith("'@s0")
            assert any(isinstance(cell, float) and cell < 0 for row in rows for cell in row)
    assert f"group={GROUP!r}" in app.main.inner_text()
    assert events == []

    path = tmp_path / "report.html"
    path.write_bytes(app.download("Download the report").read_bytes())
    page, requests = visitor(offline=True).page, []
    events = watched(page)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert page.locator(".plot.js-plotly-plot").count() == page.locator(".plot").count() > 15
    assert page.evaluate(INTERPRETED) == []
    assert all(name in page.inner_text("body") for name in (FILE, TARGET, GROUP, FEATURES[2]))

    def saved(button):
        with page.expect_download() as download:
            button.click()
        return download.value.path().read_text(encoding="utf-8-sig")

    svg = saved(page.locator("button[value=omegalens-relevances]"))
    assert svg.startswith("<svg")
    assert "![x](y)" in svg
    assert not re.search("<(a|img|script)[ >]", svg)
    assert '"\'=1+1"' in saved(page.locator("a[download='omegalens-relevances.csv']"))
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [path.as_uri()]
    assert events == []
