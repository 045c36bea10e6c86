"""The BFGS search for a saddle point of the Lagrangian (Strickert eq. 1–4).

The constraint holds only at an infinite multiplier. On the way there the objective G crosses a
long plateau, and the smooth coefficients that the paper reports lie on it. The paper runs "to the
minimum", which leaves it to rounding whether BFGS stops on the plateau or reaches the unsmoothed
solution. Here the search stops as soon as G levels off, so that the result can be repeated.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.progress import Progress

_MOST_ITERATIONS = 10_000
# G has levelled off when this many steps, or one for each unknown, gain less than this share.
_PLATEAU_STEPS = 100
_PLATEAU_GAIN = 0.1
_REASONS = {
    0: "the gradient vanished",
    1: "it reached its limit of iterations",
    2: "no step lowered the objective any further",
    99: "the objective had levelled off",
}


@dataclass(frozen=True)
class SearchOutcome:
    """How the search stopped for one output.

    Attributes
    ----------
    multiplier : λ at the end.
    iterations : the number of BFGS steps.
    objective : G, the squared norm of the Lagrangian's gradient, at the end.
    message : why it stopped, in plain sentences.
    """

    multiplier: float
    iterations: int
    objective: float
    message: str


def objective_and_gradient(
    point: Floats, eigenvalues: Floats, given: Floats, alpha: float
) -> tuple[float, Floats]:
    """G and its gradient at `point` = (v*, λ), in a basis where XᵀX = diag(`eigenvalues`)."""
    v, multiplier = point[:-1], point[-1]
    weighted_residual = alpha * eigenvalues * (given - v)  # U of Strickert eq. 4
    dl_dv = 2 * v - 2 * multiplier * weighted_residual  # eq. 2
    dl_dmultiplier = weighted_residual @ (given - v)
    dg_dv = 4 * (  # eq. 3
        dl_dv + multiplier * alpha * eigenvalues * dl_dv - dl_dmultiplier * weighted_residual
    )
    dg_dmultiplier = -4 * weighted_residual @ dl_dv  # eq. 4
    return float(dl_dv @ dl_dv + dl_dmultiplier**2), np.append(dg_dv, dg_dmultiplier)


def lagrange_search(
    singular: Floats, given: Floats, alpha: float, progress: Progress
) -> tuple[Floats, SearchOutcome]:
    """Search from v* = 0 and λ = 0 for one output, given s (r,) and `given` = Vᵀv (r,).

    Strickert searches over all F coefficients. No step from zero leaves the row space of X, so
    the same path is followed here in the r coordinates of that space, where X is diagonal.
    """
    window = max(_PLATEAU_STEPS, len(given))
    history: list[float] = []

    def after_step(intermediate_result: OptimizeResult) -> None:
        history.append(intermediate_result.fun)
        # The number of steps is not known in advance, and most searches end early.
        progress(math.log1p(len(history)) / math.log1p(_MOST_ITERATIONS))
        if len(history) > window and history[-1] > (1 - _PLATEAU_GAIN) * history[-1 - window]:
            raise StopIteration

    with np.errstate(all="ignore"):
        result = minimize(
            objective_and_gradient,
            np.zeros(len(given) + 1),
            args=(singular**2, given, alpha),
            jac=True,
            method="BFGS",
            callback=after_step,
            options={"maxiter": _MOST_ITERATIONS},
        )
    if not (np.isfinite(result.x).all() and np.isfinite(result.fun)):
        raise InputError(
            f"The Lagrange search overflowed with alpha = {alpha:g}. "
            'Lower alpha, scale the data, or use method="svd".'
        )
    multiplier = float(result.x[-1])
    reason = _REASONS.get(result.status, "its gradient was no longer a number")
    message = f"The search stopped after {result.nit} steps because {reason}."
    if multiplier <= 0 and given.any():
        message += (
            f" Its multiplier, {multiplier:.3g}, is not positive, so this is no saddle "
            'point. Change alpha, or use method="svd".'
        )
    return result.x[:-1], SearchOutcome(multiplier, int(result.nit), float(result.fun), message)
