"""How far each sample lies from the bulk, within a robust PCA (T²) and off it (Q)."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2, median_abs_deviation, norm
from sklearn.utils.extmath import randomized_svd

from omegalens.arrays import Bools, Floats

FEWEST_ROWS = 8
FALSE_ALARMS = 0.05
"""The chance, for Gaussian data with known moments, that any row at all passes a limit."""
_MOST_COMPONENTS = 10
_EXPLAINED = 0.9
_MOST_FITTED = 1000


@dataclass(frozen=True, eq=False)
class Outliers:
    """`t2` and `q` are (n,), each divided by its limit."""

    t2: Floats
    q: Floats
    components: int

    @property
    def excess(self) -> Floats:
        return np.maximum(self.t2, self.q)

    @property
    def flagged(self) -> Bools:
        return self.excess > 1


def find_outliers(bulk: Floats, X: Floats) -> Outliers:
    """Judge the rows X (n, F) by a model of the rows `bulk`, which may hold outliers too.

    The PCA is spherical (Locantore et al., 1999): every row counts with length 1, so that none
    can turn a component towards itself. The limits take the form of Hubert et al. (2005).
    """
    tail = FALSE_ALARMS / 2 / len(X)
    bulk = bulk[:: -(-len(bulk) // _MOST_FITTED)]
    centre = np.median(bulk, axis=0)
    bulk, X = bulk - centre, X - centre
    loadings = _loadings(bulk)

    scores = bulk @ loadings
    t2 = np.sum(((X @ loadings - np.median(scores, axis=0)) / _spread(scores)) ** 2, axis=1)
    roots = _residuals(bulk, loadings) ** (1 / 3)  # nearly Gaussian, by Wilson and Hilferty
    q_limit = (np.median(roots) + norm.isf(tail) * _spread(roots)) ** 3
    rounding = 1e-20 * np.sum(bulk**2) + np.finfo(float).tiny ** 0.5
    q = _residuals(X, loadings) / max(q_limit, rounding)
    return Outliers(t2 / chi2.isf(tail, loadings.shape[1]), q, loadings.shape[1])


def _loadings(centred: Floats) -> Floats:
    """(F, k), with k < F and k ≤ n/5, so that the residual keeps most degrees of freedom."""
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / np.where(lengths > 0, lengths, 1)
    most = max(min(_MOST_COMPONENTS, centred.shape[1] - 1, len(centred) // 5), 1)
    _, singular, vectors = randomized_svd(directions, most, random_state=0)
    count = np.searchsorted(np.cumsum(singular**2), _EXPLAINED * np.sum(directions**2)) + 1
    return vectors[:count].T


def _residuals(centred: Floats, loadings: Floats) -> Floats:
    return np.sum((centred - centred @ loadings @ loadings.T) ** 2, axis=1)


def _spread(values: Floats) -> Floats:
    """A robust standard deviation down each column; the plain one if most values are equal."""
    robust, plain = median_abs_deviation(values, scale="normal"), values.std(axis=0)
    return np.where(robust > 1e-9 * plain, robust, np.where(plain > 0, plain, 1.0))
