"""Simple classifiers to compare with. Each treats the classes as equally important.

A baseline is given a fold and its inner folds, all without gaps. It chooses any setting in the
inner folds, of which there are none if a class is too small. It returns scores (m, classes) for
the fold's held-out rows, whose largest entry is the prediction.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from omegalens import memory
from omegalens.arrays import Floats
from omegalens.linear.lda import class_means, shrinkage_lda
from omegalens.linear.pls import partial_least_squares
from omegalens.validation.fold_data import FoldData
from omegalens.validation.logistic import logistic_scores
from omegalens.validation.quality import nearest_mean_rule
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.svm import svm
from omegalens.validation.tuning import first_best

MOST_PLS_DA_COMPONENTS = 30


def relative_margins(distances: Floats) -> Floats:
    """(m, classes) (d' − d)/(d' + d), from the distance d to a class and d' to the best other."""
    other = _least_of_others(distances)
    total = other + distances
    return np.divide(other - distances, total, out=np.zeros_like(total), where=total > 0)


def nearest_class_mean(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    means = class_means(fold.train, fold.train_codes)
    return relative_margins(cdist(fold.test, means, "sqeuclidean"))


def lda(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    """Log odds against the best other class, which unlike probabilities never round to a tie.

    The features get unit spread within the classes, so it is their correlations that are shrunk.
    """
    codes = fold.train_codes
    scale = StandardScaler().fit(fold.train - class_means(fold.train, codes)[codes]).scale_
    mapping = shrinkage_lda(fold.train / scale, codes)
    _, rule = nearest_mean_rule(mapping.project(fold.train / scale), codes)
    costs = -rule.project(mapping.project(fold.test / scale)) / 2
    return _least_of_others(costs) - costs


def pls_da(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    """PLS on class indicators, with the fewest components that score best in the inner folds.

    Without inner folds there is one component fewer than there are classes.
    """
    untuned = int(fold.train_codes.max())
    most = max(MOST_PLS_DA_COMPONENTS, untuned)

    def scorer(each: FoldData) -> Callable[[int], float]:
        predicted = _pls_indicators(each, most).argmax(axis=2)
        return lambda count: balanced_accuracy(each.test_codes, predicted[count - 1])

    count = first_best(range(1, most + 1), [scorer(each) for each in inner]) if inner else untuned
    return _pls_indicators(fold, count)[-1]


def logistic_regression(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    """Log odds against the best other class."""
    costs = -logistic_scores(fold, inner)
    return _least_of_others(costs) - costs


BASELINES: dict[str, Callable[[FoldData, Sequence[FoldData]], Floats]] = {
    "Nearest class mean": nearest_class_mean,
    "Shrinkage LDA": lda,
    "SVM": svm,
    "PLS-DA": pls_da,
    "Logistic regression": logistic_regression,
}


def _pls_indicators(fold: FoldData, most: int) -> Floats:
    """(most, m, classes) as predicted with 1, 2, … components."""
    codes, sizes = fold.train_codes, np.bincount(fold.train_codes)
    memory.require(
        (3 * most * len(fold.test) + 4 * len(codes)) * len(sizes),
        f"PLS-DA of {len(sizes):,} classes",
        "Use a target with fewer classes.",
    )
    model = partial_least_squares(fold.train, np.eye(len(sizes))[codes], most, 1 / sizes[codes])
    return model.predictions(fold.test, most)


def _least_of_others(values: Floats) -> Floats:
    """(m, classes) for each entry, the least of the other entries in its row."""
    least, second = np.split(np.partition(values, 1, axis=1)[:, :2], 2, axis=1)
    return np.where(values == least, second, least)
