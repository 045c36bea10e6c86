from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

import omegalens as ol
from omegalens.analysis.mapping.learned_prior import SNV_GAIN
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.axis import axis_gaps
from omegalens.examples import load_example
from omegalens.linear.pls import choose_components
from omegalens.mapping import LinearMap
from omegalens.posterior import priors
from omegalens.posterior.learned import LearnedPrior
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.resampling.folds import measured_folds
from tests.analyses import analysis_of

DATA = ol.make_spectra(samples=30, channels=60)
X, Y, AXIS = DATA.X, DATA.y, DATA.axis
GIVEN = np.linalg.lstsq(X - X.mean(axis=0), Y - Y.mean())[0]


def test_on_an_even_axis_the_smooth_prior_is_the_gaussian_filter():
    operator = priors.gaussian_filter(AXIS, axis_gaps(AXIS), 0, 3.0)
    np.testing.assert_allclose((X @ operator)[:, 12:-12], gaussian_filter1d(X, 3)[:, 12:-12])


@pytest.mark.parametrize("direction", [1, -1])
def test_derivatives_ignore_a_baseline_on_an_uneven_axis_and_cross_no_gap(direction):
    at = np.append(np.linspace(10, 12, 30) ** 2, np.linspace(400, 450, 30))[::direction]
    found = priors.operators(at, axis_gaps(at), np.zeros(60))
    np.testing.assert_allclose(np.ones(60) @ found[priors.OFFSET], 0, atol=1e-9)
    np.testing.assert_allclose((3 + at) @ found[priors.SLOPE], 0, atol=1e-9)
    assert np.abs(at @ found[priors.OFFSET]).min() > 0.5
    assert not any(each.toarray()[:30, 30:].any() for each in found.values())


@pytest.mark.parametrize("size", [1, 3])
def test_it_equals_literal_ridge_fits_weighted_by_their_errors_on_groups_left_out(size):
    operators = priors.operators(AXIS, axis_gaps(AXIS), (np.arange(60) % 20 < 4) / 12)
    groups, mapping = np.arange(30) // size, LinearMap(GIVEN[:, None], np.zeros(1))
    learned = LearnedPrior(X, mapping, TargetAndGroups(Y[:, None], True, groups), operators)

    def ridge(rows, A, strength):
        Z = (X[rows] - X[rows].mean(axis=0)) @ A
        return A @ np.linalg.solve(Z.T @ Z + strength * np.eye(A.shape[1]), Z.T @ Y[rows])

    fits, errors = [], []
    for name, operator in operators.items():
        A, strength, predicted = operator.toarray(), learned._fits[name].strength, np.empty(30)
        for own in (groups == group for group in set(groups)):
            centred = X[own] - X[~own].mean(axis=0)
            predicted[own] = centred @ ridge(~own, A, strength) + Y[~own].mean()
        fits.append(ridge(slice(None), A, strength))
        errors.append(np.mean(np.abs(predicted - Y)))
    weights = np.exp(-np.log(errors) / 0.15 + np.log(min(errors)) / 0.15)
    np.testing.assert_allclose(list(learned.weights.values()), weights / weights.sum(), atol=1e-5)
    literal = np.average(fits, axis=0, weights=weights)
    np.testing.assert_allclose(learned.regularized().omega[:, 0], literal, atol=1e-4)


def test_an_exact_fit_with_rounded_coefficients_is_still_regularized():
    rounded = [float(f"{each:.5g}") for each in GIVEN]
    result = ol.regularize(X, rounded, method="learned", y=Y, axis=AXIS)
    assert result.strength == 1
    assert result.mapping.squared_norm < np.sum(GIVEN**2)


def test_a_signal_in_one_narrow_band_gives_the_bands_most_weight():
    rows = np.random.default_rng(0).normal(size=(30, 60))
    y = rows[:, 20:23] @ [1, -2, 1]
    given = np.linalg.lstsq(rows - rows.mean(axis=0), y - y.mean())[0]
    assert ol.regularize(rows, given, method="learned", y=y).priors["bands"] > 0.9


def test_without_a_target_it_reproduces_several_outputs_and_keeps_their_mean():
    omega = gaussian_filter1d(np.random.default_rng(0).normal(size=(60, 2)), 3, axis=0)
    result = ol.regularize(X, omega, method="learned", offset=[1, 2], axis=AXIS)
    new = ol.make_spectra(samples=30, channels=60, seed=1).X
    assert (
        np.std(new @ (result.omega - omega), axis=0).max() < 0.1 * np.std(new @ omega, axis=0).min()
    )
    np.testing.assert_allclose(
        (X @ result.omega + result.offset).mean(0), (X @ omega).mean(0) + np.array([1, 2])
    )


def test_coefficients_that_know_more_than_the_rows_are_kept_and_it_says_so():
    random = np.random.default_rng(0)
    rows, true = random.normal(size=(40, 60)), random.normal(size=60)
    data = ol.Dataset(rows, y=rows @ true + 0.3 * random.normal(size=40), axis=AXIS)
    record = ol.analyze(data, "regularize", coefficients=true)
    np.testing.assert_allclose(record.tables["coefficients"].iloc[1:, 1], true)
    assert any("The mapping is left as it is" in note for note in record.notes)


def test_it_is_the_default_for_spectra_alone_unless_the_papers_settings_are_given():
    def method(data, **settings):
        return ol.analyze(data, "prepare", settings).settings["regularization"]["method"]

    assert (method(DATA), method(load_example("wine"))) == ("learned", "svd")
    assert method(DATA, regularization={"strength": 0.1}) == "svd"
    weaker, usual = (analysis_of(DATA, regularization__factor=f)[REGULARIZED] for f in (0.01, None))
    assert weaker.mapping.squared_norm > usual.mapping.squared_norm


def test_plums_keep_their_correlation_and_get_bands(shared):
    plums = analysis_of(ol.read(shared / "data/plums.csv", target="brix")).computed(BANDED)
    banded = plums[BANDED]
    assert banded.mapped.scores(plums[REGULARIZED].mapping)[1].held_out > 0.85
    assert len(banded.bands) > 0


def test_snv_is_offered_where_it_clearly_helps_and_only_there():
    gains = np.random.default_rng(0).uniform(0.5, 2, size=(30, 1))
    peaks = np.exp(-(((np.arange(60) - np.array([[15], [40]])) / 4) ** 2))
    scattered = gains * (np.column_stack([0.3 * Y, np.ones(30)]) @ peaks + 1e-4 * X)
    without, with_snv = analysis_of(replace(DATA, X=scattered))[SNV_GAIN]
    assert with_snv < 0.85 * without
    assert analysis_of(DATA)[SNV_GAIN] is None


def test_pls_goes_on_past_twenty_components_while_the_error_falls():
    random = np.random.default_rng(0)
    amounts = random.normal(size=(120, 30))
    mixed = amounts * np.geomspace(1, 1e-3, 30) @ random.normal(size=(30, 80))
    splits = measured_folds(120, None, 5, 1, 0).splits()
    assert (
        choose_components(
            mixed + 1e-6 * random.normal(size=(120, 80)), amounts.sum(axis=1, keepdims=True), splits
        )
        >= 29
    )
