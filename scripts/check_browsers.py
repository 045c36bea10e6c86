"""A short journey in Firefox and WebKit: drag, upload a folder, reload, download, a lesson offline.

Run it with `make check-browsers`. docs/deployment.md lists the programs that it needs.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, WebDriverException
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from omegalens import synthetic
from omegalens.lessons.site import write_site
from omegalens.saving import container
from tests.browser.server import serve

# The live slider lies in a shadow root, which selectors do not enter.
_FIND = """const roots = [document, ...[...document.querySelectorAll('*')].map(e => e.shadowRoot)];
    return roots.flatMap(root => [...root?.querySelectorAll(arguments[0]) ?? []])
        .find(e => e.textContent.includes(arguments[1]))"""
_IDLE = "[data-testid=stApp][data-test-script-state=notRunning]"


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"This needs {name} on PATH. See docs/deployment.md.")


def firefox(downloads: Path) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or program("firefox")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(downloads: Path) -> WebDriver:
    (downloads / "user-dirs.dirs").write_text(f'XDG_DOWNLOAD_DIR="{downloads}"\n')
    environment = os.environ | {"XDG_CONFIG_HOME": str(downloads)}
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


class Journey:
    def __init__(self, browser: WebDriver, address: str, folder: Path, downloads: Path) -> None:
        self.browser, self.address = browser, address
        self.folder, self.downloads = folder, downloads
        self.until = WebDriverWait(browser, 60, 0.2, [StaleElementReferenceException]).until

    def find(self, selector: str, text: str = "") -> WebElement:
        missing = f"there is no {selector} with {text!r}"
        return self.until(lambda _: self.browser.execute_script(_FIND, selector, text), missing)

    def picture(self) -> str:
        return self.browser.execute_script("return arguments[0].toDataURL()", self.find("canvas"))

    def slide(self) -> None:
        """The picture must follow while the button is still down."""
        slider, before = self.find(".slider"), self.picture()
        left, right = (int(share * slider.size["width"]) for share in (-0.48, 0.3))
        mouse = webdriver.ActionChains(self.browser)
        mouse.move_to_element_with_offset(slider, left, 0).click_and_hold()
        mouse.move_to_element_with_offset(slider, right, 0).perform()
        self.until(lambda _: self.picture() != before, "the picture stood still")
        assert float(self.find(".value").text) > 0, "μ stayed where the button went down"
        webdriver.ActionChains(self.browser).release().perform()

    def drag(self) -> None:
        def mu() -> list[str]:
            return parse_qs(urlsplit(self.browser.current_url).query)["mu"]

        self.browser.get(f"{self.address}/?mu=0")
        self.until(lambda _: "seed=" in self.browser.current_url, "the playground did not open")
        self.find(_IDLE)
        self.slide()
        self.until(lambda _: float(*mu()) > 0, "μ did not reach the server")

    def upload_a_folder(self) -> None:
        self.browser.get(f"{self.address}/data")
        self.find(f"{_IDLE}:has(.js-plotly-plot) input[type=file]")  # until then, the toggle moves
        self.find("label", "A whole folder").click()
        # A driver cannot work the system's dialog, so the folder's input is given its files.
        files = "\n".join(map(str, (self.folder / "spectra").iterdir()))
        self.find("input[webkitdirectory]").send_keys(files)
        self.find("body", "12 of 12 samples matched")

    def reload(self) -> None:
        self.browser.refresh()
        self.find("body", "12 of 12 samples matched")

    def download(self) -> None:
        self.browser.get(f"{self.address}/report")
        self.find(
            f"{_IDLE}:not(:has([data-testid=stProgress])) button", "Save the analysis"
        ).click()
        saved = self.until(
            lambda _: [f for f in self.downloads.glob("*.omegalens") if f.stat().st_size],
            "no file arrived",
        )
        assert len(container.read(*saved).data.X) == 12, "the file holds other data"

    def offline_lesson(self) -> None:
        self.browser.get((self.folder / "lessons" / "collapse.html").as_uri())
        self.slide()
        fetched = "return performance.getEntriesByType('resource').map(each => each.name)"
        assert not [url for url in self.browser.execute_script(fetched) if url.startswith("http")]


def write_spectra(folder: Path) -> None:
    data = synthetic.spectra(samples=12, channels=40)
    folder.mkdir()
    for k, spectrum in enumerate(data.X):
        np.savetxt(folder / f"batch-{k}.txt", np.column_stack([data.axis, spectrum]), "%.6f")
    rows = (f"batch-{k},{value}" for k, value in enumerate(data.y))
    (folder / "lab.csv").write_text("\n".join(["Sample,Sugar", *rows]))


def main() -> None:
    os.environ["SE_OFFLINE"] = "true"  # or Selenium would fetch drivers and send statistics
    browsers, failures = {"firefox": firefox, "webkit": webkit}, 0
    with tempfile.TemporaryDirectory() as temporary, serve() as server:
        folder = Path(temporary)
        write_spectra(folder / "spectra")
        write_site(folder / "lessons")
        for name in sys.argv[1:] or browsers:
            (downloads := folder / name).mkdir()
            with browsers[name](downloads) as browser:
                browser.set_window_size(1366, 900)
                journey = Journey(browser, server.address, folder, downloads)
                for step in ("drag", "upload_a_folder", "reload", "download", "offline_lesson"):
                    try:
                        getattr(journey, step)()
                        print(f"{name}, {step}: fine")
                    except (AssertionError, WebDriverException) as error:
                        failures += 1
                        print(f"{name}, {step}: FAILED, {getattr(error, 'msg', error)}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
