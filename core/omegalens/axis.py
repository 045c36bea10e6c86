"""Positions on an axis: its gaps, which no filter or band crosses, and matching another axis."""

import numpy as np

from omegalens.arrays import Bools, Floats, Ints

_GAP_IN_STEPS = 4.0
_ROUNDING_IN_STEPS = 0.1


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
    """For each step from one kept channel to the next, whether it crosses a gap or a cut."""
    kept = np.arange(len(axis)) if kept is None else kept
    stretch_of = np.empty(len(kept), dtype=np.intp)
    for number, channels in enumerate(stretches(axis, kept)):
        stretch_of[channels] = number
    return np.diff(stretch_of) != 0


def matching_positions(wanted: Floats, offered: Floats, rounding: Floats | float = 0.0) -> Ints:
    """For each wanted position the offered one that differs by rounding alone, or −1.

    That is a tenth of a step, or up to half a step where the wanted ones are known to have been
    rounded by as much as `rounding`.
    """
    order = np.argsort(offered)
    rising = offered[order]
    nearest = np.searchsorted((rising[1:] + rising[:-1]) / 2, wanted)
    steps = np.diff(rising)[np.maximum(nearest - 1, 0)] if len(rising) > 1 else 0.0
    tolerance = np.maximum(_ROUNDING_IN_STEPS * steps, np.minimum(rounding, steps / 2))
    return np.where(np.abs(rising[nearest] - wanted) <= tolerance, order[nearest], -1)


def interpolated(X: Floats, own: Floats, axis: Floats) -> Floats:
    """The spectra X (n, F), which lie on the axis `own`, at the positions `axis`."""
    if np.array_equal(own, axis):
        return X
    order = np.argsort(own)
    return np.array([np.interp(axis, own[order], row[order]) for row in X])
