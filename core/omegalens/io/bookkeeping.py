"""Columns that count the rows, name the subjects or describe the design, and are no features."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from omegalens.arrays import Floats
from omegalens.dataset import Dataset, Question
from omegalens.io.grouping import repeats_like_an_id
from omegalens.io.names import bookkeeping_kind, names_a_label, names_a_time
from omegalens.io.options import ReadOptions
from omegalens.wording import listed, quoted

_FEWEST_ROWS, _FEWEST_VALUES = 8, 6
_FALSE_ALARM = 0.005  # the chance that any of a table's measurements passes for a counter
_MOST_SPAN = 3  # times the number of rows: what deleted rows may leave of a counter
_MOST_COUNTERS = 3
_DENSE_SPAN = 1.25
_LONG_NUMBER, _MOST_LONG_COLUMNS = 10_000, 6
_REASONS = {
    "subject": "is named like an id",
    "sample": "is named like an id",
    "counter": "is named like a row number",
    "design": "is named like a part of the study's design",
}


def without_bookkeeping(data: Dataset, options: ReadOptions) -> Dataset:
    """`data` with such features as metadata and a question about each, unless they are wanted."""
    wanted = {*options.features, *options.expected}
    found = {name: why for name, why in bookkeeping(data).items() if name not in wanted}
    if not 0 < len(found) < len(data.feature_names):
        return data
    questions = [
        Question(
            f"{quoted(name)} {why}, so it could give the target away. Is it a measurement?",
            "features",
            {"Leave it out": "", "Use it as a feature": name},
        )
        for name, why in found.items()
    ]
    return replace(
        data,
        X=data.X.compress([name not in found for name in data.feature_names], axis=1),
        feature_names=tuple(name for name in data.feature_names if name not in found),
        metadata={**data.metadata, **{name: data.column(name) for name in found}},
        notes=(*data.notes, f"Taken for bookkeeping, not for features: {listed(list(found))}."),
        questions=(*data.questions, *questions),
    )


def bookkeeping(data: Dataset) -> dict[str, str]:
    """The features that look like bookkeeping, each with the reason. All hold whole numbers."""
    if data.axis is not None:
        return {}
    whole = {
        data.feature_names[place]: data.X[:, place]
        for place in np.flatnonzero(_are_whole(data.X[:_FEWEST_ROWS]))
        if _are_whole(data.X[:, place]) and " = " not in data.feature_names[place]  # encoded text
    }
    y = data.y if data.target_looks_like_classes else None
    classes = None if y is None else pd.factorize(y)[0]
    by_name, by_values = {}, {}
    for name, values in whole.items():
        is_known = np.isfinite(values)
        known, kind = values[is_known], bookkeeping_kind(name)
        distinct = len(pd.unique(known))
        # "NO" and "Number" may be measured, but then their values recur.
        if kind and (kind != "counter" or distinct == len(known)):
            by_name[name] = _REASONS[kind]
        elif len(known) < _FEWEST_ROWS or distinct < _FEWEST_VALUES:
            continue
        elif _counts(known, None if classes is None else classes[is_known], len(whole)):
            by_values[name] = "counts the rows"
        elif _numbers_subjects(name, data, len(whole)) and repeats_like_an_id(name, data):
            by_values[name] = "repeats like an id"
    # Ranks, and the channels of a ramp, all look like counters.
    are_the_data = len(by_values) > max(_MOST_COUNTERS, len(data.feature_names) / 2)
    found = by_name if are_the_data else by_name | by_values
    return {name: found[name] for name in whole if name in found}


def _are_whole(X: Floats) -> np.ndarray:
    return np.asarray(np.all((np.round(X) == X) | np.isnan(X), axis=0))


def _counts(values: Floats, classes: np.ndarray | None, columns: int) -> bool:
    """True for steps of one, and for numbers that are handed out once, overall or in each class."""
    limit, steps = math.log(_FALSE_ALARM / columns), np.diff(values)
    ones = max(np.sum(steps == 1), np.sum(steps == -1))
    # A measurement steps up by one with a chance of 1/4 at most. This bounds the binomial tail.
    bits = min(len(steps), (len(steps) - ones) * math.log2(len(steps))) - 2 * ones
    if 2 * ones >= len(steps) and steps.all() and bits * math.log(2) <= limit:
        return True
    if _log_chance_of_no_repeat(values) < limit:
        return True
    if classes is None:
        return False
    return sum(_log_chance_of_no_repeat(values[classes == k]) for k in np.unique(classes)) < limit


def _log_chance_of_no_repeat(values: Floats) -> float:
    """For even draws from the values' range, as in the birthday problem.

    Infinite if a value repeats, or if they lie too far apart for a counter.
    """
    count, span = len(values), np.ptp(values) + 1
    if not count <= span <= _MOST_SPAN * count or len(pd.unique(values)) < count:
        return math.inf
    return float(np.log1p(-np.arange(count) / span).sum())


def _numbers_subjects(name: str, data: Dataset, columns: int) -> bool:
    """True if the distinct values look handed out: one after another, or long and of one length."""
    if names_a_time(name) or names_a_label(name):
        return False
    values = pd.Series(data.column(name)).dropna()
    distinct, sizes = values.unique(), values.value_counts()
    low, high = distinct.min(), distinct.max()
    if low >= _LONG_NUMBER and int(math.log10(low)) == int(math.log10(high)):
        # Beside a named id, or among many of its kind, a long number is a count.
        others = [*data.metadata, *data.feature_names] if columns <= _MOST_LONG_COLUMNS else None
        if others and "subject" not in map(bookkeeping_kind, others) and (distinct % 10).any():
            return True
    is_dense = high - low + 1 <= _DENSE_SPAN * len(distinct)
    rises = len(distinct) >= _FEWEST_ROWS and bool(np.all(np.diff(distinct) > 0))
    if not (is_dense or rises):
        return False
    # A measurement's values recur unevenly, and decide a class by a threshold if they do so at all.
    is_even = sizes.var() <= (sizes.mean() - 1) / 2
    y = np.zeros(len(data.X)) if data.y is None else data.y
    by_value = y[values.sort_values(kind="stable").index]
    alternates = np.sum(by_value[1:] != by_value[:-1]) > 2 * len(pd.unique(y))
    return bool(is_even or alternates or (is_dense and rises and low % 100 <= 1))
