"""Rotate mappings that give the same distances to one orientation (Strickert §2.2)."""

import numpy as np
from numpy.typing import ArrayLike

from omegalens.arrays import Floats
from omegalens.checks import coefficient_matrix

_TIE = 1e-9


def standardize(omega: ArrayLike) -> Floats:
    """Rotate a mapping onto its principal axes, and give each axis a definite sign.

    ωωᵀ is unchanged, and with it every distance. ω and ωR give the same result for any
    rotation or reflection R, also where several axes are equally long.

    Parameters
    ----------
    omega : (F,) or (F, u) coefficients.

    Returns
    -------
    An array of the same shape. Its columns are orthogonal, in descending order of length, and
    have their heavier tail on the positive side. Columns beyond the rank of ω are zero.
    """
    columns = coefficient_matrix(omega)
    axes, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    rounding = np.finfo(float).eps * max(columns.shape) * lengths[0]
    rank = int(np.sum(lengths > rounding))

    standard = np.zeros_like(columns)
    distinct = np.flatnonzero(-np.diff(lengths[:rank]) > 8 * rounding) + 1
    for tied in np.split(np.arange(rank), distinct):
        for k, axis in zip(tied, _canonical_basis(axes[:, tied]), strict=True):
            standard[:, k] = _heavier_tail_sign(axis) * lengths[k] * axis
    standard[~columns.any(axis=1)] = 0.0
    return standard.reshape(np.shape(omega))


def _canonical_basis(axes: Floats) -> list[Floats]:
    """Orthonormal vectors that depend only on the space that the columns of `axes` span.

    Strickert does not say how to orient equally long axes. Here each lies as close as possible
    to one feature.
    """
    basis = []
    for _ in range(axes.shape[1]):
        row = axes[_first_largest(np.linalg.norm(axes, axis=1))]
        direction = row / np.linalg.norm(row)
        basis.append(axes @ direction)
        axes = axes - np.outer(basis[-1], direction)
    return basis


def _heavier_tail_sign(axis: Floats) -> float:
    """The sign of the sum of cubes or, on a tie, of the largest entry."""
    cubes = axis**3
    if abs(cubes.sum()) > _TIE * np.abs(cubes).sum():
        return float(np.sign(cubes.sum()))
    return float(np.sign(axis[_first_largest(np.abs(axis))]))


def _first_largest(sizes: Floats) -> int:
    """Like argmax, but rounding does not decide between equals."""
    return int(np.argmax(sizes >= (1 - _TIE) * sizes.max()))
