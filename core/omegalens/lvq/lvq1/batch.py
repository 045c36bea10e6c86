"""Many models on the same data, stacked so that they are scored in a few array operations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.theory import c_matrices

_VALUES_PER_BATCH = 2**17
_STACKED = ("mu", "epochs", "eta_sum", "prototypes", "matrices")


@dataclass(frozen=True, eq=False)
class ModelBatch:
    """T models, in the r coordinates of the span that they were trained in.

    Attributes
    ----------
    mu, epochs : (T,) the penalty that each was trained with, and for how long.
    eta_sum : (T,) the sum of η over the whole of its training.
    labels : (K,) the prototypes' class codes.
    prototypes : (T, K, r).
    matrices : (T, M, r, r) each Λ; M is 1 (global) or K (local).
    """

    mu: Floats
    epochs: Floats
    eta_sum: Floats
    labels: Ints
    prototypes: Floats
    matrices: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The models of all `parts`, which share their labels, in turn."""
        stacked = {name: np.concatenate([getattr(p, name) for p in parts]) for name in _STACKED}
        return cls(labels=parts[0].labels, **stacked)

    def __getitem__(self, which: slice | Ints) -> Self:
        return replace(self, **{name: getattr(self, name)[which] for name in _STACKED})

    @cached_property
    def eigenvalues(self) -> Floats:
        """(T, M, r) of each Λ, descending."""
        return np.maximum(decomposed(np.linalg.eigvalsh, self.matrices)[..., ::-1], 0.0)

    def winners(self, Z: Floats) -> Ints:
        """(T, n) the nearest prototype to each of the samples (n, r)."""
        T, K, r = self.prototypes.shape
        columns = np.ascontiguousarray(Z.T)
        winners = np.empty((T, len(Z)), dtype=np.intp)
        for batch in _batches(T, len(Z) * max(K, r * self.matrices.shape[1])):
            matrices, prototypes = self.matrices[batch], self.prototypes[batch]
            lambda_w = (matrices @ prototypes[..., None])[..., 0]
            distances = (
                np.sum(lambda_w * prototypes, axis=2, keepdims=True) - 2 * lambda_w @ columns
            )
            if matrices.shape[1] > 1:  # under a global metric, xᵀΛx is the same for all
                distances += np.einsum("tkin,in->tkn", matrices @ columns, columns)
            winners[batch] = distances.argmin(axis=1)
        return winners

    def predict(self, Z: Floats) -> Ints:
        """(T, n) the class that each model gives to each of the samples (n, r)."""
        return self.labels[self.winners(Z)]

    def c_matrices(self, Z: Floats, codes: Ints, winners: Ints) -> Floats:
        """(T, M, r, r) each model's C from its `winners` (T, n), a few models at a time."""
        C, local = np.empty_like(self.matrices), self.matrices.shape[1] > 1
        for batch in _batches(len(C), Z.size):
            prototypes = self.prototypes[batch]
            C[batch] = c_matrices(Z, codes, prototypes, self.labels, winners[batch], local=local)
        return C

    def cut_to_rank_one(self) -> Self:
        """Each Λ replaced by the projection on its leading direction."""
        leading = decomposed(np.linalg.eigh, self.matrices).eigenvectors[..., -1:]
        return replace(self, matrices=leading @ leading.mT)

    def projected_on(self, basis: Floats | None) -> Self:
        """Each Ω projected on an orthonormal `basis` (r, s), with the trace of Λ back at 1.

        With the span of the centred data, this is posterior regularization at γ = 0
        (Strickert and Seifert §2.1).
        """
        if basis is None:
            return self
        inside = basis.T @ self.matrices @ basis
        inside /= np.trace(inside, axis1=2, axis2=3)[..., None, None]
        return replace(self, matrices=basis @ inside @ basis.T)


def _batches(count: int, values_each: int) -> list[slice]:
    size = max(1, _VALUES_PER_BATCH // max(values_each, 1))
    return [slice(first, first + size) for first in range(0, count, size)]
