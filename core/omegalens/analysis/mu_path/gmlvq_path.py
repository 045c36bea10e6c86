"""GMLVQ at many values of μ, and the frames that describe its models."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.classify.training import TrainingResult
from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.budget import gmlvq_seconds
from omegalens.analysis.mu_path.frames import Frames, accuracy
from omegalens.analysis.mu_path.grid import gmlvq_grid
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.gmlvq.solver import State
from omegalens.lvq.metric import padded
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.span import data_span
from omegalens.lvq.theory import stationary_spectra
from omegalens.progress import Progress, portion

_MOST_SNAPSHOTS = 40
_PROBES = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [0, 0]])  # six fix a quadratic


class GmlvqPath:
    """Trains `estimator` at any μ. `codes` are the classes of all rows of `prepared`.

    Every fit begins at the estimator's own start. One begun at a neighbouring μ would be quicker,
    but ends in another model than the one that is kept.
    """

    def __init__(self, prepared: Prepared, codes: Ints, estimator: GMLVQ, plane: Plane) -> None:
        classes, self._solver = solver_of(estimator, prepared.X_train, codes[prepared.train])
        self._prepared, self._codes, self._plane = prepared, codes, plane
        self.labels = classes[self._solver.cost.labels]
        X = prepared.filled().X_train
        self._reach = float(np.abs(plane.coordinates(X)).max()) or 1.0
        self._data_basis = data_span(X).basis if estimator.null_space == "keep" else None

    def grid(self, count: int) -> Floats:
        return gmlvq_grid(self._c(self._solver.start), count)

    def seconds(self, known: Frames) -> float:
        """For one more frame, if its fit takes as many iterations as those that are `known`."""
        return gmlvq_seconds(self._solver, float(known.epochs.mean()))

    def frame_of(self, trained: TrainingResult) -> Frames:
        """For a model that has been trained already, on the same data and settings."""
        iterations, c = int(trained.history.epochs[-1]), trained.stationarity.c_eigenvalues
        return self._frame(trained.model, trained.settings.mu, iterations, c)

    def frames(self, mu: Floats, progress: Progress) -> Frames:
        parts = []
        for done, value in enumerate(mu.tolist()):
            share = portion(progress, done / len(mu), (done + 1) / len(mu))
            for state in self._solver.run(value):
                share(state.iteration / self._solver.max_iter)
            parts.append(self._frame(self._model(state), value, state.iteration, self._c(state)))
        return Frames.joined(parts)

    def replay(self, mu: float, progress: Progress) -> Frames:
        """Snapshots of training, against the finished model's theory."""
        marks, states = np.round(np.geomspace(1, self._solver.max_iter, _MOST_SNAPSHOTS)), []
        for state in self._solver.run(mu):
            if state.stop_reason or state.iteration == 0 or state.iteration in marks:
                states.append(state)
            progress(state.iteration / self._solver.max_iter)
        c = self._c(states[-1])
        return Frames.joined(
            [
                self._frame(self._model(s), mu, s.iteration, c, finished=s is states[-1])
                for s in states
            ]
        )

    def _model(self, state: State) -> PrototypeModel:
        return replace(self._solver.model(state), labels=self.labels)

    def _c(self, state: State) -> Floats:
        """(M, r) C's eigenvalues, ascending. The theory's spectrum needs no eigenvectors."""
        C = self._solver.cost.c_matrices(state.prototypes, state.omega)
        return (
            np.sort(C[..., 0]) if self._solver.cost.diagonal else decomposed(np.linalg.eigvalsh, C)
        )

    def _frame(
        self,
        model: PrototypeModel,
        mu: float,
        iterations: int,
        c: Floats,
        *,
        finished: bool = True,
    ) -> Frames:
        """Read from the model as the estimator keeps it, so that even ties fall the same way."""
        _, r, q = self._solver.start.omega.shape
        predicted = model.predict(self._prepared.X)[None]
        training, held_out = (
            accuracy(predicted[:, rows], self._codes[rows])
            for rows in (self._prepared.train, self._prepared.test)
        )
        eigenvalues = model.eigenvalues[:, :r]
        allowed = eigenvalues if model.diagonal else eigenvalues[:, :q]
        spectra, kappa = stationary_spectra(c[:, : allowed.shape[1]], mu)
        if finished:
            unit = "features" if model.diagonal else "directions"
            early = iterations if mu == 0 and iterations < self._solver.max_iter else None
            sentence = verdict.optimised(allowed, r, unit, training[0], early)
        else:
            sentence = verdict.in_training(iterations, eigenvalues, training[0])
        return Frames(
            mu=np.array([mu]),
            epochs=np.array([float(iterations)]),
            eigenvalues=eigenvalues[None],
            theory=padded(spectra, r)[None],
            kappa=kappa[None],
            lowest_c=c[None, :, 0],
            distance=np.array([np.nan]),
            training_accuracy=training,
            held_out_accuracy=held_out,
            on_data=np.array([self._on_data(model)]),
            relevances=model.relevances[None],
            prototypes=self._plane.coordinates(model.prototypes)[None],
            forms=self._forms(model)[None],
            sentences=(sentence,),
        )

    def _on_data(self, model: PrototypeModel) -> float:
        if (basis := self._data_basis) is None:
            return 1.0
        if model.diagonal:
            return float(np.mean(model.relevances @ np.sum(basis**2, axis=1)))
        return float(np.sum((basis.T @ model.root) ** 2) / model.n_metrics)

    def _forms(self, model: PrototypeModel) -> Floats:
        """(K, 6) from the model's own distances at six points of the plane."""
        h, plane = self._reach, self._plane
        right, left, up, down, corner, middle = model.distances(
            plane.origin + h * _PROBES @ plane.basis.T
        )
        squares = (
            (right + left) / 2 - middle,
            corner - right - up + middle,
            (up + down) / 2 - middle,
        )
        slopes = (right - left) / 2, (up - down) / 2
        return np.column_stack([*np.divide(squares, h**2), *np.divide(slopes, h), middle])
