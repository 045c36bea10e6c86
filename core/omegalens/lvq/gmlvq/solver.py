"""Set up a GMLVQ fit and run L-BFGS on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.lvq.gmlvq.cost import Cost, norms
from omegalens.lvq.gmlvq.curvature import (
    initial_preconditioner,
    metric_preconditioner,
    packed,
    triangular_preconditioner,
)
from omegalens.lvq.gmlvq.lbfgs import LBFGS
from omegalens.lvq.gmlvq.stopping import (
    COARSE_COST_TOLERANCE,
    WINDOW,
    StoppingRule,
    can_settle,
    settling_iterations,
)
from omegalens.lvq.initialization import initialize_prototypes
from omegalens.lvq.metric import canonical_omega
from omegalens.lvq.model import PrototypeModel
from omegalens.lvq.size import require_memory
from omegalens.lvq.span import ColumnSpan, Span, data_span
from omegalens.progress import checkpoint
from omegalens.wording import counted

_FLOAT32_MIN_WORK = 2e6  # multiplications in one projection, from which float32 is faster
_FLOAT32_MAX_CONDITION = 1e6  # largest ratio of variances that float32 is trusted with
_FLOAT32_MIN_TOL = 1e-5  # smallest decrease in cost that float32 is trusted with
_RANK_TOLERANCE = 1e-10  # smallest variance over the largest, below which the rank is not full
_LEAST_PHI = 1e-6
_TRIANGULAR_MIN_CONDITION = 300  # the largest variance over the median
_RIDGES = 10.0 ** -np.arange(10)  # over the largest variance
OMEGA_COPIES = 30  # arrays of Ω's size that L-BFGS and the history hold
AUTOMATIC_STRENGTH = 0.03  # μ times Λ's rank; a third or three times this is about as accurate
_STRONG_PENALTY = 0.02  # μ times Λ's rank, from which the penalty alone prevents overfitting


@dataclass(frozen=True, eq=False)
class Iterate:
    """Prototypes (K, r) and normalised Ω, as `Cost` takes them, after some iterations."""

    prototypes: Floats
    omega: Floats
    iteration: int = 0
    stop_reason: str | None = None


@dataclass(frozen=True, eq=False)
class Solver:
    """The `cost` in the coordinates of `span` divided by `unit`, with their `variances` (r,)."""

    span: Span
    unit: float
    variances: Floats
    cost: Cost
    start: Iterate
    max_iter: int
    tol: float | None

    def run(self, mu: float, start: Iterate | None = None) -> Iterator[Iterate]:
        """Every state from the start on. The last one says why training stopped."""
        if start is None and self.begins_global:
            M = len(self.start.omega)
            first = Iterate(self.start.prototypes, self.start.omega[:1])
            # While the M metrics are equal, their penalties add up.
            for state in replace(self, start=first, max_iter=self.max_iter // 2).run(M * mu):
                start = Iterate(state.prototypes, np.tile(state.omega, (M, 1, 1)), state.iteration)
                if not state.stop_reason:
                    yield start
            assert start
            yield from self._descend(mu, start, start.iteration)
        elif start is None and self._begins_triangular(mu):
            yield self.start
            is_last = self.tol is None and not can_settle(self._work)
            descent = replace(
                self,
                cost=replace(self.cost, triangular=True),
                max_iter=self.max_iter if is_last else self.max_iter // 2,
            )
            for state in descent._descend(mu, self._whitened(mu), 1):
                if is_last or not state.stop_reason:
                    yield state
            if not is_last:
                yield from self._descend(mu, state, state.iteration)
        else:
            yield from self._descend(mu, start or self.start, 0)

    @property
    def automatic_mu(self) -> float:
        """Shared out among the eigenvalues of all Λ, and rounded so that it can be quoted."""
        return float(f"{AUTOMATIC_STRENGTH / (len(self.start.omega) * self._rank):.3g}")

    @property
    def begins_global(self) -> bool:
        """Whether local metrics are first trained as one.

        With fewer samples for each than there are dimensions, each alone would fit their noise.
        """
        M, r, _ = self.start.omega.shape
        return M > 1 and len(self.cost.Z) < M * r

    def cost_on(self, X: Floats, codes: Ints, weights: Floats) -> Cost:
        """The same cost on other samples (n, F), which may have missing values."""
        missing = np.isnan(X)
        Z = self.span.coordinates(np.where(missing, self.span.centre, X)) / self.unit
        cost = replace(self.cost, Z=Z, codes=codes, weights=weights / weights.sum())
        return _with_missing(cost, missing, self.span)

    def feature_root(self, omega: Floats) -> Floats:
        """(M, F, q) the canonical Ω for `omega`, or its diagonal, in the features of the data."""
        if self.cost.diagonal:
            return self.span.to_features(np.abs(omega))
        return canonical_omega(omega @ omega.mT, self.span.basis)[..., : omega.shape[2]]

    def model(self, state: Iterate) -> PrototypeModel:
        """The classifier that `state` stands for."""
        prototypes = self.span.points(state.prototypes * self.unit)
        root = self.feature_root(state.omega)
        return PrototypeModel(prototypes, self.cost.labels, root, bool(self.cost.diagonal))

    def _begins_triangular(self, mu: float) -> bool:
        """Whether to descend with a triangular Ω, from `_whitened`, before Λ settles.

        That pays where the variances are as uneven as those of spectra. But it reaches directions
        of little variance at once, which overfits unless the penalty is strong.
        """
        M, r, q = self.start.omega.shape
        uneven = self.variances.max() > _TRIANGULAR_MIN_CONDITION * np.median(self.variances)
        return M == 1 and q == r and uneven and mu * r >= _STRONG_PENALTY and self.max_iter > 1

    def _whitened(self, mu: float) -> Iterate:
        """The start with Λ ∝ 1/(variances + γ), at the γ that costs least."""
        cost, variances = replace(self.cost, diagonal=True), self.variances
        ridges = variances.max() * _RIDGES
        ridges = ridges[ridges > variances.min() / 10]
        roots = [np.ones_like(variances), *((variances + ridge) ** -0.5 for ridge in ridges)]
        best = min(roots, key=lambda root: cost(self.start.prototypes, root[None, :, None], mu)[0])
        return Iterate(self.start.prototypes, np.diag(best / np.linalg.norm(best))[None])

    def _descend(self, mu: float, state: Iterate, done: int) -> Iterator[Iterate]:
        """As `run`, from a `state` reached in `done` iterations."""
        cost, split = self._working_cost(mu), state.prototypes.size
        shapes, dtype = (state.prototypes.shape, state.omega.shape), cost.Z.dtype

        def unpacked(x: Floats) -> tuple[Floats, Floats]:
            return x[:split].reshape(shapes[0]), x[split:].reshape(shapes[1])

        def function(x: Floats) -> tuple[float, Floats]:
            value, *gradients = cost(*unpacked(x), mu)
            return value, packed(*gradients).astype(dtype, copy=False)

        def residual() -> float:
            return cost.residual(unpacked(search.x)[1], unpacked(search.gradient)[1], mu)

        search = LBFGS(function, packed(state.prototypes, state.omega).astype(dtype))
        preconditioner = initial_preconditioner(
            *unpacked(search.x), self.variances, mu * self._rank
        )
        rule, is_full = self._stopping_rule(mu), self._rank == len(self.variances)
        for iteration in range(self.max_iter - done + 1):
            prototypes, omega = unpacked(search.x)
            state = Iterate(prototypes, omega / norms(omega), done + iteration)
            if reason := rule.reason(search.value, residual):
                break
            if state.iteration == self.max_iter:
                reason = "that is the limit, and the cost was still falling"
                break
            since = rule.settling_since
            if is_full and since is not None and (iteration - since) % WINDOW == 0:
                mean_phi = max(search.value + mu * cost.log_det(omega), _LEAST_PHI)
                build = triangular_preconditioner if cost.triangular else metric_preconditioner
                preconditioner = build(prototypes, omega, self.variances, mu, mean_phi)
            if not search.step(preconditioner):
                reason = "no step lowers the cost any further"
                break
            yield state
        omega, count = state.omega.astype(float), state.iteration
        sentence = f"Training stopped after {counted(count, 'iteration')}: {reason}."
        yield Iterate(state.prototypes.astype(float), omega / norms(omega), count, sentence)

    @property
    def _rank(self) -> int:
        return self.start.omega.shape[1 if self.cost.diagonal else 2]

    @property
    def _work(self) -> int:
        return len(self.cost.Z) * self.start.omega[0].size

    def _stopping_rule(self, mu: float) -> StoppingRule:
        if self.cost.triangular:
            return StoppingRule(mu, COARSE_COST_TOLERANCE, 0, settling_since=0)
        strength, work = mu * self._rank, self._work
        if self._rank < len(self.variances):
            work = 1  # `metric_preconditioner` needs full rank, so allow many cheap steps
        patience = settling_iterations(strength, work, self.max_iter)
        if strength >= _STRONG_PENALTY:  # twice the budget, if there was no separate descent
            patience *= 1 if self._begins_triangular(mu) else 2
            return StoppingRule(mu, self.tol, patience, settling_since=0)
        return StoppingRule(mu, self.tol, patience)

    def _working_cost(self, mu: float) -> Cost:
        """In float32 where that is safe and faster. With μ, a `tol` may ask for more digits."""
        cost, variances = self.cost, self.variances
        small = len(cost.Z) * self.start.omega.size < _FLOAT32_MIN_WORK
        uneven = variances.max() > _FLOAT32_MAX_CONDITION * np.median(variances)
        needs_digits = mu and self.tol is not None and self.tol < _FLOAT32_MIN_TOL
        if needs_digits or small or uneven or cost.missing is not None:
            return cost
        return replace(cost, Z=cost.Z.astype(np.float32))


def make_solver(
    X: Floats,
    codes: Ints,
    weights: Floats,
    labels: Ints,
    rng: np.random.Generator,
    *,
    local: bool,
    rank: int | None,
    diagonal: bool,
    initial_prototypes: Floats | None,
    slope: float,
    max_iter: int,
    tol: float | None,
    keep_null_space: bool,
) -> Solver:
    """Set up a fit to distinct samples X (n, F). `GMLVQ` explains and checks the settings."""
    missing = np.isnan(X)
    is_float32 = not (keep_null_space or missing.any())  # as `_working_cost` decides for large fits
    require_memory(
        X.shape,
        labels,
        local=local,
        keep_null_space=keep_null_space,
        diagonal=diagonal,
        rank=rank,
        history=OMEGA_COPIES // (1 + is_float32),
    )
    if missing.any():
        lowest = np.nan_to_num(np.fmin.reduce(X, axis=0))  # so that a constant stays exact
        means = lowest + np.nansum(X - lowest, axis=0) / np.maximum(np.sum(~missing, axis=0), 1)
        X = np.where(missing, means, X)
    span = _training_span(X, diagonal, keep_null_space)
    Z = span.coordinates(X)
    variances = np.einsum("ij,ij->j", Z, Z) / len(Z)
    unit = float(np.sqrt(variances.mean()))
    Z /= unit
    variances /= unit**2
    if initial_prototypes is None:
        initial_prototypes = _initial_prototypes(X, missing, codes, weights, labels, rng)
    prototypes = span.coordinates(initial_prototypes) / unit
    r = len(variances)
    if diagonal:
        omega_m = np.ones((r, 1))
    elif rank is None or rank >= r:
        omega_m = np.eye(r)
    else:  # the directions in which the prototypes differ, then those in which the samples do
        apart = prototypes - prototypes.mean(axis=0)
        scatter = apart.T @ apart / len(apart) + 0.01 * np.diag(variances)
        omega_m = decomposed(np.linalg.eigh, scatter).eigenvectors[:, -rank:]
    omega = np.tile(omega_m / np.linalg.norm(omega_m), (len(labels) if local else 1, 1, 1))
    cost = _with_missing(
        Cost(Z, codes, weights / weights.sum(), labels, slope, diagonal), missing, span
    )
    return Solver(span, unit, variances, cost, Iterate(prototypes, omega), max_iter, tol)


def merge_duplicates(X: Floats, codes: Ints, weights: Floats) -> tuple[Floats, Ints, Floats]:
    """The samples in a fixed order, repeats merged: a weight of 2 then equals two copies."""
    probe = np.random.default_rng(0).random(X.shape[1])
    order = np.lexsort((np.nansum(X * probe, axis=1), codes))
    X, codes = X[order], codes[order]
    same = ((X[1:] == X[:-1]) | (np.isnan(X[1:]) & np.isnan(X[:-1]))).all(axis=1)
    first = np.flatnonzero(np.append(True, ~same | (codes[1:] != codes[:-1])))
    return X[first], codes[first], np.add.reduceat(weights[order], first)


def _with_missing(cost: Cost, missing: Floats, span: Span) -> Cost:
    if not missing.any():
        return replace(cost, missing=None, basis=None)
    if isinstance(span, ColumnSpan):
        return replace(cost, missing=missing[:, span.used].astype(float), basis=None)
    return replace(cost, missing=missing.astype(float), basis=span.basis)


def _training_span(X: Floats, diagonal: bool, keep_null_space: bool) -> Span:
    """The features for diagonal metrics; else principal axes, which decouple Ω's curvature."""
    centre = X.mean(axis=0)
    used = np.flatnonzero((np.ptp(X, axis=0) > 0) | keep_null_space)
    if diagonal:
        return ColumnSpan(centre, None, used)
    if keep_null_space or len(used) < len(X):
        basis = np.zeros((X.shape[1], len(used)))
        variances, basis[used] = _principal(X[:, used] - centre[used])
        if keep_null_space or variances[0] > _RANK_TOLERANCE * variances[-1]:
            return Span(centre, basis)
    span = data_span(X)
    rotation = _principal(span.coordinates(X))[1]
    return Span(centre, rotation if span.basis is None else span.basis @ rotation)


def _principal(centred: Floats) -> tuple[Floats, Floats]:
    return decomposed(np.linalg.eigh, centred.T @ centred)


def _initial_prototypes(
    X: Floats, missing: Floats, codes: Ints, weights: Floats, labels: Ints, rng: np.random.Generator
) -> Floats:
    """(K, F) each class's weighted mean of the values present, or its k-means centres."""
    prototypes = np.empty((len(labels), X.shape[1]))
    for code, count in enumerate(np.bincount(labels)):
        checkpoint()
        own = codes == code
        members, present = X[own], weights[own, None] * ~missing[own]
        total = present.sum(axis=0)
        mean = np.divide(
            np.sum(present * members, axis=0), total, out=members[0].copy(), where=total > 0
        )
        if count == 1:
            prototypes[labels == code] = mean
        else:
            members, zeros = np.where(missing[own], mean, members), np.zeros(len(X) + count, int)
            prototypes[labels == code] = initialize_prototypes(
                members, zeros[: len(members)], zeros[:count], rng
            )
    return prototypes
