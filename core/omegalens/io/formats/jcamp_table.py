"""The numbers of a JCAMP-DX table (McDonald and Wilks 1988, section 5)."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.io.limits import LINE_POINTS
from omegalens.wording import quoted

Line = tuple[int, str]  # its number in the file, and its text
LineStart = tuple[int, int, float]  # a line's number, the index of its first point, and its X

_DECIMAL = r"(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)"
_PLAIN = re.compile(rf"[+-]?{_DECIMAL}(?:[Ee][+-]?[0-9]++)?(?![0-9.])|\?|([^\s,;])")
_COMPRESSED = re.compile(
    rf"(?:[+-]?{_DECIMAL}|[@%A-Ra-r][0-9]*+\.?+[0-9]*+|[S-Zs][0-9]*+)(?![0-9.])|\?|([^\s,;])"
)


def _digits(rising: str, falling: str) -> dict[str, str]:
    """The signed first digit that each letter stands for."""
    return {letter: str(digit) for digit, letter in enumerate(rising)} | {
        letter: str(-digit) for digit, letter in enumerate(falling, 1)
    }


_SQZ = _digits("@ABCDEFGHI", "abcdefghi")
_DIF = _digits("%JKLMNOPQR", "jklmnopqr")
_DUP = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}


class Damaged(InputError):
    """The file contradicts itself or the standard. The message is the cause alone."""


def decode_pairs(lines: Sequence[Line], count: int) -> Floats:
    """The (count, 2) numbers of an (XY..XY) table."""
    numbers = array("d")
    for number, text in lines:
        numbers.extend(map(_plain, _tokens(number, re.sub(r"[()]", " ", text), _PLAIN)))
    if len(numbers) != 2 * count:
        raise Damaged(f"NPOINTS is {count}, but the table holds {len(numbers) / 2:.12g} pairs")
    return np.array(numbers).reshape(count, 2)


def decode_ordinates(
    lines: Sequence[Line], count: int, compressed: bool
) -> tuple[Floats, list[LineStart], list[str]]:
    """The unscaled values (count,) of an (X++(Y..Y)) table, its lines' starts, and notes."""
    values = array("d")
    starts = []
    notes = []
    repeats_last = False
    for number, text in lines:
        tokens = list(_tokens(number, text, _COMPRESSED if compressed else _PLAIN))
        if len(tokens) < 2 or tokens[0][0] not in "+-.0123456789":
            raise Damaged(f"line {number}, {quoted(text)}, is not an X followed by values")
        x, *ordinates = tokens
        row, ends_in_difference = _expand(number, ordinates, count - len(values) + repeats_last)
        starts.append((number, len(values) - repeats_last, float(x)))
        if repeats_last and not math.isclose(row[0], values[-1], rel_tol=1e-12, abs_tol=1e-6):
            # Some instruments close the table with a zero in place of the check value.
            if number != lines[-1][0] or ordinates != ["@"]:
                raise Damaged(
                    f"the Y check value of line {number} is {row[0]:.12g}, "
                    f"but the line before ends in {values[-1]:.12g}"
                )
            notes = ["The last Y check value is 0, so the last line could not be checked."]
        values.extend(row[repeats_last:])
        repeats_last = ends_in_difference
    if len(values) != count:
        raise Damaged(f"NPOINTS is {count}, but the table holds {len(values)} points")
    return np.array(values), starts, notes


def _expand(number: int, tokens: list[str], room: int) -> tuple["array[float]", bool]:
    """The values of one line, and whether the last is given as a difference."""
    row = array("d")
    difference = None
    repeatable = False
    for token in tokens:
        letter, rest = token[0], token[1:]
        if letter in _DUP:
            if not repeatable:
                raise Damaged(f"the count {quoted(token)} in line {number} follows no value")
            more = int(_DUP[letter] + rest[:18]) - 1
            if len(row) + more > room:
                raise Damaged(f"line {number} repeats a value beyond the NPOINTS of the header")
            LINE_POINTS.check(len(row) + more, f"Line {number} of the JCAMP-DX file")
            last, step = row[-1], difference or 0.0
            row.extend(last + step * times for times in range(1, more + 1))
        elif letter in _DIF:
            if not row or math.isnan(row[-1]):
                raise Damaged(f"the difference {quoted(token)} in line {number} follows no value")
            difference = float(_DIF[letter] + rest)
            row.append(row[-1] + difference)
        else:
            difference = None
            row.append(float(_SQZ[letter] + rest) if letter in _SQZ else _plain(token))
        repeatable = letter not in _DUP
    return row, difference is not None


def _tokens(number: int, text: str, pattern: re.Pattern[str]) -> Iterator[str]:
    for match in pattern.finditer(text):
        if match[1]:
            raise Damaged(f"line {number}, {quoted(text)}, does not belong in a table of numbers")
        yield match[0]


def _plain(token: str) -> float:
    return math.nan if token == "?" else float(token)
