"""Estimates of the cost's inverse Hessian, as preconditioners for L-BFGS.

They act on prototypes (K, r) and Ω in one vector, as `packed` lays them out. The samples have
`variances` (r,), and are uncorrelated unless the metrics are diagonal.
"""

import numpy as np

from omegalens.arrays import Floats
from omegalens.interruptible import decomposed
from omegalens.lvq.gmlvq.cost import norms
from omegalens.lvq.gmlvq.lbfgs import Preconditioner

_DAMPING = 1.0
_PROTOTYPE_STEP = 10.0
# Rough sizes of the terms of the Hessian, in units of mean Φ. L-BFGS corrects them.
_OMEGA_SQUARED, _OMEGA_LINEAR = 20.0, 0.5
_PROTOTYPE_LINEAR, _PROTOTYPE_CONSTANT = 32.0, 12.0
_LEAST_EIGENVALUE = 0.01  # of the mean; limits prototype steps in directions that Λ ignores


def packed(prototypes: Floats, omega: Floats) -> Floats:
    """One vector of both."""
    return np.concatenate([prototypes.ravel(), omega.ravel()])


def initial_preconditioner(
    prototypes: Floats, omega: Floats, variances: Floats, strength: float
) -> Preconditioner:
    """For an even Λ, with μ times its rank as `strength`.

    It is damped, so that directions of little variance are learned last.
    """
    curvature = (variances + _DAMPING) / (len(omega) * (1 + _DAMPING)) + 4 * strength
    factors = packed(
        np.full(prototypes.shape, _PROTOTYPE_STEP * len(prototypes)),
        np.broadcast_to(1 / curvature[:, None], omega.shape),
    ).astype(omega.dtype)
    return lambda vector: factors * vector


def triangular_preconditioner(
    prototypes: Floats, omega: Floats, variances: Floats, mu: float, mean_phi: float
) -> Preconditioner:
    """For one triangular Ω, and μ > 0.

    The penalty's Hessian is then diagonal. Of mean Φ's, as in `metric_preconditioner`, only the
    diagonal is kept, so that a step needs no product of matrices.
    """
    size, r = float(norms(omega)[0, 0, 0]), len(variances)
    squares, variances = (omega[0] / size) ** 2, variances.astype(omega.dtype)
    spread, relevances = variances @ squares, squares.sum(axis=1)
    distance = spread.sum()
    s = variances / distance
    of_omega = np.outer(mean_phi * s, _OMEGA_SQUARED * spread / distance + _OMEGA_LINEAR)
    of_omega += 2 * mu * r
    of_omega[np.diag_indices(r)] += 2 * mu / np.diag(squares)
    of_prototypes = (_PROTOTYPE_CONSTANT + _PROTOTYPE_LINEAR * s * relevances) * relevances
    least = _PROTOTYPE_CONSTANT * _LEAST_EIGENVALUE / r
    for_prototypes = distance * len(prototypes) / mean_phi / (of_prototypes + least)
    factors = packed(np.broadcast_to(for_prototypes, prototypes.shape), size**2 / of_omega)
    return lambda vector: factors * vector


def metric_preconditioner(
    prototypes: Floats, omega: Floats, variances: Floats, mu: float, mean_phi: float
) -> Preconditioner:
    """For the present Λ, which has full rank, and μ > 0.

    For steps Ω → Ω(I + E), the penalty has the curvature 4μ, however uneven Λ is. Mean Φ adds terms
    in S E S and S E, where S is the covariance of the projected samples, with trace 1. In S's
    eigenvectors all three are diagonal.
    """
    (M, r, q), dtype, split = omega.shape, omega.dtype, prototypes.size
    sizes = norms(omega)
    unit, weight, variances = omega / sizes, mean_phi / M, variances.astype(dtype)[:, None]
    if q == 1:
        spread = variances * unit**2
    else:
        values, vectors = decomposed(np.linalg.eigh, unit.mT @ (variances * unit))
        spread = np.maximum(values, 0)[..., None]
    distance = spread.sum(axis=1, keepdims=True)
    s = spread / distance
    of_omega = weight * s * (_OMEGA_SQUARED * (s if q == 1 else s.mT) + _OMEGA_LINEAR) + 4 * mu
    of_prototypes = _PROTOTYPE_CONSTANT + _PROTOTYPE_LINEAR * s
    least = _PROTOTYPE_CONSTANT * _LEAST_EIGENVALUE / r
    step = distance * len(prototypes) / mean_phi
    if q == 1:
        for_prototypes = (step / (of_prototypes * unit**2 + least))[..., 0]
        factors = packed(np.broadcast_to(for_prototypes, prototypes.shape), omega**2 / of_omega)
        return lambda vector: factors * vector

    axes, for_omega = unit @ vectors, sizes**2 / of_omega
    identity = np.eye(r, dtype=dtype)
    inverse = step * decomposed(np.linalg.inv, axes @ (of_prototypes * axes.mT) + least * identity)

    def preconditioner(vector: Floats) -> Floats:
        relative = axes.mT @ vector[split:].reshape(omega.shape) @ vectors * for_omega
        return packed(vector[:split].reshape(M, -1, r) @ inverse, axes @ relative @ vectors.mT)

    return preconditioner
