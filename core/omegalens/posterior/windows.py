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
_LARGEST_CONDITION, _ABOVE_ANY_MISFIT = 1e13, 1e100
_CHANNELS_PER_KERNEL = 3  # a sum over that many channels takes as long as over one kernel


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
    """Its sums run over the windows' kernels X diag(h_j) Xᵀ, or over channels if those are few."""

    def __init__(self, X: Floats, Z: Floats, windows: Floats, least_noise: float) -> None:
        self.windows, self.weights = windows, np.full(len(windows), 3.0)
        self._X, self._Z = X, Z
        self._least_noise, self._noise = least_noise, max(0.01, least_noise)
        is_wide = X.shape[1] > _CHANNELS_PER_KERNEL * len(windows)
        self._kernels = self._window_kernels() if is_wide else None

    def keep(self, kept: Bools) -> None:
        self.windows, self.weights = self.windows[kept], self.weights[kept]
        self._kernels = None if self._kernels is None else self._kernels[kept]

    def update(self) -> None:
        """One fixed-point step of each g_j and of σ²."""
        X, outputs = self._X, self._Z.shape[1]
        if self._kernels is None:
            K = (X * (self.weights @ self.windows)) @ X.T
        else:
            K = self.weights @ self._kernels
        inverse = np.linalg.inv(self._with_noise(K.ravel()))
        A = inverse @ self._Z
        if self._kernels is None:
            found = self.windows @ np.sum((X.T @ A) ** 2, axis=1)
            expected = self.windows @ np.einsum("if,if->f", inverse @ X, X)
        else:
            found, expected = np.array([A @ A.T, inverse]).reshape(2, -1) @ self._kernels.T
        self.weights *= np.maximum(found / np.where(expected > 0, outputs * expected, np.inf), 0)
        noise = self._noise * np.vdot(A, A) / (outputs * inverse.trace())
        self._noise = max(noise, self._least_noise)

    def costs(self, weights: Floats) -> Floats:
        """−2 ln evidence for each row of `weights`, at the best common factor of K."""
        if self._kernels is None:
            self._kernels = self._window_kernels()
        m, u = self._Z.shape
        # With K = LLᵀ, the Cholesky factor of K bordered by Z holds both L and L⁻¹Z.
        bordered = np.empty((len(weights), m + u, m + u))
        bordered[:, :m, :m] = self._with_noise(weights @ self._kernels)
        bordered[:, m:] = np.hstack([self._Z.T, _ABOVE_ANY_MISFIT * np.eye(u)])
        roots = np.linalg.cholesky(bordered)  # which reads only the lower triangle
        log_det = 2 * np.log(np.einsum("kii->ki", roots[:, :m, :m])).sum(axis=1)
        misfit = np.sum(roots[:, m:, :m] ** 2, axis=(1, 2))
        scale = np.maximum(misfit / (m * u), self._least_noise / self._noise)
        return u * log_det + m * u * np.log(scale) + misfit / scale

    def _window_kernels(self) -> Floats:
        """(J, m²), a flattened kernel in each row."""
        X, spans = self._X, (slice(at[0], at[-1] + 1) for at in map(np.flatnonzero, self.windows))
        pairs = zip(self.windows, spans, strict=True)
        return np.array([((X[:, at] * h[at]) @ X[:, at].T).ravel() for h, at in pairs])

    def _with_noise(self, K: Floats) -> Floats:
        """(…, m, m) from flattened K, plus σ²I, or as much as keeps it invertible."""
        m = len(self._Z)
        diagonal = K[..., :: m + 1]
        diagonal += np.maximum(
            self._noise, diagonal.sum(axis=-1, keepdims=True) / _LARGEST_CONDITION
        )
        return K.reshape(*K.shape[:-1], m, m)
