"""Columns of cells to numbers, under the decimal mark of their file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.io.options import Ambiguous
from omegalens.io.tables.cells import decimal_marks, parse, reads_two_ways
from omegalens.io.tables.grid import Grid
from omegalens.wording import quoted

MARK_NAMES = {".": "point", ",": "comma"}

_CELLS_TO_SNIFF = 2000
_NUMBER_LIKE = r"(?i)^[^a-z]+([edx][^a-z]+)?$|^.?inf"
_PLAIN = {mark: rf"^-?\d+([{mark}]\d+)?([eE][+-]?\d+)?$" for mark in MARK_NAMES}


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. `marks` are those that its cells prove, or the one given."""

    name: str
    decimal: str
    marks: frozenset[str]
    given: bool = False
    notes: tuple[str, ...] = ()

    def plain_numbers(self, cells: pa.Array) -> Floats | None:
        """(n,) floats if every cell is a plainly written number, else None."""
        if self.decimal == ",":
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            cells = pc.replace_substring(cells, ",", ".")
        try:
            return np.asarray(cells.cast(pa.float64()))
        except pa.ArrowInvalid:
            return None

    def numbers(self, cells: pa.Array) -> Floats:
        """(n,) the number in each cell, and NaN where there is none."""
        if (numbers := self.plain_numbers(cells)) is not None:
            return numbers
        swapped = cells if self.decimal == "." else pc.replace_substring(cells, ",", ".")
        plain = pc.match_substring_regex(cells, _PLAIN[self.decimal])
        numbers = np.array(pc.if_else(plain, swapped, "nan").cast(pa.float64()))
        others = cells.filter(pc.invert(plain)).dictionary_encode()
        # Most columns of names hold no number at all, and need no look at each cell.
        candidates = pc.match_substring_regex(others.dictionary, _NUMBER_LIKE)
        distinct = pc.if_else(candidates, others.dictionary, "").to_pylist()
        foreign = bool(decimal_marks(distinct) - {self.decimal})
        doubtful = not self.marks and any(map(reads_two_ways, distinct))
        if (foreign or doubtful or (len(self.marks) > 1 and any(distinct))) and not self.given:
            return self.one_by_one(cells.to_pylist())
        parsed = np.array([parse(c, self.decimal) if c else None for c in distinct], dtype=float)
        numbers[~np.asarray(plain)] = parsed[np.asarray(others.indices)]
        return numbers

    def with_either_mark(self, cells: Iterable[str]) -> Floats:
        """As `numbers`, but a cell that is no number with the file's mark may use the other."""
        other = "." if self.decimal == "," else ","
        parsed = [parse(c, other) if (n := parse(c, self.decimal)) is None else n for c in cells]
        return np.array(parsed, dtype=np.float64)

    def one_by_one(self, cells: Sequence[str]) -> Floats:
        """As `numbers`, but cells that prove another decimal mark than the file's may use it."""
        if self.given:
            return np.array([parse(cell, self.decimal) for cell in cells], dtype=np.float64)
        marks = decimal_marks(cells) or self.marks
        if len(marks) != 1:
            for cell in filter(reads_two_ways, cells):
                if marks or self.decimal not in cell:
                    raise _ambiguous(self.name, cell)
        decimal = next(iter(marks)) if len(marks) == 1 else self.decimal
        return replace(self, decimal=decimal).with_either_mark(cells)


def find_notation(grid: Grid, given: str | None, separator: str = "") -> Notation:
    """The decimal mark that cells spread over the grid prove, or else the likely one."""
    if given is not None:
        if given not in MARK_NAMES:
            raise InputError(f'The decimal mark is {quoted(given)}. Choose "." or ",".')
        return Notation(grid.name, given, frozenset(given), given=True)
    # Titles and footers are skipped, since versions and dates look like decimals.
    counts = grid.filled.sum(axis=1)
    index = grid.index[2 * counts > np.median(counts)].ravel()
    if len(index) > _CELLS_TO_SNIFF:
        index = index[np.random.default_rng(0).integers(len(index), size=_CELLS_TO_SNIFF)]
    cells = grid.texts(index)
    marks = frozenset(decimal_marks(cells))
    if marks:
        commas, points = (sum(m in c and parse(c, m) is not None for c in cells) for m in ",.")
        comma = "," in marks and ("." not in marks or commas > points)
        both = ("Some numbers have a decimal point and some a comma. Both are read as decimals.",)
        return Notation(grid.name, "," if comma else ".", marks, notes=both * (len(marks) > 1))
    doubtful = list(filter(reads_two_ways, cells))
    with_comma = [cell for cell in doubtful if "," in cell]
    if with_comma and (separator != ";" or len(with_comma) < len(doubtful)):
        raise _ambiguous(grid.name, with_comma[0])
    if doubtful and separator == ";":
        decimal = "," if with_comma else "."
        note = (
            f"The {MARK_NAMES[decimal]} in {quoted(doubtful[0])} is taken for a decimal mark. "
            "If it marks thousands, set the decimal mark."
        )
        return Notation(grid.name, decimal, frozenset(decimal), notes=(note,))
    return Notation(grid.name, ".", marks)


def _ambiguous(name: str, cell: str) -> Ambiguous:
    return Ambiguous(
        f"{name} has numbers such as {quoted(cell)}, which is {parse(cell, '.'):g} if the decimal "
        f"mark is a point and {parse(cell, ','):g} if it is a comma. Set the decimal mark.",
        "decimal",
        tuple(MARK_NAMES),
    )
