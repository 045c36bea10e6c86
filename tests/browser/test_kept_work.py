"""Tabs, restarts and downloads."""

import time
import urllib.request

import numpy as np
from playwright.sync_api import expect

import omegalens as ol
from omegalens import synthetic
from omegalens.dataset import Dataset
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
    with second.page.expect_navigation():  # as when Back revives it
        second.page.evaluate(
            "dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))"
        )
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

    def saved():
        return {container.read(file).data_name: file for file in folder.glob("*.omegalens")}

    with serve("--work-folder=work", port=port, cwd=tmp_path) as server:
        kept = visitor(server.address).open("data").upload("lab.csv", table(3)).go("Report")
        lost = new_tab(kept).open("data").upload("*cohort*.csv", table(4))
        deadline = time.monotonic() + 60
        while len(files := saved()) < 2 or "train" not in container.read(files["lab.csv"]).steps:
            assert time.monotonic() < deadline
            time.sleep(0.2)
    files["*cohort*.csv"].unlink()
    before = container.read(files["lab.csv"]).predictor.classifier.model

    with serve(port=port, OMEGALENS_WORK_FOLDER=str(folder), OMEGALENS_FILE_MB="1"):
        kept.shows("is back from the server's folder")  # without a touch
        again = container.read(kept.settle().download("Save the analysis"))
        assert again.data_name == "lab.csv"
        np.testing.assert_array_equal(again.predictor.classifier.model.root, before.root)
        lost.shows('Your work on "*cohort*.csv" was lost')

        X, large = np.random.default_rng(0).normal(size=(2000, 60)), tmp_path / "large.omegalens"
        ol.analyze(Dataset(X, tuple(f"f{k}" for k in range(60)), name="large"), "prepare").save(
            large
        )
        assert large.stat().st_size > 2**20  # more than a data file may have
        kept.upload(large, label="Open a saved").shows("The analysis of large")
        lost.upload(large).shows("large · 60 features")
