"""Each thing that `ui/streamlit_internals.py` assumes, on a real server."""

import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.browser.server import ROOT, free_port, kill, wait_until_healthy

KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
    constructor(...given) { super(...given); window.socket = this; }
}"""


@pytest.fixture(scope="module")
def address(browser):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "tests/browser/internals_app.py"]
    process = subprocess.Popen(
        [*command, f"--server.port={port}"], cwd=ROOT, stdout=subprocess.DEVNULL
    )
    try:
        wait_until_healthy(f"http://127.0.0.1:{port}", process)
        yield f"http://127.0.0.1:{port}"
    finally:
        kill(process)


def metric(app, label):
    box = app.page.get_by_test_id("stMetric").filter(has_text=label)
    return box.get_by_test_id("stMetricValue")


def act(app, action, session=""):
    return app.page.request.get(f"{app.address}/act/{action}?session={session}").json()


def wait_for(app, session, state):
    deadline = time.monotonic() + 15
    while (found := act(app, "look", session)) != state:
        assert time.monotonic() < deadline, found
        time.sleep(0.1)


def test_a_session_outlasts_its_tab_until_it_is_closed(app, visitor):
    session = metric(app.open(), "Session").inner_text()
    assert act(app, "look", session) == {"connected": True, "has state": True}
    app.page.goto("about:blank")
    wait_for(app, session, {"connected": False, "has state": True})
    act(app, "close", session)
    visitor().open()  # Streamlit's loop refers to the last session that it served
    wait_for(app, session, {"connected": False, "has state": False})


def test_the_added_subprotocol_reaches_the_first_run(app):
    session, tab = (metric(app.open(), label).inner_text() for label in ("Session", "Tab"))
    app.page.reload()
    expect(metric(app, "Session")).not_to_have_text(session)
    assert metric(app, "Tab").inner_text() == tab


def test_a_tab_that_reconnects_names_its_session(app):
    app.page.add_init_script(KEEP_SOCKET)
    session = metric(app.open(), "Session").inner_text()
    with app.page.expect_websocket():
        app.page.evaluate("window.isFirstLoad = true; socket.close()")
    app.page.wait_for_function("socket.readyState === WebSocket.OPEN")
    wait_for(app, session, {"connected": True, "has state": True})
    assert app.page.evaluate("window.isFirstLoad")

    act(app, "forget", session)
    with app.page.expect_event("load"):  # the server turns it away, and it reloads
        app.page.evaluate("socket.close()")
    expect(metric(app, "Session")).not_to_have_text(session)


def test_an_upload_is_held_unless_it_is_freed(app):
    app.open().upload("a.csv", "1,2")
    expect(metric(app, "Held")).to_have_text("1")
    app.page.get_by_text("Free it").click()
    expect(metric(app, "Held")).to_have_text("0")


def test_a_file_outlasts_the_runs_until_the_cleanup(app):
    url = app.open().page.locator("audio").evaluate("sound => sound.src")
    app.page.get_by_text("Hide the sound").click()
    expect(app.page.locator("audio")).to_have_count(0)
    assert app.settle().page.request.get(url).status == 200
    act(app, "clean")
    assert app.page.request.get(url).status == 404


def test_the_side_margins_are_narrow_and_captions_are_darker(app):
    block = app.open().page.get_by_test_id("stMainBlockContainer")
    expect(block).to_have_css("padding-left", "30px")
    expect(app.page.get_by_test_id("stCaptionContainer")).to_have_css("opacity", "0.8")


def test_a_container_in_the_top_bar_can_be_clicked(app):
    mark = app.open().page.get_by_role("button", name="Mark")
    bar = app.page.get_by_test_id("stHeader").bounding_box()
    assert mark.bounding_box()["y"] < bar["height"] / 2
    assert mark.bounding_box()["x"] > bar["width"] / 2
    mark.click(timeout=5000)  # which fails if the bar covers it
