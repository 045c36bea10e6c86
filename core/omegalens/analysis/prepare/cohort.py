"""The rows and classes that a study is about, and the rows that a column sets apart to test."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from omegalens.analysis.recipe import PreparationSettings, TextPairs
from omegalens.analysis.target import as_labels
from omegalens.arrays import Bools, Labels
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.wording import joined, listed, quoted

OF_COLUMNS = ("kept_rows", "test_rows")
NO_COHORT = dict.fromkeys(("left_out_classes", "merged_classes", *OF_COLUMNS), ())


def merged(y: Labels, settings: PreparationSettings) -> Labels:
    if not (names := dict(settings.merged_classes)):
        return y
    return np.array([names.get(label, label) for label in as_labels(y).tolist()], dtype=str)


def matching(data: Dataset, pairs: TextPairs) -> Bools:
    """The rows with one of the values in each of the columns, as far as `data` has those."""
    found = np.ones(len(data.X), dtype=bool)
    for name, values in by_column(pairs).items():
        if data.has_column(name):
            found &= np.isin(as_labels(data.column(name)), values)
    return found


def by_column(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return values


def of_left_out_class(data: Dataset, settings: PreparationSettings) -> Bools:
    if data.y is None or not settings.left_out_classes:
        return np.zeros(len(data.X), dtype=bool)
    return np.isin(as_labels(data.y), settings.left_out_classes)


def set_apart(data: Dataset, settings: PreparationSettings) -> Bools:
    """The rows that `test_rows` holds out."""
    return matching(data, settings.test_rows) & bool(settings.test_rows)


def choices(values: Labels) -> list[str]:
    return [label for label in as_labels(np.unique(values)).tolist() if label]


def for_own_classes(settings: PreparationSettings, data: Dataset) -> PreparationSettings:
    """Without the classes that only a held-out file has."""
    own = [] if data.y is None else choices(data.y)
    return replace(
        settings,
        left_out_classes=tuple(name for name in settings.left_out_classes if name in own),
        merged_classes=tuple(pair for pair in settings.merged_classes if pair[0] in own),
    )


def check_cohort(data: Dataset, settings: PreparationSettings, y: Labels | None) -> None:
    """Refuse a name that matches nothing. `y` includes the targets of a held-out file."""
    if classes := [*settings.left_out_classes, *dict(settings.merged_classes)]:
        if y is None or settings.target_kind != "classes":
            raise InputError(
                f"The classes {listed(classes)} are to be left out or merged, but there is no "
                "target of classes. Choose one, or leave the classes as they are."
            )
        _check_among(classes, choices(y), f"{quoted(data.target_name)} has no class")
    for name, values in by_column((*settings.kept_rows, *settings.test_rows)).items():
        others = [*data.metadata, *filter(None, [data.group_name]), *data.feature_names]
        if not data.has_column(name):
            _check_among([name], others, "Beside the target, there is no column")
        _check_among(values, choices(data.column(name)), f"{quoted(name)} has no value")


def _check_among(names: Sequence[str], present: Sequence[str], lack: str) -> None:
    if unknown := [name for name in names if name not in present]:
        raise InputError(f"{lack} {quoted(unknown[0])}. Choose from {listed(present)}.")


def condition(pairs: TextPairs) -> str:
    """As in "“site” is “A” or “B”"."""
    columns = by_column(pairs).items()
    return joined([f"“{name}” is {' or '.join(_cited(values))}" for name, values in columns])


def merges(settings: PreparationSettings) -> list[str]:
    """A sentence for each new class."""
    return [
        f"The classes {joined(_cited(old))} were merged into “{new}”."
        if len(old) > 1
        else f"The class “{old[0]}” was counted as “{new}”."
        for new, old in by_column((new, old) for old, new in settings.merged_classes).items()
        if old != [new]
    ]


def _cited(names: Sequence[str]) -> list[str]:
    return [f"“{name}”" for name in names]
