from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import omegalens as ol
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.engine import Analysis
from omegalens.analysis.folds import fold_engine
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.recipe import default_recipe
from omegalens.cli import app
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.preprocessing.adjustment import fit_adjustment
from omegalens.resampling.folds import class_folds

ADJUSTED = {"preparation": {"confounders": ["site"]}}
QUICK = {"validation": {"folds": 3, "repeats": 1, "panels": False}}


def cohort(crossing=8, seed=0, **more):
    """The class moves x1 and the site x2. All but `crossing` of each class are at its own site."""
    codes = np.repeat([0, 1], 40)
    site = codes ^ (np.arange(80) % 40 < crossing)
    X = np.random.default_rng(seed).normal(size=(80, 6))
    X[:, 0] += 1.5 * codes
    X[:, 1] += 6 * site
    metadata = {"site": np.array(["north", "south"])[site], **more}
    return ol.Dataset(X, y=np.array(["ill", "well"])[codes], metadata=metadata)


def analysis_of(data, settings=None):
    return Analysis(data, default_recipe(data).updated(settings or {}))


def found_in(data):
    return [each.column for each in analysis_of(data)[PREPARED].confounders]


def test_the_adjustment_projects_out_the_coefficients_of_a_joint_regression():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 5)), random.normal(size=(30, 1))
    confounders = y + random.normal(size=(30, 2)) * [1, 1e6]
    B = np.linalg.lstsq(np.column_stack([confounders, y, np.ones(30)]), X)[0][:2]
    B /= np.linalg.norm(B, axis=1, keepdims=True)
    expected = X - (X - X.mean(axis=0)) @ np.linalg.pinv(B) @ B
    np.testing.assert_allclose(fit_adjustment(X, y, confounders).apply(X), expected, atol=1e-7)


def test_raw_coefficients_include_the_adjustment():
    data = cohort()
    fitted = analysis_of(data, ADJUSTED)[PREPARED].preprocessing
    mapping = LinearMap(np.arange(6.0)[:, None], np.ones(1))
    expected = mapping.project(fitted.apply(data.X))
    np.testing.assert_allclose(fitted.to_raw(mapping).project(data.X), expected)


def test_ids_restatements_and_unrelated_columns_are_not_named():
    codes, noise = np.repeat([0.0, 1.0], 40), np.random.default_rng(1).normal(size=80)
    data = cohort(
        age=50 + 8 * codes + 5 * noise,
        code=codes,
        subtype=(2 * codes + np.arange(80) % 2).astype(str),
        counter=np.arange(80.0),
        name=np.arange(80).astype(str),
        sex=np.tile(["f", "m"], 40),
    )
    assert sorted(found_in(data)) == ["age", "site"]


@pytest.mark.parametrize(("name", "is_said"), [("Messreihe", True), ("label code", False)])
def test_a_column_that_equals_the_classes_is_said_unless_its_name_explains_it(name, is_said):
    notes = ol.analyze(cohort(**{name: np.repeat(["u", "v"], 40)}), "prepare").notes
    assert any(f'"{name}" has one value for each class' in note for note in notes) == is_said


def test_repeated_rows_of_a_patient_count_once():
    data = cohort(crossing=10)
    assert found_in(data) == ["site"]
    assert found_in(replace(data, groups=np.arange(80) // 10)) == []


def test_the_score_over_cells_shows_the_shortcut_and_adjusting_removes_it(tmp_path):
    data = cohort()
    before, after = (ol.analyze(data, ["train", "validate"], QUICK | s) for s in ({}, ADJUSTED))
    [plain], [adjusted] = (r.tables["confounders"].to_dict("records") for r in (before, after))
    assert plain["correlation"] == pytest.approx(0.6)
    assert plain["p, scores follow it"] < 0.02 < adjusted["p, scores follow it"]
    cells = "balanced accuracy over cells"
    assert plain["balanced accuracy"] - plain[cells] > 0.1
    assert abs(adjusted["balanced accuracy"] - adjusted[cells]) < 0.03
    assert any('"site" goes with' in n and f"{plain[cells]:.3f}" in n for n in before.notes)

    after.save(tmp_path / "model.omegalens", with_data=False)
    new = cohort(seed=1).X
    predicted = ol.load(tmp_path / "model.omegalens").predict(new)
    pd.testing.assert_frame_equal(predicted, after.predict(new))
    after.report(tmp_path / "report.html")
    assert "To adjust for “site”" in (tmp_path / "report.html").read_text("utf-8")


def test_every_fold_fits_its_own_adjustment():
    analysis = analysis_of(cohort(), ADJUSTED)
    prepared, found = analysis[PREPARED], analysis[OUT_OF_FOLD]
    part = np.flatnonzero(found.folds[prepared.train] != 0)
    rows, own = prepared.train[part], found.preprocessings[0]
    X = replace(own, adjustment=None).apply(prepared.unprocessed[rows])
    is_south = (prepared.source.metadata["site"][rows, None] == "south") * 1.0
    expected = fit_adjustment(X, prepared.target.columns()[rows], is_south).apply(X)
    np.testing.assert_allclose(own.apply(prepared.unprocessed[rows]), expected, atol=1e-9)
    fold = fold_engine(analysis, prepared).fold(analysis.recipe, part)
    np.testing.assert_allclose(fold[PREPARED].X, expected, atol=1e-9)


def test_a_calibration_is_adjusted_for_a_number():
    random = np.random.default_rng(0)
    y = random.normal(size=60)
    age = y + random.normal(size=60)
    X = np.outer(y, [1, 0, 0, 0]) + np.outer(age, [0, 1, 0, 0]) + 0.3 * random.normal(size=(60, 4))
    settings = {
        "preparation": {"confounders": ["age"], "scaling": "none"},
        "calibration": {"folds": 2, "repeats": 1},
    }
    record = ol.analyze(ol.Dataset(X, y=y, metadata={"age": age}), "calibrate", settings)
    [row] = record.tables["confounders"].to_dict("records")
    assert row["adjusted"]
    assert row["RMSECV over cells"] < 0.6
    assert abs(record.tables["coefficients"].iloc[2, 1]) < 0.1


def test_a_site_that_equals_the_classes_leaves_no_marker():
    data = cohort(crossing=0)
    record = ol.analyze(data, ["validate", "bands"], QUICK)
    notes = " ".join(record.notes)
    assert 'cannot tell "target" from "site"' in notes
    assert "No marker counts as stable" in notes
    assert "No feature can be relied on: this data cannot tell" in notes
    with pytest.raises(InputError, match="cannot tell"):
        ol.analyze(data, "train", ADJUSTED)
    with pytest.raises(InputError, match="cannot tell the class from the group"):
        class_folds(np.repeat([0, 1], 4), np.array([0, 0, 0, 1, 2, 2, 2, 2]), 2, 1, 0)


def test_the_command_takes_confounders_and_names_an_unknown_one(tmp_path):
    data, path = cohort(), tmp_path / "cohort.csv"
    table = pd.DataFrame(data.X, columns=list("abcdef"))
    table.assign(state=data.y, **data.metadata).to_csv(path, index=False)
    command = ["train", str(path), "--target", "state", "--confounder"]
    assert "is adjusted for" in " ".join(CliRunner().invoke(app, [*command, "site"]).output.split())
    assert '"ward" is no column' in CliRunner().invoke(app, [*command, "ward"]).output
