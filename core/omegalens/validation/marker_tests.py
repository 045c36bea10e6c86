"""What each feature tells alone: its direction, fold change, effect size and rank test.

One linear model of the classes and the confounders is fitted to the ranks, to the logarithms and
to the values. Without confounders, its test is Kruskal and Wallis's, or Wilcoxon's for pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control, rankdata

from omegalens.arrays import Bools, Floats, Ints
from omegalens.preprocessing.adjustment import centred_basis
from omegalens.progress import checkpoint

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class MarkerTests:
    """All are (F,), and NaN where they are not defined.

    Attributes
    ----------
    marked : the class that differs most from the others. The next three set it against those.
    effects : the rank-biserial correlation.
    fold_changes : the ratio of the geometric means, if all values are positive.
    differences : of the means.
    p_values : for the hypothesis that no class differs.
    counts : the independent samples that have a value.
    """

    marked: Ints
    effects: Floats
    fold_changes: Floats
    differences: Floats
    p_values: Floats
    counts: Ints

    def table(self, classes: Sequence[str], positive: int | None = None) -> pd.DataFrame:
        """Of two classes, the `positive` one is set against the other, or else the second."""
        marked = np.full_like(self.marked, positive != 0) if len(classes) == 2 else self.marked
        sign = np.where(marked == self.marked, 1, -1)
        effects, tested = sign * self.effects, np.isfinite(self.p_values)
        rates = np.full(len(effects), np.nan)
        rates[tested] = false_discovery_control(self.p_values[tested])
        disagree = (self.effects == 0) | (self.effects * (self.fold_changes - 1) < 0)
        words = np.select([disagree, effects > 0, effects < 0], ["unclear", "higher", "lower"], "")
        directions = [
            f"{w} in {classes[k]}" if w else "" for w, k in zip(words, marked, strict=True)
        ]
        return pd.DataFrame(
            {
                "direction": directions,
                "fold change": self.fold_changes**sign,
                "difference": sign * self.differences,
                "effect size": effects,
                "p-value": self.p_values,
                "FDR": rates,
                "samples": self.counts,
            }
        )


def counted_once(X: Floats, codes: Ints, units: Ints) -> tuple[pd.DataFrame, bool]:
    """Each unit's medians, indexed by unit and class, and whether the design is paired.

    It is if the units with several classes are at least half of all, and hold every class. Only
    those are then kept. Otherwise each of them stands for one of its classes, taken in turn.
    """
    cells = pd.DataFrame(X).groupby([units, codes]).median()
    unit, code = (cells.index.get_level_values(level).to_numpy() for level in (0, 1))
    _, first, number, sizes = np.unique(unit, True, True, True)
    is_mixed = sizes[number] > 1
    if np.mean(sizes > 1) >= 0.5 and set(code[is_mixed]) == set(code):
        return cells[is_mixed], True
    return cells.iloc[first + np.cumsum(sizes > 1) % sizes], False


def marker_tests(
    X: Floats, codes: Ints, units: Ints, confounders: Floats | None = None
) -> MarkerTests:
    """Of rows X (n, F), whose gaps are NaN and are left out. `confounders` is (n, k)."""
    cells, is_paired = counted_once(X, codes, units)
    unit, code = (cells.index.get_level_values(level).to_numpy() for level in (0, 1))
    classes = (code[:, None] == np.arange(codes.max() + 1)).astype(float)
    others = np.zeros((len(cells), 0))
    if confounders is not None:
        others = pd.DataFrame(confounders).groupby([units, codes]).mean().loc[cells.index].values
    values, found = cells.to_numpy(), np.full((6, X.shape[1]), np.nan)
    found[[0, -1]] = 0
    alike: dict[bytes, list[int]] = {}  # features with the same gaps share a fit
    for feature, has_value in enumerate(~np.isnan(values.T)):
        alike.setdefault(has_value.tobytes(), []).append(feature)
    for features in alike.values():
        checkpoint()
        rows: Bools = ~np.isnan(values[:, features[0]])
        if is_paired:
            rows &= np.bincount(unit, rows)[unit] > 1
        found[-1, features] = len(set(unit[rows]))
        if len(set(code[rows])) > 1:
            blocks = np.unique(unit[rows] * is_paired, return_inverse=True)[1]
            own = values[:, features][rows]
            found[:-1, features] = _tests(own, classes[rows], others[rows], blocks, is_paired)
    marked, effects, fold_changes, differences, p_values, counts = found
    return MarkerTests(
        marked.astype(np.intp), effects, fold_changes, differences, p_values, counts.astype(np.intp)
    )


def _tests(X: Floats, classes: Floats, others: Floats, blocks: Ints, is_paired: bool) -> Floats:
    """(5, F) the fields of `MarkerTests`. Only rows of the same block are compared."""

    def centred(columns: Floats) -> Floats:
        sums = np.zeros((blocks.max() + 1, columns.shape[1]))
        np.add.at(sums, blocks, columns)
        rest = columns - (sums / np.bincount(blocks)[:, None])[blocks]
        return np.where(abs(rest) > _NEGLIGIBLE * abs(columns), rest, 0.0)

    nuisance = centred_basis(centred(others))

    def adjusted(columns: Floats) -> Floats:
        rest = centred(columns)
        return rest - nuisance @ (nuisance.T @ rest)

    # Ranks are scaled so that the difference of their means is the rank-biserial correlation.
    ranks = 2 * rankdata(X, axis=0) / len(X)
    if is_paired:
        apart = centred(X)
        sizes = (abs(apart) / abs(apart).max(axis=0).clip(1e-300)).round(12)  # a pair's two tie
        ranks = np.sign(apart) * (rankdata(sizes, axis=0) + 0.5) / (len(X) + 2)
    ranks, contrasts = adjusted(ranks), adjusted(classes).round(12)
    basis, squares = centred_basis(contrasts), np.sum(contrasts**2, axis=0)
    weights = contrasts / np.where(squares > _NEGLIGIBLE, squares, np.nan)
    marked = np.nan_to_num(abs(weights.T @ ranks) * np.sqrt(squares)[:, None]).argmax(axis=0)
    logs = np.log(np.where(X > 0, X, np.nan))
    effects, logs, differences = (np.sum(weights[:, marked] * v, axis=0) for v in (ranks, logs, X))
    total, freedom = np.sum(ranks**2, axis=0), len(X) - blocks.max() - 1 - nuisance.shape[1]
    share = np.sum((basis.T @ ranks) ** 2, axis=0) / np.where(total > _NEGLIGIBLE, total, np.nan)
    p_values = chi2.sf(freedom * share, basis.shape[1])
    return np.array([marked, effects.round(12).clip(-1, 1), np.exp(logs), differences, p_values])
