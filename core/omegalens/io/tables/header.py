"""Which row of a grid names the columns, if any does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from omegalens.dataset import Question
from omegalens.io.names import names_a_label, names_an_id
from omegalens.io.tables.cells import is_gap, is_number, is_text, stem
from omegalens.io.tables.first_row import LIKELY, SURE, signs_of_names
from omegalens.io.tables.grid import Grid
from omegalens.io.tables.numbers import Notation
from omegalens.io.tables.questions import about_header

ROWS_TO_SURVEY = 1000
_COLUMNS_TO_SURVEY = 16
_MOST_HEADER_ROWS = 5
_ROWS_TO_COMPARE = 50
_SIMPLE_UNIT = r"([kcdmµμunpf]?(m|g|l|s|mol|eq|v|hz|pa|i?u|cal|da)|h|min|mmhg|cells|10\^\d+)[²³]?"
_UNIT = re.compile(
    r"[\[(].*[\])]|[-%‰]|°.|units?|a\.?u\.?|counts|years?|days?|pp[mb]|cm.?.?[1¹]|abs|bpm"
    rf"|{_SIMPLE_UNIT}(/[\w.^ ]+)*|1?/{_SIMPLE_UNIT}"
    # The types that databases, R and Orange write under the names.
    r"|<\w+>|u?(int|float)\d*|integer|double|real|num(eric|ber)?|str(ing)?|text|char(acter)?"
    r"|bool(ean)?|factor|nominal|ordinal|categorical|continuous|discrete|class|meta|ignore",
    re.I,
)


class Survey:
    """What kind of cell stands where, in the top rows and in columns spread over the width."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        top = grid.filled[:ROWS_TO_SURVEY]
        used = np.flatnonzero(top.any(axis=0))
        spread = used[:: 1 + len(used) // _COLUMNS_TO_SURVEY]
        self.columns = np.unique(np.concatenate([used[:4], spread, used[-2:]]))
        cells = grid.texts(grid.index[: len(top), self.columns])
        self.filled = top[:, self.columns]
        self.number = np.reshape(list(map(is_number, cells)), self.filled.shape)
        self.text = ~self.number & ~np.reshape(list(map(is_gap, cells)), self.filled.shape)
        counts = np.sort(self.number.sum(axis=1))
        usual = counts[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
        typical = self.number.sum(axis=1) >= usual
        self.numeric = self.number[typical].mean(axis=0) >= 0.5
        self.used = self.filled[typical].mean(axis=0) >= 0.5

    def is_sample(self, row: int) -> bool:
        """True with numbers in most of the columns of numbers."""
        most = 2 * self.number[row, self.numeric].sum() > self.numeric.sum()
        return bool(most) and not is_setting(self.grid, row)

    def is_names(self, row: int) -> bool:
        """True with text in most of the columns of numbers, and few columns left out."""
        words = self.text[row, self.numeric].sum()
        full = self.filled[row].sum() >= min(2, self.used.sum())
        is_mostly_text = (
            2 * words >= self.numeric.sum() and words > self.number[row, self.numeric].sum()
        )
        return bool(full and is_mostly_text) and not is_setting(self.grid, row)

    def names_each(self, row: int) -> bool:
        """True with a text of its own over nearly every column of numbers."""
        cells = self.grid.texts(self.grid.index[row, self.columns[self.numeric]])
        return self.is_names(row) and len(set(cells) - {""}) >= 0.9 * len(cells)

    def resembles(self, row: int, others: slice) -> bool:
        """True if a text of the row is like one in its column of the other rows: a class, an id."""
        grid, index = self.grid, self.grid.index[others][:_ROWS_TO_COMPARE]
        return any(
            is_text(cell) and stem(cell) in map(stem, grid.texts(index[:, column]))
            for column, cell in zip(
                self.columns, grid.texts(grid.index[row, self.columns]), strict=True
            )
        )

    def first_sample(self) -> int | None:
        """The first row of numbers, unless a header after a blank line shows it to be a title."""
        rows = list(islice(filter(self.is_sample, range(len(self.filled))), 40))
        for before, row in enumerate(rows[:20]):
            after_blank_line = row > 1 and self.grid.lines[row - 1] - self.grid.lines[row - 2] > 1
            narrow = self.filled[rows[:before]].sum(axis=1).max(initial=0) <= 2
            no_names_above = not any(map(self.is_names, range(rows[0])))
            if (
                after_blank_line
                and (narrow or no_names_above)
                and self.is_names(row - 1)
                and before <= len(rows) / 2
            ):
                return row
        return rows[0] if rows else None


def is_setting(grid: Grid, row: int) -> bool:
    """True for a line such as "Operator:, Smith"."""
    cells = grid.index[row, grid.filled[row]]
    return len(cells) <= 2 and grid.texts(cells[:1])[0].endswith((":", "="))


def is_units(cells: Sequence[str]) -> bool:
    """True for a row such as "", "mg/l", "[nm]", or "int", "float"."""
    filled = {cell for cell in cells if cell.strip("-") and cell != "1"}  # "1" is SI for no unit
    units = sum(_UNIT.fullmatch(cell) is not None for cell in filled)
    return 2 * units > len(filled) and not any(map(is_number, filled))


@dataclass(frozen=True)
class Header:
    """The row of the names, if any, and the row after it or else of the first sample."""

    row: int | None
    start: int
    questions: tuple[Question, ...] = ()


def find_header(survey: Survey, notation: Notation) -> Header:
    grid, first = survey.grid, survey.first_sample()
    if first is None:
        head = int(np.argmax(survey.filled.sum(axis=1)))
        return Header(head, head + 1)
    start, names = first, None
    for row in reversed(range(first)):
        if survey.is_names(row):
            names = row
            break
        # A lone number is a sample only if the line has a cell for each gap.
        lone = survey.number[row].any() and grid.widths[row] == grid.widths[first]
        is_odd = survey.text[row, survey.numeric].any() or is_setting(grid, row)
        are_names = not row and (survey.filled & ~survey.number)[0, survey.numeric].all()  # NA, ND
        has_cells = lone or survey.filled[row].sum() > 1
        if start == row + 1 and has_cells and not (is_odd or are_names):
            start = row
    has_names_above = names is not None and survey.names_each(names)
    is_full_above = first > 0 and grid.filled[first - 1].sum() >= grid.filled[first].sum()
    # A sample above it, even one with gaps, shows that a row of numbers is no header.
    follows_a_sample = start < first and (
        survey.resembles(first - 1, slice(first, None)) or (is_full_above and has_names_above)
    )
    is_below_names = has_names_above or is_full_above
    signs = 0 if follows_a_sample else signs_of_names(grid, first, notation, is_below_names)
    if signs >= SURE:
        # Some exports number the channels above their positions.
        is_numbering = "1,2,3" in ",".join(grid.row(first)) and first + 2 < len(grid.index)
        first += is_numbering and signs_of_names(grid, first + 1, notation, False) >= SURE
        return Header(first, first + 1)
    if names is not None:
        return _highest_names(survey, names, first)
    # Names such as "a, 1, 2" or "NA, K" look like a sample with faults.
    full = start and survey.filled[start - 1].sum() >= max(2, survey.used.sum())
    if full and not is_setting(grid, start - 1):
        return Header(start - 1, start)
    if start < first or not signs:
        return Header(None, start)
    line = int(grid.lines[first])
    reason = f"The numbers of line {line} may be names, such as masses, or a sample."
    if signs < LIKELY:
        return Header(None, first, (about_header(reason, 0, line),))
    return Header(first, first + 1, (about_header(reason, line, 0),))


def _highest_names(survey: Survey, lowest: int, first: int) -> Header:
    """Among rows of text, the names stand above units and types, and below titles and groups."""
    grid, head = survey.grid, lowest
    for row in range(lowest - 1, max(lowest - _MOST_HEADER_ROWS, -1), -1):
        if grid.lines[row + 1] - grid.lines[row] > 1 or survey.filled[row].sum() < 2:
            break
        if not survey.names_each(row):
            continue
        above, cells = grid.row(row), grid.row(head)
        upper, lower = (any(names_an_id(n) or names_a_label(n) for n in r) for r in (above, cells))
        more = len(set(above) - {""}) - len(set(cells) - {""})
        if is_units(cells) or not survey.names_each(head) or (more > 0 and not is_units(above)):
            head = row
        elif is_units(above) or more < 0 or (lower and not upper):
            break
        elif upper or survey.resembles(head, slice(first, None)):
            head = row
        else:
            taken, other = grid.lines[[head, row]].tolist()
            question = about_header(f"Lines {other} and {taken} both hold text.", taken, other)
            return Header(head, head + 1, (question,))
    return Header(head, head + 1)
