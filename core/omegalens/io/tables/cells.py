"""What a single cell means: a number, a gap or text."""

import math
import re
from collections.abc import Iterable

import numpy as np

from omegalens.preprocessing.gap_marks import is_gap as is_gap

_PLAIN = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.I | re.A)
_SPELLINGS = str.maketrans("−–‐’\xa0\u202f\u2009０１２３４５６７８９．", "---'   0123456789.")
_CURRENCY_AND_QUOTES = re.compile(r"^([+-]?)(?:[$€£¥] ?|'|=\")| ?[%$€£¥]$|(?<=\d)\"$")
_POWER = re.compile(r"(?<=\d)(?:d(?=[+-]\d+$)| ?[×x*] ?10\^)", re.I)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.A)
_LONGEST_NUMBER = 400


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d+|\.(?!\d))?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:e[+-]?\d+)?", re.I | re.A)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def is_plain_number(cell: str) -> bool:
    """Stricter than `float`, which takes the name "1_2" for twelve."""
    return _PLAIN.fullmatch(cell) is not None


def is_finite_number(cell: str) -> bool:
    """True for a plain number other than "inf", or "1e999", which overflows."""
    return is_plain_number(cell) and math.isfinite(float(cell))


def is_number(cell: str) -> bool:
    """True for a number in any spelling, with either decimal mark."""
    if is_plain_number(cell.replace(",", ".")):
        return True
    return parse(cell, ".") is not None or parse(cell, ",") is not None


def is_text(cell: str) -> bool:
    """True for what is neither a number nor a gap."""
    return not (is_number(cell) or is_gap(cell))


def stem(cell: str) -> str:
    """What the names of a series have in common: "P7" and "P12" have one stem."""
    return re.sub(r"\d+", "0", cell)


def parse(cell: str, decimal: str) -> float | None:
    """The number in `cell`, if it is one under this decimal mark. "5%" gives 5."""
    if (decimal == "." or "." not in cell) and is_plain_number(cell):
        return float(cell)
    if decimal == "," and "." not in cell and is_plain_number(pointed := cell.replace(",", ".")):
        return float(pointed)
    if len(cell) > _LONGEST_NUMBER or not _NUMBER[decimal].fullmatch(
        cell := _without_symbols(cell)
    ):
        return None
    whole, _, fraction = cell.partition(decimal)
    if decimal == "," and "," in fraction:
        return None
    whole = re.sub(r"[.,' ]", "", whole)
    return float(f"{whole}.{fraction}" if fraction else whole)


def last_digit(value: float) -> float:
    """What the last decimal is worth: 0.01 for 2.25, and 1 for 300."""
    return 10.0 ** -len(np.format_float_positional(value).partition(".")[2])


def reads_two_ways(cell: str) -> bool:
    """True for "1.234" and "1,234", where the mark may stand for thousands."""
    return _EITHER.fullmatch(_without_symbols(cell)) is not None


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell leaves no doubt about."""
    marks: set[str] = set()
    for cell in cells:
        if any(mark in cell and mark not in marks for mark in ".,"):
            fitting = [mark for mark in ".," if parse(cell, mark) is not None]
            if len(fitting) == 1:
                marks.update(fitting)
    return marks


def _without_symbols(cell: str) -> str:
    """Without currency or per cent sign, and with the usual minus and exponent."""
    cell = _POWER.sub("e", _CURRENCY_AND_QUOTES.sub(r"\1", cell.translate(_SPELLINGS)))
    if len(cell) > 2 and cell[0] + cell[-1] == "()":
        return "-" + _CURRENCY_AND_QUOTES.sub(r"\1", cell[1:-1])
    return cell
