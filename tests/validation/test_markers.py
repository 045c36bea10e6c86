from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import scale

from omegalens import GMLVQ, validate
from omegalens.validation.scoring import chance_limit
from omegalens.validation.verdicts import baseline_verdict, marker_verdict, stable_markers

WINES, y = load_wine(return_X_y=True)
X = scale(WINES)
QUICK = {"mus": None, "repeats": 1, "panel_sizes": None}


@pytest.mark.parametrize("settings", [{}, {"local": True}, {"diagonal": True}, {"rank": 2}])
def test_rankings_and_panels_equal_a_literal_loop(settings):
    model = GMLVQ(mu=0.01, tol=1e-3, **settings)
    result = validate(model, X, y, **QUICK | {"folds": 2, "panel_sizes": [3]})
    found, matrices = result.relevances, []
    for fold, (train, test) in enumerate(PredefinedSplit(result.assignment[0]).split()):
        fitted = clone(model).fit(X[train], y[train])
        matrices.append(fitted.lambda_.mean(axis=0)[np.ix_(found.leading, found.leading)])
        np.testing.assert_allclose(found.by_fold[fold], fitted.relevances_.mean(axis=0))
        means = [X[train][y[train] == code].mean(axis=0) for code in range(3)]
        squares = [(a - b) ** 2 for a, b in combinations(means, 2)]
        euclidean = np.mean([each / each.sum() for each in squares], axis=0)
        contributions = 0.75 * fitted.model_.importances() + 0.25 * euclidean
        np.testing.assert_allclose(found.contributions[fold], contributions)
        for scores, merits in [
            (result.panels.scores, contributions),
            (result.panels.f_test_scores, f_classif(X[train], y[train])[0]),
        ]:
            panel = X[:, np.sort(np.argsort(-merits)[:3])]
            predicted = clone(model).fit(panel[train], y[train]).predict(panel[test])
            assert scores[fold, 0] == pytest.approx(balanced_accuracy_score(y[test], predicted))
    np.testing.assert_allclose(found.mean_lambda, np.mean(matrices, axis=0), atol=1e-12)
    table = result.relevance_table()
    assert table["contribution"].is_monotonic_decreasing
    assert table["feature"].tolist() == result.lambda_table().columns.tolist()
    np.testing.assert_allclose(table["mean"], found.by_fold.mean(axis=0)[found.leading])


def test_contributions_are_averaged_over_the_values_of_mu():
    def contributions(mus):
        return validate(GMLVQ(tol=1e-3), X, y, **QUICK | {"mus": mus}).relevances.contributions

    wanted = (contributions([0]) + contributions([0.05])) / 2
    np.testing.assert_allclose(contributions([0, 0.05]), wanted)


@pytest.mark.parametrize(("features", "stable"), [(4, 2), (200, 2)])
def test_planted_markers_are_stable_and_none_is_after_shuffling(features, stable):
    rng = np.random.default_rng(0)
    ill = np.arange(80) % 2
    levels = rng.normal(size=(80, features))
    levels[:, :2] += 2.5 * ill[:, None]
    result = validate(GMLVQ(), levels, ill, **QUICK)
    assert set(stable_markers(result)[:2]) == {"x0", "x1"}
    names = stable_markers(result)
    assert len(names) == stable
    assert marker_verdict(result).startswith(f"{stable} markers are stable")
    assert all(f'"{name}"' in marker_verdict(result) for name in names)
    assert not result.notes
    shuffled = validate(GMLVQ(), levels, rng.permutation(ill), **QUICK)
    assert not stable_markers(shuffled)
    assert shuffled.notes == (marker_verdict(shuffled),)
    assert shuffled.notes[0].startswith("No marker is stable")


def test_replicates_do_not_make_guessing_harder():
    codes = np.arange(100) % 2
    assert chance_limit(codes, None) == pytest.approx(0.5 + 2.58 * 0.05)
    thrice = chance_limit(codes.repeat(3), np.arange(100).repeat(3))
    assert thrice == pytest.approx(chance_limit(codes, None))


@pytest.mark.parametrize(
    ("hits", "words"),
    [
        ((9, 8), "level with the best baseline, SVM, at a balanced accuracy of 0.850"),
        ((9, 9), "above the best baseline, SVM (0.900 against 0.850), but the difference is with"),
        ((6, 6), "below the best baseline, SVM (0.600 against 0.850), and the difference is large"),
    ],
)
def test_the_comparison_is_true_of_its_numbers(hits, words):
    result = validate(GMLVQ(), X[:130], y[:130], **QUICK | {"folds": 2})
    methods = tuple(
        replace(method, confusion=np.array([[[n, 10 - n], [10 - n, n]] for n in counts]))
        for method, counts in zip(
            result.methods, [hits, (5, 5), (9, 7), (8, 9), (7, 7), (6, 6)], strict=True
        )
    )
    assert words in baseline_verdict(replace(result, methods=methods))
