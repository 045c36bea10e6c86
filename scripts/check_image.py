"""Build the Docker image, use it in Chromium, and restart it with the work kept.

Run it with `make check-image`. Without a Docker engine it uses buildah, as root, on the base
that debian_base.sh makes. The variable BASE names another base for either.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from omegalens.saving import container
from tests.browser.dashboard import Dashboard
from tests.browser.server import ROOT, chromium, free_port, wait_until_healthy
from tests.io.formats import writers
from ui.navigation import GROUPS

IMAGE, WORK = "localhost/omegalens-check", "/home/omegalens/work"
DRAWN = "canvas, .js-plotly-plot, iframe, [data-testid=stDownloadButton]"
BUILDAH = "buildah", "--storage-driver=vfs"


def run(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def build(base: str, *command: str) -> None:
    subprocess.check_call([*command, f"--build-arg=BASE={base}", f"--tag={IMAGE}", ROOT])


class Docker:
    def __init__(self) -> None:
        [default] = re.findall(r"ARG BASE=(\S+)", (ROOT / "Dockerfile").read_text("utf-8"))
        self.base = os.environ.get("BASE", default)
        build(self.base, "docker", "build")

    @contextmanager
    def volume(self) -> Iterator[str]:
        name = run("docker", "volume", "create")
        try:
            yield name
        finally:
            run("docker", "volume", "rm", name)

    @contextmanager
    def command(self, image: str, *options: str, port: int = 0) -> Iterator[list[str]]:
        """The words that start a new container. With a port, it serves there."""
        published = [f"--publish=127.0.0.1:{port}:8501"] if port else []
        yield ["docker", "run", "--rm", "--memory=4g", *published, *options, image]


class Buildah:
    def __init__(self) -> None:
        self.base = os.environ.get("BASE", "localhost/omegalens-base")
        if "BASE" not in os.environ and self.base not in run(*BUILDAH, "images").split():
            subprocess.check_call([ROOT / "scripts" / "debian_base.sh"])
        build(self.base, *BUILDAH, "bud", "--isolation=chroot", "--format=docker")

    @contextmanager
    def volume(self) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            shutil.chown(folder, 1000)
            yield folder

    @contextmanager
    def command(self, image: str, *options: str, port: int = 0) -> Iterator[list[str]]:
        # It shares this machine's network, so the image's own command would let others in.
        serving = ["omegalens", f"--port={port}"] if port else []
        name = run(*BUILDAH, "from", "--pull-never", image)
        try:
            yield [*BUILDAH, "run", "--isolation=chroot", *options, name, "--", *serving]
        finally:
            run(*BUILDAH, "rm", name)


def megabytes(engine: Docker | Buildah, image: str) -> int:
    with engine.command(image, "--user=0") as words:
        return int(run(*words, "du", "-sx", "--block-size=MB", "/").partition("MB")[0])


@contextmanager
def serving(engine: Docker | Buildah, volume: str, port: int) -> Iterator[None]:
    options = f"--volume={volume}:{WORK}", f"--env=OMEGALENS_WORK_FOLDER={WORK}"
    with engine.command(IMAGE, *options, port=port) as words, subprocess.Popen(words) as process:
        try:
            wait_until_healthy(f"http://127.0.0.1:{port}", process)
            yield
        finally:
            print("Stopping the container, which buildah reports as an error.", flush=True)
            process.terminate()


def files() -> dict[str, bytes]:
    """A file for each reader."""
    X = np.random.default_rng(0).uniform(1, 2, (6, 4)).round(3)
    table = pd.DataFrame(X, columns=list("abcd"))
    sheets = {"data": [list(table), *X.tolist()]}
    small = "windows_1252.csv packed.csv.gz trees.arff geo_series_matrix.txt long_format_map.txt"
    return {name: (ROOT / "tests/io/small" / name).read_bytes() for name in small.split()} | {
        **{f"book.{write.__name__}": write(sheets) for write in (writers.xlsx, writers.xls)},
        "book.ods": writers.ods(sheets),
        "v5.mat": writers.mat5(X=X),
        "v73.mat": writers.mat73(X=X),
        "array.npy": writers.saved(np.save, X),
        "arrays.npz": writers.saved(np.savez, X=X),
        "table.parquet": table.to_parquet(),
        "galactic.spc": writers.spc(X),
        "omnic.spg": writers.omnic(X),
        "opus.0": writers.opus({writers.OPUS_ABSORBANCE: X[0]}),
        "oil.jdx": writers.jcamp("1 5 7 6 8", 4),
        "zipped.csv.zip": writers.zipped({"zipped.csv": table.to_csv(index=False)}),
    }


def use(app: Dashboard) -> None:
    alerts = app.page.get_by_test_id("stAlertContentError")
    for page in (page for pages in GROUPS.values() for page in pages):
        app.open(page)
        assert not alerts.count(), alerts.all_inner_texts()
        expect(app.main.locator(DRAWN).locator("visible=true").first).to_be_visible()
        print(f"/{page}: fine")
    assert "plotly.js" in app.download("Download the report").read_text("utf-8")
    app.open("prepare").click("More preprocessing").select("Baseline", "Asymmetric least squares")
    app.shows("baseline-corrected")
    app.open("data")
    for name, content in files().items():
        app.upload(name, content)
        assert not alerts.count(), alerts.all_inner_texts()
        app.shows(name.removesuffix(".zip"))
        print(f"{name}: fine")


def main() -> None:
    has_engine = shutil.which("docker") and not subprocess.call(
        ["docker", "info"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    if not (chromium() and (has_engine or shutil.which("buildah"))):
        raise SystemExit("This needs Chromium on PATH, and Docker or else buildah and debootstrap.")
    engine, port = Docker() if has_engine else Buildah(), free_port()
    base, whole = megabytes(engine, engine.base), megabytes(engine, IMAGE)
    print(f"The image adds {whole - base:,} MB to the {base:,} MB of {engine.base}.")

    expect.set_options(timeout=120_000)
    with engine.volume() as volume, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium()).new_page()
        app = Dashboard(page, f"http://127.0.0.1:{port}")
        with serving(engine, volume, port):
            use(app)
            rows = (f"{k % 7 + 5 * (k % 2)},{k % 5 / 2},{'xy'[k % 2]}" for k in range(40))
            app.upload("cohort.csv", "\n".join(["a,b,label", *rows])).go("Train").go("Report")
            before = container.read(app.download("Save the analysis"))
            time.sleep(5)  # work is written about a second after it changes
        with serving(engine, volume, port):
            app.shows("is back from the server's folder")
            after = container.read(app.settle().download("Save the analysis"))
    assert after.data_name == "cohort.csv"
    np.testing.assert_array_equal(*(s.predictor.classifier.model.root for s in (before, after)))
    print("A new container has brought back the data and the model.")


if __name__ == "__main__":
    main()
