"""Partial least squares, as scikit-learn's `PLSRegression(scale=False)`.

Unlike that, one fit gives the model at every number of components, takes weights for the rows, and
needs no iteration for several targets. Only the targets are deflated (Dayal and MacGregor 1997).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, checkpoint, silent
from omegalens.wording import counted

_FIRST_COMPONENTS = 20
_RMSE_TOLERANCE = 1.02  # a smaller model wins if its RMSE is within this factor of the best
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class PlsModel:
    """k components, whose scores are uncorrelated and have unit variance.

    Attributes
    ----------
    x_mean, target_mean : (F,) and (u,).
    weights : (k, F) the unit directions that covary most with what is left of the targets.
    rotations : (k, F) from a centred row to its scores.
    loadings : (k, u) from the scores to the centred targets.
    """

    x_mean: Floats
    target_mean: Floats
    weights: Floats
    rotations: Floats
    loadings: Floats

    @property
    def components(self) -> int:
        return len(self.weights)

    @property
    def mapping(self) -> LinearMap:
        omega = self.rotations.T @ self.loadings
        return LinearMap(omega, self.target_mean - self.x_mean @ omega)

    @property
    def vip(self) -> Floats:
        """(F,) variable importance in projection (Wold 1993)."""
        explained = np.sum(self.loadings**2, axis=1)
        return np.sqrt(len(self.x_mean) * (explained @ self.weights**2) / explained.sum())

    def predictions(self, X: Floats, most: int) -> Floats:
        """(most, m, u) with 1, 2, … components. Those that the model lacks add nothing."""
        terms = np.zeros((most, len(X), len(self.target_mean)))
        scores = self.rotations[:most] @ (X - self.x_mean).T
        terms[: len(scores)] = scores[:, :, None] * self.loadings[:most, None]
        return self.target_mean + np.cumsum(terms, axis=0)


def partial_least_squares(
    X: Floats, targets: Floats, components: int, sample_weight: Floats | None = None
) -> PlsModel:
    """Fit targets (n, u) to X (n, F). It stops early once nothing left in X covaries with them."""
    (n, F), u = X.shape, targets.shape[1]
    most = min(components, n - 1, F)
    memory.require(
        2 * X.size + 3 * (F + n + u) * u + most * (2 * F + n),
        f"PLS of {u:,} outputs on {F:,} features",
        "Use a target with fewer classes, or fewer components.",
    )
    shares = np.full(n, 1 / n) if sample_weight is None else sample_weight / sample_weight.sum()
    x_mean, target_mean = shares @ X, shares @ targets
    # Subtracting a row first makes constant columns exactly zero.
    X, Y = (np.sqrt(shares)[:, None] * (A - A[0] - shares @ (A - A[0])) for A in (X, targets))
    x_size, y_size = (np.linalg.norm(A) or 1.0 for A in (X, Y))
    X, Y = X / x_size, Y / y_size

    weights, rotations = np.zeros((2, most, F))
    scores, loadings = np.zeros((most, n)), np.zeros((most, u))
    for k in range(most):
        checkpoint()
        covariance = X.T @ Y
        leading = decomposed(np.linalg.eigh, covariance.T @ covariance).eigenvectors[:, -1]
        weight = covariance @ leading
        weight -= weights @ weight @ weights  # orthogonal in theory, but rounding errors build up
        if (size := np.linalg.norm(weight)) <= _ROUNDING:
            break
        weights[k] = weight / size
        score = X @ weights[k]
        overlap = scores @ score
        score, rotation = score - overlap @ scores, weights[k] - overlap @ rotations
        length = np.linalg.norm(score)
        scores[k], rotations[k] = score / length, rotation / length
        loadings[k] = scores[k] @ Y
        Y -= np.outer(scores[k], loadings[k])
    found = weights.any(axis=1)
    return PlsModel(
        x_mean, target_mean, weights[found], rotations[found] / x_size, loadings[found] * y_size
    )


def fit_pls(X: Floats, targets: Floats, components: int) -> PlsModel:
    """As `partial_least_squares`, but a model without any component is refused."""
    model = partial_least_squares(X, targets, components)
    if not model.components:
        raise InputError(
            f"In {counted(len(X), 'training row')}, no feature varies with the target, so PLS "
            "finds no component. Add samples, or choose another mapping."
        )
    return model


def choose_components(
    X: Floats, targets: Floats, splits: Sequence[tuple[Ints, Ints]], progress: Progress = silent
) -> int:
    """The fewest components whose cross-validated RMSE is as good as the best."""
    limit, most = (
        max(1, min(X.shape[1], *(len(train) - 1 for train, _ in splits))),
        _FIRST_COMPONENTS,
    )
    while True:
        rmse = _cross_validated(X, targets, splits, min(most, limit), progress)
        best = 1 + int(np.argmax(rmse <= _RMSE_TOLERANCE * rmse.min()))
        if most >= limit or best <= 0.75 * most:  # or else the error may still be falling
            return best
        most *= 2


def _cross_validated(
    X: Floats, targets: Floats, splits: Sequence[tuple[Ints, Ints]], most: int, progress: Progress
) -> Floats:
    """(most,) the root of the summed squared errors, for each number of components."""
    memory.require(
        3 * most * max(len(test) for _, test in splits) * targets.shape[1],
        f"Cross-validating PLS of {targets.shape[1]:,} outputs",
        "Use a target with fewer classes, or set the number of components.",
    )
    errors = np.zeros(most)
    for done, (train, test) in enumerate(splits):
        progress(done / len(splits))
        model = partial_least_squares(X[train], targets[train], most)
        errors += np.sum((model.predictions(X[test], most) - targets[test]) ** 2, axis=(1, 2))
    return np.sqrt(errors)
