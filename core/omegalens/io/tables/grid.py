"""A rectangle of text cells, held compactly enough for tens of millions of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from omegalens.errors import InputError
from omegalens.io.limits import CELLS

Positions = NDArray[np.integer]

_ROWS_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class Grid:
    """Stripped cells, without blank rows.

    `index` (rows, columns) points into the Arrow array `cells`, whose last entry is "" and pads
    short rows. `widths` counts each row's cells as written, and `lines` says where each starts.
    """

    name: str
    cells: pa.Array
    index: Positions
    widths: Positions
    lines: Positions
    row_word: str = "line"

    @property
    def blank(self) -> int:
        """The index of an empty cell. Every empty cell has this one."""
        return len(self.cells) - 1

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """(rows, columns), true where a cell is not empty."""
        return np.asarray(self.index != self.blank)

    def texts(self, index: Positions) -> list[str]:
        """The cells at a part of `index`, flattened."""
        return list(self.cells.take(index.ravel()).to_pylist())

    def row(self, row: int) -> list[str]:
        """The cells of one row."""
        return self.texts(self.index[row])

    def take(self, rows: slice | Positions | Sequence[int]) -> "Grid":
        """Only these rows."""
        return replace(
            self, index=self.index[rows], widths=self.widths[rows], lines=self.lines[rows]
        )

    def transposed(self) -> "Grid":
        """The columns as rows."""
        height, width = self.index.shape
        numbers = np.arange(1, width + 1)
        widths = np.full(width, height)
        return replace(self, index=self.index.T, widths=widths, lines=numbers, row_word="column")

    def place(self, row: int) -> str:
        """Where a row is in the file, for a message."""
        return f"{self.row_word} {self.lines[row]}"


def pooled(parts: Sequence[pa.Array]) -> tuple[pa.Array, Positions]:
    """The `cells` of a grid, and the index of each cell of `parts` among them."""
    cells = pa.concat_arrays([*parts, pa.array([""], pa.large_string())])
    places = np.arange(len(cells) - 1, dtype=np.int32)
    places[np.asarray(pc.equal(cells, ""))[:-1]] = len(places)
    return cells, places


def from_lists(name: str, rows: pa.Array, lines: Positions) -> Grid:
    """The grid of an Arrow array with one list of cells a row."""
    widths = pc.list_value_length(rows).to_numpy()
    CELLS.check(len(widths) * int(widths.max(initial=0)), name)
    cells, positions = pooled([pc.utf8_trim_whitespace(rows.flatten())])
    blank = len(positions)
    index = np.full((len(widths), widths.max(initial=0)), blank, dtype=np.int32)
    index[np.arange(index.shape[1]) < widths[:, None]] = positions
    kept = np.flatnonzero((index != blank).any(axis=1))
    if not len(kept):
        raise InputError(f"{name} is empty. Choose a file that holds a table.")
    grid = Grid(name, cells, index, widths, lines)
    return grid if len(kept) == len(index) else grid.take(kept)


def from_rows(name: str, rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """The grid of rows that each come with their line number."""
    kind = pa.large_list(pa.large_string())
    parts, lines, count = [pa.array([], kind)], [], 0
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        count += sum(len(row) for _, row in batch)
        CELLS.check(count, name)
        lines += [line for line, _ in batch]
        parts.append(pa.array([row for _, row in batch], kind))
    return from_lists(name, pa.concat_arrays(parts), np.array(lines, dtype=np.int64))
