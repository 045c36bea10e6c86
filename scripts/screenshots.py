"""Make the manual's pictures: `python -m scripts.screenshots`. Needs Chromium on PATH."""

import io
import shutil

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from omegalens.examples import load_example
from tests.browser.dashboard import Dashboard
from tests.browser.server import ROOT, serve

IMAGES = ROOT / "docs" / "images"
DRAG_STEPS = 24


def picture(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def save(app: Dashboard, name: str) -> None:
    app.page.mouse.move(0, 0)
    app.page.wait_for_timeout(1000)
    small = picture(app.page).quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    small.save(IMAGES / f"{name}.png", optimize=True)


def save_drag(page: Page) -> None:
    box = page.get_by_role("slider", name="μ", exact=True).bounding_box()
    assert box
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 4, middle)
    page.mouse.down()
    frames = []
    for step in range(DRAG_STEPS + 1):
        page.mouse.move(box["x"] + 4 + (box["width"] - 8) * step / DRAG_STEPS, middle)
        frames.append(picture(page))
    page.mouse.up()
    # One palette for all frames, so that only what moves is stored.
    palette = frames[DRAG_STEPS // 2].quantize(200, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    there_and_back = rest + rest[-2::-1]
    first.save(
        IMAGES / "playground.gif", save_all=True, append_images=there_and_back, duration=110, loop=0
    )


def main() -> None:
    with serve() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        app = Dashboard(browser.new_page(viewport={"width": 1366, "height": 768}), server.address)
        save_drag(app.open("?mu=0").page)
        save(app.open("?lesson=local&metric=local"), "playground")
        save(app.open("regularize"), "regularize")
        save(app.go("Rank"), "rank")
        save(app.go("Prepare"), "prepare")
        save(app.go("Validate"), "calibrate")
        tilted = load_example("tecator").X[:40] + np.sin(np.arange(100) / 6) / 100
        rows = pd.DataFrame(tilted, columns=load_example("tecator").feature_names)
        app.go("Apply").upload("distorted.csv", rows.to_csv(index=False), "Upload new samples")
        save(app, "apply")
        app.click("Clear the samples").go("Data").select("Or take an example", "Breast cancer")
        save(app.go("Train"), "train")
        save(app.go("Validate"), "validate")
        save(app.click("Features"), "markers")


if __name__ == "__main__":
    main()
