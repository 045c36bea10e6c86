from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from omegalens import InputError, sensitivity

WORKED_X = [[1, 2, 0, 1], [0, 1, 3, 1], [2, 0, 1, 4]]
WORKED_OMEGA = [[1, 0], [-2, 1], [0.5, 1], [1, -1]]
POWERS = [0.2, 0.5, 0.75, 1, 2.5]


def pair_by_pair(X, omega, p):
    """Strickert eq. 7, 8 and 10 as printed."""

    def gradient(omega):
        V = np.zeros(omega.T.shape)
        for a, b in permutations(X, 2):
            step = (a - b) @ omega
            distance = (step @ step) ** p
            if distance > 0:
                V += 2 * p * np.outer(step, a - b) * distance ** ((p - 1) / p)
        return V

    complete, scores = gradient(omega), []
    for k in range(len(omega)):
        held_out = omega.copy()
        held_out[k] = 0
        scores.append(np.linalg.norm(np.delete(complete - gradient(held_out), k, axis=1)))
    return np.array(scores)


def assert_matches_definition(X, omega, p):
    expected = pair_by_pair(X, omega, p)
    assert_allclose(sensitivity(X, omega, p), expected, rtol=1e-8, atol=1e-11 * (1 + max(expected)))


@pytest.mark.parametrize(
    ("p", "expected"),
    [
        (0.5, [1.993353, 4.428334, 4.383662, 1.270097]),
        (1, [44.899889, 88.994382, 32.863353, 73.972968]),
    ],
)
def test_worked_values(p, expected):
    assert_allclose(sensitivity(WORKED_X, WORKED_OMEGA, p), expected, atol=1e-6)


@pytest.mark.parametrize(("p", "outputs"), list(product(POWERS, [1, 2, 3, 9])))
def test_duplicate_rows_and_rows_that_differ_in_one_attribute(p, outputs):
    rng = np.random.default_rng(outputs)
    X = rng.normal(size=(13, 7)) + 1000
    X[[5, 12]] = X[0]
    X[7] = X[1]
    X[7, 3] += 1
    assert_matches_definition(X, rng.normal(size=(7, outputs)), p)


@pytest.mark.parametrize(("p", "outputs"), [(0.5, 1), (0.5, 2), (0.3, 1), (1, 2)])
def test_more_attributes_than_one_block(p, outputs):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(7, 270))
    X[[5, 6]] = X[0]
    X[5, 260] = 3
    omega = rng.normal(size=(270, outputs))
    omega[10] = 0
    assert_matches_definition(X, omega, p)


@given(st.integers(0, 10**6), st.sampled_from(POWERS), st.integers(1, 3), st.booleans())
def test_integer_data_with_many_ties(seed, p, outputs, whole_coefficients):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 3, size=(rng.integers(2, 14), rng.integers(1, 5))).astype(float)
    omega = rng.normal(size=(X.shape[1], outputs))
    assert_matches_definition(X, np.round(2 * omega) if whole_coefficients else omega, p)


@pytest.mark.parametrize("outputs", [1, 2])
def test_an_attribute_that_dwarfs_the_others(outputs):
    rng = np.random.default_rng(1)
    X, omega = rng.normal(size=(10, 4)), rng.normal(size=(4, outputs))
    omega[2] *= 1e17
    assert_matches_definition(X, omega, 0.5)


@pytest.mark.parametrize(("p", "outputs"), list(product([0.3, 0.5, 1], [1, 2])))
def test_unused_and_constant_attributes_score_exactly_zero(p, outputs):
    rng = np.random.default_rng(2)
    X, omega = rng.normal(size=(30, 5)), rng.uniform(1, 2, size=(5, outputs))
    X[:, 1], omega[3] = 0.1, 0
    assert_array_equal(sensitivity(X, omega, p) == 0, [False, True, False, True, False])
    assert not sensitivity(X, 0 * omega, p).any()


@pytest.mark.parametrize("direction", [[1.0], [0.6, 0.8], [1.0, 0.0, 0.0]])
def test_on_a_line_only_swaps_score(direction):
    rng = np.random.default_rng(3)
    X, omega = rng.normal(size=(6, 80)), rng.normal(size=80)
    order = np.argsort(X @ omega)
    swaps = [(np.argsort(X @ omega - X[:, k] * omega[k]) != order).any() for k in range(80)]
    assert 0 < sum(swaps) < 80
    assert_array_equal(sensitivity(X, np.outer(omega, direction)) > 0, swaps)


def test_uncorrelated_attributes_score_exactly_zero_at_p_one():
    X = np.array(list(product([0.1, 0.2, 0.7], repeat=3)))
    assert not sensitivity(X, [0.3, -1.1, 2.0], p=1).any()


@pytest.mark.parametrize("p", POWERS)
def test_units_and_rotations_only_scale_the_scores(p):
    rng = np.random.default_rng(4)
    X, omega = rng.normal(size=(40, 6)), rng.normal(size=(6, 3))
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    changed = sensitivity(1e-12 * X, omega @ rotation, p)
    assert_allclose(changed, 1e-12 ** (2 * p) * sensitivity(X, omega, p), rtol=1e-9)


def test_progress_rises_to_one_and_inputs_stay_unchanged():
    rng = np.random.default_rng(5)
    X, omega, seen = rng.normal(size=(5, 600)), rng.normal(size=600), []
    X.flags.writeable = omega.flags.writeable = False
    assert sensitivity(X, omega, progress=seen.append).shape == (600,)
    assert seen == sorted(seen)
    assert len(seen) > 2
    assert seen[-1] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"p": 0}, "above 0"),
        ({"p": np.nan}, "above 0"),
        ({"p": "1"}, "above 0"),
        ({"p": 500}, "too large"),
        ({"omega": [1, 2, 3]}, "3 features, but X has 4"),
        ({"omega": [1, 2, 3, 4, 5]}, "intercept"),
        ({"omega": np.ones((2, 4))}, "Transpose"),
        ({"omega": np.ones((4, 2, 2))}, "shape"),
        ({"X": [[1, 2, 3, 4]]}, "at least 2"),
        ({"X": [[1, 2, 3, np.inf]] * 2}, "infinite"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        sensitivity(**{"X": WORKED_X, "omega": WORKED_OMEGA} | change)
