"""The gaps of an axis, which no filter, band or drawn line crosses."""

import numpy as np

from omegalens.arrays import Bools, Floats, Ints

_GAP_IN_STEPS = 4.0


def stretches(axis: Floats, kept: Ints) -> list[Ints]:
    """Indices into `kept`, by rising position, split at cuts and at gaps in the axis itself."""
    order = np.argsort(axis[kept], kind="stable")
    ranks = np.argsort(np.argsort(axis, kind="stable"))[kept][order]
    spacing = np.diff(np.sort(axis))
    # Measured against the nearby steps, since a spacing may grow along the axis.
    jumps = np.zeros(len(axis), dtype=bool)
    if len(spacing) > 2:
        nearby = np.lib.stride_tricks.sliding_window_view(np.pad(spacing, 3, "reflect"), 7)
        jumps[:-1] = spacing > _GAP_IN_STEPS * np.median(nearby, axis=1)
    return np.split(order, np.flatnonzero((np.diff(ranks) > 1) | jumps[ranks[:-1]]) + 1)


def axis_gaps(axis: Floats, kept: Ints | None = None) -> Bools:
    """For each step from one kept channel to the next, whether it leaves a stretch."""
    kept = np.arange(len(axis)) if kept is None else kept
    stretch_of = np.empty(len(kept), dtype=np.intp)
    for number, channels in enumerate(stretches(axis, kept)):
        stretch_of[channels] = number
    return np.diff(stretch_of) != 0
