import numpy as np
import pytest
from numpy.testing import assert_allclose

import omegalens as ol
from omegalens.mapping import LinearMap
from omegalens.posterior.ignoring import transferred

RANDOM = np.random.default_rng(0)
X, OMEGA, D = (RANDOM.normal(size=shape) for shape in ((30, 12), (12, 2), (4, 12)))


def solved(rows, differences, strength, weight):
    kept = rows.T @ rows
    penalty = strength * np.eye(12) + weight * differences.T @ differences
    return np.linalg.solve(kept + penalty, kept @ OMEGA)


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("strength", [0, 2.5, "auto"])
def test_it_solves_the_normal_equations(center, strength):
    found = ol.regularize(X, OMEGA, strength, center, offset=3.0, ignore=D)
    mean = center * X.mean(axis=0)
    assert strength in ("auto", found.strength)
    assert_allclose(found.omega, solved(X - mean, D, found.strength, 30 / 4))
    assert_allclose(mean @ found.omega + found.offset, mean @ OMEGA + 3)


def test_a_difference_is_ignored_and_the_outputs_stay():
    data, tilt = ol.make_spectra(samples=30, channels=60), np.linspace(-1, 1, 60)
    given = np.linalg.pinv(data.X) @ data.y + tilt
    found = ol.regularize(data.X, given, ignore=[tilt])
    assert abs(tilt @ found.omega) < 0.05 * abs(tilt @ given)
    assert np.corrcoef(data.X @ found.omega, data.X @ given)[0, 1] > 0.99


def test_a_transfer_removes_a_constant_difference_and_keeps_unused_channels_unused():
    given = LinearMap(OMEGA * (np.arange(12) < 5)[:, None], np.ones(2))
    found, _ = transferred(X, given, np.tile(D[0], (3, 1)), np.eye(2))
    assert_allclose(found.project(X + D[0]), given.project(X), atol=1e-6)
    assert not transferred(X, given, D, np.eye(2))[0].omega[5:].any()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ignore": D.T}, "ignore has shape"),
        ({"ignore": D * np.nan}, "ignore"),
        ({"ignore": D, "method": "bands"}, "cannot take ignore"),
        ({"ignore": D, "strength": -1}, "from 0 up"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ol.InputError, match=cause):
        ol.regularize(X, OMEGA, **options)
