"""The linear mapping that metric learning, regression and regularization all work with."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats


@dataclass(frozen=True, eq=False)
class LinearMap:
    """z = x ω + offset, with `omega` of shape (F, u) and `offset` of shape (u,)."""

    omega: Floats
    offset: Floats

    def project(self, X: Floats) -> Floats:
        """Map samples (n, F) to (n, u)."""
        return X @ self.omega + self.offset

    @property
    def squared_norm(self) -> float:
        """‖ω‖², the squared Frobenius norm."""
        return float(np.sum(self.omega**2))


def pair_distances(outputs: Floats) -> Floats:
    """The distances of a fixed random choice of 1500 pairs of mapped samples (n, u)."""
    first, second = np.random.default_rng(0).integers(len(outputs), size=(2, 1500))
    return np.linalg.norm(outputs[first] - outputs[second], axis=1)
