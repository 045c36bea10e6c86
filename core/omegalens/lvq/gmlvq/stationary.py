"""GMLVQ's stationary matrix: Λ = μ(C − κI)⁻¹ as in Biehl eq. 26, with C = ∂(mean Φ)/∂Λ.

Biehl treats full matrices only. A matrix of rank q lies in C's q lowest directions, and a
diagonal one depends only on C's diagonal.
"""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.solver import Solver, State
from omegalens.lvq.model import padded
from omegalens.lvq.stationarity import NEAR, Stationarity
from omegalens.lvq.theory import stationary_spectra

_WITHOUT_MU = (
    "At μ = 0 the cost draws C's lowest eigenvalues together, so no one direction has to win: "
    "raise μ."
)
_OPEN_CHOICE = (
    "The gap in C's spectrum at the matrix's rank is small, so the cost barely prefers some "
    "directions to others: allow a higher rank."
)
_UNSETTLED = (
    "Training stopped before the matrix settled, at its limit or at a kink in the cost where "
    "samples switch prototype: allow more iterations, or raise μ."
)


@dataclass(frozen=True, eq=False)
class StationarySolution:
    """C's eigenvalues `c` (M, r), and the `spectra` (M, q), κ (M,) and `omega` they imply."""

    c: Floats
    spectra: Floats
    kappa: Floats
    omega: Floats
    diagonal: bool

    def distances(self, omega: Floats) -> Floats:
        """(M,) ‖trained − predicted‖ / ‖predicted‖ in the Frobenius norm."""
        if self.diagonal:
            difference = omega**2 - self.omega**2
        else:
            difference = omega @ omega.mT - self.omega @ self.omega.mT
        return np.linalg.norm(difference, axis=(1, 2)) / np.linalg.norm(self.spectra, axis=1)


def gmlvq_solution(cost: Cost, state: State, mu: float) -> StationarySolution:
    """What the theory predicts from the C of `state`."""
    C = cost.c_matrices(state.prototypes, state.omega)
    if cost.diagonal:
        order = np.argsort(C[..., 0], axis=1)
        c = np.take_along_axis(C[..., 0], order, axis=1)
        spectra, kappa = stationary_spectra(c, mu)
        omega = np.sqrt(np.take_along_axis(spectra, order.argsort(axis=1), axis=1))[..., None]
    else:
        (c, vectors), q = np.linalg.eigh(C), state.omega.shape[2]
        spectra, kappa = stationary_spectra(c[:, :q], mu)
        omega = vectors[..., :q] * np.sqrt(spectra[:, None, :])
    return StationarySolution(c, spectra, kappa, omega, cost.diagonal)


def gmlvq_stationarity(solver: Solver, cost: Cost, state: State, mu: float) -> Stationarity:
    """Compare a GMLVQ model with the theory, on the samples of `cost`."""
    theory = gmlvq_solution(cost, state, mu)
    distances = theory.distances(state.omega)
    return Stationarity(
        predicted_omega=solver.feature_omega(theory.omega),
        predicted_eigenvalues=padded(theory.spectra, len(solver.span.centre)),
        c_eigenvalues=theory.c,
        kappa=theory.kappa,
        distances=distances,
        cause=None if distances.max() <= NEAR else _cause(theory, int(distances.argmax()), mu),
    )


def _cause(theory: StationarySolution, metric: int, mu: float) -> str:
    c, rank = theory.c[metric], theory.spectra.shape[1]
    if mu == 0:
        return _WITHOUT_MU
    return _OPEN_CHOICE if rank < len(c) and c[rank] - c[rank - 1] < NEAR * mu else _UNSETTLED


def spectra_of(omega: Floats, diagonal: bool) -> Floats:
    """(M, r) the eigenvalues of each Λ, descending."""
    values = omega[..., 0] ** 2 if diagonal else np.linalg.eigvalsh(omega.mT @ omega)
    return padded(np.maximum(values, 0.0), omega.shape[1])
