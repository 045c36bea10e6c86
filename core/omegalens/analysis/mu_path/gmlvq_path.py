"""GMLVQ at many values of μ, and the frames that describe its models."""

from dataclasses import replace

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.frames import FrameBuilder, Frames, accuracy
from omegalens.analysis.mu_path.grid import gmlvq_grid
from omegalens.analysis.mu_path.plane import Plane
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats, Ints
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.gmlvq.solver import State
from omegalens.lvq.gmlvq.stationary import gmlvq_solution, matrices_of, spectra_of
from omegalens.lvq.span import data_span
from omegalens.lvq.stationarity import NEAR
from omegalens.lvq.theory import StationarySolution
from omegalens.progress import Progress

_MOST_SNAPSHOTS = 40


class GmlvqPath:
    """Trains `estimator` at any μ. `codes` are the classes of all rows of `prepared`."""

    def __init__(self, prepared: Prepared, codes: Ints, estimator: GMLVQ, plane: Plane) -> None:
        self._classes, self.solver = solver_of(estimator, prepared.X_train, codes[prepared.train])
        self.labels = self._classes[self.solver.cost.labels]
        self._train, self._held_out = (
            self.solver.cost_on(prepared.X[rows], codes[rows], np.ones(len(codes[rows])))
            for rows in (prepared.train, prepared.test)
        )
        data_basis = data_span(self._train.Z).basis if estimator.null_space == "keep" else None
        self._builder = FrameBuilder(self.solver.span, plane, data_basis)

    def frames(self, count: int, iterations: int, progress: Progress) -> Frames:
        """Models at `count` values of μ, each started from that at the next larger one.

        A start this close needs few `iterations`. Without the penalty the result depends on the
        start, so μ = 0 is trained afresh, exactly as the estimator does. So is every model of
        limited rank, which a warm start can leave in another local minimum, and for the same
        reason every diagonal one, unless `iterations` shows that there is no time for it.
        """
        state = self.solver.start
        grid = gmlvq_grid(gmlvq_solution(self.solver.cost, state, 0.0).c, count)
        if self._train.diagonal:
            afresh = 2 * iterations >= self.solver.max_iter
        else:
            afresh = state.omega.shape[2] < state.omega.shape[1]
        warm, parts = replace(self.solver, max_iter=iterations), []
        for done, mu in enumerate(grid[::-1]):
            run = warm.run(mu, state) if mu and done and not afresh else self.solver.run(mu)
            for state in run:  # noqa: B007
                progress(done / count)
            parts.append(self._frame(state, mu, gmlvq_solution(self.solver.cost, state, mu)))
        return Frames.joined(parts[::-1])

    def replay(self, mu: float) -> Frames:
        """Snapshots of training from the usual start, against the finished model's theory."""
        marks = np.round(np.geomspace(1, self.solver.max_iter, _MOST_SNAPSHOTS))
        states = [
            state
            for state in self.solver.run(mu)
            if state.stop_reason or state.iteration == 0 or state.iteration in marks
        ]
        theory = gmlvq_solution(self.solver.cost, states[-1], mu)
        return Frames.joined([self._frame(state, mu, theory) for state in states])

    def _frame(self, state: State, mu: float, theory: StationarySolution) -> Frames:
        omega, diagonal = state.omega, self._train.diagonal
        (M, r, q), eigenvalues = omega.shape, spectra_of(omega, diagonal)
        frame = self._builder.frames(
            state.prototypes[None] * self.solver.unit,
            matrices_of(omega, diagonal)[None],
            theory,
            mu=np.array([mu]),
            epochs=np.array([float(state.iteration)]),
            eigenvalues=eigenvalues[None],
            relevances=np.sum(self.solver.span.to_features(omega) ** 2, axis=2)[None],
            training_accuracy=self._accuracy(self._train, state),
            held_out_accuracy=self._accuracy(self._held_out, state),
        )
        right = frame.training_accuracy[0]
        if state.stop_reason is None:
            largest, even = float(eigenvalues[:, 0].mean()), diagonal or q == r
            sentence = verdict.in_training(state.iteration, largest, right, M > 1, even)
        else:
            allowed = eigenvalues if diagonal else eigenvalues[:, :q]
            unit = "features" if diagonal else "directions"
            sentence = verdict.optimised(mu, allowed, r, unit, right, frame.distance[0] <= NEAR)
        return replace(frame, sentences=(sentence,))

    def _accuracy(self, samples: Cost, state: State) -> Floats:
        predicted = self._classes[samples.predict(state.prototypes, state.omega)]
        return accuracy(predicted[None], samples.codes)
