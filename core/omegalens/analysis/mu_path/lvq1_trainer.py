"""Matrix LVQ1 at many values of μ, and the frames that describe its models."""

from dataclasses import replace
from typing import Literal

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.budget import lvq1_seconds
from omegalens.analysis.mu_path.frames import FrameBuilder, Frames
from omegalens.analysis.mu_path.grid import lvq1_grid, mahalanobis_points
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.estimator import MatrixLVQ1, schedule_of
from omegalens.lvq.stationarity import THEORY_TOLERANCE, diagnose
from omegalens.lvq.theory import (
    StationarySolution,
    distance_to_theory,
    effective_rank,
    stationary_solution,
)
from omegalens.lvq.weights import repeated_rows
from omegalens.progress import Progress, portion

Postprocessing = Literal["nothing", "rank-one", "regularized"]

_ENTRIES_PER_BATCH = 2**19  # of the matrices and winners of all models that train together
_ENTRIES_PER_REPLAY = 2**21
_FEWEST_RECORDED, _MOST_RECORDED, _MOST_SHOWN = 4, 100, 28  # snapshots of a replay
_SHARE_BY_TIME = 0.15  # of the snapshots are spaced by time, to show the prototypes converge too
_KAPPA_TOLERANCE = 0.02  # κ counts as zero below this share of C's lowest eigenvalue
_ROUNDING = 1e-9


class Lvq1Trainer:
    """The `Trainer` for matrix LVQ1. `codes` are the classes of all rows of `prepared`."""

    def __init__(
        self,
        prepared: Prepared,
        codes: Ints,
        estimator: MatrixLVQ1,
        plane: Plane,
        postprocessing: Postprocessing = "nothing",
    ) -> None:
        self._train, self._postprocessing = prepared.train, postprocessing
        training_codes = codes[prepared.train]
        classes, schedule = schedule_of(estimator, prepared.X_train, training_codes)
        # A class whose rows are all held out has no prototype, so the schedule numbered the rest.
        self.labels, self.steps_per_epoch = classes[schedule.labels], len(schedule.Z)
        self.schedule = replace(schedule, labels=self.labels, codes=classes[schedule.codes])
        self.automatic_mu = schedule.automatic_mu
        self._epoch_rows = prepared.train[repeated_rows(training_codes, estimator.balanced)]
        self._Z = schedule.span.coordinates(prepared.X)
        self._builder = FrameBuilder(prepared, codes, plane, schedule.span, estimator.null_space)
        untrained = self.schedule.untrained()
        self._baselines = verdict.Baselines(
            guessing=np.bincount(training_codes).max() / len(training_codes),
            untrained=float(self._builder.training_accuracy(untrained.predict(self._Z))[0]),
            on_data=float(self._builder.on_data(untrained.matrices)[0]),
        )

    def grid(self, count: int) -> Floats:
        return lvq1_grid(self.schedule, count)

    def seconds(self, known: Frames) -> float:
        return lvq1_seconds(self.schedule)

    def frames(self, mu: Floats, progress: Progress) -> Frames:
        entries = self.schedule.metrics * self._Z.shape[1] ** 2 + len(self._Z)
        size, parts = max(1, _ENTRIES_PER_BATCH // entries), []
        for first in range(0, len(mu), size):
            batch = mu[first : first + size]
            share = portion(progress, first / len(mu), (first + len(batch)) / len(mu))
            parts.append(self._finished(self.schedule.train(batch, share))[0])
        return Frames.joined(parts)

    def mahalanobis_points(self, frames: Frames) -> Floats:
        return mahalanobis_points(frames)

    def replay(self, mu: float, progress: Progress) -> Frames:
        """Most of the snapshots are from the time in which Λ changes."""
        schedule = self.schedule
        entries = schedule.metrics * schedule.Z.shape[1] ** 2
        count = min(_MOST_RECORDED, max(_FEWEST_RECORDED, _ENTRIES_PER_REPLAY // entries))
        steps = sorted({0, *np.geomspace(1, schedule.steps, count).round().astype(int).tolist()})
        *earlier, finished = schedule.run(np.array([mu]), steps, progress)
        last, theory = self._finished(finished)
        models = ModelBatch.joined(earlier)
        models = models[_evenly_changing(models.matrices, finished.matrices)]
        frames = self._frames(models, theory, models.winners(self._Z))
        frames = self._postprocessed(models, theory, frames)
        states = zip(frames.epochs, frames.eigenvalues, frames.training_accuracy, strict=True)
        sentences = tuple(verdict.in_training(*state, self._postprocessing) for state in states)
        return Frames.joined([replace(frames, sentences=sentences), last])

    def _finished(self, models: ModelBatch) -> tuple[Frames, StationarySolution]:
        """The frames of fully trained models, and what the theory predicts for them."""
        winners = models.winners(self._Z)
        C = models.c_matrices(self.schedule.Z, self.schedule.codes, winners[:, self._epoch_rows])
        theory = stationary_solution(C, models.mu[:, None])
        frames = self._frames(models, theory, winners)
        sentences = self._verdicts(models, theory, winners[:, self._train], frames)
        return self._postprocessed(models, theory, replace(frames, sentences=sentences)), theory

    def _postprocessed(
        self, models: ModelBatch, theory: StationarySolution, before: Frames
    ) -> Frames:
        if self._postprocessing == "nothing":
            return before
        local, cut = self.schedule.local, self._postprocessing == "rank-one"
        models = models.cut_to_rank_one() if cut else models.projected_on(self._builder.data_basis)
        after = self._frames(models, theory, models.winners(self._Z))
        if cut:
            pairs = zip(before.training_accuracy, after.training_accuracy, strict=True)
            sentences = [verdict.cut_to_rank_one(*pair, local) for pair in pairs]
        else:
            sentences = [verdict.regularized(share, local) for share in before.on_data]
        return replace(
            after,
            sentences=tuple(sentences),
            held_out_as_trained=before.held_out_accuracy,
            on_data_as_trained=before.on_data,
        )

    def _frames(self, models: ModelBatch, theory: StationarySolution, winners: Ints) -> Frames:
        """Against one `theory` for each model, or one for all."""
        return self._builder.frames(
            mu=models.mu,
            epochs=models.epochs,
            prototypes=models.prototypes,
            matrices=models.matrices,
            eigenvalues=models.eigenvalues,
            predicted=self.labels[winners],
            c=np.broadcast_to(theory.c, models.eigenvalues.shape),
            distance=distance_to_theory(models.matrices, theory.matrices).max(axis=1),
        )

    def _verdicts(
        self, models: ModelBatch, theory: StationarySolution, winners: Ints, frames: Frames
    ) -> tuple[str, ...]:
        """A sentence for each model. `winners` are those of the training rows."""
        T, M, r = frames.eigenvalues.shape
        shares = np.ones((T, 1))
        if M > 1:
            shares = np.array([np.bincount(row, minlength=M) for row in winners]) / len(self._train)
        active, largest = shares > 0, frames.eigenvalues[..., 0]
        narrow = largest >= verdict.NEARLY_COLLAPSED_SHARE
        collapsed = np.flatnonzero(np.all(narrow | ~active, axis=1))
        cut, leading = models[collapsed].cut_to_rank_one(), np.full(T, np.nan)
        leading[collapsed] = self._builder.training_accuracy(cut.predict(self._Z))
        distances = distance_to_theory(models.matrices, theory.matrices) * active
        far = np.flatnonzero(distances.max(axis=1) > THEORY_TOLERANCE)
        predicted = replace(models, matrices=theory.matrices)[far].winners(self._Z[self._train])
        causes = {}
        for t, changing in zip(far, np.mean(predicted != winners[far], axis=1), strict=True):
            m, eta_sum = distances[t].argmax(), models.eta_sum[t]
            causes[int(t)] = diagnose(
                theory.c[t, m], theory.kappa[t, m], shares[t, m], eta_sum, changing
            )
        ranks = effective_rank(frames.eigenvalues).mean(axis=1)
        negative = np.any(frames.lowest_c < -_ROUNDING * np.abs(theory.c).max(axis=2), axis=1)
        mahalanobis = np.any(np.abs(frames.kappa) < _KAPPA_TOLERANCE * frames.lowest_c, axis=1)
        findings = (
            verdict.Lvq1Facts(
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
        return tuple(verdict.after_lvq1(found, self._baselines) for found in findings)


def _evenly_changing(matrices: Floats, final: Floats) -> Ints:
    """Which of the snapshots (T, M, r, r) to keep, so that Λ approaches `final` evenly."""
    # The closest approach so far, since the noise of single steps is no progress.
    left = np.minimum.accumulate(np.sqrt(np.sum((matrices - final) ** 2, axis=(1, 2, 3))))
    done = (1 - _SHARE_BY_TIME) * (1 - left / (left[0] or 1.0))
    done += _SHARE_BY_TIME * np.linspace(0, 1, len(done))
    return np.unique(np.searchsorted(done, np.linspace(0, done[-1], _MOST_SHOWN, endpoint=False)))
