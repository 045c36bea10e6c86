from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import covariance
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_wine
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from omegalens import GMLVQ, validate
from omegalens.resampling.folds import class_folds
from omegalens.validation.baselines import BASELINES, ledoit_wolf_shrinkage
from omegalens.validation.pls_da import pls_da, predicted_indicators
from omegalens.validation.scoring import performance
from omegalens.validation.svm import GRID, svm
from omegalens.validation.tuning import Trial, first_best

WINES, CULTIVARS = load_wine(return_X_y=True)
FEW = WINES[:, [1, 2, 3, 4, 7]]  # so that the classes overlap, and the settings matter
X, y, UNSEEN = FEW[::2], CULTIVARS[::2], FEW[1::2]
SPLITS = class_folds(y, None, 3, 1, 0).splits()
TRIALS = [Trial(X[a], y[a], X[b], y[b]) for a, b in SPLITS]


def test_dropping_hopeless_candidates_changes_no_choice():
    for table in np.random.default_rng(0).integers(5, size=(200, 3, 6)) / 4:
        assert first_best(range(6), [row.__getitem__ for row in table]) == table.sum(0).argmax()


def test_the_svm_equals_a_grid_search():
    grid = [{"svc__gamma": [gamma / X.shape[1]], "svc__C": [penalty]} for gamma, penalty in GRID]
    pipeline = make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
    search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=SPLITS).fit(X, y)
    np.testing.assert_allclose(
        svm(X, y, UNSEEN, TRIALS), search.decision_function(UNSEEN), atol=0.01
    )


@pytest.mark.parametrize("components", [1, 3, 5])
def test_pls_da_equals_nipals_on_rows_repeated_to_balance_the_classes(components):
    rows = np.r_[0:10, 60:80, 130:170]
    even = rows.repeat(np.array([4, 2, 1])[CULTIVARS[rows]])
    peer = PLSRegression(components, scale=False, tol=1e-20, max_iter=5000)
    peer.fit(FEW[even], np.eye(3)[CULTIVARS[even]])
    found = predicted_indicators(FEW[rows], CULTIVARS[rows], UNSEEN, 8)
    np.testing.assert_allclose(found[components - 1], peer.predict(UNSEEN), atol=1e-6)
    np.testing.assert_array_equal(found[4], found[7])


def test_pls_da_takes_the_fewest_components_that_score_best():
    scores = np.zeros(5)
    for trial, k in product(TRIALS, range(5)):
        predicted = predicted_indicators(trial.train, trial.codes, trial.test, k + 1)[-1]
        scores[k] += balanced_accuracy_score(trial.truth, predicted.argmax(axis=1))
    wanted = predicted_indicators(X, y, UNSEEN, 1 + scores.argmax())[-1]
    np.testing.assert_allclose(pls_da(X, y, UNSEEN, TRIALS), wanted)


@pytest.mark.parametrize("name", ["SVM", "PLS-DA"])
def test_constant_columns_do_no_harm(name):
    padded = (np.pad(rows, ((0, 0), (0, 2)), constant_values=0.1) for rows in (X, UNSEEN))
    found = BASELINES[name](next(padded), y, next(padded), [])
    np.testing.assert_allclose(found, BASELINES[name](X, y, UNSEEN, []), atol=0.01)
    assert np.isfinite(BASELINES[name](np.ones_like(X), y, UNSEEN, [])).all()


def test_roc_curves_equal_scikit_learns_with_ties():
    scores = np.random.default_rng(0).normal(np.eye(3)[y]).round(1)
    found = performance("any", [y], [scores])
    for k in range(3):
        assert found.class_auc[0, k] == pytest.approx(roc_auc_score(y == k, scores[:, k]))
        false, true, _ = roc_curve(y == k, scores[:, k])
        wanted = np.interp(found.false_positive_rates + 1e-12, false, true)
        np.testing.assert_allclose(found.roc[0, k], wanted)


def test_the_tuned_baselines_are_real_rivals_on_spectra(shared):
    oils = pd.read_csv(shared / "data/mayonnaise.csv")
    settings = {"mus": None, "repeats": 1, "panel_sizes": None, "preprocessing": StandardScaler()}
    model = GMLVQ(max_iter=1)
    result = validate(model, oils.iloc[:, 2:], oils.oil, groups=oils.sample_id, **settings)
    scores = {method.method: method.balanced_accuracy.mean() for method in result.methods}
    assert list(scores) == ["LVQ", "Nearest class mean", "Shrinkage LDA", "SVM", "PLS-DA"]
    assert scores["SVM"] > 0.7
    assert scores["PLS-DA"] > 0.95


@pytest.mark.parametrize("shape", [(50, 1), (50, 4), (12, 300)])
@pytest.mark.parametrize("largest", [0, 1, 30])
def test_the_shrinkage_is_that_of_scikit_learn(shape, largest):
    rows = np.random.default_rng(0).normal(size=shape) * np.linspace(
        largest, bool(largest), shape[1]
    )
    found = ledoit_wolf_shrinkage(rows, np.linalg.svdvals(rows) ** 2 / len(rows))
    assert found == pytest.approx(covariance.ledoit_wolf_shrinkage(rows, assume_centered=True))
