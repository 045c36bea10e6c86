"""All steps in their order, fitted on training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin

from omegalens.arrays import Floats, Ints, Labels
from omegalens.checks import check_magnitude
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.preprocessing import spectral
from omegalens.preprocessing.columns import fill_values, shift_and_scale
from omegalens.preprocessing.ranges import kept_channels, stretches
from omegalens.preprocessing.steps import Logarithm, Steps
from omegalens.wording import quoted


@dataclass(frozen=True, eq=False)
class Preprocessing:
    """The steps with all that they learned.

    `axis` (F_in,) places the original features, and `kept` (F,) indexes those that the ranges
    leave. The other arrays are (F,); `reference` is the mean spectrum that MSC aims at.
    """

    steps: Steps
    axis: Floats
    kept: Ints
    fill: Floats
    reference: Floats
    shift: Floats
    scale: Floats

    def apply(self, X: Floats) -> Floats:
        """From rows with all original features (n, F_in) to (n, F)."""
        if X.shape[-1] != len(self.axis):
            raise InputError(
                f"The rows have {X.shape[-1]} features, but the preprocessing was fitted on "
                f"{len(self.axis)}. Give all features of the original file."
            )
        return (self._from_scatter(self._until_scatter(X)) - self.shift) / self.scale

    def to_raw(self, mapping: LinearMap) -> LinearMap | None:
        """The equal mapping of the original features, or None if a step is not linear."""
        if not self.steps.is_linear:
            return None
        omega = mapping.omega / self.scale[:, None]
        offset = mapping.offset - self.shift @ omega
        if self.steps.filter != "none":
            omega = self._filter().T @ omega
        if self.steps.baseline == "polynomial":  # a projection is its own transpose
            omega = spectral.detrended(omega.T, self.axis[self.kept], self.steps.baseline_degree).T
        original = np.zeros((len(self.axis), omega.shape[1]))
        original[self.kept] = omega
        return LinearMap(original, offset)

    def _until_scatter(self, X: Floats) -> Floats:
        steps, at = self.steps, self.axis[self.kept]
        X = X.take(self.kept, axis=-1)
        check_magnitude(X, "The data")
        X = _logarithm(X if steps.keeps_gaps else np.where(np.isnan(X), self.fill, X), steps.log)
        if steps.baseline == "polynomial":
            return spectral.detrended(X, at, steps.baseline_degree)
        if steps.baseline == "asls" and len(X):
            parts = stretches(self.axis, self.kept)
            return spectral.above_baseline(X, at, parts, steps.baseline_stiffness)
        return X

    def _from_scatter(self, X: Floats) -> Floats:
        if self.steps.scatter != "none":
            X = spectral.snv(X) if self.steps.scatter == "snv" else spectral.msc(X, self.reference)
        return X if self.steps.filter == "none" else np.ascontiguousarray(X @ self._filter().T)

    def _filter(self) -> csr_array:
        parts = stretches(self.axis, self.kept)
        return spectral.savitzky_golay(self.axis[self.kept], parts, self.steps)


def fit_preprocessing(X: Floats, steps: Steps, axis: Floats | None = None) -> Preprocessing:
    """Learn from the rows X (n, F_in). Without an axis, features are numbered from 1."""
    axis = numbered(X.shape[1]) if axis is None else axis
    kept = kept_channels(axis, steps)
    zeros = np.zeros(len(kept))
    fill = fill_values(X[:, kept], steps.gaps)
    fitted = Preprocessing(steps, axis, kept, fill, zeros, zeros, zeros + 1)
    X = fitted._until_scatter(X)
    if steps.scatter == "msc":
        fitted = replace(fitted, reference=X.mean(axis=0))
    shift, scale = shift_and_scale(fitted._from_scatter(X), steps.scaling)
    return replace(fitted, shift=shift, scale=scale)


def numbered(count: int) -> Floats:
    return np.arange(1.0, count + 1)


class Preprocessor(TransformerMixin, BaseEstimator):
    """The steps as a scikit-learn transformer, so that validation can fit them in each fold."""

    def __init__(self, settings: Steps, axis: Floats | None = None) -> None:
        self.settings = settings
        self.axis = axis

    def fit(self, X: Floats, y: object = None) -> Self:
        self.fitted_ = fit_preprocessing(X, self.settings, self.axis)
        return self

    def transform(self, X: Floats) -> Floats:
        return self.fitted_.apply(X)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Labels:
        if input_features is None:
            input_features = [f"x{i}" for i in range(len(self.fitted_.axis))]
        return np.asarray(input_features, dtype=object)[self.fitted_.kept]


def check_logarithm(X: Floats, log: Logarithm, names: tuple[str, ...]) -> None:
    """Raise, naming the feature, unless every value of X has the logarithm."""
    floor = {"none": -np.inf, "log1p": -1.0}.get(log, 0.0)
    if (low := np.argwhere(floor >= X)).size:
        row, column = low[0]
        cure = "Choose log(1 + x), which allows zeros, or none." if np.nanmin(X) > -1 else ""
        raise InputError(
            f"{quoted(names[column])} holds {X[row, column]:g}, but this logarithm needs values "
            f"above {floor:g}. {cure or 'On the Prepare page, turn it off.'}"
        )


def _logarithm(X: Floats, log: Logarithm) -> Floats:
    if log == "none":
        return X
    if log == "log1p":
        return np.log1p(X)
    return np.log10(X) if log == "log10" else -np.log10(X)
