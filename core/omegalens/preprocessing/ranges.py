"""Ranges on the axis: as text, as the channels they leave, and the stretches between gaps."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from omegalens.arrays import Bools, Floats, Ints
from omegalens.errors import InputError
from omegalens.wording import quoted

if TYPE_CHECKING:
    from omegalens.preprocessing.steps import Steps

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


def kept_channels(axis: Floats, steps: Steps) -> Ints:
    """The indices of the channels that the ranges leave, in the axis's own order."""
    kept = (_within(axis, steps.keep) if steps.keep else True) & ~_within(axis, steps.cut)
    if not kept.any():
        raise InputError(
            f"The ranges leave no channel of the axis, which runs from {axis.min():g} to "
            f"{axis.max():g}. On the Prepare page, keep more or cut less."
        )
    return np.flatnonzero(kept)


def _within(axis: Floats, ranges: Ranges) -> Bools:
    inside = np.zeros(len(axis), dtype=bool)
    for low, high in ranges:
        if not (hit := (low <= axis) & (axis <= high)).any():
            raise InputError(
                f"The range {format_ranges(((low, high),))} holds no channel; the axis runs from "
                f"{axis.min():g} to {axis.max():g}. On the Prepare page, widen or remove it."
            )
        inside |= hit
    return inside
