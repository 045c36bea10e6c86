"""Excel and OpenDocument workbooks."""

import math
from dataclasses import replace
from functools import cache, partial

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.archive import open_document
from omegalens.io.file import File
from omegalens.io.formats.choice import choose
from omegalens.io.formats.native import parse_in_subprocess
from omegalens.io.formats.sheet_extent import Merge, check_extents, ods_merges
from omegalens.io.limits import CELLS
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_cells
from omegalens.wording import counted, folded

# A sheet of remarks has few cells beside one of data.
_MINOR_SHARE = 0.05


def read_workbook(kind: str, file: File, options: ReadOptions) -> Dataset:
    """`kind` is "xlsx", "xlsb", "xls" or "ods"."""
    if kind != "xls":
        with open_document(file) as archive:
            check_extents(file.name, archive)
    sheets = parse_in_subprocess("sheets", file, f".{kind}")
    if not sheets:
        raise InputError(f"Every sheet of {file.name} is empty. Choose a file that holds data.")
    sizes = {name: height * width for name, height, width, shown in sheets if shown and width > 1}
    cells = cache(partial(parse_in_subprocess, "cells", file, f".{kind}"))
    if options.target and options.sheet is None and len(sizes) > 1:
        # A legend may list the target's name too, but further down.
        rows_of = {name: _row_naming(cells(name)[0], options.target) for name in sizes}
        sizes = {name: sizes[name] for name in sizes if rows_of[name] == min(rows_of.values())}
    likely = [name for name, size in sizes.items() if size > _MINOR_SHARE * max(sizes.values())]
    choice = choose(file.name, "sheet", [name for name, *_ in sheets], likely, options.sheet)
    rows, merges = cells(choice.name)
    if kind == "ods":
        with open_document(file) as archive:
            merges = ods_merges(archive, choice.name)
    if filled := _fill_merged(file.name, rows, merges):
        note = f"Gave every cell of {counted(filled, 'merged range')} the value that spans it."
        choice = replace(choice, notes=(*choice.notes, note))
    return choice.recorded(from_cells(file.name, rows, options), kind)


def _row_naming(rows: list[list[object]], name: str) -> float:
    """The first row that holds the name, not counting titles; infinite if none does."""
    table = (row for row in rows if len(row) - row.count("") > 1)
    holds = (folded(name) in {folded(c) for c in row if isinstance(c, str)} for row in table)
    return next((place for place, is_held in enumerate(holds) if is_held), math.inf)


def _fill_merged(name: str, rows: list[list[object]], merges: list[Merge]) -> int:
    """Copy each merged value to the cells that it covers, and count those merges.

    One that stands alone in its row is a title or a remark, and stays in one cell.
    """
    counts = [len(row) - row.count("") for row in rows] if merges else []
    filled = area = 0
    for (top, left), (bottom, right) in merges:
        if top >= len(rows) or counts[top] < 2 or left >= len(rows[top]) or rows[top][left] == "":
            continue
        spanned = [rows[top][left]] * len(rows[top][left : right + 1])
        covered = [row for row in range(top, min(bottom + 1, len(rows))) if counts[row]]
        CELLS.check(area := area + len(spanned) * len(covered), name)
        for row in covered:
            rows[row][left : right + 1] = spanned
        filled += 1
    return filled
