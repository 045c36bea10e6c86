from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

from playwright.sync_api import expect

from omegalens.lessons.table import LESSONS
from tests.browser.phone import PHONE, SIDEWAYS, assert_fits_a_phone, assert_fits_sideways, box
from ui.playground.settings import CONTROLS


def query(app):
    return {name: value for name, [value] in parse_qs(urlsplit(app.page.url).query).items()}


def test_the_pictures_follow_the_drag_and_the_link_repeats_them(visitor):
    app = visitor().open()
    assert set(query(app)) == set(CONTROLS)
    track = app.page.get_by_role("slider", name="μ", exact=True).bounding_box()
    mouse, middle, before = app.page.mouse, track["y"] + track["height"] / 2, query(app)["mu"]
    mouse.move(track["x"] + 3, middle)
    mouse.down()
    seen = []
    for share in (0.0, 0.5, 0.7):
        mouse.move(track["x"] + 3 + share * track["width"], middle, steps=4)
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
    assert '"replays":[{"first"' in app.download("Save this view").read_text("utf-8")
    assert app.download("PNG").read_bytes().startswith(b"\x89PNG")


def test_a_garbled_link_falls_back_and_a_lesson_takes_one_click(app):
    app.open("?samples_per_class=1e9&mu=nan&metric=![x](y)&seed=7")
    app.shows("samples_per_class must be a whole number from 8 to 200")
    assert [query(app)[name] for name in ("samples_per_class", "seed")] == ["100", "7"]

    lesson = LESSONS["wide"]
    app.click(lesson.title).shows(lesson.question[:30])
    assert float(app.readout("Λ on the data").rstrip("%")) < 20
    app.click("Answer").shows(lesson.answer[:30])
    app.page.locator(".switch").get_by_text("Regularized").click()
    app.shows("Train shows Λ as trained")
    assert app.settle().readout("Λ on the data") == "100.0%"
    assert query(app)["afterwards"] == "regularized"
    answer, readouts, panels = (box(app, name) for name in (".answer", ".readouts", ".panels"))
    assert answer["bottom"] <= readouts["top"] < panels["bottom"] <= 768

    app.click("Collapse").shows("Before training")
    app.click("Large or important").press("Marked", "Home")
    assert query(app) == {"lesson": "importance", "position": "0", "seed": "0"}


def test_the_keyboard_reaches_mu_and_the_words_and_my_data_has_an_address(app):
    app.open("?lesson=spreading").page.keyboard.press("Tab")
    expect(app.page.get_by_role("slider", name="μ", exact=True)).to_be_focused()
    app.page.get_by_role("button", name="the ellipse").press("Enter")
    app.shows("Two parallel lines are a collapsed ellipse")
    app.page.get_by_role("button", name="Effective rank").press("Space")
    app.shows("How many directions Λ really uses")

    app.click("My data").shows("Wine cultivars")
    app.page.reload()
    app.shows("Wine cultivars")
    assert "This file holds data" in app.settle().download("holds this data").read_text("utf-8")
    app.page.go_back()
    app.shows(LESSONS["spreading"].question[:30])

    app.settle().go("Train").shows("An example with classes")
    app.click("Use my data").shows("Next: Prepare")


def test_on_a_phone_all_lessons_the_slider_and_two_pictures_are_in_view(visitor):
    app = visitor(**PHONE).open()
    slider = app.page.get_by_role("slider", name="μ", exact=True)
    slider.tap(position={"x": slider.bounding_box()["width"] - 2, "y": 15})
    expect(app.page.locator(".readouts")).to_contain_text("Effective rank 2.00")
    for lesson in LESSONS.values():
        expect(app.page.get_by_text(lesson.title, exact=True).first).to_be_in_viewport(ratio=1)
        app.settle().click(lesson.title).shows(lesson.question[:30])
        assert_fits_a_phone(app)
    assert app.main.evaluate("main => main.scrollWidth <= main.clientWidth")

    app.page.get_by_test_id("stExpandSidebarButton").tap()
    app.page.get_by_test_id("stSidebarNavLink").filter(has_text="Theory").tap()
    expect(app.page.get_by_test_id("stSidebar")).not_to_be_in_viewport()
    app.page.set_viewport_size(SIDEWAYS)
    assert_fits_sideways(app.open("?lesson=batch"))


def test_train_takes_the_mu_of_a_drag_just_before_and_back_returns(app):
    for address, share in (("?lesson=spreading", 0.6), ("?data=own", 0.8)):
        app.open(address)
        slider, value = app.page.locator(".slider"), app.page.locator(".value")
        before = value.inner_text()
        button = app.page.get_by_role("button", name="Train with this μ").bounding_box()
        slider.click(position={"x": share * slider.bounding_box()["width"], "y": 15})
        app.page.evaluate("() => new Promise(requestAnimationFrame)")
        dragged = value.inner_text()
        app.page.mouse.click(button["x"] + 20, button["y"] + 10)
        app.page.wait_for_url("**/train")
        app.settle()
        assert value.inner_text() == dragged != before
        app.page.go_back()
        app.shows("Train with this μ")
        assert ("data" in query(app.settle())) == ("data" in address)


def test_theory_keeps_mu_for_another_c_and_in_its_saved_view(app):
    value = app.open("theory").page.locator(".value").first
    app.page.locator(".slider").first.press("End")
    app.settle().click("−1, 0.5, 2")
    expect(value).to_have_text("30")
    assert '"index":49' in app.download("Save this view").read_text("utf-8")
