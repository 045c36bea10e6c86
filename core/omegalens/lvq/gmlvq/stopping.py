"""When a GMLVQ fit stops.

It first descends until the cost flattens. Without μ that is the end, since going on only overfits.
With μ, Λ then settles towards the theory's, for as long as that is cheap or succeeds.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

WINDOW = 5  # iterations over which progress is judged

_FLAT, _STILL, _CONVERGED = 1e-3, 1e-4, 1e-8  # falls in cost over a window
_SETTLED = 0.01  # bound on the relative distance from the theory's Λ
_SETTLING_WORK = 5e7  # multiplications, counting one projection of the samples an iteration
_FEWEST_SETTLING = 10
_FADING = 1e-5  # μ times Λ's rank, below which settling fades out, so that μ → 0 ends at μ = 0
_CLOSING = 0.5  # the share of the residual that a window may leave, for settling to go on


def settling_iterations(strength: float, work: int, max_iter: int) -> int:
    """How long Λ may settle regardless of success. `strength` is μ times Λ's rank."""
    affordable = min(max(_FEWEST_SETTLING, _SETTLING_WORK / work), max_iter)
    return int(affordable * min(1.0, strength / _FADING))


@dataclass(eq=False)
class StoppingRule:
    """Follows one fit. A `tol` replaces all else; `patience` comes from `settling_iterations`."""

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
        fall = self._values[-1 - WINDOW] - value if iteration >= WINDOW else float("inf")
        if self.settling_since is None and self.patience and fall < _FLAT:
            self.settling_since = iteration
        if fall < self._tol:
            return f"the cost fell by less than {self._tol:g} in the last {WINDOW}"
        if self.tol is not None or self.settling_since is None:
            return None
        self._residuals.append(residual())
        if fall < _STILL and self._residuals[-1] < _SETTLED:
            return "the cost was flat, and Λ had settled"
        if fall >= _FLAT or iteration < self.settling_since + self.patience:
            return None
        earlier = self._residuals[:-WINDOW]
        if earlier and min(self._residuals) < _CLOSING * min(earlier):
            return None
        return "the cost was nearly flat, and Λ changed only slowly"

    @property
    def _tol(self) -> float:
        if self.tol is not None:
            return self.tol
        if not self.patience:
            return _FLAT
        # A relative error δ in Λ costs about μδ², so a smaller fall means a kink.
        return min(max(self.mu * _SETTLED**2, _CONVERGED), _STILL)
