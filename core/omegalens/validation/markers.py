"""The folds' metrics side by side, with a univariate score and each feature's stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.model import PrototypeModel
from omegalens.progress import checkpoint
from omegalens.validation.results import Relevances
from omegalens.validation.study import Part, Study

_MOST_LEADING = 30


@dataclass(frozen=True, eq=False)
class FoldMetric:
    """One fold's model, with the names of its features and their contributions (F,)."""

    features: tuple[str, ...]
    model: PrototypeModel
    contributions: Floats


def pooled_relevances(study: Study, whole: Part, metrics: Sequence[FoldMetric]) -> Relevances:
    """Features are matched by name, since preprocessing may keep other ones in each fold."""
    seen = dict.fromkeys(name for metric in metrics for name in metric.features)
    features = study.features if seen.keys() <= set(study.features) else tuple(seen)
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

    values = _values(study, whole, place)
    stand_ins, correlations = _stand_ins(values, leading)
    f_values = anova_f(values, study.codes)
    return Relevances(
        features, by_fold, f_values, leading, mean_lambda, stand_ins, correlations, contributions
    )


def _values(study: Study, whole: Part, place: dict[str, int]) -> Floats:
    """(n, F) centred columns: preprocessed, or as given where the preprocessing drops them."""
    values = np.zeros((len(study.X), len(place)))
    for part in (Part(study.X, study.X[:1], study.features).filled(), whole):
        for name, column in zip(part.features, part.train.T, strict=True):
            checkpoint()
            if name in place:
                values[:, place[name]] = column - column.mean() if np.ptp(column) > 0 else 0.0
    return values


def anova_f(X: Floats, codes: Ints) -> Floats:
    """As scikit-learn's `f_classif`, but 0 for a constant column, and without a warning."""
    centred = np.where(np.ptp(X, axis=0) > 0, X - X.mean(axis=0), 0.0)
    sizes = np.bincount(codes)
    means = np.stack([centred[codes == code].mean(axis=0) for code in range(len(sizes))])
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
