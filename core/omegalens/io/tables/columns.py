"""A layout to named columns of numbers or text."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError
from omegalens.io.limits import CELLS
from omegalens.io.names import numbered
from omegalens.io.tables.axis import positions, runs_one_way, without_ties
from omegalens.io.tables.cells import is_gap, is_number
from omegalens.io.tables.formulas import GUARDED, unguarded
from omegalens.io.tables.grid import Grid, Positions
from omegalens.io.tables.header import is_units
from omegalens.io.tables.layout import Layout
from omegalens.io.tables.numbers import MARK_NAMES, Notation
from omegalens.wording import counted, listed, quoted

_ROW_NAMES = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_0__")
_CELLS_AT_ONCE = 2**18
_WORDS_TO_JUDGE = 100
_MOST_DOSES = 12
_WITH_UNIT = re.compile(r"([+-]?[\d.,]+) ?([^\W\d_]{1,4}(/[^\W\d_]{1,4})?|°[CF])")


@dataclass(frozen=True, eq=False)
class Column:
    """One column under its header. Its cells are the Arrow array `source`, or those at `index`.

    `numbers` is None when some cell is text, and `first_text` is then the row of that cell.
    `mostly_numbers` tells a spoilt column of numbers from a column of text. `marks` counts the
    spellings of its gaps, and `unit` is what stood beside each number.
    """

    name: str
    place: int
    source: pa.Array | None
    numbers: Floats | None
    first_text: int = 0
    mostly_numbers: bool = True
    marks: Mapping[str, int] = field(default_factory=dict)
    unit: str = ""
    index: Positions | None = None
    guarded: bool = False

    @cached_property
    def coded(self) -> tuple[list[str], Positions]:
        """The distinct cells as they were written, and (n,) which of them each row holds."""
        cells = self.source
        if cells is None:
            cells = pa.array(self.numbers, from_pandas=True).cast(pa.string()).fill_null("")
        coded = (cells if self.index is None else cells.take(self.index)).dictionary_encode()
        return coded.dictionary.to_pylist(), np.asarray(coded.indices)

    @property
    def counts(self) -> Counter[str]:
        """How often each cell occurs."""
        distinct, codes = self.coded
        return Counter(dict(zip(distinct, np.bincount(codes).tolist(), strict=True)))

    @property
    def distinct_share(self) -> float:
        """1 if no cell occurs twice."""
        return len(self.coded[0]) / len(self.coded[1])

    def cell(self, row: int) -> str:
        """One cell as it was written."""
        return self.coded[0][self.coded[1][row]]

    @property
    def text(self) -> Labels:
        """The cells as an array, in which each takes the room of the longest."""
        distinct, codes = self.coded
        CELLS.check(len(codes) * max(map(len, distinct)) / 4, f"Column {quoted(self.name)}")
        return np.asarray(np.array(distinct, dtype=str)[codes])

    @property
    def values(self) -> Labels:
        """Floats if every cell is a number or a gap, else text."""
        return self.text if self.numbers is None else self.numbers


@dataclass(frozen=True, eq=False)
class TypedTable:
    """Columns of numbers or text. Only channels may share a name.

    `row_names` is the name of the column that names the rows, if any. The columns without
    values are kept apart, as `empty`.
    """

    layout: Layout
    columns: tuple[Column, ...]
    row_names: str | None
    notation: Notation
    notes: tuple[str, ...]
    empty: tuple[Column, ...] = ()

    @property
    def body(self) -> Grid:
        """The rows of samples."""
        return self.layout.body

    @property
    def name(self) -> str:
        """The name of the file."""
        return self.body.name

    def matrix(self, columns: Sequence[Column]) -> Floats:
        """(n, len(columns)), refusing what `numbers` refuses."""
        parsed = self.layout.parsed
        same = tuple(column.place for column in columns) == self.layout.parsed_places
        if columns and same and not np.isinf(parsed).any():
            return parsed
        numbers = np.array([self.numbers(column) for column in columns])
        return numbers.reshape(len(columns), len(self.body.index)).T.copy()

    def place(self, column: Column, row: int) -> str:
        """Where a cell is, for an error message."""
        across = "row" if self.body.row_word == "column" else "column"
        return f"{self.name}, {self.body.place(row)}, {across} {quoted(column.name)}"

    def numbers(self, column: Column) -> Floats:
        """The column's numbers, with NaN for gaps. Text and infinities are refused."""
        if column.numbers is None:
            cell = column.cell(column.first_text)
            cure = (
                f"The decimal mark is set to a {MARK_NAMES[self.notation.decimal]}: change it."
                if is_number(cell)
                else "Correct it, leave the cell empty if the value is missing, "
                "or leave the column out."
            )
            place = self.place(column, column.first_text)
            raise InputError(f"{place}: {quoted(cell)} is text where a number belongs. {cure}")
        if np.isinf(column.numbers).any():
            row = int(np.isinf(column.numbers).argmax())
            raise InputError(
                f"{self.place(column, row)}: {quoted(column.cell(row))} is infinite. "
                "Replace it with a finite number, or leave the cell empty."
            )
        return column.numbers


def type_columns(
    layout: Layout, notation: Notation, expected: Collection[str] = (), na: str | None = None
) -> TypedTable:
    """Name and type each column. One that is `expected` holds numbers, even if all are missing."""
    body = layout.body
    columns: list[Column] = []
    row_names = None
    unnamed: list[str] = []
    empty: list[Column] = []
    blanked: list[str] = []
    wanted = set(expected)
    if wanted:
        on_axis = np.isfinite(positions(layout.names, notation)[0])
        channels = {name for name, is_on in zip(layout.names, on_axis, strict=True) if is_on}
        wanted |= channels if wanted.isdisjoint(channels) else set()
    has_header = any(layout.names)
    has_cells = np.any(body.filled, axis=0)
    plain = _plain_columns(body, notation)
    parsed = dict(zip(layout.parsed_places, layout.parsed.T, strict=True))
    unparsed = iter(range(body.index.shape[1]))
    names, renaming = _distinct_names(layout, notation)
    for place, (given, name) in enumerate(zip(layout.names, names, strict=True)):
        if place in parsed:
            marks = layout.parsed_marks.get(place, {})
            column = Column(name, place, None, parsed[place], marks=marks)
        elif (held := next(unparsed)) in plain:
            column = Column(name, place, body.cells, plain[held], index=body.index[:, held])
        elif given or has_cells[held] or name in wanted:
            cells = body.cells.take(body.index[:, held])
            column = _typed(name, place, cells, notation, name in wanted)
            if column.numbers is None and na == "missing" and "NA" in column.coded[0]:
                cells = pc.if_else(pc.equal(cells, "NA"), "", cells)
                column = _typed(name, place, cells, notation, name in wanted)
                blanked.append(name)
        else:
            continue
        # An empty channel stays, so that the axis keeps all its positions.
        if _has_no_values(column) and not is_number(name) and name not in wanted:
            empty.append(column)
            continue
        leads = not columns and name not in wanted
        is_corner = _ROW_NAMES.fullmatch(given) or layout.names_are_ids
        if leads and is_corner and _names_rows(column, has_header):
            row_names = name
        elif not given and has_header:
            unnamed.append(name)
        columns.append(column)
    notes = [*notation.notes, *layout.notes, *renaming]
    if with_unit := [f"{column.name} ({column.unit})" for column in columns if column.unit]:
        notes.append(f"Read the numbers without the unit in each cell: {listed(with_unit)}.")
    if blanked:
        notes.append(f"NA is read as missing in {listed(blanked)}, not as a label.")
    if unnamed:
        notes.append(f"Columns without a name are called by their place: {listed(unnamed)}.")
    if empty:
        empty_names = listed([column.name for column in empty])
        notes.append(f"Left out {counted(len(empty), 'column')} without values: {empty_names}.")
    if guarded := [column.name for column in columns if column.guarded]:
        notes.append(f"Removed the apostrophe that keeps text from running in {listed(guarded)}.")
    return TypedTable(layout, tuple(columns), row_names, notation, tuple(notes), tuple(empty))


def _distinct_names(layout: Layout, notation: Notation) -> tuple[list[str], list[str]]:
    """The names, and a note. Channels at one position keep theirs, to be averaged later."""
    names = [" ".join(unguarded(n).split()) or f"column {k}" for k, n in enumerate(layout.names, 1)]
    if len(set(names)) == len(names):
        return names, []
    at = positions(names, notation)[0]
    on_axis = np.isfinite(at) & (not layout.names_are_ids)
    on_axis &= on_axis.any() and runs_one_way(without_ties(at[on_axis]), 0.9)
    distinct = np.where(on_axis, names, numbered(names)).tolist()
    changed = [new for new, old in zip(distinct, names, strict=True) if new != old]
    return distinct, [f"A name that recurs is numbered: {listed(changed)}."] * bool(changed)


def _plain_columns(body: Grid, notation: Notation) -> dict[int, Floats]:
    """The numbers of the columns that have neither gaps nor text, read many columns at once."""
    height = len(body.index)
    candidates = np.flatnonzero(body.filled.all(axis=0))
    top = pc.match_substring_regex(
        body.cells.take(body.index[0, candidates]), r"^-?[\d.,]+([eE].*)?$"
    )
    candidates = candidates[np.asarray(top)]
    step = 1 + _CELLS_AT_ONCE // height
    plain: dict[int, Floats] = {}
    for start in range(0, len(candidates), step):
        places = candidates[start : start + step]
        numbers = notation.plain_numbers(body.cells.take(body.index[:, places].ravel()))
        if numbers is not None and not np.isnan(numbers).any():
            plain.update(zip(places.tolist(), numbers.reshape(height, -1).T, strict=True))
    return plain


def _has_no_values(column: Column) -> bool:
    numbers = column.numbers
    return numbers is not None and math.isnan(numbers[0]) and bool(np.isnan(numbers).all())


def _names_rows(column: Column, has_header: bool) -> bool:
    if has_header:
        return column.numbers is not None or column.distinct_share > 0.5
    return not column.mostly_numbers and column.distinct_share == 1


def _typed(name: str, place: int, cells: pa.Array, notation: Notation, measured: bool) -> Column:
    coded = cells.dictionary_encode()
    codes, parsed = np.asarray(coded.indices), notation.numbers(coded.dictionary)
    unread = np.flatnonzero(np.isnan(parsed))
    others = coded.dictionary.take(unread).to_pylist()
    # "<5" and ">5", or "None" and "NA", with no number beside them, are classes.
    only_text = (
        not measured
        and len(unread) == len(parsed)
        and len(others) - ("" in others) > 1
        and not is_number(name)
    )
    is_word = np.zeros(len(parsed), dtype=bool)
    is_word[unread] = [bool(cell) if only_text else not is_gap(cell) for cell in others]
    counts = np.bincount(codes)
    marks = {}
    if not is_word.any() or (only_text and all(map(is_gap, others))):
        marks = {mark: n for mark, n in zip(others, counts[unread].tolist(), strict=True) if mark}
    if not is_word.any():
        return Column(name, place, cells, parsed[codes], marks=marks)
    words = coded.dictionary.filter(is_word)[:_WORDS_TO_JUDGE].to_pylist()
    with_unit = [word for word in words if not is_gap(word)]
    if unit := _common_unit(with_unit, measured and len(unread) == len(parsed)):
        bare = pc.replace_substring_regex(cells, rf" ?\Q{unit}\E$", "")
        column = _typed(name, place, bare, notation, measured)
        return replace(column, source=cells, unit=unit, mostly_numbers=True)
    mostly = counts[is_word].sum() <= counts[~np.isnan(parsed)].sum()
    mostly = bool(mostly or is_number(words[0]))
    if guarded := pc.any(pc.match_substring_regex(coded.dictionary, GUARDED)).as_py():
        cells = pc.replace_substring_regex(cells, GUARDED, r"\1")
    return Column(
        name, place, cells, None, int(is_word[codes].argmax()), mostly, marks, guarded=guarded
    )


def _common_unit(words: list[str], measured: bool) -> str:
    """ "cm" for "5.1 cm", "4.9 cm" and so on. A few doses such as "5 mg" stay classes."""
    matches = [_WITH_UNIT.fullmatch(word) for word in words]
    units = {match[2] if match else "" for match in matches}
    measured |= len(words) > _MOST_DOSES or (len(words) > 3 and all("." in word for word in words))
    return units.pop() if measured and len(units) == 1 and is_units([*units]) else ""
