"""Studies whose target means nothing, and the cautions that follow a result everywhere."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import omegalens as ol
from benchmarks.null import DESIGNS, PLANTED_EFFECT
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.cli import app
from omegalens.validation.positive import positive_class
from tests.analyses import analysis_of

QUICK = {"validation": {"choose_mu": False, "panels": False, "repeats": 1}}


def study(design, effect=0.0, seed=0, is_measured=False):
    table = DESIGNS[design](np.random.default_rng(seed), is_measured, effect)
    return ol.read(table, target="target")


@pytest.mark.parametrize("design", DESIGNS)
def test_no_design_turns_noise_into_a_finding(design):
    notes = " ".join(ol.analyze(study(design), ["validate", "bands"], QUICK).notes)
    assert "Do not rely on this classifier" in notes
    assert "No marker is stable" in notes
    assert "No feature can be relied on" in notes


def test_a_planted_signal_is_found_among_repeated_visits():
    notes = " ".join(ol.analyze(study("visits", 1.5 * PLANTED_EFFECT), "validate", QUICK).notes)
    assert "Do not rely" not in notes
    assert '"marker 12"' in notes


def test_copies_share_their_side_of_the_split_and_their_fold():
    data = study("duplicates")
    analysis, originals = analysis_of(data), np.unique(data.X, axis=0, return_inverse=True)[1]
    is_held_out = np.isin(np.arange(90), analysis[PREPARED].test)
    for side in (is_held_out, analysis[OUT_OF_FOLD].folds):
        assert pd.Series(side).groupby(originals).nunique().max() == 1
    apart = analysis_of(study("replicates"), preparation__find_replicates=False)[PREPARED]
    assert (apart.units.max(), analysis_of(study("replicates"))[PREPARED].units.max()) == (89, 29)


def test_controls_without_a_target_need_no_patient():
    table = DESIGNS["visits"](np.random.default_rng(0), False, 0.0)
    table.loc[:5, ["patient", "target"]] = None
    prepared = analysis_of(ol.read(table, target="target", group="patient"))[PREPARED]
    assert (len(prepared.rows), prepared.units.max() + 1) == (84, 28)


def test_a_feature_that_follows_the_rows_is_named_and_no_marker_is_claimed():
    data = study("counter")
    X = np.column_stack([data.X, np.linspace(3.5, 9.5, 60) ** 2])
    notes = ol.analyze(ol.Dataset(X, y=data.y), ["validate", "bands"], QUICK).notes
    assert notes[0].startswith('"x41" alone predicts the target almost perfectly')
    assert any(note.startswith("No marker counts as stable") for note in notes)
    assert any(note.startswith("No feature can be relied on") for note in notes)


def test_a_held_out_file_that_repeats_training_rows_is_cautioned():
    data = study("independent", PLANTED_EFFECT)
    other = ol.Dataset(data.X[:20] + (np.arange(20) > 4)[:, None], data.feature_names, data.y[:20])
    assert "5 held-out rows of 20 repeat" in ol.analyze(data, held_out=other).notes[0]


def test_a_wrong_intercept_is_cautioned_wherever_the_model_goes(tmp_path, caplog):
    table = DESIGNS["independent"](np.random.default_rng(0), True, 0.0)
    weights = np.linspace(-1, 1, 40)
    table["target"] = table.iloc[:, :40] @ weights + 0.01 * table["target"]
    table.to_csv(file := tmp_path / "spectra.csv", index=False)
    data = ol.read(file, target="target")
    record = ol.analyze(data, "regularize", coefficients=weights, intercept=7.0)
    [caution] = [note for note in record.notes if "if the intercept is moved by -7" in note]
    assert caution in repr(record)
    record.save(model := tmp_path / "model.omegalens", with_data=False)
    opened = ol.load(model)
    assert caution in opened.notes
    opened.predict(data)
    assert caution in caplog.text
    opened.report(tmp_path / "report.html")
    assert "if the intercept is moved by -7" in (tmp_path / "report.html").read_text("utf-8")
    assert caution in CliRunner().invoke(app, ["predict", str(model), str(file)]).stderr
    record.save(model)
    printed = CliRunner().invoke(app, ["run", str(model), "--json"]).stdout
    assert caution in json.loads(printed)["notes"]


@pytest.mark.parametrize("seed", range(3))
def test_bands_of_classes_are_compared_with_no_less_than_the_trained_model(seed):
    data = ol.make_clusters(classes=4, dimensions=12, seed=seed)
    analysis = analysis_of(data, seed=seed, training__prototypes_per_class=2).computed(BANDED)
    assert analysis[BANDED].small.whole >= analysis[TRAINED].accuracy.held_out - 1e-12


@pytest.mark.parametrize(
    ("classes", "evident"),
    [
        (("BN", "GC", "HE", "QC"), None),
        (("GC", "HE"), None),
        (("0", "1", "2"), None),
        (("0", "1"), "1"),
        (("QC", "benign", "cancer", "healthy"), "cancer"),
    ],
)
def test_a_positive_class_is_taken_only_where_it_is_evident(classes, evident):
    assert positive_class(classes) == evident


def test_without_a_positive_class_no_sensitivity_is_headlined():
    data = study("independent")
    data = ol.Dataset(data.X, y=np.where(data.y == "case", "GC", "HE"))
    assert "sensitivity for" not in repr(ol.analyze(data, "validate", QUICK))
    chosen = {"validation": QUICK["validation"] | {"positive_class": "GC"}}
    assert "sensitivity for “GC”" in repr(ol.analyze(data, "validate", chosen))
