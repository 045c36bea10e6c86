"""The one definition of an independent sample, which is called a unit.

A unit is the rows of one group, of one row and its copies, or of one set of likely replicates.
No split, fold or subsample divides a unit, and no test counts one twice.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from omegalens.arrays import Floats, Ints, Labels
from omegalens.resampling.replicates import MOST_REPLICATES, likely_replicates

KEPT_TOGETHER = "were kept together in every split"
_LARGEST_SHARE_OF_CLASS = 0.5
_FEWEST_SETS = 4


@dataclass(frozen=True, eq=False)
class Units:
    """`labels` (n,) numbers the units from 0. `joined` describes any rows joined beyond groups."""

    labels: Ints
    joined: str | None = None

    def note(self, rows: Ints) -> str | None:
        """A sentence on the units among `rows`, if they go beyond the given groups."""
        count = len(np.unique(self.labels[rows]))
        if self.joined is None or count == len(rows):
            return None
        return (
            f"{self.joined} {KEPT_TOGETHER}: the {len(rows):,} rows count as "
            f"{count:,} independent samples."
        )


def independent_units(
    X: Floats,
    groups: Labels | None = None,
    y: Labels | None = None,
    *,
    is_measured: bool = False,
    find_replicates: bool = True,
) -> Units:
    """For rows X (n, F) with the target `y`. A row whose group is "" belongs to none.

    Replicates are looked for only where no group has several rows.
    """
    rows = np.arange(len(X))
    grouped = rows if groups is None else _numbered_groups(groups)
    originals = _originals(X)
    labels = _merged(grouped, np.stack([rows, originals]))
    joined = "Identical rows" if labels.max() < grouped.max() else None
    if find_replicates and grouped.max() + 1 == len(X):
        distinct, targets = np.unique(originals), None
        if y is not None:
            targets = pd.factorize(pd.Series(y).where(y.astype(str) != ""), sort=True)[0]
            distinct = distinct[targets[distinct] >= 0]  # rows without a target take no part
        own = None if targets is None else targets[distinct]
        for pairs in likely_replicates(X[distinct], own, is_measured):
            pairs = _plausible(distinct[pairs], len(X), None if is_measured else targets)
            if (merged := _merged(labels, pairs)).max() < labels.max():
                labels, joined = merged, "Rows that are as alike as replicates"
    return Units(labels, joined)


def _numbered_groups(groups: Labels) -> Ints:
    labels = np.unique(groups, return_inverse=True)[1]
    if groups.dtype.kind == "U":
        labels = np.where(groups == "", len(groups) + np.arange(len(groups)), labels)
    return np.unique(labels, return_inverse=True)[1]


def _originals(X: Floats) -> Ints:
    """(n,) the first row equal to each. Copies are ignored if chance alone would give some."""
    cells = np.ascontiguousarray(np.where(np.isnan(X), np.nan, X + 0.0))  # one NaN, and no −0
    rows = cells.view(np.dtype((np.void, cells.itemsize * cells.shape[1]))).ravel()
    _, first, kinds = np.unique(rows, return_index=True, return_inverse=True)
    copies_by_chance = float(len(X))  # of one row, if the columns were independent
    for column in cells.T:
        copies_by_chance *= np.sum((np.unique(column, return_counts=True)[1] / len(X)) ** 2)
        if copies_by_chance < 1:
            return np.where(np.isnan(X).all(axis=1), np.arange(len(X)), first[kinds])
    return np.arange(len(X))


def _merged(labels: Ints, pairs: Ints) -> Ints:
    """The units after those that a pair of rows (2, k) connects have become one."""
    links = coo_array((np.ones(pairs.shape[1]), tuple(labels[pairs])), (labels.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][labels].astype(np.intp)


def _plausible(pairs: Ints, rows: int, classes: Ints | None) -> Ints:
    """The pairs that form sets like replicates: small, many, and each a minority of its class.

    Other sets are alike for another reason, as a class or a few outliers are.
    """
    sets = _merged(np.arange(rows), pairs)
    is_small = np.bincount(sets)[sets] <= 2 * MOST_REPLICATES
    if classes is not None:
        table = pd.DataFrame({"set": sets, "class": classes})
        own, whole = (table.groupby(by).transform("size") for by in (["set", "class"], "class"))
        fills = (own > 1) & (own > _LARGEST_SHARE_OF_CLASS * whole)
        is_small &= ~fills.groupby(sets).transform("any").to_numpy()
    kept = pairs[:, is_small[pairs[0]]]
    return kept if len(np.unique(sets[kept[0]])) >= _FEWEST_SETS else kept[:, :0]
