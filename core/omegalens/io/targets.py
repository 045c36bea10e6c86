"""Which column to offer as the target."""

import re
from collections import Counter

import numpy as np

from omegalens.arrays import Labels
from omegalens.dataset import Dataset
from omegalens.io.names import bookkeeping_kind, names_a_label, names_an_id
from omegalens.io.tables.cells import is_gap

_MOST_CLASSES = 30
_MOST_NUMBERED_CLASSES = 10
_FEWEST_IN_PATTERN = 3


def target_candidates(data: Dataset) -> list[str]:
    """The present target if any, the metadata, and the features unless they lie on an axis."""
    present = [] if data.target_name is None else [data.target_name]
    return [*present, *_columns(data)]


def suggest_target(data: Dataset) -> str | None:
    """The likeliest target of data that was read without one, or None if nothing stands out."""
    columns = {
        name: values
        for name, values in _columns(data).items()
        if not (names_an_id(name) or bookkeeping_kind(name) == "subject")
        and _could_be_target(values)
    }
    # Beside "x" and "z", "y" is a coordinate.
    coordinate = {"y", "Y"} if {"x", "X"} & set(columns) and len(columns) > 2 else set()
    if data.axis is not None and {"X", "Y"} <= set(data.metadata):  # the stage of a map
        columns = {name: values for name, values in columns.items() if name not in ("X", "Y", "Z")}
    last = data.feature_names[-1]
    guesses = [
        *(name for name in columns if names_a_label(name) and name not in coordinate),
        *(name for name, values in columns.items() if _is_text(values)),
        *_name_unlike_the_others(data.feature_names),
        *(name for name in data.metadata if data.axis is not None),
        *(n for n in [last, *data.metadata][::-1] if _holds_numbered_classes(n, data)),
    ]
    if len(data.feature_names) == 1:
        columns.pop(last, None)
    return next((name for name in guesses if name in columns), None)


def _columns(data: Dataset) -> dict[str, Labels]:
    features = dict(zip(data.feature_names, data.X.T, strict=True)) if data.axis is None else {}
    return {name: v for name, v in data.metadata.items() if not _is_empty(v)} | features


def _is_empty(values: Labels) -> bool:
    known = set(_known(values).tolist())
    return not known or (_is_text(values) and len(known) == 1 and is_gap(known.pop()))


def _is_text(values: Labels) -> bool:
    return values.dtype.kind not in "fiu"


def _known(values: Labels) -> Labels:
    return values[values != ""] if _is_text(values) else values[np.isfinite(values)]


def _could_be_target(values: Labels) -> bool:
    """False for a constant, a row counter, and text that hardly ever repeats."""
    known = _known(values)
    distinct = len(np.unique(known))
    if _is_text(values):
        return 1 < distinct < len(known) and distinct <= max(_MOST_CLASSES, len(known) / 10)
    counts_rows = len(known) > 2 and known[0] in (0, 1) and bool(np.all(np.diff(known) == 1))
    return distinct > 1 and not counts_rows


def _name_unlike_the_others(names: tuple[str, ...]) -> list[str]:
    """The one name, ids aside, that does not start like the others: "alcohol" before ch1, ch2, …"""
    stems = {name: re.sub(r"\d.*", "0", name) for name in names if not names_an_id(name)}
    if len(stems) <= _FEWEST_IN_PATTERN:
        return []
    common, _ = Counter(stems.values()).most_common(1)[0]
    odd = [name for name, stem in stems.items() if stem != common]
    return odd if len(odd) == 1 else []


def _holds_numbered_classes(name: str, data: Dataset) -> bool:
    if _is_text(known := _known(data.column(name))) or bookkeeping_kind(name):
        return False
    few = len(np.unique(known)) <= min(_MOST_NUMBERED_CLASSES, len(known) / 2)
    return few and bool(np.all(known == np.round(known)))
