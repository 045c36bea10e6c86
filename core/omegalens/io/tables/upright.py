"""Tables with one column a sample, and the exports of a single spectrum, turned into rows."""

import re
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.io.names import names_a_label, names_an_id
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import (
    axis_unit,
    counts_up,
    is_regular,
    names_an_axis,
    positions,
    runs_one_way,
    value_unit,
)
from omegalens.io.tables.cells import decimal_marks, is_number, is_text, parse
from omegalens.io.tables.grid import Grid, Positions
from omegalens.io.tables.header import is_setting, is_units
from omegalens.io.tables.layout import (
    Layout,
    check_widths,
    find_layout,
    header_row,
    left_out,
)
from omegalens.io.tables.numbers import Notation
from omegalens.wording import listed, quoted

_FEWEST_UNNAMED_POINTS = 20
_FEWEST_ROUGH_POINTS = 100
_ROWS_TO_SURVEY = 400
_NEIGHBOUR_CORRELATION = 0.8
_BACKGROUND = re.compile(
    r"\W*(dark|ref(erence)?|white|background|blank)"
    r"([\W_]+(ref(erence)?|spectrum|scan|signal|current|counts|data|intensity|raw))*(\W*[\[(].*)?\W*",
    re.I,
)
_TIME = re.compile(r"time|year|day|date|\bage|hour|\bt\b", re.I)
_RESULT = re.compile(r"absor|\babs\b|transm|reflect|result|process|correct|irrad|%\s?[tr]\b", re.I)
_UNIT_SETTING = re.compile(r"[xy].?(units?|axis)|axis.?unit|data.?type|spectrum.?type", re.I)


@dataclass(frozen=True, eq=False)
class _Run:
    """Numbers in one column, from row `start` up to row `end`."""

    column: int
    start: int
    end: int
    values: Floats


def find_upright(grid: Grid, notation: Notation, options: ReadOptions) -> Layout | None:
    """The layout with rows and columns swapped, or None if the samples lie in rows."""
    if options.orientation == "rows":
        return None
    for column in np.flatnonzero(grid.filled[_probes(grid)].any(axis=0))[:3]:
        run = _longest_run(grid, int(column), notation, options.header)
        if run is not None and _is_axis(grid, run, notation, options):
            return _turn(grid, run)
    if options.orientation is None:
        return None
    first = _longest_run(grid, int(grid.filled[-1].argmax()), notation, options.header)
    long = first is not None and 2 * len(first.values) > len(grid.index)
    if first and long and (runs_one_way(first.values) if first.start else is_regular(first.values)):
        return _turn(grid, first)
    return _turn_named(grid, notation, options.header)


def _probes(grid: Grid) -> Positions:
    """Three rows of which one at least lies within the table, below its header."""
    counts = grid.filled.sum(axis=1)
    full = np.flatnonzero(2 * counts > np.quantile(counts, 0.9))
    return full[[len(full) // 2, len(full) * 3 // 4, -1]]


def _turn_named(grid: Grid, notation: Notation, header: int | None) -> Layout:
    """A table without an axis, such as one row a gene."""
    counts = grid.filled.sum(axis=1)
    rows = np.flatnonzero(counts > 1)
    start = header_row(grid, header) if header else int(rows[0]) if len(rows) else 0
    end = max(start, int(rows[-1])) + 1 if len(rows) else len(counts)
    table = grid.take(slice(start, end))
    check_widths(table, table, 0)
    turned = table.transposed()
    turned = turned.take(np.flatnonzero(turned.filled.any(axis=1)))
    named = 2 * sum(map(is_text, turned.row(0))) > len(table.index) - 1
    layout = find_layout(turned, notation, int(turned.lines[0]) if named else 0)
    notes = (
        "The samples lie in columns.",
        *left_out(grid, [*range(start), *range(end, len(counts))], "around the table"),
        *layout.notes,
    )
    return replace(layout, notes=notes, header=int(grid.lines[start]), orientation="columns")


def _longest_run(grid: Grid, column: int, notation: Notation, header: int | None) -> _Run | None:
    cells = grid.cells.take(grid.index[:, column])
    probes = grid.texts(grid.index[_probes(grid), column])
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
    return _Run(column, start, end, values[start:end])


def _heads(grid: Grid, run: _Run) -> list[int]:
    """The rows right above the run that say something about its columns."""
    used = grid.filled[run.start]
    rows: list[int] = []
    for row in reversed(range(run.start)):
        named = grid.filled[row, used].sum()
        if 2 * named < used.sum() - 1 or is_setting(grid, row):
            break
        if named < 2 and (used.sum() > 2 or grid.filled[row, run.column]):
            break
        if rows and (
            grid.lines[rows[0]] - grid.lines[row] > 1 or (used.sum() <= 2 and len(rows) > 1)
        ):
            break
        if named <= 2 < used.sum() and rows and grid.filled[row, 2:].sum() == 0:
            break
        rows.insert(0, row)
    return rows


def _is_axis(grid: Grid, run: _Run, notation: Notation, options: ReadOptions) -> bool:
    """True if the run is the axis of spectra, and not a column of ids, times or sorted values."""
    if not runs_one_way(run.values, 0.9) or grid.filled[run.start].sum() < 2:
        return False
    heads = [grid.row(row) for row in _heads(grid, run)]
    corners = [cells[run.column] for cells in heads]
    forced = options.orientation == "columns"
    wanted = {options.target, options.group, options.sample_id, *options.features} - {None}
    if not forced and any(wanted & set(cells) - {cells[run.column]} for cells in heads):
        return False
    used = np.flatnonzero(grid.filled[run.start : run.end].any(axis=0))
    others = used[used > run.column]
    others = others[:: 1 + len(others) // 20]
    if not len(others):
        return False
    middle = max(run.start, (run.start + run.end - _ROWS_TO_SURVEY) // 2)
    block = grid.index[middle : min(run.end, middle + _ROWS_TO_SURVEY)]
    if any(map(is_text, grid.texts(block[:3, np.union1d(others, used[used < run.column])]))):
        return False
    across = positions(heads[-1], notation)[0] if heads else np.empty(0)
    across = across[np.isfinite(across)]
    axis_above = len(across) > 7 and is_regular(across) and not counts_up(across)
    stated = not is_number(grid.row(run.start)[run.column])
    if stated or any(map(names_an_axis, corners)):
        return forced or not axis_above or len(run.values) > len(across)
    if run.column != used[0] or len(run.values) < _FEWEST_UNNAMED_POINTS or axis_above:
        return False
    if not is_regular(run.values) or counts_up(run.values):
        return False
    if corners and (names_an_id(corners[-1]) or _TIME.search(corners[-1])):
        return False
    if len(across) > 2 and is_regular(across) and across.min() >= _FEWEST_ROUGH_POINTS:
        return False
    if len(used) == 2 and (not heads or len(run.values) >= _FEWEST_ROUGH_POINTS):
        return not (heads and names_a_label(heads[-1][used[1]]))
    if heads and any(map(_BACKGROUND.fullmatch, heads[-1])):
        return True
    lenient = replace(notation, given=True)
    spectra = np.array([lenient.numbers(grid.cells.take(block[:, column])) for column in others])
    return _is_smooth(spectra)


def _is_smooth(spectra: Floats) -> bool:
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(spectra)
        centred = centred - centred.mean(axis=1, keepdims=True)
        agreement = np.sum(centred[:, 1:] * centred[:, :-1], axis=1)
        return bool(np.mean(agreement > _NEIGHBOUR_CORRELATION * np.sum(centred**2, axis=1)) > 0.7)


def _turn(grid: Grid, run: _Run) -> Layout:
    heads = _heads(grid, run)
    points = grid.take(slice(run.start, run.end))
    check_widths(points, points, 0)
    titles = [" ".join(cells).strip() for cells in zip(*map(grid.row, heads), strict=True)]
    titles = titles or [""] * grid.index.shape[1]
    axes = {
        column for row in heads for column, cell in enumerate(grid.row(row)) if names_an_axis(cell)
    }
    samples, notes = _sample_columns(points, run, titles, axes)
    _refuse_second_run(grid, run)

    end = run.end
    while len(samples) > 1 and end < len(grid.index) and grid.filled[end, samples].mean() > 0.5:
        end += 1
    top = heads[0] if heads else run.start
    notes += left_out(grid, range(top), "above the table")
    notes += left_out(grid, range(end, len(grid.index)), "below the table")
    settings = [" ".join(grid.row(row)) for row in range(min(top, _ROWS_TO_SURVEY))]
    remarks = [titles[run.column], *filter(_UNIT_SETTING.search, settings)]
    if len({titles[column] for column in samples}) == 1:
        remarks.append(value_unit(titles[samples[0]]))

    # One spectrum is named by its file. The header above it names the quantity.
    described = [row for row in [*heads, *range(run.end, end)] if len(samples) > 1]
    described = [row for row in described if not is_units(grid.texts(grid.index[row, samples]))]
    index = grid.index[described][:, samples]
    beside = grid.index[described][:, samples - 1]
    paired = ~np.isin(samples - 1, samples) & (len(samples) > 1 and samples[1] - samples[0] == 2)
    index = np.where((index == grid.blank) & paired, beside, index)
    names: list[str] = []
    for row, cells in zip(described, index, strict=True):
        name = grid.row(row)[run.column].rstrip(":= ")
        if not name or names_an_axis(name) or name.lower() == "x" or paired.any():
            distinct = len(set(grid.texts(cells))) == len(cells)
            name = "sample" if distinct else "label"
        names.append(f"{name} ({grid.place(row)})" if name in names else name)
    names += points.texts(points.index[:, run.column])
    index = np.vstack([index, points.index[:, samples]]).T
    body = Grid(
        grid.name, grid.cells, index, np.full(len(samples), len(names)), samples + 1, "column"
    )
    if len(samples) > 1:
        notes.insert(0, f"The samples lie in columns, with the axis in column {run.column + 1}.")
    header = int(grid.lines[heads[-1]]) if heads else 0
    return Layout(names, body, header, tuple(notes), " ".join(remarks), "columns")


def _is_ordered(cells: list[str]) -> bool:
    return any(
        runs_one_way(np.array([parse(c, mark) for c in cells if c], float), 0.9) for mark in ".,"
    )


def _refuse_second_run(grid: Grid, run: _Run) -> None:
    """More points beyond a faulty line, or a second spectrum, must not pass for a footer."""
    for rows, fault in (
        (np.arange(run.end, len(grid.index)), run.end),
        (np.arange(run.start), run.start - 1),
    ):
        alike = rows[(grid.filled[rows] == grid.filled[run.start]).all(axis=1)]
        for row in alike[:_ROWS_TO_SURVEY]:
            if all(is_number(cell) for cell in grid.row(row) if cell):
                raise InputError(
                    f"{grid.name}, {grid.place(fault)}: {quoted(' '.join(grid.row(fault)))} "
                    "interrupts the axis. Correct or remove the line, or give each spectrum "
                    "its own file or column."
                )


def _sample_columns(
    points: Grid, run: _Run, titles: list[str], axes: set[int]
) -> tuple[Positions, list[str]]:
    """The columns that hold spectra, and notes on those that do not."""
    used = np.flatnonzero(points.filled.any(axis=0))
    notes = [f"Left out column {c + 1}, which precedes the axis." for c in used[used < run.column]]
    axis = points.texts(points.index[:, run.column])
    firsts = points.row(0)
    samples = []
    for column in used[used > run.column]:
        if firsts[column] == axis[0] and points.texts(points.index[:, column]) == axis:
            notes.append("Left out the columns that repeat the axis.")
        elif column not in axes or not _is_ordered(points.texts(points.index[:, column])):
            samples.append(int(column))
        elif axis_unit(titles[column]) != axis_unit(titles[run.column]):
            notes.append(f"Left out {quoted(titles[column])}, a second axis.")
        else:
            raise InputError(
                f"{points.name} has different axes in columns {run.column + 1} and {column + 1}. "
                "Save each spectrum in its own file, and read the files together."
            )
    if not samples:
        raise InputError(f"{points.name} has an axis but no values. Add one column a spectrum.")
    background = [column for column in samples if _BACKGROUND.fullmatch(titles[column])]
    rest = [column for column in samples if column not in background]
    results = [column for column in rest if _RESULT.search(titles[column])] or rest
    if background and len(rest) <= 4 and (len(results) == 1 or len(results) < len(rest)):
        unused = listed([titles[column] for column in samples if column != results[-1]])
        notes.append(f"Took the result, {quoted(titles[results[-1]])}, and left out {unused}.")
        samples = results[-1:]
    return np.array(samples), list(dict.fromkeys(notes))
