"""Where GMLVQ comes to rest: Λ = μ(C − κI)⁻¹ as in B 26, with C = ∂(mean Φ)/∂Λ.

B treats full matrices only. A matrix of rank q rests on C's q lowest directions, and a diagonal
one sees only C's diagonal.
"""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.solver import Problem, State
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
class Rest:
    """C's eigenvalues `c` (M, r), and the `spectra` (M, q), κ (M,) and `roots` they imply."""

    c: Floats
    spectra: Floats
    kappa: Floats
    roots: Floats
    diagonal: bool

    def distances(self, roots: Floats) -> Floats:
        """(M,) ‖trained − predicted‖ / ‖predicted‖ in the Frobenius norm."""
        if self.diagonal:
            difference = roots**2 - self.roots**2
        else:
            difference = roots @ roots.mT - self.roots @ self.roots.mT
        return np.linalg.norm(difference, axis=(1, 2)) / np.linalg.norm(self.spectra, axis=1)


def rest(cost: Cost, state: State, mu: float) -> Rest:
    """What the theory predicts from the C of `state`."""
    C = cost.c_matrices(state.prototypes, state.roots)
    if cost.diagonal:
        order = np.argsort(C[..., 0], axis=1)
        c = np.take_along_axis(C[..., 0], order, axis=1)
        spectra, kappa = stationary_spectra(c, mu)
        roots = np.sqrt(np.take_along_axis(spectra, order.argsort(axis=1), axis=1))[..., None]
    else:
        (c, vectors), q = np.linalg.eigh(C), state.roots.shape[2]
        spectra, kappa = stationary_spectra(c[:, :q], mu)
        roots = vectors[..., :q] * np.sqrt(spectra[:, None, :])
    return Rest(c, spectra, kappa, roots, cost.diagonal)


def cost_stationarity(problem: Problem, cost: Cost, state: State, mu: float) -> Stationarity:
    """Judge a GMLVQ model on the samples of `cost`."""
    theory = rest(cost, state, mu)
    distances = theory.distances(state.roots)
    return Stationarity(
        predicted_omega=problem.omega(theory.roots),
        predicted_eigenvalues=padded(theory.spectra, len(problem.span.centre)),
        c_eigenvalues=theory.c,
        kappa=theory.kappa,
        distances=distances,
        cause=None if distances.max() <= NEAR else _cause(theory, int(distances.argmax()), mu),
    )


def _cause(theory: Rest, metric: int, mu: float) -> str:
    c, rank = theory.c[metric], theory.spectra.shape[1]
    if mu == 0:
        return _WITHOUT_MU
    return _OPEN_CHOICE if rank < len(c) and c[rank] - c[rank - 1] < NEAR * mu else _UNSETTLED


def spectra_of(roots: Floats, diagonal: bool) -> Floats:
    """(M, r) the eigenvalues of each Λ, descending."""
    values = roots[..., 0] ** 2 if diagonal else np.linalg.eigvalsh(roots.mT @ roots)
    return padded(np.maximum(values, 0.0), roots.shape[1])
