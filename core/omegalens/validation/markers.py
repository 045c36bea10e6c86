"""The relevances of all folds, each feature's ANOVA F, and the feature most like it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.linear.lda import class_means
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import checkpoint
from omegalens.validation.fold_data import FoldData, ValidationData
from omegalens.validation.results import Relevances

_MOST_LEADING = 30
EUCLIDEAN_WEIGHT = 0.25  # steadies a ranking as much as averaging over fits at six values of μ


@dataclass(frozen=True, eq=False)
class FoldMetric:
    """One fold's model, with the names of its features and their contributions (F,)."""

    features: tuple[str, ...]
    model: PrototypeModel
    contributions: Floats


def steadied_contributions(model: PrototypeModel, filled: FoldData) -> Floats:
    """(F,) the model's, mixed with those of the class means under the Euclidean distance."""
    means = class_means(filled.train, filled.train_codes)
    even = np.full((1, means.shape[1], 1), means.shape[1] ** -0.5)
    euclidean = PrototypeModel(means, np.arange(len(means)), even, diagonal=True)
    return (1 - EUCLIDEAN_WEIGHT) * model.importances() + EUCLIDEAN_WEIGHT * euclidean.importances()


def pooled_relevances(
    data: ValidationData, whole: FoldData, metrics: Sequence[FoldMetric]
) -> Relevances:
    """Features are matched by name, since preprocessing may keep other ones in each fold."""
    seen = dict.fromkeys(name for metric in metrics for name in metric.features)
    features = data.features if seen.keys() <= set(data.features) else tuple(seen)
    place = {name: i for i, name in enumerate(features)}
    places = [np.array([place[name] for name in metric.features]) for metric in metrics]

    by_fold, contributions = np.zeros((2, len(metrics), len(features)))
    for fold, (metric, columns) in enumerate(zip(metrics, places, strict=True)):
        by_fold[fold, columns] = metric.model.relevances.mean(axis=0)
        contributions[fold, columns] = metric.contributions
    leading = np.argsort(-contributions.mean(axis=0), kind="stable")[:_MOST_LEADING]

    mean_lambda = np.zeros((len(leading), len(leading)))
    for metric, columns in zip(metrics, places, strict=True):
        present, own = np.nonzero(leading[:, None] == columns)
        mean_lambda[np.ix_(present, present)] += metric.model.submatrix(own) / len(metrics)

    values = _values(data, whole, place)
    stand_ins, correlations = _stand_ins(values, leading)
    f_values = anova_f(values, data.codes)
    return Relevances(
        features, by_fold, f_values, leading, mean_lambda, stand_ins, correlations, contributions
    )


def _values(data: ValidationData, whole: FoldData, place: dict[str, int]) -> Floats:
    """(n, F) centred columns: preprocessed, or as given where the preprocessing drops them."""
    values = np.zeros((len(data.X), len(place)))
    for version in (replace(data, preprocessing=None).all_rows(), whole):
        for name, column in zip(version.features, version.train.T, strict=True):
            checkpoint()
            if name in place:
                values[:, place[name]] = column - column.mean() if np.ptp(column) > 0 else 0.0
    return values


def anova_f(X: Floats, codes: Ints) -> Floats:
    """As scikit-learn's `f_classif`, which warns of a constant column. Here that scores 0."""
    centred = np.where(np.ptp(X, axis=0) > 0, X - X.mean(axis=0), 0.0)
    sizes, means = np.bincount(codes), class_means(centred, codes)
    between = sizes @ means**2 / (len(sizes) - 1)
    within = np.sum((centred - means[codes]) ** 2, axis=0) / max(len(codes) - len(sizes), 1)
    return np.divide(between, within, out=np.where(between > 0, np.inf, 0.0), where=within > 0)


def _stand_ins(centred: Floats, leading: Ints) -> tuple[Ints, Floats]:
    norms = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(norms > 0, norms, 1.0)
    correlations = unit[:, leading].T @ unit
    rows = np.arange(len(leading))
    correlations[rows, leading] = 0.0
    best = np.abs(correlations).argmax(axis=1)
    r = np.clip(correlations[rows, best], -1, 1)
    return np.where(r != 0, best, -1), np.where(r != 0, r, np.nan)
