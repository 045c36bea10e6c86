"""The stationary matrix of matrix LVQ: Λ = μ(C − κI)⁻¹ (Biehl §3, §4).

Throughout, `c` holds the eigenvalues of C in ascending order, and a spectrum holds those of Λ in
descending order, so that entries with the same index share an eigenvector.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import entr

from omegalens.arrays import Floats, Ints
from omegalens.checks import check_magnitude, checked_mu, finite_array
from omegalens.errors import InputError
from omegalens.interruptible import decomposed

_ROUNDING = 1e-13
_SYMMETRY_TOLERANCE = 1e-8
_MOST_NEWTON_STEPS = 100
_COLLAPSE_TOLERANCE = 0.005  # share of the trace outside the leading direction
_EUCLIDEAN_TOLERANCE = 0.05  # relative difference between the largest and the smallest eigenvalue


@dataclass(frozen=True, eq=False)
class StationarySolution:
    """What the theory predicts for a stack (...) of C, in r dimensions and with Λ of rank q.

    Attributes
    ----------
    c, spectra : (..., r) and (..., q) the eigenvalues of C and of Λ.
    kappa : (...).
    omega, matrices : (..., r, q) Ω and (..., r, r) Λ, or the diagonal of each as (..., r, 1).
    """

    c: Floats
    spectra: Floats
    kappa: Floats
    omega: Floats
    matrices: Floats


def c_matrices(
    X: Floats, codes: Ints, prototypes: Floats, labels: Ints, winners: Ints, *, local: bool
) -> Floats:
    """C (T, M, F, F), the mean of ψ xxᵀ with x = sample − winner (Biehl eqs. 15, 43).

    T models have `prototypes` (T, K, F) and `winners` (T, n). A local C (M = K) averages over the
    samples that its prototype wins, and is zero if there are none; the global C (M = 1) over all.
    """
    T, K, F = prototypes.shape
    offsets = X - prototypes[np.arange(T)[:, None], winners]
    psi = np.where(labels[winners] == codes, 1.0, -1.0)
    C = np.empty((T, K if local else 1, F, F))
    for m in range(C.shape[1]):
        weights = psi * (winners == m) if local else psi
        weights /= np.maximum(np.abs(weights).sum(axis=1, keepdims=True), 1)
        rows = np.flatnonzero(weights.any(axis=0)) if local else slice(None)
        own = offsets[:, rows]
        C[:, m] = (own.mT * weights[:, None, rows]) @ own
    return C


def stationary_solution(
    C: Floats, mu: Floats | float, rank: int | None = None
) -> StationarySolution:
    """Solve Biehl eq. 26 for each C (..., r, r); `mu` broadcasts to (...).

    Biehl treats full matrices only. A Λ of limited `rank` lies in C's lowest directions. A diagonal
    Λ depends only on C's diagonal, and results if that is given, as (..., r, 1).
    """
    if C.shape[-1] == 1:
        order = np.argsort(C[..., 0], axis=-1)
        c = np.take_along_axis(C[..., 0], order, axis=-1)
        spectra, kappa = stationary_spectra(c, mu)
        diagonal = np.take_along_axis(spectra, order.argsort(axis=-1), axis=-1)[..., None]
        return StationarySolution(c, spectra, kappa, np.sqrt(diagonal), diagonal)
    c, vectors = decomposed(np.linalg.eigh, C)
    spectra, kappa = stationary_spectra(c[..., :rank], mu)
    omega = vectors[..., :rank] * np.sqrt(spectra[..., None, :])
    return StationarySolution(c, spectra, kappa, omega, omega @ omega.mT)


def distance_to_theory(trained: Floats, predicted: Floats) -> Floats:
    """‖trained − predicted‖ / ‖predicted‖ in the Frobenius norm, over the last two axes."""
    difference, size = (np.einsum("...ij,...ij", a, a) for a in (trained - predicted, predicted))
    return np.sqrt(difference / size)


def stationary_matrix(C: ArrayLike, mu: float) -> Floats:
    """The Λ = μ(C − κI)⁻¹ to which training converges, with κ such that Tr Λ = 1 (Biehl eq. 26).

    Parameters
    ----------
    C : (F, F) symmetric, not necessarily positive: the mean of ±xxᵀ, where x runs from the winning
        prototype to the sample and the sign says whether their labels agree.
    mu : strength of the penalty, from 0 up, in the units of C. At 0, Λ projects on the eigenvector
        of C's lowest eigenvalue; if that is repeated, Λ is spread evenly over its eigenspace.

    Returns
    -------
    (F, F) symmetric and positive semi-definite.
    """
    matrix = finite_array(C, "C")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"C has shape {matrix.shape}. Give a square matrix.")
    check_magnitude(matrix, "C")
    asymmetry = np.abs(matrix - matrix.T)
    if asymmetry.max() > _SYMMETRY_TOLERANCE * np.abs(matrix).max():
        i, j = np.unravel_index(asymmetry.argmax(), matrix.shape)
        raise InputError(
            f"C must be symmetric, but C[{i}, {j}] is {matrix[i, j]} and C[{j}, {i}] is "
            f"{matrix[j, i]}. Use (C + C.T) / 2."
        )
    return stationary_solution(matrix, checked_mu(mu)).matrices


def stationary_spectra(c: Floats, mu: Floats | float) -> tuple[Floats, Floats]:
    """The spectra (..., F) and κ (...) for many `c` (..., F) at once; `mu` broadcasts to (...)."""
    strength = np.asarray(mu)[..., None]
    gaps = _gaps(c)
    with np.errstate(divide="ignore", over="ignore"):
        relative = np.divide(gaps, strength, out=np.zeros_like(gaps), where=gaps > 0)
    ratio = _margin_over_mu(relative)
    return 1 / (relative + ratio), c[..., 0] - (strength * ratio)[..., 0]


def stationary_spectrum(c: Floats, mu: float) -> Floats:
    """The eigenvalues μ/(c − κ) of the stationary Λ (Biehl eq. 27)."""
    return stationary_spectra(c, checked_mu(mu))[0]


def kappa(c: Floats, mu: float) -> float:
    """The κ that gives Λ the trace 1: below C's lowest eigenvalue, and equal to it at μ = 0."""
    return float(stationary_spectra(c, checked_mu(mu))[1])


def mahalanobis_point(c: Floats) -> float | None:
    """The μ at which κ = 0 and Λ ∝ C⁻¹ (Biehl eq. 29); None unless C is positive definite."""
    if c[0] <= _ROUNDING * abs(c[-1]):
        return None
    return float(1 / np.sum(1 / c))


def small_mu_spectrum(c: Floats, mu: float) -> Floats:
    """The stationary spectrum to first order in μ (Biehl eq. 31), good while μ ≪ c₂ − c₁.

    Biehl takes the lowest eigenvalue to be simple. If it is repeated, its copies share evenly.
    """
    gaps = _gaps(c)
    lowest = gaps == 0
    spectrum = np.divide(checked_mu(mu), gaps, out=np.zeros_like(gaps), where=~lowest)
    spectrum[lowest] = (1 - spectrum.sum()) / lowest.sum()
    return spectrum


def effective_rank(eigenvalues: ArrayLike) -> Floats:
    """exp(entropy) of the eigenvalues along the last axis: from 1 (collapsed) to F (Euclidean)."""
    values = np.maximum(np.asarray(eigenvalues, dtype=np.float64), 0.0)
    return np.exp(entr(values / values.sum(axis=-1, keepdims=True)).sum(axis=-1))


def mu_for_effective_rank(c: Floats, rank: float) -> float:
    """The least μ at which the stationary Λ has an effective rank of at least `rank`."""
    gaps = _gaps(c)
    if 1 <= rank <= np.sum(gaps == 0):
        return 0.0
    if not 1 <= rank < len(c):
        raise InputError(
            f"No μ gives an effective rank of {rank:g} in {len(c)} dimensions. Ask for at least 1 "
            f"and less than {len(c)}, which is reached only as μ grows without bound."
        )
    relative = gaps / gaps[-1]

    # Given ε = c₁ − κ, the spectrum and μ are explicit (Biehl eq. 28), so one search is enough.
    def excess(log_margin: float) -> float:
        return float(effective_rank(1 / (relative + np.exp(log_margin)))) - rank

    low, high = -100.0, 40.0
    if excess(low) >= 0:
        return 0.0
    log_margin = brentq(excess, low, high) if excess(high) > 0 else high
    return float(gaps[-1] / np.sum(1 / (relative + np.exp(log_margin))))


def changing_range(c: Floats) -> tuple[float, float] | None:
    """The range of μ in which Λ visibly changes, from collapsed to Euclidean.

    The range covers every `c` (..., F), with its Mahalanobis point. None if all are isotropic.
    """
    ends = []
    for row in c.reshape(-1, c.shape[-1]):
        gaps = _gaps(row)
        if gaps.any():
            ends += [
                _COLLAPSE_TOLERANCE / np.sum(1 / gaps[gaps > 0]),
                gaps[-1] / _EUCLIDEAN_TOLERANCE / len(row),
            ]
            if point := mahalanobis_point(row):
                ends += [point / 2, point * 2]
    return (float(min(ends)), float(max(ends))) if ends else None


def _gaps(c: Floats) -> Floats:
    """c − c₁, with differences that are mere rounding set to zero."""
    gaps = np.asarray(c, dtype=np.float64) - c[..., :1]
    return np.where(gaps > _ROUNDING * np.abs(c).max(axis=-1, keepdims=True), gaps, 0.0)


def _margin_over_mu(gaps_over_mu: Floats) -> Floats:
    """ε/μ (..., 1), in [1, F], where ε = c₁ − κ. Solving for κ loses a small μ to rounding."""
    # The reciprocal of the trace is concave in ε, so Newton's method on it rises to the root.
    ratio = np.ones_like(gaps_over_mu[..., :1])
    for _ in range(_MOST_NEWTON_STEPS):
        spectrum = 1 / (gaps_over_mu + ratio)
        trace = spectrum.sum(axis=-1, keepdims=True)
        step = trace * (trace - 1) / (spectrum**2).sum(axis=-1, keepdims=True)
        ratio += step
        if (step <= _ROUNDING * ratio).all():
            break
    return ratio
