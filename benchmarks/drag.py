"""Frames a second while μ is dragged, and the wait for a new path. Needs Chromium on PATH."""

import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from tests.browser.dashboard import Dashboard
from tests.browser.server import serve

CASES = {
    "opening picture": "",
    "6 classes, 18 local metrics": "?classes=6&metric=local&prototypes=3&samples_per_class=200",
    "wide data": "?lesson=wide",
}

# One step of the slider for each frame that the browser presents.
SWEEP = """async (slider) => {
    const [frames, start] = [150, performance.now()];
    for (let k = 0; k < frames; k++) {
        slider.value = k % slider.max;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }
    return (1000 * frames) / (performance.now() - start);
}"""


def seconds_to_new_picture(app: Dashboard) -> float:
    before, start = app.picture(), time.perf_counter()
    app.page.get_by_role("slider", name="Elongation").press("ArrowRight")
    while app.picture() == before and time.perf_counter() - start < 30:
        time.sleep(0.02)
    return time.perf_counter() - start


def main() -> None:
    with serve() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, link in CASES.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            app = Dashboard(page, server.address).open(link)
            wait = statistics.median(seconds_to_new_picture(app.settle()) for _ in range(5))
            rate = app.settle().page.locator(".slider").evaluate(SWEEP)
            print(f"{name}: {rate:.0f} frames a second; a new path shows in {wait:.2f} s")
            page.close()


if __name__ == "__main__":
    main()
