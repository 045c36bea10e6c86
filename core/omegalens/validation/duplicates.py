"""Rows so alike that holding one out while training on the other flatters the score."""

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from omegalens.arrays import Floats, Ints
from omegalens.progress import checkpoint

_FALSE_ALARMS = 1e-3
_NEIGHBOURS = 10
_CLOSE = 0.1  # of the distance to the tenth neighbour
_MOST_QUERIED = 2000
_RUN_LENGTHS = range(2, 7)
_FEWEST_RUNS = 5
_CURE = "This flatters the scores if they come from one specimen or patient: give them one group."


def duplicate_note(X: Floats, targets: Ints, assignment: Ints) -> str | None:
    """A warning if twins among the rows X (n, F) part ways in `assignment` (repeats, n).

    `targets` (n,) are equal for replicates: class codes, or codes of the measured values.
    """
    checkpoint()
    Z = np.asarray(StandardScaler().fit_transform(X))

    def parted(a: Ints, b: Ints) -> Ints:
        return np.flatnonzero((assignment[:, a] != assignment[:, b]).any(axis=0))

    rows, twins = _twins(Z)
    if len(crossing := parted(rows, twins)):
        first, second = sorted((rows[crossing[0]] + 1, twins[crossing[0]] + 1))
        count = len(np.union1d(rows[crossing], twins[crossing]))
        return (
            f"Near-duplicate rows cross folds: at least {count}, such as rows {first} and "
            f"{second} of those validated. {_CURE}"
        )
    checkpoint()
    # Baseline and gain differ between replicate spectra, so their shapes are compared as well.
    shapes = np.asarray(StandardScaler().fit_transform(X.T)).T
    if length := _run_length(Z, targets) or _run_length(shapes, targets):
        later = np.flatnonzero(np.arange(len(Z)) % length)
        if len(parted(later, later - 1)):
            return (
                f"Near-duplicate rows cross folds: the rows come in runs of {length} that "
                f"resemble each other, as replicates do. {_CURE}"
            )
    return None


def _twins(Z: Floats) -> tuple[Ints, Ints]:
    """Pairs of rows that are equal, or closer than chance would put them."""
    distinct, first, kinds = np.unique(Z, axis=0, return_index=True, return_inverse=True)
    rows, twins = np.arange(len(Z)), first[kinds]
    far = min(_NEIGHBOURS, (len(distinct) - 1) // 2)
    if far < 2:
        return rows, twins
    checkpoint()
    queried = np.random.default_rng(0).permutation(len(distinct))[:_MOST_QUERIED]
    search = NearestNeighbors(n_neighbors=2 * far + 1, algorithm="brute").fit(distinct)
    distances, neighbours = search.kneighbors(distinct[queried])
    # In d dimensions a ball's content grows as its radius to the d, so that in few dimensions
    # chance alone makes close pairs. The distances to farther neighbours tell 1/d.
    reach = np.maximum(distances[:, [far, -1]], np.finfo(float).eps)
    inverse_dimension = np.mean(np.log2(reach[:, 1] / reach[:, 0]))
    limit = min(_CLOSE, (_FALSE_ALARMS / far / len(queried)) ** inverse_dimension)
    close = distances[:, 1] < limit * reach[:, 0]
    return (
        np.append(rows, first[neighbours[close, 0]]),
        np.append(twins, first[neighbours[close, 1]]),
    )


def _run_length(Z: Floats, targets: Ints) -> int | None:
    """The length of the runs in which replicates stand, if they do.

    Noisy replicates are no closer than other neighbours, but the step from row to row is
    shorter inside a run than between two. A mere drift has no such rhythm.
    """
    steps = np.linalg.norm(np.diff(Z, axis=0), axis=1)
    same = targets[1:] == targets[:-1]
    chances = {}
    for length in _RUN_LENGTHS:
        border = np.arange(1, len(Z)) % length == 0
        if border.sum() >= _FEWEST_RUNS and same[~border].all():
            # A step into another class is long anyway; use those only for want of others.
            between = border & same if np.sum(border & same) >= _FEWEST_RUNS else border
            chances[length] = mannwhitneyu(steps[~border], steps[between], alternative="less")[1]
    likely = [length for length, p in chances.items() if p < _FALSE_ALARMS / len(_RUN_LENGTHS)]
    return min(likely, key=chances.__getitem__, default=None)
