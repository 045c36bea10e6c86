import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import scale

from omegalens import GMLVQ, MatrixLVQ1, mu_path
from omegalens.analysis.recipe import Recipe
from omegalens.errors import InputError
from omegalens.lvq.automatic import automatic_mu
from omegalens.saving.migrations import migrated_settings


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True)
    return scale(X), y


@pytest.mark.parametrize(
    ("model", "step", "expected"),
    [
        (GMLVQ(), 1, 0.00231),  # 0.03 / 13
        (GMLVQ(local=True), 1, 0.000769),
        (GMLVQ(), 20, 0.03 / 8),  # nine samples span eight dimensions
        (GMLVQ(diagonal=True), 20, 0.00231),
        (GMLVQ(rank=2), 1, 0.03 / 2),
        (MatrixLVQ1(random_state=0), 1, 0.01),
    ],
)
def test_the_default_is_the_fit_at_the_stated_value(wine, model, step, expected):
    X, y = wine[0][::step], wine[1][::step]
    assert automatic_mu(model, X, y) == pytest.approx(expected)
    assert not hasattr(model, "n_features_in_")
    automatic = model.fit(X, y).lambda_
    assert (model.mu, model.mu_) == ("auto", pytest.approx(expected))
    np.testing.assert_array_equal(model.set_params(mu=model.mu_).fit(X, y).lambda_, automatic)


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_lvq1_classifies_the_digits_in_any_unit(unit):
    X, y = load_digits(return_X_y=True)
    X = unit * scale(X)
    assert MatrixLVQ1(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.92


def test_one_large_feature_does_not_set_the_mu_of_lvq1(wine):
    X, y = wine
    assert automatic_mu(MatrixLVQ1(), X * [1000, *[1] * 12], y) == pytest.approx(0.01)


def test_another_word_is_refused(wine):
    with pytest.raises(InputError, match='Give "auto", or a finite number'):
        GMLVQ("best").fit(*wine)
    with pytest.raises(InputError, match='Give "auto" or a number from 0'):
        Recipe().changed("training.mu", -1.0)


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_recipe_keeps_its_mu(version):
    assert migrated_settings({}, version)["training"]["mu"] == 0
    assert migrated_settings({"training": {"mu": 0.5}}, version)["training"]["mu"] == 0.5


def test_a_path_holds_the_automatic_model_and_zero(wine):
    path, model = mu_path(GMLVQ(0.5), *wine), GMLVQ().fit(*wine)
    assert path.mu[0] == 0
    place = path.mu.tolist().index(model.mu_)
    np.testing.assert_allclose(path.eigenvalues[place], model.eigenvalues_, atol=1e-9)
