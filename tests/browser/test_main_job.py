import numpy as np
import pandas as pd
import pytest

import omegalens as ol
from app import PAGES
from omegalens import synthetic
from omegalens.analysis.engine import Analysis
from omegalens.analysis.rank.ranking import RANKED
from omegalens.analysis.recipe import default_recipe
from tests.browser.server import serve
from tests.tables import as_csv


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
    app.click("Matrix LVQ1")
    assert app.readout("Effective rank") == "1.00"
    assert app.plotted("eigenvalue_history")[-1] == pytest.approx(1, abs=0.01)
    app.press("μ", "End")
    assert app.plotted("eigenvalue_history")[-1] == pytest.approx(0.5, abs=0.03)
    app.go("Data").click("Show in the playground")
    assert app.readout("Effective rank") == "2.00"
    app.shows("clusters · 2 features")


def test_every_page_opens_on_a_picture_by_deep_link_from_a_cold_server(visitor):
    with serve() as server:
        app = visitor(server.address)
        for path in reversed(PAGES):
            picture = app.open(path).main.locator(".js-plotly-plot, .panels, pre").first
            picture.wait_for()
            box = picture.bounding_box()
            assert path == "report" or box["y"] + box["height"] <= 768, path
            assert app.page.get_by_test_id("stTopNavLink").count() >= len(PAGES)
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
    app.open("regularize").select("Mapping", "Your own coefficients")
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
