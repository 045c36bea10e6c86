"""Where a model applies: a sample's distance within (T²) and off (Q) a PCA of the training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import median_abs_deviation
from sklearn.utils.extmath import randomized_svd

from omegalens.arrays import Floats, Ints
from omegalens.preprocessing.columns import shift_and_scale
from omegalens.progress import Progress, silent

FEWEST_UNITS = 8
_MOST_COMPONENTS = 8
_QUANTILE = 0.995  # of each distance: 1% of ordinary samples pass a limit, and more below 200 rows
_STRAY = 5.0  # robust standard deviations of a distance's logarithm
_ROUNDING = 1e-16  # of a variance


@dataclass(frozen=True, eq=False)
class Domain:
    """The PCA, and how far from it rows lay that it had not seen.

    Attributes
    ----------
    centre : (F,)
    loadings, variances : (F, k) and (k,) of the components.
    limits : (2,) of T² and Q.
    spread : (F,) the root mean square of those rows' residuals.
    """

    centre: Floats
    loadings: Floats
    variances: Floats
    limits: Floats
    spread: Floats

    def residuals(self, Z: Floats) -> Floats:
        """(n, F) what the components leave of the rows."""
        centred = Z - self.centre
        return centred - centred @ self.loadings @ self.loadings.T

    def distances(self, Z: Floats) -> Floats:
        """(n, 2) T² and Q, each over its limit."""
        t2 = np.sum(((Z - self.centre) @ self.loadings) ** 2 / self.variances, axis=1)
        return np.column_stack([t2, np.sum(self.residuals(Z) ** 2, axis=1)]) / self.limits

    def moved_to(self, Z: Floats, units: Ints) -> "Domain":
        """Centred on the rows of another instrument, and wide enough for each unit left out."""
        rests = [(Z[units == unit], Z[units != unit].mean(axis=0)) for unit in np.unique(units)]
        left_out = np.vstack([own - centre for own, centre in rests]) + self.centre
        factors = np.maximum([_limit(each) for each in self.distances(left_out).T], 1)
        spread = np.maximum(self.spread, np.sqrt(np.mean(self.residuals(left_out) ** 2, axis=0)))
        return replace(self, centre=Z.mean(axis=0), limits=factors * self.limits, spread=spread)

    def moved_by(self, differences: Floats) -> "Domain":
        """Shifted by the mean of the differences (k, F), and widened by what that leaves."""
        count, mean = len(differences), differences.mean(axis=0)
        left_out = self.centre + (differences - mean) * count / (count - 1)
        # The roots of T² and Q are lengths, so at worst they add up.
        factors = (1 + np.sqrt([_limit(each) for each in self.distances(left_out).T])) ** 2
        spread = np.sqrt(self.spread**2 + np.mean(self.residuals(left_out) ** 2, axis=0))
        return replace(self, centre=self.centre + mean, limits=factors * self.limits, spread=spread)


def fit_domain(
    Z: Floats, splits: list[tuple[Ints, Ints]], is_z_scored: bool, progress: Progress = silent
) -> Domain:
    """The limits come from the held-out rows of `splits`: those of fitted rows are too small."""
    fewest = min(len(train) for train, _ in splits)
    count = max(min(_MOST_COMPONENTS, Z.shape[1] - 1, fewest // 3), 1)
    distances, squares = [], np.zeros(Z.shape[1])
    for done, (train, test) in enumerate(splits):
        progress(done / (len(splits) + 1))
        # A row that had a part in its own scaling looks more ordinary than a new one.
        scale = shift_and_scale(Z[train], power=float(is_z_scored))[1]
        part = _pca(Z[train] / scale, count)
        distances.append(part.distances(Z[test] / scale))
        squares += np.sum(part.residuals(Z[test] / scale) ** 2, axis=0)
    whole, held_out = _pca(Z, count), np.vstack(distances)
    floors = _ROUNDING * np.array([1, np.mean(np.sum(Z**2, axis=1)) or 1.0])
    # On wide data it is the fitted rows that have the larger T², and they belong inside too.
    fitted = np.maximum([_limit(each) for each in whole.distances(Z).T], floors)
    limits = np.maximum([_limit(each) for each in held_out.T], (1 + 1e-9) * fitted)
    return replace(whole, limits=limits, spread=np.sqrt(squares / len(held_out)))


def _pca(Z: Floats, count: int) -> Domain:
    """With limits of 1, which leave the distances as they are."""
    centre = Z.mean(axis=0)
    _, singular, vectors = randomized_svd(Z - centre, count, random_state=0)
    kept = singular**2 > _ROUNDING * np.sum(Z**2)
    variances = singular[kept] ** 2 / (len(Z) - 1)
    return Domain(centre, vectors[kept].T, variances, np.ones(2), np.zeros(len(centre)))


def _limit(distances: Floats) -> float:
    """The conformal quantile, or the largest of few. A gross outlier must not set it."""
    if not (positive := distances[distances > 0]).size:
        return 0.0
    logs = np.log(positive)
    spread = median_abs_deviation(logs, scale="normal")
    usual = np.sort(positive[logs <= np.median(logs) + _STRAY * spread] if spread else positive)
    return float(usual[min(math.ceil(_QUANTILE * (len(usual) + 1)), len(usual)) - 1])
