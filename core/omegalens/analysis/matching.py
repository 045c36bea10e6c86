"""Finding the features of one data set among those of another."""

import re
from collections.abc import Sequence

import numpy as np

from omegalens.arrays import Floats, Ints, Labels
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.preprocessing.gap_marks import is_gap
from omegalens.wording import quoted

_SHARE_OF_STEP = 0.1


def find_columns(
    names: Sequence[str], axis: Floats | None, unit: str, owner: str, other: Dataset
) -> Ints:
    """The column of `other` for each feature of `owner`, by name or axis value, or −1."""
    if unit and other.axis_unit and unit != other.axis_unit:
        raise InputError(
            f"{quoted(other.name)} has its axis in {other.axis_unit}, but {owner} in {unit}. "
            "Export both in the same unit."
        )
    by_name = {name: index for index, name in enumerate(other.feature_names)}
    columns = np.array([by_name.get(name, -1) for name in names])
    if columns.min() < 0 and axis is not None and other.axis is not None:
        return np.where(columns < 0, _on_axis(axis, other.axis), columns)
    return columns


def set_aside(names: Sequence[str], other: Dataset) -> dict[str, Floats]:
    """Those of the features `names` that `other` holds, but not as features.

    In a few rows a column may be empty or look like an id, and an encoded level need not occur.
    """
    columns = dict(other.metadata)
    if other.sample_ids is not None and "sample_id" in other.understood:
        columns[other.understood["sample_id"]] = other.sample_ids
    features = dict(zip(other.feature_names, other.X.T, strict=True))
    found = {}
    for name in names:
        if name in columns:
            found[name] = as_numbers(columns[name], name, other)
        for match in re.finditer(" = ", name):
            column, level = name[: match.start()], name[match.end() :]
            sibling = next((v for n, v in features.items() if n.startswith(f"{column} = ")), None)
            if (values := columns.get(column, features.get(column))) is not None:
                found[name] = _is_level(values, level)
            elif sibling is not None and np.isin(sibling[~np.isnan(sibling)], (0, 1)).all():
                found[name] = 0 * sibling
    return found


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


def _is_level(values: Labels, level: str) -> Floats:
    if values.dtype.kind == "U":
        return np.where(values == "", np.nan, values == level)
    return np.where(np.isnan(values), np.nan, values == _number(level))


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _on_axis(wanted: Floats, offered: Floats) -> Ints:
    """For each wanted position the offered one that differs by rounding alone, or −1."""
    order = np.argsort(offered)
    rising = offered[order]
    nearest = order[np.searchsorted((rising[1:] + rising[:-1]) / 2, wanted)]
    step = np.diff(np.sort(wanted)).min() if len(wanted) > 1 else 0.0
    return np.where(np.abs(offered[nearest] - wanted) <= _SHARE_OF_STEP * step, nearest, -1)
