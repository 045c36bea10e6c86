from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

from playwright.sync_api import expect

from ui.playground.lessons import LESSONS
from ui.playground.settings import CONTROLS


def query(app):
    return {name: value for name, [value] in parse_qs(urlsplit(app.page.url).query).items()}


def test_the_pictures_follow_the_drag_and_the_link_repeats_them(visitor):
    app = visitor().open()
    assert set(query(app)) == set(CONTROLS)
    box = app.page.get_by_role("slider", name="μ", exact=True).bounding_box()
    mouse, middle, before = app.page.mouse, box["y"] + box["height"] / 2, query(app)["mu"]
    mouse.move(box["x"] + 3, middle)
    mouse.down()
    seen = []
    for share in (0.0, 0.5, 0.7):
        mouse.move(box["x"] + 3 + share * box["width"], middle, steps=4)
        app.page.evaluate("() => new Promise(requestAnimationFrame)")
        seen.append((float(app.readout("Effective rank")), *map(app.picture, range(3))))
    assert seen[0][0] == 1 < seen[1][0] < seen[2][0]
    assert all(len(set(pictures)) == 3 for pictures in zip(*seen, strict=True))
    assert query(app)["mu"] == before

    mouse.up()
    app.page.wait_for_url(lambda url: f"mu={before}&" not in url)
    assert app.settle().picture() == seen[2][1]
    student = visitor().open("?" + urlsplit(app.page.url).query)
    assert student.picture() == seen[2][1]

    app.page.go_back()
    expect(app.page.locator(".setting")).not_to_have_text(
        student.page.locator(".setting").inner_text()
    )
    assert query(app.settle())["mu"] == before


def test_training_replays_to_its_collapse_and_figures_download(app):
    app.open("?mu=0")
    finished = app.picture()
    app.page.get_by_role("slider", name="Training time").press("Home")
    expect(app.page.locator(".readouts")).to_contain_text("Effective rank 2.00")
    app.page.get_by_role("button", name="Step forward").click()
    expect(app.page.locator(".moment")).not_to_have_text("epoch 0")
    app.page.get_by_role("button", name="Play", exact=True).click()
    expect(app.page.get_by_role("button", name="Pause")).to_be_visible()
    expect(app.page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert app.picture() == finished

    svg = ElementTree.parse(app.download("SVG")).getroot()
    assert "Samples and decision regions (μ = 0)" in svg.itertext()
    assert app.download("PNG").read_bytes().startswith(b"\x89PNG")


def test_a_garbled_link_falls_back_and_a_lesson_takes_one_click(app):
    app.open("?samples_per_class=1e9&mu=nan&metric=![x](y)&seed=7")
    app.shows("samples_per_class must be a whole number from 8 to 200")
    assert [query(app)[name] for name in ("samples_per_class", "seed")] == ["100", "7"]

    lesson = LESSONS["wide"]
    app.click(lesson.title).shows(lesson.question[:30])
    assert float(app.readout("Λ on the data").rstrip("%")) < 20
    app.click("Regularized")
    assert app.readout("Λ on the data") == "100.0%"
    app.click("Answer").shows(lesson.answer[:30])


def test_on_a_phone_a_touch_moves_the_slider_and_nothing_overflows(visitor):
    app = visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True).open()
    slider = app.page.get_by_role("slider", name="μ", exact=True)
    slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 15})
    expect(app.page.locator(".readouts")).to_contain_text("Effective rank 2.00")
    assert app.main.evaluate("main => main.scrollWidth <= main.clientWidth")
