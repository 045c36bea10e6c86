from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import omegalens as ol
from omegalens import synthetic
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.examples import load_example
from omegalens.figures.charts.prototypes import prototypes
from omegalens.lvq.probability import fit_inverse_temperature
from omegalens.record import Record
from omegalens.saving.saved import Origin, saved_of
from tests.analyses import analysis_of

MIXED = synthetic.clusters(classes=3, overlap=0.8, noise_features=2, samples_per_class=60)


def test_each_row_is_predicted_by_a_model_that_never_saw_it():
    found = analysis_of(MIXED)[OUT_OF_FOLD]
    train, test = found.trained.prepared.train, found.trained.prepared.test
    model, folds = make_pipeline(StandardScaler(), ol.GMLVQ()), PredefinedSplit(found.folds[train])
    expected = cross_val_predict(model, MIXED.X[train], MIXED.y[train], cv=folds)
    table = found.table()
    assert table["predicted"][train].tolist() == expected.tolist()
    assert np.mean(table["predicted"][test] == MIXED.y[test]) == found.trained.accuracy.held_out
    assert sorted(found.wrong) == np.flatnonzero(table["predicted"] != MIXED.y).tolist()
    for row in found.wrong[:5]:
        assert found.decision(row).winner == table["predicted"][row]


def test_the_factor_maximises_the_smoothed_likelihood():
    random = np.random.default_rng(0)
    codes = random.integers(3, size=90)
    scores = 1e-3 * (random.normal(size=(90, 3)) + np.eye(3)[codes])
    wanted = np.where(np.eye(3)[codes], 91, 0.5) / 92
    best = minimize_scalar(lambda b: -np.sum(wanted * log_softmax(b * scores, axis=1)), (1, 1e4))
    assert fit_inverse_temperature(scores, codes) == pytest.approx(best.x, rel=1e-5)
    assert 0 < fit_inverse_temperature(np.eye(3)[codes], codes) < 10


@pytest.mark.parametrize("noise_features", [0, 150])
def test_probabilities_hold_on_new_samples_even_where_training_is_perfect(noise_features):
    data = synthetic.clusters(overlap=0.7, samples_per_class=700, noise_features=noise_features)
    rows = np.random.default_rng(0).permutation(1400)
    few, many = (replace(data, X=data.X[r], y=data.y[r]) for r in np.split(rows, [140]))
    record = ol.analyze(few, "probabilities", {"preparation": {"held_out": 0}})
    predicted = record.predict(many)
    accuracy = np.mean(predicted["predicted class"] == many.y)
    assert predicted["probability"].mean() == pytest.approx(accuracy, abs=0.08)
    assert accuracy < 0.9


def test_a_new_sample_is_explained_from_a_file_without_data(tmp_path):
    data = synthetic.spectra(samples=40, classes=2)
    analysis = analysis_of(data, preparation__cut=((1400, 1500),)).computed(OUT_OF_FOLD)
    saved = saved_of(analysis, Origin())
    Record(saved).save(tmp_path / "a", with_data=False)
    opened = ol.load(tmp_path / "a")
    row = analysis[TRAINED].prepared.test[0]
    assert opened.predict(data)["probability"][row] == pytest.approx(
        analysis[OUT_OF_FOLD].probability[row]
    )
    found = opened._saved.predictor.decision(data, row)
    np.testing.assert_allclose(found.parts, analysis[OUT_OF_FOLD].decision(row).parts)
    parts = found.by_name()
    assert sum(parts.values()) == pytest.approx(found.parts.sum())
    low, _, high, _ = max(parts, key=parts.get).split()
    assert float(low) - 30 < 1720 < float(high) + 30
    assert f"in favour: {low} to {high} nm" in found.sentence()


def test_a_class_of_one_is_missed_and_stops_nothing():
    iris = load_example("iris")
    found = analysis_of(replace(iris, y=np.array(["odd", *iris.y[1:]])))[OUT_OF_FOLD]
    assert 0 in found.wrong
    assert np.isfinite(found.probability).all()
    assert found.reliability_table()["samples"].sum() == len(found.trained.prepared.train)


@pytest.mark.parametrize("log", ["none", "log10", "log1p", "absorbance"])
def test_prototypes_are_given_in_the_units_of_the_data(log):
    wine = load_example("wine")
    trained = analysis_of(wine, preparation__log=log)[TRAINED]
    table = trained.prototype_table().set_index("feature")
    again = trained.prepared.preprocessing.apply(table.to_numpy().T)
    np.testing.assert_allclose(again, trained.model.prototypes, atol=1e-9)
    assert f"{table.loc['proline'].iloc[0]:.4g}" in prototypes(trained)["data"][0]["text"]


def test_a_fold_of_one_class_is_refused_by_its_cause():
    data = Dataset(np.random.default_rng(0).normal(size=(8, 2)), y=np.array([*"aaaaaaab"]))
    with pytest.raises(InputError, match="too few training samples to predict them out of fold"):
        analysis_of(data, preparation__held_out=0.0)[OUT_OF_FOLD]
