"""All steps in their order, fitted on training rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from omegalens import memory
from omegalens.arrays import Floats, Ints, Labels
from omegalens.axis import stretches
from omegalens.checks import check_magnitude
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.preprocessing.adjustment import Adjustment
from omegalens.preprocessing.quotients import reference_of
from omegalens.preprocessing.spectral import with_gaps_interpolated
from omegalens.preprocessing.steps import Steps, kept_channels
from omegalens.preprocessing.table import CHOICES, TRANSFORMS
from omegalens.progress import checkpoint
from omegalens.wording import quoted


@dataclass(frozen=True, eq=False)
class Preprocessing:
    """The steps with all that they learned.

    `axis` (F_in,) places the original features, and `kept` (F,) indexes those that the ranges
    leave. The other arrays are (F,); `reference` is the mean spectrum that MSC aims at,
    and `medians` the sample that a normalization aims at.
    The `adjustment` for confounders comes last. It needs the target, so `fit_preprocessing`
    leaves it to the caller.
    """

    steps: Steps
    axis: Floats
    kept: Ints
    fill: Floats
    reference: Floats
    shift: Floats
    scale: Floats
    adjustment: Adjustment | None = None
    medians: Floats | None = None

    def apply(self, X: Floats, *, fill: bool = False) -> Floats:
        """From all original features (n, F_in) to (n, F). `fill` fills even gaps that are kept."""
        if X.shape[-1] != len(self.axis):
            raise InputError(
                f"The rows have {X.shape[-1]} features, but the preprocessing was fitted on "
                f"{len(self.axis)}. Give all features of the original file."
            )
        X = self._filled(X, fill)
        for name in TRANSFORMS:
            checkpoint()
            X = self.steps.step(name).function(X, self)
        X = (X - self.shift) / self.scale
        return self.adjustment.apply(X) if self.adjustment else X

    def to_raw(self, mapping: LinearMap) -> LinearMap | None:
        """The equal mapping of the original features, or None if a step is not linear."""
        if not self.steps.is_linear:
            return None
        if self.adjustment:
            mapping = self.adjustment.included_in(mapping)
        omega = mapping.omega / self.scale[:, None]
        offset = mapping.offset - self.shift @ omega
        for name in reversed(TRANSFORMS):
            omega = self.steps.step(name).transposed(omega, self)  # type: ignore[misc]
        original = np.zeros((len(self.axis), omega.shape[1]))
        original[self.kept] = omega
        return LinearMap(original, offset)

    @property
    def positions(self) -> Floats:
        return self.axis[self.kept]

    @property
    def stretches(self) -> list[Ints]:
        return stretches(self.axis, self.kept)

    def normalized(self, X: Floats) -> Floats:
        """Rows (n, F) of the kept features. It precedes filling, so gaps do not count."""
        return self.steps.step("normalization").function(X, self.medians)

    def without_gaps(self, X: Floats) -> Floats:
        """Rows (n, F) of the kept features, filled."""
        gaps, fill = np.isnan(X), self.fill
        if self.steps.gaps == "neighbours" and gaps.any():
            # Interpolating the difference from the mean keeps the peaks that lie within a gap.
            near = fill + with_gaps_interpolated(X - fill, self.positions)
            fill = np.where(near > self.steps.step("log").floor, near, fill)
        return np.where(gaps, fill, X)

    def _filled(self, X: Floats, fill: bool = False) -> Floats:
        X = X.take(self.kept, axis=-1)
        check_magnitude(X, "The data")
        X = self.normalized(X)
        return X if self.steps.keeps_gaps and not fill else self.without_gaps(X)


def fit_preprocessing(X: Floats, steps: Steps, axis: Floats | None = None) -> Preprocessing:
    """Learn from the rows X (n, F_in). Without an axis, features are numbered from 1."""
    axis = numbered(X.shape[1]) if axis is None else axis
    kept = kept_channels(axis, steps)
    memory.require_for_data(X.shape, 9, "Preparing")
    medians = None if steps.normalization == "none" else reference_of(X[:, kept])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a column may be all gaps in these rows
        rows = steps.step("normalization").function(X[:, kept], medians)
        if steps.gaps == "neighbours":
            rows = with_gaps_interpolated(rows, axis[kept])
        fill = steps.step("gaps").function(rows)
        del rows
    fill = np.where(np.isnan(fill), 1.0, fill)  # any constant will do; 1 has a logarithm
    zeros = np.zeros(len(kept))
    fitted = Preprocessing(steps, axis, kept, fill, zeros, zeros, zeros + 1, medians=medians)
    X = fitted._filled(X)
    for name in TRANSFORMS:
        checkpoint()
        if name == "scatter" and steps.scatter != "none":
            fitted = replace(fitted, reference=X.mean(axis=0))
        X = steps.step(name).function(X, fitted)
    shift, scale = steps.step("scaling").function(X)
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


def check_logarithm(X: Floats, log: str, names: tuple[str, ...]) -> None:
    """Raise, naming the feature, unless every value of X has the logarithm."""
    floor = CHOICES["log"][log].floor
    if (low := np.argwhere(floor >= X)).size:
        row, column = low[0]
        cure = "Choose log(1 + x), which allows zeros, or none." if np.nanmin(X) > -1 else ""
        raise InputError(
            f"{quoted(names[column])} holds {X[row, column]:g}, but this logarithm needs values "
            f"above {floor:g}. {cure or 'On the Prepare page, turn it off.'}"
        )
