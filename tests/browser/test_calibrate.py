from dataclasses import replace

import numpy as np
import pandas as pd

import omegalens as ol
from tests.tables import as_csv

DATA = ol.make_spectra(samples=32, channels=40)
OTHER = replace(DATA, X=0.8 * DATA.X + 0.2 * np.sin(np.arange(40)))


def test_a_measurement_is_validated_applied_elsewhere_corrected_and_saved(app, tmp_path):
    app.open("data").upload("nir.csv", as_csv(DATA)).go("Validate").shows("the noise")
    raw, picture = app.metric("RMSECV"), app.page.locator(".st-key-against-measured").bounding_box()
    assert picture["y"] + picture["height"] < 768
    app.click("Compare preprocessing").shows("quote the nested RMSECV")
    app.select("Preprocessing", "2nd derivative").click("Adopt it").shows(
        "features, 2nd derivative"
    )
    assert app.metric("RMSECV") != raw
    app.click("Permutation test").select("Shuffles", "19").click("Run the permutation test")
    app.shows("p = 0.05")

    app.go("Apply").upload("other.csv", as_csv(OTHER), "Upload new samples")
    app.shows("32 of 32 samples are outside the model")
    app.click("Correct slope and bias").shows("All 32 samples are inside the model")
    shown = pd.read_csv(app.download("Download predictions"))
    app.page.reload()
    app.shows("The predictions are corrected")
    saved = ol.load(app.settle().go("Report").download("Save the analysis"))
    np.testing.assert_allclose(saved.predict(OTHER)["upper"], shown["upper"])
    assert "calibration permutation test" in saved.tables

    app.go("Prepare").click("SNV").go("Apply").shows("its correction no longer applies")


def test_a_generated_instrument_is_outside_the_model_until_it_is_transferred(app):
    app.open("data").select("Or take an example", "Synthetic spectra").go("Apply")
    app.click("Another instrument").click("Try a generated instrument")
    app.shows("40 of 40 samples are outside the model")
    app.click("Transfer the model").shows("The transfer")
    assert pd.read_csv(app.download("Download predictions"))["outside model"].mean() < 0.2
