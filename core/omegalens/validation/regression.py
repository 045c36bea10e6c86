"""The errors of predicted measurements: scores, their spread, and prediction intervals."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import t as student

from omegalens.arrays import Floats, Ints
from omegalens.validation.quality import rms

COVERAGE = 0.95
MEASURES = ("RMSECV", "bias", "R²", "RPD")
_RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class CrossValidatedPredictions:
    """Several models' out-of-fold predictions, on the same folds.

    Attributes
    ----------
    measured : (n,)
    predicted : (models, repeats, n)
    units : (n,) the independent unit of each row.
    """

    models: tuple[str, ...]
    measured: Floats
    predicted: Floats
    units: Ints

    @property
    def rmse(self) -> Floats:
        """(models,) over all rows and repeats."""
        return self._scores[:, 0]

    def table(self) -> pd.DataFrame:
        """A row for each model: every measure, and its standard deviation."""
        table = pd.DataFrame({"model": self.models})
        for k, measure in enumerate(MEASURES):
            table[measure] = self._scores[:, k]
            resampled = pd.DataFrame(self._resampled[:, k].T).replace([np.inf, -np.inf], np.nan)
            table[f"{measure} sd"] = resampled.std().to_numpy()
        return table

    def noise(self, first: int, second: int) -> float:
        """Two standard deviations of the difference in RMSECV, paired by sample and repeat."""
        return float(2 * np.std(self._resampled[first, 0] - self._resampled[second, 0], ddof=1))

    @cached_property
    def _scores(self) -> Floats:
        errors = self.predicted - self.measured
        squared, bias = np.mean(errors**2, axis=(1, 2)), errors.mean(axis=(1, 2))
        return _measures(squared, bias, self.measured.var(), len(self.measured))

    @cached_property
    def _resampled(self) -> Floats:
        """(models, measures, resamples). Each draws a repeat, and the units with replacement.

        Repeats alone would show how scores vary with the folds, but not with the samples.
        """
        random, count = np.random.default_rng(0), int(self.units.max()) + 1
        errors, centred = self.predicted - self.measured, self.measured - self.measured.mean()
        found, rounding = [], 1e-12 * centred.var()
        for draw in range(_RESAMPLES):
            weights = np.bincount(random.integers(count, size=count), minlength=count)[self.units]
            rows, own = weights.sum(), errors[:, draw % errors.shape[1]]
            variance = (centred**2 @ weights) / rows - (centred @ weights / rows) ** 2
            if variance <= rounding:  # all rows of this resample have the same target
                variance = np.nan
            found.append(_measures(own**2 @ weights / rows, own @ weights / rows, variance, rows))
        return np.stack(found, axis=2)


def _measures(squared: Floats, bias: Floats, variance: float, rows: int) -> Floats:
    """(models, measures). RPD is the target's standard deviation over the RMSECV."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rpd = np.sqrt(np.float64(variance) * rows / (rows - 1) / squared)
        return np.column_stack([np.sqrt(squared), bias, 1 - squared / variance, rpd])


def half_width(residuals: Floats) -> float:
    """Half the width of an interval that holds a new residual with probability `COVERAGE`.

    It is the conformal quantile of the absolute residuals. That needs at least 19 of them, so
    with fewer Student's t is used.
    """
    sizes = np.sort(np.abs(residuals))
    if (rank := math.ceil(COVERAGE * (len(sizes) + 1) - 1e-9)) <= len(sizes):
        return float(sizes[rank - 1])
    return float(max(student.ppf((1 + COVERAGE) / 2, len(sizes)) * rms(sizes), sizes[-1]))


def fit_line(predicted: Floats, measured: Floats) -> tuple[float, float]:
    """The slope and intercept of measured on predicted. Equal predictions get the slope 0."""
    centred = predicted - predicted.mean()
    slope = float(centred @ measured / (centred @ centred)) if np.ptp(predicted) else 0.0
    return slope, float(measured.mean() - slope * predicted.mean())


def line_left_out(predicted: Floats, measured: Floats, units: Ints) -> Floats:
    """(n,) each prediction, corrected by a line that is fitted without its own unit."""
    corrected = np.empty_like(predicted)
    for unit in np.unique(units):
        own = units == unit
        slope, intercept = fit_line(predicted[~own], measured[~own])
        corrected[own] = slope * predicted[own] + intercept
    return corrected
