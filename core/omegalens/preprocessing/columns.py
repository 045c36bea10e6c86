"""What is learned for each column: the value that fills its gaps, and its scaling."""

import warnings

import numpy as np

from omegalens.arrays import Floats
from omegalens.checks import SMALLEST
from omegalens.errors import InputError


def medians(X: Floats) -> Floats:
    return np.nanmedian(X, axis=0) if np.isnan(X).any() else np.median(X, axis=0)


def half_minima(X: Floats) -> Floats:
    """For values below a detection limit."""
    least = np.nanmin(X, axis=0)
    return np.where(least > 0, least / 2, least)


def shift_and_scale(X: Floats, power: float) -> tuple[Floats, Floats]:
    """Two (F,) arrays, for x → (x − mean) / spread^power. A constant column is never divided."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        top, mean, spread = np.nanmax(X, axis=0), np.nanmean(X, axis=0), np.nanstd(X, axis=0)
        varies = top > np.nanmin(X, axis=0)
    divided = varies & (power > 0)
    if (too_small := np.flatnonzero(divided & (spread < SMALLEST))).size:
        raise InputError(
            f"Feature {too_small[0] + 1} varies by less than {SMALLEST:g}, which is too little to "
            "scale. Rescale it, leave it out, or choose another scaling."
        )
    return np.where(varies, mean, np.nan_to_num(top)), np.where(divided, spread**power, 1.0)
