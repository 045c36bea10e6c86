"""Gross outliers: rows that spoil a fit, as after a misplaced decimal point.

Each function judges all n rows by those that `bulk` (n,) marks, which may hold such rows too.
"""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from omegalens.arrays import Bools, Floats, Ints
from omegalens.preprocessing.outliers import FEWEST_ROWS

_OUTLIER_FACTOR = 10  # times the typical distance or residual
_ISOLATED_FACTOR, _SMALL_SAMPLE_TERM = (
    4,
    30,
)  # 4 + 30/n times, as few rows are noisy
_ISOLATION_RATIO = 1.5  # times the distance of the next row
_MOST_COMPONENTS = 15
_MOST_FITTED = 1000
_REFITS = 8


def far_rows(Z: Floats, bulk: Bools, rescale: bool) -> Bools:
    """By the distance from the median. `rescale` undoes what outliers did to a z-score."""
    if len(rows := _subsample(bulk)) < FEWEST_ROWS:
        return np.zeros(len(Z), dtype=bool)
    centred = Z - np.median(Z[rows], axis=0)
    if rescale:
        centred /= _typical_size(centred[rows])
        is_rare = np.abs(centred[rows]).max(axis=0) <= 1  # mostly constant, with no typical spread
        centred[:, is_rare] = centred[:, is_rare].clip(-1, 1)
    distances = np.linalg.norm(centred, axis=1)
    ranked, typical = np.sort(distances[rows]), _typical_size(distances[rows])
    # Nearer rows count too if a gap parts them from the rest. A long tail has no such gap.
    bounds = np.maximum(
        _ISOLATION_RATIO * ranked, (_ISOLATED_FACTOR + _SMALL_SAMPLE_TERM / len(rows)) * typical
    )
    return distances > min(
        bounds[bounds < np.append(ranked[1:], np.inf)][0], _OUTLIER_FACTOR * typical
    )


def far_targets(Z: Floats, y: Floats, bulk: Bools) -> Bools:
    """By the residual of a regression on principal components, refitted without the worst rows."""
    if len(rows := _subsample(bulk)) < FEWEST_ROWS:
        return np.zeros(len(Z), dtype=bool)
    centred = Z - Z[rows].mean(axis=0)
    count = min(_MOST_COMPONENTS, len(rows) // 5, Z.shape[1])
    scores = centred @ randomized_svd(centred[rows], count, random_state=0)[2].T
    design = np.column_stack([np.ones(len(Z)), scores / (np.abs(scores[rows]).max() or 1)])
    residuals = errors = y - np.median(y[rows])
    spread = _typical_size(errors[rows])
    for _ in range(_REFITS):
        fitted = rows[np.abs(errors[rows]) <= 2 * _typical_size(errors[rows])]
        inverse = np.linalg.pinv(design[fitted], rcond=1e-8)
        residuals = y - design @ (inverse @ y[fitted])
        # A fitted row's residual is too small by its leverage, and any other's too large.
        leverage = np.sum(design @ (inverse @ inverse.T) * design, axis=1)
        leverage[fitted] *= -1
        errors = residuals / np.sqrt(np.maximum(1 + leverage, 1e-6))
    return (np.abs(errors) > _OUTLIER_FACTOR * _typical_size(errors[rows])) & (
        np.abs(residuals) > spread
    )


def _subsample(bulk: Bools) -> Ints:
    return np.flatnonzero(bulk)[:: bulk.sum() // _MOST_FITTED + 1]


def _typical_size(values: Floats) -> Floats:
    """The upper quartile of each column's absolute values, or their maximum if that is 0."""
    most, largest = np.quantile(np.abs(values), [0.75, 1], axis=0, method="lower")
    return np.where(most > 1e-12 * largest, most, np.where(largest > 0, largest, 1.0))
