import numpy as np
import pytest
from numpy.testing import assert_allclose

from omegalens import InputError, MatrixLVQ1, stationary_matrix
from tests.lvq.clusters import parallel_clusters


def judged(X, y, mu=0.0, **settings):
    return MatrixLVQ1(mu, random_state=0, **settings).fit(X, y).stationarity(X, y)


@pytest.mark.parametrize("mu", [0, 0.03, 1])
@pytest.mark.parametrize("local", [False, True])
@pytest.mark.parametrize("update", ["lambda", "omega", "symmetric"])
def test_default_training_meets_the_theory(update, local, mu):
    X, y = parallel_clusters((0.3, 1.0, 1.5, 2.0), classes=3)
    model = MatrixLVQ1(mu, local, update=update, random_state=0).fit(X, y)
    # For separated clusters C is their covariance, so the expectation needs no model.
    covariances = [np.cov(X[y == k].T, bias=True) for k in range(3)]
    C = covariances if local else [np.mean(covariances, axis=0)]
    expected = np.array([stationary_matrix(matrix, mu) for matrix in C])
    error = np.linalg.norm(model.lambda_ - expected, axis=(1, 2))
    assert np.all(error < 0.02 * np.linalg.norm(expected, axis=(1, 2)))

    result = model.stationarity(X, y)
    assert result.distance < 0.02
    assert result.cause is None
    assert_allclose(result.predicted, expected, atol=0.02)


def test_the_fields_agree_in_the_span_of_wide_data():
    X, y = parallel_clusters(np.linspace(0.5, 1, 40), n=6)
    model = MatrixLVQ1(0.05, local=True, random_state=0, epochs=3).fit(X, y)
    result = model.stationarity(X, y)
    predicted = result.predicted
    assert result.c_eigenvalues.shape == (2, 11)
    assert_allclose(
        result.predicted_eigenvalues, np.linalg.eigvalsh(predicted)[:, ::-1], atol=1e-12
    )
    assert_allclose(
        result.predicted_eigenvalues[:, :11], 0.05 / (result.c_eigenvalues - result.kappa[:, None])
    )
    error = np.linalg.norm(model.lambda_ - predicted, axis=(1, 2))
    assert_allclose(result.distances, error / np.linalg.norm(predicted, axis=(1, 2)))
    assert result.distance == result.distances.max()


def test_too_few_epochs_are_named_and_more_cure_it():
    X, y = parallel_clusters((0.3, 1.0, 4.0))
    assert "before the matrix settled" in judged(X, y, epochs=1).cause
    assert judged(X, y, epochs=100).cause is None


def test_a_small_gap_is_named_and_mu_cures_it():
    square = np.tile([[1, 0], [-1, 0], [0, 1.001], [0, -1.001]], (20, 1))
    X, y = np.vstack([square, square + 20]), np.repeat([0, 1], 80)
    assert "gap" in judged(X, y).cause
    assert judged(X, y, mu=0.3).cause is None


def test_changing_winners_are_named_on_a_grid_of_classes():
    centres = np.array([[i, 1.3 * j] for i in range(3) for j in range(3)])
    y = np.repeat(np.arange(9), 30)
    X = centres[y] + np.random.default_rng(0).normal(size=(270, 2)) * [0.05, 0.2]
    assert "Winners are still changing" in judged(X, y).cause


def test_a_prototype_that_wins_nothing_is_named():
    X, y = parallel_clusters(classes=3)
    model = MatrixLVQ1(local=True, random_state=0).fit(X, y)
    assert "Prototype 3 wins no sample" in model.stationarity(X[y < 2], y[y < 2]).cause


def test_the_trained_mu_counts_rather_than_a_later_setting():
    X, y = parallel_clusters()
    model = MatrixLVQ1(1.0, random_state=0).fit(X, y).set_params(mu=0.0)
    assert model.stationarity(X, y).distance < 0.02


def test_an_unknown_class_is_refused():
    X, y = parallel_clusters()
    with pytest.raises(InputError, match=r"class 2, but .* \[0, 1\]"):
        MatrixLVQ1().fit(X, y).stationarity(X, y + 1)
