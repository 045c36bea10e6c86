"""Finding repeated measurements of one specimen or patient among rows that have no group."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import mannwhitneyu, rankdata
from sklearn.neighbors import NearestNeighbors

from omegalens.arrays import Bools, Floats, Ints
from omegalens.progress import checkpoint

MOST_REPLICATES = 10
# A mean gap counts as wide above _WIDE_GAP + _GAP_NOISE / √n. A few rows must not decide it.
_WIDE_GAP, _GAP_NOISE, _WIDEST_GAP = 2.0, 6.0, 10.0
_SIGNIFICANCE = 1e-4  # the level of each test for runs
_BLOCK_ROWS = 1000
_MOST_FEATURES = 2000
_FEWEST_ROWS, _FEWEST_RUNS = 8, 5
_FEWEST_FEATURES_TO_STANDARDIZE = 10


def likely_replicates(X: Floats, targets: Ints | None, is_measured: bool) -> Iterator[Ints]:
    """Pairs (2, k) of likely replicates among the rows X (n, F), from each test in turn.

    The rows must be distinct. `targets` (n,) are class codes, or the ranks of measured values.
    """
    if len(X) < _FEWEST_ROWS:
        return
    views = _views(X)
    for Z in views:
        yield _close_pairs(Z)
    if targets is None:
        return
    rows = np.arange(len(X))
    lengths = range(2, MOST_REPLICATES + 1)
    yield _runs(views, rows, targets, [rows[1:] % length == 0 for length in lengths])
    if is_measured:  # replicates share their reference value, wherever they stand in the file
        order = np.lexsort((np.random.default_rng(0).random(len(X)), targets))
        yield _runs(views, order, targets, [np.diff(targets[order]) > 0])


def _views(X: Floats) -> list[Floats]:
    """Versions of X to measure distances in. Ranks keep scales and outliers from dominating.

    A missing value gets the median rank. Baseline and gain differ between replicate spectra, so
    a second version standardizes each row first.
    """
    X = X[:, :: -(-X.shape[1] // _MOST_FEATURES)]
    views = [X]
    if X.shape[1] >= _FEWEST_FEATURES_TO_STANDARDIZE:
        filled = np.nan_to_num(X)
        spread = filled.std(axis=1, keepdims=True)
        views.append((X - filled.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1))
    return [_centred_ranks(view) for view in views]


def _centred_ranks(X: Floats) -> Floats:
    checkpoint()
    gaps = np.isnan(X)
    ranks = rankdata(np.where(gaps, np.inf, X), axis=0)
    return np.where(gaps, 0.0, ranks / (1 + np.sum(~gaps, axis=0)) - 0.5)


def _close_pairs(Z: Floats) -> Ints:
    """Pair rows with their close neighbours, if for many rows the next one is far further away."""
    none, count = np.empty((2, 0), dtype=np.intp), min(2 * MOST_REPLICATES, len(Z) // 2)
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(Z)
    order = np.random.default_rng(0).permutation(len(Z))
    pairs: list[Ints] = []
    for rows in np.array_split(order, -(-len(Z) // _BLOCK_ROWS)):
        checkpoint()
        distances, neighbours = search.kneighbors(Z[rows])
        gaps = _relative_gaps(distances[:, 1:])[:, : count // 2]
        if not pairs:
            means = np.minimum(gaps, _WIDEST_GAP).mean(axis=0)
            wide = np.flatnonzero(means > _WIDE_GAP + _GAP_NOISE / np.sqrt(len(rows)))
            if not len(wide):
                return none
        # At a rank where gaps are not wide on average, only a very wide one counts.
        gaps = gaps[:, : wide[-1] + 1]
        least = np.where(np.isin(np.arange(gaps.shape[1]), wide), _WIDE_GAP, _WIDEST_GAP / 2)
        gaps = np.where(gaps > least, gaps, 0)
        before_gap = np.where(gaps.any(axis=1), gaps.argmax(axis=1) + 1, 0)
        row, rank = np.nonzero(np.arange(count) < before_gap[:, None])
        pairs.append(np.stack([rows[row], neighbours[row, rank + 1]]))
    return np.hstack(pairs)


def _relative_gaps(distances: Floats) -> Floats:
    """(n, K − 1) the step from each of a row's K nearest neighbours to the next; 1 is usual.

    Among independent rows, k ln(r_{k+1} / r_k) has the same mean for every k, whatever the density.
    """
    logs = np.log(np.maximum(distances, np.finfo(float).eps))
    gaps = np.arange(1, distances.shape[1]) * np.diff(logs, axis=1)
    return gaps / (np.median(gaps.mean(axis=0)) or np.inf)


def _runs(views: list[Floats], order: Ints, targets: Ints, candidates: list[Bools]) -> Ints:
    """Pairs of successive rows in `order`, if they come in runs that resemble each other.

    Noisy replicates are no closer than other neighbours, but the step from row to row is shorter
    inside a run than between two. Each candidate (n − 1,) marks the steps between runs.
    """
    same = np.diff(targets[order]) == 0
    least, inside = _SIGNIFICANCE, np.zeros_like(same)
    for steps in (np.linalg.norm(np.diff(Z[order], axis=0), axis=1) for Z in views):
        for border in candidates:
            if min(border.sum(), np.sum(~border)) < _FEWEST_RUNS or not same[~border].all():
                continue
            # A step into another class is long anyway, so it counts only if others are too few.
            between = border & same if np.sum(border & same) >= _FEWEST_RUNS else border
            p_value = mannwhitneyu(steps[~border], steps[between], alternative="less").pvalue
            if p_value < least:
                least, inside = p_value, ~border
    return np.stack([order[:-1][inside], order[1:][inside]])
