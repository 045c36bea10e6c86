"""How a fit starts, settles and stops."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
from sklearn.preprocessing import scale

from omegalens import GMLVQ
from omegalens.lvq.gmlvq.curvature import metric_preconditioner, packed
from omegalens.lvq.gmlvq.estimator import solver_of

RNG = np.random.default_rng(0)
CODES = np.arange(30) % 3
WIDE = RNG.normal(size=(30, 40)) + RNG.normal(size=(3, 40))[CODES]


def scaled(load):
    X, y = load(return_X_y=True)
    return scale(X), y


@pytest.mark.parametrize(
    ("load", "mu", "most"),
    [(load_iris, 1e-5, 100), (load_breast_cancer, 1e-4, 60), (load_digits, 0.06, 25)],
)
def test_lambda_meets_the_theory_in_few_iterations(load, mu, most):
    model = GMLVQ(mu).fit(*(data := scaled(load)))
    assert model.stationarity(*data).distance < 0.02
    assert model.n_iter_ <= most


def test_a_vanishing_mu_gives_the_fit_without():
    data = scaled(load_breast_cancer)
    assert_allclose(GMLVQ(1e-12).fit(*data).lambda_, GMLVQ(0).fit(*data).lambda_, atol=1e-6)


@pytest.mark.parametrize("tol", [1e-2, 1e-9])
def test_a_tolerance_alone_decides_when_to_stop(tol):
    _, solver = solver_of(GMLVQ(tol=tol), *scaled(load_iris))
    values = np.array([solver.cost(s.prototypes, s.omega, 1e-3)[0] for s in solver.run(1e-3)])
    falls = values[:-5] - values[5:]
    assert falls[-1] < tol <= falls[:-1].min()


def test_the_residual_is_the_literal_one():
    _, solver = solver_of(GMLVQ(), *scaled(load_iris))
    state, mu = list(solver.run(0.0))[3], 0.1
    omega, C = state.omega[0], solver.cost.c_matrices(state.prototypes, state.omega)[0]
    kappa = np.trace(omega.T @ C @ omega) - 4 * mu
    literal = np.linalg.norm(omega.T @ (C - kappa * np.eye(4)) @ omega / mu - np.eye(4))
    gradient = solver.cost(state.prototypes, state.omega, mu)[2]
    assert_allclose(solver.cost.residual(state.omega, gradient, mu), literal)


def test_the_preconditioner_inverts_the_literal_curvature():
    rng, mu, phi = np.random.default_rng(1), 0.01, 0.2
    prototypes, variances = np.zeros((2, 4)), rng.random(4)
    omega, E = rng.normal(size=(2, 4, 4))
    omega /= np.linalg.norm(omega)
    S = omega.T @ np.diag(variances) @ omega
    S /= np.trace(S)
    gradient = np.linalg.inv(omega).T @ (phi * (20 * S @ E @ S + 0.5 * S @ E) + 4 * mu * E)
    found = metric_preconditioner(prototypes, omega[None], variances, mu, phi)(
        packed(prototypes, gradient)
    )
    assert_allclose(found, packed(prototypes, omega @ E))


@pytest.mark.parametrize("form", [{}, {"rank": 2}, {"diagonal": True}], ids=str)
@pytest.mark.parametrize("max_iter", [1, 4, 300])
@pytest.mark.parametrize("mu", [0, 0.01])
def test_local_metrics_on_wide_data_begin_as_one(form, max_iter, mu):
    estimator = GMLVQ(mu, local=True, max_iter=max_iter, **form)
    _, solver = solver_of(estimator, WIDE, CODES)
    *states, last = solver.run(mu)
    shared = GMLVQ(3 * mu, max_iter=max(1, max_iter // 2), **form).fit(WIDE, CODES)
    assert [s.iteration for s in states] == list(range(last.iteration))
    assert last.iteration <= max_iter
    assert not any(s.stop_reason for s in states)
    if max_iter > 1:
        handed_over = solver.model(states[shared.n_iter_]).matrices()
        assert_allclose(handed_over, np.tile(shared.lambda_, (3, 1, 1)), atol=1e-9)
    assert_array_equal(estimator.fit(WIDE, CODES).omega_, solver.model(last).omega)
    assert not np.allclose(*estimator.lambda_[:2])


def test_local_metrics_on_wide_data_meet_the_theory():
    assert GMLVQ(0.05, local=True).fit(WIDE, CODES).stationarity(WIDE, CODES).distance < 0.05


def test_local_metrics_do_not_collapse_on_mayonnaise(shared):
    table = pd.read_csv(shared / "data" / "mayonnaise.csv")
    y, groups = table.pop("oil"), table.pop("sample_id")
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(GMLVQ(local=True), table, y, groups=groups, cv=folds).mean() > 0.92
