"""What was understood of a file, for the Data page and for `omegalens inspect`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omegalens.arrays import Floats, Ints
from omegalens.dataset import Dataset, Question
from omegalens.io.names import names_an_id
from omegalens.io.stacking import as_text
from omegalens.wording import counted, listed, quoted

_MOST_CLASSES = 100
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "|": "bar"}


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    role: str
    gaps: int


@dataclass(frozen=True)
class Account:
    """`facts` has a value for each heading, such as Separator. `notes` come from the reader."""

    name: str
    samples: int
    features: int
    facts: dict[str, str]
    columns: list[ColumnSummary]
    classes: dict[str, int]
    warnings: list[str]
    notes: list[str]
    questions: list[Question]


def account_of(data: Dataset, as_classes: bool | None = None) -> Account:
    """`as_classes` says how the target is treated; None guesses it from the values."""
    as_classes = data.target_looks_like_classes if as_classes is None else as_classes
    classes = {}
    if data.y is not None and as_classes:
        labels, counts = np.unique(as_text(data.y), return_counts=True)
        pairs = zip(labels.tolist(), counts.tolist(), strict=True)
        classes = {label: count for label, count in pairs if label}
    return Account(
        name=data.name,
        samples=len(data.X),
        features=data.X.shape[1],
        facts=_facts(data),
        columns=_columns(data),
        classes=classes if len(classes) <= _MOST_CLASSES else {},
        warnings=_target_warnings(data, classes),
        notes=list(data.notes),
        questions=list(data.questions),
    )


def _facts(data: Dataset) -> dict[str, str]:
    found = dict(data.understood)
    facts = {"Format": found.get("format", "built in")}
    facts |= {key.title(): found[key] for key in ("sheet", "encoding") if found.get(key)}
    if found.get("separator"):
        facts["Separator"] = SEPARATOR_NAMES.get(found["separator"], found["separator"])
    if "decimal" in found:
        facts["Decimal mark"] = "comma" if found["decimal"] == "," else "point"
    if "header" in found:
        facts["Header"] = "none" if found["header"] == "0" else f"line {found['header']}"
    if "orientation" in found:
        way = found["orientation"]
        facts["Samples lie in"] = "a long table, one line a point" if way == "long" else way
    facts["Axis"] = "none"
    if data.axis is not None:
        unit = data.axis_unit or "(unit not given)"
        facts["Axis"] = f"{data.axis[0]:g} to {data.axis[-1]:g} {unit}"
    gaps = np.isnan(data.X)
    rows = counted(int(gaps.any(axis=1).sum()), "row")
    facts["Gaps"] = f"{gaps.sum():,} in {rows}" if gaps.any() else "none"
    if len(data.X) > 1:
        names = np.array(data.feature_names)
        constant = ~(np.fmax.reduce(data.X) > np.fmin.reduce(data.X))
        repeated_rows = [str(row + 1) for row in _repeats(data.X)]
        facts["Constant columns"] = _some(names[constant].tolist())
        facts["Duplicate columns"] = _some(names[~constant][_repeats(data.X.T[~constant])].tolist())
        facts["Duplicate rows"] = _some(repeated_rows).replace('"', "")
    return facts


def _some(names: list[str]) -> str:
    return f"{len(names)}: {listed(names)}" if names else "none"


def _repeats(rows: Floats) -> Ints:
    """The rows that equal an earlier one."""
    digests = pd.Series([hash(row.tobytes()) for row in rows], dtype=np.int64)
    return np.flatnonzero(digests.duplicated())


def _columns(data: Dataset) -> list[ColumnSummary]:
    named = [
        (data.understood.get("sample_id") or "(names)", "sample name", data.sample_ids),
        (data.target_name, "target", data.y),
        (data.group_name, "group", data.groups),
        *(
            (name, "left out", values)
            for name, values in data.metadata.items()
            if name != data.group_name
        ),
    ]
    columns = [
        ColumnSummary(str(name), role, int(np.sum(v == "" if v.dtype.kind == "U" else np.isnan(v))))
        for name, role, v in named
        if v is not None
    ]
    gaps, names = np.isnan(data.X).sum(axis=0), data.feature_names
    if data.looks_like_spectra:
        return [*columns, ColumnSummary(f"{names[0]} … {names[-1]}", "channels", int(gaps.sum()))]
    return columns + [
        ColumnSummary(n, "feature", int(count)) for n, count in zip(names, gaps, strict=True)
    ]


def _target_warnings(data: Dataset, classes: dict[str, int]) -> list[str]:
    if data.y is None:
        return []
    name, is_number = quoted(data.target_name or "target"), data.y.dtype.kind != "U"
    distinct = len(np.unique(data.y))
    counts_rows = is_number and len(data.y) > 3 and bool(np.all(np.diff(data.y) == 1))
    unique_text = not is_number and distinct > max(len(data.y) * 0.9, 3)
    if counts_rows or unique_text or (names_an_id(data.target_name or "") and distinct > 10):
        return [f"The target {name} looks like an id. Choose the column to predict instead."]
    if classes and is_number and not data.target_looks_like_classes:
        return [
            f"The target {name} looks like a measurement, with {len(classes)} different values, "
            "but is taken for classes. Treat it as a measurement."
        ]
    if distinct < 2:
        return [f"The target {name} has only one class or value. Choose another target."]
    return []
