from dataclasses import replace

import numpy as np
import pytest

from omegalens import GMLVQ, synthetic
from omegalens.lvq.gmlvq import stopping
from omegalens.lvq.gmlvq.estimator import solver_of


@pytest.fixture(scope="module")
def spectra():
    data = synthetic.spectra(samples=60, channels=40, classes=3)
    return data.X, np.asarray(data.y)


def test_the_triangular_cost_is_the_general_one_with_the_lower_half_of_its_gradient(spectra):
    solver = solver_of(GMLVQ(), *spectra)[1]
    omega = np.tril(np.random.default_rng(0).normal(size=(1, 40, 40))) + 5 * np.eye(40)
    at = solver.start.prototypes, omega, 0.01
    general, triangular = solver.cost(*at), replace(solver.cost, triangular=True)(*at)
    assert triangular[0] == pytest.approx(general[0])
    np.testing.assert_allclose(triangular[1], general[1])
    np.testing.assert_allclose(triangular[2], np.tril(general[2]), atol=1e-12)


def test_it_is_a_shorter_way_to_the_same_metric(spectra):
    solver = solver_of(GMLVQ(tol=1e-9), *spectra)[1]
    states, plain = (list(solver.run(solver.automatic_mu, s)) for s in (None, solver.start))
    assert not np.triu(states[5].omega, 1).any()
    assert np.triu(plain[5].omega, 1).any()
    assert [state.iteration for state in states] == list(range(len(states)))
    ours, theirs = (solver.model(each[-1]).matrices() for each in (states, plain))
    assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)


def test_large_data_ends_without_settling(spectra, monkeypatch):
    settled = GMLVQ().fit(*spectra)
    monkeypatch.setattr(stopping, "_MOST_SETTLING_WORK", 0)
    model = GMLVQ().fit(*spectra)
    assert model.n_iter_ < settled.n_iter_
    assert model.score(*spectra) > 0.95


@pytest.mark.parametrize("limit", [1, 2, 3, 10])
def test_the_limit_counts_all_iterations(spectra, limit):
    assert GMLVQ(max_iter=limit).fit(*spectra).n_iter_ == limit
