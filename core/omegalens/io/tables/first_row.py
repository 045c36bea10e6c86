"""Whether the first row of numbers in a grid names the columns, as an axis or masses do."""

import re

import numpy as np
import pandas as pd

from omegalens.io.names import names_a_label, names_an_id
from omegalens.io.tables.axis import LOWEST_POSITION, counts_up, is_regular, runs_one_way
from omegalens.io.tables.cells import is_text, stem
from omegalens.io.tables.grid import Grid
from omegalens.io.tables.numbers import Notation

# A sample may show any one sign by chance.
LIKELY, SURE = 2, 3

_MOST_ORDERED_BY_CHANCE = 7
_CELLS_TO_COMPARE = 1000


def signs_of_names(grid: Grid, place: int, notation: Notation, is_below_names: bool) -> int:
    """In how many ways the row is unlike those below. Below names, only a plain axis counts."""
    cells = np.array(grid.row(place), dtype=object)
    index = grid.index[place + 1 : place + 4 + _CELLS_TO_COMPARE // len(cells)]
    texts = np.reshape(np.array(grid.texts(index), dtype=object), index.shape)
    texts = texts[(texts != cells).any(axis=1)]  # without repeats of the row itself
    is_number = np.isfinite(numbers := notation.with_either_mark(cells))
    words = {cell: column for cell, column in zip(cells, texts.T, strict=True) if is_text(cell)}
    has_class_or_id = any(stem(word) in map(stem, column) for word, column in words.items())
    if not len(texts) or not is_number.any() or has_class_or_id:
        return 0
    row, written = numbers[is_number], texts[:, is_number]
    below = notation.with_either_mark(written.ravel()).reshape(written.shape)
    below[np.isinf(below)] = np.nan
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    with np.errstate(all="ignore"):
        margin = np.maximum(high - low, np.maximum(np.abs(high), np.abs(low)) / 2)
        is_far = np.mean((row < low - margin) | (row > high + margin)) > 0.5
        is_even = len(row) > 2 and np.ptp(np.diff(row / np.abs(row).max())) < 1e-9
    is_long, is_high = len(row) > _MOST_ORDERED_BY_CHANCE, row.min() >= LOWEST_POSITION
    distinct = pd.unique(row)
    is_ordered = runs_one_way(distinct, 0.9) and len(distinct) >= (0.6 if is_long else 1) * len(row)
    # Raman counts can be as large as their shifts, so only the order tells them apart.
    is_only_ordered = is_ordered and not any(runs_one_way(sample, 0.9) for sample in below)
    names_a_role = any(len(w) > 1 and (names_an_id(w) or names_a_label(w)) for w in words)
    has_empty_corner = not cells[0] and not words

    if is_ordered and ((is_long and is_even) or (is_high and names_a_role)):
        return SURE
    if is_below_names:
        is_axis = is_long and is_regular(row) and (is_only_ordered or is_far)
        return SURE * bool(is_axis or (has_empty_corner and is_ordered and is_far))
    is_from_pandas = counts_up(row) and row[0] == 0 and (len(below) > 1 or np.any(below % 1))
    if is_ordered and is_even and (is_high or is_from_pandas):
        return SURE
    # By chance a first sample is the highest or lowest in 2 of n + 1 columns.
    is_extreme = np.mean((row < low) | (row > high)) > max(0.7, 3 / (len(below) + 1))
    same_digits = np.vectorize(_decimals)(written) == np.vectorize(_decimals)(cells[is_number])
    signs = [
        (is_only_ordered and len(row) > 2) + 2 * (is_only_ordered and is_long),
        (is_ordered and is_even) or (is_far and (is_ordered or is_high)),
        is_far or (is_extreme and len(row) > 2),
        len(row) > 2 and np.mean(same_digits.mean(axis=0) < 0.2) > 0.7,
        any(2 * len(set(map(stem, column))) <= len(column) + 1 for column in words.values()),
    ]
    # A row or two say little about what a sample is like.
    most = SURE if len(below) > 2 else LIKELY if is_far and (is_high or is_ordered) else 1
    has_row_names = has_empty_corner and all(map(is_text, texts[:, 0]))  # as from pandas and R
    return max(min(sum(map(int, signs)), most), LIKELY * has_row_names) + LIKELY * names_a_role


def _decimals(cell: str) -> int:
    return len(re.sub(r"^[^.,]*", "", cell))
