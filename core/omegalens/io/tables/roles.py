"""Which columns are features, target, group, sample names or metadata."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.io.names import names_a_label, names_an_id
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import can_be_sorted, positions
from omegalens.io.tables.columns import Column, TypedTable
from omegalens.wording import counted, listed, quoted

_ENOUGH_CHANNELS = 8


@dataclass(frozen=True, eq=False)
class Roles:
    """The part that each column plays, and the guesses behind it."""

    features: tuple[Column, ...]
    encoded: tuple[Column, ...]
    axis: Floats | None
    axis_unit: str
    target: Column | None
    group: Column | None
    ids: Column | None
    metadata: tuple[Column, ...]
    notes: tuple[str, ...]


def assign_roles(table: TypedTable, options: ReadOptions) -> Roles:
    """Give each column the role that `options` asks for, or else the likely one."""
    by_name = {column.name: column for column in table.columns}

    def find(name: str | None, role: str) -> Column | None:
        return by_name.get(name) or _find(table, name, role) if name else None

    target, group = find(options.target, "the target"), find(options.group, "the group")
    if target is not None and target is group:
        raise InputError(
            f"{quoted(target.name)} is both the target and the group. Choose as group "
            "a column that says which rows come from the same specimen."
        )
    # A column without values is left out with a note, whatever was asked for it.
    empty = {column.name for column in table.empty}
    absent = set(options.ignore).difference(by_name) if options.expected else set()
    unwanted = [name for name in options.ignore if name not in empty | absent]
    ignored = {find(name, "a column to leave out") for name in unwanted}
    forced = {find(name, "a feature") for name in options.features if name not in empty}
    to_encode = {find(name, "a feature to encode") for name in options.encode if name not in empty}
    expected = {by_name[name] for name in options.expected if name in by_name} - ignored
    stems = {
        name[: match.start()]
        for name in options.expected
        if name not in by_name
        for match in re.finditer(" = ", name)
    }
    to_encode |= {by_name[name] for name in stems if name in by_name} - ignored
    if both := [c.name for c in table.columns if c in ignored and c in forced | to_encode]:
        raise InputError(f"{listed(both)} cannot be both a feature and left out. Choose one.")
    # A second column with the target's name would give it away.
    given = table.layout.names
    unmeasured = {*table.layout.unmeasured, target and given[target.place]} - {""}
    ignored |= (
        {c for c in table.columns if given[c.place] in unmeasured} - forced - to_encode - expected
    )
    free = [column for column in table.columns if column not in (target, group)]
    notes: list[str] = []

    ids = None if options.sample_id in empty else find(options.sample_id, "the sample names")
    if options.sample_id is None:
        taken = forced | to_encode | expected
        ranks = {column: _naming_rank(column, table) for column in free if column not in taken}
        ids = max(filter(ranks.get, ranks), key=ranks.__getitem__, default=None)
        if ids is not None:
            notes.append(f"Column {quoted(ids.name)} is taken for the sample names.")
    free = [column for column in free if column is not ids]

    encoded = tuple(column for column in free if column in to_encode)
    eligible = [column for column in free if column not in ignored and column not in to_encode]
    features, axis, unit = _channels(table, eligible, notes)
    forced |= expected
    if options.expected:  # what is no feature of the first file may hold anything
        eligible = [c for c in eligible if c in forced or c in features or c.numbers is not None]
    if axis is None:
        features = [c for c in eligible if c in forced or _is_measurement(c, table)]
    elif encoded or forced - {target, group, ids, *features}:
        on_axis = set(features)
        features, axis = [c for c in eligible if c in forced or c in on_axis], None
        notes.append("With other features beside the channels, the features form no axis.")
    if not features and not encoded and options.numbers_needed:
        raise InputError(
            f"{table.name} has no column of numbers to use as a feature. Check the separator and "
            "the header, or choose text columns to encode."
        )

    names = Counter(column.name for column in features if axis is None)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(
            f"{table.name} has a repeated column name: {listed(repeated)} stands twice or more. "
            "Give each column its own name, or remove the duplicate."
        )
    chosen = {*features, *encoded}
    rest = tuple(column for column in free if column not in chosen)
    if rest:
        notes.append(f"Kept as metadata, not as features: {listed([c.name for c in rest])}.")
    return Roles(tuple(features), encoded, axis, unit, target, group, ids, rest, tuple(notes))


def _find(table: TypedTable, name: str, role: str) -> Column:
    """The one column with this name, spaces and letter case aside."""
    wanted = " ".join(str(name).split())
    alike = [column for column in table.columns if column.name.casefold() == wanted.casefold()]
    alike = [column for column in alike if column.name == wanted] or alike
    if len(alike) == 1:
        return alike[0]
    names = [column.name for column in table.columns]
    by_case = {name.lower(): name for name in names}
    close = [by_case[match] for match in difflib.get_close_matches(wanted.lower(), by_case)]
    cure = f"Did you mean {listed(close)}?" if close else f"Choose from {listed(names)}."
    raise InputError(
        f"{table.name} has no column {quoted(wanted)} with values to use as {role}. {cure}"
    )


def _is_whole(numbers: Floats) -> bool:
    return np.array_equal(numbers, np.round(numbers), equal_nan=True)


def _naming_rank(column: Column, table: TypedTable) -> int:
    """3 for row names, 2 for a unique id, 1 for a first column of text that never repeats."""
    if column.name == table.row_names:
        return 3
    if names_an_id(column.name) and column.distinct_share == 1:
        is_whole = column.numbers is None or _is_whole(column.numbers)
        return 2 * (is_whole or column.name.lower().startswith(("sample", "file", "name")))
    leads = column is table.columns[0] and not (column.mostly_numbers or names_a_label(column.name))
    return int(leads and len(table.body.index) > 2 and column.distinct_share == 1)


def _is_measurement(column: Column, table: TypedTable) -> bool:
    if column.name == table.row_names:
        return False
    if column.numbers is not None:
        # An id that repeats, as a patient's does, would give the target away.
        return not (names_an_id(column.name) and _is_whole(column.numbers))
    # Among numbers, "2a" is a fault in a measurement but ordinary in a label or an id.
    return column.mostly_numbers and not (names_a_label(column.name) or names_an_id(column.name))


def _channels(
    table: TypedTable, columns: Sequence[Column], notes: list[str]
) -> tuple[list[Column], Floats | None, str]:
    """The columns whose names give an axis, with that axis and its unit. Adds to `notes`."""
    found, unit = positions([column.name for column in columns], table.notation)
    on_axis = np.flatnonzero(np.isfinite(found))
    measured = sum(column.numbers is not None for column in columns)
    if len(on_axis) < max(2, min(_ENOUGH_CHANNELS, measured / 3)) or table.layout.names_are_ids:
        return [], None, ""
    axis, channels = found[on_axis], [columns[index] for index in on_axis.tolist()]
    if not can_be_sorted(axis):
        notes.append("The numeric headers neither rise nor fall throughout: they give no axis.")
        return [], None, ""
    notes.append(
        f"The {counted(len(set(axis)), 'position')} from {axis[0]:g} to {axis[-1]:g} "
        "are taken for the axis."
    )
    return channels, axis, unit
