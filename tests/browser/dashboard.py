"""Using the dashboard as a person does."""

import time

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.navigation import GROUPS

_TIMEOUT_SECONDS = 120

# Sliders and charts debounce: while a short timer is pending, a rerun may yet be requested.
_TRACK_TIMERS = """(() => {
    const [set, clear, pending] = [setTimeout, clearTimeout, (window.pendingTimers = new Set())];
    window.setTimeout = (callback, delay, ...rest) => {
        const id = set(callback, delay, ...rest);
        if (!(delay > 300)) {
            pending.add(id);
            set(() => pending.delete(id), delay);
        }
        return id;
    };
    window.clearTimeout = (id) => (pending.delete(id), clear(id));
})()"""

_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState
    === 'notRunning' && !pendingTimers.size && !document.querySelector(
    '[data-testid=stProgress], [data-testid=stSkeleton], [data-stale=true]')"""

# React runs effects, which may request a rerun, after it has painted.
_IDLE_AFTER_PAINTING = f"""async () => {{
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    return ({_IDLE})();
}}"""


class ScriptRuns:
    """The state of a page's script runs, read from its websocket."""

    def __init__(self, page):
        self.requests = self.finished = 0
        self.requested = self.running = False
        page.on("websocket", self._listen)

    def _listen(self, socket):
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        # The server ignores the timer of a fragment that is gone.
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.requests += 1
            self.requested = True

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.requested, self.running = False, True
        elif message.HasField("script_finished"):
            self.finished += 1
            self.running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Dashboard:
    def __init__(self, page, address):
        self.page = page
        self.address = address
        self.main = page.get_by_test_id("stMain")
        self._runs = ScriptRuns(page)
        page.add_init_script(_TRACK_TIMERS)

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        expect(self.main.get_by_test_id("stElementContainer").first).to_be_attached()
        return self.settle()

    def settle(self):
        """Wait until nothing runs any more."""
        return self._settle(requests=0)

    def _settle(self, requests):
        """Wait until the page has requested that many runs in all, and has drawn the last."""
        runs, deadline = self._runs, time.monotonic() + _TIMEOUT_SECONDS
        while True:
            self.page.wait_for_function(_IDLE, timeout=1000 * _TIMEOUT_SECONDS)
            finished = runs.finished
            drawn = self.page.evaluate(_IDLE_AFTER_PAINTING) and runs.finished == finished
            if drawn and runs.requests >= requests and not (runs.requested or runs.running):
                break
            assert time.monotonic() < deadline, f"the page did not settle: {vars(runs)}"
        assert "fault in omegalens" not in self.main.inner_text()
        return self

    def leave_for(self, title):
        """Choose a page from the menu, and do not wait for it."""
        group = next(group for group, names in GROUPS.items() if title.lower() in names)
        self.page.get_by_test_id("stTopNavSection").filter(has_text=group).last.click()
        self.page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).last.click()

    def go(self, title):
        self.leave_for(title)
        expect(self.page.get_by_role("heading", name=title, exact=True).first).to_be_attached()
        return self.settle()

    def upload(self, file, content=None, label=None):
        if content is not None:
            content = content.encode() if isinstance(content, str) else content
            file = {"name": file, "mimeType": "application/octet-stream", "buffer": content}
        uploaders = self.page.get_by_test_id("stFileUploader")
        uploader = uploaders.filter(has_text=label) if label else uploaders.first
        requests = self._runs.requests
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            uploader.locator("input").set_input_files(file)
        return self._settle(requests + 1)

    def select(self, label, option):
        box = self.page.get_by_test_id("stSelectbox").filter(has_text=label).get_by_role("combobox")
        for attempts_left in (4, 3, 2, 1, 0):
            box.click()
            box.fill(option)
            try:
                self.page.get_by_role("option", name=option, exact=True).click(timeout=6000)
                break
            except BrowserTimeout:
                # A menu closes when its page scrolls, as it does while an expander unfolds.
                if not attempts_left:
                    raise
                box.blur()
        return self.settle()

    def set_role(self, line, role):
        """In the Data page's table, whose cells are drawn on a canvas. Lines count from 0."""
        grid = self.main.get_by_test_id("stDataFrame").first.locator(".dvn-scroller")
        requests, place = self._runs.requests, {"x": 175, "y": 33 * line + 50}
        grid.click(position=place)
        self.page.wait_for_function("!pendingTimers.size")
        self.page.keyboard.press("Enter")
        self.page.get_by_role("option", name=role, exact=True).click()
        return self._settle(requests + 1)

    def click(self, text):
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        return self.settle()

    def type(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")
        return self.settle()

    def press(self, slider, key):
        self.page.get_by_role("slider", name=slider, exact=True).press(key)
        return self.settle()

    def metric(self, label):
        metric = self.page.get_by_test_id("stMetric").filter(has_text=label)
        return metric.get_by_test_id("stMetricValue").inner_text()

    def readout(self, label):
        """The value of a readout beside the live slider."""
        readout = self.page.locator(".readouts > span").filter(has_text=label).first
        return readout.locator("b").inner_text()

    def picture(self, panel=0):
        return self.page.locator(".panels canvas").nth(panel).evaluate("c => c.toDataURL()")

    def plotted(self, key, trace=0, field="y"):
        """The numbers that a chart draws."""
        plot = self.page.locator(f".st-key-{key} .js-plotly-plot")
        expect(plot.locator(".main-svg").first).to_be_visible()
        read = "(plot, [trace, field]) => Array.from(plot._fullData[trace][field])"
        return plot.evaluate(read, [trace, field])

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=label).first.click()
        return download.value.path()

    def shows(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
