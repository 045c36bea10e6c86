"""Spectra with one line a point (sample, position, value), spread into one row a sample."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from omegalens.arrays import Floats
from omegalens.dataset import Question
from omegalens.errors import InputError
from omegalens.io.limits import CELLS
from omegalens.io.names import names_a_time, names_an_id
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import (
    axis_unit,
    counts_up,
    is_regular,
    is_smooth,
    names_an_axis,
    positions,
    runs_one_way,
    value_unit,
    without_ties,
)
from omegalens.io.tables.cells import is_number
from omegalens.io.tables.columns import Column, TypedTable
from omegalens.io.tables.grid import Grid, Positions, pooled
from omegalens.io.tables.layout import Layout
from omegalens.io.tables.questions import about_orientation
from omegalens.wording import counted, listed, quoted

_FEWEST_NAMED_POINTS, _FEWEST_UNNAMED_POINTS, _FEWEST_POINTS = 5, 10, 20
_MOST_CLASSES = 3
_MOST_COLUMNS = 12
_ROWS_TO_SURVEY = 5000
_LEAST_SHARED = 0.8  # of all positions, in the typical sample
_POSITION = re.compile(r"\W*(pos(ition)?|channel|band|pixel|freq(uency)?)\b", re.I)


@dataclass(frozen=True, eq=False)
class _Points:
    """Each line's position `at` and its sample's number; the columns constant in a sample."""

    position: Column
    at: Floats
    samples: Positions
    keys: list[Column]
    values: list[Column]


def spread_long(table: TypedTable, options: ReadOptions) -> Layout:
    """The layout of the spectra in a long table. Any other table keeps its own."""
    layout, forced = table.layout, options.orientation == "long"
    if not forced and (options.orientation or layout.orientation != "rows"):
        return layout
    roles = {options.target, options.group, options.sample_id, *options.expected}
    for position, at in _possible_positions(table, forced):
        points = _points(table, position, at, 2 if forced else _FEWEST_NAMED_POINTS)
        if points is None:
            continue
        # The positions may be a first file's features, however that was found long.
        known = {f"{x:.15g}" for x in pd.unique(at)} if options.expected else set()
        matches = sum(name.replace(",", ".") in known for name in options.expected)
        if forced or 2 * matches > len(options.expected):
            return _spread(table, points, options)
        if not roles.isdisjoint(c.name for c in table.columns if c not in points.keys):
            return layout
        is_long, is_sure = _judge(points, bool(layout.header))
        reason = (
            f"{quoted(position.name)} runs through its values once for each of "
            f"{counted(points.samples.max() + 1, 'sample')}, as the axis of spectra would."
        )
        if is_long:
            spread = _spread(table, points, options)
            return spread if is_sure else spread.asking(about_orientation(reason, "long", "rows"))
        if not is_sure:
            return layout.asking(about_orientation(reason, "rows", "long"))
    if forced:
        raise InputError(
            f"{table.name} is no long table: no column of positions recurs for each sample. "
            "Give it a column each for sample, position and value, or set another orientation."
        )
    return layout


def _is_named(column: Column) -> bool:
    return names_an_axis(column.name) or _POSITION.match(column.name) is not None


def _possible_positions(table: TypedTable, forced: bool) -> list[tuple[Column, Floats]]:
    """Columns named like an axis first. Then ordered ones from the right, since ids stand left."""
    if sum(column.numbers is not None for column in table.columns) > 10 * _MOST_COLUMNS:
        return []
    found = {}
    for column in table.columns:
        is_wide = len(table.columns) > _MOST_COLUMNS and not _is_named(column)
        is_id = column.numbers is not None and names_an_id(column.name)
        if is_wide or is_id or is_number(column.name):
            continue
        at = column.numbers
        if at is None and re.search(r"\d", column.cell(0)) and column.distinct_share <= 0.5:
            at = positions(column.coded[0], table.notation)[0][column.coded[1]]
        if at is not None and column.numbers is not None and _is_named(column):
            # A gap must not hide the layout. It is refused once that is known.
            at = np.asarray(pd.Series(at).interpolate(limit=1).bfill(limit=1), np.float64)
        if at is not None and np.isfinite(at).all():
            is_ordered = runs_one_way(without_ties(at[:_ROWS_TO_SURVEY]), 0.9)
            signs = (names_an_axis(column.name), _is_named(column), is_ordered)
            if forced or any(signs):
                found[*signs, column.place] = column, at
    return [found[rank] for rank in sorted(found, reverse=True)]


def _points(table: TypedTable, position: Column, at: Floats, fewest: int) -> _Points | None:
    """None unless the lines fall into samples that each have most positions just once."""
    places = pd.factorize(at)[0]
    others = [c for c in table.columns if c is not position and c.name != table.row_names]
    codes = {c: c.coded[1] if c.numbers is None else pd.factorize(c.numbers)[0] + 1 for c in others}
    naming = [codes[c] for c in others if c.numbers is None or names_an_id(c.name)]
    for samples in _numberings(at, places, naming):
        pairs = len(pd.unique(samples.astype(np.int64) * len(at) + places))
        if pairs < 0.9 * len(at) or np.median(np.bincount(samples)) < fewest:
            continue
        keys = [column for column in others if _depends_on(codes[column], samples)]
        varying = [c for c in others if c not in keys and c.numbers is not None]
        varying = [c for c in varying if not counts_up(table.numbers(c))] or varying
        # A second axis, such as the pixel, is the same for all samples.
        values = [c for c in varying if not _depends_on(codes[c], places)] or varying[-1:]
        if values:
            return _Points(position, at, samples, keys, values)
    return None


def _numberings(at: Floats, places: Positions, naming: list[Positions]) -> Iterator[Positions]:
    """Ways to number the samples: by name, by restarts of the axis, or by repeats of a position."""
    if naming:
        yield pd.MultiIndex.from_arrays(naming).factorize()[0]
    steps = np.sign(np.diff(at))
    yield np.append(0, np.cumsum(steps == (-1 if steps.sum() > 0 else 1)))
    yield pd.Series(places).groupby(places).cumcount().to_numpy()


def _depends_on(codes: Positions, groups: Positions) -> bool:
    one = np.zeros(groups.max() + 1, codes.dtype)
    one[groups] = codes
    return np.array_equal(one[groups], codes)


def _share_an_axis(points: _Points) -> bool:
    return bool(np.median(np.bincount(points.samples)) >= _LEAST_SHARED * len(pd.unique(points.at)))


def _judge(points: _Points, has_header: bool) -> tuple[bool, bool]:
    """Whether these are spectra, and not visits or doses; and whether that is sure."""
    first, count = points.samples == 0, points.samples.max() + 1
    axis, name = points.at[first], points.position.name
    is_shared = count > 1 and _share_an_axis(points)
    is_single, is_long = len(points.values) == 1, len(axis) >= _FEWEST_POINTS
    in_blocks = is_shared and runs_one_way(without_ties(points.at), 0.9)
    # A wavelength that is measured, as of a peak, neither recurs nor comes in order.
    is_measured = not (is_shared or runs_one_way(without_ties(axis), 0.9))
    if is_measured or not (points.keys or in_blocks) or (count == 1 and not is_single):
        return False, True
    if names_an_axis(name) and (is_long or (is_single and is_shared)):
        is_sure = is_shared or count == 1 or is_regular(without_ties(axis))
        return is_sure, is_sure
    if _is_named(points.position) and is_long:
        return is_single, is_single
    is_even = is_long and is_regular(axis) and not np.ptp(np.bincount(points.samples))
    values = points.values[0].values
    is_alike = len(axis) >= _FEWEST_UNNAMED_POINTS and (is_shared or (is_even and not has_header))
    if not (is_alike and is_single) or len(pd.unique(values)) <= _MOST_CLASSES:
        return False, not is_alike or is_single or has_header
    has_peaks = is_smooth(values[np.newaxis, first], beside_trend=True)
    if has_header:
        return has_peaks and not names_a_time(name), False
    return has_peaks or is_long, has_peaks and is_long and bool(points.keys)


def _spread(table: TypedTable, points: _Points, options: ReadOptions) -> Layout:
    if (at := points.position.numbers) is not None and np.isnan(at).any():
        place = table.place(points.position, int(np.isnan(at).argmax()))
        raise InputError(f"{place}: the position is missing. Fill it in, or remove the line.")
    value, questions = _chosen_value(points.values, options.features)
    X, axis, notes = _matrix(table.name, points, table.numbers(value))
    position, keys, mark = points.position, points.keys, table.notation.decimal
    notes.insert(
        0,
        f"The table is long, with one line a point: {quoted(position.name)} gives the position "
        f"and {quoted(value.name)} the value, for {counted(len(X), 'sample')}.",
    )
    if unused := [c.name for c in table.columns if c not in (position, value, *keys)]:
        notes.append(f"Left out what varies within a sample: {listed(unused)}.")
    firsts = np.unique(points.samples, return_index=True)[1]
    texts = [cell for column in keys for cell in _cells(column, firsts, mark)]
    cells, index = pooled([pa.array(texts, pa.large_string())])
    index, lines = index.reshape(len(keys), len(X)).T, table.body.lines[firsts]
    body = Grid(table.name, cells, index, np.full(len(X), len(keys)), lines)
    names = [*(column.name for column in keys), *(f"{x:.15g}".replace(".", mark) for x in axis)]
    unit = axis_unit(f"{position.name} {position.cell(0)}")
    return Layout(
        names,
        body,
        table.layout.header,
        (*table.layout.notes, *notes),
        f"{table.layout.remarks} {unit} {value_unit(value.name)}",
        "long",
        (*(each for each in table.layout.questions if each.option != "orientation"), *questions),
        parsed_places=tuple(range(len(keys), len(names))),
        parsed=X,
    )


def _cells(column: Column, rows: Positions, mark: str) -> list[str]:
    if column.source is None and column.numbers is not None:
        return ["" if np.isnan(x) else f"{x:.15g}".replace(".", mark) for x in column.numbers[rows]]
    return list(map(column.cell, rows.tolist()))


def _chosen_value(values: list[Column], wanted: Sequence[str]) -> tuple[Column, list[Question]]:
    if asked := [column for column in values if column.name in wanted]:
        return asked[0], []
    ranked = sorted(values, key=lambda c: not (value_unit(c.name) or "value" in c.name.lower()))
    answers = {column.name: column.name for column in ranked[:_FEWEST_NAMED_POINTS]}
    question = Question("Which column holds the values of the spectra?", "features", answers)
    return ranked[0], [question] * (len(values) > 1)


def _matrix(name: str, points: _Points, values: Floats) -> tuple[Floats, Floats, list[str]]:
    """(samples, F), the axis in the direction of the first sample, and notes."""
    samples, at, count = points.samples, points.at, int(points.samples.max()) + 1
    means = pd.Series(values).groupby([samples, at]).mean()
    notes = ["Values at the same position of a sample are averaged."] * (len(means) < len(at))
    first = at[samples == 0]
    if _share_an_axis(points):
        frame = means.unstack().sort_index(axis=1)
        X, axis = frame.to_numpy(float), frame.columns.to_numpy(float)
    else:
        ends = pd.Series(at).groupby(samples).agg(["min", "max"])
        axis = np.unique(first[(first >= ends["min"].max()) & (first <= ends["max"].min())])
        if 2 * len(axis) < len(first):
            raise InputError(
                f"{name} is a long table whose samples cover different ranges. Give spectra that "
                'cover the same range, or set orientation to "rows" if each line is a sample.'
            )
        CELLS.check(count * len(axis), name)
        spectra = (own.droplevel(0) for _, own in means.groupby(level=0))
        X = np.array([np.interp(axis, own.index, own) for own in spectra])
        notes.append(
            "The samples have different axes, and are interpolated linearly to that of the "
            f"first, from {axis[0]:g} to {axis[-1]:g}, which all cover."
        )
    step = -1 if runs_one_way(without_ties(first), 0.9) and first[0] > first[-1] else 1
    return np.array(X[:, ::step], order="C"), axis[::step], notes
