"""Columns that count the rows, name the subjects or describe the design, and are no features."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import gammaln

from omegalens.arrays import Bools, Floats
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
    are_counters = _are_counters(np.array(list(whole.values())), classes)
    for (name, values), is_counter in zip(whole.items(), are_counters, strict=True):
        kind = bookkeeping_kind(name)
        # "NO" and "Number" may be measured, but then their values recur.
        if kind and (kind != "counter" or pd.Series(values).dropna().is_unique):
            by_name[name] = _REASONS[kind]
        elif is_counter:
            by_values[name] = "counts the rows"
        elif name not in at_edges:
            continue
        elif _numbers_subjects(name, data, len(whole)) and repeats_like_an_id(name, data):
            by_values[name] = "repeats like an id"
    # Ranks, and the channels of a ramp, all look like counters.
    are_the_data = len(by_values) > max(_MOST_COUNTERS, len(data.feature_names) / 2)
    found = by_name if are_the_data else by_name | by_values
    return {name: found[name] for name in whole if name in found}


def _are_whole(X: Floats) -> np.ndarray:
    return np.asarray(np.all((np.round(X) == X) | np.isnan(X), axis=0))


def _are_counters(columns: Floats, classes: list[np.ndarray]) -> Bools:
    """For each of (F, n): whether it steps by one, or has no repeats overall or in each class."""
    limit, steps = math.log(_FALSE_ALARM / len(columns)), np.diff(columns)
    count = np.isfinite(steps).sum(axis=1)
    ones = np.maximum(np.sum(steps == 1, axis=1), np.sum(steps == -1, axis=1))
    # A measurement steps up by one with a chance of 1/4 at most. This bounds the binomial tail.
    bits = np.minimum(count, (count - ones) * np.log2(np.maximum(count, 1))) - 2 * ones
    is_stepping = (2 * ones >= count) & steps.all(axis=1) & (bits * math.log(2) <= limit)
    in_classes = sum(_log_chance_of_no_repeat(columns[:, rows]) for rows in classes if len(rows))
    is_unique = np.minimum(_log_chance_of_no_repeat(columns), in_classes) < limit
    values = 1 + np.sum(np.diff(np.sort(columns)) > 0, axis=1)
    is_long = (np.isfinite(columns).sum(axis=1) >= _FEWEST_ROWS) & (values >= _FEWEST_VALUES)
    return np.asarray(is_long & (is_stepping | is_unique))


def _log_chance_of_no_repeat(columns: Floats) -> Floats:
    """As in the birthday problem; infinite if values repeat or lie too far apart for a counter."""
    count = np.isfinite(columns).sum(axis=1)
    span = np.nan_to_num(np.fmax.reduce(columns, axis=1) - np.fmin.reduce(columns, axis=1)) + 1
    fits = (span <= _MOST_SPAN * count + (count == 0)) & np.diff(np.sort(columns)).all(axis=1)
    span = np.where(fits, span, count + 1)
    orders = gammaln(span + 1) - gammaln(span - count + 1)
    return np.where(fits, orders - count * np.log(span), np.inf)


def _numbers_subjects(name: str, data: Dataset, columns: int) -> bool:
    """True if the values look like assigned ids: consecutive, or long and of one length."""
    values = pd.Series(data.column(name)).dropna()
    distinct, sizes = values.unique(), values.value_counts()
    may_be = len(distinct) >= max(_FEWEST_VALUES, len(values) / _MOST_REPEATS) and sizes.max() > 1
    if not may_be or names_a_time(name) or names_a_label(name):
        return False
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
