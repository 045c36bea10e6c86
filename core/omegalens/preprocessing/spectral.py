"""Steps that mix the channels of a spectrum. All go by position, never by column number."""

import math

import numpy as np
from scipy.sparse import csr_array

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.progress import checkpoint

_FEWEST_FOR_BASELINE = 5
_VALUES_A_CALL = 50_000


def with_gaps_interpolated(X: Floats, at: Floats) -> Floats:
    """Linear between known values, and the nearest value at an end. Empty rows stay empty."""
    X, order = X.copy(), np.argsort(at, kind="stable")
    for row in np.flatnonzero(np.isnan(X).any(axis=1)):
        gaps = np.isnan(X[row])
        if (known := order[~gaps[order]]).size:
            X[row, gaps] = np.interp(at[gaps], at[known], X[row, known])
    return X


def savitzky_golay(
    at: Floats, stretches: list[Ints], window: int, degree: int, derivative: int
) -> csr_array:
    """(F, F) whose row i gives the filtered channel i, with derivatives per unit of the axis.

    Each window's polynomial is fitted to the true positions. On an even axis this is SciPy's
    `savgol_filter`, which knows neither uneven steps nor gaps.
    """
    if window % 2 == 0 or not derivative <= degree < window:
        raise InputError(
            f"A window of {window} channels and a polynomial of degree {degree} do not suit this "
            f"filter. Take an odd window, and a degree from {derivative} up to below the window."
        )
    memory.require(
        len(at) * window * (6 + 4 * degree),
        f"A filter with a window of {window:,} on {len(at):,} channels",
        "Narrow the window, or lower the degree.",
    )
    columns = np.empty((len(at), window), dtype=np.intp)
    for stretch in stretches:
        _require_length(at[stretch], window, "the filter's window", "Narrow the window")
        starts = np.clip(np.arange(len(stretch)) - window // 2, 0, len(stretch) - window)
        columns[stretch] = stretch[starts[:, None] + np.arange(window)]
    offsets = at[columns] - at[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True) if window > 1 else 1.0
    fits = np.linalg.pinv((offsets / reach)[..., None] ** np.arange(degree + 1))
    weights = fits[:, derivative] * math.factorial(derivative) / reach**derivative
    row_starts = np.arange(len(at) + 1) * window
    return csr_array((weights.ravel(), columns.ravel(), row_starts), shape=(len(at), len(at)))


def detrended(X: Floats, at: Floats, degree: int) -> Floats:
    """Each row of X (n, F) less its least-squares polynomial: an orthogonal projection."""
    if not 0 <= degree < len(at) - 1:
        raise InputError(
            f"A baseline of degree {degree} leaves nothing of {len(at)} channels. "
            "Lower the degree, or keep more channels."
        )
    centred = 2 * (at - at.min()) / np.ptp(at) - 1
    basis = np.linalg.qr(np.polynomial.legendre.legvander(centred, degree))[0]
    return X - X @ basis @ basis.T


def above_baseline(X: Floats, at: Floats, stretches: list[Ints], stiffness: float) -> Floats:
    """Each row less its baseline by asymmetric least squares (Eilers and Boelens, 2005)."""
    from chemotools.baseline import AsLs  # takes seconds to import

    corrected = np.empty_like(X)
    for stretch in stretches if len(X) else ():
        x = at[stretch]
        _require_length(x, _FEWEST_FOR_BASELINE, "this baseline", "Take a polynomial baseline")
        # Its penalty presumes even steps, so the baseline is found on an even grid.
        grid = np.linspace(x[0], x[-1], len(x))
        even = np.array([np.interp(grid, x, row) for row in X[:, stretch]])
        # Fitting only sets the starting weights; from zeros, no row depends on another.
        method = AsLs(lam=10.0**stiffness, max_iter_after_warmstart=50)
        method.fit(np.zeros((1, len(x))))
        baselines, size = even, max(1, _VALUES_A_CALL // len(x))
        for first in range(0, len(X), size):
            checkpoint()
            baselines[first : first + size] -= method.transform(even[first : first + size])
        corrected[:, stretch] = X[:, stretch] - [np.interp(x, grid, row) for row in baselines]
    return corrected


def snv(X: Floats) -> Floats:
    """Each row with mean 0 and sample standard deviation 1. A flat row becomes 0."""
    centred = X - X.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.sum(centred**2, axis=1) / max(X.shape[1] - 1, 1))
    return centred / np.where(np.ptp(X, axis=1) > 0, spread, np.inf)[:, None]


def msc(X: Floats, reference: Floats) -> Floats:
    """(x − a) / b, where x ≈ a + b · reference. A flat row becomes the reference's mean."""
    if np.ptp(reference) == 0:
        raise InputError("The mean spectrum is flat, so MSC has nothing to go by. Turn it off.")
    shape, centred = reference - reference.mean(), X - X.mean(axis=1, keepdims=True)
    slope = centred @ shape / (shape @ shape)
    usable = (np.ptp(X, axis=1) > 0) & (slope != 0)
    return centred / np.where(usable, slope, np.inf)[:, None] + reference.mean()


def _require_length(x: Floats, needed: int, purpose: str, cure: str) -> None:
    if len(x) < needed:
        raise InputError(
            f"The stretch from {x[0]:g} to {x[-1]:g} has {len(x)} channels, but {purpose} needs "
            f"{needed}. {cure}, or change the ranges."
        )
