"""The two ways to store the root Ω of a metric Λ = ΩΩᵀ.

A `root` is Ω itself (..., F, r) or, if the metric is `diagonal`, Ω's diagonal (..., F, 1).
"""

import numpy as np

from omegalens import memory
from omegalens.arrays import Floats
from omegalens.interruptible import decomposed


def canonical_omega(matrices: Floats, basis: Floats | None = None) -> Floats:
    """The one Ω (M, F, r) that stands for each Λ (M, r, r), given in `basis` (F, r) if any.

    Its columns are Λ's eigendirections in descending order, each as long as the root of its
    eigenvalue and with its largest entry positive.
    """
    values, vectors = decomposed(np.linalg.eigh, matrices)
    omega = vectors[..., ::-1] * np.sqrt(np.maximum(values[:, None, ::-1], 0.0))
    if basis is not None:
        omega = basis @ omega
    largest = np.take_along_axis(omega, np.abs(omega).argmax(axis=1, keepdims=True), axis=1)
    return np.where(largest < 0, -omega, omega)


def leading_columns(root: Floats, diagonal: bool, count: int) -> Floats:
    """(..., F, count) the first columns of the canonical Ω."""
    if not diagonal:
        return root[..., :count]
    order = np.argsort(-root.mT, kind="stable")[..., :count]
    _require_memory("Ω", root, order.shape[-1])
    omega = np.zeros((*root.shape[:-1], order.shape[-1]))
    np.put_along_axis(omega, order, np.take_along_axis(root.mT, order, axis=-1), axis=-2)
    return omega


def matrices_from(root: Floats, diagonal: bool) -> Floats:
    """(..., F, F) Λ."""
    _require_memory("Λ", root, (1 + diagonal) * root.shape[-2])
    return root**2 * np.eye(root.shape[-2]) if diagonal else root @ root.mT


def _require_memory(name: str, root: Floats, columns: int) -> None:
    subject = f"The whole {name} of {root.shape[-2]:,} features"
    memory.require(root[..., 0].size * columns, subject, "Read relevances_ or eigenvalues_.")


def padded(spectra: Floats, n_features: int) -> Floats:
    """Spectra (M, r) as (M, F), descending, with zeros for the directions outside the span."""
    descending = np.sort(spectra, axis=1)[:, ::-1]
    return np.pad(descending, ((0, 0), (0, n_features - spectra.shape[1])))
