from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.covariance import LedoitWolf
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from omegalens import GMLVQ, validate
from omegalens.resampling.folds import class_folds
from omegalens.validation import logistic
from omegalens.validation.baselines import BASELINES, lda, pls_da
from omegalens.validation.fold_data import FoldData
from omegalens.validation.scoring import performance
from omegalens.validation.svm import GRID, svm
from omegalens.validation.tuning import first_best

WINES, CULTIVARS = load_wine(return_X_y=True)
FEW = WINES[:, [1, 2, 3, 4, 7]]  # so that the classes overlap, and the settings matter
X, y, UNSEEN = FEW[::2], CULTIVARS[::2], FEW[1::2]
SPLITS = class_folds(y, None, 3, 1, 0).splits()
FOLD = FoldData(X, y, UNSEEN, CULTIVARS[1::2], ())
INNER = [FoldData(X[a], y[a], X[b], y[b], ()) for a, b in SPLITS]


def test_dropping_hopeless_candidates_changes_no_choice():
    for table in np.random.default_rng(0).integers(5, size=(200, 3, 6)) / 4:
        assert first_best(range(6), [row.__getitem__ for row in table]) == table.sum(0).argmax()


def test_the_svm_equals_a_grid_search():
    grid = [{"svc__gamma": [gamma / X.shape[1]], "svc__C": [penalty]} for gamma, penalty in GRID]
    pipeline = make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
    search = GridSearchCV(pipeline, grid, scoring="balanced_accuracy", cv=SPLITS).fit(X, y)
    np.testing.assert_allclose(svm(FOLD, INNER), search.decision_function(UNSEEN), atol=0.01)


def logistic_peer():
    peer = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=10_000)
    return make_pipeline(StandardScaler(), peer)


def test_logistic_regression_equals_a_grid_search():
    grid = {"logisticregression__C": logistic.GRID}
    search = GridSearchCV(logistic_peer(), grid, scoring="balanced_accuracy", cv=SPLITS).fit(X, y)
    found = softmax(logistic.logistic_scores(FOLD, INNER), axis=1)
    np.testing.assert_allclose(found, search.predict_proba(UNSEEN), atol=0.01)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_on_wide_data_equals_that_on_all_features(classes):
    rows, codes = np.random.default_rng(0).normal(size=(30, 90)), np.arange(20) % classes
    rows[:, 0] = 7.0
    fold = FoldData(rows[:20], codes, rows[20:], codes[:10], ())
    wanted = logistic_peer().fit(fold.train, codes).predict_proba(fold.test)
    found = softmax(logistic.logistic_scores(fold, []), axis=1)
    np.testing.assert_allclose(found, wanted, atol=0.01)


def balanced_pls(fold, components):
    """scikit-learn's PLS takes no weights, so rows are repeated until the classes are even."""
    sizes = np.bincount(fold.train_codes)
    even = np.arange(len(fold.train)).repeat((np.lcm.reduce(sizes) // sizes)[fold.train_codes])
    peer = PLSRegression(components, scale=False, tol=1e-20, max_iter=5000)
    return peer.fit(fold.train[even], np.eye(3)[fold.train_codes[even]]).predict(fold.test)


def test_pls_da_takes_the_fewest_components_that_score_best():
    scores = [
        sum(balanced_accuracy_score(f.test_codes, balanced_pls(f, k).argmax(axis=1)) for f in INNER)
        for k in range(1, 6)
    ]
    best = 1 + np.argmax(scores)
    assert best > 2
    np.testing.assert_allclose(pls_da(FOLD, INNER), balanced_pls(FOLD, best), atol=1e-6)
    np.testing.assert_allclose(pls_da(FOLD, []), balanced_pls(FOLD, 2), atol=1e-6)


@pytest.mark.parametrize("noise_features", [0, 150])
def test_lda_gives_the_log_odds_of_scikit_learn(noise_features):
    rows = np.hstack([FEW, np.random.default_rng(0).normal(size=(len(FEW), noise_features))])
    train, test = rows[::2], rows[1::2]
    residuals = train - np.array([train[y == k].mean(axis=0) for k in range(3)])[y]
    scale = residuals.std(axis=0)

    class Pooled(LedoitWolf):
        def fit(self, _):
            return super().fit(residuals / scale)

    peer = LinearDiscriminantAnalysis("lsqr", priors=[1 / 3] * 3, covariance_estimator=Pooled())
    scores = peer.fit(train / scale, y).decision_function(test / scale)
    wanted = [scores[:, k] - np.delete(scores, k, axis=1).max(axis=1) for k in range(3)]
    found = lda(replace(FOLD, train=train, test=test), [])
    np.testing.assert_allclose(found, np.transpose(wanted), atol=1e-8)


@pytest.mark.parametrize("name", ["SVM", "PLS-DA", "Logistic regression"])
def test_constant_columns_change_nothing(name):
    train, test = (np.pad(rows, ((0, 0), (0, 2)), constant_values=0.1) for rows in (X, UNSEEN))
    found = BASELINES[name](replace(FOLD, train=train, test=test), [])
    np.testing.assert_allclose(found, BASELINES[name](FOLD, []), atol=0.01)


@pytest.mark.parametrize("name", BASELINES)
def test_rows_that_are_all_the_same_get_finite_scores(name):
    assert np.isfinite(BASELINES[name](replace(FOLD, train=np.ones_like(X)), [])).all()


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
    assert list(scores) == [
        "LVQ",
        "Nearest class mean",
        "Shrinkage LDA",
        "SVM",
        "PLS-DA",
        "Logistic regression",
    ]
    assert scores["SVM"] > 0.7
    assert scores["PLS-DA"] > 0.95
