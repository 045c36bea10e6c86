"""An axis that repeats a position or doubles back, made to run one way."""

import numpy as np

from omegalens.arrays import Floats
from omegalens.io.tables.axis import runs_one_way
from omegalens.wording import counted, listed

_FEWEST_WITH_REPEATS = 8
_FEWEST_SPLICED = 20
# The sum of the steps, over the axis's range. Overlapping detectors add little; a second pass, 1.
_MOST_AXIS_TRAVEL = 1.6


def without_ties(positions: Floats) -> Floats:
    """Without the positions that equal the one before."""
    return positions[np.append(True, positions[1:] != positions[:-1])]


def passes_once(positions: Floats) -> bool:
    """True for the axis of one spectrum, even with a few repeats or an overlap."""
    distinct = without_ties(positions)
    if not runs_one_way(distinct, 0.9) or np.unique(positions, return_counts=True)[1].min() > 1:
        return False
    scaled = distinct / np.abs(distinct).max()
    steps, span = np.abs(np.diff(scaled)), np.ptp(scaled)
    return bool(steps[steps < span / 2].sum() < _MOST_AXIS_TRAVEL * span)


def sorted_and_averaged(values: Floats, axis: Floats) -> tuple[Floats, Floats, list[str]] | None:
    """`values` (n, F) in the order of the axis, averaged where it repeats; the axis; and notes.

    None if the axis is too short or too disordered for that to be its likely fault.
    """
    if len(axis) < _FEWEST_WITH_REPEATS or not np.isfinite(axis).all() or not passes_once(axis):
        return None
    doubles_back = not runs_one_way(distinct := without_ties(axis))
    if doubles_back and len(axis) < _FEWEST_SPLICED:
        return None
    notes = [
        "The axis doubles back, as where two detectors overlap, and was sorted."
    ] * doubles_back
    direction = 1 if np.mean(distinct[1:] > distinct[:-1]) > 0.5 else -1
    order = np.argsort(direction * axis, kind="stable")
    _, starts, counts = np.unique(direction * axis[order], return_index=True, return_counts=True)
    values, axis = values[:, order], axis[order][starts]
    if len(repeated := axis[counts > 1]):
        known = ~np.isnan(values)
        with np.errstate(all="ignore"):
            sums = np.add.reduceat(np.where(known, values, 0), starts, axis=1)
            values = sums / np.add.reduceat(known, starts, axis=1)
        notes.append(
            f"The axis repeats {counted(len(repeated), 'position')}: "
            f"{listed([f'{x:.7g}' for x in repeated])}. The values at each are averaged."
        )
    return values, axis, notes
