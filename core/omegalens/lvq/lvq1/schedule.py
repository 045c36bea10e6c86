"""A course of matrix LVQ1 training: the start, step sizes and sample order, which all μ share."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.lvq.initialization import initial_prototypes, typical_spread
from omegalens.lvq.lvq1.batch import Models
from omegalens.lvq.span import Span, data_span
from omegalens.progress import Progress, silent

UPDATES = ("lambda", "omega", "symmetric")
PROTOTYPE_RATE = 0.01
MATRIX_RATE = 0.1

_DECAY_FROM = 0.4  # share of the steps taken at the full rate
_LAST_RATE = 1e-3  # share of the full rate left at the end
_MEAN_DECAY = _DECAY_FROM + (1 - _DECAY_FROM) * (_LAST_RATE - 1) / np.log(_LAST_RATE)
_LEASH = 1.0  # in typical distances from a sample to its prototype
_STEPS_A_BLOCK = 2**15


@dataclass(frozen=True, eq=False)
class Course:
    """Samples `Z` (n, r) in the coordinates of `span`, and prototypes that start at `homes`."""

    span: Span
    Z: Floats
    codes: Ints
    labels: Ints
    homes: Floats
    spread: float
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

    def untrained(self) -> Models:
        """The one Euclidean model from which every run starts."""
        r, zero = self.Z.shape[1], np.zeros(1)
        matrices = np.tile(np.eye(r) / r, (1, self.metrics, 1, 1))
        return Models(zero, zero, zero, self.labels, self.homes[None], matrices)

    def finished(self, mu: Floats, progress: Progress = silent) -> Models:
        """One trained model for each μ (T,)."""
        return next(self.run(mu, [self.steps], progress))

    def run(
        self, mu: Floats, marks: Sequence[int], progress: Progress = silent
    ) -> Iterator[Models]:
        """Train one model for each μ (T,), and give a copy of them after each step in `marks`."""
        from omegalens.lvq.lvq1.dispatch import learners

        n, r = self.Z.shape
        # Dividing by the spread frees η of the data's units. μ's share keeps the inverse of the
        # printed rules from overshooting.
        eta = self.matrix_rate / (self.spread + mu * r)
        matrix_time = eta * self.steps * _MEAN_DECAY
        group = learners(self.homes, self.labels, self.metrics, self.update, mu, eta)
        leash = _LEASH * self.spread**0.5
        for order, decay, done in self._stretches(marks):
            group.learn(self.Z, self.codes, order, decay, self.prototype_rate, leash)
            prototypes, matrices = group.state()
            if not np.isfinite(matrices).all():
                raise InputError(
                    f"Training diverged by epoch {done / n:.3g}. Lower prototype_rate and "
                    'matrix_rate, or use update="lambda", which inverts nothing.'
                )
            progress(done / self.steps)
            if done in marks:
                epochs = np.full(len(mu), done / n)
                yield Models(mu, epochs, matrix_time, self.labels, prototypes, matrices)

    def _stretches(self, marks: Sequence[int]) -> Iterator[tuple[Ints, Floats, int]]:
        """Shuffled epochs, cut at every mark: the samples, each step's decay, the steps done."""
        n, total, rng = len(self.Z), self.steps, deepcopy(self.shuffler)
        block = n * max(1, _STEPS_A_BLOCK // n)
        done = -1  # so that a mark at step 0 is met
        for first in range(0, total, block):
            last = min(first + block, total)
            order = rng.permuted(np.tile(np.arange(n), ((last - first) // n, 1)), axis=1).ravel()
            late = np.maximum(np.arange(first, last) / total - _DECAY_FROM, 0) / (1 - _DECAY_FROM)
            decay = np.exp(np.log(_LAST_RATE) * late)
            start = first
            for stop in [*(mark for mark in marks if done < mark < last), last]:
                stretch = slice(start - first, stop - first)
                yield order[stretch], decay[stretch], stop
                start = done = stop


def plan_course(
    X: Floats,
    codes: Ints,
    labels: Ints,
    rng: np.random.Generator,
    *,
    local: bool = False,
    update: str = "lambda",
    epochs: int | None = None,
    prototype_rate: float | None = None,
    matrix_rate: float | None = None,
    keep_null_space: bool = False,
) -> Course:
    """The course for finite samples X (n, F) with class `codes` (n,) and prototype `labels` (K,).

    The settings are those of `MatrixLVQ1`, which checks them.
    """
    span = Span(X.mean(axis=0), None) if keep_null_space else data_span(X)
    Z = np.ascontiguousarray(span.coordinates(X))
    homes = initial_prototypes(Z, codes, labels, rng)
    n, r = Z.shape
    return Course(
        span=span,
        Z=Z,
        codes=codes,
        labels=labels,
        homes=homes,
        spread=typical_spread(Z, codes, homes, labels),
        local=local,
        update=update,
        epochs=default_epochs(n, r, len(labels), local) if epochs is None else epochs,
        prototype_rate=PROTOTYPE_RATE if prototype_rate is None else prototype_rate,
        matrix_rate=MATRIX_RATE if matrix_rate is None else matrix_rate,
        shuffler=deepcopy(rng),
    )


def default_epochs(n_samples: int, dimensions: int, n_prototypes: int, local: bool) -> int:
    """Enough passes for Λ to settle, which takes longer in more dimensions, within a budget."""
    # A local matrix learns only from the samples that its prototype wins.
    wanted = max(12_000, 1_000 * dimensions, 5_000 * n_prototypes if local else 0)
    affordable = 2e9 / ((n_prototypes + 1) * dimensions**2)
    return max(10, round(min(wanted, affordable) / n_samples))
