import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_a_dragged_range_is_cut_and_flagged_rows_are_excluded(app):
    app.open("prepare").shows("100 features, SNV")
    plot = app.page.locator(".st-key-before .nsewdrag")
    expect(plot).to_be_visible()
    box, mouse = plot.bounding_box(), app.page.mouse
    mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 20)
    mouse.down()
    mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 20, steps=5)
    mouse.up()
    app.page.get_by_role("button", name="Cut 9").click()
    app.settle().shows("of 100 channels: cut 9")
    app.page.get_by_role("button", name="flagged").click()
    app.settle().shows("Rows excluded:")
    assert "and 12 more" not in app.main.inner_text()  # the 22 that the example starts without


def test_a_gross_outlier_is_named_beside_the_result_and_excluded_there(app):
    X = np.random.default_rng(0).normal(size=(40, 3))
    X[20:] += 3
    X[6] *= 100
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=np.repeat(["x", "y"], 20))
    app.open("data").upload("slip.csv", table.to_csv(index=False))
    app.go("Train").shows("in row 7, the values lie far")
    app.click("Exclude 1 gross outlier").shows("Rows excluded: 7.")
    assert "Gross outliers" not in app.main.inner_text()
