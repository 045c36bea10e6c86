import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter

from omegalens import InputError
from omegalens.mapping import LinearMap
from omegalens.preprocessing.fitted import fit_preprocessing
from omegalens.preprocessing.outliers import find_outliers
from omegalens.preprocessing.ranges import format_ranges, parse_ranges
from omegalens.preprocessing.steps import Steps

RANDOM = np.random.default_rng(0)
EVEN = 400 + 2.0 * np.arange(60)
UNEVEN = 400 + np.cumsum(RANDOM.uniform(1, 3, 60))
X = 5 + np.sin(EVEN / 9) * RANDOM.uniform(1, 2, (12, 1)) + RANDOM.normal(0, 0.1, (12, 60))
X.flags.writeable = False


def run(X, axis, **steps):
    return fit_preprocessing(X, Steps(**{"scaling": "none"} | steps), axis).apply(X)


@pytest.mark.parametrize(("derivative", "name"), list(enumerate(["smooth", "first", "second"])))
@pytest.mark.parametrize(("window", "degree"), [(5, 2), (11, 3)])
def test_the_filter_equals_scipy_on_an_even_axis(derivative, name, window, degree):
    result = run(X, EVEN, filter=name, window=window, filter_degree=degree)
    assert_allclose(result, savgol_filter(X, window, degree, derivative, delta=2), atol=1e-10)


@pytest.mark.parametrize("axis", [UNEVEN, UNEVEN[::-1]])
def test_derivatives_of_a_parabola_are_exact_on_an_uneven_axis(axis):
    assert_allclose(run(axis[None] ** 2, axis, filter="first")[0], 2 * axis)
    assert_allclose(run(axis[None] ** 2, axis, filter="second"), 2)


@pytest.mark.parametrize(
    "steps",
    [{"filter": "first"}, {"baseline": "polynomial"}, {"baseline": "asls"}, {"scatter": "msc"}],
)
def test_a_descending_axis_gives_the_mirrored_result(steps):
    steps = steps | {"cut": ((450, 460),)}
    mirrored = run(X[:, ::-1], UNEVEN[::-1], **steps)[:, ::-1]
    assert_allclose(mirrored, run(X, UNEVEN, **steps), atol=1e-10)


def test_no_window_crosses_a_cut_or_a_gap_in_the_axis():
    apart = np.hstack([savgol_filter(part, 11, 2) for part in (X[:, :25], X[:, 26:])])
    assert_allclose(run(X, EVEN, filter="smooth", cut=((450, 450),)), apart)
    gapped = np.delete(EVEN + 100 * (EVEN > 450), 25)
    assert_allclose(run(np.delete(X, 25, axis=1), gapped, filter="smooth"), apart)


def test_scatter_corrections_and_detrending_equal_their_definitions():
    mean = X.mean(axis=0)
    snv, msc = (run(X, UNEVEN, scatter=name) for name in ("snv", "msc"))
    detrended = run(X, UNEVEN, baseline="polynomial", baseline_degree=3)
    for i, x in enumerate(X):
        slope, offset = np.polyfit(mean, x, 1)
        assert_allclose(snv[i], (x - x.mean()) / x.std(ddof=1))
        assert_allclose(msc[i], (x - offset) / slope)
        assert_allclose(detrended[i], x - np.polynomial.Polynomial.fit(UNEVEN, x, 3)(UNEVEN))
    assert_allclose(run(X, EVEN, log="absorbance"), np.log10(1 / X))
    assert_allclose(run(X, EVEN, scaling="centre"), X - mean)
    assert_array_equal(run(np.full((2, 60), 0.1), EVEN, scatter="snv"), 0)


def test_asymmetric_least_squares_leaves_the_peak_of_each_row_alone():
    peak = np.exp(-(((UNEVEN - 460) / 5) ** 2))
    rows = peak + np.outer([0.05, -0.02], UNEVEN)
    corrected = run(rows, UNEVEN, baseline="asls")
    assert_allclose(corrected, [peak, peak], atol=0.02)
    assert_allclose(run(rows[1:], UNEVEN, baseline="asls"), corrected[1:])
    assert run(rows, UNEVEN, baseline="asls", baseline_stiffness=0).max() < 0.8


def test_linear_steps_have_an_equal_raw_mapping():
    steps = Steps(keep=((410, 510),), cut=((450, 460),), baseline="polynomial", filter="first")
    fitted = fit_preprocessing(X[:8], steps, UNEVEN)
    mapping = LinearMap(np.random.default_rng(1).normal(size=(len(fitted.kept), 2)), np.ones(2))
    assert_allclose(fitted.to_raw(mapping).project(X), mapping.project(fitted.apply(X)))
    for step in ({"log": "log10"}, {"scatter": "snv"}, {"scatter": "msc"}, {"baseline": "asls"}):
        assert fit_preprocessing(X, Steps(**step), EVEN).to_raw(mapping) is None


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"keep": ((1, 2),)}, "1 to 2 holds no channel.*400 to 518"),
        ({"cut": ((0, 999),)}, "leave no channel"),
        ({"filter": "smooth", "window": 10}, "odd window"),
        ({"filter": "second", "filter_degree": 1}, "degree from 2"),
        ({"filter": "smooth", "cut": ((406, 420),)}, "400 to 404 has 3 channels.*needs 11"),
        ({"baseline": "polynomial", "keep": ((400, 402),)}, "degree 2 leaves nothing of 2"),
    ],
)
def test_impossible_steps_are_named(steps, message):
    with pytest.raises(InputError, match=message):
        run(X, EVEN, **steps)


def test_ranges_are_read_as_people_write_them():
    ranges = parse_ranges("900-850; -5 to -2.5, 1e3, -1–1,")
    assert ranges == ((850, 900), (-5, -2.5), (1000, 1000), (-1, 1))
    assert parse_ranges(format_ranges(ranges)) == ranges
    with pytest.raises(InputError, match='"blue" is no range'):
        parse_ranges("1-2, blue")


def test_outliers_within_and_off_the_model_are_told_apart_and_do_not_mask_each_other():
    random = np.random.default_rng(2)
    loadings = random.normal(size=(2, 40))
    rows = random.normal(size=(200, 2)) @ loadings + random.normal(0, 0.05, (200, 40))
    rows[0] += 10 * loadings[0]
    rows[1:11, 7] += 50
    outliers = find_outliers(rows, rows)
    assert_array_equal(np.flatnonzero(outliers.flagged), np.arange(11))
    assert outliers.t2[0] > 1
    assert np.all(outliers.q[1:11] > 10 * outliers.t2[1:11])


@pytest.mark.parametrize("rows", [np.ones((20, 5)), np.arange(20.0)[:, None]])
def test_plain_data_has_no_outliers(rows):
    assert not find_outliers(rows, rows).flagged.any()
