"""Correlative matrix mapping: a projection whose distances follow those of the targets.

S §3 names the method in one line. It is read here as maximising the Pearson correlation, over all
pairs of samples, between the distances of the targets and ‖(x_i − x_j)ω‖.
"""

from itertools import count
from numbers import Integral

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from omegalens.arrays import Floats
from omegalens.checks import finite_matrix
from omegalens.errors import InputError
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

    wanted = pdist(targets)
    if wanted.std() <= _ROUNDING * wanted.mean():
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
    omega = weights[:, None] * _search(scaled, wanted, start, progress)
    omega *= wanted.mean() / pdist(shifted @ omega).mean()
    progress(1.0)
    return LinearMap(omega, -mean @ omega)


def correlation_and_gradient(Z: Floats, wanted: Floats) -> tuple[float, Floats]:
    """The correlation of Z's distances with `wanted` (pairs,), and its gradient by Z (n, u)."""
    distances = pdist(Z)
    found, goal = distances - distances.mean(), wanted - wanted.mean()
    length = np.linalg.norm(found)
    found /= length
    goal /= np.linalg.norm(goal)
    correlation = float(found @ goal)
    # Duplicate rows lie a rounding error apart, in no direction: such a pair pulls at nothing.
    distances[distances <= _ROUNDING * distances.max()] = np.inf
    pulls = squareform((goal - correlation * found) / (length * distances))
    return correlation, pulls.sum(axis=1)[:, None] * Z - pulls @ Z


def _search(X: Floats, wanted: Floats, start: Floats, progress: Progress) -> Floats:
    """Climb from `start` (F, u). No step leaves the row space of X, so its coordinates do."""
    left, singular, right = np.linalg.svd(X, full_matrices=False)
    scores, first = left * singular, right @ start
    steps = count(1)

    def loss(flat: Floats) -> tuple[float, Floats]:
        correlation, by_z = correlation_and_gradient(scores @ flat.reshape(first.shape), wanted)
        return 1 - correlation, -(scores.T @ by_z).ravel()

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
    for name, value, least in (("dimensions", dimensions, 1), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} is {value!r}. Give a whole number from {least} up.")
