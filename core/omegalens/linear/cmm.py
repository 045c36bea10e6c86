"""Correlative matrix mapping: a projection whose distances follow those of the targets.

Strickert §3 (see `omegalens.posterior`) names the method in one line. It is read here as maximising
the Pearson correlation, over all pairs of samples, between the distances of the targets and
‖(x_i − x_j)ω‖.
"""

from itertools import count

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from omegalens.arrays import Floats
from omegalens.checks import checked_count, finite_matrix
from omegalens.errors import InputError
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, silent

MOST_SAMPLES = 500
"""More samples than this are fitted on a seeded subsample of this size."""

_MOST_STEPS = 500
_ROUNDING = 1e-12


def correlative_mapping(
    X: Floats, targets: Floats, dimensions: int = 2, seed: int = 0, progress: Progress = silent
) -> LinearMap:
    """Fit ω (F, `dimensions`) to samples X (n, F) and targets (n, t) by at most 500 L-BFGS steps.

    Nothing regularizes the search: what the data do not determine keeps its random start, which
    `seed` draws. The search is the same whatever the unit of each feature. The projections are
    centred, and scaled so that their mean distance is that of the targets.
    """
    X, targets = finite_matrix(X), finite_matrix(targets, "targets")
    _check_arguments(X, targets, dimensions, seed)
    progress(0.0)
    rng = np.random.default_rng(seed)
    mean = X.mean(axis=0)
    if len(X) > MOST_SAMPLES:
        rows = rng.choice(len(X), MOST_SAMPLES, replace=False)
        X, targets = X[rows], targets[rows]

    target_distances = pdist(targets)
    if target_distances.std() <= _ROUNDING * target_distances.mean():
        raise InputError(
            f"The targets of the {len(X)} samples used are all equally far apart, so no distances "
            "can correlate with theirs. Choose a target that varies."
        )
    shifted = X - X[0]  # Makes constant columns exactly zero.
    spreads = shifted.std(axis=0)
    if not spreads.any():
        raise InputError(f"The {len(X)} samples used are all the same. Give features that vary.")
    weights = np.divide(1.0, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    scaled = (shifted - shifted.mean(axis=0)) * weights

    start = rng.standard_normal((X.shape[1], dimensions))
    omega = weights[:, None] * _maximise(scaled, target_distances, start, progress)
    omega *= target_distances.mean() / pdist(shifted @ omega).mean()
    progress(1.0)
    return LinearMap(omega, -mean @ omega)


def correlation_and_gradient(Z: Floats, target_distances: Floats) -> tuple[float, Floats]:
    """Correlate Z's distances with the targets' (pairs,), and give the gradient by Z (n, u)."""
    distances = pdist(Z)
    unit, target_unit = distances - distances.mean(), target_distances - target_distances.mean()
    length = np.linalg.norm(unit)
    unit /= length
    target_unit /= np.linalg.norm(target_unit)
    correlation = float(unit @ target_unit)
    # Duplicate rows lie a rounding error apart, in no direction: they add no gradient.
    distances[distances <= _ROUNDING * distances.max()] = np.inf
    pair_weights = squareform((target_unit - correlation * unit) / (length * distances))
    return correlation, pair_weights.sum(axis=1)[:, None] * Z - pair_weights @ Z


def _maximise(X: Floats, target_distances: Floats, start: Floats, progress: Progress) -> Floats:
    """Run L-BFGS from `start` (F, u). Every step lies in the row space of X, so it works there."""
    left, singular, right = decomposed(np.linalg.svd, X, full_matrices=False)
    scores, first = left * singular, right @ start
    steps = count(1)

    def loss(flat: Floats) -> tuple[float, Floats]:
        correlation, dcorr_dz = correlation_and_gradient(
            scores @ flat.reshape(first.shape), target_distances
        )
        return 1 - correlation, -(scores.T @ dcorr_dz).ravel()

    result = minimize(
        loss,
        first.ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: progress(next(steps) / _MOST_STEPS),
        options={"maxiter": _MOST_STEPS, "ftol": _ROUNDING, "gtol": _ROUNDING},
    )
    return start + right.T @ (result.x.reshape(first.shape) - first)


def _check_arguments(X: Floats, targets: Floats, dimensions: int, seed: int) -> None:
    if len(targets) != len(X):
        raise InputError(
            f"X has {len(X)} samples, but targets has {len(targets)}. Give one row a sample."
        )
    if len(X) < 3:
        raise InputError(
            f"X has {len(X)} sample(s), too few to correlate distances. Give 3 or more."
        )
    checked_count(dimensions, "dimensions")
    checked_count(seed, "seed", 0, 2**64)
