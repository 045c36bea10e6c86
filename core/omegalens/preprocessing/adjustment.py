"""Projecting out the directions along which a confounder moves the samples."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.wording import counted

_NEGLIGIBLE = 1e-8


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Along the orthonormal `directions` (F, r), every row is moved to the training `mean` (r,)."""

    directions: Floats
    mean: Floats

    def apply(self, X: Floats) -> Floats:
        return X - (X @ self.directions - self.mean) @ self.directions.T

    def included_in(self, mapping: LinearMap) -> LinearMap:
        """The mapping of unadjusted rows that gives what `mapping` gives for adjusted ones."""
        along = self.directions.T @ mapping.omega
        omega = mapping.omega - self.directions @ along
        return LinearMap(omega, mapping.offset + self.mean @ along)


def fit_adjustment(X: Floats, target: Floats, confounders: Floats) -> Adjustment:
    """Regress X (n, F) on the target (n, u) and the confounders (n, k) together.

    Only what the target leaves open of the confounders counts. Otherwise their directions would
    hold the target's own, and it would be removed with them.
    """
    explained, own = centred_basis(target), centred_basis(confounders)
    free = _basis(own - explained @ (explained.T @ own), 1.0)
    centred = X - X.mean(axis=0)
    directions = _basis(centred.T @ free, float(np.linalg.norm(centred)))
    if directions.shape[1] >= X.shape[1]:
        raise InputError(
            f"The confounders take up all of the {counted(X.shape[1], 'feature')}, so nothing "
            "would be left. Adjust for fewer columns, or merge their categories."
        )
    return Adjustment(directions, X.mean(axis=0) @ directions)


def centred_basis(columns: Floats) -> Floats:
    """(n, r) orthonormal columns that span how the given ones vary, whatever their units."""
    varying = columns[:, np.ptp(columns, axis=0) > 0]
    centred = varying - varying.mean(axis=0)
    return _basis(centred / np.linalg.norm(centred, axis=0), 1.0)


def _basis(columns: Floats, size: float) -> Floats:
    vectors, values, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, values > _NEGLIGIBLE * size]
