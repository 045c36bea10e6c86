"""From typing `omegalens` to the first picture in a browser that is already open.

The first launch has empty caches, and the others reuse its kernels and its opening picture. The
page is whole once the lessons are there too. The server's processor seconds up to the picture,
read from Linux's /proc, depend less on what else the machine is doing.

Run from the repository's root with `python -m benchmarks.launch`. It needs Chromium.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.classroom import processor_seconds
from tests.browser.server import free_port, wait_until_healthy

LAUNCHES = 5
DRAWN = """() => [...document.querySelectorAll('.stBidiComponent *')].some((host) => {
    const c = host.shadowRoot?.querySelector('.panels canvas');
    return c?.width && c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean);
})"""


def launch(browser: Browser, cache: str) -> tuple[float, ...]:
    """Seconds to the server's answer, the first words, the picture and the whole page; and CPU."""
    port, page = free_port(), browser.new_page()
    address = f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("omegalens"), "--port", str(port)]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
    start = perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until_healthy(address, server)
            answered = perf_counter() - start
            page.goto(address, wait_until="commit")
            page.get_by_test_id("stElementContainer").first.wait_for(state="attached")
            words = perf_counter() - start
            page.wait_for_function(DRAWN, timeout=120_000)
            drawn, used = perf_counter() - start, processor_seconds(server.pid)
            page.get_by_text("Local or global").wait_for(timeout=120_000)
            return answered, words, drawn, perf_counter() - start, used
        finally:
            page.close()
            server.kill()


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first, *later = (launch(browser, cache) for _ in range(1 + LAUNCHES))
    print(f"{'':24}{'answers':>9}{'words':>9}{'picture':>9}{'whole':>9}{'CPU':>9}")
    for name, seconds in {
        "first, compiling": first,
        f"compiled, median of {LAUNCHES}": np.median(later, axis=0),
        "compiled, fastest": min(later, key=lambda times: times[2]),
    }.items():
        print(f"{name:24}" + "".join(f"{each:7.1f} s" for each in seconds))
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
