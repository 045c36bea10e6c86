"""Prototypes with their metrics: what every kind of matrix LVQ learns."""

from dataclasses import dataclass

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.lvq.metric import leading_columns, matrices_from, padded
from omegalens.progress import checkpoint


@dataclass(frozen=True, eq=False)
class PrototypeModel:
    """A nearest-prototype classifier with the distance ‖(x − w) Ω‖².

    Attributes
    ----------
    prototypes : (K, F).
    labels : (K,) class codes, from 0 up.
    root : Ω (M, F, r), as `canonical_omega` gives it, or Ω's diagonal (M, F, 1) if the metrics are
        `diagonal`. M is 1 (global) or K (local).
    """

    prototypes: Floats
    labels: Ints
    root: Floats
    diagonal: bool = False

    @property
    def n_metrics(self) -> int:
        """M."""
        return len(self.root)

    @property
    def rank(self) -> int:
        """r, the number of Ω's columns."""
        return int(self.root.any(axis=0).sum()) if self.diagonal else self.root.shape[2]

    @property
    def omega(self) -> Floats:
        """(M, F, r) the canonical Ω. That of diagonal metrics is built on demand, and large."""
        return leading_columns(self.root, self.diagonal, self.rank)

    @property
    def eigenvalues(self) -> Floats:
        """(M, F) eigenvalues of each Λ, descending."""
        return padded(np.sum(self.root**2, axis=2 if self.diagonal else 1), self.root.shape[1])

    @property
    def relevances(self) -> Floats:
        """(M, F) diagonal of each Λ."""
        return np.sum(self.root**2, axis=2)

    def matrices(self) -> Floats:
        """(M, F, F) Λ = ΩΩᵀ."""
        return matrices_from(self.root, self.diagonal)

    def submatrix(self, columns: Ints, metric: int | None = None) -> Floats:
        """(L, L) Λ's rows and distinct `columns` (L,): of one metric, or the mean over all."""
        roots = self.root if metric is None else self.root[metric, None]
        return matrices_from(roots[:, columns], self.diagonal).mean(axis=0)

    def directions(self, metric: int, count: int) -> Floats:
        """(F, at most `count`) the leading columns of one Ω."""
        return leading_columns(self.root[metric], self.diagonal, min(count, self.rank))

    def project(self, X: Floats, metric: int) -> Floats:
        """(n, r) XΩ."""
        root = self.root[metric]
        if not self.diagonal:
            return X @ root
        order = np.argsort(-root[:, 0], kind="stable")[: self.rank]
        return X[:, order] * root[order, 0]

    def distances(self, X: Floats) -> Floats:
        """(n, K) squared distances from samples (n, F) to the prototypes; a NaN adds nothing."""
        n, K = len(X), len(self.prototypes)
        subject = f"Comparing {n:,} samples with {K:,} prototypes"
        memory.require(3 * n * K, subject, "Give fewer samples at a time.")
        # Subtracting first keeps a large common offset out of the products.
        centre = self.prototypes.mean(axis=0)
        centred = X - centre
        missing = np.isnan(X)
        incomplete = np.flatnonzero(missing.any(axis=1))
        distances = np.empty((len(X), len(self.prototypes)))
        for k, prototype in enumerate(self.prototypes - centre):
            checkpoint()
            if k < self.n_metrics:  # a global metric projects the samples once
                projected = self._times_root(centred, k)
            offsets = projected - self._times_root(prototype, k)
            offsets[incomplete] = self._times_root(
                np.where(missing[incomplete], 0, centred[incomplete] - prototype), k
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
        root = self.root[prototype % self.n_metrics]
        offsets = np.where(np.isnan(offsets), 0.0, offsets)
        return (offsets * root.T) ** 2 if self.diagonal else offsets * (offsets @ root @ root.T)

    def rivals(self, X: Floats) -> tuple[Ints, Ints]:
        """(n,) each: the nearest prototype, and the nearest one of another class."""
        distances = self.distances(X)
        winners = distances.argmin(axis=1)
        is_rival = self.labels != self.labels[winners, None]
        return winners, np.where(is_rival, distances, np.inf).argmin(axis=1)

    def explain(self, X: Floats) -> Floats:
        """(n, F) each feature's part in the runner-up class's distance less the winner's."""
        parts = np.zeros(X.shape)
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

    def _times_root(self, points: Floats, prototype: int) -> Floats:
        """As `project`, but with the columns in any order."""
        root = self.root[prototype % self.n_metrics]
        return points * root[:, 0] if self.diagonal else points @ root
