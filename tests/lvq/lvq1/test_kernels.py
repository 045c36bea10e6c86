import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import MatrixLVQ1
from omegalens.lvq.lvq1.estimator import schedule_of
from omegalens.lvq.lvq1.kernels import lambda_steps, omega_steps
from omegalens.lvq.span import data_span
from tests.lvq.clusters import parallel_clusters

ETA, ETA_W, MU = 0.005, 0.05, 0.2


def literal_rule(update, X, codes, prototypes, labels, omegas):
    """One pass with the rules as they are written down; returns the prototypes and each Λ."""
    prototypes, omegas = prototypes.copy(), omegas.copy()
    identity = np.eye(X.shape[1])
    for sample, code in zip(X, codes, strict=True):
        offsets = sample - prototypes
        k = np.argmin([np.sum((x @ omegas[j % len(omegas)]) ** 2) for j, x in enumerate(offsets)])
        x, omega, psi = offsets[k], omegas[k % len(omegas)], 1 if labels[k] == code else -1
        xx = psi * np.outer(x, x)
        prototypes[k] += ETA_W * psi * omega @ omega.T @ x
        if update == "omega":
            new = omega - ETA * xx @ omega + ETA * MU * np.linalg.inv(omega).T
        elif update == "symmetric":
            new = omega - ETA / 2 * (xx @ omega + omega @ xx) + ETA * MU * np.linalg.inv(omega)
        else:
            step = identity - ETA * xx
            new = np.linalg.cholesky(step @ omega @ omega.T @ step + 2 * ETA * MU * identity)
        omegas[k % len(omegas)] = new / np.linalg.norm(new)
    return prototypes, omegas @ omegas.mT


@pytest.mark.parametrize("n_metrics", [1, 3])
@pytest.mark.parametrize("update", ["lambda", "omega", "symmetric"])
def test_compiled_steps_equal_the_literal_rule(update, n_metrics):
    rng = np.random.default_rng(0)
    X, codes, labels = rng.normal(size=(200, 5)), rng.integers(2, size=200), np.array([0, 1, 1])
    prototypes, omegas = rng.normal(size=(3, 5)), np.tile(np.eye(5) / 5**0.5, (n_metrics, 1, 1))
    expected_prototypes, expected = literal_rule(update, X, codes, prototypes, labels, omegas)

    state = (X, codes, np.arange(200), prototypes, labels)
    settings = (np.ones(200), ETA_W, np.array([ETA]), np.array([MU]), prototypes.copy(), np.inf)
    if update == "lambda":
        matrices = omegas @ omegas.mT
        lambda_steps(*state, matrices, *settings, None)
    else:
        omega_steps(*state, omegas, *settings, None, update == "symmetric")
        matrices = omegas.mT @ omegas
    assert_allclose(matrices, expected, atol=1e-10)
    assert_allclose(prototypes, expected_prototypes, atol=1e-10)


def test_the_loop_for_a_plane_equals_the_general_one():
    rng, found = np.random.default_rng(0), []
    X, codes, start = rng.normal(size=(200, 2)), rng.integers(2, size=200), np.eye(2)
    for dimensions in (None, (0, 1)):
        prototypes, matrices = start.copy(), np.eye(2)[None] / 2
        state = (X, codes, np.arange(200), prototypes, np.arange(2), matrices, np.ones(200))
        lambda_steps(*state, ETA_W, np.array([ETA]), np.array([MU]), start, np.inf, dimensions)
        found.append(np.vstack([prototypes, matrices[0]]))
    assert_allclose(*found, atol=1e-12)
    assert not np.allclose(found[0][2:], np.eye(2) / 2)


def test_a_long_collapse_stays_symmetric_and_positive():
    X, codes = parallel_clusters((0.5,) + (1.0,) * 18)
    _, schedule = schedule_of(MatrixLVQ1(epochs=1000, random_state=0), X, codes)
    states = schedule.run(np.zeros(1), schedule.snapshot_steps(40))
    matrices = np.array([state.matrices[0, 0].copy() for state in states])
    assert_array_equal(matrices, matrices.mT)
    assert np.linalg.eigvalsh(matrices).min() > -1e-14
    assert np.linalg.eigvalsh(matrices[-1])[-1] == pytest.approx(1)


@pytest.mark.parametrize("update", ["lambda", "omega"])
def test_history_runs_from_the_untrained_state_to_the_model(update):
    X, codes = parallel_clusters()
    X = np.column_stack([X, X[:, 0]])
    codes[:5] = 1
    fitted = MatrixLVQ1(local=True, update=update, random_state=0).fit(X, codes)
    history, model = fitted.history_, fitted.model_
    assert history.epochs[0] == 0
    assert np.all(np.diff(history.epochs) > 0)
    assert history.eigenvalues.shape == (len(history.epochs), 2, 3)
    assert len(history.error) == len(history.prototypes) == len(history.epochs) <= 60
    assert_allclose(history.eigenvalues[0], 1 / 3)
    assert_allclose(history.eigenvalues[-1], model.eigenvalues[:, :3], atol=1e-12)
    assert_allclose(history.prototypes[-1], model.prototypes)
    assert history.error[-1] == np.mean(model.predict(X) != codes) > 0
    leading = history.eigenvalues[:, 1, 0]
    assert np.sum((leading > 0.35) & (leading < 0.98)) >= 4, "the collapse should be visible"


def test_the_span_tells_small_units_from_rounding():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 3))
    assert data_span(X * [1e-12, 1, 1e12]).basis is None
    dependent = np.column_stack([X, X.sum(axis=1)]) + 1e6
    span = data_span(dependent)
    assert span.basis.shape == (4, 3)
    assert_allclose(span.points(span.coordinates(dependent)), dependent, rtol=1e-13)
