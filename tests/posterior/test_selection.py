import numpy as np
import pytest
from scipy.linalg import helmert
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

import omegalens as ol
from omegalens import synthetic
from omegalens.posterior import windows
from omegalens.posterior.bands import runs
from omegalens.posterior.leave_one_out import LeaveOneOut
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.posterior.selection import ChannelSelection
from omegalens.posterior.sensitivities import band_sensitivity
from omegalens.posterior.shrinkage import thin_svd

DATA = synthetic.spectra(samples=50, channels=120)
X, Y, AXIS = DATA.X, DATA.y, DATA.axis
PLS = PLSRegression(6, scale=False).fit(X, Y)
PLANTED = [centre for centre, _ in synthetic.PLANTED_BANDS]


def near(axis, bands, centre, within=10):
    return any(np.abs(axis[first:stop] - centre).min() <= within for first, stop in bands)


@parametrize_with_checks([ol.BandRegressor()])
def test_the_estimator_follows_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(14, 30), (30, 6)])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("first_penalty", [0.0, 2.0])
def test_the_closed_form_equals_refitting_without_each_group(shape, grouped, first_penalty):
    random = np.random.default_rng(0)
    rows, y = random.normal(size=shape), random.normal(size=(shape[0], 2))
    units = TargetAndGroups(groups=random.integers(5, size=len(y)) if grouped else None).units(rows)
    left, singular, _ = thin_svd(rows - rows.mean(axis=0))
    centred = y - y.mean(axis=0)
    taken = singular**2 / (singular**2 + first_penalty)
    found = LeaveOneOut(left, singular, taken[:, None] * (left.T @ centred), centred, units)
    # A ridge fit that is shrunk by next to nothing is still that ridge fit.
    strength, penalty = (1e-12, first_penalty) if first_penalty else (0.7, 0.7)
    errors = [
        Ridge(penalty).fit(rows[units != k], y[units != k]).predict(rows[units == k])
        - y[units == k]
        for k in np.unique(units)
    ]
    assert found.error(strength) == pytest.approx(np.sum(np.vstack(errors) ** 2) / len(y))


def test_the_cost_of_a_strength_is_the_absolute_error_and_the_evidence():
    rows, y = X[:15] - X[:15].mean(axis=0), Y[:15, None] - Y[:15].mean()
    left, singular, _ = thin_svd(rows)
    found = LeaveOneOut(left, singular, left.T @ y, y, np.arange(15))
    errors = cross_val_predict(Ridge(0.1), rows, y[:, 0], cv=15) - y[:, 0]
    K = np.eye(15) + rows @ rows.T / 0.1
    evidence = np.log((y.T @ np.linalg.solve(K, y)).item()) + np.linalg.slogdet(K)[1] / 14
    assert found.cost(0.1) == pytest.approx((np.log(np.abs(errors).mean()) + evidence / 2) / 2)


def test_the_evidence_and_its_update_equal_their_formulas():
    contrasts = helmert(12)
    rows, Z = contrasts @ X[:12], contrasts @ X[:12, [5, 60]]
    hats = windows.triangular_windows(AXIS, np.zeros(119, dtype=bool), 1.0, 0.3)[::9]
    evidence = windows._Evidence(rows, Z, hats, 1e-30)
    K = rows @ np.diag(3 * hats.sum(axis=0)) @ rows.T + 0.01 * np.eye(11)
    A = np.linalg.solve(K, Z)
    cost = 2 * np.linalg.slogdet(K)[1] + 22 * np.log(np.trace(Z.T @ A) / 22) + 22
    assert evidence.costs(evidence.weights[None])[0] == pytest.approx(cost)
    parts = [rows @ np.diag(hat) @ rows.T for hat in hats]
    ratios = [np.trace(A.T @ Kj @ A) / (2 * np.trace(np.linalg.solve(K, Kj))) for Kj in parts]
    evidence.update()
    np.testing.assert_allclose(evidence.weights, 3 * np.array(ratios))


def test_windows_cover_the_axis_evenly_and_cross_no_gap():
    gaps = np.arange(119) == 40
    hats = windows.triangular_windows(AXIS, gaps, 1.3, 0.6)
    np.testing.assert_allclose(hats.sum(axis=0), 3)
    assert not (hats[:, :41].any(axis=1) & hats[:, 41:].any(axis=1)).any()
    assert runs(np.arange(120) % 100 > 30, gaps).tolist() == [[31, 41], [41, 100]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", ["plain", "interferent", "descending", "uneven", "cut"])
def test_the_planted_bands_are_found_and_one_comes_first(case, seed):
    data = synthetic.spectra(samples=60, seed=seed)
    spectra, axis, kept = data.X, data.axis, np.arange(200)
    if case == "interferent":
        heights = 10 * np.random.default_rng(seed).random(60)
        spectra = spectra + np.outer(heights, np.exp(-0.5 * ((axis - 1790) / 35) ** 2))
    kept = {
        "descending": kept[::-1],
        "uneven": kept[(kept < 60) | (kept % 2 == 0)],
        "cut": kept[(axis < 1705) | (axis > 1735)],
    }.get(case, kept)
    model = ol.BandRegressor().fit(spectra[:, kept], data.y, axis=axis[kept])
    assert all(near(axis[kept], model.bands_, centre, 20) for centre in PLANTED)
    assert any(near(axis[kept], model.bands_[:1], centre, 20) for centre in PLANTED)
    if case == "cut":
        assert all(np.ptp(kept[first:stop]) < stop - first for first, stop in model.bands_)


@pytest.mark.parametrize("method", ["bands", "channels"])
@pytest.mark.parametrize(
    "y", [None, Y, np.where(Y > 0.5, "high", "low")], ids=["none", "y", "text"]
)
def test_someone_elses_coefficients_become_a_small_model_with_their_outputs(method, y):
    offset = PLS.predict(np.zeros((1, 120))).item()
    small = ol.regularize(X, PLS.coef_[0], method=method, offset=offset, y=y)
    new = synthetic.spectra(samples=50, channels=120, seed=1).X
    assert np.std(new @ small.omega + small.offset - PLS.predict(new)) < 0.2 * Y.std()
    assert np.mean(X @ small.omega + small.offset) == pytest.approx(Y.mean())
    used = sorted(channel for band in small.bands for channel in range(*band))
    assert used == np.flatnonzero(small.omega).tolist()
    assert len(used) <= 45
    assert near(AXIS, small.bands[:2], 1720, 15)


@pytest.mark.parametrize("method", ["bands", "channels"])
def test_the_bands_are_those_of_the_mapping_and_not_of_the_target(method):
    other = np.zeros((120, 2))
    other[np.abs(AXIS - 1450).argmin(), 0] = other[np.abs(AXIS - 2250).argmin(), 1] = 1
    small = ol.regularize(X, other, method=method)
    assert small.omega.shape == (120, 2)
    assert near(AXIS, small.bands, 1450, 40)
    assert near(AXIS, small.bands, 2250, 40)
    assert not near(AXIS, small.bands[:2], 1720, 40)


@pytest.mark.parametrize("method", ["bands", "channels"])
def test_keep_is_the_largest_share(method):
    found = [ol.regularize(X, PLS.coef_[0], method=method, keep=k, y=Y) for k in (1e-6, 0.05, 0.15)]
    one, few, more = (np.count_nonzero(each.omega) for each in found)
    assert one == 1 < few <= 6 < more <= 18


def test_a_few_channels_are_the_lasso():
    selection = ChannelSelection(X, Y[:, None], TargetAndGroups(Y[:, None]))
    ours = selection.regularized(0.05).omega[:, 0]
    alpha = np.abs((X - X.mean(axis=0)).T @ (Y - X @ ours)).max() / len(X)
    theirs = Lasso(alpha, tol=1e-12, max_iter=10**6).fit(X, Y).coef_
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_the_seed_and_the_groups_count_and_units_do_not():
    plain = ol.BandRegressor().fit(X, Y)
    scaled = ol.BandRegressor().fit(1e-6 * X + 5e-6, 1e4 * Y)
    np.testing.assert_allclose(scaled.coef_, 1e10 * plain.coef_, rtol=1e-3)
    seeded = ol.BandRegressor(random_state=1).fit(X, Y)
    grouped = ol.BandRegressor().fit(X, Y, groups=np.arange(50) // 2)
    assert len({model.frequency_.tobytes() for model in (plain, seeded, grouped)}) == 3


def test_replicates_cannot_vouch_for_each_other():
    random = np.random.default_rng(0)
    groups = np.arange(60) // 3
    rows = random.normal(size=(20, 80))[groups] + 0.01 * random.normal(size=(60, 80))
    y = random.normal(size=20)[groups]
    omega = np.linalg.lstsq(rows - rows.mean(axis=0), y - y.mean())[0]
    apart, found, together = (
        ol.regularize(rows, omega, y=y, groups=g).strength for g in (np.arange(60), None, groups)
    )
    assert found == together > 100 * apart


@pytest.mark.parametrize("p", [0.5, 1.0])
@pytest.mark.parametrize("outputs", [1, 2])
def test_holding_out_a_band_follows_the_papers_sum_over_pairs(p, outputs):
    random = np.random.default_rng(0)
    rows, omega = random.normal(size=(9, 6)), random.normal(size=(6, outputs))

    def gradient(coefficients):
        offsets = np.array([a - b for a in rows for b in rows if (a != b).any()])
        mapped = offsets @ coefficients
        return 2 * p * (mapped * np.linalg.norm(mapped, axis=1)[:, None] ** (2 * p - 2)).T @ offsets

    outside = np.arange(6) // 3 == 0
    literal = np.linalg.norm((gradient(omega) - gradient(omega * outside[:, None]))[:, outside])
    found = band_sensitivity(rows, omega, np.array([[3, 6], [1, 2]]), p)
    np.testing.assert_allclose(found, [literal, ol.sensitivity(rows, omega, p)[1]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"keep": 0.1}, "no use for it"),
        ({"method": "bands", "keep": 5}, "keep is 5"),
        ({"method": "bands", "strength": 1.0}, "finds its own"),
        ({"method": "bands", "center": False}, "intercept"),
        ({"method": "bands", "axis": [1, 2]}, "axis has shape"),
        ({"y": Y[1:]}, "y has shape"),
        ({"y": Y * np.nan}, "y lacks a value"),
        ({"groups": [1]}, "groups has shape"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ol.InputError, match=message):
        ol.regularize(X, PLS.coef_[0], **arguments)
