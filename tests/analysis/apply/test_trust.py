from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import omegalens as ol
from omegalens.analysis.apply.predictor import predictor_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.examples import load_example
from omegalens.figures.charts.predictions import departure
from omegalens.present.predictions import in_words, on_safeguards
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import python_script
from tests.analyses import changed

WHOLE = ol.make_spectra(samples=460, channels=60, noise=0.03)


def rows(data, part):
    return replace(data, X=data.X[part], y=data.y[part], metadata={}, sample_ids=None)


NEW = rows(WHOLE, slice(60, None))
OTHER = replace(NEW, X=0.8 * NEW.X + 0.3 * np.sin(np.arange(60.0)), name="other")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Saved without its data."""
    path = tmp_path_factory.mktemp("model") / "m.omegalens"
    ol.analyze(rows(WHOLE, slice(60)), "regularize").save(path, with_data=False)
    return ol.load(path)


def test_like_samples_are_inside_and_their_intervals_hold(model):
    table = model.predict(NEW)
    assert table["outside model"].dtype == bool
    assert table["outside model"].mean() < 0.1
    assert 0.9 <= np.mean((table["lower"] <= NEW.y) & (NEW.y <= table["upper"])) < 1


def test_each_way_of_being_outside_has_its_reason_and_the_plot_shows_where(model):
    X = np.tile(NEW.X.mean(axis=0), (5, 1))
    X[1] = 0
    X[2, 41] += 1
    X[3, 10:] = np.nan
    domain = model._saved.predictor.limits.domain
    X[4] += 20 * domain.loadings[:, 0] * domain.variances[0] ** 0.5
    table = model.predict(X)
    assert table["outside model"].tolist() == [False, True, True, True, True]
    assert table["reason"][0] == ""
    assert "(Q)" in table["reason"][2]
    assert "missing values" in table["reason"][3]
    assert table["reason"][4].startswith("more extreme than the training samples (T²); far beyond")
    plot = departure(model._saved.predictor.departure(replace(NEW, X=X, y=None), 2))
    assert np.argmax(plot["data"][-1]["y"]) == 41


def test_references_give_rmsep_bias_and_slope_in_any_role_and_with_gaps(model):
    frame = pd.DataFrame(OTHER.X, columns=OTHER.feature_names).assign(concentration=OTHER.y)
    frame.loc[:9, "concentration"] = np.nan
    predicted, measured = model.predict(frame)["predicted concentration"][10:], OTHER.y[10:]
    [score] = model.score(frame).to_dict("records")
    assert score["references"] == 390
    assert score["RMSEP"] == pytest.approx(np.sqrt(np.mean((predicted - measured) ** 2)))
    assert score["bias"] == pytest.approx(np.mean(predicted - measured))
    assert score["slope"] == pytest.approx(np.polyfit(predicted, measured, 1)[0])
    with pytest.raises(ol.InputError, match="holds no reference values"):
        model.score(OTHER.X)


def test_a_correction_carries_the_model_to_another_instrument_and_is_saved(model, tmp_path):
    assert model.predict(OTHER)["outside model"].all()
    model.corrected(rows(OTHER, slice(20))).save(tmp_path / "c.omegalens")
    corrected, rest = ol.load(tmp_path / "c.omegalens"), rows(OTHER, slice(20, None))
    before, after = (each.score(rest).iloc[0] for each in (model, corrected))
    assert after["RMSEP"] < before["RMSEP"] / 2
    assert after["share outside model"] < 0.1
    assert after["share in interval"] > 0.85
    correction = corrected._saved.predictor.correction
    assert correction.slope == pytest.approx(1 / 0.8, rel=0.15)
    assert correction.after > corrected.score(rows(OTHER, slice(20)))["RMSEP"][0]
    assert corrected.predict(NEW)["outside model"].all()
    with pytest.raises(ol.InputError, match="needs 5 different reference values"):
        model.corrected(rows(OTHER, slice(4)))


def test_a_correction_that_cannot_work_says_so(model):
    shuffled = replace(rows(OTHER, slice(12)), y=OTHER.y[100:112])
    [caution] = on_safeguards(model.corrected(shuffled)._saved.predictor)
    assert "does not carry over" in caution
    inside = model.predict(OTHER).assign(y=OTHER.y).eval("lower <= y <= upper").mean()
    assert f"Only {inside:.0%} lie in their 95% intervals" in in_words(model.score(OTHER))
    assert "Only" not in in_words(model.score(NEW))


def test_references_that_agree_by_luck_do_not_narrow_the_interval_that_is_reported(model):
    few = rows(OTHER, slice(6))
    lucky = model.corrected(replace(few, y=model.predict(few)["predicted concentration"] + 1))
    before, after = (each.predict(few).eval("upper - lower") for each in (model, lucky))
    np.testing.assert_allclose(after, before)
    assert f"interval is then ± {after[0] / 2:.3g}" in methods_paragraph(lucky._saved)
    assert "result.corrected('other')" in python_script(lucky._saved)


def test_a_correction_ends_with_the_model_that_it_was_for():
    saved = ol.analyze(rows(WHOLE, slice(30)), "regularize").corrected(OTHER)._saved
    assert predictor_of(saved.analysis()).correction is saved.predictor.correction
    other = changed(saved.analysis(), mapping__source="ridge").computed(REGULARIZED)
    assert predictor_of(other).correction is None


def test_classes_get_limits_and_a_confusion_matrix_with_any_new_class():
    iris = load_example("iris")
    record = ol.analyze(iris, "train")
    assert record.predict(10 * iris.X)["outside model"].all()
    y = np.array([*iris.y[:-1], "rose"])
    scores, predicted = record.score(replace(iris, y=y)), record.predict(iris)["predicted class"]
    literal = confusion_matrix(y, predicted, labels=scores["true class"])[:, :3]
    np.testing.assert_array_equal(scores.iloc[:, 1:], literal)
    assert f"{np.sum(y == predicted)} of 149 are right" in in_words(scores)


def test_given_coefficients_doubt_their_intervals(caplog):
    data = rows(WHOLE, slice(30))
    ol.analyze(data, "regularize", coefficients=np.linalg.pinv(data.X) @ data.y).predict(NEW)
    assert "too narrow if the given coefficients" in caplog.text


def test_a_model_without_limits_and_a_file_without_a_model_say_so(caplog, tmp_path):
    few = ol.analyze(rows(WHOLE, slice(6)), "regularize")
    assert "outside model" not in few.predict(NEW)
    assert "no limits stored" in caplog.text
    ol.analyze(NEW, "prepare").save(tmp_path / "a.omegalens")
    assert "holds no model" in caplog.text


def test_a_model_of_the_last_release_says_that_it_has_no_limits(caplog):
    files = sorted((Path(__file__).parents[2] / "saving" / "version-1").glob("*.omegalens"))
    models = [record for record in map(ol.load, files) if record._saved.predictor.has_model]
    assert models
    for record in models:
        caplog.clear()
        features = len(record._saved.predictor.feature_names)
        assert "outside model" not in record.predict(np.ones((1, features)))
        assert "no limits stored" in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_corn_from_another_instrument_is_flagged(shared, seed):
    m5, mp5 = (ol.read(shared / f"data/corn_{name}.csv", "moisture") for name in ("m5", "mp5"))
    record = ol.analyze(m5, "regularize", {"seed": seed})
    held_out = record._saved.results["prepare"].test
    assert record.predict(m5)["outside model"][held_out].mean() <= 0.1
    assert record.predict(mp5)["outside model"].mean() >= 0.95
    assert record.predict(np.zeros((1, 700)))["outside model"].all()
