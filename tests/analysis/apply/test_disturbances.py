"""Gaps, the calibrated range and gross outliers: a prediction is right, or it is marked."""

import json
from dataclasses import replace

import numpy as np
import pytest

import omegalens as ol
from omegalens.examples import load_example
from omegalens.io.file import File
from omegalens.preprocessing.fitted import fit_preprocessing
from omegalens.preprocessing.steps import Steps
from omegalens.present.predictions import on_limits
from omegalens.saving import recipes
from tests.analysis.apply.test_trust import NEW, WHOLE, rows

TRAIN = rows(WHOLE, slice(60))
ALL_TRAIN = {"preparation": {"held_out": 0.0}}


def scaled(values, which, factor):
    values = values.copy()
    values[which] *= factor
    return values


def gross(record):
    return next((note for note in record.notes if note.startswith("Gross")), "")


@pytest.mark.parametrize("gap", [slice(3, 6), slice(0, 2), slice(7, None)])
def test_a_gap_follows_the_spectrum_s_own_level_and_the_mean_s_shape(gap):
    axis = np.array([20.0, 19, 17, 16, 12, 11, 9, 8, 7])
    X = np.array([0, 1, 0, 2, 9, 2, 0, 1, 3]) + np.arange(5.0)[:, None]
    new = X[:1] + 10 + (0.5 * axis if gap.start == 3 else 0)
    blank = new.copy()
    blank[:, gap] = np.nan
    fitted = fit_preprocessing(X, Steps(gaps="neighbours", scaling="none"), axis)
    np.testing.assert_allclose(fitted.apply(blank), new)


def test_a_filled_value_always_has_its_logarithm():
    X = np.array([[9.0, 1, 9], [11, 1, 11]])
    fitted = fit_preprocessing(X, Steps(gaps="neighbours", log="log10", scaling="none"))
    np.testing.assert_allclose(fitted.apply(np.array([[1, np.nan, 1]])), 0)


@pytest.mark.parametrize(("version", "gaps"), [(1, "median"), (2, "median"), (3, "neighbours")])
def test_an_older_recipe_keeps_its_filling(version, gaps):
    file = File("r.json", json.dumps({"omegalens_recipe": version}).encode())
    assert recipes.recipe_for(TRAIN, recipes.from_json(file).settings).preparation.gaps == gaps


def test_corn_s_weightiest_channel_is_bridged_and_a_wide_gap_is_marked(shared):
    corn = ol.read(shared / "data/corn_m5.csv", "moisture")
    model, new = (
        ol.analyze(rows(corn, slice(0, None, 2)), "regularize"),
        rows(corn, slice(1, None, 2)),
    )
    top = np.abs(model._saved.predictor.projector.mapping.omega).argmax()
    whole = model.predict(new)
    width = whole.eval("upper - lower")[0]
    table = model.predict(scaled(new.X, np.s_[:, top], np.nan))
    assert np.abs(table["upper"] - whole["upper"]).max() < width / 2
    table = model.predict(scaled(new.X, np.s_[:, top - 100], np.nan))
    assert table["outside model"].equals(whole["outside model"])
    assert np.abs(table["upper"] - whole["upper"]).max() < width / 4
    table = model.predict(scaled(new.X, np.s_[:, top - 30 : top + 30], np.nan))
    assert table["reason"].str.contains("missing values").all()


@pytest.mark.parametrize("gaps", ["median", "keep"])
@pytest.mark.parametrize("step", ["regularize", "train"])
def test_in_a_table_it_is_the_weight_of_a_gap_that_counts(step, gaps):
    X = np.random.default_rng(0).normal(size=(200, 30))
    X[:, 0] += 3 * np.sign(X[:, 0])
    y = X[:, 0] + X[:, 1:].mean(axis=1) / 9 + np.random.default_rng(1).normal(size=200) / 2
    data = ol.Dataset(X, y=y if step == "regularize" else np.where(y > 0, "a", "b"))
    model = ol.analyze(data, step, {"preparation": {"gaps": gaps}})
    for columns, share in ((0, 1), (slice(5, 9), 0)):
        reasons = model.predict(scaled(X[:40], np.s_[:, columns], np.nan))["reason"]
        assert reasons.str.contains("missing values").mean() == pytest.approx(share, abs=0.05)


def test_a_prediction_beyond_the_calibrated_range_is_told_and_marked_if_far():
    low = rows(WHOLE, np.quantile(WHOLE.y, 0.4) > WHOLE.y)
    table = ol.analyze(low, "regularize", ALL_TRAIN).predict(NEW)
    values = table["predicted concentration"]
    assert table["beyond calibrated range"].equals(~values.between(low.y.min(), low.y.max()))
    far = table[values > low.y.max() + 0.2 * np.ptp(low.y)]
    assert len(far) > 50
    assert far["reason"].str.contains(f"calibrated range, {low.y.min():.5g} to").all()
    assert "a little beyond the calibrated range" in on_limits(table)


@pytest.mark.parametrize("wild", [[4], [4, 9, 30, 31]])
@pytest.mark.parametrize(("name", "step"), [("spectra", "regularize"), ("wine", "train")])
def test_wild_rows_are_named_and_have_no_part_in_the_limits(name, step, wild):
    data = TRAIN if name == "spectra" else load_example(name)
    spoilt = ol.analyze(replace(data, X=scaled(data.X, wild, 100)), step, ALL_TRAIN)
    clean = ol.analyze(data, step, {"preparation": {"held_out": 0.0, "excluded": wild}})
    assert f" {', '.join(str(row + 1) for row in wild)}" in gross(spoilt)
    assert not gross(clean)
    for title in ("T² / limit", "Q / limit"):
        np.testing.assert_allclose(*(m.predict(1.5 * data.X)[title] for m in (spoilt, clean)))


@pytest.mark.parametrize("slips", [[4], [4, 9, 30]])
def test_mistyped_targets_are_named_and_do_not_widen_the_range(slips):
    y = scaled(TRAIN.y + 1, slips, 10)
    record = ol.analyze(replace(TRAIN, y=y), "regularize", ALL_TRAIN)
    assert f" {', '.join(str(row + 1) for row in slips)}, the target" in gross(record)
    assert record._saved.predictor.limits.calibrated[1] == np.delete(y, slips).max()


def test_a_small_distant_class_is_no_outlier():
    X = np.random.default_rng(0).normal(size=(60, 5))
    X[:6] += 100
    assert not gross(ol.analyze(ol.Dataset(X, y=np.repeat(["a", "b"], [6, 54])), "prepare"))


def test_a_dead_spectrum_does_not_switch_the_limits_off():
    meat = load_example("tecator")
    record = ol.analyze(replace(meat, X=scaled(meat.X, 0, 0)), "regularize", ALL_TRAIN)
    assert "in row 1" in gross(record)
    clean = ol.analyze(rows(meat, slice(1, None)), "regularize", ALL_TRAIN)
    np.testing.assert_allclose(*(m.predict(1.5 * meat.X)["T² / limit"] for m in (record, clean)))
