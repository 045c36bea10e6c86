"""The GMLVQ cost, mean Φ((d⁺ − d⁻)/(d⁺ + d⁻)) − μ Σ ln det Λ, and its derivatives.

`prototypes` are (K, r). `roots` are the Ω (M, r, q), or (M, r, 1) with the diagonal of each if the
metrics are diagonal. A missing value adds nothing to the offset from a prototype.
"""

from dataclasses import dataclass, replace

import numpy as np

from omegalens.arrays import Floats, Ints

_TINY = 1e-12  # keeps a sample that lies on two prototypes from giving 0/0


@dataclass(frozen=True, eq=False)
class Cost:
    """The cost on samples `Z` (n, r) whose `weights` (n,) sum to 1.

    Attributes
    ----------
    codes, labels : (n,) and (K,) the classes of the samples and of the prototypes.
    gaps : (n, F) 1 where a value is missing and `Z` holds the centre instead; None if none is.
    basis : (F, r) the axes of `Z`; None if they are those of `gaps`.
    """

    Z: Floats
    codes: Ints
    weights: Floats
    labels: Ints
    slope: float
    diagonal: bool
    gaps: Floats | None = None
    basis: Floats | None = None

    def __call__(
        self, prototypes: Floats, roots: Floats, mu: float
    ) -> tuple[float, Floats, Floats]:
        """The cost and its two gradients. Each Ω may have any size: it counts as normalised."""
        sizes = norms(roots)
        roots = roots / sizes
        shared = len(roots) == 1 and self.gaps is None
        value, by_prototypes, by_roots = (self._shared if shared else self._each)(prototypes, roots)
        if mu > 0:
            log_det, half_gradient = self._log_det(roots.astype(np.float64))
            value -= mu * log_det
            by_roots = by_roots - 2 * mu * half_gradient
        by_roots -= roots * np.sum(by_roots * roots, axis=(1, 2), keepdims=True)
        return value, by_prototypes, by_roots / sizes

    def distances(self, prototypes: Floats, roots: Floats) -> Floats:
        """(n, K) squared distances."""
        if len(roots) == 1 and self.gaps is None:
            return _between(self._through(self.Z, roots[0]), self._through(prototypes, roots[0]))
        distances = np.empty((len(self.Z), len(prototypes)), self.Z.dtype)
        for k, prototype in enumerate(prototypes):
            seen = self._through(self._offsets(prototype, slice(None)), roots[k % len(roots)])
            distances[:, k] = np.vecdot(seen, seen)
        return distances

    def predict(self, prototypes: Floats, roots: Floats) -> Ints:
        """(n,) the class of each sample's nearest prototype."""
        return self.labels[self.distances(prototypes, roots).argmin(axis=1)]

    def on_rows(self, rows: Ints) -> "Cost":
        """The part of the cost that comes from some of the samples."""
        gaps = None if self.gaps is None else self.gaps[rows]
        Z, codes, weights = self.Z[rows], self.codes[rows], self.weights[rows]
        return replace(self, Z=Z, codes=codes, weights=weights, gaps=gaps)

    def c_matrices(self, prototypes: Floats, roots: Floats) -> Floats:
        """C = ∂(mean Φ)/∂Λ as (M, r, r), or its diagonal (M, r, 1) for diagonal metrics."""
        pulls = self._pulls(self.distances(prototypes, roots))[1]
        M, r, _ = roots.shape
        C = np.zeros((M, r, 1 if self.diagonal else r))
        for k, prototype in enumerate(prototypes):
            rows = np.flatnonzero(pulls[:, k])
            offsets = self._offsets(prototype, rows)
            C[k % M] += self._outer(offsets, offsets * pulls[rows, k, None])
        return C

    def _shared(self, prototypes: Floats, roots: Floats) -> tuple[float, Floats, Floats]:
        """One metric and no gaps: the samples are projected once."""
        root = roots[0]
        samples, centres = self._through(self.Z, root), self._through(prototypes, root)
        value, pulls = self._pulls(_between(samples, centres))
        by_centres = pulls.sum(axis=0)[:, None] * centres - pulls.T @ samples
        samples *= (pulls @ np.ones(len(centres), pulls.dtype))[:, None]
        samples -= pulls @ centres
        by_root = self._outer(self.Z, samples) + self._outer(prototypes, by_centres)
        return value, 2 * self._back(by_centres, root), 2 * by_root[None]

    def _each(self, prototypes: Floats, roots: Floats) -> tuple[float, Floats, Floats]:
        value, pulls = self._pulls(self.distances(prototypes, roots))
        by_prototypes, by_roots = np.empty_like(prototypes), np.zeros_like(roots)
        for k, prototype in enumerate(prototypes):
            rows, root = np.flatnonzero(pulls[:, k]), roots[k % len(roots)]
            offsets = self._offsets(prototype, rows)
            seen = self._through(offsets, root)
            seen *= pulls[rows, k, None]
            by_roots[k % len(roots)] += self._outer(offsets, seen)
            by_prototypes[k] = -self._back(seen.sum(axis=0), root)
            if self.gaps is not None:
                by_offsets, gaps = self._back(seen, root), self.gaps[rows]
                if self.basis is None:
                    by_prototypes[k] += np.sum(gaps * by_offsets, axis=0)
                else:
                    by_prototypes[k] += np.vecdot(gaps.T @ by_offsets, self.basis) @ self.basis
        return value, 2 * by_prototypes, 2 * by_roots

    def _pulls(self, distances: Floats) -> tuple[float, Floats]:
        """Mean Φ, and its derivative (n, K) by each distance."""
        own, rows = self.codes[:, None] == self.labels, np.arange(len(distances))
        right = np.where(own, distances, np.inf).argmin(axis=1)
        wrong = np.where(own, np.inf, distances).argmin(axis=1)
        near, far = distances[rows, right].astype(float), distances[rows, wrong].astype(float)
        total = near + far + 2 * _TINY
        phi = 0.5 + 0.5 * np.tanh(0.5 * self.slope * (near - far) / total)
        factor = 2 * self.slope * self.weights * phi * (1 - phi) / total**2
        pulls = np.zeros_like(distances)
        pulls[rows, right], pulls[rows, wrong] = factor * (far + _TINY), -factor * (near + _TINY)
        return float(self.weights @ phi), pulls

    def _log_det(self, roots: Floats) -> tuple[float, Floats]:
        """Σ ln det ΩᵀΩ, less its largest value, and half its gradient."""
        with np.errstate(divide="ignore"):
            if self.diagonal:
                return float(np.log(roots.shape[1] * roots**2).sum()), 1 / roots
            gram = roots.mT @ roots
            log_det = float(np.linalg.slogdet(roots.shape[2] * gram).logabsdet.sum())
        return log_det, roots @ np.linalg.inv(gram) if np.isfinite(log_det) else roots

    def _offsets(self, prototype: Floats, rows: Ints | slice) -> Floats:
        offsets = self.Z[rows] - prototype
        if self.gaps is None:
            return offsets
        if self.basis is None:
            return offsets + self.gaps[rows] * prototype
        return offsets + self.gaps[rows] @ (self.basis * (self.basis @ prototype)[:, None])

    def _through(self, points: Floats, root: Floats) -> Floats:
        return points * root[:, 0] if self.diagonal else points @ root

    def _back(self, seen: Floats, root: Floats) -> Floats:
        return seen * root[:, 0] if self.diagonal else seen @ root.T

    def _outer(self, left: Floats, right: Floats) -> Floats:
        return np.einsum("ij,ij->j", left, right)[:, None] if self.diagonal else left.T @ right


def norms(roots: Floats) -> Floats:
    """(M, 1, 1) the root of each Λ's trace."""
    return np.sqrt(np.sum(roots**2, axis=(1, 2), keepdims=True))


def _between(samples: Floats, centres: Floats) -> Floats:
    distances = samples @ (-2 * centres.T)
    distances += np.vecdot(centres, centres)
    distances += np.vecdot(samples, samples)[:, None]
    return np.maximum(distances, 0, out=distances)
