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

    def submatrix(self, columns: Ints) -> Floats:
        """(L, L) the mean over the metrics of Λ's rows and columns `columns` (L,)."""
        rows = self.omega[:, columns]
        return np.mean(rows @ rows.mT, axis=0)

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

    def contributions(self, offsets: Floats, prototype: int) -> Floats:
        """(n, F) the terms x_l (Λx)_l, which add up to the distance of each offset x (n, F)."""
        omega = self.omega[prototype % len(self.omega)]
        offsets = np.where(np.isnan(offsets), 0.0, offsets)
        return offsets * (offsets @ omega @ omega.T)

    def rivals(self, X: Floats) -> tuple[Ints, Ints]:
        """(n,) each: the nearest prototype, and the nearest one of another class."""
        distances = self.distances(X)
        winners = distances.argmin(axis=1)
        is_rival = self.labels != self.labels[winners, None]
        return winners, np.where(is_rival, distances, np.inf).argmin(axis=1)

    def explain(self, X: Floats) -> Floats:
        """(n, F) each feature's part in the runner-up class's distance less the winner's."""
        parts = np.zeros_like(X)
        for sign, chosen in zip((-1, 1), self.rivals(X), strict=True):
            for k in np.unique(chosen):
                rows = chosen == k
                parts[rows] += sign * self.contributions(X[rows] - self.prototypes[k], k)
        return parts

    def importances(self) -> Floats:
        """(F,) shares: the size of each feature's part in the distances between classes."""
        total = np.zeros(self.prototypes.shape[1])
        for k, (prototype, label) in enumerate(zip(self.prototypes, self.labels, strict=True)):
            sizes = np.abs(self.contributions(self.prototypes[self.labels != label] - prototype, k))
            # Every pair counts the same, or the classes that lie furthest apart would decide.
            total += np.sum(sizes / sizes.sum(axis=1, keepdims=True).clip(1e-300), axis=0)
        return total / (total.sum() or 1.0)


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
