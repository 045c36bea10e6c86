"""Columns that count the rows, name the subjects or describe the design, and are no features."""

import math
from collections.abc import Sequence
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
_EDGE_COLUMNS, _MOST_REPEATS = 5, 50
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
    candidates = np.flatnonzero(_are_whole(data.X[:_FEWEST_ROWS]))
    whole = {
        data.feature_names[place]: values
        for place, values in zip(candidates, data.X.T[candidates], strict=True)
        if _are_whole(values) and " = " not in data.feature_names[place]  # which is encoded text
    }
    if not whole:
        return {}
    y = data.y if data.target_looks_like_classes else None
    classes = [] if y is None else [np.flatnonzero(y == label) for label in pd.unique(y)]
    # Among thousands of counts, some would pass for an id. Real ones stand at a table's edges.
    at_edges = {*list(whole)[:_EDGE_COLUMNS], *list(whole)[-_EDGE_COLUMNS:]}
    by_name, by_values = {}, {}
    may_count = _may_count(np.array(list(whole.values())), max(len(classes), 1))
    for (name, values), is_candidate in zip(whole.items(), may_count, strict=True):
        if not ((kind := bookkeeping_kind(name)) or is_candidate or name in at_edges):
            continue
        known = values[np.isfinite(values)]
        distinct = len(pd.unique(known))
        # "NO" and "Number" may be measured, but then their values recur.
        if kind and (kind != "counter" or distinct == len(known)):
            by_name[name] = _REASONS[kind]
        elif len(known) < _FEWEST_ROWS or distinct < _FEWEST_VALUES:
            continue
        elif _is_counter(values, classes, len(whole)):
            by_values[name] = "counts the rows"
        elif name not in at_edges or len(known) > _MOST_REPEATS * distinct:
            continue
        elif _numbers_subjects(name, data, len(whole)) and repeats_like_an_id(name, data):
            by_values[name] = "repeats like an id"
    # Ranks, and the channels of a ramp, all look like counters.
    are_the_data = len(by_values) > max(_MOST_COUNTERS, len(data.feature_names) / 2)
    found = by_name if are_the_data else by_name | by_values
    return {name: found[name] for name in whole if name in found}


def _are_whole(X: Floats) -> np.ndarray:
    return np.asarray(np.all((np.round(X) == X) | np.isnan(X), axis=0))


def _may_count(columns: Floats, classes: int) -> np.ndarray:
    """A quick test of all (F, n) at once, so that few columns need the exact test."""
    rows = np.isfinite(columns).sum(axis=1)
    ones = np.sum(np.abs(np.diff(columns)) == 1, axis=1)
    gaps = np.diff(np.sort(columns))
    close = np.sum((gaps > 0) & (gaps <= 2 * _MOST_SPAN), axis=1)
    return np.asarray((2 * ones >= rows - 1) | (close + 1 >= 0.8 * rows / classes))


def _is_counter(values: Floats, classes: list[np.ndarray], columns: int) -> bool:
    """True for steps of one, and for numbers that each occur once, overall or in each class."""
    limit, steps = math.log(_FALSE_ALARM / columns), np.diff(values[np.isfinite(values)])
    ones = max(np.sum(steps == 1), np.sum(steps == -1))
    # A measurement steps up by one with a chance of 1/4 at most. This bounds the binomial tail.
    bits = min(len(steps), (len(steps) - ones) * math.log2(len(steps))) - 2 * ones
    if 2 * ones >= len(steps) and steps.all() and bits * math.log(2) <= limit:
        return True
    return any(
        _log_chance_of_no_repeat(values, parts) < limit for parts in ([slice(None)], classes)
    )


def _log_chance_of_no_repeat(values: Floats, parts: Sequence[np.ndarray | slice]) -> float:
    """For even draws from the range of each part's values, as in the birthday problem.

    It is 0 if a value repeats within a part, or if they lie too far apart for a counter.
    """
    total = 0.0
    for rows in parts:
        if not (count := len(known := values[rows][np.isfinite(values[rows])])):
            continue
        span = known.max() - known.min() + 1
        if not count <= span <= _MOST_SPAN * count or len(pd.unique(known)) < count:
            return 0.0
        total += np.log1p(-np.arange(count) / span).sum()
    return total


def _numbers_subjects(name: str, data: Dataset, columns: int) -> bool:
    """True if the values look like assigned ids: consecutive, or long and of one length."""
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
