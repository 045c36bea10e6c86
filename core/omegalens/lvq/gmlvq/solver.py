"""A GMLVQ problem: the samples in working coordinates, the start, and the way down from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.gmlvq.cost import Cost, norms
from omegalens.lvq.gmlvq.lbfgs import descend
from omegalens.lvq.initialization import initial_prototypes
from omegalens.lvq.model import PrototypeModel, canonical_omega
from omegalens.lvq.span import Span, data_span
from omegalens.wording import counted

_WINDOW = 5  # iterations over which the fall in cost is judged
_TOL, _TOL_WITH_MU = 1e-3, 1e-8
_SINGLE_FROM = 2e6  # multiplications in one projection, from which float32 pays
_SINGLE_CONDITION = 1e6  # largest ratio of variances that float32 is trusted with
_FULL_RANK = 1e-10  # least variance over the largest
_DAMPING = 1.0
_PROTOTYPE_MOBILITY = 10.0


@dataclass(frozen=True, eq=False)
class State:
    """Prototypes (K, r) and normalised roots, as `Cost` takes them, after some iterations."""

    prototypes: Floats
    roots: Floats
    iteration: int = 0
    stop_reason: str | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """The `cost` in the coordinates of `span` divided by `unit`, with their `variances` (r,)."""

    span: Span
    unit: float
    variances: Floats
    cost: Cost
    start: State
    max_iter: int
    tol: float | None

    def run(self, mu: float, start: State | None = None) -> Iterator[State]:
        """Every state from the start on. The last one says why training stopped."""
        state = start or self.start
        cost, split = self._working_cost(mu), state.prototypes.size
        shapes, dtype = (state.prototypes.shape, state.roots.shape), cost.Z.dtype

        def unpacked(x: Floats) -> tuple[Floats, Floats]:
            return x[:split].reshape(shapes[0]), x[split:].reshape(shapes[1])

        def packed(prototypes: Floats, roots: Floats) -> Floats:
            return np.concatenate([prototypes.ravel(), roots.ravel()], dtype=dtype)

        def function(x: Floats) -> tuple[float, Floats]:
            value, by_prototypes, by_roots = cost(*unpacked(x), mu)
            return value, packed(by_prototypes, by_roots)

        tol = (_TOL_WITH_MU if mu else _TOL) if self.tol is None else self.tol
        points = descend(
            function, packed(state.prototypes, state.roots), packed(*self._mobility(mu))
        )
        values, reason = [], "no step lowers the cost any further"
        for iteration, (x, value) in enumerate(points):
            if iteration:
                yield state
            prototypes, roots = unpacked(x)
            state = State(prototypes, roots / norms(roots), iteration)
            values.append(value)
            if iteration >= _WINDOW and values[-1 - _WINDOW] - value < tol:
                reason = f"the cost fell by less than {tol:g} in the last {_WINDOW}"
                break
            if iteration == self.max_iter:
                reason = "that is the limit, and the cost was still falling"
                break
        roots, count = state.roots.astype(float), state.iteration
        sentence = f"Training stopped after {counted(count, 'iteration')}: {reason}."
        yield State(state.prototypes.astype(float), roots / norms(roots), count, sentence)

    def cost_on(self, X: Floats, codes: Ints, weights: Floats) -> Cost:
        """The same cost on other samples (n, F), which may have gaps."""
        gaps = np.isnan(X)
        Z = self.span.coordinates(np.where(gaps, self.span.centre, X)) / self.unit
        cost = replace(self.cost, Z=Z, codes=codes, weights=weights / weights.sum())
        return _with_gaps(cost, gaps, self.span)

    def omega(self, roots: Floats) -> Floats:
        """(M, F, q) the canonical Ω for `roots`, in the features of the data."""
        basis = self.span.basis
        if self.cost.diagonal:
            sizes, axes = np.abs(roots[..., 0]), np.eye(roots.shape[1]) if basis is None else basis
            return np.stack([(axes * each)[:, np.argsort(-each, kind="stable")] for each in sizes])
        return canonical_omega(roots @ roots.mT, basis)[..., : roots.shape[2]]

    def model(self, state: State) -> PrototypeModel:
        """The classifier that `state` stands for."""
        prototypes = self.span.points(state.prototypes * self.unit)
        return PrototypeModel(prototypes, self.cost.labels, self.omega(state.roots))

    def _working_cost(self, mu: float) -> Cost:
        """In float32 where that is safe and pays. With μ, Λ must settle to more digits."""
        cost, variances = self.cost, self.variances
        small = len(cost.Z) * self.start.roots.size < _SINGLE_FROM
        uneven = variances.max() > _SINGLE_CONDITION * np.median(variances)
        if mu or small or uneven or cost.gaps is not None:
            return cost
        return replace(cost, Z=cost.Z.astype(np.float32))

    def _mobility(self, mu: float) -> tuple[Floats, Floats]:
        """The inverse curvature, roughly: Ω is stiff where the data vary widely, and under μ."""
        (K, r), (M, _, q) = self.start.prototypes.shape, self.start.roots.shape
        if self.cost.diagonal:
            q = r
        stiffness = (self.variances + _DAMPING) / (M * (1 + _DAMPING)) + 4 * mu * q
        return (
            np.full((K, r), _PROTOTYPE_MOBILITY * K),
            np.broadcast_to(1 / stiffness[:, None], self.start.roots.shape),
        )


def pose(
    X: Floats,
    codes: Ints,
    weights: Floats,
    labels: Ints,
    rng: np.random.Generator,
    *,
    local: bool,
    rank: int | None,
    diagonal: bool,
    homes: Floats | None,
    slope: float,
    max_iter: int,
    tol: float | None,
    keep_null_space: bool,
) -> Problem:
    """The problem for distinct samples X (n, F). `GMLVQ` explains and checks the settings."""
    gaps = np.isnan(X)
    if gaps.any():
        lowest = np.nan_to_num(np.fmin.reduce(X, axis=0))  # so that a constant stays exact
        means = lowest + np.nansum(X - lowest, axis=0) / np.maximum(np.sum(~gaps, axis=0), 1)
        X = np.where(gaps, means, X)
    span = _axes(X, diagonal, keep_null_space)
    Z = span.coordinates(X)
    variances = np.einsum("ij,ij->j", Z, Z) / len(Z)
    unit = float(np.sqrt(variances.mean()))
    Z /= unit
    variances /= unit**2
    if homes is None:
        homes = _homes(X, gaps, codes, weights, labels, rng)
    prototypes = span.coordinates(homes) / unit
    r = len(variances)
    if diagonal:
        root = np.ones((r, 1))
    elif rank is None or rank >= r:
        root = np.eye(r)
    else:  # the directions in which the prototypes differ, then those in which the samples do
        apart = prototypes - prototypes.mean(axis=0)
        scatter = apart.T @ apart / len(apart) + 0.01 * np.diag(variances)
        root = np.linalg.eigh(scatter).eigenvectors[:, -rank:]
    roots = np.tile(root / np.linalg.norm(root), (len(labels) if local else 1, 1, 1))
    cost = _with_gaps(Cost(Z, codes, weights / weights.sum(), labels, slope, diagonal), gaps, span)
    return Problem(span, unit, variances, cost, State(prototypes, roots), max_iter, tol)


def distinct(X: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Ints, Floats]:
    """The samples in a fixed order, repeats merged: a weight of 2 then equals two copies."""
    probe = np.random.default_rng(0).random(X.shape[1])
    order = np.lexsort((np.nansum(X * probe, axis=1), codes))
    X, codes = X[order], codes[order]
    same = ((X[1:] == X[:-1]) | (np.isnan(X[1:]) & np.isnan(X[:-1]))).all(axis=1)
    first = np.flatnonzero(np.append(True, ~same | (codes[1:] != codes[:-1])))
    return X[first], codes[first], np.add.reduceat(weights[order], first)


def _with_gaps(cost: Cost, gaps: Floats, span: Span) -> Cost:
    if not gaps.any():
        return replace(cost, gaps=None, basis=None)
    if cost.diagonal and span.basis is not None:
        return replace(cost, gaps=gaps[:, span.basis.any(axis=1)].astype(float), basis=None)
    return replace(cost, gaps=gaps.astype(float), basis=span.basis)


def _axes(X: Floats, diagonal: bool, keep_null_space: bool) -> Span:
    """The features for diagonal metrics; else principal axes, which decouple Ω's curvature."""
    centre = X.mean(axis=0)
    used = np.flatnonzero((np.ptp(X, axis=0) > 0) | keep_null_space)
    if diagonal and len(used) == X.shape[1]:
        return Span(centre, None)
    if diagonal or keep_null_space or len(used) < len(X):
        basis = np.zeros((X.shape[1], len(used)))
        if diagonal:
            basis[used, np.arange(len(used))] = 1
            return Span(centre, basis)
        variances, basis[used] = _principal(X[:, used] - centre[used])
        if keep_null_space or variances[0] > _FULL_RANK * variances[-1]:
            return Span(centre, basis)
    span = data_span(X)
    turn = _principal(span.coordinates(X))[1]
    return Span(centre, turn if span.basis is None else span.basis @ turn)


def _principal(centred: Floats) -> tuple[Floats, Floats]:
    return np.linalg.eigh(centred.T @ centred)


def _homes(
    X: Floats, gaps: Floats, codes: Ints, weights: Floats, labels: Ints, rng: np.random.Generator
) -> Floats:
    """(K, F) each class's weighted mean of the values present, or its k-means centres."""
    homes = np.empty((len(labels), X.shape[1]))
    for code, count in enumerate(np.bincount(labels)):
        own = codes == code
        members, present = X[own], weights[own, None] * ~gaps[own]
        total = present.sum(axis=0)
        mean = np.divide(
            np.sum(present * members, axis=0), total, out=members[0].copy(), where=total > 0
        )
        if count == 1:
            homes[labels == code] = mean
        else:
            members, zeros = np.where(gaps[own], mean, members), np.zeros(len(X) + count, int)
            homes[labels == code] = initial_prototypes(
                members, zeros[: len(members)], zeros[:count], rng
            )
    return homes
