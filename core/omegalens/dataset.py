"""Samples with their names, axis and target: what readers and generators return."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError

_MOST_NUMBERED_CLASSES = 30
_FEWEST_CHANNELS = 20
_NEIGHBOUR_CORRELATION = 0.8
_NO_ID = ("na", "n/a", "#n/a", "nan", "none", "null", "-", "?")
_ROLES = (("y", "target_name", "target"), ("groups", "group_name", "group"), ("sample_ids", "", ""))


@dataclass(frozen=True)
class Question:
    """A doubtful guess. Each of `answers` names a value of `option`, a keyword of `read`.

    The first answer is the one that was taken. "" stands for no group, or no further feature.
    """

    text: str
    option: str
    answers: Mapping[str, str]

    def settling(self, answer: str) -> tuple[str, str]:
        """The keyword and value that give this answer, so that the question is not asked again."""
        if self.option == "features" and not answer:
            return "ignore", max(self.answers.values())
        return self.option, answer


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of samples. `read` gives one, and so does `Dataset(X, y=y)` from arrays.

    Attributes
    ----------
    X : (n, F) floats, with NaN for missing values.
    feature_names : F distinct names; by default a DataFrame's columns, the axis, or x1, x2, ….
    y : (n,) target, or None. Floats (NaN for missing) or text ("" for missing).
    axis : (F,) positions in the file's direction; None unless the features lie on a numeric axis.
    sample_ids, groups : (n,) text, or None. Samples of one group are never split across folds.
        A row whose group is "" belongs to none.
    notes : all that the reader assumed or left out, in plain sentences.
    metadata : the other columns by name, each (n,) and typed like `y`.
    understood : how the file was read, by the keyword of `read` that overrides it, and "format".
    sheets : the sheets, matrices or blocks that the file offers, if there are several.
    questions : the guesses that the file leaves in doubt.
    """

    X: Floats
    feature_names: tuple[str, ...] = ()
    y: Labels | None = None
    axis: Floats | None = None
    sample_ids: Labels | None = None
    groups: Labels | None = None
    notes: tuple[str, ...] = ()
    metadata: Mapping[str, Labels] = field(default_factory=dict)
    name: str = "data"
    target_name: str | None = None
    group_name: str | None = None
    axis_unit: str = ""
    value_unit: str = ""
    understood: Mapping[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()

    def __post_init__(self) -> None:
        X = _numbers(self.X, "X", 2)
        rows, features = X.shape
        axis = None if self.axis is None else _numbers(self.axis, "axis", 1)
        if axis is not None and (len(axis) != features or not np.isfinite(axis).all()):
            raise InputError(f"X has {features} columns. Give axis a finite position for each.")
        names = self.feature_names if len(self.feature_names) else getattr(self.X, "columns", None)
        if names is None:
            numbered = (f"x{k + 1}" for k in range(features))
            names = tuple(numbered if axis is None else (f"{at:.15g}" for at in axis))
        if len(names) != features:
            raise InputError(
                f"X has {features} columns, but there are {len(names)} feature_names. Give one "
                "for each, and a target as y=."
            )
        found: dict[str, object] = {"X": X, "axis": axis, "feature_names": tuple(map(str, names))}
        for column, title, word in _ROLES:
            if (given := getattr(self, column)) is not None:
                found[column] = _column(given, column, rows)
                if title and getattr(self, title) is None:
                    found[title] = str(getattr(given, "name", None) or word)
        for attribute, value in found.items():
            object.__setattr__(self, attribute, value)

    def __repr__(self) -> str:
        target = f", target {self.target_name!r}" if self.y is not None else ""
        size = f"{len(self.X)} samples × {self.X.shape[1]} features"
        doubts = ", with open .questions" if self.questions else ""
        return f"<Dataset {self.name!r}: {size}{target}{doubts}>"

    def has_column(self, name: str | None) -> bool:
        """Whether `column` finds it."""
        return name in self._named_columns or name in self.feature_names

    def column(self, name: str) -> Labels:
        """The metadata, group, sample names or feature of this name."""
        if name in self._named_columns:
            return self._named_columns[name]
        return self.X[:, self.feature_names.index(name)].copy()

    def ids_in(self, name: str) -> Labels:
        """A column as groups: text, with "" for a gap."""
        ids = _column(self.column(name), name="groups", rows=len(self.X))
        return np.where(np.isin(np.char.lower(ids), _NO_ID), "", ids)

    @property
    def _named_columns(self) -> dict[str, Labels]:
        roles = (self.understood.get("sample_id"), self.sample_ids), (self.group_name, self.groups)
        return {name: v for name, v in roles if name and v is not None} | dict(self.metadata)

    @property
    def stated_group(self) -> str | None:
        """The group's name unless the reader guessed it: other files need not have that column."""
        return None if any(each.option == "group" for each in self.questions) else self.group_name

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of everything that a result can depend on or show."""
        metadata = {name: np.asarray(cells).tolist() for name, cells in self.metadata.items()}
        labels = (self.content_digest, self.name, self.value_unit, self.group_name, metadata)
        return hashlib.sha256(repr(labels).encode()).hexdigest()

    @cached_property
    def content_digest(self) -> str:
        """SHA-256 that stays the same when the data set is renamed. Saved files hold it."""
        digest = hashlib.sha256(np.ascontiguousarray(self.X).data)
        described = (self.X.shape, self.feature_names, self.target_name, self.axis_unit)
        digest.update(repr(described).encode())
        for column in (self.y, self.axis, self.sample_ids, self.groups):
            digest.update(repr(None if column is None else column.tolist()).encode())
        return digest.hexdigest()

    @cached_property
    def target_looks_like_classes(self) -> bool:
        """True for text, and for a few whole numbers that each recur."""
        if self.y is None:
            return False
        if self.y.dtype.kind not in "fiu":
            return True
        known = self.y[np.isfinite(self.y)]
        distinct = len(np.unique(known))
        few = distinct <= 2 or distinct <= min(_MOST_NUMBERED_CLASSES, len(known) / 5)
        return few and bool(np.all(known == np.round(known)))

    @cached_property
    def looks_like_spectra(self) -> bool:
        """True with an axis, and for many numbered channels that vary with their neighbours."""
        if self.axis is not None:
            return True
        stems = {re.sub(r"\d+$", "", name) for name in self.feature_names}
        if len(self.feature_names) < _FEWEST_CHANNELS or len(stems) > 1:
            return False
        rows = np.nan_to_num(self.X[:200])
        rows = rows - rows.mean(axis=0)
        return bool(np.sum(rows[:, 1:] * rows[:, :-1]) > _NEIGHBOUR_CORRELATION * np.sum(rows**2))


def _numbers(values: object, name: str, dimensions: int) -> Floats:
    try:
        if np.iscomplexobj(values):  # type: ignore[arg-type]
            raise TypeError("complex values")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must hold real numbers alone ({error}). omegalens.read sorts out a table."
        ) from error
    if array.ndim != dimensions:
        wanted = "a row for each sample" if dimensions == 2 else "one list"
        raise InputError(f"{name} has shape {array.shape}. Give it as {wanted}.")
    return array


def _column(values: object, name: str, rows: int) -> Labels:
    """As text with "" for a gap; a target of numbers as floats."""
    cells = np.asarray(values)
    if cells.shape != (rows,):
        raise InputError(f"{name} has shape {cells.shape}, but X has {rows} rows. Give one a row.")
    if cells.dtype.kind == "U":
        return cells
    column = pd.Series(np.where(pd.isna(cells), np.nan, cells) if cells.dtype == object else cells)
    column = column.infer_objects()
    if column.dtype.kind in "fiu" and name == "y":
        return column.to_numpy(np.float64)
    spelled = column.map("{:.15g}".format if column.dtype.kind == "f" else str)
    return np.array(spelled.where(column.notna(), "").tolist(), dtype=str)


def positions(data: Dataset) -> Floats:
    return np.arange(1.0, len(data.feature_names) + 1) if data.axis is None else data.axis
