"""Ridge regression, with its penalty chosen by cross-validation."""

from collections.abc import Sequence

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, silent

_RELATIVE_PENALTIES = np.geomspace(1e-12, 1, 49)  # of the sum of the squared singular values


def ridge_path(X: Floats, targets: Floats, penalties: Floats) -> list[LinearMap]:
    """ω = (XᵀX + αI)⁻¹XᵀY on centred X (n, F) and targets (n, u), for each α, from one SVD."""
    memory.require(
        len(penalties) * X.shape[1] * targets.shape[1],
        f"Ridge regression of {targets.shape[1]:,} outputs on {X.shape[1]:,} features",
        "Use a target with fewer classes, or the pseudoinverse as the mapping.",
    )
    x_mean, target_mean = X.mean(axis=0), targets.mean(axis=0)
    left, singular, right = decomposed(np.linalg.svd, X - x_mean, full_matrices=False)
    cross_products = singular[:, None] * (left.T @ (targets - target_mean))
    omegas = (right.T @ (cross_products / (singular**2 + alpha)[:, None]) for alpha in penalties)
    return [LinearMap(omega, target_mean - x_mean @ omega) for omega in omegas]


def cross_validated_ridge(
    X: Floats, targets: Floats, splits: Sequence[tuple[Ints, Ints]], progress: Progress = silent
) -> tuple[LinearMap, float]:
    """The fit with the least squared error over `splits`, and its penalty."""
    penalties = _RELATIVE_PENALTIES * np.sum((X - X.mean(axis=0)) ** 2)
    errors = np.zeros(len(penalties))
    for done, (train, test) in enumerate(splits):
        progress(done / len(splits))
        fits = ridge_path(X[train], targets[train], penalties)
        errors += [np.sum((fit.project(X[test]) - targets[test]) ** 2) for fit in fits]
    best = penalties[[np.argmin(errors)]]
    return ridge_path(X, targets, best)[0], float(best[0])
