"""Run matrix LVQ1 training. All μ share the start, step sizes and sample order."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.span import Span
from omegalens.progress import Progress, silent

UPDATES = ("lambda", "omega", "symmetric")
SNAPSHOTS = 40

AUTOMATIC_SHARE = 0.01  # μ over the features' median variance
_DECAY_FROM = 0.4  # share of the steps taken at the full rate
_LAST_RATE = 1e-3  # share of the full rate left at the end
_MEAN_DECAY = _DECAY_FROM + (1 - _DECAY_FROM) * (_LAST_RATE - 1) / np.log(_LAST_RATE)
_MAX_DRIFT = 1.0  # in typical distances from a sample to its prototype
_STEPS_PER_SHUFFLE = 2**15
_WORK_PER_SEGMENT = 2**28  # multiplications, during which training cannot be cancelled


@dataclass(frozen=True, eq=False)
class Schedule:
    """Samples `Z` (n, r) and `initial_prototypes` (K, r) in the coordinates of `span`."""

    span: Span
    Z: Floats
    codes: Ints
    labels: Ints
    initial_prototypes: Floats
    spread: float
    automatic_mu: float
    local: bool
    update: str
    epochs: int
    prototype_rate: float
    matrix_rate: float
    shuffler: np.random.Generator
    """Never advanced, so that every run meets the samples in the same order."""

    @property
    def steps(self) -> int:
        return len(self.Z) * self.epochs

    @property
    def metrics(self) -> int:
        return len(self.labels) if self.local else 1

    def snapshot_steps(self, count: int) -> list[int]:
        """Steps from 0 to the last, on a power law: Λ collapses early, then changes slowly."""
        return sorted({round(self.steps * (t / count) ** 3) for t in range(count + 1)})

    def untrained(self) -> ModelBatch:
        """The one Euclidean model from which every run starts."""
        r, zero = self.Z.shape[1], np.zeros(1)
        matrices = np.tile(np.eye(r) / r, (1, self.metrics, 1, 1))
        return ModelBatch(zero, zero, zero, self.labels, self.initial_prototypes[None], matrices)

    def train(self, mu: Floats, progress: Progress = silent) -> ModelBatch:
        """One trained model for each μ (T,)."""
        return next(self.run(mu, [self.steps], progress))

    def run(
        self, mu: Floats, checkpoints: Sequence[int], progress: Progress = silent
    ) -> Iterator[ModelBatch]:
        """Train one model for each μ (T,), and yield a copy of them at each of `checkpoints`."""
        from omegalens.lvq.lvq1.kernels import lambda_steps, omega_steps  # loads Numba

        n, r = self.Z.shape
        # Dividing by the spread frees η of the data's units. The term in μ keeps the step ημΩ⁻ᵀ
        # from overshooting.
        eta = self.matrix_rate / (self.spread + mu * r)
        eta_sum = eta * self.steps * _MEAN_DECAY
        on_lambda = self.update == "lambda"
        on_omega = partial(omega_steps, symmetric=self.update == "symmetric")
        steps = lambda_steps if on_lambda else on_omega
        dimensions = (0, 1) if r == 2 else None  # the playground's plane gets a loop of its own
        euclidean = np.eye(r) / (r if on_lambda else r**0.5)
        metrics = np.tile(euclidean, (len(mu), self.metrics, 1, 1))  # each Λ, or each Ωᵀ
        prototypes = np.tile(self.initial_prototypes, (len(mu), 1, 1))
        models = prototypes.reshape(-1, r), self.labels, metrics.reshape(-1, r, r)  # views
        rates = float(self.prototype_rate), eta, np.array(mu, dtype=float)
        drift_limit = self.initial_prototypes, _MAX_DRIFT * self.spread**0.5
        for order, decay, done in self._segments(checkpoints, len(mu)):
            steps(self.Z, self.codes, order, *models, decay, *rates, *drift_limit, dimensions)
            if not np.isfinite(metrics).all():
                raise InputError(
                    f"Training diverged by epoch {done / n:.3g}. Lower prototype_rate and "
                    'matrix_rate, or use update="lambda", which inverts nothing.'
                )
            progress(done / self.steps)
            if done in checkpoints:
                epochs = np.full(len(mu), done / n)
                matrices = metrics.copy() if on_lambda else metrics.mT @ metrics
                yield ModelBatch(mu, epochs, eta_sum, self.labels, prototypes.copy(), matrices)

    def _segments(
        self, checkpoints: Sequence[int], models: int
    ) -> Iterator[tuple[Ints, Floats, int]]:
        """The shuffled epochs in pieces: the samples, each step's decay, and the steps done.

        A piece ends at each checkpoint, and is short enough for progress to be reported often.
        """
        (n, r), total, rng = self.Z.shape, self.steps, deepcopy(self.shuffler)
        work = models * r**2 * (len(self.labels) + (2 if self.update == "lambda" else r))
        longest = max(1, _WORK_PER_SEGMENT // work)
        block = n * max(1, _STEPS_PER_SHUFFLE // n)
        done = -1  # so that a checkpoint at step 0 is met
        for first in range(0, total, block):
            last = min(first + block, total)
            order = rng.permuted(np.tile(np.arange(n), ((last - first) // n, 1)), axis=1).ravel()
            late = np.maximum(np.arange(first, last) / total - _DECAY_FROM, 0) / (1 - _DECAY_FROM)
            decay = np.exp(np.log(_LAST_RATE) * late)
            start, due = first, (step for step in checkpoints if done < step < last)
            for stop in sorted({*due, *range(first + longest, last, longest), last}):
                segment = slice(start - first, stop - first)
                yield order[segment], decay[segment], stop
                start = done = stop


def default_mu(X: Floats) -> float:
    """It follows the unit of X (n, F). Under a mean, one large feature would make Λ Euclidean."""
    variance = np.median(X.var(axis=0)[np.ptp(X, axis=0) > 0])
    return float(f"{AUTOMATIC_SHARE * variance:.3g}")  # rounded so that it can be quoted


def default_epochs(n_samples: int, dimensions: int, n_prototypes: int, local: bool) -> int:
    """Enough passes for Λ to converge, which takes longer in more dimensions, within a budget."""
    # A local matrix learns only from the samples that its prototype wins.
    wanted = max(12_000, 1_000 * dimensions, 5_000 * n_prototypes if local else 0)
    affordable = 2e9 / ((n_prototypes + 1) * dimensions**2)
    return max(10, round(min(wanted, affordable) / n_samples))
