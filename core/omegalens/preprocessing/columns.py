"""What is learned for each column: the value that fills its gaps, and its scaling."""

import warnings

import numpy as np

from omegalens.arrays import Floats
from omegalens.checks import SMALLEST
from omegalens.errors import InputError
from omegalens.preprocessing.steps import Gaps, Scaling


def fill_values(X: Floats, gaps: Gaps) -> Floats:
    """(F,) each column's median or, for values below a detection limit, half its least."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a column may be all gaps in these rows
        if gaps == "half-minimum":
            least = np.nanmin(X, axis=0)
            values = np.where(least > 0, least / 2, least)
        else:
            values = np.nanmedian(X, axis=0) if np.isnan(X).any() else np.median(X, axis=0)
    return np.where(np.isnan(values), 1.0, values)  # any constant will do; 1 has a logarithm


def shift_and_scale(X: Floats, scaling: Scaling) -> tuple[Floats, Floats]:
    """Two (F,) arrays, for x → (x − shift) / scale. A constant column is never divided."""
    if scaling == "none":
        return np.zeros(X.shape[1]), np.ones(X.shape[1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        top, mean, spread = np.nanmax(X, axis=0), np.nanmean(X, axis=0), np.nanstd(X, axis=0)
        varies = top > np.nanmin(X, axis=0)
    divided = varies & (scaling == "z-score")
    if (faint := np.flatnonzero(divided & (spread < SMALLEST))).size:
        raise InputError(
            f"Feature {faint[0] + 1} varies by less than {SMALLEST:g}, which is too little to "
            "z-score. Rescale it, leave it out, or choose another scaling."
        )
    return np.where(varies, mean, np.nan_to_num(top)), np.where(divided, spread, 1.0)
