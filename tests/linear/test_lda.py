import numpy as np
import pytest
from sklearn import covariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from omegalens.linear.lda import discriminants, ledoit_wolf_shrinkage, shrinkage_lda


@pytest.mark.parametrize("shape", [(50, 1), (50, 4), (12, 300)])
@pytest.mark.parametrize("largest", [0, 1, 30])
def test_the_shrinkage_is_that_of_scikit_learn(shape, largest):
    spreads = np.linspace(largest, bool(largest), shape[1])
    rows = np.random.default_rng(0).normal(size=shape) * spreads
    found = ledoit_wolf_shrinkage(rows, np.linalg.svdvals(rows) ** 2 / len(rows))
    assert found == pytest.approx(covariance.ledoit_wolf_shrinkage(rows, assume_centered=True))


@pytest.mark.parametrize(
    ("fit", "features"), [(shrinkage_lda, 6), (shrinkage_lda, 90), (discriminants, 6)]
)
def test_two_classes_are_parted_along_scikit_learns_direction_with_unit_spread(fit, features):
    codes = np.repeat([0, 1], [15, 25])
    noise = np.random.default_rng(0).normal(size=(40, features)) * np.geomspace(1, 9, features)
    X = noise + codes[:, None]
    residuals = X - np.array([X[codes == k].mean(axis=0) for k in range(2)])[codes]
    pooled, shrinkage = covariance.ledoit_wolf(residuals)
    shrunk = covariance.ShrunkCovariance(shrinkage=shrinkage)
    [wanted] = LinearDiscriminantAnalysis("lsqr", covariance_estimator=shrunk).fit(X, codes).coef_
    mapping = fit(X, codes)
    np.testing.assert_allclose(mapping.omega[:, 0], wanted / np.sqrt(wanted @ pooled @ wanted))
    assert mapping.project(X).mean() == pytest.approx(0)
