from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.rank.sensitivity_ranks import RANKED
from omegalens.analysis.recipe import default_recipe
from tests.browser.server import serve
from tests.tables import as_csv
from ui.navigation import GROUPS


def test_uploaded_wine_spectra_are_regularized_and_ranked(app, shared):
    path = shared / "data" / "wine_spectra_train.csv"
    app.open("data").upload(path).shows("256 features, raw · target alcohol")

    app.go("Regularize")
    before, after = map(float, app.readout("‖ω‖²").split("→"))
    assert after < 0.1 * before

    table = pd.read_csv(app.go("Rank").download("Download ranks"))
    data = ol.read(path, target="alcohol")
    expected = Analysis(data, default_recipe(data))[RANKED].table()
    assert table["attribute"].tolist()[:20] == expected["attribute"].tolist()[:20]
    np.testing.assert_allclose(table["sensitivity"], expected["sensitivity"], rtol=1e-6)


def test_the_spectrum_of_clusters_spreads_with_mu(app):
    app.open("data").select("Or take an example", "Synthetic clusters").go("Train")
    app.click("Matrix LVQ1").press("μ", "Home").click("Training")
    assert app.readout("Effective rank") == "1.00"
    assert app.plotted("eigenvalue_history")[-1] == pytest.approx(1, abs=0.01)
    app.press("μ", "End")
    assert app.plotted("eigenvalue_history")[-1] == pytest.approx(0.5, abs=0.03)
    app.go("Data").click("Show in the playground")
    assert app.readout("Effective rank") == "2.00"
    app.shows("clusters · 2 features")


def shown(app):
    words = [app.page.locator(part).inner_text() for part in (".setting", ".readouts", ".sentence")]
    return [*words, *map(app.picture, range(3))]


def drag(app, share):
    """Take the slider there, and keep hold of it."""
    box = app.page.get_by_role("slider", name="μ", exact=True).bounding_box()
    app.page.mouse.move(box["x"] + 3, box["y"] + box["height"] / 2)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
    app.page.evaluate("() => new Promise(requestAnimationFrame)")


def test_the_model_that_is_dragged_is_the_model_that_is_kept(app):
    data = synthetic.clusters(classes=3, overlap=0.8, noise_features=3)
    app.open("data").upload("three.csv", as_csv(data)).go("Train").click("Local")
    drag(app, 0.2)
    dragged, mu = shown(app), float(app.page.locator(".value").inner_text())
    app.page.mouse.up()
    assert shown(app.settle()) == dragged
    recipe = default_recipe(data).updated({"training": {"local": True, "mu": mu}})
    trained = Analysis(data, recipe)[TRAINED]
    assert app.readout("Held-out accuracy") == f"{trained.accuracy.held_out:.1%}"
    kept = app.click("Training").plotted("eigenvalue_history")[-1]
    assert kept == pytest.approx(trained.model.eigenvalues[0, 0])
    assert "theory" not in dragged[1]

    app.go("Playground").click("My data")
    assert shown(app)[0] == dragged[0]
    assert shown(app)[2] == dragged[2]
    drag(app, 0.1)
    dragged = shown(app)
    app.page.mouse.up()
    assert shown(app.settle()) == dragged


def test_a_new_path_waits_until_the_slider_is_let_go(app):
    drag(app.open("train"), 0.4)
    dragged = shown(app)
    # As when a finer path arrives, but at a moment of the test's choosing.
    app.page.get_by_text("Matrix LVQ1", exact=True).dispatch_event("click")
    assert shown(app.settle()) == dragged
    app.page.mouse.up()
    expect(app.page.locator(".readouts")).to_contain_text("Distance to theory")
    assert shown(app.settle())[0] == dragged[0]


def test_eigenvalues_switch_scale_on_the_screen_and_in_downloads(app):
    spectrum = app.open("train").page.locator(".panels figure").nth(1)
    pictures = []
    for title in ("Share of the trace (log)", "Share of the trace"):
        pictures.append(app.picture(1))
        with app.page.expect_download() as download:
            spectrum.get_by_role("button", name="SVG").click()
        assert title in ElementTree.parse(download.value.path()).getroot().itertext()
        spectrum.get_by_role("button", name="Log").click()
    assert app.picture(1) == pictures[0] != pictures[1]


def test_every_page_opens_on_a_picture_by_deep_link_from_a_cold_server(visitor):
    with serve() as server:
        app = visitor(server.address)
        for path in reversed([name for names in GROUPS.values() for name in names]):
            picture = app.open(path).main.locator(".js-plotly-plot, .panels, pre").first
            picture.wait_for()
            box = picture.bounding_box()
            assert path == "report" or box["y"] + box["height"] <= 768, path
            assert app.page.get_by_test_id("stTopNavSection").count() >= len(GROUPS)
            assert app.main.get_by_role("link", name="Next:").count() > 0
            assert app.page.get_by_role("dialog").count() == 0


def test_bad_uploads_name_their_cause_and_keep_the_data(app):
    app.open("data").upload("good.csv", as_csv(synthetic.clusters()))
    for content, cause in [
        ("", "empty"),
        ("a,b,class\n1,2,x\n3,oops,y\n5,6,x\n7,8,y\n", "oops"),
        ("a,b,class\n1,2,x\n3,inf,y\n5,6,x\n7,8,y\n", "inf"),
    ]:
        app.upload("bad.csv", content)
        assert cause in app.main.get_by_test_id("stAlert").inner_text()
        app.shows("good.csv · 2 features")


def test_one_class_is_explained_and_earlier_results_are_marked_stale(app):
    app.open("data").upload("good.csv", as_csv(synthetic.clusters())).go("Train")
    app.go("Data").upload("one.csv", "a,b,class\n1,2,x\n3,1,x\n5,7,x\n7,8,x\n")
    app.select("Target", "class").go("Train")
    app.shows("only one class")
    app.shows("Stale")


def test_uploaded_coefficients_must_fit_the_data(app):
    app.open("regularize").click("All channels, as in the paper")
    app.select("Mapping", "Your own coefficients")
    app.upload("short.csv", "1\n2\n3\n")
    message = app.main.get_by_test_id("stAlert").inner_text()
    assert "3" in message
    assert "100" in message
    app.upload("right.csv", "\n".join(str(k % 7) for k in range(100)))
    assert app.readout("‖ω‖²").startswith("1.28e3")
    app.shows("predict it poorly")


def test_a_reload_keeps_the_upload_and_another_browser_does_not_see_it(visitor):
    first, second = visitor(), visitor()
    first.open("data").upload("same.csv", as_csv(synthetic.clusters(dimensions=3)))
    second.open("data").upload("same.csv", as_csv(synthetic.clusters(dimensions=5)))
    first.open("data").shows("same.csv · 3 features")
    second.open("data").shows("same.csv · 5 features")
    visitor().open("data").shows("Wine cultivars · 13 features")
