import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from omegalens import InputError, MatrixLVQ1
from tests.lvq.clusters import parallel_clusters

X, Y = parallel_clusters()
every_rule = pytest.mark.parametrize("update", ["lambda", "omega", "symmetric"])


def fitted(X=X, y=Y, **settings):
    return MatrixLVQ1(**{"random_state": 0} | settings).fit(X, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "settings", [{}, {"mu": 0.1, "local": True, "prototypes_per_class": 2, "epochs": 5}]
)
def test_scikit_learn_accepts_it(settings):
    results = check_estimator(MatrixLVQ1(**settings), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize(
    ("name", "mu", "floor"),
    [("iris", 0, 0.9), ("wine", 0, 0.9), ("breast_cancer", 0, 0.88), ("digits", 0.03, 0.9)],
)
def test_held_out_accuracy(name, mu, floor):
    samples, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    train, test, y_train, y_test = train_test_split(samples, y, stratify=y, random_state=0)
    pipeline = make_pipeline(StandardScaler(), MatrixLVQ1(mu, random_state=0))
    assert pipeline.fit(train, y_train).score(test, y_test) > floor


@pytest.mark.parametrize("local", [False, True])
def test_attributes_and_methods_describe_one_distance(local):
    model = fitted(mu=0.1, local=local, prototypes_per_class=2)
    matrices, omega = model.lambda_, model.omega_
    assert matrices.shape == (4 if local else 1, 3, 3)
    assert_allclose(model.relevances_, np.diagonal(matrices, axis1=1, axis2=2))
    assert_allclose(model.relevances_.sum(axis=1), 1)
    assert_allclose(model.eigenvalues_, np.linalg.eigvalsh(matrices)[:, ::-1])
    assert_allclose(omega.mT @ omega, model.eigenvalues_[:, None] * np.eye(3), atol=1e-12)
    assert_array_equal(omega.max(axis=1), np.abs(omega).max(axis=1))

    offsets = X[:, None] - model.prototypes_
    distances = np.einsum("nki,kij,nkj->nk", offsets, np.broadcast_to(matrices, (4, 3, 3)), offsets)
    assert_allclose(model.model_.distances(X), distances)
    assert_array_equal(model.predict(X), model.prototype_labels_[distances.argmin(axis=1)])
    margin = distances[:, :2].min(axis=1) - distances[:, 2:].min(axis=1)
    assert_allclose(model.decision_function(X), margin)
    assert_allclose(model.transform(X), np.hstack([X @ root for root in omega]))
    assert len(model.get_feature_names_out()) == 3 * len(omega)


def test_the_same_seed_gives_the_same_model_and_inputs_stay_unchanged():
    samples, y = X.copy(), Y.copy()
    first, second = (fitted(samples, y, prototypes_per_class=3) for _ in range(2))
    assert_array_equal(first.omega_, second.omega_)
    assert_array_equal(first.prototypes_, second.prototypes_)
    assert_array_equal(samples, X)
    assert_array_equal(y, Y)


@pytest.mark.parametrize(
    "change",
    [
        {"mu": 0.2},
        {"local": True},
        {"prototypes_per_class": 2},
        {"update": "omega"},
        {"update": "symmetric"},
        {"random_state": 1},
        {"epochs": 3},
        {"prototype_rate": 0.3},
        {"matrix_rate": 0.01},
    ],
    ids=str,
)
def test_every_parameter_changes_the_metric(change):
    base = {"mu": 0.1, "epochs": 2}
    assert np.abs(fitted(**base).lambda_ - fitted(**base | change).lambda_).max() > 1e-6


@every_rule
@pytest.mark.parametrize("factor", [1e-30, 1e-3, 1e30])
def test_units_do_not_matter(update, factor):
    settings = {"update": update, "epochs": 5, "local": True, "prototypes_per_class": 2}
    scaled = fitted((X + 100) * factor, mu=0.03 * factor**2, **settings)
    assert_allclose(scaled.lambda_, fitted(mu=0.03, **settings).lambda_, atol=1e-8)


@every_rule
def test_huge_mu_gives_the_euclidean_distance(update):
    assert_allclose(fitted(mu=1e6, update=update).lambda_[0], np.eye(3) / 3, atol=1e-5)


@every_rule
def test_an_outlier_does_not_spoil_training(update):
    spoilt = X.copy()
    spoilt[0] = 1e6
    assert fitted(spoilt, mu=0.03, update=update).score(X, Y) > 0.95


@every_rule
@pytest.mark.parametrize("mu", [0, 1e-9])
def test_random_labels_on_badly_scaled_columns_stay_bounded(update, mu):
    samples = X * [1e-6, 1, 1e6]
    y = np.random.default_rng(0).integers(6, size=len(X))
    model = fitted(samples, y, mu=mu, update=update)
    assert model.eigenvalues_.sum() == pytest.approx(1)
    assert np.abs(model.prototypes_).max() < 2 * np.abs(samples).max()


def test_a_constant_column_gets_zero_relevance_unless_the_null_space_is_kept():
    samples = np.column_stack([X, np.full(len(X), 0.1)])
    assert fitted(samples, mu=0.1).relevances_[0, 3] == 0
    assert fitted(samples, null_space="keep").relevances_[0, 3] > 0


def test_wide_data_train_in_their_span():
    samples, y = parallel_clusters(np.ones(60), n=8)
    outside = np.linalg.svd(samples - samples.mean(axis=0)).Vh[15:]
    dropped, kept = (fitted(samples, y, null_space=choice) for choice in ("drop", "keep"))
    assert dropped.omega_.shape == (1, 60, 15)
    assert np.sum((outside @ dropped.omega_) ** 2) < 1e-20
    assert np.sum((outside @ kept.omega_) ** 2) > 0.9


def test_names_and_a_count_for_each_class():
    table, y = pd.DataFrame(X, columns=["a", "b", "c"]), pd.Series(np.array(["no", "yes"])[Y])
    model = fitted(table, y, prototypes_per_class={"yes": 2, "no": 1})
    assert model.feature_names_in_.tolist() == ["a", "b", "c"]
    assert model.prototype_labels_.tolist() == ["no", "yes", "yes"]
    assert model.score(table, y) == 1


@pytest.mark.parametrize("local", [False, True])
def test_more_prototypes_than_distinct_samples(local):
    samples, y = [[0, 0], [0, 0], [5, 1], [5, 2]], [0, 0, 1, 1]
    model = fitted(samples, y, prototypes_per_class=4, local=local)
    assert np.isfinite(model.omega_).all()
    assert np.isfinite(model.stationarity(samples, y).distance)
    assert model.predict(samples).tolist() == y


def test_progress_rises_to_one_and_can_cancel():
    shares = []
    MatrixLVQ1().fit(X, Y, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1

    def cancel(done):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        MatrixLVQ1().fit(X, Y, progress=cancel)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mu": -1}, "mu is -1"),
        ({"mu": np.nan}, "mu is nan"),
        ({"local": "no"}, "local is 'no'"),
        ({"update": "fast"}, "update is 'fast'"),
        ({"null_space": None}, "null_space is None"),
        ({"epochs": 0}, "epochs is 0"),
        ({"random_state": -1}, "random_state is -1"),
        ({"prototypes_per_class": 1.5}, "prototypes_per_class is 1.5"),
        ({"prototypes_per_class": {"0": 1}}, r"\['0'\], but y holds \[0, 1\]"),
        ({"prototype_rate": 50}, "diverges"),
        ({"matrix_rate": 1e6}, "diverges"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        fitted(**settings)


@pytest.mark.parametrize(
    ("samples", "y", "message"),
    [
        ([[0], [1]], ["a", "a"], "one class, 'a'"),
        ([[0], [np.nan]], [0, 1], r"NaN\) at index \[1, 0\]"),
        ([[0], [np.inf]], [0, 1], "infinite"),
        ([[0], [1e200]], [0, 1], "too large"),
        ([[0], ["high"]], [0, 1], "high"),
        ([[1], [1]], [0, 1], "do not differ"),
        ([[0], [1]], [0.5, 1.7], "continuous"),
        ([[0], [1]], ["a", None], "y mixes"),
        ([[0], [1]], [0, 1, 1], r"\[2, 3\]"),
    ],
)
def test_bad_data(samples, y, message):
    with pytest.raises(InputError, match=message):
        fitted(samples, y)
