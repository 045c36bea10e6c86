"""Matrix LVQ1 at many values of μ, and the frames that describe its models."""

from dataclasses import replace
from typing import Literal

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.budget import lvq1_seconds
from omegalens.analysis.mu_path.frames import FrameBuilder, Frames, accuracy
from omegalens.analysis.mu_path.grid import lvq1_grid, mahalanobis_points, replaced_positions
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.estimator import MatrixLVQ1, schedule_of
from omegalens.lvq.span import data_span
from omegalens.lvq.stationarity import NEAR, diagnose
from omegalens.lvq.theory import (
    StationarySolution,
    distance_to_theory,
    effective_rank,
    stationary_solution,
)
from omegalens.lvq.weights import repeated_rows
from omegalens.progress import Progress, portion

Postprocessing = Literal["nothing", "rank-one", "regularized"]

_ENTRIES_A_BATCH = 2**19  # of all the matrices in training at once
_ENTRIES_A_REPLAY = 2**21
_FEWEST_SNAPSHOTS, _SNAPSHOTS, _CANDIDATES = 4, 28, 100
_SHARE_BY_TIME = 0.15  # of the snapshots, so that the prototypes are seen to settle too
_ZERO_KAPPA = 0.02  # share of C's lowest eigenvalue
_ROUNDING = 1e-9


class Lvq1Path:
    """Trains `estimator` at any μ. `codes` are the classes of all rows of `prepared`."""

    def __init__(
        self,
        prepared: Prepared,
        codes: Ints,
        estimator: MatrixLVQ1,
        plane: Plane,
        postprocessing: Postprocessing,
    ) -> None:
        X, self._postprocessing = prepared.X_train, postprocessing
        self._codes, self._held_out_codes = codes[prepared.train], codes[prepared.test]
        classes, schedule = schedule_of(estimator, X, self._codes)
        # A class whose rows are all held out has no prototype, so the schedule numbered the rest.
        self.labels = classes[schedule.labels]
        self.schedule = replace(schedule, labels=self.labels, codes=classes[schedule.codes])
        self._rows = repeated_rows(self._codes, estimator.balanced)  # as an epoch meets them
        self._train = schedule.span.coordinates(X)
        self._held_out = schedule.span.coordinates(prepared.X[prepared.test])
        data_basis = data_span(X).basis if estimator.null_space == "keep" else None
        self._builder = FrameBuilder(schedule.span, plane, data_basis)
        untrained = self.schedule.untrained()
        self._baselines = verdict.Baselines(
            guessing=np.bincount(self._codes).max() / len(self._codes),
            untrained=float(accuracy(untrained.predict(self._train), self._codes)[0]),
            on_data=float(self._builder.on_data(untrained.matrices)[0]),
        )

    def grid(self, count: int) -> Floats:
        return lvq1_grid(self.schedule, count)

    def seconds(self, known: Frames) -> float:
        """For one more frame."""
        return lvq1_seconds(self.schedule)

    def frames(self, mu: Floats, progress: Progress) -> Frames:
        """Each model by itself, as the estimator trains it: SIMD lanes round differently."""
        parts = []
        for t in range(len(mu)):
            share = portion(progress, t / len(mu), (t + 1) / len(mu))
            parts.append(self._finished(self.schedule.train(mu[t : t + 1], share))[0])
        return Frames.joined(parts)

    def all_at_once(self, count: int) -> tuple[Frames, Frames, Floats]:
        """Models at `count` values of μ, postprocessed and as trained, and `mahalanobis_points`."""
        grid = self.grid(count)
        parts = self._in_batches(grid)
        mahalanobis = mahalanobis_points(Frames.joined([before for _, before in parts]))
        positions, points = replaced_positions(grid, mahalanobis)
        parts += self._in_batches(points)
        order = np.arange(count)
        order[positions] = count + np.arange(len(points))
        frames = trained = Frames.joined([before for _, before in parts], order)
        if self._postprocessing != "nothing":
            frames = Frames.joined([after for after, _ in parts], order)
        return frames, trained, mahalanobis

    def replay(self, mu: float, progress: Progress) -> Frames:
        """Snapshots of training, most of them while Λ changes, against the final theory."""
        schedule = self.schedule
        entries = schedule.metrics * schedule.Z.shape[1] ** 2
        count = min(_CANDIDATES, max(_FEWEST_SNAPSHOTS, _ENTRIES_A_REPLAY // entries))
        steps = sorted({0, *np.geomspace(1, schedule.steps, count).round().astype(int).tolist()})
        *earlier, finished = schedule.run(np.array([mu]), steps, progress)
        last, _, theory = self._finished(finished)
        models = ModelBatch.joined(earlier)
        models = models[_evenly_changing(models.matrices, finished.matrices)]
        frames = self._frames(models, theory, models.winners(self._train))
        states = zip(frames.epochs, frames.eigenvalues, frames.training_accuracy, strict=True)
        frames = replace(frames, sentences=tuple(verdict.in_training(*s) for s in states))
        return Frames.joined([self._postprocessed(models, theory, frames), last])

    def _in_batches(self, mu: Floats) -> list[tuple[Frames, Frames]]:
        schedule = self.schedule
        size = max(1, _ENTRIES_A_BATCH // (schedule.metrics * schedule.Z.shape[1] ** 2))
        batches = (mu[first : first + size] for first in range(0, len(mu), size))
        return [self._finished(schedule.train(batch))[:2] for batch in batches]

    def _finished(self, models: ModelBatch) -> tuple[Frames, Frames, StationarySolution]:
        """The frames after and before postprocessing, and the theory, which both show."""
        winners = models.winners(self._train)
        C = models.c_matrices(self.schedule.Z, self.schedule.codes, winners[:, self._rows])
        theory = stationary_solution(C, models.mu[:, None])
        frames = self._frames(models, theory, winners)
        frames = replace(frames, sentences=self._verdicts(models, theory, winners, frames))
        return self._postprocessed(models, theory, frames), frames, theory

    def _postprocessed(
        self, models: ModelBatch, theory: StationarySolution, before: Frames
    ) -> Frames:
        if self._postprocessing == "nothing":
            return before
        local, cut = self.schedule.local, self._postprocessing == "rank-one"
        models = models.cut_to_rank_one() if cut else models.projected_on(self._builder.data_basis)
        after = self._frames(models, theory, models.winners(self._train))
        if cut:
            pairs = zip(before.training_accuracy, after.training_accuracy, strict=True)
            sentences = [verdict.cut_to_rank_one(*pair, local) for pair in pairs]
        else:
            sentences = [verdict.regularized(share, local) for share in before.on_data]
        return replace(after, sentences=tuple(sentences))

    def _frames(self, models: ModelBatch, theory: StationarySolution, winners: Ints) -> Frames:
        matrices, basis = models.matrices, self.schedule.span.basis
        if basis is None:
            relevances = np.diagonal(matrices, axis1=2, axis2=3)
        else:
            relevances = np.stack([np.sum(basis @ each * basis, axis=2) for each in matrices])
        return self._builder.frames(
            models.prototypes,
            matrices,
            theory,
            mu=models.mu,
            epochs=models.epochs,
            eigenvalues=models.eigenvalues,
            relevances=np.maximum(relevances, 0.0),
            training_accuracy=accuracy(self.labels[winners], self._codes),
            held_out_accuracy=accuracy(models.predict(self._held_out), self._held_out_codes),
        )

    def _verdicts(
        self, models: ModelBatch, theory: StationarySolution, winners: Ints, frames: Frames
    ) -> tuple[str, ...]:
        T, M, r = frames.eigenvalues.shape
        shares = np.ones((T, 1))
        if M > 1:
            shares = np.array([np.bincount(row, minlength=M) for row in winners]) / len(self._codes)
        active, largest = shares > 0, frames.eigenvalues[..., 0]
        collapsed = np.flatnonzero(np.all((largest >= verdict.COLLAPSED) | ~active, axis=1))
        cut, leading = models[collapsed].cut_to_rank_one(), np.full(T, np.nan)
        leading[collapsed] = accuracy(cut.predict(self._train), self._codes)
        distances = distance_to_theory(models.matrices, theory.matrices) * active
        far = np.flatnonzero(distances.max(axis=1) > NEAR)
        predicted = replace(models, matrices=theory.matrices)[far].winners(self._train)
        causes = {}
        for t, changing in zip(far, np.mean(predicted != winners[far], axis=1), strict=True):
            m, eta_sum = distances[t].argmax(), models.eta_sum[t]
            causes[int(t)] = diagnose(
                theory.c[t, m], theory.kappa[t, m], shares[t, m], eta_sum, changing
            )
        ranks = effective_rank(frames.eigenvalues).mean(axis=1)
        negative = np.any(frames.lowest_c < -_ROUNDING * np.abs(theory.c).max(axis=2), axis=1)
        mahalanobis = np.any(np.abs(frames.kappa) < _ZERO_KAPPA * frames.lowest_c, axis=1)
        findings = (
            verdict.Findings(
                mu=frames.mu[t],
                metrics=M,
                dimensions=r,
                largest=largest[t, active[t]].tolist(),
                smallest=frames.eigenvalues[t, active[t], -1].tolist(),
                effective_rank=ranks[t],
                on_data=frames.on_data[t],
                accuracy=frames.training_accuracy[t],
                leading_accuracy=leading[t],
                negative_c=negative[t],
                mahalanobis=mahalanobis[t],
                cause=causes.get(t),
            )
            for t in range(T)
        )
        return tuple(verdict.trained(found, self._baselines) for found in findings)


def _evenly_changing(matrices: Floats, final: Floats) -> Ints:
    """Which of the snapshots (T, M, r, r) to keep, for Λ to near `final` at an even pace."""
    # The closest approach so far, since the noise of single steps is no progress.
    left = np.minimum.accumulate(np.sqrt(np.sum((matrices - final) ** 2, axis=(1, 2, 3))))
    done = (1 - _SHARE_BY_TIME) * (1 - left / (left[0] or 1.0))
    done += _SHARE_BY_TIME * np.linspace(0, 1, len(done))
    return np.unique(np.searchsorted(done, np.linspace(0, done[-1], _SNAPSHOTS, endpoint=False)))
