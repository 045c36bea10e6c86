"""Rows below the samples that only sum them up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from omegalens.arrays import Floats
from omegalens.io.names import summary_named
from omegalens.io.tables.cells import last_digit
from omegalens.io.tables.columns import Column, TypedTable
from omegalens.io.tables.layout import Layout
from omegalens.io.tables.questions import about_extras
from omegalens.wording import counted, listed

_LAST_ROWS, _FIRST_ROWS = 12, 2
_COLUMNS_TO_CHECK = 12
_MOST_ROWS_TO_SEARCH = 2000
_MOST_CHANCE = 1e-3  # that a sample without such a name agrees so closely with a statistic
_SD: Callable[..., Any] = partial(np.std, ddof=1)
_STATISTICS: dict[str, list[Callable[[Floats], float]]] = {
    "sum": [np.sum],
    "mean": [np.mean],
    "median": [np.median],
    "min": [np.min],
    "max": [np.max],
    "sd": [_SD, np.std],
    "sem": [lambda values: _SD(values) / len(values) ** 0.5],
    "variance": [partial(np.var, ddof=1)],
    "cv": [lambda values, k=k: k * _SD(values) / np.mean(values) for k in (1, 100)],  # type: ignore[misc]
    "count": [len],
}
# For a row without a name. A sample may itself be the minimum, median or maximum.
_UNNAMED: list[Callable[[Floats], float]] = [np.mean, np.sum, _SD]


def without_summaries(table: TypedTable, extras: str | None) -> Layout:
    """The layout without the rows whose numbers are a statistic of those above.

    A row that is only called so stays, and is asked about, unless `extras` is "drop".
    """
    layout, height = table.layout, len(table.body.index)
    if extras == "keep" or height < 3:
        return layout
    texts = [column for column in table.columns if column.numbers is None][:_COLUMNS_TO_CHECK]
    numbers = [column.numbers for column in table.columns if column.numbers is not None]
    numbers = numbers[:: 1 + len(numbers) // _COLUMNS_TO_CHECK]
    last = range(max(2, height - _LAST_ROWS), height)
    names = {row: _name(texts, row, row in last) for row in [*range(_FIRST_ROWS), *last]}
    searched = last if height <= _MOST_ROWS_TO_SEARCH else last[-1:]
    # A person called Max may well have the highest values, but has a class too.
    odd = [r for r in last if (names[r] or r in searched) and not _has_a_class(texts, r, names[r])]
    start = next((row for row in odd if _equals(numbers, row, row, names[row])), height)
    proven = [row for row in odd if row >= start and (names[row] or _equals(numbers, row, start))]
    doubtful = [row for row, name in names.items() if name and row not in proven]
    dropped = sorted(proven + doubtful * (extras == "drop"))

    def called(rows: Sequence[int]) -> str:
        places = [table.body.place(row) for row in rows]
        return listed([names[row] or place for row, place in zip(rows, places, strict=True)])

    if 0 < len(dropped) < height:
        kept = np.delete(np.arange(height), dropped)
        why = "as asked" if doubtful and extras else "since the numbers sum up the samples"
        note = (
            f"Left out {counted(len(dropped), 'summary row')} from "
            f"{table.body.place(dropped[0])}, {why}: {called(dropped)}."
        )
        parsed = layout.parsed[kept] if layout.parsed_places else layout.parsed
        notes = (*layout.notes, note)
        layout = replace(layout, body=layout.body.take(kept), parsed=parsed, notes=notes)
    if extras is None and doubtful:
        text = (
            f"Is {called(doubtful)} a sample? The name is that of a summary, but the numbers "
            "were not found to sum up the other samples."
        )
        return layout.asking(about_extras(text, True))
    is_sure = len(numbers) > 1 and names.get(start, "").lower() not in ("", "max", "min")
    if extras is None and proven and not (is_sure or (names[start] and len(proven) > 1)):
        text = f"The numbers of {called(proven)} sum up the other samples. Is it a sample, too?"
        return layout.asking(about_extras(text, False))
    return layout


def _name(texts: Sequence[Column], row: int, is_last: bool) -> str:
    """The row's cell that names a statistic, unless it is a class, as "SD" may be."""
    for column in texts:
        if summary_named(cell := column.cell(row)):
            holds_names = column.distinct_share > 0.75
            if holds_names or (is_last and column.counts[cell] == 1):
                return cell
    return ""


def _has_a_class(texts: Sequence[Column], row: int, name: str) -> bool:
    """True if a text of the row stands above as well, unless it is plainly called a statistic."""
    recurs = (c.cell(row) and c.coded[1][row] in c.coded[1][: max(2, row - 3)] for c in texts)
    return name.lower() in ("", "max", "min") and any(recurs)


def _equals(numbers: Sequence[Floats], row: int, end: int, name: str = "") -> bool:
    """True if the row is one statistic of the rows before `end`, to the digits that it has."""
    columns = [(v[:end][np.isfinite(v[:end])], v[row]) for v in numbers if np.isfinite(v[row])]
    columns = [(values, value) for values, value in columns if len(values) > 1]
    if not columns:
        return False
    with np.errstate(all="ignore"):
        slack = np.array([last_digit(value) for _, value in columns])
        spread = np.array([np.std(values) for values, _ in columns])
        if np.isinf(spread).any():  # any error would be small beside it
            return False
        if not name and not np.prod(np.minimum(2 * slack / spread, 1)) < _MOST_CHANCE:
            return False
        for statistic in _STATISTICS[summary_named(name)] if name else _UNNAMED:
            errors = np.array([abs(statistic(values) - value) for values, value in columns])
            # The rows above may be rounded as well, which adds up in a sum.
            growth = end**0.5 if statistic is np.sum else 1
            limit = np.where(slack < 1, slack * growth, 0.5) + 1e-6 * spread
            if np.mean(errors <= limit) >= 0.75:
                return True
    return False
