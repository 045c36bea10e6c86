"""A diagonal metric is stored as a vector, and means what the matrix would."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import omegalens as ol
from omegalens.analysis.sources import lvq_fit
from omegalens.dataset import Dataset
from omegalens.lvq.model import PrototypeModel


def two_classes(n_features):
    X, y = np.random.default_rng(0).normal(size=(60, n_features)), np.arange(60) % 2
    X[:, :3] += 2 * y[:, None]
    X[:, 4] = 1.0
    return X, y


@pytest.mark.parametrize("local", [False, True])
def test_it_acts_as_the_matrix_written_out(local):
    X, y = two_classes(7)
    fitted = ol.GMLVQ(0.01, local, diagonal=True).fit(X, y)
    omega, model = fitted.omega_, fitted.model_
    assert omega.shape == (1 + local, 7, 6)
    assert_allclose(omega @ omega.mT, fitted.lambda_)
    assert_allclose(omega.mT @ omega, fitted.eigenvalues_[:, None, :6] * np.eye(6))
    assert_allclose(fitted.transform(X), np.hstack(X @ omega))
    assert_array_equal(model.directions(0, 2), omega[0, :, :2])
    theory = fitted.stationarity(X, y)
    assert_allclose(theory.predicted, fitted.lambda_, atol=0.01)
    assert_allclose(theory.predicted_omega @ theory.predicted_omega.mT, theory.predicted)
    X[::3, 1] = np.nan
    written_out = PrototypeModel(model.prototypes, model.labels, omega)
    assert_allclose(model.distances(X), written_out.distances(X))


def test_nothing_is_as_large_as_the_matrix(tmp_path):
    X, y = two_classes(6000)
    data = Dataset(X, tuple(f"g{j}" for j in range(6000)), np.array(["a", "b"])[y])
    tracemalloc.start()
    try:
        model = ol.GMLVQ(diagonal=True).fit(X, y)
        for method in (model.predict_proba, model.explain, model.transform):
            method(X)
        model.stationarity(X, y)
        record = ol.analyze(data, "train", {"training": {"diagonal": True}})
        record.save(tmp_path / "wide.omegalens")
        assert ol.load(tmp_path / "wide.omegalens").predict(data).equals(record.predict(data))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 6000**2 / 3


@pytest.mark.parametrize(("n_features", "columns"), [(7, 6), (4000, 1000)])
def test_as_a_mapping_it_says_when_it_drops_features(n_features, columns):
    model = ol.GMLVQ(0.01, diagonal=True).fit(*two_classes(n_features)).model_
    fit = lvq_fit(model, 0)
    assert_allclose(np.sum(fit.mapping.omega**2, axis=0), model.eigenvalues[0, :columns])
    assert ["1,000 most relevant" in note for note in fit.notes] == [True] * (columns > 6)
