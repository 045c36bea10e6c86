from itertools import product

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_wine

from omegalens import InputError
from omegalens.examples import load_example
from omegalens.linear.pls import choose_components, fit_pls
from omegalens.resampling.folds import measured_folds

FACTORIAL = np.array(list(product((-1.0, 1.0), repeat=3)))
INTERACTION = FACTORIAL[:, :1] * FACTORIAL[:, 1:2]
MEAT = load_example("tecator")
WINES, CULTIVARS = load_wine(return_X_y=True)


@pytest.mark.parametrize(
    ("X", "Y", "components"),
    [*((MEAT.X, MEAT.y[:, None], k) for k in (1, 12, 50)), (WINES, np.eye(3)[CULTIVARS], 5)],
)
def test_coefficients_and_vip_are_those_of_scikit_learn(X, Y, components):
    peer = PLSRegression(components, scale=False, tol=1e-24, max_iter=5000).fit(X, Y)
    found = fit_pls(X, Y, components)
    np.testing.assert_allclose(found.mapping.omega, peer.coef_.T, rtol=1e-6)
    np.testing.assert_allclose(found.mapping.project(X), peer.predict(X), atol=1e-6)
    explained = np.sum(peer.x_scores_**2, axis=0) * np.sum(peer.y_loadings_**2, axis=0)
    vip = np.sqrt(X.shape[1] * peer.x_weights_**2 @ explained / explained.sum())
    np.testing.assert_allclose(found.vip, vip, rtol=1e-6)


def test_the_fewest_components_within_two_per_cent_of_the_best_are_chosen():
    X, y, errors = MEAT.X, MEAT.y, np.zeros(20)
    splits = measured_folds(len(X), None, 3, 1, 0).splits()
    for (train, test), k in product(splits, range(20)):
        predicted = PLSRegression(k + 1, scale=False).fit(X[train], y[train]).predict(X[test])
        errors[k] += np.sum((predicted - y[test]) ** 2)
    wanted = 1 + np.argmax(errors <= 1.02**2 * errors.min())
    assert choose_components(X, y[:, None], splits) == wanted


def test_components_end_with_the_rank_of_the_data():
    X = np.column_stack([WINES[:, :3], WINES[:, :3] @ np.ones((3, 4)), np.full(len(WINES), 0.1)])
    model = fit_pls(X, WINES[:, [5]], 8)
    assert model.components == 3
    predicted = model.predictions(X, 8)
    np.testing.assert_allclose(predicted[7], model.mapping.project(X))
    np.testing.assert_allclose(predicted[1], fit_pls(X, WINES[:, [5]], 2).mapping.project(X))


def test_an_orthogonal_design_is_fitted_with_more_components_than_it_can_use():
    fit = fit_pls(FACTORIAL, 2 * FACTORIAL[:, :1] + INTERACTION, 3)
    np.testing.assert_allclose(fit.mapping.omega.ravel(), [2, 0, 0], atol=1e-12)


def test_a_target_that_no_feature_varies_with_is_named():
    with pytest.raises(InputError, match="no feature varies with the target"):
        fit_pls(FACTORIAL, INTERACTION, 2)
