"""Priors for the coefficients of a spectrum, each as an operator A (F, m): ω = Aβ.

Ridge regression on XA is ridge regression on X with the prior covariance AAᵀ. So a filter of the
spectra becomes an assumption about the coefficients, which stay those of the spectra as given.
"""

import numpy as np
from scipy.sparse import csc_array, diags_array

from omegalens.arrays import Bools, Floats

PLAIN, SMOOTH, OFFSET, SLOPE, BANDS = (
    "plain",
    "smooth",
    "blind to offset",
    "blind to slope",
    "bands",
)
UNCHANGED = "unchanged"
"""Takes all the weight if the mapping predicts best as it is."""
# The order of the derivative, and the Gaussian's standard deviation in channels.
FILTERS = {SMOOTH: (0, 3.0), OFFSET: (1, 2.0), SLOPE: (2, 3.0)}
_REACH = 4  # standard deviations


def operators(positions: Floats, gaps: Bools, variances: Floats) -> dict[str, csc_array]:
    """All priors, by name. `variances` (F,) are those of the bands; no filter crosses `gaps`."""
    filters = {name: gaussian_filter(positions, gaps, *shape) for name, shape in FILTERS.items()}
    bands = csc_array(diags_array(np.sqrt(variances)))[:, np.flatnonzero(variances)]
    return {**plain(len(positions)), **filters, BANDS: bands}


def plain(count: int) -> dict[str, csc_array]:
    """The paper's prior alone: independent coefficients of equal size."""
    return {PLAIN: csc_array(diags_array(np.ones(count)))}


def gaussian_filter(positions: Floats, gaps: Bools, order: int, width: float) -> csc_array:
    """(F, F) whose column i gives a spectrum's smoothed value or derivative at channel i.

    Each is a polynomial fitted with Gaussian weights to the true positions. On an even axis that
    is the Gaussian filter. At an edge or on an uneven axis, a derivative still ignores an offset
    or a slope exactly, where the Gaussian filter would not.
    """
    count, reach = len(positions), int(_REACH * width)
    own = np.arange(count)[:, None]
    near = own + np.arange(-reach, reach + 1)
    stretch = np.concatenate([[0], np.cumsum(gaps)])
    inside = (near == near.clip(0, count - 1)) & (stretch[near.clip(0, count - 1)] == stretch[own])
    near = np.where(inside, near, own)
    offsets, sizes = positions[near] - positions[own], inside.sum(axis=1, keepdims=True)
    steps = np.ptp(offsets, axis=1, keepdims=True) / np.maximum(sizes - 1, 1)
    offsets = offsets / np.where(steps > 0, steps, 1)
    roots = inside * np.exp(-((offsets / width) ** 2) / 4)
    fits = np.linalg.pinv(roots[..., None] * offsets[..., None] ** np.arange(order + 1))
    weights = fits[:, order] * roots * (sizes > order)
    columns = np.broadcast_to(own, near.shape)
    return csc_array((weights.ravel(), (near.ravel(), columns.ravel())), shape=(count, count))
