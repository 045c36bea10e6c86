"""Features that predict the target only because the rows were sorted by it."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from omegalens.arrays import Floats, Ints
from omegalens.wording import listed

_FEWEST_ROWS = 8
_MOST_CANDIDATES = 50
_LEAST_SCORE = 0.9  # to count as nearly perfect: a balanced accuracy, or a squared rank correlation
# Rank correlations with the row number. Any good marker has a high one in a sorted table, so with
# classes it is taken within each class.
_TREND_LIMIT_WITHIN_CLASSES, _TREND_LIMIT_OVERALL = 0.75, 0.995


def order_features(X: Floats, target: Floats | Ints, is_measured: bool) -> Ints:
    """The columns of X (n, F) that follow the order of the rows and predict almost perfectly.

    `target` (n,) holds measured values or class codes.
    """
    if len(X) < _FEWEST_ROWS:
        return np.empty(0, dtype=np.intp)
    rows = np.arange(len(X), dtype=float)
    trends = _correlations(np.nan_to_num(X), rows)
    found = []
    for column in np.argsort(-trends)[:_MOST_CANDIDATES]:
        known = np.isfinite(X[:, column])
        if known.mean() > 0.5 and _is_suspect(X[known, column], target[known], is_measured):
            found.append(column)
    return np.array(found, dtype=np.intp)


def row_order_caution(names: Sequence[str]) -> str | None:
    if not names:
        return None
    subject = "predicts" if len(names) == 1 else "each predict"
    return (
        f"{listed(names)} alone {subject} the target almost perfectly and "
        f"follow{'s' if len(names) == 1 else ''} the order of the rows, as a row number or a time "
        "does in a sorted table. Scores and markers may reflect only that. Unless it is a real "
        "measurement, leave it out on the Data page, or with `ignore` when reading."
    )


def _is_suspect(values: Floats, target: Floats | Ints, is_measured: bool) -> bool:
    ranks, rows = rankdata(values), np.arange(len(values), dtype=float)
    if is_measured:
        follows, predicts = (_correlations(ranks[:, None], v)[0] for v in (rows, rankdata(target)))
        return bool(follows > _TREND_LIMIT_OVERALL and predicts**2 > _LEAST_SCORE)
    codes = np.unique(target, return_inverse=True)[1]
    sizes = np.bincount(codes)
    ranks_within, rows_within = (v - (np.bincount(codes, v) / sizes)[codes] for v in (ranks, rows))
    steps = np.diff(ranks)
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    follows = _correlations(ranks_within[:, None], rows_within)[0] > _TREND_LIMIT_WITHIN_CLASSES
    # Classify by thresholds on the value, which give each class as many rows as it really has.
    classes = np.argsort(np.bincount(codes, ranks) / sizes)
    places = np.searchsorted(np.cumsum(sizes[classes]), ranks - 0.5)
    recall = np.bincount(codes, classes[places] == codes) / sizes
    return bool((is_monotone or follows) and len(sizes) > 1 and recall.mean() >= _LEAST_SCORE)


def _correlations(columns: Floats, other: Floats) -> Floats:
    """(F,) the size of Pearson's r; 0 where either side is constant."""
    columns, other = columns - columns.mean(axis=0), other - other.mean()
    spread = np.linalg.norm(columns, axis=0) * np.linalg.norm(other)
    return np.abs(other @ columns) / np.where(spread > 0, spread, np.inf)
