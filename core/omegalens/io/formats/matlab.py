"""MATLAB files, v5 to v7.3, with the dataset objects of PLS_Toolbox."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from omegalens.dataset import Dataset
from omegalens.io.file import File
from omegalens.io.formats.native import parse_in_subprocess
from omegalens.io.formats.variables import Variable, from_variables
from omegalens.io.limits import CELLS
from omegalens.io.options import ReadOptions
from omegalens.wording import counted

_ROWS, _COLUMNS = 0, 1


def read_matlab(file: File, options: ReadOptions) -> Dataset:
    """The fields of a structure are variables named as in "calibration.X"."""
    found = parse_in_subprocess("variables", file, ".mat")
    return from_variables(file.name, "MATLAB", dict(_flattened(file.name, "", found)), options)


def _flattened(file_name: str, prefix: str, fields: dict) -> Iterator[tuple[str, Variable]]:
    for name in sorted(fields, key=str):
        value, place = fields[name], f"{prefix}{name}"
        if isinstance(value, dict) and {"data", "label", "axisscale"} <= value.keys():
            yield place, _dataset_object(value)
        elif isinstance(value, dict):
            yield from _flattened(file_name, f"{place}.", value)
        elif hasattr(value, "toarray"):
            CELLS.check(math.prod(value.shape), file_name)
            yield place, Variable(np.squeeze(value.toarray()))
        else:
            yield place, Variable(_array(value))


def _array(value: Any) -> np.ndarray | None:
    """Arrays, and cells of texts, numbers or equally long vectors; None for all else."""
    if isinstance(value, list):
        gap = "" if any(isinstance(item, str) for item in value) else math.nan
        value = [gap if _is_empty(item) else item for item in value]
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.dtype.kind == "U":
        return np.char.strip(array)  # MATLAB pads the rows of a character matrix.
    return array if array.dtype.kind in "biuf" else None


def _is_empty(item: Any) -> bool:
    return isinstance(item, np.ndarray | list) and len(np.atleast_1d(item)) == 0


def _dataset_object(fields: dict) -> Variable:
    data = _array(fields["data"])
    if data is None or data.ndim not in (1, 2):
        return Variable(data)
    height, width = data.reshape(len(data), -1).shape
    beside: dict[str, np.ndarray] = {}
    id_name = None
    for field in ("label", "class", "axisscale"):
        for number, (name, values) in enumerate(_sets(fields, field, _ROWS, height), 1):
            name = name if name and name not in beside else f"{field} {number}"
            beside[name] = _class_names(fields, number - 1, values) if field == "class" else values
            if (field, number) == ("label", 1) and len(set(values)) == height:
                id_name = name
    axis_name, axis = next(_sets(fields, "axisscale", _COLUMNS, width), ("", None))
    _, names = next(_sets(fields, "label", _COLUMNS, width), ("", None))
    notes = [
        f"The dataset object marks {counted(size - len(included), noun)} as excluded. All are read."
        for mode, size, noun in ((_ROWS, height, "row"), (_COLUMNS, width, "column"))
        for _, included in _sets(fields, "include", mode, None)
        if 0 < len(included) < size
    ]
    return Variable(data, beside, id_name, axis, axis_name, names, tuple(notes))


def _sets(
    fields: dict, field: str, mode: int, length: int | None
) -> Iterator[tuple[str, np.ndarray]]:
    """Names and values from a cell array of shape (2 modes, value and name, sets)."""
    cell = fields.get(field)
    if not isinstance(cell, list):
        return
    if len(cell) % 4 == 0:  # From v7.3 files it arrives flat, in MATLAB's order.
        values, names = cell[mode::4], cell[mode + 2 :: 4]
    elif isinstance(cell[mode], list) and len(cell[mode]) == 2:
        values, names = cell[mode]
        if not isinstance(names, list):
            values, names = [values], [names]
    else:
        return
    for value, name in zip(values, names, strict=True):
        array = _array(value)
        if array is not None and array.ndim == 1 and length in (None, len(array)):
            yield (name.strip() if isinstance(name, str) else ""), array


def _class_names(fields: dict, index: int, numbers: np.ndarray) -> np.ndarray:
    """The names of the classes, if the object's only lookup table has one for every number."""
    lookup = fields.get("classlookup")
    table = lookup[_ROWS] if isinstance(lookup, list) and lookup and index == 0 else None
    try:
        names = {float(number): name for number, name in table or () if isinstance(name, str)}
        return np.array([names[number] for number in numbers.tolist()])
    except (KeyError, TypeError, ValueError):
        return numbers
