"""How far a trained metric is from the one that the theory predicts, and why."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.metric import leading_columns, matrices_from, padded
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.span import Span
from omegalens.lvq.theory import (
    StationarySolution,
    c_matrices,
    distance_to_theory,
    stationary_solution,
)

THEORY_TOLERANCE = 0.05  # the relative distance up to which a trained Λ agrees with the theory

Cause = Literal["dead prototype", "few epochs", "changing winners", "small gap", "coarse steps"]

_SETTLING_TIME = 4.0  # time constants of the slowest mode
_SMALL_GAP = 0.02  # share of the mean size of C's eigenvalues
_CHANGING_WINNERS = 0.01  # share of the samples
_CAUSES: dict[Cause, str] = {
    "dead prototype": "Prototype {prototype} wins no sample, so nothing shapes its matrix: "
    "use fewer prototypes or one global matrix.",
    "few epochs": "Training stopped before the matrix settled: train for more epochs, or raise μ.",
    "changing winners": "Winners are still changing ({changing:.0%} of the samples would switch "
    "prototype under the predicted matrix), while the theory takes them as fixed: raise μ.",
    "small gap": "The gap between C's two lowest eigenvalues is small, so the matrix is barely "
    "drawn to one direction over the other: raise μ.",
    "coarse steps": "The last steps were too coarse, or these are not the samples it was "
    "trained on: train on them for more epochs, or lower the matrix rate.",
}


@dataclass(frozen=True, eq=False)
class Stationarity:
    """The theory's Λ for each of M metrics, within the r dimensions that were trained in.

    Attributes
    ----------
    predicted_root : (M, F, r) an Ω of the predicted Λ, leading direction first, or Ω's diagonal
        (M, F, 1) if the metrics are `diagonal`.
    predicted_eigenvalues : (M, F) descending.
    c_eigenvalues : (M, r) ascending.
    kappa : (M,).
    distances : (M,) ‖trained − predicted‖ / ‖predicted‖ in the Frobenius norm.
    cause : the likely reason and its remedy if `distance` is above 0.05, else None.
    """

    predicted_root: Floats
    predicted_eigenvalues: Floats
    c_eigenvalues: Floats
    kappa: Floats
    distances: Floats
    cause: str | None = None
    diagonal: bool = False

    @property
    def predicted_omega(self) -> Floats:
        """(M, F, r) an Ω of the predicted Λ, leading direction first, built on demand."""
        return leading_columns(self.predicted_root, self.diagonal, self.c_eigenvalues.shape[1])

    @property
    def predicted(self) -> Floats:
        """(M, F, F) the predicted Λ, built on demand."""
        return matrices_from(self.predicted_root, self.diagonal)

    @property
    def distance(self) -> float:
        """The largest of `distances`."""
        return float(self.distances.max())


def compare_with_theory(
    matrices: Floats, theory: StationarySolution, predicted_root: Floats
) -> Stationarity:
    """Compare each trained Λ with `theory`, whose Ω is `predicted_root` in the data's features."""
    return Stationarity(
        predicted_root=predicted_root,
        predicted_eigenvalues=padded(theory.spectra, predicted_root.shape[1]),
        c_eigenvalues=theory.c,
        kappa=theory.kappa,
        distances=distance_to_theory(matrices, theory.matrices),
    )


def lvq1_stationarity(
    model: PrototypeModel, X: Floats, codes: Ints, mu: float, span: Span, eta_sum: float
) -> Stationarity:
    """Compare an LVQ1 model with the theory on samples (n, F). `eta_sum` is Σ η in training."""
    local = model.n_metrics > 1
    winners = model.winners(X)
    Z, prototypes = span.coordinates(X), span.coordinates(model.prototypes)
    C = c_matrices(Z, codes, prototypes[None], model.labels, winners[None], local=local)[0]
    theory, omega = stationary_solution(C, mu), span.from_features(model.omega)
    result = compare_with_theory(omega @ omega.mT, theory, span.to_features(theory.omega))
    if result.distance <= THEORY_TOLERANCE:
        return result

    worst = int(result.distances.argmax())
    share = float(np.mean(winners == worst)) if local else 1.0
    changing = float(np.mean(replace(model, root=result.predicted_root).winners(X) != winners))
    found = diagnose(result.c_eigenvalues[worst], result.kappa[worst], share, eta_sum, changing)
    return replace(result, cause=_CAUSES[found].format(prototype=worst + 1, changing=changing))


def diagnose(c: Floats, kappa: float, share: float, eta_sum: float, changing: float) -> Cause:
    """Why a matrix is far from the theory's, having learned from a `share` of the samples.

    `eta_sum` is the sum of η over training. `changing` is the share of the samples that would have
    another winner under the theory's matrix.
    """
    if share == 0:
        return "dead prototype"
    # The slowest mode, which mixes C's two lowest directions, decays at this rate.
    rate = c[0] + c[1] - 2 * kappa
    size = float(np.abs(c).mean())
    if rate > _SMALL_GAP * size and rate * share * eta_sum < _SETTLING_TIME:
        return "few epochs"
    if rate > _SMALL_GAP * size and changing > _CHANGING_WINNERS:
        return "changing winners"
    return "small gap" if rate < size else "coarse steps"
