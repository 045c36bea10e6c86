"""A table to a Dataset, whether it comes as text, as a sheet or as a frame."""

import datetime
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.limits import CELLS
from omegalens.io.names import names_an_id
from omegalens.io.options import Ambiguous, ReadOptions
from omegalens.io.tables import bulk
from omegalens.io.tables.assembly import assemble
from omegalens.io.tables.axis import axis_unit, names_an_axis, value_unit
from omegalens.io.tables.cells import is_number, is_text, reads_two_ways
from omegalens.io.tables.columns import TypedTable, type_columns
from omegalens.io.tables.decoding import CODE_PAGES, asking_about_code_page, decode
from omegalens.io.tables.grid import Grid, from_rows, pooled
from omegalens.io.tables.layout import Layout, find_layout, line_naming
from omegalens.io.tables.long import spread_long
from omegalens.io.tables.numbers import Notation, find_notation
from omegalens.io.tables.orientation import find_transposed_layout
from omegalens.io.tables.roles import assign_roles
from omegalens.io.tables.splitting import find_separator, has_bare_na, separator_between, split
from omegalens.io.tables.summaries import without_summaries


def from_text(file: File, options: ReadOptions) -> Dataset:
    """The table in a text file of any common dialect."""
    content, encoding = decode(file, options.encoding)
    given = options.separator
    if given is None and options.expected:
        given = separator_between(content, options.expected)
    separator = find_separator(content, given)
    if options.na is None and has_bare_na(content, separator):
        options = replace(options, na="missing")
    guessed = options.encoding is None and not encoding.startswith("utf")
    try:
        layout, notation = _lay_out_text(file.name, content, separator, options)
        data = _interpret(layout, notation, options)
    except InputError as error:
        quotes_letters = guessed and not (isinstance(error, Ambiguous) or str(error).isascii())
        if options.encoding or not (quotes_letters or encoding.startswith("utf-16-")):
            raise
        cure = f"The text was taken for {encoding}: if it is not, set the encoding."
        raise Ambiguous(f"{error} {cure}", "encoding", ("utf-8", *CODE_PAGES.values())) from error
    dialect = {"encoding": encoding, "separator": separator, "decimal": notation.decimal}
    data = replace(data, understood={"format": "text table", **dialect, **data.understood})
    return asking_about_code_page(data, encoding, options.encoding)


def from_cells(name: str, rows: Sequence[Sequence[object]], options: ReadOptions) -> Dataset:
    """The table in a sheet whose cells are text, numbers, dates, or "" where empty."""
    commas = options.decimal == "," or any(
        isinstance(cell, str) and "," in cell and is_number(cell) for row in rows for cell in row
    )
    decimal = options.decimal or "."
    spelt = ([cell_as_text(cell, commas, decimal) for cell in row] for row in rows)
    grid = from_rows(name, enumerate(spelt, 1))
    grid = replace(grid, widths=np.full_like(grid.widths, grid.index.shape[1]))
    notation = find_notation(grid, options.decimal)
    data = _interpret(_lay_out(grid, notation, options), notation, options)
    return replace(data, understood={"format": "sheet", **data.understood})


def from_frame(name: str, frame: pd.DataFrame, options: ReadOptions) -> Dataset:
    """The table in a frame. Its column labels are the header, unless they only count from 0."""
    if frame.empty:
        raise InputError(f"{name} is empty. Choose a file that holds a table.")
    CELLS.check(frame.size, name)
    # A frame tells its gaps from its labels, and has no footer.
    options = replace(options, extras=options.extras or "keep", na=options.na or "label")
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    names = ["" if unnamed else cell_as_text(label) for label in frame.columns]
    columns = [column for _, column in frame.items()]
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        names = [cell_as_text(label) for label in frame.index.names] + names
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        columns = [level.to_series() for level in levels] + columns
    # Floats need not become text, unless the table may have to be turned.
    in_rows = options.orientation == "rows" and any(names)
    floats = {p: c for p, c in enumerate(columns) if in_rows and c.dtype.kind == "f"}
    others = [place for place in range(len(columns)) if place not in floats]
    height, width = len(frame), len(others)
    cells, places = pooled(
        [_strings(names[p] for p in others), *(_column_as_text(columns[p]) for p in others)]
    )
    index = np.vstack([places[:width], places[width:].reshape(width, height).T])
    grid = Grid(name, cells, index, np.full(height + 1, width), np.arange(1, height + 2), "row")
    body = replace(grid.take(slice(1, None)), lines=np.arange(1, height + 1))
    notation = Notation(name, ".", frozenset("."))
    source = grid if any(names) else body
    layout = None
    if floats:
        parsed = np.column_stack([c.to_numpy(float, na_value=np.nan) for c in floats.values()])
        layout = Layout(names, body, 0, parsed_places=tuple(floats), parsed=parsed)
    # A bare matrix has no words to tell an axis from a sorted first feature.
    elif source.filled.any(axis=1).all() and (any(names) or options.orientation or width == 2):
        layout = find_transposed_layout(source, notation, replace(options, header=None))[0]
    data = _interpret(layout or Layout(names, body, 0), notation, options)
    understood = {key: value for key, value in data.understood.items() if key != "header"}
    return replace(data, understood={"format": "table", **understood})


def _lay_out_text(
    name: str, content: bytes, separator: str, options: ReadOptions
) -> tuple[Layout, Notation]:
    def lay_out(text: bytes) -> tuple[Layout, Notation]:
        grid = split(name, text, separator)
        notation = find_notation(grid, options.decimal, separator)
        return _lay_out(grid, notation, options), notation

    if (part := bulk.excerpt(content)) is not None:
        # Whatever is wrong with the excerpt is found again in the whole, on its true line.
        with suppress(InputError):
            layout, notation = lay_out(part)
            roles = assign_roles(type_columns(layout, notation, options.expected), options)
            numeric = {c.place for c in roles.features if not names_an_id(c.name)}
            if numeric and len(notation.marks) < 2:
                whole = bulk.extend(layout, content, separator, notation.decimal, numeric)
                if whole is not None:
                    return whole, notation
    return lay_out(content)


def _lay_out(grid: Grid, notation: Notation, options: ReadOptions) -> Layout:
    by_names = options.expected and options.header is None and options.orientation in (None, "rows")
    if by_names and (line := line_naming(grid, options.expected)):
        return find_layout(grid, notation, line, options.extras)
    turned, questions = find_transposed_layout(grid, notation, options)
    layout = turned or find_layout(grid, notation, options.header, options.extras)
    if not turned and options.header is None and not layout.header:
        roles = {options.target, options.group, options.sample_id}
        if any(cell in roles and is_text(cell) for cell in layout.body.row(0)):
            layout = find_layout(grid, notation, int(layout.body.lines[0]), options.extras)
    return layout.asking(*questions)


def _interpret(layout: Layout, notation: Notation, options: ReadOptions) -> Dataset:
    """A fault may come from a doubtful orientation, so its message offers the other."""
    try:
        return _dataset(layout, notation, options)
    except InputError as error:
        doubt = next((each for each in layout.questions if each.option == "orientation"), None)
        if doubt is None or isinstance(error, Ambiguous):
            raise
        taken, other = doubt.answers.values()
        cure = f'The samples were taken to lie in {taken}: if not, set orientation to "{other}".'
        raise Ambiguous(f"{error} {cure}", "orientation", (taken, other)) from error


def _dataset(layout: Layout, notation: Notation, options: ReadOptions) -> Dataset:
    def typed(layout: Layout, former: TypedTable | None = None) -> TypedTable:
        if former is not None and layout.body is former.body:
            return replace(former, layout=layout)
        read_as = replace(notation, given=True) if layout.orientation == "long" else notation
        return type_columns(layout, read_as, options.expected, options.na)

    table = typed(layout)
    table = typed(without_summaries(table, options.extras), table)
    table = typed(layout := spread_long(table, options), table)
    if layout.orientation == "long":
        options = replace(options, features=())
    roles = assign_roles(table, options)
    data = assemble(table, roles, options)
    understood = {"header": str(layout.header), "orientation": layout.orientation}
    if roles.ids is not None:
        understood["sample_id"] = roles.ids.name
    if data.axis is None:
        return replace(data, understood=understood)
    remarks = " ".join([layout.remarks, *filter(names_an_axis, layout.names[:1])])
    unit = roles.axis_unit or axis_unit(remarks) if options.axis_unit is None else options.axis_unit
    understood["axis_unit"] = unit
    return replace(data, understood=understood, axis_unit=unit, value_unit=value_unit(remarks))


def cell_as_text(cell: object, commas: bool = False, decimal: str = ".") -> str:
    """A cell as text. With `commas`, 1.234 is written 1.2340, which is unambiguous."""
    if isinstance(cell, float):
        text = repr(float(cell)).removesuffix(".0")
        return (text + "0" if commas and reads_two_ways(text) else text).replace(".", decimal)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else normalize("NFC", str(cell))


def _column_as_text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    if column.dtype.kind in "iuf":
        numbers = pa.array(column.astype(float) if column.dtype.kind == "f" else column)
        return numbers.cast(pa.large_string()).fill_null("")
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return _strings("" if missing else cell_as_text(cell).strip() for cell, missing in cells)


def _strings(cells: Iterable[str]) -> pa.Array:
    return pa.array([cell.encode(errors="replace") for cell in cells], pa.large_string())
