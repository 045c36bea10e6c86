"""The subspace in which the data vary.

Outside it C has the eigenvalue 0, often its lowest, so Λ would drift to where there are no data.
"""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed


@dataclass(frozen=True, eq=False)
class Span:
    """Coordinates about `centre` (F,) along an orthonormal `basis` (F, r); None keeps all axes."""

    centre: Floats
    basis: Floats | None

    def coordinates(self, points: Floats) -> Floats:
        """Map (..., F) to (..., r)."""
        centred = points - self.centre
        return centred if self.basis is None else centred @ self.basis

    def points(self, coordinates: Floats) -> Floats:
        """Map (..., r) back to (..., F)."""
        return self.centre + (coordinates if self.basis is None else coordinates @ self.basis.T)

    def from_features(self, directions: Floats) -> Floats:
        """Map columns (..., F, q) to (..., r, q)."""
        return directions if self.basis is None else self.basis.T @ directions

    def to_features(self, directions: Floats) -> Floats:
        """Map columns (..., r, q) back to (..., F, q)."""
        return directions if self.basis is None else self.basis @ directions


@dataclass(frozen=True, eq=False)
class ColumnSpan(Span):
    """The span of the features `used` (r,). It has no `basis`, which could be as large as F × F."""

    used: Ints

    def coordinates(self, points: Floats) -> Floats:
        """Map (..., F) to (..., r)."""
        return np.take(points - self.centre, self.used, axis=-1)

    def points(self, coordinates: Floats) -> Floats:
        """Map (..., r) back to (..., F)."""
        return self.centre + self.to_features(coordinates[..., None])[..., 0]

    def from_features(self, directions: Floats) -> Floats:
        """Map columns (..., F, q) to (..., r, q)."""
        return directions[..., self.used, :]

    def to_features(self, directions: Floats) -> Floats:
        """Map columns (..., r, q) back to (..., F, q)."""
        full = np.zeros((*directions.shape[:-2], len(self.centre), directions.shape[-1]))
        full[..., self.used, :] = directions
        return full


def data_span(X: Floats) -> Span:
    """The span of the centred samples (n, F). Constant columns get exactly zero weight in it."""
    centre = X.mean(axis=0)
    varying = np.ptp(X, axis=0) > 0
    if not varying.any():
        return Span(centre, None)
    # Each column is judged in its own units, so that a small one is not mistaken for rounding.
    sizes = np.abs(X).max(axis=0)[varying]
    scaled = (X - centre)[:, varying] / sizes
    _, singular, directions = decomposed(np.linalg.svd, scaled, full_matrices=False)
    rounding = np.finfo(float).eps * max(X.shape) * max(singular[0], 1.0)
    rank = int(np.clip(np.sum(singular > rounding), 1, len(X) - 1))
    if rank == X.shape[1]:
        return Span(centre, None)
    basis = np.zeros((X.shape[1], rank))
    basis[varying] = decomposed(np.linalg.qr, (directions[:rank] * sizes).T).Q
    return Span(centre, basis)
