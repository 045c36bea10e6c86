"""The GMLVQ cost, mean Φ((d⁺ − d⁻)/(d⁺ + d⁻)) − μ Σ ln det Λ, and its derivatives.

`prototypes` are (K, r). `omega` holds the Ω (M, r, q), or (M, r, 1) with the diagonal of each if
the metrics are diagonal. A missing value adds nothing to the offset from a prototype.
"""

from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.progress import checkpoint

_TINY = 1e-12  # keeps a sample that lies on two prototypes from giving 0/0


@dataclass(frozen=True, eq=False)
class Cost:
    """The cost on samples `Z` (n, r) whose `weights` (n,) sum to 1.

    Attributes
    ----------
    codes, labels : (n,) and (K,) the classes of the samples and of the prototypes.
    missing : (n, F) 1 where a value is missing and `Z` holds the centre instead; None if none is.
    basis : (F, r) the axes of `Z`; None if they are those of `missing`.
    triangular : each Ω is lower triangular, and its gradient keeps it so. That excludes no Λ, and
        the penalty then needs only Ω's diagonal, where it otherwise needs an inverse.
    """

    Z: Floats
    codes: Ints
    weights: Floats
    labels: Ints
    slope: float
    diagonal: bool
    missing: Floats | None = None
    basis: Floats | None = None
    triangular: bool = False

    def __call__(
        self, prototypes: Floats, omega: Floats, mu: float
    ) -> tuple[float, Floats, Floats]:
        """The cost and its two gradients. Each Ω may have any size: it counts as normalised."""
        sizes = norms(omega)
        omega = omega / sizes
        shared = len(omega) == 1 and self.missing is None
        value, grad_prototypes, grad_omega = (
            self._global_gradients if shared else self._gradients_by_prototype
        )(prototypes, omega)
        if mu > 0:
            log_det = self.log_det(omega)
            value -= mu * log_det
            if np.isfinite(log_det):
                grad_omega -= 2 * mu * self._inverse_transpose(omega)
        if self.triangular:
            grad_omega = np.tril(grad_omega)
        grad_omega -= omega * np.sum(grad_omega * omega, axis=(1, 2), keepdims=True)
        return value, grad_prototypes, grad_omega / sizes

    def log_det(self, omega: Floats) -> float:
        """Σ ln det ΩᵀΩ at trace 1, minus its largest possible value."""
        omega = omega.astype(np.float64)  # a sum of r logarithms would magnify float32's rounding
        _, r, q = omega.shape
        omega *= np.sqrt(r if self.diagonal else q) / norms(omega)
        with np.errstate(divide="ignore"):
            if self.diagonal:
                return float(np.log(omega**2).sum())
            if self.triangular:
                return float(np.log(np.linalg.diagonal(omega) ** 2).sum())
            if q == r:
                return 2 * float(decomposed(np.linalg.slogdet, omega).logabsdet.sum())
            return float(decomposed(np.linalg.slogdet, omega.mT @ omega).logabsdet.sum())

    def residual(self, omega: Floats, grad_omega: Floats, mu: float) -> float:
        """The largest ‖Ωᵀ(C − κI)Ω/μ − I‖, which bounds Λ's relative distance from the theory's.

        The bound holds to first order. The norm is Frobenius's or, for diagonal metrics, the
        largest entry. With a limited rank, the gradient outside Λ's range counts too.
        """
        if self.diagonal:
            return float(np.abs(omega * grad_omega).max()) / (2 * mu)
        if omega.shape[2] < omega.shape[1]:
            return float((norms(omega) * norms(grad_omega)).max()) / (2 * mu)
        return float(norms(omega.mT @ grad_omega).max()) / (2 * mu)

    def distances(self, prototypes: Floats, omega: Floats) -> Floats:
        """(n, K) squared distances."""
        if len(omega) == 1 and self.missing is None:
            return _squared_distances(
                self._project(self.Z, omega[0]), self._project(prototypes, omega[0])
            )
        distances = np.empty((len(self.Z), len(prototypes)), self.Z.dtype)
        for k, prototype in enumerate(prototypes):
            checkpoint()
            projected = self._project(self._offsets(prototype, slice(None)), omega[k % len(omega)])
            distances[:, k] = np.vecdot(projected, projected)
        return distances

    def predict(self, prototypes: Floats, omega: Floats) -> Ints:
        """(n,) the class of each sample's nearest prototype."""
        return self.labels[self.distances(prototypes, omega).argmin(axis=1)]

    def on_rows(self, rows: Ints) -> "Cost":
        """The part of the cost that comes from some of the samples."""
        missing = None if self.missing is None else self.missing[rows]
        Z, codes, weights = self.Z[rows], self.codes[rows], self.weights[rows]
        return replace(self, Z=Z, codes=codes, weights=weights, missing=missing)

    def c_matrices(self, prototypes: Floats, omega: Floats) -> Floats:
        """C = ∂(mean Φ)/∂Λ as (M, r, r), or its diagonal (M, r, 1) for diagonal metrics."""
        dcost_ddist = self._mean_phi(self.distances(prototypes, omega))[1]
        M, r, _ = omega.shape
        C = np.zeros((M, r, 1 if self.diagonal else r))
        for k, prototype in enumerate(prototypes):
            checkpoint()
            rows = np.flatnonzero(dcost_ddist[:, k])
            offsets = self._offsets(prototype, rows)
            C[k % M] += self._outer(offsets, offsets * dcost_ddist[rows, k, None])
        return C

    def _global_gradients(self, prototypes: Floats, omega: Floats) -> tuple[float, Floats, Floats]:
        """One metric and no missing values: the samples are projected once."""
        omega_m = omega[0]
        samples, centres = self._project(self.Z, omega_m), self._project(prototypes, omega_m)
        value, dcost_ddist = self._mean_phi(_squared_distances(samples, centres))
        grad_centres = dcost_ddist.sum(axis=0)[:, None] * centres - dcost_ddist.T @ samples
        samples *= (dcost_ddist @ np.ones(len(centres), dcost_ddist.dtype))[:, None]
        samples -= dcost_ddist @ centres
        grad_omega = self._outer(self.Z, samples) + self._outer(prototypes, grad_centres)
        return value, 2 * self._project_back(grad_centres, omega_m), 2 * grad_omega[None]

    def _gradients_by_prototype(
        self, prototypes: Floats, omega: Floats
    ) -> tuple[float, Floats, Floats]:
        value, dcost_ddist = self._mean_phi(self.distances(prototypes, omega))
        grad_prototypes, grad_omega = np.empty_like(prototypes), np.zeros_like(omega)
        for k, prototype in enumerate(prototypes):
            checkpoint()
            rows, omega_m = np.flatnonzero(dcost_ddist[:, k]), omega[k % len(omega)]
            offsets = self._offsets(prototype, rows)
            projected = self._project(offsets, omega_m)
            projected *= dcost_ddist[rows, k, None]
            grad_omega[k % len(omega)] += self._outer(offsets, projected)
            grad_prototypes[k] = -self._project_back(projected.sum(axis=0), omega_m)
            if self.missing is not None:
                grad_offsets, missing = self._project_back(projected, omega_m), self.missing[rows]
                if self.basis is None:
                    grad_prototypes[k] += np.sum(missing * grad_offsets, axis=0)
                else:
                    grad_prototypes[k] += (
                        np.vecdot(missing.T @ grad_offsets, self.basis) @ self.basis
                    )
        return value, 2 * grad_prototypes, 2 * grad_omega

    def _mean_phi(self, distances: Floats) -> tuple[float, Floats]:
        """Mean Φ, and its derivative (n, K) by each distance."""
        own, rows = self.codes[:, None] == self.labels, np.arange(len(distances))
        right = np.where(own, distances, np.inf).argmin(axis=1)
        wrong = np.where(own, np.inf, distances).argmin(axis=1)
        d_plus, d_minus = distances[rows, right].astype(float), distances[rows, wrong].astype(float)
        total = d_plus + d_minus + 2 * _TINY
        phi = 0.5 + 0.5 * np.tanh(0.5 * self.slope * (d_plus - d_minus) / total)
        factor = 2 * self.slope * self.weights * phi * (1 - phi) / total**2
        dcost_ddist = np.zeros_like(distances)
        dcost_ddist[rows, right], dcost_ddist[rows, wrong] = (
            factor * (d_minus + _TINY),
            -factor * (d_plus + _TINY),
        )
        return float(self.weights @ phi), dcost_ddist

    def _inverse_transpose(self, omega: Floats) -> Floats:
        """Ω(ΩᵀΩ)⁻¹, which is half the gradient of ln det ΩᵀΩ."""
        if self.diagonal:
            return 1 / omega
        if self.triangular:  # the rest lies above the diagonal
            return np.eye(omega.shape[1], dtype=omega.dtype) / np.linalg.diagonal(omega)[:, None]
        if omega.shape[1] == omega.shape[2]:
            return np.asarray(decomposed(np.linalg.inv, omega).mT)
        omega = omega.astype(np.float64)
        return omega @ decomposed(np.linalg.inv, omega.mT @ omega)

    def _offsets(self, prototype: Floats, rows: Ints | slice) -> Floats:
        offsets = self.Z[rows] - prototype
        if self.missing is None:
            return offsets
        if self.basis is None:
            return offsets + self.missing[rows] * prototype
        return offsets + self.missing[rows] @ (self.basis * (self.basis @ prototype)[:, None])

    def _project(self, points: Floats, omega_m: Floats) -> Floats:
        return points * omega_m[:, 0] if self.diagonal else points @ omega_m

    def _project_back(self, projected: Floats, omega_m: Floats) -> Floats:
        return projected * omega_m[:, 0] if self.diagonal else projected @ omega_m.T

    def _outer(self, left: Floats, right: Floats) -> Floats:
        return np.einsum("ij,ij->j", left, right)[:, None] if self.diagonal else left.T @ right


def norms(omega: Floats) -> Floats:
    """(M, 1, 1) the Frobenius norm of each Ω, which is √(Tr Λ)."""
    return np.sqrt(np.sum(omega**2, axis=(1, 2), keepdims=True))


def _squared_distances(samples: Floats, centres: Floats) -> Floats:
    distances = samples @ (-2 * centres.T)
    distances += np.vecdot(centres, centres)
    distances += np.vecdot(samples, samples)[:, None]
    return np.maximum(distances, 0, out=distances)
