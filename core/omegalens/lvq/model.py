"""Prototypes with their metrics: what every kind of matrix LVQ learns."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class PrototypeModel:
    """A nearest-prototype classifier with the distance ‖(x − w) Ω‖².

    Attributes
    ----------
    prototypes : (K, F).
    labels : (K,) class codes, from 0 up.
    omega : (M, F, r), as `canonical_omega` gives it. M is 1 (global) or K (local).
    """

    prototypes: Floats
    labels: Ints
    omega: Floats

    @property
    def eigenvalues(self) -> Floats:
        """(M, F) eigenvalues of each Λ, descending."""
        return padded(np.sum(self.omega**2, axis=1), self.omega.shape[1])

    @property
    def relevances(self) -> Floats:
        """(M, F) diagonal of each Λ."""
        return np.sum(self.omega**2, axis=2)

    def matrices(self) -> Floats:
        """(M, F, F) Λ = ΩΩᵀ."""
        return self.omega @ self.omega.mT

    def distances(self, X: Floats) -> Floats:
        """(n, K) squared distances from samples (n, F) to the prototypes; a NaN adds nothing."""
        # Subtracting first keeps a large common offset out of the products.
        centre = self.prototypes.mean(axis=0)
        centred = X - centre
        missing = np.isnan(X)
        incomplete = np.flatnonzero(missing.any(axis=1))
        distances = np.empty((len(X), len(self.prototypes)))
        for k, prototype in enumerate(self.prototypes - centre):
            if k < len(self.omega):  # a global metric projects the samples once
                omega = self.omega[k]
                projected = centred @ omega
            offsets = projected - prototype @ omega
            offsets[incomplete] = (
                np.where(missing[incomplete], 0, centred[incomplete] - prototype) @ omega
            )
            distances[:, k] = np.einsum("ij,ij->i", offsets, offsets)
        return distances

    def class_distances(self, X: Floats) -> Floats:
        """(n, C) to the nearest prototype of each class that has one, by rising code."""
        distances, codes = self.distances(X), np.unique(self.labels)
        return np.column_stack([distances[:, self.labels == c].min(axis=1) for c in codes])

    def winners(self, X: Floats) -> Ints:
        """(n,) index of each sample's nearest prototype."""
        return np.argmin(self.distances(X), axis=1)

    def predict(self, X: Floats) -> Ints:
        """(n,) class code of each sample's nearest prototype."""
        return self.labels[self.winners(X)]


def canonical_omega(matrices: Floats, basis: Floats | None = None) -> Floats:
    """The one Ω (M, F, r) that stands for each Λ (M, r, r), given in `basis` (F, r) if any.

    Its columns are Λ's eigendirections in descending order, each as long as the root of its
    eigenvalue and with its largest entry positive.
    """
    values, vectors = np.linalg.eigh(matrices)
    omega = vectors[..., ::-1] * np.sqrt(np.maximum(values[:, None, ::-1], 0.0))
    if basis is not None:
        omega = basis @ omega
    largest = np.take_along_axis(omega, np.abs(omega).argmax(axis=1, keepdims=True), axis=1)
    return np.where(largest < 0, -omega, omega)


def padded(spectra: Floats, n_features: int) -> Floats:
    """Spectra (M, r) as (M, F), descending, with zeros for the directions outside the span."""
    descending = np.sort(spectra, axis=1)[:, ::-1]
    return np.pad(descending, ((0, 0), (0, n_features - spectra.shape[1])))
