"""Named arrays, as MATLAB and NumPy save them: one matrix, and the vectors that fit it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.formats.choice import Choice, choose, numbered_if_repeated
from omegalens.io.formats.instrument import channel_names
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import axis_unit, is_monotonic, is_regular
from omegalens.io.tables.questions import about_orientation
from omegalens.io.tabular import from_frame
from omegalens.wording import counted, listed, quoted

_AXIS_NAME = re.compile(r"wave|axis|lambda|freq|shift|(\b|_)(wl|wn|nm|ppm)s?(\b|_)", re.IGNORECASE)
_FEWEST_POSITIONS = 20
# A matrix of reference values is this many times narrower than the matrix of features.
_NARROWER = 4


@dataclass(frozen=True, eq=False)
class Variable:
    """An array without axes of length 1 (None if unreadable), and what the file attaches to it."""

    values: np.ndarray | None
    beside: Mapping[str, np.ndarray] = field(default_factory=dict)
    id_name: str | None = None
    axis: np.ndarray | None = None
    axis_name: str = ""
    column_names: np.ndarray | None = None
    notes: tuple[str, ...] = ()


def from_variables(
    file_name: str, file_format: str, variables: Mapping[str, Variable], options: ReadOptions
) -> Dataset:
    """Vectors as long as the rows are metadata; a monotonic one along the columns is the axis."""
    arrays = {
        name: array.astype(str) if array.dtype.kind == "S" else array
        for name, variable in variables.items()
        if (array := variable.values) is not None
        and array.dtype.kind in "biufUS"
        and array.ndim in (1, 2)
        and array.size
    }
    choice = _choose_matrix(file_name, variables, arrays, options.sheet)
    chosen = variables[choice.name]
    matrix = np.atleast_2d(arrays.pop(choice.name)).astype(float, copy=False)
    notes = list(chosen.notes)
    vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
    turned = _in_columns(matrix, vectors, options)
    is_bare = not vectors and chosen.axis is None and not chosen.beside
    if is_bare and options.orientation is None and not _starts_with_axis(matrix):
        turned = _starts_with_axis(matrix.T)
        if turned and matrix.shape[1] > 2:
            reason = "The first column runs evenly, as the axis of spectra would."
            choice = replace(choice, questions=(about_orientation(reason, "columns", "rows"),))
    if turned:
        matrix, chosen = matrix.T, Variable(matrix)
        notes.append("Each column of the matrix is taken for a sample.")
    if is_bare and _starts_with_axis(matrix):
        matrix, chosen = matrix[1:], Variable(matrix, axis=matrix[0])
        notes.append(f"The first {'column' if turned else 'row'} is taken for the axis.")
    height, width = matrix.shape

    used = {choice.name}
    if chosen.axis is None and (name := _axis_among(vectors, height, width, options)):
        chosen = replace(chosen, axis=vectors[name], axis_name=name)
        used.add(name)
        notes.append(f"{quoted(name)} is taken for the axis.")
    texts = [name for name, v in vectors.items() if v.dtype.kind == "U" and len(v) == width]
    if chosen.axis is None and chosen.column_names is None and len(texts) == 1 and width != height:
        chosen = replace(chosen, column_names=vectors[texts[0]])
        used.add(texts[0])
    beside = dict(chosen.beside)
    for name, array in arrays.items():
        narrow = array.ndim == 1 or array.shape[1] * _NARROWER <= width
        if name not in used and len(array) == height and narrow:
            beside |= _columns(name, array, variables[name].column_names)
            used.add(name)
    if unused := [name for name in variables if name not in used]:
        notes.append(f"Left out the variables {listed(unused)}.")

    dataset = _assemble(file_name, matrix, replace(chosen, beside=beside), options)
    understood = {**dataset.understood, "orientation": "columns" if turned else "rows"}
    dataset = replace(dataset, understood=understood)
    if len(choice.offered) > 1:
        notes.insert(0, f"Read the matrix {quoted(choice.name)}.")
    return replace(choice, notes=tuple(notes)).recorded(dataset, file_format)


def _choose_matrix(
    file_name: str,
    variables: Mapping[str, Variable],
    arrays: Mapping[str, np.ndarray],
    wanted: str | None,
) -> Choice:
    numeric = {name: array for name, array in arrays.items() if array.dtype.kind != "U"}
    widths = {name: array.shape[1] for name, array in numeric.items() if array.ndim == 2}
    if widths:
        likely = [name for name in widths if widths[name] * _NARROWER > max(widths.values())]
        if {name.upper() for name in likely} == {"X", "Y"}:
            likely = [name for name in likely if name.upper() == "X"]
        return choose(file_name, "matrix", list(widths), likely, wanted)
    if numeric:
        likely = [name for name in numeric if not _AXIS_NAME.search(name)]
        return choose(file_name, "vector", list(numeric), likely, wanted)
    held = [
        name if v.values is None else f"{name} {v.values.dtype} {v.values.shape}".strip()
        for name, v in variables.items()
    ]
    raise InputError(
        f"{file_name} holds no matrix of real numbers, but {listed(held) or 'nothing'}. Save a "
        "matrix with a row for each sample (from a MATLAB table, with table2array or writetable)."
    )


def _in_columns(
    matrix: np.ndarray, vectors: Mapping[str, np.ndarray], options: ReadOptions
) -> bool:
    """True if the target runs along the columns only, or an axis so named along the rows only."""
    height, width = matrix.shape
    if options.orientation is not None or height == width:
        return options.orientation == "columns"
    if options.target is not None and options.target in vectors:
        return len(vectors[options.target]) == width
    lengths = {len(v) for name, v in vectors.items() if _AXIS_NAME.search(name) and _is_axis(v)}
    return height in lengths and width not in lengths


def _starts_with_axis(matrix: np.ndarray) -> bool:
    is_even = [is_monotonic(row) and is_regular(row) for row in matrix[:2]]
    return matrix.shape[1] >= _FEWEST_POSITIONS and is_even == [True, False]


def _is_axis(vector: np.ndarray) -> bool:
    return vector.dtype.kind in "iuf" and is_monotonic(vector)


def _axis_among(
    vectors: Mapping[str, np.ndarray], height: int, width: int, options: ReadOptions
) -> str | None:
    taken = (options.target, options.group, options.sample_id, *options.ignore)
    fitting = [n for n, v in vectors.items() if len(v) == width and _is_axis(v) and n not in taken]
    named = [name for name in fitting if _AXIS_NAME.search(name)]
    candidates = named if named or height == width else fitting
    return candidates[0] if candidates else None


def _columns(name: str, array: np.ndarray, labels: np.ndarray | None) -> dict[str, np.ndarray]:
    if array.ndim == 1:
        return {name: array}
    if labels is None or len(set(labels)) < len(labels):
        labels = np.arange(1, array.shape[1] + 1)
    return {f"{name} {label}": column for label, column in zip(labels, array.T, strict=True)}


def _assemble(
    file_name: str, matrix: np.ndarray, chosen: Variable, options: ReadOptions
) -> Dataset:
    """The vectors join the table as metadata, so that none becomes a feature unasked."""
    axis = chosen.axis.astype(float) if chosen.axis is not None and _is_axis(chosen.axis) else None
    if axis is not None:
        names = channel_names(axis)
    elif chosen.column_names is not None:
        names = numbered_if_repeated(map(str, chosen.column_names))
    else:
        names = [f"column {number}" for number in range(1, matrix.shape[1] + 1)]
    filled = ~np.isnan(matrix).all(axis=1)
    empty = int(np.sum(~filled))
    notes = [f"Left out {counted(empty, 'empty row')}."] if empty else []
    beside = {
        name: (values if values.dtype.kind == "U" else values.astype(float))[filled]
        for name, values in chosen.beside.items()
        if name not in names
    }
    frame = pd.DataFrame(matrix[filled] if empty else matrix, columns=names, copy=False)
    unit = axis_unit(chosen.axis_name) if options.axis_unit is None else options.axis_unit
    is_free = chosen.id_name not in (options.target, options.group)
    options = replace(
        options,
        orientation="rows",
        sample_id=options.sample_id or (chosen.id_name if is_free else None),
        ignore=tuple(name for name in options.ignore if name != chosen.axis_name),
        axis_unit=unit,
    )
    table = pd.concat([frame, pd.DataFrame(beside)], axis=1)
    dataset = from_frame(file_name, table, options.leaving_out(beside))
    if axis is not None and dataset.axis is not None and len(dataset.axis) == len(axis):
        dataset = replace(dataset, axis=axis)  # The names are rounded.
    return replace(dataset, notes=(*dataset.notes, *notes))
