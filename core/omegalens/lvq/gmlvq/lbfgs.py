"""Limited-memory BFGS, one step at a time.

SciPy's version takes no preconditioner and no float32, and on the tens of thousands of
parameters of a local model its own work outweighs the cost function's.
"""

from collections import deque
from collections.abc import Callable, Iterator

from omegalens.arrays import Floats

_MEMORY = 8
_FIRST_STEP = 0.1  # the decrease in cost that the first step aims at
_SUFFICIENT = 1e-4  # Armijo's share of the predicted decrease
_MOST_BACKTRACKS = 20


def lbfgs(
    function: Callable[[Floats], tuple[float, Floats]], x: Floats, preconditioner: Floats
) -> Iterator[tuple[Floats, float]]:
    """Yield the start and every iterate, with its value, until the line search fails.

    `function` gives the value and gradient. `preconditioner` estimates the inverse Hessian's
    diagonal.
    """
    value, gradient = function(x)
    pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    yield x, value
    while True:
        direction = -_newton_step(gradient, pairs, preconditioner)
        slope = float(direction @ gradient)
        length = 1.0 if pairs else _FIRST_STEP / max(-slope, _FIRST_STEP)
        for _ in range(_MOST_BACKTRACKS if slope < 0 else 0):
            step = length * direction
            new_value, new_gradient = function(x + step)
            if new_value < value + _SUFFICIENT * length * slope:
                break
            length *= 0.3
        else:
            if not pairs:
                return
            pairs.clear()
            continue
        change = new_gradient - gradient
        curvature = float(step @ change)
        if curvature > 1e-20:
            pairs.append((step, change, curvature))
        x, value, gradient = x + step, new_value, new_gradient
        yield x, value


def _newton_step(
    gradient: Floats, pairs: deque[tuple[Floats, Floats, float]], preconditioner: Floats
) -> Floats:
    """The two-loop recursion (Nocedal and Wright, algorithm 7.4)."""
    result, shares = gradient.copy(), []
    for step, change, curvature in reversed(pairs):
        shares.append(float(step @ result) / curvature)
        result -= shares[-1] * change
    result *= preconditioner
    if pairs:
        _, change, curvature = pairs[-1]
        result *= curvature / max(float(change @ (preconditioner * change)), 1e-30)
    for (step, change, curvature), share in zip(pairs, reversed(shares), strict=True):
        result += (share - float(change @ result) / curvature) * step
    return result
