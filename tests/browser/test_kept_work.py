"""Tabs, restarts and downloads."""

import time
import urllib.request

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from omegalens import synthetic
from omegalens.io.file import File
from omegalens.saving import container
from tests.browser.dashboard import Dashboard
from tests.browser.server import free_port, serve
from tests.tables import as_csv


def table(dimensions):
    return as_csv(synthetic.clusters(samples_per_class=12, dimensions=dimensions))


def new_tab(app):
    return Dashboard(app.page.context.new_page(), app.address)


def test_each_tab_keeps_its_own_work_and_jobs(app):
    def cancel(tab):
        return tab.page.get_by_role("button", name="Cancel")

    app.open("data").upload("cohort.csv", table(3)).go("Validate")
    app.click("Permutation test").select("Shuffles", "999")
    app.page.get_by_role("button", name="Run the permutation test").click()
    expect(cancel(app)).to_be_visible()

    with app.page.expect_popup() as popup:  # which inherits its storage, as a duplicated tab does
        app.page.evaluate("open('about:blank')")
    second = Dashboard(popup.value, app.address).open("validate")
    second.shows("cohort.csv · 3 features")
    expect(cancel(second)).to_have_count(0)
    second.go("Data").upload("other.csv", table(4))
    app.page.reload()
    app.shows("cohort.csv · 3 features")
    expect(cancel(app)).to_be_visible()
    second.page.reload()
    second.shows("other.csv · 4 features")

    # The file is fetched only after the first tab's progress bar has been drawn a few times.
    link = second.go("Report").page
    with link.expect_download() as download:
        link.get_by_role("button", name="Save the analysis").click()
    drawn = app._runs.finished
    while app._runs.finished < drawn + 3:
        link.wait_for_timeout(100)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(download.value.url) as response:
        assert container.from_bytes(File("a", response.read())).data_name == "other.csv"

    cancel(app).click()
    app.shows("The permutation test was cancelled")


def test_after_a_kill_the_folder_brings_work_back_and_the_rest_is_named(visitor, tmp_path):
    for name in ("signal", "random"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    port, folder = free_port(), tmp_path / "work"
    numbers = np.random.default_rng(0).normal(size=(2000, 60)).round(4)
    large = pd.DataFrame(numbers, columns=[*(f"m{k}_a" for k in range(59)), "target"])

    def saved():
        return {container.read(file).data_name: file for file in folder.glob("*.omegalens")}

    with serve("--work-folder=work", port=port, cwd=tmp_path, OMEGALENS_FILE_MB="1") as server:
        kept = visitor(server.address).open("data").upload("lab.csv", large.to_csv(index=False))
        content = kept.go("Report").download("Save the analysis").read_bytes()
        lost = new_tab(kept).open("data").upload("*cohort*.csv", table(3))
        deadline = time.monotonic() + 60
        while len(files := saved()) < 2 or len(container.read(files["lab.csv"]).steps) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.2)
    files["*cohort*.csv"].unlink()

    with serve(port=port, OMEGALENS_WORK_FOLDER=str(folder), OMEGALENS_FILE_MB="1"):
        kept.shows("is back from the server's folder")  # without a touch
        again = container.read(kept.settle().download("Save the analysis"))
        assert (again.data_name, again.steps) == ("lab.csv", ("prepare", "map", "regularize"))
        lost.shows('Your work on "*cohort*.csv" was lost')

        assert len(content) > 2**20  # more than a data file may have
        lost.settle().go("Report").upload("lab.omegalens", content, label="Open a saved")
        lost.shows("The analysis of lab.csv")
        expect(lost.page.get_by_text("was lost")).to_have_count(0)
