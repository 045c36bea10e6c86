"""A regression on a few bands, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from omegalens.arrays import Floats
from omegalens.checks import as_input_error, check_magnitude, checked_share, generator
from omegalens.posterior.fitted_models import axis_for
from omegalens.posterior.regularization import band_selection, checked_reference


class BandRegressor(RegressorMixin, BaseEstimator):
    """A linear model of spectra that uses only a few ranges of channels.

    Parameters
    ----------
    keep : the largest share of the channels to use. None chooses it, up to a quarter.
    random_state : draws the subsamples in which the bands are sought.
    axis : (F,) the channels' positions, by default evenly spaced. No band crosses a gap in it.

    Attributes
    ----------
    coef_ : (F,), zero outside the bands.
    intercept_ : a float.
    frequency_ : (F,) the share of the subsamples whose fit uses each channel.
    bands_ : (k, 2) the columns [first, stop) of each band, the best first.
    """

    def __init__(
        self, keep: float | None = None, random_state: Any = 0, axis: ArrayLike | None = None
    ) -> None:
        self.keep = keep
        self.random_state = random_state
        self.axis = axis

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        axis: ArrayLike | None = None,
    ) -> Self:
        """Fit spectra X (n, F) to measurements y (n,).

        `groups` (n,) names the specimen of each row, so that replicates stay together. `axis`
        takes the place of the estimator's own.
        """
        keep, seed = checked_share(self.keep), int(generator(self.random_state).integers(2**31))
        with as_input_error():
            data, values = validate_data(
                self, X, y, y_numeric=True, dtype=np.float64, ensure_min_samples=3
            )
            target = np.asarray(values, dtype=np.float64)[:, None]
        check_magnitude(data, "X")
        reference = checked_reference(target, groups, len(data))
        selection = band_selection(data, target, reference, axis_for(self.axis, axis, data), seed)
        model = selection.regularized(keep)
        self.coef_, self.intercept_ = model.omega[:, 0], float(model.mapping.offset[0])
        self.frequency_, self.bands_ = selection.frequency, model.bands
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """(n,) predictions for spectra X (n, F)."""
        check_is_fitted(self)
        with as_input_error():
            data = validate_data(self, X, reset=False, dtype=np.float64)
        return data @ self.coef_ + self.intercept_
