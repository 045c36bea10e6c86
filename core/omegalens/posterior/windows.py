"""A prior variance for each coefficient, learned along the axis by maximising the evidence.

Strickert's regularizer gives every coefficient the same prior variance. Here it is d = Σ g_j h_j,
with triangular windows h_j, so the outputs Z have the covariance K = X diag(d) Xᵀ + σ²I. Most
weights g_j go to zero, and the windows that remain are the bands.
"""

import numpy as np
from scipy.linalg import helmert

from omegalens.arrays import Bools, Floats

_INTERVALS = (10, 25, 60)
_FIRST_ROUNDS, _LATER_ROUNDS = 40, 4
# Windows below these shares of the largest weight are dropped, during and after the first rounds.
_EARLY_CUTOFF, _FINAL_CUTOFF = 1e-9, 1e-4
# Penalties in −2 ln evidence. The second is about what the best window gains by chance alone.
_COST_OF_A_WINDOW, _COST_OF_SEARCHING = 3.0, 6.0
_LEAST_NOISE = 1e-9  # of the outputs' variance
_LARGEST_CONDITION = 1e13


def triangular_windows(positions: Floats, gaps: Bools, fineness: float, phase: float) -> Floats:
    """(J, F) on three grids that are shifted by `phase` of an interval. None crosses a gap."""
    stretch = np.concatenate([[0], np.cumsum(gaps)])
    steps = np.abs(np.diff(positions))
    # A gap takes no room, so that all windows lie where there are channels.
    at = np.concatenate([[0], np.cumsum(np.where(gaps, 0, steps))])
    at = (at if positions[0] <= positions[-1] else at[-1] - at) / (at[-1] or 1.0)
    counts = {min(round(fineness * count), max(len(at) - 1, 1)) for count in _INTERVALS}
    triangles = np.vstack([1 - np.abs(at * k + phase - np.arange(k + 2)[:, None]) for k in counts])
    reached = np.logical_or.reduceat(triangles > 0, np.unique(stretch, return_index=True)[1], 1)
    triangle, part = np.nonzero(reached)
    return np.where(stretch == part[:, None], triangles[triangle], 0).clip(0)


def prior_variances(X: Floats, Z: Floats, windows: Floats, least_noise: float) -> Floats:
    """d (F,) for rows X (n, F) and outputs Z (n, u), with σ² at least `least_noise` of var Z."""
    contrasts = helmert(len(X))  # the n − 1 dimensions that centring leaves
    X, Z = contrasts @ (X - X[0]), contrasts @ (Z - Z[0])
    varies = windows @ X.any(axis=0) > 0
    if not (Z.any() and varies.any()):
        return np.zeros(X.shape[1])
    X, Z = X / np.sqrt(np.sum(X**2) / len(X)), Z / np.sqrt(np.mean(Z**2))
    evidence = _Evidence(X, Z, windows[varies], max(least_noise, _LEAST_NOISE))
    for done in range(1, _FIRST_ROUNDS + 1):
        evidence.update()
        if done % 8 == 0:
            least = _FINAL_CUTOFF if done == _FIRST_ROUNDS else _EARLY_CUTOFF
            evidence.keep(evidence.weights >= least * evidence.weights.max())

    # Windows must do better than pure noise, whose cost is the number of values in Z.
    best_cost, best = Z.size - _COST_OF_SEARCHING, np.zeros(X.shape[1])
    while True:
        weights, count = evidence.weights, len(evidence.weights)
        # With all windows, and then without each one.
        fit, *without = evidence.costs(weights * (1 - np.eye(count + 1, count, -1)))
        if fit + _COST_OF_A_WINDOW * count < best_cost:
            best_cost, best = fit + _COST_OF_A_WINDOW * count, weights @ evidence.windows
        if count == 1 or fit > best_cost + _COST_OF_A_WINDOW * count:
            return best
        evidence.keep(np.arange(count) != np.argmin(without))
        for _ in range(_LATER_ROUNDS):
            evidence.update()


class _Evidence:
    def __init__(self, X: Floats, Z: Floats, windows: Floats, least_noise: float) -> None:
        self.windows, self.weights = windows, np.full(len(windows), 3.0)
        self._Z, self._least_noise, self._noise = Z, least_noise, max(0.01, least_noise)
        # K_j = X diag(h_j) Xᵀ, one a row.
        spans = (slice(at[0], at[-1] + 1) for at in map(np.flatnonzero, windows))
        self._kernels = np.array(
            [
                ((X[:, at] * h[at]) @ X[:, at].T).ravel()
                for h, at in zip(windows, spans, strict=True)
            ]
        )

    def keep(self, kept: Bools) -> None:
        self.windows, self.weights = self.windows[kept], self.weights[kept]
        self._kernels = self._kernels[kept]

    def update(self) -> None:
        """One fixed-point step of each g_j and of σ²."""
        inverse = np.linalg.inv(self._covariances(self.weights))
        A, outputs = inverse @ self._Z, self._Z.shape[1]
        found, expected = np.array([A @ A.T, outputs * inverse]).reshape(2, -1) @ self._kernels.T
        self.weights *= np.maximum(found / np.where(expected > 0, expected, np.inf), 0)
        noise = self._noise * np.vdot(A, A) / (outputs * inverse.trace())
        self._noise = max(noise, self._least_noise)

    def costs(self, weights: Floats) -> Floats:
        """−2 ln evidence for each row of `weights`, at the best common factor of K."""
        (m, u), K = self._Z.shape, self._covariances(weights)
        log_det = np.linalg.slogdet(K).logabsdet
        misfit = np.sum(self._Z * np.linalg.solve(K, self._Z), axis=(1, 2))
        scale = np.maximum(misfit / (m * u), self._least_noise / self._noise)
        return u * log_det + m * u * np.log(scale) + misfit / scale

    def _covariances(self, weights: Floats) -> Floats:
        m = len(self._Z)
        K = weights @ self._kernels
        diagonal = K[..., :: m + 1]
        diagonal += np.maximum(
            self._noise, diagonal.sum(axis=-1, keepdims=True) / _LARGEST_CONDITION
        )
        return K.reshape(*weights.shape[:-1], m, m)
