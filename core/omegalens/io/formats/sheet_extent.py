"""How far the sheets and merged cells of a zipped workbook reach. calamine fills a whole sheet."""

import html
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from omegalens.io.limits import CELLS, MEGABYTE

_XLSX_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,7})([0-9]{1,10})"[^<>/]*+>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)( [^<>]*+)?>")
_ODS_REPEATS = re.compile(rb'-repeated="([0-9]{1,18})"')
_ODS_SPANS = re.compile(rb'number-(rows|columns)-spanned="([0-9]{1,9})"')
_ODS_NAME = re.compile(rb'table:name="([^"]*)"')

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, as row and column from 0."""


def check_extents(file_name: str, archive: zipfile.ZipFile) -> None:
    """Raise if a filled cell lies so far out that its sheet exceeds the limit on cells."""
    for member in archive.namelist():
        if member == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            extents = _ods_extents if member == "content.xml" else _xlsx_extents
            with archive.open(member) as stream:
                for height, width in extents(stream):
                    reach = f"filled up to row {height:,} and column {width:,}"
                    CELLS.check(height * width, f"A sheet of {file_name}, {reach},")


def _xlsx_extents(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    height = width = 0
    for chunk in _whole_tags(stream):
        if found := _XLSX_FILLED_CELL.findall(chunk):
            columns, rows = map(set, zip(*found, strict=True))
            height = max(height, *map(int, rows))
            width = max(width, *map(_column_number, columns))
            yield height, width


def _ods_extents(stream: IO[bytes]) -> Iterator[tuple[int, int]]:
    sheet, height, width = b"", 0, 0
    for table, row, column, attributes in _ods_cells(stream):
        if table is not sheet:
            yield height, width
            sheet, height, width = table, 0, 0
        if b"office:value" in attributes:
            height, width = row, max(width, column)
    yield height, width


def ods_merges(archive: zipfile.ZipFile, sheet: str) -> list[Merge]:
    """calamine gives the merged cells of xlsx and xls only."""
    merges = []
    with archive.open("content.xml") as stream:
        for table, row, column, attributes in _ods_cells(stream):
            spans = dict(_ODS_SPANS.findall(attributes))
            name = _ODS_NAME.search(table) if spans else None
            if name and html.unescape(name[1].decode()) == sheet:
                down, across = (int(spans.get(way, 1)) for way in (b"rows", b"columns"))
                merges.append(((row - 1, column - 1), (row + down - 2, column + across - 2)))
    return merges


def _ods_cells(stream: IO[bytes]) -> Iterator[tuple[bytes, int, int, bytes]]:
    """Each cell's table attributes, last row and column from 1, and own attributes."""
    table, row, column = b"", 0, 0
    for chunk in _whole_tags(stream):
        for tag, attributes in _ODS_TAG.findall(chunk):
            repeats = _ODS_REPEATS.search(attributes)
            times = int(repeats[1]) if repeats else 1
            if tag == b"table":
                table, row = attributes, 0
            elif tag == b"table-row":
                row, column = row + times, 0
            else:
                column += times
                yield table, row, column, attributes


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    """Chunks that end before a tag, not within one."""
    tail = b""
    while chunk := stream.read(MEGABYTE):
        head, bracket, rest = chunk.rpartition(b"<")
        yield tail + head
        tail = bracket + rest
    yield tail


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
