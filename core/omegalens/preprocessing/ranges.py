"""Ranges on the axis: read from text, written as text, and the channels within them."""

import re

import numpy as np

from omegalens.arrays import Bools, Floats
from omegalens.errors import InputError
from omegalens.wording import quoted

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})(?:\s*(?:to|-|–|:)\s*({_NUMBER}))?", re.IGNORECASE)

Ranges = tuple[tuple[float, float], ...]


def parse_ranges(text: str) -> Ranges:
    """Read "850-900, 1000 to 1020, 1043"."""
    ranges = []
    for part in filter(None, map(str.strip, re.split("[,;]", text.replace("−", "-")))):
        if not (match := _RANGE.fullmatch(part)):
            raise InputError(f"{quoted(part)} is no range. Write ranges as in 850-900, 1000-1020.")
        ends = float(match[1]), float(match[2] or match[1])
        ranges.append((min(ends), max(ends)))
    return tuple(ranges)


def format_ranges(ranges: Ranges) -> str:
    return ", ".join(f"{a:.10g}" if a == b else f"{a:.10g} to {b:.10g}" for a, b in ranges)


def within(axis: Floats, ranges: Ranges) -> Bools:
    inside = np.zeros(len(axis), dtype=bool)
    for low, high in ranges:
        if not (hit := (low <= axis) & (axis <= high)).any():
            raise InputError(
                f"The range {format_ranges(((low, high),))} holds no channel; the axis runs from "
                f"{axis.min():g} to {axis.max():g}. On the Prepare page, widen or remove it."
            )
        inside |= hit
    return inside
