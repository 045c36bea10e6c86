"""Ranges on the axis: read from text, written as text, and the channels within them."""

import re
from unicodedata import normalize

import numpy as np

from omegalens.arrays import Bools, Floats
from omegalens.errors import InputError
from omegalens.wording import quoted

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER})(?:\s*(?:to|-|–|:)\s*({_NUMBER}))?", re.IGNORECASE)
_UNITS = r"nm|[uμ]m|cm\^?-1|(?<=\s)1/cm|ppm|m/z|k?ev|t?hz"

Ranges = tuple[tuple[float, float], ...]


def parse_ranges(text: str, unit: str | None = "") -> Ranges:
    """Read "850-900, 1000 to 1020 nm, 1043". `unit` is the axis's: "" if unknown, None for none."""
    ranges, own = [], _plain(unit or "")
    units = re.compile(f"{re.escape(own)}|{_UNITS}" if own else _UNITS)
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        if unit != "" and any(_unit(each) != _unit(own) for each in units.findall(_plain(part))):
            axis = f"axis, which is in {unit}" if unit else "channels, which are only numbered"
            raise InputError(
                f"{quoted(part)} has another unit than the {axis}. "
                f"Give the range in {unit or 'channel numbers'}."
            )
        if not (match := _RANGE.fullmatch(units.sub(" ", _plain(part)).strip())):
            raise InputError(f"{quoted(part)} is no range. Write ranges as in 850-900, 1000-1020.")
        ends = float(match[1]), float(match[2] or match[1])
        ranges.append((min(ends), max(ends)))
    return tuple(ranges)


def _plain(text: str) -> str:
    return normalize("NFKC", text).replace("−", "-").lower()


def _unit(text: str) -> str:
    return {"1/cm": "cm-1", "cm^-1": "cm-1", "um": "μm"}.get(text, text)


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
