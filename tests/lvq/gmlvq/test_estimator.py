from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from omegalens import GMLVQ, InputError, MatrixLVQ1
from omegalens.lvq.gmlvq.estimator import solver_of

X, Y = load_iris(return_X_y=True)
X = scale(X)
GAPPY = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
FORMS = [
    {"local": local, **form}
    for local in (False, True)
    for form in ({}, {"rank": 2}, {"diagonal": True})
]
every_form = pytest.mark.parametrize("form", FORMS, ids=str)
with_and_without_gaps = pytest.mark.parametrize("data", [X, GAPPY], ids=["complete", "gaps"])


def literal_cost(model, data, y, weights, mu):
    phi = []
    for x, label in zip(data, y, strict=True):
        d = np.array(
            [
                np.sum((np.nan_to_num(x - w) @ model.omega[k % len(model.omega)]) ** 2)
                for k, w in enumerate(model.prototypes)
            ]
        )
        near, far = d[model.labels == label].min(), d[model.labels != label].min()
        phi.append(1 / (1 + np.exp(-5 * (near - far) / (near + far))))
    penalty = sum(np.log(np.linalg.det(o.shape[1] * o.T @ o)) for o in model.omega)
    return np.average(phi, weights=weights) - mu * penalty


@every_form
@with_and_without_gaps
def test_cost_is_the_literal_one_and_its_gradient_matches_differences(form, data):
    rng = np.random.default_rng(1)
    data, weights = np.column_stack([data, np.ones(150)]), rng.random(150)
    _, solver = solver_of(GMLVQ(prototypes_per_class=2, random_state=0, **form), data, Y, weights)
    start = [
        a + 0.1 * rng.normal(size=a.shape) for a in (solver.start.prototypes, solver.start.omega)
    ]
    value, *gradients = solver.cost(*start, 0.03)
    omega = start[1] / np.linalg.norm(start[1], axis=(1, 2), keepdims=True)
    model = solver.model(replace(solver.start, prototypes=start[0], omega=omega))
    assert_allclose(value, literal_cost(model, data, Y, weights, 0.03))
    for which, gradient in enumerate(gradients):
        step = 1e-6 * rng.normal(size=gradient.shape)
        up, down = (
            solver.cost(*(a + s if i == which else a for i, a in enumerate(start)), 0.03)[0]
            for s in (step, -step)
        )
        assert_allclose((up - down) / 2, np.sum(gradient * step), rtol=1e-5)


@every_form
@with_and_without_gaps
def test_mu_spreads_every_form_as_the_theory_predicts(form, data):
    free, held = (GMLVQ(mu, **form).fit(data, Y) for mu in (0, 0.05))
    assert held.eigenvalues_[:, 0].mean() < free.eigenvalues_[:, 0].mean() - 0.03
    assert held.score(data, Y) > 0.85
    assert np.isfinite(held.transform(data)).all()
    found = held.stationarity(data, Y)
    if form == {"local": True, "rank": 2}:
        # The first class's C has no gap at the rank, so the theory singles out no directions.
        assert found.c_eigenvalues[0, 2] - found.c_eigenvalues[0, 1] < 1e-3
        assert "gap in C's spectrum" in found.cause
        assert found.distances[1:].max() < 0.05
    else:
        assert found.distance < 0.05
        assert found.cause is None


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("form", [{}, {"local": True, "rank": 2}], ids=str)
def test_scikit_learns_checks(form):
    results = check_estimator(GMLVQ(**form), on_fail=None)
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


def test_grid_search_over_a_pipeline():
    search = GridSearchCV(make_pipeline(StandardScaler(), GMLVQ()), {"gmlvq__mu": [0, 10]}, cv=3)
    assert search.fit(X, Y).best_params_ == {"gmlvq__mu": 0}


@pytest.mark.parametrize(("factor", "offset"), [(1e-8, 0), (1e8, 0), (1, 1e4)])
def test_a_common_scale_or_offset_changes_nothing(factor, offset):
    expected = GMLVQ().fit(X, Y).lambda_
    assert_allclose(GMLVQ().fit(X * factor + offset, Y).lambda_, expected, atol=1e-5)


@pytest.mark.parametrize(
    "setting",
    [
        {"slope": 2},
        {"max_iter": 2},
        {"tol": 0.1},
        {"initial_prototypes": X[::50]},
        {"class_weight": {1: 9}},
    ],
    ids=lambda setting: next(iter(setting)),
)
def test_each_setting_matters_and_inputs_stay(setting):
    data = GAPPY.copy()
    assert not np.allclose(GMLVQ(**setting).fit(data, Y).lambda_, GMLVQ().fit(data, Y).lambda_)
    assert_array_equal(data, GAPPY)


def test_it_says_why_it_stopped():
    model = GMLVQ(max_iter=3).fit(X, Y)
    assert "after 3 iterations: that is the limit" in model.stop_reason_
    assert_array_equal(model.history_.epochs, [0, 1, 2, 3])
    assert_allclose(model.history_.error[-1], 1 - model.score(X, Y), atol=0.001)


def test_more_prototypes_than_distinct_samples():
    data, y = X[[0, 0, 0, 60, 61]], [0, 0, 0, 1, 1]
    model = GMLVQ(prototypes_per_class=4, random_state=0).fit(data, y)
    assert np.isfinite(model.prototypes_).all()
    assert model.score(data, y) == 1


def test_a_low_rank_projection_is_real_and_keeps_the_distances():
    model = GMLVQ(rank=2).fit(X, Y)
    offsets = model.transform(X)[:, None] - model.transform(model.prototypes_)
    assert (offsets.dtype, offsets.shape) == (np.float64, (150, 3, 2))
    assert_allclose(-np.sum(offsets**2, axis=2), model.decision_function(X))


@pytest.mark.parametrize(("name", "skip"), [("coffee_origin", 1), ("olive_oil", 2)])
@pytest.mark.parametrize("mu", [1e-4, 1e-2, 100])
@pytest.mark.parametrize("prepare", [scale, np.asarray])
def test_mu_keeps_all_classes_on_wide_spectra(shared, name, skip, mu, prepare):
    table = pd.read_csv(shared / "data" / f"{name}.csv")
    y = table.iloc[:, :skip].drop(columns="sample_id", errors="ignore").iloc[:, 0]
    data = prepare(table.iloc[:, skip:].to_numpy())
    model = GMLVQ(mu, max_iter=40).fit(data, y)
    assert set(model.predict(data)) == set(y)
    assert model.score(data, y) > 0.7


@every_form
@with_and_without_gaps
def test_a_constant_column_has_no_relevance(form, data):
    model = GMLVQ(0.01, max_iter=5, **form).fit(np.column_stack([data, np.full(150, 0.1)]), Y)
    assert not model.relevances_[:, -1].any()


@pytest.mark.parametrize(
    "model", [GMLVQ(class_weight="balanced"), MatrixLVQ1(balanced=True, random_state=0)]
)
def test_a_rare_class_is_found(model):
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [190, 10])
    model.fit(rng.normal(size=(200, 4)) + y[:, None], y)
    assert model.predict(rng.normal(size=(500, 4)) + 1).mean() > 0.6
    assert model.predict(rng.normal(size=(500, 4))).mean() < 0.3


def test_a_class_that_is_never_predicted_is_reported():
    model = GMLVQ(class_weight={0: 1e6}).fit(np.tile(X, (2, 1)), np.repeat([0, 1], 150))
    assert "never predicts 1 of the 2 classes" in model.stop_reason_


@pytest.mark.parametrize(
    ("estimator", "setting"),
    [
        (GMLVQ, "class_weight"),
        (GMLVQ, "prototypes_per_class"),
        (MatrixLVQ1, "prototypes_per_class"),
    ],
)
def test_a_class_may_be_absent_from_a_fold_but_not_mistyped(estimator, setting):
    model = estimator(**{setting: {0: 1, 1: 2, 2: 3}}).fit(X[:100], Y[:100])
    assert len(model.prototypes_) == (3 if setting == "prototypes_per_class" else 2)
    with pytest.raises(InputError, match="spelling"):
        estimator(**{setting: {0: 1, 1: 2, "2": 3}}).fit(X, Y)


@pytest.mark.parametrize("estimator", [GMLVQ, MatrixLVQ1])
def test_relevances_carry_feature_names(estimator):
    model = estimator(local=True).fit(pd.DataFrame(X, columns=list("abcd")), Y)
    assert model.relevance_table().loc["c", (1, 1)] == model.relevances_[1, 2]


@pytest.mark.parametrize(("local", "floor"), [(False, 0.955), (True, 0.98)])
def test_accuracy_on_digits(local, floor):
    pipeline = make_pipeline(StandardScaler(), GMLVQ(local=local))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, *load_digits(return_X_y=True), cv=folds).mean() >= floor


@pytest.mark.parametrize(("local", "floor"), [(False, 0.91), (True, 0.945)])
def test_accuracy_on_segmentation(shared, local, floor):
    train, test = (
        (np.delete(table.iloc[:, 1:].to_numpy(), [2, 3, 4], axis=1), table.iloc[:, 0])
        for table in (
            pd.read_csv(shared / "data" / f"segmentation_{p}.csv") for p in ("train", "test")
        )
    )
    assert make_pipeline(StandardScaler(), GMLVQ(local=local)).fit(*train).score(*test) >= floor
