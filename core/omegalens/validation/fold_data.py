"""The checked data of a validation, and their preprocessing inside a fold."""

from collections import Counter
from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.utils import check_array

from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import check_magnitude
from omegalens.errors import InputError
from omegalens.preprocessing.adjustment import fit_adjustment
from omegalens.resampling.units import independent_units


@dataclass(frozen=True, eq=False)
class FoldData:
    """Training rows (n, F) and held-out rows (m, F), each with their class codes.

    The preprocessing of both was fitted on the training rows alone.
    """

    train: Floats
    train_codes: Ints
    test: Floats
    test_codes: Ints
    features: tuple[str, ...]

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.train).any() or np.isnan(self.test).any())

    def filled(self) -> "FoldData":
        """With the training rows' medians in the gaps."""
        if not self.has_gaps:
            return self
        imputer = SimpleImputer(strategy="median", keep_empty_features=True)
        imputer.set_output(transform="default").fit(self.train)
        return replace(self, train=imputer.transform(self.train), test=imputer.transform(self.test))

    def columns(self, kept: Ints) -> "FoldData":
        features = tuple(self.features[i] for i in kept)
        return replace(self, train=self.train[:, kept], test=self.test[:, kept], features=features)


@dataclass(frozen=True, eq=False)
class ValidationData:
    """All rows X (n, F) as given, with their class codes and independent units (n,)."""

    X: Floats
    classes: Labels
    codes: Ints
    units: Ints
    unit_note: str | None
    features: tuple[str, ...]
    preprocessing: Any
    is_frame: bool
    """Whether X came as a data frame, whose columns the preprocessing may select by name."""
    confounders: Floats | None = None

    def fold(self, train: Ints, test: Ints) -> FoldData:
        fold = self._preprocessed(train, test)
        if self.confounders is None:
            return fold
        fold, indicators = fold.filled(), np.eye(len(self.classes))[fold.train_codes]
        adjustment = fit_adjustment(fold.train, indicators, self.confounders[train])
        return replace(fold, train=adjustment.apply(fold.train), test=adjustment.apply(fold.test))

    def _preprocessed(self, train: Ints, test: Ints) -> FoldData:
        codes = self.codes
        if self.preprocessing is None:
            return FoldData(self.X[train], codes[train], self.X[test], codes[test], self.features)
        fitted = clone(self.preprocessing)
        try:
            known = _dense(fitted.fit_transform(self._rows(train), self.classes[codes[train]]))
            unseen = _dense(fitted.transform(self._rows(test)))
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"The preprocessing failed on {len(train)} training rows: {error} "
                "Change it to suit the data."
            ) from error
        features = self._names_out(fitted, known.shape[1])
        return FoldData(known, codes[train], unseen, codes[test], features)

    def all_rows(self) -> FoldData:
        """All rows as `train`, preprocessed and filled: for description, never for a score."""
        rows = np.arange(len(self.X))
        return self.fold(rows, rows[:1]).filled()

    def _rows(self, rows: Ints) -> Floats | pd.DataFrame:
        X = self.X[rows]
        return pd.DataFrame(X, columns=list(self.features)) if self.is_frame else X

    def _names_out(self, fitted: Any, count: int) -> tuple[str, ...]:
        try:
            return tuple(map(str, fitted.get_feature_names_out(list(self.features))))
        except AttributeError as error:  # a pipeline has the method even if its steps lack it
            if count == len(self.features):
                return self.features
            raise InputError(
                f"The preprocessing turns {len(self.features)} columns into {count} without "
                "naming them. Give it a get_feature_names_out method."
            ) from error


def checked_data(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None,
    feature_names: Sequence[str] | None,
    preprocessing: Any,
    confounders: ArrayLike | None = None,
) -> ValidationData:
    try:
        samples = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan", input_name="X")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"X must be a table of numbers, one row a sample ({error}). Remove what is not."
        ) from error
    check_magnitude(samples, "X")
    classes, codes = _encoded(y, "y", len(samples))
    if classes.dtype.kind == "c" or (classes.dtype.kind == "f" and not _are_whole(classes)):
        raise InputError(f"y holds measured values, from {classes[0]:g} up. Give classes.")
    if len(classes) < 2:
        raise InputError(f"y holds only the class {classes.tolist()[0]!r}. Give at least two.")
    given = None if groups is None else _encoded(groups, "groups", len(samples))[1]
    units = independent_units(samples, given, codes, find_replicates=groups is None)
    is_frame = isinstance(X, pd.DataFrame)
    if feature_names is None and isinstance(X, pd.DataFrame):
        feature_names = list(X.columns)
    names = _checked_names(feature_names, samples.shape[1])
    note = units.note(np.arange(len(samples)))
    columns = None if confounders is None else _checked_confounders(confounders, len(samples))
    return ValidationData(
        samples, classes, codes, units.labels, note, names, preprocessing, is_frame, columns
    )


def _checked_confounders(values: ArrayLike, n: int) -> Floats:
    cure = f"Give a row of numbers for each of the {n} samples, with a 0/1 column for each batch."
    try:
        columns = check_array(values, dtype=np.float64, ensure_2d=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"confounders holds text or gaps. {cure}") from error
    if len(columns) != n:
        raise InputError(f"confounders has {len(columns)} rows. {cure}")
    return np.reshape(columns, (n, -1))


def _are_whole(values: Floats) -> bool:
    return bool(np.all((np.abs(values) < 2**53) & (values == np.round(values))))


def _encoded(values: ArrayLike, name: str, n: int) -> tuple[Labels, Ints]:
    try:
        labels = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} holds lists of unequal lengths. Give one value a row.") from error
    if labels.shape != (n,):
        raise InputError(f"{name} has shape {labels.shape}, but X has {n} rows. Give one a row.")
    # NumPy would turn a NaN among texts into the text "nan".
    if (missing := pd.isna(np.asarray(values, dtype=object))).any():
        raise InputError(f"{name} lacks a value at row {missing.argmax()}. Fill it in or drop it.")
    try:
        distinct, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes text and numbers. Give all as one kind.") from error
    return np.array(distinct.tolist()), codes


def _checked_names(names: Sequence[str] | None, count: int) -> tuple[str, ...]:
    if names is None:
        return tuple(f"x{i}" for i in range(count))
    if isinstance(names, str) or not isinstance(names, Sized) or getattr(names, "ndim", 1) != 1:
        raise InputError(f"feature_names is {names!r}. Give a list with a name for each column.")
    if len(names) != count:
        raise InputError(
            f"There are {len(names)} feature names for {count} columns. Give one each."
        )
    texts = tuple(map(str, names))
    name, times = Counter(texts).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} features are named {name!r}. Give each a name of its own.")
    return texts


def _dense(values: Any) -> Floats:
    return check_array(
        values.toarray() if issparse(values) else values,
        dtype=np.float64,
        ensure_all_finite="allow-nan",
    )
