"""GMLVQ at many values of μ, and the frames that describe its models."""

from dataclasses import dataclass, replace

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.grid import gmlvq_grid
from omegalens.analysis.mu_path.plane import Plane
from omegalens.arrays import Floats, Ints
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.solver import Solver, State
from omegalens.lvq.gmlvq.stationary import StationarySolution, gmlvq_solution, spectra_of
from omegalens.lvq.stationarity import NEAR
from omegalens.progress import Progress

_MOST_SNAPSHOTS = 40


@dataclass(frozen=True, eq=False)
class GmlvqPath:
    """A `solver` with the samples to score it on, whose classes it numbers as in `classes`.

    `data_basis` (r, s) spans the training samples in the solver's coordinates; None if they
    fill them.
    """

    solver: Solver
    classes: Ints
    train: Cost
    held_out: Cost
    plane: Plane
    data_basis: Floats | None

    def frames(self, count: int, iterations: int, progress: Progress) -> Frames:
        """Models at `count` values of μ, each started from that at the next larger one.

        A start this close needs few `iterations`. Without the penalty the result depends on the
        start, so μ = 0 is trained afresh, exactly as the estimator does. So is every model of
        limited rank, which a warm start can leave in another local minimum, and for the same
        reason every diagonal one, unless `iterations` shows that there is no time for it.
        """
        state = self.solver.start
        grid = gmlvq_grid(gmlvq_solution(self.solver.cost, state, 0.0).c, count)
        if self.train.diagonal:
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
        solver, diagonal = self.solver, self.train.diagonal
        omega, basis = state.omega, solver.span.basis
        eigenvalues = spectra_of(omega, diagonal)
        r, local = omega.shape[1], len(omega) > 1
        distance = float(theory.distances(omega).max())
        accuracy, on_data = self._accuracy(self.train, state), self._on_data(omega)
        if state.stop_reason is None:
            largest = float(eigenvalues[:, 0].mean())
            even = diagonal or omega.shape[2] == r
            sentence = verdict.in_training(state.iteration, largest, accuracy, local, even)
        else:
            allowed = eigenvalues if diagonal else eigenvalues[:, : omega.shape[2]]
            unit = "features" if diagonal else "directions"
            sentence = verdict.optimised(mu, allowed, r, unit, accuracy, distance <= NEAR)
        if basis is None:
            relevances = np.sum(omega**2, axis=2)
        else:
            relevances = (
                omega[..., 0] ** 2 @ basis.T if diagonal else np.sum((basis @ omega) ** 2, 2)
            )
        prototypes = solver.span.points(state.prototypes * solver.unit)
        return Frames(
            mu=np.array([mu]),
            epochs=np.array([float(state.iteration)]),
            eigenvalues=eigenvalues[None],
            theory=np.pad(theory.spectra, ((0, 0), (0, r - theory.spectra.shape[1])))[None],
            kappa=theory.kappa[None],
            lowest_c=theory.c[None, :, 0],
            distance=np.array([distance]),
            training_accuracy=np.array([accuracy]),
            held_out_accuracy=np.array([self._accuracy(self.held_out, state)]),
            on_data=np.array([on_data]),
            relevances=relevances[None],
            prototypes=self.plane.coordinates(prototypes)[None],
            forms=self._forms(state)[None],
            sentences=(sentence,),
        )

    def _accuracy(self, samples: Cost, state: State) -> float:
        if len(samples.Z) == 0:
            return np.nan
        predicted = self.classes[samples.predict(state.prototypes, state.omega)]
        return float(np.mean(predicted == samples.codes))

    def _on_data(self, omega: Floats) -> float:
        if (basis := self.data_basis) is None:
            return 1.0
        inside = basis * omega if self.train.diagonal else basis.T @ omega
        return min(1.0, float(np.sum(inside**2)) / len(omega))

    def _forms(self, state: State) -> Floats:
        plane, span = self.plane, self.solver.span
        # The offset from a prototype to the point (a, b) is columns @ (a, b, 1).
        columns = np.empty((*state.prototypes.shape, 3))
        columns[..., :2] = plane.basis if span.basis is None else span.basis.T @ plane.basis
        columns[..., 2] = span.coordinates(plane.origin) - state.prototypes * self.solver.unit
        projected = state.omega * columns if self.train.diagonal else state.omega.mT @ columns
        return (projected.mT @ projected)[..., [0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2]] * [
            1,
            2,
            1,
            2,
            2,
            1,
        ]
