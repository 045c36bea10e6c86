"""The fast path for a long, clean file: Arrow parses the features straight into numbers."""

import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from omegalens.arrays import Floats
from omegalens.io.limits import CELLS
from omegalens.io.tables.grid import Grid, pooled
from omegalens.io.tables.layout import Layout

_SMALLEST_BYTES = 2**20
_TOP_LINES = 150
_BOTTOM_LINES = 10
_BYTES_A_COLUMN = 2**14
_GAPS = ["", "NA", "NaN", "nan"]


def excerpt(content: bytes) -> bytes | None:
    """The top and bottom lines, which show the layout. None if the file is short anyway."""
    if len(content) < _SMALLEST_BYTES:
        return None
    top, bottom = 0, len(content)
    for _ in range(_TOP_LINES):
        top = content.find(b"\n", top) + 1 or len(content)
    for _ in range(_BOTTOM_LINES):
        bottom = content.rfind(b"\n", 0, max(bottom - 1, 0)) + 1
    return content[:top] + content[bottom:] if 2 * top < bottom else None


def extend(
    layout: Layout, content: bytes, separator: str, decimal: str, numeric: Collection[int]
) -> Layout | None:
    """The layout of an excerpt, with all the rows of `content` and the `numeric` columns parsed.

    None if any row is unlike the first, and so needs a closer look.
    """
    name, first, width = layout.body.name, int(layout.body.lines[0]), int(layout.body.widths[0])
    if (
        layout.orientation != "rows"
        or layout.has_skipped_rows
        or separator == " "
        or first > _TOP_LINES
    ):
        return None
    start = 0
    for _ in range(first - 1):
        start = content.index(b"\n", start) + 1
    end = len(content) - len(re.split(rb"[^\n](?=\n*\Z)", content[-100:])[-1])
    if len(content) > CELLS.value and width * content.count(b"\n") > CELLS.value:
        return None
    types = {str(c): pa.float64() if c in numeric else pa.large_string() for c in range(width)}

    def parse(conversion: csv.ConvertOptions) -> pa.Table:
        return csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:end]),
            csv.ReadOptions(
                column_names=list(types), block_size=min(max(2**20, width * _BYTES_A_COLUMN), 2**24)
            ),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            conversion,
        )

    try:
        table = parse(
            csv.ConvertOptions(column_types=types, null_values=_GAPS, decimal_point=decimal)
        )
    except pa.ArrowInvalid:
        return None
    height = table.num_rows
    parsed_places = tuple(sorted(numeric))
    parsed = _matrix(table.select(parsed_places))
    places = [place for place in range(width) if place not in numeric]
    texts = [pc.utf8_trim_whitespace(table.column(place).combine_chunks()) for place in places]
    cells, index = pooled(texts)
    index = index.reshape(len(places), height).T
    text = Grid(name, cells, index, np.full(height, width), np.arange(first, first + height))
    if _has_stray_rows(text, [layout.names[place] for place in places], parsed):
        return None
    marks = {}
    gaps = dict(zip(parsed_places, np.isnan(parsed).T, strict=True))
    # Arrow forgets how a gap was written, so the columns that have any are read again as text.
    gappy = {str(place): pa.string() for place, rows in gaps.items() if rows.any()}
    if gappy and any(content.find(mark, start) >= 0 for mark in (b"NA", b"Na", b"na")):
        written = parse(csv.ConvertOptions(column_types=gappy, include_columns=list(gappy)))
        for key in gappy:
            spellings = pc.utf8_trim_whitespace(written[key].filter(gaps[int(key)])).value_counts()
            marks[int(key)] = {
                s["values"]: s["counts"] for s in spellings.to_pylist() if s["values"]
            }
    return replace(
        layout,
        names=layout.names[:width],
        body=text,
        parsed_places=parsed_places,
        parsed=parsed,
        parsed_marks=marks,
    )


def _matrix(table: pa.Table) -> Floats:
    """(rows, columns), filled a batch at a time on as many threads as Arrow parses on."""
    matrix = np.empty(table.shape)
    batches = [batch for batch in table.to_batches() if len(batch)]

    def fill(batch: pa.RecordBatch, end: int) -> None:
        matrix[end - len(batch) : end] = batch.to_tensor(null_to_nan=True, row_major=False)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        list(pool.map(fill, batches, accumulate(map(len, batches))))
    return matrix


def _has_stray_rows(text: Grid, names: list[str], parsed: Floats) -> bool:
    """True for a row without numbers, a header that recurs, or quotes that Arrow took literally."""
    void = np.isnan(parsed[np.isnan(parsed[:, 0])]).all(axis=1).any()
    named = pa.array([name for name in names if name], pa.large_string())
    odd = pc.or_(pc.is_in(text.cells, named), pc.starts_with(text.cells, '"'))
    return bool(void or pc.any(odd).as_py())
