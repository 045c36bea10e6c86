"""Least squares with the smallest norm."""

import numpy as np

from omegalens.arrays import Floats
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap


def pseudoinverse(X: Floats, targets: Floats, center: bool = True) -> LinearMap:
    """ω = X⁺Y for X (n, F) and targets (n, u). Uncentred (Strickert §3), it has no intercept."""
    x_mean = X.mean(axis=0) if center else np.zeros(X.shape[1])
    target_mean = targets.mean(axis=0) if center else np.zeros(targets.shape[1])
    centred = X - x_mean
    # Centring leaves rounding errors of the size of X, not of what remains of it.
    tolerance = max(X.shape) * np.finfo(float).eps * np.linalg.norm(X)
    left, singular, right = decomposed(np.linalg.svd, centred, full_matrices=False)
    kept = singular > tolerance
    omega = right[kept].T @ (left[:, kept].T @ (targets - target_mean) / singular[kept, None])
    return LinearMap(omega, target_mean - x_mean @ omega)
