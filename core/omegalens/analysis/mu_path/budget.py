"""How many values of μ and how many epochs fit a path's time budget.

The costs are fixed estimates and never timings, so that a link gives everyone the same picture.
"""

from omegalens.lvq.gmlvq.solver import Solver
from omegalens.lvq.lvq1.schedule import Schedule

MOST_VALUES = 48

_SECONDS, _FEWEST_VALUES = 11.0, 16
_QUICK_SECONDS, _QUICK_FEWEST_VALUES, _QUICK_FEWEST_STEPS = 0.35, 4, 300
_WANTED_ITERATIONS, _FEWEST_ITERATIONS = 80, 15


def lvq1_budget(schedule: Schedule, *, quick: bool) -> tuple[int, int]:
    """The number of values and the epochs for each, at most those of `schedule`.

    A quick path gives up epochs first. Any other gives up values first, down to 16.
    """
    epoch, summary = _costs(schedule)
    if quick:
        seconds, fewest = _QUICK_SECONDS, _QUICK_FEWEST_VALUES
        wanted = min(schedule.epochs, max(1, _QUICK_FEWEST_STEPS // len(schedule.Z)))
    else:
        seconds, fewest, wanted = _SECONDS, _FEWEST_VALUES, schedule.epochs
    values = min(MOST_VALUES, max(fewest, int(seconds / (wanted * epoch + summary))))
    return values, min(schedule.epochs, max(1, int((seconds / values - summary) / epoch)))


def _costs(schedule: Schedule) -> tuple[float, float]:
    """Seconds for one epoch of one model, and for its summary."""
    (n, r), K, M = schedule.Z.shape, len(schedule.labels), schedule.metrics
    if schedule.update == "lambda" and r <= 10:  # these models train in SIMD lanes
        step = 15 + K * (4 + 1.5 * r + 0.5 * r**2) + 3 * r + 1.2 * r**2
    else:
        step = 80 + K * (4 + 3 * r + 0.4 * r**2) + 0.6 * r**2
    if schedule.update != "lambda":
        step += 60 + 10 * r**2 + 0.75 * r**3
    summary = M * r**2 * (450 + 0.5 * n) + n * (30 * K + 10 * M * r + 0.3 * r**2)
    return 1e-9 * n * step, 1e-9 * summary


def gmlvq_budget(solver: Solver, *, quick: bool) -> tuple[int, int]:
    """For GMLVQ, the number of values and the most iterations for each warm start."""
    (n, r), K, (M, _, q) = solver.cost.Z.shape, len(solver.cost.labels), solver.start.omega.shape
    passes = K + 4 if M > 1 or solver.cost.missing is not None else 2
    product = r * (0.06 * q + 2) + (
        0 if solver.cost.missing is None else 0.06 * r * solver.cost.missing.shape[1]
    )
    step = 1e-9 * (
        2e5 + 3e4 * passes + n * (100 + 15 * K + passes * product) + M * r * q * (60 + 0.4 * q)
    )
    seconds = _QUICK_SECONDS if quick else _SECONDS / 2
    fewest = _QUICK_FEWEST_VALUES if quick else _FEWEST_VALUES
    values = min(MOST_VALUES, max(fewest, int(seconds / (_WANTED_ITERATIONS * step))))
    return values, min(solver.max_iter, max(_FEWEST_ITERATIONS, int(seconds / values / step)))
