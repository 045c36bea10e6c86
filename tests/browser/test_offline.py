"""The static lessons, a notebook's cell and the report, from file:// with no network."""

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import omegalens as ol
from omegalens import cli, synthetic
from omegalens.lessons.table import LESSONS
from tests.browser.dashboard import Dashboard
from tests.browser.phone import PHONE, SIDEWAYS, assert_fits_a_phone, assert_fits_sideways


@pytest.fixture
def offline(browser):
    """A phone without a network, on which nothing may be fetched or go wrong."""
    context, problems = browser.new_context(offline=True, **PHONE), []
    page = context.new_page()
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
    yield Dashboard(page, "")
    context.close()
    assert problems == []


def drag_changes_the_picture(view, number=0):
    slider = view.locator(".slider").nth(number)
    canvas, pictures = view.locator(".panels").nth(number).locator("canvas").last, set()
    for key in ("Home", "End"):
        slider.press(key)
        read = "c => new Promise(done => requestAnimationFrame(() => done(c.toDataURL())))"
        pictures.add(canvas.evaluate(read))
    return len(pictures) == 2


def test_the_lessons_work_as_a_static_site(offline, tmp_path):
    page, folder = offline.page, tmp_path / "new" / "site"
    assert CliRunner().invoke(cli.app, ["lessons", "--out", str(folder)]).exit_code == 0
    assert {file.stem for file in folder.iterdir()} == {"index", *LESSONS}
    assert max(file.stat().st_size for file in folder.iterdir()) < 2e6
    page.goto((folder / "index.html").as_uri())
    for lesson in LESSONS.values():
        page.get_by_role("link", name=lesson.title, exact=True).click()
        offline.shows(lesson.question)
        assert_fits_a_phone(offline)
        assert drag_changes_the_picture(page)
        assert "holds data" not in page.inner_text("body")

    page.get_by_role("link", name="One direction").click()
    offline.shows(LESSONS["rank-one"].question)
    page.locator(".slider").press("ArrowRight")
    page.get_by_role("button", name="Rank one").click()
    offline.shows("one direction is too few")
    mu = page.locator(".value").inner_text()
    page.get_by_role("slider", name="Training time").press("Home")
    expect(page.locator(".moment")).to_have_text("epoch 0")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".moment")).to_contain_text("step")
    assert page.locator(".value").inner_text() == mu

    assert drag_changes_the_picture(page)
    light = offline.picture()
    page.emulate_media(color_scheme="dark")
    changed = "([c, light]) => c.toDataURL() !== light"
    page.wait_for_function(changed, arg=[page.locator("canvas").first.element_handle(), light])
    page.set_viewport_size(SIDEWAYS)
    assert_fits_sideways(offline)

    page.set_viewport_size({"width": 320, "height": 664})
    under_buttons = """async figure => {
        for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
        const [canvas, { offsetLeft, offsetWidth }] = figure.children;
        const { data } = canvas.getContext("2d").getImageData(offsetLeft, 0, offsetWidth, 18);
        return data.some(Boolean);
    }"""
    assert not any(figure.evaluate(under_buttons) for figure in page.locator("figure").all())

    refused = CliRunner().invoke(cli.app, ["lessons", "--out", str(folder / "index.html")])
    assert (refused.exit_code, "Choose another folder" in refused.output) == (2, True)


def test_a_notebook_cell_and_the_report_are_live(offline, tmp_path):
    data, page = synthetic.clusters(samples_per_class=12), offline.page
    cell = ol.mu_path(ol.MatrixLVQ1(epochs=3), data.X, data.y)._repr_html_()
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{cell}", "utf-8")
    page.goto((tmp_path / "cell.html").as_uri())
    frame = page.frame_locator("iframe")
    own = frame.locator(".value").inner_text()
    assert drag_changes_the_picture(frame)
    frame.get_by_role("button", name="Play").click()  # the only replay is that of the model's μ
    expect(frame.locator(".value")).to_have_text(own)

    ol.analyze(data, "regularize", {"training": {"epochs": 3}}).report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".setting .name")).to_have_text(["γ", "μ"])
    assert drag_changes_the_picture(page, 0)
    assert drag_changes_the_picture(page, 1)
