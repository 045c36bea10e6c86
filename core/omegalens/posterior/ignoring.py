"""A mapping that keeps its outputs on X (n, F), and ignores the differences D (k, F).

It minimizes ‖X(ω − ω₀)‖² + γ‖ω‖² + (n/k)‖Dω‖². That is ridge regression on X with √(n/k) D
appended, and with zeros as the outputs of those rows.
"""

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats
from omegalens.mapping import LinearMap
from omegalens.posterior.centring import centred
from omegalens.posterior.learned import weights_by_error
from omegalens.posterior.shrinkage import thin_svd
from omegalens.progress import checkpoint

_STRENGTHS = np.geomspace(1e-10, 1e-1, 28)  # × the largest squared singular value


def ignoring(X: Floats, omega: Floats, D: Floats, strength: float) -> Floats:
    """(F, u) the coefficients at γ = `strength`."""
    left, singular, right = thin_svd(_appended(X, D))
    shrunk = singular / (singular**2 + strength)
    return right.T @ (shrunk[:, None] * (left[: len(X)].T @ (X @ omega)))


def transferred(
    X: Floats, mapping: LinearMap, D: Floats, readout: Floats
) -> tuple[LinearMap, Floats]:
    """For an instrument that differs by D: the offset removes D's mean, and ω ignores the rest.

    Fits at many γ and under two priors are averaged by their errors on the rows of X and D, each
    left out in turn. The errors are those of the outputs times `readout` (u, c).
    The second result (n, c) holds those of the average on X.
    """
    n, k, rows = len(X), len(D), _appended(centred(X), centred(D))
    outputs = np.pad(rows[:n] @ mapping.omega, ((0, k), (0, 0)))
    by_mean = np.repeat([1 / n, 1 / k], [n, k])  # the leverage that a row has through its mean
    sizes, fits, errors = np.linalg.norm(mapping.omega, axis=1), [], []
    # Under both priors, a channel that the mapping does not use stays unused.
    for scale in (np.sign(sizes), np.sqrt(sizes)):
        checkpoint()
        left, singular, right = thin_svd(rows * scale)
        basis, coordinates = (right * scale).T, left.T @ outputs
        for strength in singular.max(initial=0) ** 2 * _STRENGTHS:
            kept = singular**2 / (singular**2 + strength)
            residuals = (outputs - left @ (kept[:, None] * coordinates)) @ readout
            left_out = residuals / (1 - by_mean - left**2 @ kept).clip(1e-12)[:, None]
            errors.append(left_out)
            fits.append((basis, (kept / singular)[:, None] * coordinates))
    omega, weights = (
        np.zeros(mapping.omega.shape),
        weights_by_error(np.linalg.norm(errors, axis=(1, 2))),
    )
    for weight, (basis, coordinates) in zip(weights, fits, strict=True):
        omega += basis @ (weight * coordinates)
    kept_mean = mapping.offset + X.mean(axis=0) @ (mapping.omega - omega)
    moved = LinearMap(omega, kept_mean - D.mean(axis=0) @ omega)
    return moved, np.average(errors, axis=0, weights=weights)[:n]


def _appended(X: Floats, D: Floats) -> Floats:
    memory.require_for_data((len(X) + len(D), X.shape[1]), 12, "Regularizing on")
    return np.vstack([X, np.sqrt(len(X) / len(D)) * D])
