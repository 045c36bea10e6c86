import numpy as np
import pytest
from scipy.stats import t
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from omegalens.resampling.folds import measured_folds, permuted_values
from omegalens.validation.domain import fit_domain
from omegalens.validation.regression import (
    CrossValidatedPredictions,
    half_width,
    line_left_out,
)


def test_the_scores_of_a_worked_example():
    measured, predicted = np.array([1.0, 2, 3, 6]), np.array([2.0, 2, 4, 6])
    row = (
        CrossValidatedPredictions(("m",), measured, predicted[None, None], np.arange(4))
        .table()
        .iloc[0]
    )
    assert row["RMSECV"] == pytest.approx(0.5**0.5)
    assert row["bias"] == 0.5
    assert row["R²"] == pytest.approx(r2_score(measured, predicted))
    assert row["RPD"] == pytest.approx(measured.std(ddof=1) / 0.5**0.5)


def test_the_spread_is_that_of_new_samples_and_replicates_do_not_narrow_it():
    rng = np.random.default_rng(0)
    measured, errors = rng.normal(size=(2, 400))
    single = CrossValidatedPredictions(
        ("m",), measured, (measured + errors)[None, None], np.arange(400)
    )
    row = single.table().iloc[0]
    assert row["RMSECV sd"] == pytest.approx(800**-0.5, rel=0.15)
    assert row["bias sd"] == pytest.approx(400**-0.5, rel=0.15)
    rows = np.arange(1200) // 3
    tripled = CrossValidatedPredictions(("m",), measured[rows], single.predicted[..., rows], rows)
    assert tripled.table()["RMSECV sd"][0] == pytest.approx(row["RMSECV sd"])


def test_equally_good_models_seldom_differ_by_more_than_the_noise():
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        measured = rng.normal(size=50)
        errors = rng.normal(size=50) + 0.5 * rng.normal(size=(3, 1, 50))
        errors[2] *= 1.5
        scores = CrossValidatedPredictions(
            ("a", "b", "c"), measured, measured + errors, np.arange(50)
        )
        found.append([abs(scores.rmse[0] - scores.rmse[k]) > scores.noise(0, k) for k in (1, 2)])
    false_alarms, power = np.mean(found, axis=0)
    assert false_alarms <= 0.1
    assert power >= 0.9


def test_shuffled_replicates_keep_a_common_value():
    units = np.array([0, 1, 0, 2, 1, 3, 3, 4])
    values = 10.0 * units
    shuffled = permuted_values(values, units, np.random.default_rng(1))
    assert (shuffled != values).any()
    assert set(shuffled) == set(values)
    assert all(len(set(shuffled[units == unit])) == 1 for unit in range(5))


def test_the_half_width_is_the_conformal_quantile_or_students():
    assert half_width(-np.arange(1.0, 100)) == 95
    assert half_width(np.arange(1.0, 20)) == 19
    assert half_width(np.ones(5)) == pytest.approx(t.ppf(0.975, 5))


def test_a_line_is_scored_without_the_unit_that_it_corrects():
    rng, units = np.random.default_rng(0), np.arange(12) // 2
    predicted, measured = rng.normal(size=(2, 12))
    literal = cross_val_predict(
        LinearRegression(), predicted[:, None], measured, groups=units, cv=LeaveOneGroupOut()
    )
    np.testing.assert_allclose(line_left_out(predicted, measured, units), literal)


def domain_of(Z, is_z_scored=False):
    return fit_domain(Z, measured_folds(len(Z), None, 5, 1, 0).splits(), is_z_scored)


def test_the_distances_and_their_limits_are_those_of_a_literal_pca():
    rng = np.random.default_rng(0)
    Z, new = np.split(rng.normal(size=(70, 12)) * np.geomspace(5, 1, 12), [60])

    def literal(train, test):
        pca = PCA(8).fit(train)
        scores = pca.transform(test)
        q = np.sum((test - pca.inverse_transform(scores)) ** 2, axis=1)
        return np.column_stack([np.sum(scores**2 / pca.explained_variance_, axis=1), q])

    splits = measured_folds(60, None, 5, 1, 0).splits()
    limits = np.vstack([literal(Z[a], Z[b]) for a, b in splits] + [literal(Z, Z)]).max(axis=0)
    np.testing.assert_allclose(domain_of(Z).distances(new), literal(Z, new) / limits, rtol=1e-6)


@pytest.mark.parametrize(("rows", "features"), [(60, 500), (600, 5), (100, 1)])
def test_few_ordinary_samples_pass_a_limit(rows, features):
    shares = []
    for seed in range(5):
        Z = np.random.default_rng(seed).normal(size=(rows + 400, features))
        Z = (Z - Z[:rows].mean(axis=0)) / Z[:rows].std(axis=0)
        shares.append(np.mean(domain_of(Z[:rows], True).distances(Z[rows:]).max(axis=1) > 1))
    assert np.mean(shares) < 0.05
    assert np.mean(domain_of(Z[:rows], True).distances(Z[:rows]) > 1) < 0.01


def test_one_wild_training_row_does_not_widen_the_limits():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(60, 100))
    Z[7] *= 100
    assert (domain_of(Z).distances(2 * rng.normal(size=(20, 100)))[:, 1] > 1).all()


def test_a_target_with_one_rare_value_has_a_finite_spread():
    measured = np.append(np.full(29, 0.1), 1.5)
    scores = CrossValidatedPredictions(("m",), measured, np.full((1, 1, 30), 0.15), np.arange(30))
    assert scores.table()["R² sd"][0] < 0.2
