"""Small tables that show what the data holds."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.target import known
from omegalens.arrays import Labels
from omegalens.dataset import Dataset

ROLES = ("target", "group", "name", "feature", "metadata", "left out")
FILE_NAMES = "(names)"

_ROWS = 8


def column_table(data: Dataset, left_out: Sequence[str] = ()) -> pd.DataFrame:
    """A line for each column, or run of channels: its role, its first cells and its gaps."""
    roles = [
        (data.target_name, "target", data.y),
        (data.group_name, "group", data.groups),
        (data.understood.get("sample_id") or FILE_NAMES, "name", data.sample_ids),
        *((n, "metadata", v) for n, v in data.metadata.items() if n != data.group_name),
    ]
    lines = [_line(str(name), role, cells) for name, role, cells in roles if cells is not None]
    rows = [f"row {k + 1}" for k in range(min(_ROWS, len(data.X)))]
    lines += [[name, "left out", None, *[""] * len(rows)] for name in left_out]
    table = pd.DataFrame([*lines, *_features(data)], columns=["column", "role", "gaps", *rows])
    return table.astype({"gaps": "Int64"})


def _line(name: str, role: str, cells: Labels) -> list[object]:
    """`cells` is (n,), or (n, k) for a run of channels, of which the ends are shown."""
    top = cells[:_ROWS].tolist()
    shown = [f"{_cell(c[0])} … {_cell(c[-1])}" if cells.ndim > 1 else _cell(c) for c in top]
    return [name, role, np.count_nonzero(~known(cells)), *shown]


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return "" if math.isnan(value) else f"{value:.15g}" if value % 1 == 0 else f"{value:.6g}"


def _features(data: Dataset) -> Iterator[list[object]]:
    names = data.feature_names

    def stem(place: int) -> str:
        column, sign, _ = names[place].partition(" = ")
        return (
            ""
            if data.axis is not None
            else column + sign
            if sign
            else re.sub(r"[\d.,]+", "", column)
        )

    for key, run in groupby(range(len(names)), stem):
        places = list(run)
        X = data.X[:, places[0] : places[-1] + 1]
        if key.endswith(" = ") and np.isin(X[~np.isnan(X)], (0, 1)).all():  # encoded text
            levels = np.array([names[place].removeprefix(key) for place in places])
            yield _line(
                key[:-3], "feature", np.where(np.isnan(X[:, 0]), "", levels[X.argmax(axis=1)])
            )
        elif len(places) > 1 and (data.axis is not None or Dataset(X).looks_like_spectra):
            yield _line(f"{names[places[0]]} … {names[places[-1]]}", "feature", X)
        else:
            yield from (_line(names[place], "feature", data.X[:, place]) for place in places)


def class_counts(prepared: Prepared) -> pd.DataFrame:
    """How many rows of each class, or level of a measurement, train and are held out."""
    target = prepared.target
    if target is None:
        return pd.DataFrame()
    size = len(target.classes)
    return pd.DataFrame(
        {
            "class" if target.values is None else "level": target.classes,
            "train": np.bincount(target.codes[prepared.train], minlength=size),
            "held out": np.bincount(target.codes[prepared.test], minlength=size),
        }
    )
