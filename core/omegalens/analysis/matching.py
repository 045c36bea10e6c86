"""Gathering the features of one data set from the columns of another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from omegalens.arrays import Bools, Floats, Labels
from omegalens.axis import interpolated, matching_positions
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.preprocessing.gap_marks import is_gap
from omegalens.wording import folded, quoted

# Interpolation crosses no step of the offered axis that is wider than either of these.
_COARSEST_STEP = 2.5  # times the wanted axis's median step
_WIDEST_STEP = 1.5  # times the offered axis's usual step

Mark = tuple[Bools, str]
"""Some rows, and why their predictions cannot be relied on."""


@dataclass(frozen=True, eq=False)
class Gathered:
    """`X` (n, F) has the wanted features. Those that are `lacking` are empty.

    `unused` names the other features that were offered, and `note` says if X is interpolated.
    """

    X: Floats
    lacking: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    note: str | None = None


def gather(
    names: Sequence[str], axis: Floats | None, unit: str, owner: str, other: Dataset
) -> Gathered:
    """The features `names` of `owner`, found in `other` by name or by axis value."""
    if unit and other.axis_unit and unit != other.axis_unit:
        raise InputError(
            f"{quoted(other.name)} has its axis in {other.axis_unit}, but {owner} in {unit}. "
            "Export both in the same unit."
        )
    by_name = {name: index for index, name in enumerate(other.feature_names)}
    places = np.array([by_name.get(name, -1) for name in names])
    if places.min() < 0 and axis is not None and other.axis is not None:
        places = np.where(places < 0, matching_positions(axis, other.axis), places)
        if np.mean(places < 0) > 0.5 and _can_interpolate(axis, other.axis):
            note = (
                f"{quoted(other.name)} has another axis than {owner}, so its spectra were "
                "interpolated linearly to that one."
            )
            return Gathered(interpolated(other.X, other.axis, axis), note=note)
    X = other.X[:, places] if other.X.shape[1] else np.empty((len(other.X), len(names)))
    found, marks, unused = places >= 0, [], set(other.feature_names)
    unused -= {other.feature_names[place] for place in places[found]}
    columns = _other_columns(other)
    for index in np.flatnonzero(~found).tolist():
        if names[index] in columns:  # in a few rows, a feature may be empty or look like an id
            X[:, index] = as_numbers(columns[names[index]], names[index], other)
            found[index] = True
    for column, levels in _encoded(names).items():
        is_whole = found[list(levels.values())].all()
        extra = {name for name in unused if name.startswith(f"{column} = ")}
        if (not is_whole or extra) and (labels := _labels(column, other)) is not None:
            X[:, list(levels.values())], unseen = _indicators(labels, list(levels))
            found[list(levels.values())], unused = True, unused - extra - {column}
            marks += [
                (labels == label, f"{quoted(column)} is {quoted(label)}, which training never saw")
                for label in unseen
            ]
    X[:, ~found] = np.nan
    lacking = [names[index] for index in np.flatnonzero(~found).tolist()]
    return Gathered(X, lacking, [name for name in other.feature_names if name in unused], marks)


def _can_interpolate(wanted: Floats, offered: Floats) -> bool:
    """Whether the offered axis covers the wanted one, without holes and not much more coarsely."""
    if min(len(wanted), len(offered)) < 2:
        return False
    rising = np.sort(offered)
    steps, wanted_step = np.diff(rising), np.median(np.diff(np.sort(wanted)))
    around = steps[(np.searchsorted(rising, wanted) - 1).clip(0, len(steps) - 1)]
    widest = min(_WIDEST_STEP * np.quantile(steps, 0.9), _COARSEST_STEP * wanted_step)
    overhang = max(rising[0] - wanted.min(), wanted.max() - rising[-1])
    return bool(overhang < wanted_step and around.max() <= widest)


def _other_columns(other: Dataset) -> dict[str, Labels]:
    columns = dict(other.metadata)
    if other.sample_ids is not None and "sample_id" in other.understood:
        columns[other.understood["sample_id"]] = other.sample_ids
    return columns


def _encoded(names: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each column that names such as "sex = F" may come from, the place of each level."""
    columns: dict[str, dict[str, int]] = {}
    for index, name in enumerate(names):
        for match in re.finditer(" = ", name):
            columns.setdefault(name[: match.start()], {})[name[match.end() :]] = index
    return columns


def _labels(column: str, other: Dataset) -> Labels | None:
    """The column as text, with "" for its gaps. `other` may hold it as it is, or encoded."""
    features = dict(zip(other.feature_names, other.X.T, strict=True))
    if (values := _other_columns(other).get(column, features.get(column))) is not None:
        if values.dtype.kind == "U":
            return values
        return np.array(["" if np.isnan(value) else f"{value:.15g}" for value in values])
    levels = _encoded(other.feature_names).get(column, {})
    indicators = np.nan_to_num(other.X[:, list(levels.values())])
    if not levels or not np.isin(indicators, (0, 1)).all():
        return None
    return np.where(indicators.any(axis=1), np.array(list(levels))[indicators.argmax(axis=1)], "")


def spelt_as(labels: Labels, known: Sequence[str]) -> Labels:
    """The labels, with the known spelling for any that differs from it only in case or spaces."""

    def key(label: str) -> object:
        return folded(label) if np.isnan(number := _number(label)) else number

    spellings = {key(label): label for label in known}
    distinct, places = np.unique(labels, return_inverse=True)
    found = [
        each if each in known else spellings.get(key(each), each) for each in distinct.tolist()
    ]
    return np.array(found, dtype=str)[places]


def _indicators(labels: Labels, levels: list[str]) -> tuple[Floats, list[str]]:
    """(n, levels) zeros and ones, empty where the label is no level; and those labels."""
    spelt = spelt_as(labels, levels)
    is_level = np.isin(spelt, levels)
    unseen = [label for label in np.unique(labels[~is_level]).tolist() if label]
    return np.where(is_level[:, None], spelt[:, None] == np.array(levels), np.nan), unseen


def as_numbers(values: Labels, name: str, other: Dataset) -> Floats:
    """The column `name` of `other`, with NaN for its gaps."""
    if values.dtype.kind != "U":
        return values
    numbers = np.array([_number(cell) for cell in values.tolist()])
    for cell in values[~np.isfinite(numbers)].tolist():
        if not is_gap(cell):
            raise InputError(
                f"{quoted(other.name)}, column {quoted(name)}: {quoted(cell)} is text where a "
                "number belongs. Correct it, or leave the cell empty if the value is missing."
            )
    return numbers


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
