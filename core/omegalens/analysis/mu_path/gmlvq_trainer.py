"""GMLVQ at many values of μ, and the frames that describe its models."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.budget import gmlvq_seconds
from omegalens.analysis.mu_path.frames import FrameBuilder, Frames
from omegalens.analysis.mu_path.grid import gmlvq_grid
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.gmlvq.solver import Iterate
from omegalens.lvq.gmlvq.stationary import matrices_of
from omegalens.progress import Progress, portion

_MOST_SNAPSHOTS = 40


class GmlvqTrainer:
    """The `Trainer` for GMLVQ. `codes` are the classes of all rows of `prepared`.

    Every fit begins at the estimator's own start. Beginning at the model of a neighbouring μ would
    be quicker, but would not give the model that the estimator gives.
    """

    steps_per_epoch = 1

    def __init__(self, prepared: Prepared, codes: Ints, estimator: GMLVQ, plane: Plane) -> None:
        classes, self._solver = solver_of(estimator, prepared.X_train, codes[prepared.train])
        self._X, self.labels = prepared.X, classes[self._solver.cost.labels]
        self.automatic_mu, span = self._solver.automatic_mu, self._solver.span
        self._builder = FrameBuilder(prepared, codes, plane, span, estimator.null_space)

    def grid(self, count: int) -> Floats:
        return gmlvq_grid(self._c(self._solver.start), count)

    def seconds(self, known: Frames) -> float:
        return gmlvq_seconds(self._solver, float(known.epochs.mean()))

    def frames(self, mu: Floats, progress: Progress) -> Frames:
        parts = []
        for done, value in enumerate(mu.tolist()):
            share = portion(progress, done / len(mu), (done + 1) / len(mu))
            for state in self._solver.run(value):
                share(state.iteration / self._solver.max_iter)
            parts.append(self._frame(state, value, self._c(state)))
        return Frames.joined(parts)

    def replay(self, mu: float, progress: Progress) -> Frames:
        wanted, states = np.round(np.geomspace(1, self._solver.max_iter, _MOST_SNAPSHOTS)), []
        for state in self._solver.run(mu):
            if state.stop_reason or state.iteration == 0 or state.iteration in wanted:
                states.append(state)
            progress(state.iteration / self._solver.max_iter)
        c = self._c(states[-1])
        return Frames.joined([self._frame(state, mu, c) for state in states])

    def mahalanobis_points(self, frames: Frames) -> Floats:
        """There are none, since GMLVQ's C is not a covariance."""
        return np.full(frames.kappa.shape[1], np.nan)

    def _c(self, state: Iterate) -> Floats:
        """(M, r) C's eigenvalues, ascending."""
        C = self._solver.cost.c_matrices(state.prototypes, state.omega)
        return (
            np.sort(C[..., 0]) if self._solver.cost.diagonal else decomposed(np.linalg.eigvalsh, C)
        )

    def _frame(self, state: Iterate, mu: float, c: Floats) -> Frames:
        solver, (_, r, q) = self._solver, state.omega.shape
        # Predictions come from the model as the estimator keeps it, so that even ties agree.
        model = replace(solver.model(state), labels=self.labels)
        eigenvalues, rank = model.eigenvalues[:, :r], r if model.diagonal else q
        frame = self._builder.frames(
            mu=np.array([mu]),
            epochs=np.array([float(state.iteration)]),
            prototypes=state.prototypes[None] * solver.unit,
            matrices=matrices_of(state.omega, model.diagonal)[None],
            eigenvalues=eigenvalues[None],
            predicted=model.predict(self._X)[None],
            c=c[None, :, :rank],
            distance=np.array([np.nan]),
        )
        accuracy = frame.training_accuracy[0]
        if state.stop_reason:
            unit = "features" if model.diagonal else "directions"
            early = state.iteration if mu == 0 and state.iteration < solver.max_iter else None
            sentence = verdict.after_gmlvq(eigenvalues[:, :rank], r, unit, accuracy, early)
        else:
            sentence = verdict.in_training(state.iteration, eigenvalues, accuracy)
        return replace(frame, sentences=(sentence,))
