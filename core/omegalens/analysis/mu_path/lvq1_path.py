"""Matrix LVQ1 at many values of μ, and the frames that describe its models."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.prepare.target import Target
from omegalens.arrays import Bools, Floats, Ints
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.span import Span
from omegalens.lvq.stationarity import NEAR, diagnose
from omegalens.lvq.theory import effective_rank, stationary_spectra

Postprocessing = Literal["nothing", "rank-one", "regularized"]

_ZERO_KAPPA = 0.02  # share of C's lowest eigenvalue
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class StationarySolution:
    """The theory for T finished models: C's eigenvalues `c` (T, M, r), and the Λ they imply."""

    c: Floats
    kappa: Floats
    spectra: Floats
    matrices: Floats


class Lvq1Path:
    """Describes models that were trained in `span`, from the state `untrained`.

    `data_basis` (r, s) spans the training samples within `span`; None if they fill it. `rows`
    lists the training samples as often as an epoch meets them.
    """

    def __init__(
        self,
        prepared: Prepared,
        target: Target,
        plane: Plane,
        span: Span,
        data_basis: Floats | None,
        untrained: ModelBatch,
        rows: Ints,
    ) -> None:
        self._rows = rows
        self._span, self._plane, self._data_basis = span, plane, data_basis
        self._train = span.coordinates(prepared.X_train)
        self._held_out = span.coordinates(prepared.X[prepared.test])
        self._codes, self._held_out_codes = (
            target.codes[prepared.train],
            target.codes[prepared.test],
        )
        self._baselines = verdict.Baselines(
            guessing=np.bincount(self._codes).max() / len(self._codes),
            untrained=float(_accuracy(untrained, self._train, self._codes)[0]),
            on_data=float(self._on_data(untrained)[0]),
        )

    def finished(
        self, models: ModelBatch, postprocessing: Postprocessing
    ) -> tuple[Frames, Frames, StationarySolution]:
        """The frames after and before the alteration, and the theory, which both show."""
        winners = models.winners(self._train)
        rows = self._rows
        C = models.c_matrices(self._train[rows], self._codes[rows], winners[:, rows])
        c, vectors = np.linalg.eigh(C)
        spectra, kappa = stationary_spectra(c, models.mu[:, None])
        theory = StationarySolution(
            c, kappa, spectra, (vectors * spectra[..., None, :]) @ vectors.mT
        )
        frames = self._numbers(models, theory, winners)
        frames = replace(frames, sentences=self._verdicts(models, theory, winners, frames))
        return self._postprocessed(models, theory, frames, postprocessing), frames, theory

    def unfinished(
        self, models: ModelBatch, theory: StationarySolution, postprocessing: Postprocessing
    ) -> Frames:
        """Snapshots of training, against the `theory` for the one model that they lead to."""
        frames = self._numbers(models, theory, models.winners(self._train))
        largest, local = frames.eigenvalues[..., 0].mean(axis=1), models.matrices.shape[1] > 1
        states = zip(frames.epochs, largest, frames.training_accuracy, strict=True)
        frames = replace(frames, sentences=tuple(verdict.in_training(*s, local) for s in states))
        return self._postprocessed(models, theory, frames, postprocessing)

    def _postprocessed(
        self,
        models: ModelBatch,
        theory: StationarySolution,
        before: Frames,
        postprocessing: Postprocessing,
    ) -> Frames:
        if postprocessing == "nothing":
            return before
        local, cut = models.matrices.shape[1] > 1, postprocessing == "rank-one"
        models = models.cut_to_rank_one() if cut else models.projected_on(self._data_basis)
        after = self._numbers(models, theory, models.winners(self._train))
        if cut:
            pairs = zip(before.training_accuracy, after.training_accuracy, strict=True)
            sentences = [verdict.cut_to_rank_one(*pair, local) for pair in pairs]
        else:
            sentences = [verdict.regularized(share, local) for share in before.on_data]
        return replace(after, sentences=tuple(sentences))

    def _numbers(self, models: ModelBatch, theory: StationarySolution, winners: Ints) -> Frames:
        matrices, basis = models.matrices, self._span.basis
        if basis is None:
            relevances = np.diagonal(matrices, axis1=2, axis2=3).copy()
        else:
            relevances = np.stack([np.sum(basis @ each * basis, axis=2) for each in matrices])
        copies = len(matrices) // len(theory.c)
        return Frames(
            mu=models.mu,
            epochs=models.epochs,
            eigenvalues=models.eigenvalues,
            theory=theory.spectra.repeat(copies, axis=0),
            kappa=theory.kappa.repeat(copies, axis=0),
            lowest_c=theory.c[..., 0].repeat(copies, axis=0),
            distance=_distances(models, theory).max(axis=1),
            training_accuracy=np.mean(models.labels[winners] == self._codes, axis=1),
            held_out_accuracy=_accuracy(models, self._held_out, self._held_out_codes),
            on_data=self._on_data(models),
            relevances=np.maximum(relevances, 0.0),
            prototypes=self._plane.coordinates(self._span.points(models.prototypes)),
            forms=self._forms(models),
            sentences=(),
        )

    def _on_data(self, models: ModelBatch) -> Floats:
        if (basis := self._data_basis) is None:
            return np.ones(len(models.mu))
        return np.clip(np.sum(models.matrices @ basis * basis, axis=(2, 3)).mean(axis=1), 0, 1)

    def _forms(self, models: ModelBatch) -> Floats:
        plane, span = self._plane, self._span
        axes = plane.basis if span.basis is None else span.basis.T @ plane.basis
        # The offset from a prototype to the point (a, b) is columns @ (a, b, 1).
        columns = np.empty((*models.prototypes.shape, 3))
        columns[..., :2] = axes
        columns[..., 2] = span.coordinates(plane.origin) - models.prototypes
        form = columns.mT @ (models.matrices @ columns)
        return form[..., [0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2]] * [1, 2, 1, 2, 2, 1]

    def _verdicts(
        self, models: ModelBatch, theory: StationarySolution, winners: Ints, frames: Frames
    ) -> tuple[str, ...]:
        T, M, r = frames.eigenvalues.shape
        shares = np.ones((T, 1))
        if M > 1:
            shares = np.array([np.bincount(row, minlength=M) for row in winners]) / len(self._codes)
        active, largest = shares > 0, frames.eigenvalues[..., 0]
        leading = self._leading_accuracy(
            models, np.all((largest >= verdict.COLLAPSED) | ~active, 1)
        )
        distances = _distances(models, theory) * active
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
                local=M > 1,
                dimensions=r,
                largest=largest[t, active[t]].tolist(),
                smallest=frames.eigenvalues[t, active[t], -1].tolist(),
                effective_rank=ranks[t],
                on_data=frames.on_data[t],
                leading_accuracy=leading[t],
                negative_c=negative[t],
                mahalanobis=mahalanobis[t],
                cause=causes.get(t),
            )
            for t in range(T)
        )
        return tuple(verdict.trained(found, self._baselines) for found in findings)

    def _leading_accuracy(self, models: ModelBatch, collapsed: Bools) -> Floats:
        accuracy = np.full(len(collapsed), np.nan)
        cut = models[np.flatnonzero(collapsed)].cut_to_rank_one()
        accuracy[collapsed] = _accuracy(cut, self._train, self._codes)
        return accuracy


def _accuracy(models: ModelBatch, Z: Floats, codes: Ints) -> Floats:
    if len(Z) == 0:
        return np.full(len(models.mu), np.nan)
    return np.mean(models.labels[models.winners(Z)] == codes, axis=1)


def _distances(models: ModelBatch, theory: StationarySolution) -> Floats:
    """(T, M) ‖trained − predicted‖ / ‖predicted‖ in the Frobenius norm."""
    difference = np.linalg.norm(models.matrices - theory.matrices, axis=(2, 3))
    return difference / np.linalg.norm(theory.spectra, axis=2)
