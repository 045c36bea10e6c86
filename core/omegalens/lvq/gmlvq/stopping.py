"""When a GMLVQ fit stops.

A fit has two phases. It first descends until the cost is nearly flat. Without μ it ends there,
since going on only overfits. With μ, a second phase follows, called settling, in which Λ converges
to the theory's. It lasts for a fixed budget, and beyond that while the residual falls quickly.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

WINDOW = 5  # iterations over which progress is judged

# Limits on the decrease in cost over one window.
COARSE_COST_TOLERANCE = 1e-3  # ends the descent
_FINE_COST_TOLERANCE = 1e-4  # ends settling, if the residual is small too
_FINEST_COST_TOLERANCE = 1e-8  # ends settling in any case

_RESIDUAL_TOLERANCE = 0.01  # the residual bounds the relative distance from the theory's Λ
_REQUIRED_RESIDUAL_RATIO = 0.5  # beyond the budget, each window must shrink the residual to this
_SETTLING_BUDGET = 5e7  # multiplications, counting one projection of the samples per iteration
_MIN_SETTLING_ITERATIONS = 10
_MOST_SETTLING_WORK = 2e8  # in one projection; beyond it a few iterations outlast the descent
# Below this μ times Λ's rank the budget shrinks, so that a vanishing μ gives the fit at μ = 0.
_FULL_SETTLING_STRENGTH = 1e-5


def settling_iterations(strength: float, work: int, max_iter: int) -> int:
    """The budget for settling, in iterations. `strength` is μ times Λ's rank."""
    affordable = min(max(_MIN_SETTLING_ITERATIONS, _SETTLING_BUDGET / work), max_iter)
    return int(affordable * min(1.0, strength / _FULL_SETTLING_STRENGTH))


def can_settle(work: int) -> bool:
    """Whether settling is worth its time after a descent with a triangular Ω."""
    return work <= _MOST_SETTLING_WORK


@dataclass(eq=False)
class StoppingRule:
    """For one fit. A `tol` replaces all other rules; `patience` is the budget for settling."""

    mu: float
    tol: float | None
    patience: int
    settling_since: int | None = None
    _values: list[float] = field(default_factory=list)
    _residuals: list[float] = field(default_factory=list)

    def reason(self, value: float, residual: Callable[[], float]) -> str | None:
        """Why to stop at the next iterate, which has this cost and this residual; None to go on."""
        iteration = len(self._values)
        self._values.append(value)
        decrease = self._values[-1 - WINDOW] - value if iteration >= WINDOW else float("inf")
        if self.settling_since is None and self.patience and decrease < COARSE_COST_TOLERANCE:
            self.settling_since = iteration
        if decrease < self._tol:
            return f"the cost fell by less than {self._tol:g} in the last {WINDOW}"
        if self.tol is not None or self.settling_since is None:
            return None
        self._residuals.append(residual())
        if decrease < _FINE_COST_TOLERANCE and self._residuals[-1] < _RESIDUAL_TOLERANCE:
            return "the cost was flat, and Λ had settled"
        if decrease >= COARSE_COST_TOLERANCE or iteration < self.settling_since + self.patience:
            return None
        earlier = self._residuals[:-WINDOW]
        if earlier and min(self._residuals) < _REQUIRED_RESIDUAL_RATIO * min(earlier):
            return None
        return "the cost was nearly flat, and Λ changed only slowly"

    @property
    def _tol(self) -> float:
        if self.tol is not None:
            return self.tol
        if not self.patience:
            return COARSE_COST_TOLERANCE
        # A relative error δ in Λ costs about μδ², so a smaller decrease means a kink in the cost.
        return min(
            max(self.mu * _RESIDUAL_TOLERANCE**2, _FINEST_COST_TOLERANCE), _FINE_COST_TOLERANCE
        )
