"""Text to a grid of cells: find the separator, and split."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from omegalens.errors import InputError
from omegalens.io.limits import CELLS
from omegalens.io.tables.cells import is_number
from omegalens.io.tables.grid import Grid, from_lists, from_rows
from omegalens.wording import quoted

# Commas come last: they also occur inside the cells of files that use another separator.
_SEPARATORS = "\t;|,"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_LINES_TO_SNIFF = 200
_CELLS_TO_SNIFF = 8
_BYTES_TO_SNIFF = 2**18
_R_WORDS = ("NA", "NaN", "Inf", "TRUE", "FALSE")


def find_separator(content: bytes, given: str | None, one_column_likely: bool = False) -> str:
    """The separator that yields the most numbers in rows of one length. " " is any spacing."""
    if given is not None:
        separator = _NAMED.get(given, given)
        if len(separator) != 1 or separator in '"\r\n\0' or not separator.isascii():
            raise InputError(f'The separator is {quoted(given)}. Give one character, such as ";".')
        return separator
    top = content[:_BYTES_TO_SNIFF].decode(errors="ignore").split("\n")
    if declared := re.fullmatch(r'"?sep=([\t;|,:])"?', top[0]):
        return declared[1]
    lines = [line for line in top if line.strip()]
    lines = lines[:: 1 + len(lines) // _LINES_TO_SNIFF]
    if _is_one_column_with_commas(lines, one_column_likely):
        return ";"
    scores = {separator: _separator_score(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if not scores[best][1]:
        best = ","
    (digits, rows), (spaced_digits, spaced_rows) = scores[best], _separator_score(lines, " ")
    spaced = spaced_digits > digits and (spaced_rows >= rows or spaced_digits > 2 * digits > 0)
    return " " if spaced and 2 * spaced_rows >= min(len(lines), 20) else best


def separator_between(content: bytes, names: Sequence[str]) -> str | None:
    """The separator that yields most of `names`. A few rows may hold too few numbers to tell."""
    top = content[:_BYTES_TO_SNIFF].decode(errors="ignore") if len(names) > 1 else ""
    for separator in _SEPARATORS:
        for line in top.split("\n", _LINES_TO_SNIFF)[:_LINES_TO_SNIFF]:
            cells = {cell.strip(' "') for cell in line.split(separator)}
            if 2 * len(cells.intersection(names)) > len(names):
                return separator
    return None


def _separator_score(lines: list[str], separator: str) -> tuple[int, int]:
    """For the best row length: the characters that lie in numbers, and the rows."""
    digits: Counter[int] = Counter()
    rows: Counter[int] = Counter()
    for line in lines:
        if separator not in line:
            continue
        try:
            cells = next(_reader([line], separator, strict=False))
        except csv.Error:
            continue
        if len(cells) > 1:
            step = 1 + len(cells) // _CELLS_TO_SNIFF
            sample = [cell.strip() for cell in cells[::step]]
            if separator == " " and all(cell.endswith((",", ";")) for cell in cells[:-1]):
                continue  # The spaces only follow another separator.
            digits[len(cells)] += step * sum(len(cell) + 1 for cell in sample if is_number(cell))
            rows[len(cells)] += 1
    return max(((digits[width], rows[width]) for width in rows), default=(0, 0))


def _is_one_column_with_commas(lines: list[str], likely: bool) -> bool:
    """True for one column with decimal commas, as shown by 0,05 or -0,2, or by a single name."""
    named = len(lines) > 1 and not re.search(r"[,;\t]", lines[0]) and not is_number(lines[0])
    cells = [line.strip() for line in lines[named:]]
    if not all(re.fullmatch(r"[+−-]?\d{1,18}(,\d+([eE][+-]?\d+)?)?", cell) for cell in cells):
        return False
    if not any("," in cell for cell in cells):
        return False
    if any(re.search(r"^[−-]0,|,0\d|^[^,]*$", cell) for cell in cells):
        return True
    wholes = [int(cell.partition(",")[0].replace("−", "-")) for cell in cells]
    directions = {np.sign(after - before) for before, after in pairwise(wholes)}
    return (named or likely) and directions not in ({1}, {-1})


def has_bare_na(content: bytes, separator: str) -> bool:
    """True if names and labels stand in quotes but NA never does, which is how R marks a gap."""
    if b"NA" not in content or b'"NA"' in content:
        return False
    top = content[:_BYTES_TO_SNIFF].decode(errors="ignore")
    if not (first := re.search(r'"\w[\w .()/-]*"', top)):
        return False
    body, count = re.subn(r'"[^"]*"', "", top[first.end() :].partition("\n")[2])
    words = re.findall(rf"(?:^|{re.escape(separator)}) *([^\W\d]\w*)", body, re.M)
    return 10 * sum(word not in _R_WORDS for word in words) <= count


def split(name: str, content: bytes, separator: str) -> Grid:
    """The cells of UTF-8 text."""
    # Runs of spaces count once, so those are counted after they are merged.
    marks = 0 if separator == " " or b'"' in content else content.count(separator.encode())
    CELLS.check(marks + content.count(b"\n"), name)
    lines = pc.split_pattern(pa.array([content], pa.large_binary()), b"\n").flatten()
    lines = lines.view(pa.large_string())
    if b'"' in content:
        # Quotes around cells without a separator can simply go. The others need a real parser.
        shielded = rf'[^"\n\x{{{ord(separator):x}}}]*'
        cell = rf'(?:"{shielded}"|{shielded})'
        simple = rf"^{cell}(?:\x{{{ord(separator):x}}}{cell})*$"
        if separator == " " or not pc.all(pc.match_substring_regex(lines, simple)).as_py():
            return from_rows(name, _quoted_rows(name, content.decode(), separator))
        lines = pc.replace_substring(lines, '"', "")
        CELLS.check(content.count(separator.encode()), name)
    if separator == " ":
        lines = pc.ascii_trim_whitespace(lines)
        if len(content) > 2 * CELLS.value:
            CELLS.check(pc.sum(pc.count_substring_regex(lines, r"\s+")).as_py(), name)
        rows = pc.ascii_split_whitespace(lines)
    else:
        rows = pc.split_pattern(lines, separator)
    return from_lists(name, rows, np.arange(1, len(lines) + 1))


def _reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _quoted_rows(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its first line."""
    padding = rf'(?<=[^\s"{re.escape(separator)}]") +(?={re.escape(separator)}|$)'

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            CELLS.check(line.count(separator), name)
            yield re.sub(padding, "", line) if '" ' in line and separator != " " else line

    first, reader = 1, _reader(lines(), separator, strict=True)
    try:
        for row in reader:
            yield first, row
            first = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {first}, cannot be split into cells ({error}). "
            "Check that each opening quote is closed at the end of its cell."
        ) from error
