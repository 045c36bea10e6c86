"""Whether a column of a grid is the axis of spectra, and not ids, times or sorted values."""

import re
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats
from omegalens.io.names import names_a_feature, names_a_label, names_a_time, names_an_id
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import (
    LOWEST_POSITION,
    axis_unit,
    counts_up,
    is_regular,
    is_smooth,
    names_an_axis,
    passes_once,
    positions,
    runs_one_way,
    without_ties,
)
from omegalens.io.tables.cells import decimal_marks, is_number, is_text
from omegalens.io.tables.grid import Grid, Positions
from omegalens.io.tables.header import is_setting
from omegalens.io.tables.numbers import Notation
from omegalens.io.tables.references import names_one_measurement

_FEWEST_EVEN_POINTS, _FEWEST_UNNAMED_POINTS = 8, 20
_FEWEST_ROUGH_POINTS = 100
_MOST_CLASSES = 5
_MOST_DRIFT = 0.1
_ROWS_TO_SURVEY, _TITLE_ROWS = 400, 5


@dataclass(frozen=True, eq=False)
class NumberRun:
    """Numbers in one column, from row `start` up to row `end`."""

    column: int
    start: int
    end: int
    values: Floats


@dataclass(frozen=True)
class Guess:
    in_columns: bool
    is_sure: bool = True


def find_axis(
    grid: Grid, notation: Notation, options: ReadOptions
) -> tuple[NumberRun | None, Guess]:
    """The run that is an axis, or else one that might be."""
    used = np.flatnonzero(grid.filled[_rows_inside_table(grid)].any(axis=0)).tolist()
    for column in dict.fromkeys(used[:3] + used[-1:]):
        run = _longest_run(grid, column, notation, options.header)
        if run is not None and (guess := _judge(grid, run, notation, options)) != Guess(False):
            return run, guess
    if options.orientation == "columns":
        run = _longest_run(grid, int(grid.filled[-1].argmax()), notation, options.header)
        if run and 2 * len(run.values) > len(grid.index) and passes_once(run.values):
            long = len(run.values) >= _FEWEST_UNNAMED_POINTS
            if long or (runs_one_way(run.values) if run.start else is_regular(run.values)):
                return run, Guess(True)
    return None, Guess(False)


def _rows_inside_table(grid: Grid) -> Positions:
    """Three rows of which one at least lies within the table, below its header."""
    counts = grid.filled.sum(axis=1)
    full = np.flatnonzero(2 * counts > np.quantile(counts, 0.9))
    return full[[len(full) // 2, len(full) * 3 // 4, -1]]


def _longest_run(
    grid: Grid, column: int, notation: Notation, header: int | None
) -> NumberRun | None:
    if any(map(names_a_feature, grid.texts(grid.index[:_TITLE_ROWS, column]))):
        return None
    cells = grid.cells.take(grid.index[:, column])
    probes = grid.texts(grid.index[_rows_inside_table(grid), column])
    middle = next((cell for cell in probes if re.search(r"\d", cell)), "")
    if is_number(middle):
        # Doubts about the decimal mark are raised later, when the positions are read.
        marks = decimal_marks([middle]) or {notation.decimal}
        values = replace(notation, decimal=marks.pop(), given=True).numbers(cells)
    elif axis_unit(middle):
        values = positions(cells.to_pylist(), notation)[0]
    else:
        return None
    usable = np.isfinite(values) & (grid.lines > (header or 0))
    edges = np.flatnonzero(np.diff(usable, prepend=False, append=False)).reshape(-1, 2)
    if not len(edges):
        return None
    start, end = map(int, edges[np.argmax(edges[:, 1] - edges[:, 0])])
    # A lone number, such as the count of points, is no row of the table.
    while (
        start < end - 1
        and grid.filled[start].sum() == 1 < grid.filled[start + 1].sum()
        and not is_regular(values[start : start + 3])
    ):
        start += 1
    return NumberRun(column, start, end, values[start:end])


def head_rows(grid: Grid, run: NumberRun) -> list[int]:
    """The rows right above the run that say something about its columns."""
    used = grid.filled[run.start]
    rows: list[int] = []
    for row in reversed(range(run.start)):
        named, is_wide = grid.filled[row, used].sum(), used.sum() > 2
        is_short = 2 * named < used.sum() - 1 or (
            named < 2 and (is_wide or grid.filled[row, run.column])
        )
        is_title = not grid.filled[row, 2:].any() if is_wide else len(rows) > 1
        is_apart = rows and (is_title or grid.lines[rows[0]] - grid.lines[row] > 1)
        if is_short or is_apart or is_setting(grid, row):
            break
        rows.insert(0, row)
    return rows


def _judge(grid: Grid, run: NumberRun, notation: Notation, options: ReadOptions) -> Guess:
    used = np.flatnonzero(grid.filled[run.start : run.end].any(axis=0))
    is_last = run.column == used[-1]
    others = used[:-1] if is_last else used[used > run.column]
    others = others[:: 1 + len(others) // 20]
    if not len(others) or grid.filled[run.start].sum() < 2 or not passes_once(run.values):
        return Guess(False)
    distinct = without_ties(run.values)
    if len(used) > 2 and 2 * len(distinct) <= len(run.values):
        return Guess(False)
    heads = [grid.row(row) for row in head_rows(grid, run)]
    corners = [cells[run.column] for cells in heads]
    forced = options.orientation == "columns"
    wanted = {options.target, options.group, options.sample_id, *options.features} - {None}
    if not forced and any(wanted & set(cells) - {cells[run.column]} for cells in heads):
        return Guess(False)
    # A table may well be sorted by its last column, which is often its target.
    if is_last and (wanted.intersection(corners) or not is_regular(distinct)):
        return Guess(False)
    middle = max(run.start, (run.start + run.end - _ROWS_TO_SURVEY) // 2)
    block = grid.index[middle : min(run.end, middle + _ROWS_TO_SURVEY)]
    if any(map(is_text, grid.texts(block[:3, used[used < run.column]]))):
        return Guess(False)
    # Spectra may have a column with one constant remark, but none with labels or names.
    worded = [column for column in others if any(map(is_text, grid.texts(block[:3, column])))]
    others = np.setdiff1d(others, worded)
    if len(set(grid.texts(block[:, worded])) - {""}) > 1 or not len(others):
        return Guess(False)
    # An axis along the header shows that the samples lie in rows.
    across = positions(heads[-1], notation)[0] if heads else np.empty(0)
    across = across[np.isfinite(across)]
    is_position = len(across) >= _FEWEST_EVEN_POINTS or bool(np.all(across >= LOWEST_POSITION))
    axis_above = is_position and is_regular(across) and not counts_up(across)
    if not is_number(grid.row(run.start)[run.column]) or any(map(names_an_axis, corners)):
        return Guess(forced or not axis_above or len(run.values) > len(across), not is_last)
    if run.column not in (used[0], used[-1]) or len(distinct) < _FEWEST_EVEN_POINTS or axis_above:
        return Guess(False)
    titles = [heads[-1][column] for column in others] if heads else []
    if len(used) == 2 and any(names_a_label(title) and len(title) > 1 for title in titles):
        return Guess(False)
    if names_one_measurement(titles):
        return Guess(True)
    lenient = replace(notation, given=True)
    spectra = np.array([lenient.numbers(grid.cells.take(block[:, column])) for column in others])
    corner = corners[-1] if corners else None
    # The values of a sorted table may follow a trend, but have no peaks beside it.
    has_peaks = len(run.values) >= _FEWEST_UNNAMED_POINTS and is_smooth(spectra, beside_trend=True)
    if is_last:
        return Guess(has_peaks and corner == "", not has_peaks)
    if counts_up(run.values) or names_an_id(corner or "") or names_a_time(corner or ""):
        return Guess(has_peaks and len(spectra) == 1 and not heads, not has_peaks)
    return _judge_numbers(run.values, spectra, corner, has_peaks)


def _judge_numbers(axis: Floats, spectra: Floats, title: str | None, has_peaks: bool) -> Guess:
    """Judge a sorted first column by a sample of the others. Without a header, it has no title."""
    is_bare, is_long = title is None, len(axis) >= _FEWEST_ROUGH_POINTS
    is_export = is_bare and len(spectra) == 1
    is_even, is_high = is_regular(without_ties(axis)), bool(axis.max() >= LOWEST_POSITION)
    is_numbering = bool(np.all(np.diff(axis) == 1))
    if len(axis) < _FEWEST_UNNAMED_POINTS:
        may_be = is_even and not is_numbering and (is_export or is_high)
        return Guess(may_be and is_export and is_high, not may_be)
    if is_even and is_smooth(spectra):
        # So are curves against dose, depth or time.
        return Guess(True, is_high and (is_export or title == ""))
    if any(len(np.unique(v)) <= _MOST_CLASSES for v in spectra) and not (is_export and is_even):
        return Guess(False)
    if is_export or (len(spectra) == 1 and is_even and is_long):
        return Guess(True, is_export and (is_even or has_peaks))
    # Sorted measurements thin out towards their ends. An uneven axis does not.
    drift = np.abs(axis - np.linspace(axis[0], axis[-1], len(axis))).max()
    if has_peaks and (is_even or (is_high and drift < _MOST_DRIFT * np.ptp(axis))):
        return Guess(is_even or is_bare or is_long, False)
    may_be = is_even and is_high and (is_bare or not is_numbering)
    return Guess(may_be and is_bare and not is_numbering, not may_be)
