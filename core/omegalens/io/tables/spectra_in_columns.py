"""Spectra in columns, and the exports of a single spectrum, turned into rows."""

import re
from dataclasses import replace

import numpy as np

from omegalens.errors import InputError
from omegalens.io.tables.axis import axis_unit, names_an_axis, runs_one_way, value_unit
from omegalens.io.tables.axis_column import NumberRun, head_rows
from omegalens.io.tables.cells import is_number, is_text
from omegalens.io.tables.grid import Grid, Positions
from omegalens.io.tables.header import is_units
from omegalens.io.tables.layout import Layout, check_widths, left_out
from omegalens.io.tables.numbers import Notation
from omegalens.io.tables.references import MOST_COLUMNS, without_references
from omegalens.wording import quoted

_ROWS_TO_SURVEY = 400
_UNIT_SETTING = re.compile(r"[xy].?(units?|axis)|axis.?unit|data.?type|spectrum.?type", re.I)


def transpose_spectra(grid: Grid, run: NumberRun, notation: Notation, extras: str | None) -> Layout:
    """The layout with the axis `run` as its column names."""
    heads = head_rows(grid, run)
    points = grid.take(slice(run.start, run.end))
    check_widths(points, points, 0)
    titles = [" ".join(cells).strip() for cells in zip(*map(grid.row, heads), strict=True)]
    titles = titles or [""] * grid.index.shape[1]
    axes = {
        column for row in heads for column, cell in enumerate(grid.row(row)) if names_an_axis(cell)
    }
    samples, notes = _sample_columns(points, run, titles, axes, notation)
    _refuse_second_run(grid, run)
    probes = points.index[:: 1 + len(points.index) // 50]
    lenient = replace(notation, given=True)
    few = samples if len(samples) <= MOST_COLUMNS else samples[:0]
    values = np.array([lenient.numbers(grid.cells.take(probes[:, column])) for column in few])
    called = [titles[column] or f"column {column + 1}" for column in samples]
    kept, reasons, questions = without_references(called, values, extras)
    samples, notes = samples[kept], notes + reasons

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
    widths = np.full(len(samples), len(names))
    body = replace(grid, index=index, widths=widths, lines=samples + 1, row_word="column")
    if len(samples) > 1:
        notes.insert(0, f"The samples lie in columns, with the axis in column {run.column + 1}.")
    header = int(grid.lines[heads[-1]]) if heads else 0
    return Layout(names, body, header, tuple(notes), " ".join(remarks), "columns", questions)


def _refuse_second_run(grid: Grid, run: NumberRun) -> None:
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
    points: Grid, run: NumberRun, titles: list[str], axes: set[int], notation: Notation
) -> tuple[Positions, list[str]]:
    """The columns that hold spectra, and notes on those that do not."""
    used = np.flatnonzero(points.filled.any(axis=0))
    before = used[:0] if run.column == used[-1] else used[used < run.column]
    notes = [f"Left out column {column + 1}, which precedes the axis." for column in before]
    axis = points.texts(points.index[:, run.column])
    firsts = points.row(0)
    samples = []
    for column in np.setdiff1d(used, [*before, run.column]):
        is_read = firsts[column] == axis[0] or is_text(firsts[column]) or column in axes
        cells = [*filter(None, points.texts(points.index[:, column]))] if is_read else []
        if cells == axis:
            notes.append("Left out the columns that repeat the axis.")
        elif is_text(firsts[column]) and not any(map(is_number, cells)):
            notes.append(f"Left out column {column + 1}, which holds text.")
        elif column not in axes or not runs_one_way(notation.with_either_mark(cells), 0.9):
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
    return np.array(samples), list(dict.fromkeys(notes))
