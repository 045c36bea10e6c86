"""The strength at which ridge regression best reproduces a mapping on samples left out."""

import numpy as np

from omegalens.arrays import Floats

_TRIALS_PER_DECADE = 5
_FINE_TRIALS = 21
# Below this share of the least squared singular value, a strength has a negligible effect.
_NEGLIGIBLE = 1e-4
_ROUNDING = 1e-10


def best_relative_strength(
    X: Floats, left: Floats, singular: Floats, coordinates: Floats, center: bool
) -> float:
    """The best γ as a share of the largest squared singular value, from 0 to 1.

    More than 1 would mainly scale the whole mapping down, so it is not tried.

    Parameters
    ----------
    X : (n, F) samples, of which only the repeats matter.
    left, singular : U (n, r) and s (r,) of the data, with s divided by its largest entry.
    coordinates : Vᵀω, (r, u).
    center : whether the data were centred, so that each refit has an intercept.
    """
    if not coordinates.any():
        return 0.0
    squares = singular**2
    targets = singular[:, None] * coordinates / np.abs(coordinates).max()
    # Copies of a row are left out together, or each would predict the others without error.
    multiplicities = _multiplicities(X)
    leverages = multiplicities[:, None] * left**2
    # 1 − leverage at γ = 0 is often exactly zero, so it is kept apart from the part that γ adds.
    one_minus_leverage = 1 - leverages.sum(axis=1) - (multiplicities / len(X) if center else 0.0)
    one_minus_leverage[one_minus_leverage < _ROUNDING] = 0.0

    def error(strength: float) -> float:
        removed = strength / (squares + strength)
        residuals = left @ (removed[:, None] * targets)
        return float(np.sum((residuals / (one_minus_leverage + leverages @ removed)[:, None]) ** 2))

    def first_minimum(strengths: Floats) -> int:
        errors = np.array([error(strength) for strength in strengths])
        return int(np.argmax(errors <= errors.min() * (1 + _ROUNDING)))

    lowest = _NEGLIGIBLE * squares[-1]
    coarse = np.geomspace(lowest, 1.0, round(-np.log10(lowest) * _TRIALS_PER_DECADE) + 1)
    best = first_minimum(coarse)
    if best == 0:
        return 0.0
    fine = np.geomspace(coarse[best - 1], coarse[min(best + 1, len(coarse) - 1)], _FINE_TRIALS)
    return float(fine[first_minimum(fine)])


def _multiplicities(X: Floats) -> Floats:
    """How often each row occurs, (n,)."""
    rows = np.ascontiguousarray(X + 0.0)  # Adding zero turns −0 into 0.
    as_bytes = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, inverse, counts = np.unique(as_bytes, return_inverse=True, return_counts=True)
    return counts[inverse].astype(float)
