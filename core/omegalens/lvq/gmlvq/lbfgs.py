"""Limited-memory BFGS, one step at a time.

SciPy's version takes no preconditioner and no float32, and on the tens of thousands of
parameters of a local model its own work outweighs the cost function's.
"""

from collections import deque
from collections.abc import Callable

from omegalens.arrays import Floats

Preconditioner = Callable[[Floats], Floats]
"""Multiplies by an estimate of the inverse Hessian, up to a factor."""

_MEMORY = 8
_FIRST_STEP = 0.1  # the decrease in cost that the first step aims at
_ARMIJO_FACTOR = 1e-4  # the share of the predicted decrease that a step must achieve
_MOST_BACKTRACKS = 20


class LBFGS:
    """Descends `function`, which gives the `value` and `gradient` at a point `x`."""

    def __init__(self, function: Callable[[Floats], tuple[float, Floats]], x: Floats) -> None:
        self._function, self.x = function, x
        self.value, self.gradient = function(x)
        self._pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)

    def step(self, preconditioner: Preconditioner) -> bool:
        """Move to a lower value, and say whether there was one."""
        direction = -self._newton_step(preconditioner)
        slope = float(direction @ self.gradient)
        length = 1.0 if self._pairs else _FIRST_STEP / max(-slope, _FIRST_STEP)
        for _ in range(_MOST_BACKTRACKS if slope < 0 else 0):
            step = length * direction
            x = self.x + step
            value, gradient = self._function(x)
            if value < self.value + _ARMIJO_FACTOR * length * slope:
                change = gradient - self.gradient
                if (curvature := float(step @ change)) > 1e-20:
                    self._pairs.append((step, change, curvature))
                self.x, self.value, self.gradient = x, value, gradient
                return True
            length *= 0.3
        if not self._pairs:
            return False
        self._pairs.clear()
        return self.step(preconditioner)

    def _newton_step(self, preconditioner: Preconditioner) -> Floats:
        """The two-loop recursion (Nocedal and Wright, algorithm 7.4)."""
        result, shares = self.gradient.copy(), []
        for step, change, curvature in reversed(self._pairs):
            shares.append(float(step @ result) / curvature)
            result -= shares[-1] * change
        result = preconditioner(result)
        if self._pairs:
            _, change, curvature = self._pairs[-1]
            result *= curvature / max(float(change @ preconditioner(change)), 1e-30)
        for (step, change, curvature), share in zip(self._pairs, reversed(shares), strict=True):
            result += (share - float(change @ result) / curvature) * step
        return result
