from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import omegalens as ol
from omegalens.analysis.apply.predictor import predictor_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.present.predictions import on_safeguards
from omegalens.report.methods import methods_paragraph
from omegalens.report.script import python_script
from tests.analyses import changed
from tests.cli.test_commands import command, files  # noqa: F401
from tests.tables import as_csv

WHOLE = ol.make_spectra(samples=200, channels=60, noise=0.01)
PREDICTED = "predicted concentration"
RANDOM = np.random.default_rng(0)
# The other instrument adds a fixed pattern, and a peak of varying height where the model looks.
PEAK = np.cov(WHOLE.X.T, WHOLE.y)[-1, :-1] * np.cos(np.arange(60) / 2) ** 2 / WHOLE.y.std()
ELSEWHERE = WHOLE.X + 0.3 * np.sin(np.arange(60)) + RANDOM.normal(size=(200, 1)) * PEAK


def rows(X, part, name=""):
    ids = np.array([f"s{row}" for row in np.arange(200)[part]])
    return replace(WHOLE, X=X[part], y=WHOLE.y[part], metadata={}, sample_ids=ids, name=name)


OWN, NEW = rows(WHOLE.X, slice(50)), rows(ELSEWHERE, slice(70, None))
FIRST, SECOND = rows(WHOLE.X, slice(10), "here"), rows(ELSEWHERE, slice(10), "there")


@pytest.fixture(scope="module")
def model():
    return ol.analyze(OWN, "regularize", {"regularization": {"method": "svd"}})


@pytest.fixture(scope="module")
def moved(model):
    return model.transferred(FIRST, SECOND)


def reopened(record, folder, with_data):
    record.save(folder / "m.omegalens", with_data=with_data)
    return ol.load(folder / "m.omegalens")


def said(record):
    return " ".join(on_safeguards(record._saved.predictor))


@pytest.mark.parametrize("with_data", [True, False])
def test_a_transfer_beats_slope_and_bias_and_moves_limits_and_intervals(model, with_data, tmp_path):
    moved = reopened(model, tmp_path, with_data).transferred(FIRST.X, SECOND.X)
    score, line = moved.score(NEW).iloc[0], model.corrected(SECOND).score(NEW).iloc[0]
    assert score["RMSEP"] < 0.5 * line["RMSEP"]
    assert score["share in interval"] > 0.9
    assert score["share outside model"] < 0.1
    assert moved.predict(OWN)["outside model"].all()
    pd.testing.assert_frame_equal(reopened(moved, tmp_path, False).predict(NEW), moved.predict(NEW))


def test_slope_and_bias_follow_a_transfer_and_both_are_exported(moved):
    biased = replace(NEW, y=2 * NEW.y + 1)
    both = moved.corrected(biased)
    assert_allclose(both.predict(NEW)["uncorrected"], moved.predict(NEW)[PREDICTED])
    assert "uncorrected" not in moved.predict(NEW)
    for record in (moved, both):
        column = record.tables["coefficients"].iloc[:, -1].to_numpy()
        assert_allclose(NEW.X @ column[1:] + column[0], record.predict(NEW)[PREDICTED])
        assert "transferred to another instrument" in methods_paragraph(record._saved)
        assert "result.transferred('here', 'there')" in python_script(record._saved)
    assert "slope and bias" not in methods_paragraph(moved._saved)
    assert "corrected to" in said(both)
    assert "corrected to" not in said(both.transferred(FIRST, SECOND))


def test_the_agreement_is_that_of_a_model_that_never_saw_the_standard(model):
    first, second = WHOLE.X[50:60], ELSEWHERE[50:60]
    transfer = model.transferred(first, second)._saved.predictor.transfer
    without = model.transferred(first[1:], second[1:]).predict(second)[PREDICTED]
    assert transfer.after[0, 0] == pytest.approx(without[0])
    assert_allclose(transfer.expected[:, 0], model.predict(first)[PREDICTED])


def test_standards_are_paired_by_name_or_on_request_by_order(model, moved):
    shuffled = rows(ELSEWHERE, [11, 3, *range(9, -1, -1)])
    found = model.transferred(FIRST, shuffled)
    assert_allclose(found.predict(NEW)[PREDICTED], moved.predict(NEW)[PREDICTED])
    assert "averaged. Left out for lack of a partner" in said(found)
    wrong = model.transferred(FIRST, rows(ELSEWHERE, slice(20, 30)), by_order=True)
    assert "Do not rely" in said(wrong)
    assert "Do not rely" not in said(moved)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (FIRST, NEW, "share no sample name"),
        (FIRST.X, SECOND.X[1:], "10 and 9 rows"),
        (FIRST.X[:2], SECOND.X[:2], "needs 3 different standards"),
        (FIRST, FIRST, "the same values"),
        (SECOND, FIRST, "Swap them"),
        (FIRST.X, np.where(np.eye(10, 60), np.nan, SECOND.X), "missing values"),
    ],
)
def test_unfit_standards_are_refused(model, first, second, cause):
    with pytest.raises(ol.InputError, match=cause):
        model.transferred(first, second)


def test_given_coefficients_move_to_another_axis():
    def finer(data):
        axis = np.linspace(data.axis[0], data.axis[-1], 200)
        X = np.array([np.interp(axis, data.axis, row) for row in data.X])
        return ol.Dataset(X, y=data.y, axis=axis, target_name=data.target_name)

    settings = {"regularization": {"method": "svd"}, "preparation": {"scaling": "z-score"}}
    model = ol.analyze(OWN, "regularize", settings, coefficients=np.linalg.pinv(OWN.X) @ OWN.y)
    moved = model.transferred(FIRST, finer(SECOND))
    assert moved.score(finer(NEW))["RMSEP"][0] < 0.5 * model.score(finer(NEW))["RMSEP"][0]
    assert "interpolated" in said(moved)


def test_a_transfer_follows_cuts_and_steps_that_are_not_linear():
    cut = {"cut": [tuple(OWN.axis[:2].tolist())], "scatter": "snv"}
    model = ol.analyze(OWN, "regularize", {"regularization": {"method": "svd"}, "preparation": cut})
    other, expected = 1.5 * WHOLE.X + 0.01 * np.sin(np.arange(60)), model.predict(WHOLE.X)
    moved = model.transferred(FIRST.X, other[:10])
    before, after = (
        each.predict(other)[PREDICTED] - expected[PREDICTED] for each in (model, moved)
    )
    assert after.abs().mean() < 0.5 * before.abs().mean()


def test_classes_survive_an_offset():
    labels = np.where(OWN.y > np.median(OWN.y), "high", "low")
    settings = {"regularization": {"method": "svd"}}
    model = ol.analyze(replace(OWN, y=labels), ["train", "regularize"], settings)
    offset = 3 * np.sin(np.arange(60) / 5)
    moved, titles = model.transferred(FIRST.X, FIRST.X + offset), ["predicted class", "margin"]
    own, found = model.predict(WHOLE.X), moved.predict(WHOLE.X + offset)
    pd.testing.assert_frame_equal(found[titles], own[titles])
    assert (found["class by the mapping"] == own["class by the mapping"]).mean() > 0.95


def test_a_transfer_ends_with_its_model(moved):
    analysis = moved._saved.analysis()
    assert predictor_of(analysis).transfer is moved._saved.predictor.transfer
    other = changed(analysis, regularization__strength=1.0).computed(REGULARIZED)
    assert predictor_of(other).transfer is None


def test_the_command_transfers_predicts_and_saves(model, moved, tmp_path):
    model.save(tmp_path / "m.omegalens")
    for name, data in {"a": FIRST, "b": SECOND, "new": NEW}.items():
        (tmp_path / f"{name}.csv").write_text(as_csv(data), "utf-8")
    line = "predict m.omegalens new.csv --standards a.csv b.csv --transfer t.omegalens --out p.csv"
    assert "The model is transferred" in command(line)
    expected = moved.predict(NEW)[PREDICTED]
    assert_allclose(pd.read_csv("p.csv")[PREDICTED], expected, atol=1e-3)
    assert_allclose(ol.load("t.omegalens").predict(NEW)[PREDICTED], expected, atol=1e-3)
