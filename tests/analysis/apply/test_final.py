"""Once validated, the model in use is the same procedure on all rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

import omegalens as ol
from omegalens.examples import load_example

WINE = load_example("wine")
SPECTRA = ol.make_spectra(samples=40, channels=30)
QUICK = {"validation": {"folds": 3, "repeats": 1}, "calibration": {"folds": 3, "repeats": 1}}


@pytest.fixture(scope="module")
def validated():
    return ol.analyze(WINE, ["train", "validate", "regularize"], QUICK)


def test_the_final_classifier_is_the_estimator_on_all_rows_and_says_so(validated, tmp_path):
    Z = StandardScaler().fit_transform(WINE.X)
    literal = ol.GMLVQ(random_state=0).fit(Z, WINE.y)
    np.testing.assert_allclose(
        validated._saved.predictor.classifier.model.prototypes, literal.prototypes_, atol=1e-6
    )
    validated.save(tmp_path / "m.omegalens", with_data=False)
    opened = ol.load(tmp_path / "m.omegalens")
    pd.testing.assert_frame_equal(opened.predict(WINE), validated.predict(WINE))
    score = validated.tables["scores"]["mean"][0]
    for record in (validated, opened):
        assert f"all 178 usable rows at μ = {literal.mu_:.3g}" in repr(record)
        assert f"balanced accuracy is {score:.3f}" in repr(record)
    columns = opened.predict(WINE).columns
    assert {"probability", "outside model"} <= set(columns)
    assert list(columns[columns.str.startswith("output")]) == ["output 1", "output 2", "output 3"]


def test_before_validation_or_when_asked_the_model_is_that_of_the_split():
    split = ol.analyze(WINE)
    kept = ol.analyze(WINE, ["train", "validate"], QUICK | {"final": {"all_rows": False}})
    pd.testing.assert_frame_equal(kept.predict(WINE), split.predict(WINE))
    assert "133 training rows; its held-out accuracy" in repr(kept)


def test_a_panel_asks_only_for_its_columns_and_quotes_its_own_score():
    record = ol.analyze(WINE, ["validate", "regularize"], QUICK | {"final": {"panel": 3}})
    names = record.tables["panel"]["feature"].tolist()
    assert names == record.tables["fold relevances"]["feature"][:3].tolist()
    table = pd.DataFrame(WINE.X, columns=WINE.feature_names)
    predicted = record.predict(table[names])
    pd.testing.assert_frame_equal(predicted, record.predict(table))
    assert np.mean(predicted["predicted class"] == WINE.y) > 0.9
    score = record.tables["panels"].set_index("size")["mean"][3]
    assert f"balanced accuracy is {score:.3f}" in repr(record)
    with pytest.raises(ol.InputError, match=r"No panel of 4 .* Choose from 1, 2, 3, 5 and 10"):
        ol.analyze(WINE, "validate", QUICK | {"final": {"panel": 4}})


def test_a_panel_with_one_level_of_an_encoded_column_knows_the_other_levels():
    random = np.random.default_rng(0)
    sex = random.choice(["F", "M"], 60)
    table = pd.DataFrame(random.normal(size=(60, 3)), columns=list("abc")).assign(
        sex=sex, state=sex
    )
    data = ol.read(table, target="state", encode="sex")
    predicted = ol.analyze(data, "validate", QUICK | {"final": {"panel": 1}}).predict(table)
    assert predicted["predicted class"].tolist() == list(sex)
    assert not predicted["reason"].str.contains("never saw").any()


def test_a_calibration_uses_all_rows_but_no_held_out_file_and_exports_that_model():
    other = ol.make_spectra(samples=10, channels=30, seed=1)
    settings = QUICK | {"regularization": {"method": "svd"}}
    record = ol.analyze(SPECTRA, "calibrate", settings)
    whole = ol.analyze(SPECTRA, "regularize", settings | {"preparation": {"held_out": 0.0}})
    beside = ol.analyze(SPECTRA, "calibrate", settings, held_out=replace(other, y=9 * other.y))
    predicted = record.predict(other)
    b = record.tables["coefficients"].iloc[:, 1].to_numpy()
    for same in (
        whole.predict(other).iloc[:, 1],
        beside.predict(other).iloc[:, 1],
        b[0] + other.X @ b[1:],
    ):
        np.testing.assert_allclose(predicted.iloc[:, 1], same, atol=1e-9)
    scores = record._saved.results["calibrate"].scores
    residuals = np.sort(np.abs(scores.predicted[0, 0] - scores.measured))
    assert predicted["upper"][0] - predicted.iloc[0, 1] == pytest.approx(residuals[38])
    assert "all 40 usable rows; its RMSECV" in repr(record)
