"""GMLVQ's stationary matrix: Λ = μ(C − κI)⁻¹ as in Biehl eq. 26, with C = ∂(mean Φ)/∂Λ."""

from dataclasses import replace

import numpy as np

from omegalens.arrays import Floats
from omegalens.interruptible import decomposed
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.solver import Iterate, Solver
from omegalens.lvq.metric import padded
from omegalens.lvq.stationarity import THEORY_TOLERANCE, Stationarity, compare_with_theory
from omegalens.lvq.theory import StationarySolution, stationary_solution

_WITHOUT_MU = (
    "At μ = 0 training stops early, since going on only overfits, and the cost draws C's lowest "
    "eigenvalues together, so no one direction has to win. This says nothing about accuracy."
)
_SMALL_GAP_AT_RANK = (
    "The gap in C's spectrum at the matrix's rank is small, so the cost barely prefers some "
    "directions to others. This says nothing about accuracy."
)
_UNSETTLED = (
    "Training stopped before the matrix settled: the cost was nearly flat, or had a kink where "
    "samples switch prototype, or the iterations ran out. This says nothing about accuracy."
)


def gmlvq_solution(cost: Cost, state: Iterate, mu: float) -> StationarySolution:
    """What the theory predicts from the C of `state`."""
    C = cost.c_matrices(state.prototypes, state.omega)
    return stationary_solution(C, mu, rank=state.omega.shape[2])


def gmlvq_stationarity(solver: Solver, cost: Cost, state: Iterate, mu: float) -> Stationarity:
    """Compare a GMLVQ model with the theory, on the samples of `cost`."""
    theory = gmlvq_solution(cost, state, mu)
    matrices = matrices_of(state.omega, cost.diagonal)
    result = compare_with_theory(matrices, theory, solver.feature_root(theory.omega))
    result = replace(result, diagonal=cost.diagonal)
    if result.distance <= THEORY_TOLERANCE:
        return result
    return replace(result, cause=_cause(theory, int(result.distances.argmax()), mu))


def _cause(theory: StationarySolution, metric: int, mu: float) -> str:
    c, rank = theory.c[metric], theory.spectra.shape[1]
    if mu == 0:
        return _WITHOUT_MU
    return (
        _SMALL_GAP_AT_RANK
        if rank < len(c) and c[rank] - c[rank - 1] < THEORY_TOLERANCE * mu
        else _UNSETTLED
    )


def matrices_of(omega: Floats, diagonal: bool) -> Floats:
    """(M, r, r) each Λ, or its diagonal (M, r, 1), in float64."""
    omega = np.asarray(omega, dtype=np.float64)
    return omega**2 if diagonal else omega @ omega.mT


def spectra_of(omega: Floats, diagonal: bool) -> Floats:
    """(M, r) the eigenvalues of each Λ, descending."""
    values = omega[..., 0] ** 2 if diagonal else decomposed(np.linalg.eigvalsh, omega.mT @ omega)
    return padded(np.maximum(values, 0.0), omega.shape[1])
