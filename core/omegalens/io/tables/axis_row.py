"""Whether the first row of numbers in a grid is the axis of spectra, and not a sample."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.io.names import names_a_label, names_an_id
from omegalens.io.tables.axis import counts_up, is_regular, runs_one_way
from omegalens.io.tables.cells import is_gap
from omegalens.io.tables.grid import Grid
from omegalens.io.tables.numbers import Notation

MOST_ORDERED_BY_CHANCE = 7
LOWEST_POSITION = 100  # wavelengths and wavenumbers are seldom lower


@dataclass(frozen=True, eq=False)
class _Row:
    """The row's `numbers` (k,) and `words`, and what stands `below` those numbers (rows, k)."""

    numbers: Floats
    words: list[str]
    below: Floats
    has_word_above_numbers: bool

    @property
    def is_long(self) -> bool:
        return len(self.numbers) > MOST_ORDERED_BY_CHANCE

    @property
    def is_high(self) -> bool:
        return bool(self.numbers.min() >= LOWEST_POSITION)

    @property
    def is_ordered(self) -> bool:
        """True if the numbers mostly rise or mostly fall, and few repeat."""
        distinct = np.array(list(dict.fromkeys(self.numbers)))
        return runs_one_way(distinct, 0.9) and 3 * len(distinct) >= 2 * len(self.numbers)

    @property
    def has_equal_steps(self) -> bool:
        if len(self.numbers) <= 2 or not self.is_ordered:
            return False
        return bool(np.ptp(np.diff(self.numbers / np.abs(self.numbers).max())) < 1e-9)

    @property
    def is_out_of_range(self) -> bool:
        """True if most numbers lie far outside the range of those below them."""
        low, high = np.fmin.reduce(self.below), np.fmax.reduce(self.below)
        with np.errstate(over="ignore", invalid="ignore"):
            margin = np.maximum(high - low, np.maximum(np.abs(high), np.abs(low)) / 2)
            outside = (self.numbers < low - margin) | (self.numbers > high + margin)
        return bool(np.mean(outside) > 0.5)

    @property
    def is_only_ordered_row(self) -> bool:
        """Raman counts can be as large as their shifts, so only the order tells them apart."""
        has_order = is_regular(self.numbers) or (self.is_ordered and self.is_long)
        return has_order and not any(runs_one_way(sample, 0.9) for sample in self.below)

    @property
    def has_fractions_below(self) -> bool:
        return bool(np.any(np.nan_to_num(self.below) % 1))

    @property
    def is_whole_above_fractions(self) -> bool:
        return bool(np.all(self.numbers == np.round(self.numbers))) and self.has_fractions_below


def is_axis_row(grid: Grid, place: int, notation: Notation, has_names_above: bool) -> bool:
    """The first of these rules that applies decides."""
    if (row := _compared(grid, place, notation)) is None:
        return False
    # "id, class, 900, 902, …"
    names_a_role = any(names_an_id(word) or names_a_label(word) for word in row.words)
    if row.is_ordered and names_a_role and (row.is_high or not has_names_above):
        return True
    # Below a row that could be the header, only a long regular run gets the benefit of the doubt.
    has_full_row_above = place > 0 and grid.filled[place - 1].sum() >= grid.filled[place].sum()
    if (has_names_above or has_full_row_above) and not (row.is_long and is_regular(row.numbers)):
        is_bare = not grid.filled[place, 0] and not row.words
        return is_bare and row.is_ordered and row.is_out_of_range
    if counts_up(row.numbers):
        return _numbers_the_columns(row)
    return _is_unlike_the_samples(row)


def _numbers_the_columns(row: _Row) -> bool:
    """For a row that counts up, which a short sample may also do."""
    is_from_pandas = bool(row.numbers[0] == 0) and len(row.numbers) > 2
    is_mostly_numbers = len(row.numbers) > 1 + len(row.words)
    return is_from_pandas or row.is_long or (row.has_fractions_below and is_mostly_numbers)


def _is_unlike_the_samples(row: _Row) -> bool:
    """No single sign is enough, since a sample may show any one of them."""
    return (
        (row.is_only_ordered_row and (row.is_long or row.is_out_of_range))
        or (row.has_equal_steps and (row.is_high or row.is_whole_above_fractions))
        or (row.is_ordered and (row.is_out_of_range or row.has_word_above_numbers))
        or (row.is_out_of_range and row.is_whole_above_fractions)
    )


def _compared(grid: Grid, place: int, notation: Notation) -> _Row | None:
    """None if there is nothing to compare, or if a word recurs below, as a sample's class does."""
    cells = np.array(grid.row(place), dtype=object)
    numbers = notation.with_either_mark(cells)
    is_number = np.isfinite(numbers)
    is_word = ~np.array([is_gap(cell) for cell in cells]) & ~is_number
    index = grid.index[place + 1 : place + 4 + 2000 // len(cells)]
    texts = np.reshape(np.array(grid.texts(index), dtype=object), index.shape)
    texts = texts[(texts != cells).any(axis=1)]  # without repeats of the row itself
    if not len(texts) or not is_number.any() or (texts == cells)[:, is_word].any():
        return None
    below = notation.with_either_mark(texts.ravel()).reshape(texts.shape)
    below[np.isinf(below)] = np.nan
    has_word_above_numbers = bool(np.any(is_word & (np.isfinite(below).mean(axis=0) > 0.5)))
    words = cells[is_word].tolist()
    return _Row(numbers[is_number], words, below[:, is_number], has_word_above_numbers)
