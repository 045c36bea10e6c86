"""How much the neighbourhoods of a mapping depend on each attribute (Strickert §3).

Q(K) is the mean share of K nearest neighbours that two projections have in common (Lee and
Verleysen 2010). Strickert integrates it "over all neighbor sizes", read here as the plain mean.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from omegalens.arrays import Floats, Ints
from omegalens.checks import data_and_coefficients
from omegalens.errors import InputError
from omegalens.posterior.centring import centred
from omegalens.progress import Progress, silent

MOST_SAMPLES = 300
"""More samples than this are scored on a seeded subsample of this size."""

# Distances are quantized to this many levels of their upper bound, so that rounding breaks no tie.
_LEVELS = 2.0**40
_INDEX_BITS = MOST_SAMPLES.bit_length()


def neighbourhood_loss(X: ArrayLike, omega: ArrayLike, *, progress: Progress = silent) -> Floats:
    """SplitScore each attribute by the share of neighbours that are lost when it is held out.

    The score is 1 − the mean of Q(K) over K = 1 … n − 1, between Xω and Xω without the attribute.
    Of equally near neighbours, the earlier sample comes first in both projections.

    Parameters
    ----------
    X : (n, F) samples. Past `MOST_SAMPLES`, a seeded subsample is used.
    omega : (F,) or (F, u) coefficients.
    progress : called with the share of the work done.

    Returns
    -------
    (F,) scores from 0, where no neighbour moves, to below 1.
    """
    data, columns = data_and_coefficients(X, omega)
    if len(data) < 3:
        raise InputError(
            f"X has {len(data)} sample(s), too few to put neighbours in order. Give at least 3."
        )
    progress(0.0)
    if len(data) > MOST_SAMPLES:
        data = data[
            np.sort(np.random.default_rng(0).choice(len(data), MOST_SAMPLES, replace=False))
        ]
    data = centred(data)
    term_ranges = np.ptp(data, axis=0) * np.abs(columns).sum(axis=1)
    scores = np.zeros(len(columns))
    if term_ranges.any():
        columns = columns / term_ranges.sum() * _LEVELS
        Z = data @ columns
        samples, indices = len(Z), np.arange(len(Z))
        ranks = np.argsort(_neighbours(Z), axis=1).ravel()
        row_starts = samples * indices[:, None]
        # A neighbour that falls from rank r to rank m is missed by each K from r to m − 1, and
        # takes 1/(Kn) from Q(K). Entry m here is the sum of 1/K below m.
        harmonic = np.concatenate([[0.0, 0.0], np.cumsum(1 / indices[1:-1])])
        harmonic_before = harmonic[ranks]
        for attribute in np.flatnonzero(term_ranges):
            order = _neighbours(Z - np.outer(data[:, attribute], columns[attribute]))
            losses = harmonic - harmonic_before[order + row_starts]
            scores[attribute] = np.maximum(losses, 0.0).sum() / (samples * (samples - 1))
            progress((attribute + 1) / len(scores))
    progress(1.0)
    return scores


def _neighbours(Z: Floats) -> Ints:
    """Row i lists the samples from the nearest to the farthest, starting with i itself, (n, n)."""
    keys = np.rint(cdist(Z, Z)).astype(np.int64)
    np.fill_diagonal(keys, -1)
    # With the index in the low bits, a plain sort is stable, and far quicker than a stable argsort.
    keys <<= _INDEX_BITS
    keys |= np.arange(len(Z))
    keys.sort(axis=1)
    return keys & (2**_INDEX_BITS - 1)
