"""GMLVQ at many values of μ, and the frames that describe its models."""

from dataclasses import dataclass, replace

import numpy as np

from omegalens.analysis.mu_path import verdict
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.grid import cost_grid
from omegalens.analysis.mu_path.plane import Plane
from omegalens.arrays import Floats, Ints
from omegalens.lvq.gmlvq.cost import Cost
from omegalens.lvq.gmlvq.solver import Problem, State
from omegalens.lvq.gmlvq.stationary import Rest, rest, spectra_of
from omegalens.lvq.stationarity import NEAR
from omegalens.progress import Progress

_MOST_SNAPSHOTS = 40


@dataclass(frozen=True, eq=False)
class CostPath:
    """A `problem` with the samples to score it on, whose classes it numbers as in `classes`.

    `data_basis` (r, s) spans the training samples in the problem's coordinates; None if they
    fill them.
    """

    problem: Problem
    classes: Ints
    train: Cost
    held_out: Cost
    plane: Plane
    data_basis: Floats | None

    def frames(self, count: int, iterations: int, progress: Progress) -> Frames:
        """Models at `count` values of μ, each started from that at the next larger one.

        A start this close needs few `iterations`. Without the penalty the result depends on the
        start, so μ = 0 is trained afresh, exactly as the estimator does. So is every model of
        limited rank, which a warm start can leave in another valley of the cost, and for the same
        reason every diagonal one, unless `iterations` shows that there is no time for it.
        """
        state = self.problem.start
        grid = cost_grid(rest(self.problem.cost, state, 0.0).c, count)
        if self.train.diagonal:
            afresh = 2 * iterations >= self.problem.max_iter
        else:
            afresh = state.roots.shape[2] < state.roots.shape[1]
        warm, parts = replace(self.problem, max_iter=iterations), []
        for done, mu in enumerate(grid[::-1]):
            run = warm.run(mu, state) if mu and done and not afresh else self.problem.run(mu)
            for state in run:  # noqa: B007
                progress(done / count)
            parts.append(self._frame(state, mu, rest(self.problem.cost, state, mu)))
        return Frames.joined(parts[::-1])

    def replay(self, mu: float) -> Frames:
        """Snapshots of training from the usual start, against the finished model's theory."""
        marks = np.round(np.geomspace(1, self.problem.max_iter, _MOST_SNAPSHOTS))
        states = [
            state
            for state in self.problem.run(mu)
            if state.stop_reason or state.iteration == 0 or state.iteration in marks
        ]
        theory = rest(self.problem.cost, states[-1], mu)
        return Frames.joined([self._frame(state, mu, theory) for state in states])

    def _frame(self, state: State, mu: float, theory: Rest) -> Frames:
        problem, diagonal = self.problem, self.train.diagonal
        roots, basis = state.roots, problem.span.basis
        eigenvalues = spectra_of(roots, diagonal)
        r, local = roots.shape[1], len(roots) > 1
        distance = float(theory.distances(roots).max())
        accuracy, on_data = self._accuracy(self.train, state), self._on_data(roots)
        if state.stop_reason is None:
            largest = float(eigenvalues[:, 0].mean())
            even = diagonal or roots.shape[2] == r
            sentence = verdict.in_training(state.iteration, largest, accuracy, local, even)
        else:
            allowed = eigenvalues if diagonal else eigenvalues[:, : roots.shape[2]]
            unit = "features" if diagonal else "directions"
            sentence = verdict.optimised(mu, allowed, r, unit, accuracy, distance <= NEAR)
        if basis is None:
            relevances = np.sum(roots**2, axis=2)
        else:
            relevances = (
                roots[..., 0] ** 2 @ basis.T if diagonal else np.sum((basis @ roots) ** 2, 2)
            )
        prototypes = problem.span.points(state.prototypes * problem.unit)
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
        predicted = self.classes[samples.predict(state.prototypes, state.roots)]
        return float(np.mean(predicted == samples.codes))

    def _on_data(self, roots: Floats) -> float:
        if (basis := self.data_basis) is None:
            return 1.0
        inside = basis * roots if self.train.diagonal else basis.T @ roots
        return min(1.0, float(np.sum(inside**2)) / len(roots))

    def _forms(self, state: State) -> Floats:
        plane, span = self.plane, self.problem.span
        # The offset from a prototype to the point (a, b) is columns @ (a, b, 1).
        columns = np.empty((*state.prototypes.shape, 3))
        columns[..., :2] = plane.basis if span.basis is None else span.basis.T @ plane.basis
        columns[..., 2] = span.coordinates(plane.origin) - state.prototypes * self.problem.unit
        seen = state.roots * columns if self.train.diagonal else state.roots.mT @ columns
        return (seen.mT @ seen)[..., [0, 0, 1, 0, 1, 2], [0, 1, 1, 2, 2, 2]] * [1, 2, 1, 2, 2, 1]
