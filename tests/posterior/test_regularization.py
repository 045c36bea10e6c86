import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import InputError, regularize
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.synthetic import spectra

both_centrings = pytest.mark.parametrize("center", [True, False])


@pytest.fixture
def wide():
    rng = np.random.default_rng(0)
    X, omega = rng.normal(size=(8, 20)) + 3, rng.normal(size=(20, 2))
    X.flags.writeable = omega.flags.writeable = False
    return X, omega


def exact_fit(channels):
    """Spectra, and the coefficients that fit a noisy target exactly."""
    data = spectra(samples=25, channels=channels)
    noisy = data.y + np.random.default_rng(0).normal(scale=0.1, size=25)
    return data.X, np.linalg.pinv(data.X) @ noisy


@pytest.fixture
def overfitted():
    return exact_fit(channels=100)


def ridge(X, Z, strength, center):
    mean_x, mean_z = (X.mean(axis=0), Z.mean(axis=0)) if center else (0 * X[0], 0 * Z[0])
    X, Z = X - mean_x, Z - mean_z
    omega = X.T @ np.linalg.pinv(X @ X.T + strength * np.eye(len(X)), rcond=1e-13) @ Z
    return omega, mean_z - mean_x @ omega


def refitted_error(X, z, strength, center):
    total = 0
    for row, target in zip(X, z, strict=True):
        others = (row != X).any(axis=1)
        omega, offset = ridge(X[others], z[others], strength, center)
        total += (row @ omega + offset - target) ** 2
    return total


def test_worked_value():
    X = [[1, 2, 0, 1], [0, 1, 3, 1], [2, 0, 1, 4]]
    result = regularize(X, [1, -2, 0.5, 1], 0, center=False)
    assert_allclose(result.omega, [0.303030, -1.848485, 0.318182, 1.393939], atol=1e-6)
    assert isinstance(result.offset, float)
    assert (result.offset, result.strength, result.searches) == (0, 0, ())


@both_centrings
def test_zero_strength_keeps_predictions_with_the_least_norm(wide, center):
    X, omega = wide
    result = regularize(X, omega, 0, center, offset=[1, 2])
    assert_allclose(X @ result.omega + result.offset, X @ omega + [1, 2])
    data = X - X.mean(axis=0) if center else X
    least = np.linalg.pinv(data, rcond=1e-10) @ data @ omega
    assert_allclose(result.omega, least)
    share = Shrinkage(X, omega, center).undetermined_share
    assert share == pytest.approx(1 - np.sum(least**2) / np.sum(omega**2))
    assert Shrinkage(X, least, center).undetermined_share < 1e-20


@both_centrings
@pytest.mark.parametrize("strength", [0.01, 30])
def test_a_given_strength_is_ridge_regression_on_the_projections(wide, center, strength):
    X, omega = wide
    result = regularize(X, omega, strength, center, offset=5)
    expected, offset = ridge(X, X @ omega, strength, center)
    assert_allclose(result.omega, expected, atol=1e-9)
    assert_allclose(result.offset, offset + 5)
    assert result.strength == strength


def test_rounding_in_a_large_mean_is_no_direction_of_the_data():
    rng = np.random.default_rng(1)
    X, omega = rng.normal(size=(12, 3)) @ rng.normal(size=(3, 20)), rng.normal(size=20)
    X[:, 4] = 0.1
    shifted = regularize(X + 1e7, omega, 0).omega
    assert_allclose(shifted, regularize(X, omega, 0).omega, atol=1e-6)
    assert shifted[4] == 0


@both_centrings
@pytest.mark.parametrize("repeated", [0, 10])
@pytest.mark.parametrize("channels", [40, 100])
def test_auto_minimises_the_error_of_real_refits(center, repeated, channels):
    X, omega = exact_fit(channels)
    X = np.vstack([X, X[:repeated]])
    chosen = regularize(X, omega, center=center).strength
    rivals = [*np.geomspace(1e-6, 10, 15), chosen * 1.1, chosen / 1.1]
    best_rival = min(refitted_error(X, X @ omega, rival, center) for rival in rivals)
    assert refitted_error(X, X @ omega, chosen, center) <= best_rival


def test_auto_is_not_fooled_by_copies_of_every_row(overfitted):
    X, omega = overfitted
    assert regularize(X, omega).strength > 0
    assert_allclose(regularize(np.vstack([X, X]), omega).omega, regularize(X, omega).omega)


@pytest.mark.parametrize("unit", [1e-30, 1e-6, 1e9])
def test_auto_is_the_same_in_any_units(overfitted, unit):
    X, omega = overfitted
    plain, scaled = regularize(X, omega), regularize(X * unit, omega / unit)
    assert scaled.strength / unit**2 == pytest.approx(plain.strength)
    assert_allclose(scaled.omega * unit, plain.omega)


@both_centrings
def test_auto_leaves_a_determined_mapping_alone(center):
    rng = np.random.default_rng(2)
    X, omega = rng.normal(size=(50, 4)) * [1e-3, 1, 1, 1e3], rng.normal(size=4)
    result = regularize(X, omega, center=center)
    assert result.strength == 0
    assert_allclose(result.omega, omega)


@pytest.mark.parametrize("method", ["svd", "lagrange"])
def test_a_zero_mapping_stays_zero(wide, method):
    result = regularize(wide[0], np.zeros(20), method=method)
    assert result.strength == 0
    assert not result.omega.any()


def test_strengths_span_the_change_and_the_automatic_choice(overfitted):
    X, omega = overfitted
    shrinkage = Shrinkage(X, omega[:, None])
    strengths = shrinkage.strengths(30)
    assert (len(strengths), strengths[0]) == (30, 0)
    assert_allclose(np.diff(np.log(strengths[1:]), 2), 0, atol=1e-9)
    assert strengths[1] < shrinkage.automatic_strength() < strengths[-1]
    norms = np.array([np.linalg.norm(shrinkage.omega_at(strength)) for strength in strengths])
    assert (np.diff(norms) < 0).all()
    assert 0.98 < norms[1] / norms[0] < 0.999
    assert norms[-1] / norms[0] < 0.1
    assert shrinkage.strength_for_norm(norms[9]) == pytest.approx(strengths[9], rel=1e-3)
    with pytest.raises(InputError, match="count is 1"):
        shrinkage.strengths(1)


@pytest.mark.parametrize("omega", [[0, 0], [0, 1], [1, 1]])
def test_two_samples_are_enough(omega):
    shrinkage = Shrinkage([[0, 1], [2, 1]], omega)
    assert shrinkage.automatic_strength() == 0
    assert (np.diff(shrinkage.strengths(5)) > 0).all()
    assert_array_equal(shrinkage.omega_at(0).round(12), [[omega[0]], [0]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strength": -1}, "strength is -1"),
        ({"strength": np.inf}, "strength is inf"),
        ({"strength": "best"}, "strength is 'best'"),
        ({"method": "qr"}, "method is 'qr'"),
        ({"method": "lagrange", "strength": 1}, "finds its own"),
        ({"method": "lagrange", "alpha": 0}, "above 0"),
        ({"method": "lagrange", "alpha": 1e300}, "overflowed"),
        ({"alpha": 3}, "no use"),
        ({"offset": [1, 2, 3]}, "offset has shape"),
        ({"omega": np.ones(7)}, "7 features, but X has 20"),
        ({"X": np.full((3, 20), 0.1)}, "does not vary"),
        ({"X": np.full((3, 20), np.nan)}, "missing"),
    ],
)
def test_bad_input(wide, change, message):
    with pytest.raises(InputError, match=message):
        regularize(**{"X": wide[0], "omega": wide[1]} | change)
