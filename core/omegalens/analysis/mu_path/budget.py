"""What a model costs to train, which decides how many models a path holds.

The costs are fixed estimates and never timings, so that a link gives everyone the same picture.
"""

from omegalens.lvq.gmlvq.solver import Solver
from omegalens.lvq.lvq1.schedule import Schedule

_QUICK_SECONDS, _MOST_VALUES, _FEWEST_VALUES, _FEWEST_STEPS = 0.35, 48, 4, 300


def quick_budget(schedule: Schedule) -> tuple[int, int]:
    """The number of values of μ, and the epochs for each. Epochs are reduced first."""
    epoch, summary = _lvq1_costs(schedule)
    wanted = min(schedule.epochs, max(1, _FEWEST_STEPS // len(schedule.Z)))
    affordable = int(_QUICK_SECONDS / (wanted * epoch + summary))
    values = min(_MOST_VALUES, max(_FEWEST_VALUES, affordable))
    return values, min(schedule.epochs, max(1, int((_QUICK_SECONDS / values - summary) / epoch)))


def lvq1_seconds(schedule: Schedule) -> float:
    """For one model and its frame."""
    epoch, summary = _lvq1_costs(schedule)
    return 2e-3 + schedule.epochs * epoch + summary


def _lvq1_costs(schedule: Schedule) -> tuple[float, float]:
    """Seconds for one epoch of one model, and for its frame."""
    (n, r), K, M = schedule.Z.shape, len(schedule.labels), schedule.metrics
    if schedule.update == "lambda" and r <= 10:
        step = 15 + K * (4 + 1.5 * r + 0.5 * r**2) + 3 * r + 1.2 * r**2
    else:
        step = 80 + K * (4 + 3 * r + 0.4 * r**2) + 0.6 * r**2
    if schedule.update != "lambda":
        step += 60 + 10 * r**2 + 0.75 * r**3
    summary = M * r**2 * (450 + 0.5 * n) + n * (30 * K + 10 * M * r + 0.3 * r**2)
    return 1e-9 * n * step, 1e-9 * summary


def gmlvq_seconds(solver: Solver, iterations: float) -> float:
    """For one fit of so many iterations, and its frame."""
    cost, (M, r, q) = solver.cost, solver.start.omega.shape
    n, K, F = len(cost.Z), len(cost.labels), len(solver.span.centre)
    passes = K + 4 if M > 1 or cost.missing is not None else 2
    product = r * (0.06 * q + 2) + (0 if cost.missing is None or cost.diagonal else 0.06 * r * F)
    step = 4e5 + 6e4 * passes + n * (100 + 15 * K + passes * product) + M * r * q * (100 + 0.2 * q)
    summary = 2e6 + M * r * q * (200 + r) + n * F * (10 * K + 0.1 * M * q)
    return 1e-9 * (iterations * step + summary)
