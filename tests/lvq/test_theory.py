import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from omegalens import InputError, stationary_matrix
from omegalens.lvq import theory

C_VALUES = np.array([1.0, 2.0, 4.0])


@pytest.mark.parametrize(
    ("c", "mu", "diagonal", "kappa"),
    [
        ([1, 2, 4], 0.01, [0.98677821, 0.00989968, 0.00332211], 0.98986601),
        ([1, 2, 4], 1, [0.47935647, 0.32403040, 0.19661313], -1.08613020),
        ([-1, 0.5, 2], 0.3, [0.75365805, 0.15805624, 0.08828571], -1.39805851),
        ([1, 2, 4], 0, [1, 0, 0], 1),
        ([1, 1, 4], 0, [0.5, 0.5, 0], 1),
        ([0, 0], 0, [0.5, 0.5], 0),
    ],
)
def test_known_answers(c, mu, diagonal, kappa):
    assert_allclose(stationary_matrix(np.diag(c), mu), np.diag(diagonal), atol=1e-8)
    assert theory.kappa(np.array(c, dtype=float), mu) == pytest.approx(kappa, abs=1e-8)


@given(st.integers(0, 1000), st.integers(1, 30), st.floats(-6, 6))
def test_the_matrix_solves_the_stationarity_condition(seed, size, log_mu):
    A = np.random.default_rng(seed).normal(size=(size, size))
    C, mu = A + A.T, 10**log_mu
    matrix = stationary_matrix(C, mu)
    kappa = theory.kappa(np.linalg.eigvalsh(C), mu)
    assert_allclose((C - kappa * np.eye(size)) @ matrix / mu, np.eye(size), atol=1e-6)
    assert np.trace(matrix) == pytest.approx(1, abs=1e-12)
    assert np.linalg.eigvalsh(matrix)[0] > 0
    assert_allclose(C, A + A.T, rtol=0)


def test_extreme_mu():
    assert_allclose(theory.stationary_spectrum(C_VALUES, 1e-200), [1, 1e-200, 1e-200 / 3])
    assert_allclose(theory.stationary_spectrum(C_VALUES, 1e200), 1 / 3)


def test_a_repeated_eigenvalue_survives_rotation():
    Q = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3))).Q
    expected = Q @ np.diag([0.5, 0.5, 0]) @ Q.T
    assert_allclose(stationary_matrix(Q @ np.diag([1, 1, 4]) @ Q.T, 0), expected, atol=1e-12)


def test_the_mahalanobis_point_gives_the_inverse_of_c():
    mu = theory.mahalanobis_point(C_VALUES)
    assert_allclose(theory.stationary_spectrum(C_VALUES, mu), np.array([4, 2, 1]) / 7)
    assert theory.kappa(C_VALUES, mu) == pytest.approx(0, abs=1e-12)
    assert theory.mahalanobis_point(np.array([0.0, 1.0])) is None
    assert theory.mahalanobis_point(np.array([-1.0, 2.0])) is None


@pytest.mark.parametrize("c", [C_VALUES, np.array([1.0, 1.0, 4.0])])
@pytest.mark.parametrize("mu", [1e-2, 1e-4, 0])
def test_the_small_mu_expansion_errs_in_second_order(c, mu):
    exact = theory.stationary_spectrum(c, mu)
    assert_allclose(theory.small_mu_spectrum(c, mu), exact, rtol=0, atol=2 * mu**2)


def test_effective_rank_runs_over_the_last_axis():
    spectra = [[1, 0, 0], [0.5, 0.5, 0], [2, 2, 2], [0.5, 0.25, 0.25]]
    assert_allclose(theory.effective_rank(spectra), [1, 2, 3, 2**1.5])


@given(st.floats(1, 2.9999), st.integers(-9, 9))
def test_mu_reaches_the_wanted_rank_in_any_units(rank, exponent):
    c = (C_VALUES - 1.5) * 10.0**exponent
    spectrum = theory.stationary_spectrum(c, theory.mu_for_effective_rank(c, rank))
    assert theory.effective_rank(spectrum) == pytest.approx(rank)


@pytest.mark.parametrize("rank", [0.5, 3, np.nan])
def test_a_rank_out_of_reach_is_refused(rank):
    with pytest.raises(InputError, match="effective rank"):
        theory.mu_for_effective_rank(C_VALUES, rank)


def test_c_matches_its_definition():
    rng = np.random.default_rng(0)
    X, prototypes = rng.normal(size=(20, 3)), rng.normal(size=(3, 3))
    codes, winners, labels = rng.integers(2, size=20), rng.integers(2, size=20), np.array([1, 0, 0])
    sums = np.zeros((3, 3, 3))
    for sample, code, k in zip(X, codes, winners, strict=True):
        x = sample - prototypes[k]
        sums[k] += (1 if labels[k] == code else -1) * np.outer(x, x)
    arguments = (X, codes, prototypes[None], labels, winners[None])
    assert_allclose(theory.c_matrices(*arguments, local=False)[0], [sums.sum(axis=0) / 20])
    expected = [sums[0] / np.sum(winners == 0), sums[1] / np.sum(winners == 1), np.zeros((3, 3))]
    assert_allclose(theory.c_matrices(*arguments, local=True)[0], expected)


@pytest.mark.parametrize(
    ("C", "mu", "message"),
    [
        (np.ones((2, 3)), 1, "square"),
        ([[1, 2], [3, 4]], 1, "symmetric"),
        ([[np.nan]], 1, "NaN"),
        (np.eye(2), -1, "mu is -1"),
        (np.eye(2), "1", "mu is '1'"),
    ],
)
def test_bad_input(C, mu, message):
    with pytest.raises(InputError, match=message):
        stationary_matrix(C, mu)
