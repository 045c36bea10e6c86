"""A mapping that was fitted elsewhere, read from a table of coefficients."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from omegalens.axis import matching_positions
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.tables.axis import is_regular
from omegalens.io.tables.cells import (
    decimal_marks,
    is_finite_number,
    is_number,
    is_text,
    last_digit,
    parse,
)
from omegalens.io.tables.decoding import decode
from omegalens.io.tables.layout import check_widths
from omegalens.io.tables.splitting import find_separator, split
from omegalens.mapping import LinearMap
from omegalens.wording import counted, listed, quoted

_INTERCEPT = re.compile(r"[(_]?(intercept|const|constant|offset|bias)[)_]?", re.I)
_FEWEST_ON_AXIS = 5


@dataclass(frozen=True)
class _Entry:
    """The cells for one feature, whether the file has them in a row or in a column."""

    cells: Sequence[str]
    place: str


def read_coefficients(file: File, data: Dataset, intercept: str = "named") -> LinearMap:
    """The mapping in `file`, with `omega` (F, u) in the order of `data`'s features.

    The file holds one row of numbers, one column, or a column for each output, with or without a
    header. If feature names or axis values lead, they decide the order. An entry called
    "intercept" gives the offset, which is otherwise zero, unless `intercept` says that the "first"
    or "last" entry is one.
    """
    entries = _entries(file.name, _read_rows(file, data), data)
    has_header = _is_header(entries[0].cells, data)
    row_names = has_header and not entries[0].cells[0]
    entries = entries[1:] if has_header else entries
    intercepts = [entry for entry in entries if _is_intercept(entry, data)]
    entries = [entry for entry in entries if not _is_intercept(entry, data)]
    named = bool(intercepts)
    if intercept != "named" and not named and len(entries) == len(data.feature_names) + 1:
        intercepts = [entries.pop(0 if intercept == "first" else -1)]
    if len(intercepts) > 1:
        raise InputError(f"{file.name} has {len(intercepts)} intercepts. Keep one.")
    if len(entries) != len(data.feature_names):
        raise InputError(
            f"{file.name} has {counted(len(entries), 'coefficient')} for each output, but the data "
            f"has {counted(len(data.feature_names), 'feature')}. Give one row a feature, and "
            'if one row is an intercept, say which, or call it "intercept" in a column of names.'
        )

    first, order = _read_keys(file.name, entries, data, row_names or named)
    omega = np.empty((len(entries), len(entries[0].cells) - first))
    omega[order] = [_numbers(entry, first) for entry in entries]
    offset = np.array(_numbers(intercepts[0], first)) if intercepts else np.zeros(omega.shape[1])
    return LinearMap(omega, offset)


def read_for_kept_or_all(
    file: File, kept: Dataset, whole: Dataset, intercept: str = "named"
) -> LinearMap:
    """Coefficients for the channels that a cut has `kept`, or for all, as an export has them."""
    try:
        return read_coefficients(file, kept, intercept)
    except InputError as error:
        with suppress(InputError):
            return read_coefficients(file, whole, intercept)
        raise error


def _read_rows(file: File, data: Dataset) -> dict[int, list[str]]:
    """The cells of each line, with every number spelt plainly."""
    content, _ = decode(file, None)
    lone_row = b"\n" not in content.strip()
    separator = find_separator(content, None, one_column_likely=not lone_row)
    grid = split(file.name, content, separator)
    check_widths(grid, grid, 0)
    used = np.flatnonzero(grid.filled.any(axis=0))
    rows = [grid.texts(row) for row in grid.index[:, used]]
    cells = [cell for row in rows for cell in row if cell not in data.feature_names]
    # Coefficients do not come with thousands marks, unless a decimal point proves them.
    commas = any("," in cell and is_number(cell) for cell in cells)
    decimal = "," if commas and "." not in decimal_marks(cells) else "."

    def plain(cell: str) -> str:
        number = None if cell.isdigit() or cell in data.feature_names else parse(cell, decimal)
        return cell if number is None or (is_finite_number(cell) and not commas) else repr(number)

    return {int(n): list(map(plain, row)) for n, row in zip(grid.lines, rows, strict=True)}


def _entries(name: str, lines: dict[int, list[str]], data: Dataset) -> list[_Entry]:
    rows = list(lines.values())
    columns = list(zip(*rows, strict=True))
    across, down = _count_features(rows[0], data), _count_features(columns[0], data)
    one_row = len(rows) == 1 or (len(rows) == 2 < len(columns) and _is_header(rows[0], data))
    # pandas numbers the columns above one row. On a numbered axis, such a header may reorder it.
    is_wide = len(rows) == 2 < min(len(columns), len(data.feature_names))
    if is_wide and across < len(columns) and _counts_up(rows[0]):
        columns, one_row, across, down = [(cell,) for cell in rows[1]], True, 0, 0
    if across > max(down, len(columns) / 2) or (one_row and not down):
        return [_Entry(cells, f"{name}, column {i + 1}") for i, cells in enumerate(columns)]
    return [_Entry(row, f"{name}, line {n}") for n, row in lines.items()]


def _find_features(keys: Sequence[str], data: Dataset) -> list[int | None]:
    """The index of each key's feature, or None. Axis values may be rounded."""
    known = {name: index for index, name in enumerate(data.feature_names)}
    others = [key for key in keys if key not in known and is_finite_number(key)]
    if data.axis is not None and others:
        at = np.array(others, dtype=float)
        places = matching_positions(at, data.axis, 0.51 * np.array(list(map(last_digit, at))))
        known |= {key: int(place) for key, place in zip(others, places, strict=True) if place >= 0}
    return list(map(known.get, keys))


def _count_features(keys: Sequence[str], data: Dataset) -> int:
    return len(set(_find_features(keys, data)) - {None})


def _is_header(cells: Sequence[str], data: Dataset) -> bool:
    first, *rest = cells
    if not rest:
        return is_text(first)
    if first in data.feature_names or _INTERCEPT.fullmatch(first):
        return False
    numbered_outputs = is_text(first) and _counts_up(rest)
    return not first or numbered_outputs or all(map(is_text, rest))


def _is_intercept(entry: _Entry, data: Dataset) -> bool:
    names = [cell for cell in entry.cells[:-1][:2] if cell not in data.feature_names]
    return any(map(_INTERCEPT.fullmatch, names))


def _counts_up(cells: Sequence[str]) -> bool:
    return list(cells) in ([str(start + k) for k in range(len(cells))] for start in (0, 1))


def _read_keys(
    name: str, entries: Sequence[_Entry], data: Dataset, first_is_key: bool
) -> tuple[int, list[int]]:
    """How many leading columns are keys rather than coefficients, and each entry's feature."""
    order = list(range(len(entries)))
    leading = list(zip(*(entry.cells[:-1] for entry in entries), strict=True))
    for index, keys in enumerate(leading):
        found = _find_features(keys, data)
        matched = [feature for feature in found if feature is not None]
        is_key = first_is_key and index == 0
        if len(set(matched)) == len(keys):
            order = matched
        elif _counts_up(keys) and (is_key or len(keys) > 2):
            continue
        elif is_key or 2 * sum(map(is_text, keys)) > len(keys) or _is_axis(keys, matched):
            raise _mismatch(name, keys, found, data)
        else:
            return index, order
    return len(leading), order


def _is_axis(keys: Sequence[str], matched: Sequence[int]) -> bool:
    """True for positions, even on another axis than the data's: they are no coefficients."""
    at = np.array([key if is_finite_number(key) else "nan" for key in keys], dtype=float)
    is_even = len(at) >= _FEWEST_ON_AXIS and at.min() >= 1 and is_regular(at)
    return is_even or 2 * len(set(matched)) > len(keys)


def _mismatch(
    name: str, keys: Sequence[str], found: Sequence[int | None], data: Dataset
) -> InputError:
    unknown = [key for key, feature in zip(keys, found, strict=True) if feature is None]
    times = Counter(found)
    absent = [feature for index, feature in enumerate(data.feature_names) if index not in times]
    repeated = [key for key, feature in zip(keys, found, strict=True) if times[feature] > 1]
    fault = f"{listed(unknown)}, which the data lacks" if unknown else listed(repeated)
    return InputError(
        f"{name} has coefficients for {fault}, but none for {listed(absent)}. Name each feature "
        "of the data once, or remove the names to match by order."
    )


def _numbers(entry: _Entry, first: int) -> list[float]:
    for cell in entry.cells[first:]:
        if not is_finite_number(cell):
            raise InputError(
                f"{entry.place}: {quoted(cell)} is not a finite number. "
                "Give every coefficient as a number, all with the same decimal mark."
            )
    return [float(cell) for cell in entry.cells[first:]]
