from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial.distance import pdist

from omegalens.errors import InputError
from omegalens.linear import cmm
from omegalens.linear.cmm import correlation_and_gradient, correlative_mapping


def planted(samples=30, features=6):
    rng = np.random.default_rng(0)
    X, omega = rng.normal(size=(samples, features)), rng.normal(size=(features, 2))
    return X, X @ omega, omega


def literal_correlation(Z, targets):
    pairs = list(combinations(range(len(Z)), 2))
    return np.corrcoef([[np.linalg.norm(A[i] - A[j]) for i, j in pairs] for A in (Z, targets)])[
        0, 1
    ]


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_gradient_matches_finite_differences(outputs):
    X, targets, _ = planted(9)
    Z = X[:, :outputs]
    correlation, gradient = correlation_and_gradient(Z, pdist(targets))
    expected = approx_fprime(Z.ravel(), lambda z: literal_correlation(z.reshape(Z.shape), targets))
    assert correlation == pytest.approx(literal_correlation(Z, targets))
    assert gradient.ravel() == pytest.approx(expected, abs=1e-6)


def test_it_recovers_a_planted_metric_and_leaves_its_input():
    X, targets, omega = planted()
    X.flags.writeable = targets.flags.writeable = False
    found = correlative_mapping(X, targets)
    assert found.omega @ found.omega.T == pytest.approx(omega @ omega.T, abs=1e-3)
    assert found.project(X).mean(axis=0) == pytest.approx(0, abs=1e-12)


def test_units_duplicates_and_constant_columns_do_no_harm():
    X, targets, _ = planted()
    rows = np.r_[0:30, 0:10]
    X = np.c_[(X[rows] + 100) * np.geomspace(1e-9, 1e9, 6), np.full(40, 0.1)]
    found = correlative_mapping(X, 1e-8 * targets[rows])
    assert 1e8 * pdist(found.project(X)) == pytest.approx(pdist(targets[rows]), abs=1e-3)
    assert not found.omega[-1].any()


def test_the_seed_decides_what_wide_data_leave_open():
    X, targets, _ = planted(10, 40)
    first, again, other = (correlative_mapping(X, targets, 3, seed) for seed in (0, 0, 1))
    assert first.omega.shape == (40, 3)
    assert np.array_equal(first.omega, again.omega)
    assert not np.allclose(first.omega @ first.omega.T, other.omega @ other.omega.T, atol=0.01)
    assert literal_correlation(other.project(X), targets) > 0.999


def test_many_samples_are_subsampled(monkeypatch):
    monkeypatch.setattr(cmm, "MOST_SAMPLES", 40)
    X, targets, omega = planted(100_000)
    found = correlative_mapping(X, targets)
    assert found.omega @ found.omega.T == pytest.approx(omega @ omega.T, abs=1e-3)


def test_progress_rises_from_0_to_1():
    seen = []
    correlative_mapping(*planted()[:2], progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
    assert len(seen) > 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": np.ones((30, 1))}, "equally far apart"),
        ({"targets": np.ones((29, 1))}, "30 samples, but targets has 29"),
        ({"targets": np.full((30, 1), np.nan)}, "missing value"),
        ({"X": np.ones((30, 2))}, "all the same"),
        ({"X": np.eye(2), "targets": np.eye(2)}, "too few"),
        ({"dimensions": 0}, "dimensions is 0"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_input_is_named(change, message):
    X, targets, _ = planted()
    with pytest.raises(InputError, match=message):
        correlative_mapping(**{"X": X, "targets": targets, **change})
