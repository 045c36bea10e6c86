"""The values of μ that a path visits."""

import numpy as np

from omegalens.analysis.mu_path.frames import Frames
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.lvq1.schedule import Schedule
from omegalens.lvq.theory import c_matrices, changing_range, mahalanobis_point

_LVQ1_MAX_RATIO = 1e8  # of the largest μ to the smallest above 0
_GMLVQ_MAX_RATIO = 1e6
# Training shrinks C by about these factors, at a small μ and at a large one.
_GMLVQ_SHRINKAGE = (30.0, 2.5)
_GMLVQ_USUAL_RANGE = (1e-4, 10.0)
_MAHALANOBIS_TOLERANCE = 0.1  # relative difference between two estimates of the point
_HIGH_ERROR_RATE = 1 / 3
_LVQ1_USUAL_RANGE = (1e-2, 1e2)  # in units of the spread; for a C that is isotropic


def lvq1_grid(schedule: Schedule, count: int) -> Floats:
    """0, then `count` − 1 logarithmic steps from a collapsed Λ to a Euclidean one.

    C depends on the model, so the range covers two guesses at it: with the untrained model's
    winners, which a large μ keeps, and with no errors, which a good metric approaches.
    """
    Z, codes, labels = schedule.Z, schedule.codes, schedule.labels
    prototypes = schedule.initial_prototypes
    distances = np.sum(prototypes**2, axis=1) - 2 * Z @ prototypes.T
    own = np.where(labels == codes[:, None], distances, np.inf)
    winners = np.stack([distances.argmin(axis=1), own.argmin(axis=1)])
    C = schedule.untrained()[np.zeros(2, dtype=np.intp)].c_matrices(Z, codes, winners)
    c = decomposed(np.linalg.eigvalsh, C).astype(np.float64)
    low, high = changing_range(c) or schedule.spread * np.array(_LVQ1_USUAL_RANGE)
    if np.mean(labels[winners[0]] != codes) > _HIGH_ERROR_RATE:
        # The prototypes will move far, and C can become as uneven as one class's own scatter.
        own = c_matrices(Z, codes, prototypes[None], labels, winners[1:], local=True)
        c = decomposed(np.linalg.eigvalsh, own).astype(np.float64)
        high = max(high, (changing_range(c) or (0.0, 0.0))[1])
    return _logarithmic(max(low, high / _LVQ1_MAX_RATIO), high, count)


def gmlvq_grid(c: Floats, count: int) -> Floats:
    """The same for GMLVQ, from the eigenvalues `c` (M, r) of the untrained model's C."""
    ends = changing_range(c) or np.array(_GMLVQ_USUAL_RANGE) / c.shape[1]
    low, high = np.divide(ends, _GMLVQ_SHRINKAGE)
    return _logarithmic(max(low, high / _GMLVQ_MAX_RATIO), high, count)


def mahalanobis_points(frames: Frames) -> Floats:
    """(M,) the μ at which each metric's κ is zero (Biehl eq. 29), or NaN if none is passed."""
    points = np.full(frames.kappa.shape[1], np.nan)
    mu = frames.mu[1:]
    for m in range(len(points)):
        kappa, spectra = frames.kappa[1:, m], frames.theory[1:, m]
        for t in np.flatnonzero((kappa[:-1] > 0) & (kappa[1:] <= 0)):
            # κ also changes sign where C jumps, so the models on both sides must agree.
            below, above = (mahalanobis_point(mu[i] / spectra[i] + kappa[i]) for i in (t, t + 1))
            if below and above and abs(below / above - 1) < _MAHALANOBIS_TOLERANCE:
                points[m] = (below + above) / 2
    return _rounded(points)


def replaced_positions(grid: Floats, points: Floats) -> tuple[Ints, Floats]:
    """The inner positions of `grid` that are nearest to `points`, and the point for each."""
    points = points[np.isfinite(points)]
    nearest = 1 + np.abs(np.log(points[:, None] / grid[1:])).argmin(axis=1)
    positions, first = np.unique(nearest, return_index=True)
    inner = (positions > 1) & (positions < len(grid) - 1)
    return positions[inner], points[first][inner]


def _logarithmic(low: float, high: float, count: int) -> Floats:
    return _rounded(np.append(0.0, np.geomspace(low, high, count - 1)))


def _rounded(values: Floats) -> Floats:
    return np.array([float(f"{value:.3g}") for value in values])
