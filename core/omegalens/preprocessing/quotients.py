"""Probabilistic quotient normalization. Gaps and values that are not positive give no quotient."""

import warnings

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError


def reference_of(X: Floats) -> Floats:
    """(F,) each feature's median, or 0 if it has no positive value."""
    if not np.any(X > 0):
        raise InputError(
            "Quotient normalization needs positive values, and the training rows have none. "
            "On the Prepare page, turn it off."
        )
    return _medians(np.where(X > 0, X, np.nan), axis=0, default=0.0)


def normalized(X: Floats, reference: Floats) -> Floats:
    """Each row over the median of its quotients. A row without any stays as it is."""
    usable = (X > 0) & (reference > 0)
    quotients = np.divide(X, reference, out=np.full(X.shape, np.nan), where=usable)
    return X / _medians(quotients, axis=-1, default=1.0)[..., None]


def _medians(X: Floats, axis: int, default: float) -> Floats:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # all may be gaps
        return np.nan_to_num(np.nanmedian(X, axis=axis), nan=default)
