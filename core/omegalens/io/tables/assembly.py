"""Columns in their roles to a checked Dataset."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from omegalens.arrays import Floats, Labels
from omegalens.checks import check_magnitude
from omegalens.dataset import Dataset, Question
from omegalens.errors import InputError
from omegalens.io.limits import CELLS
from omegalens.io.names import names_a_label
from omegalens.io.options import ReadOptions
from omegalens.io.tables.axis import sorted_and_averaged
from omegalens.io.tables.cells import is_number
from omegalens.io.tables.columns import Column, TypedTable
from omegalens.io.tables.roles import Roles
from omegalens.wording import counted, folded, listed, quoted

_MOST_MIXED_CLASSES = 12
_MOST_SPELLINGS_LISTED = 5


def assemble(table: TypedTable, roles: Roles, options: ReadOptions) -> Dataset:
    """Refuse what cannot be a feature, target or group, and count the gaps."""
    notes = [*table.notes, *roles.notes]
    labels = partial(_labels, merge=options.merge_labels, notes=notes)
    # Gaps in several spellings may be classes, but not in a channel.
    void = np.full(len(table.body.index), np.nan)
    features = [
        replace(c, numbers=void) if roles.axis is not None and c.numbers is None and c.marks else c
        for c in roles.features
    ]
    X, names = table.matrix(features), tuple(column.name for column in features)
    if (axis := roles.axis) is not None:
        X, places, changes = sorted_and_averaged(X, axis)
        axis, names = axis[places], tuple(names[place] for place in places)
        notes += changes
    gaps = dict(zip(names, np.isnan(X).sum(axis=0).tolist(), strict=True))
    for column in roles.encoded:
        text = labels(column)
        if options.merge_labels:
            text = _spelt_as_expected(column.name, text, options.expected)
        encoded = _encode(column.name, text, names, notes)
        X, names = np.column_stack([X, *encoded.values()]), (*names, *encoded)
        gaps[column.name] = int(np.sum(text == ""))
    if any(gaps.values()):
        notes.append(_gap_note(gaps, roles.features))

    y = None
    if (target := roles.target) is not None:
        is_classes = _holds_classes(target, bool(options.expected))
        y = labels(target) if is_classes else table.numbers(target)
        if y.dtype.kind == "f":
            check_magnitude(y, f"The target {quoted(target.name)}")
        notes += _target_notes(target.name, y, target.mostly_numbers)
    groups = None if roles.group is None else labels(roles.group)
    if roles.group is not None and roles.group.numbers is not None:
        groups = np.where(np.isnan(roles.group.numbers), "", roles.group.text)
    metadata = {column.name: column.values for column in roles.metadata}
    # As written, since a model may know one as a feature, or know "None" as a level.
    used = {column.name for column in table.columns}
    metadata |= {c.name: c.text if c.marks else c.values for c in table.empty if c.name not in used}
    return Dataset(
        X=X,
        feature_names=names,
        y=y,
        axis=axis,
        sample_ids=None if roles.ids is None else roles.ids.text,
        groups=groups,
        notes=tuple(notes),
        metadata=metadata,
        name=table.name,
        target_name=None if roles.target is None else roles.target.name,
        group_name=None if roles.group is None else roles.group.name,
        questions=(*table.layout.questions, *(() if options.na else _about_na(roles))),
    )


def _about_na(roles: Roles) -> list[Question]:
    """Without quotes to tell, NA may be North America or not available."""
    used = (roles.target, roles.group, *roles.encoded)
    names = [c.name for c in used if c and c.numbers is None and "NA" in c.coded[0]]
    text = f"NA stands among the labels of {listed(names)}. Is it one of them?"
    question = Question(text, "na", {"A label": "label", "A missing value": "missing"})
    return [question] if names else []


def _gap_note(gaps: dict[str, int], features: Sequence[Column]) -> str:
    marks: Counter[str] = Counter()
    for column in features:
        marks.update(column.marks)
    total, where = sum(gaps.values()), listed([name for name, count in gaps.items() if count])
    found, empty = f"Found {counted(total, 'missing value')} in {where}", total - marks.total()
    if not marks:
        return f"{found}."
    if len(marks) == 1 and not empty:
        return f"{found}, written as {listed(list(marks))}."
    commonest = dict(marks.most_common(_MOST_SPELLINGS_LISTED))
    kinds = {
        "empty": empty,
        **{f"written as {quoted(mark)}": count for mark, count in commonest.items()},
        "written otherwise": marks.total() - sum(commonest.values()),
    }
    return f"{found}: {', '.join(f'{n:,} {kind}' for kind, n in kinds.items() if n)}."


def _spelt_as_expected(name: str, labels: Labels, expected: Sequence[str]) -> Labels:
    """The commonest spelling in a second file need not be that of the first."""
    levels = (each.removeprefix(f"{name} = ") for each in expected if each.startswith(f"{name} = "))
    if not (known := {folded(level): level for level in levels}):
        return labels
    return np.array([known.get(folded(label), label) for label in labels.tolist()], dtype=str)


def _labels(column: Column, merge: bool, notes: list[str]) -> Labels:
    """The column as text. Labels that differ only in case or spaces are noted, or merged."""
    spellings = defaultdict(list)
    for label, _ in column.counts.most_common():
        spellings[folded(label)].append(label)
    alike = [labels for labels in spellings.values() if len(labels) > 1]
    for labels in alike[:_MOST_SPELLINGS_LISTED]:
        fate = f"merged into {quoted(labels[0])}" if merge else "kept apart unless you merge them"
        notes.append(
            f"In {quoted(column.name)}, the labels {listed(labels)} differ only in case or "
            f"spaces. They are {fate}."
        )
    if len(alike) > _MOST_SPELLINGS_LISTED:
        notes.append(f"So do {len(alike) - _MOST_SPELLINGS_LISTED} more sets of labels.")
    if not merge:
        return column.text
    commonest = {label: labels[0] for labels in alike for label in labels}
    return np.array([commonest.get(cell, cell) for cell in column.text.tolist()], dtype=str)


def _encode(
    name: str, labels: Labels, features: tuple[str, ...], notes: list[str]
) -> dict[str, Floats]:
    """One feature of zeros and ones for each label. An empty cell is missing in all of them."""
    levels = [level for level in np.unique(labels).tolist() if level]
    CELLS.check(len(labels) * (len(levels) + len(features)), f"Encoding {quoted(name)}")
    encoded = {
        f"{name} = {level}": np.where(labels == "", np.nan, labels == level) for level in levels
    }
    if taken := [feature for feature in encoded if feature in features]:
        raise InputError(f"Encoding {quoted(name)} would repeat {listed(taken)}. Rename a column.")
    notes.append(f"Encoded {quoted(name)} as {counted(len(levels), 'feature')} of zeros and ones.")
    return encoded


def _holds_classes(column: Column, is_second_file: bool) -> bool:
    """True for words, and for grades such as 1, 2, 2a or None; false for a typing error."""
    if not column.mostly_numbers or (column.numbers is not None and not column.marks):
        return not column.mostly_numbers
    words = {cell: count for cell, count in column.counts.items() if not cell.isdigit()}
    if len(column.counts) > _MOST_MIXED_CLASSES or any(map(is_number, words)):
        return False
    if column.numbers is not None:
        return "none" in map(str.lower, words) and names_a_label(column.name)
    # A second file may be too short for a class to recur, and is checked against the first.
    return is_second_file or names_a_label(column.name) or 1 not in words.values()


def _target_notes(name: str, y: Labels, mostly_numbers: bool) -> list[str]:
    is_text = y.dtype.kind == "U"
    notes = []
    if is_text and mostly_numbers:
        notes.append(f"The target {quoted(name)} mixes numbers and text, and is read as classes.")
    if missing := int(np.sum(y == "" if is_text else np.isnan(y))):
        notes.append(f"The target {quoted(name)} is missing in {counted(missing, 'row')}.")
    return notes
