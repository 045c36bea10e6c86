"""What both estimators say about their decisions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.preprocessing import scale

from omegalens import GMLVQ, MatrixLVQ1
from omegalens.lvq.probability import fit_inverse_temperature

X, Y = load_iris(return_X_y=True)
X = 3 * scale(X)
GAPPY = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
SEVERAL = {"prototypes_per_class": 2, "random_state": 0}
CASES = [
    (GMLVQ(), X),
    (GMLVQ(0.01, local=True, **SEVERAL), GAPPY),
    (GMLVQ(rank=2), GAPPY),
    (GMLVQ(local=True, diagonal=True), GAPPY),
    (MatrixLVQ1(0.1, local=True, epochs=5, **SEVERAL), X),
]


@pytest.fixture(scope="module", params=CASES, ids=lambda case: str(case[0]))
def case(request):
    estimator, data = request.param
    return clone(estimator).fit(data, Y), data


def literal_terms(model, x, k):
    offset = np.nan_to_num(x - model.prototypes_[k])
    return offset * (model.lambda_[k % len(model.lambda_)] @ offset)


def test_an_explanation_is_the_literal_split_of_the_lead(case):
    model, data = case
    labels, expected = model.prototype_labels_, []
    for x in data:
        terms = [literal_terms(model, x, k) for k in range(len(labels))]
        winner, *others = np.argsort(np.sum(terms, axis=1))
        rival = next(k for k in others if labels[k] != labels[winner])
        expected.append(terms[rival] - terms[winner])
    parts, scores = model.explain(data), np.sort(model.decision_function(data))
    assert_allclose(parts, expected, atol=1e-10)
    assert_allclose(parts.sum(axis=1), scores[:, -1] - scores[:, -2])
    assert not parts[np.isnan(data)].any()


def test_importances_are_the_literal_mean_over_pairs_of_prototypes(case):
    model, _ = case
    labels = model.prototype_labels_
    sizes = [
        np.abs(literal_terms(model, other, k))
        for k, label in enumerate(labels)
        for other in model.prototypes_[labels != label]
    ]
    assert_allclose(model.feature_importances_, np.mean([s / s.sum() for s in sizes], axis=0))


def test_probabilities_are_a_softmax_fitted_to_the_training_scores(case):
    model, data = case
    scores, found = model.decision_function(data), model.predict_proba(data)
    expected = softmax(fit_inverse_temperature(scores, Y) * scores, axis=1)
    assert_allclose(found, expected, atol=1e-8)
    assert_array_equal(found.argmax(axis=1), model.predict(data))


def test_a_weight_acts_on_the_probabilities_as_copies_do():
    counts = np.random.default_rng(0).integers(4, size=len(X))
    weighted = GMLVQ().fit(X, Y, counts)
    scores = weighted.decision_function(X)
    factor = fit_inverse_temperature(np.repeat(scores, counts, axis=0), np.repeat(Y, counts))
    assert_allclose(weighted.predict_proba(X), softmax(factor * scores, axis=1), atol=1e-8)


def test_a_submatrix_is_cut_from_lambda(case):
    model, columns = case[0], np.array([3, 0])
    cut = model.lambda_[:, columns][:, :, columns]
    assert_allclose(model.model_.submatrix(columns), cut.mean(axis=0))
    assert_allclose(model.model_.submatrix(columns, len(cut) - 1), cut[-1])
