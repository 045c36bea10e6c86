"""The compiled steps of matrix LVQ1 (Biehl §2). Import this module lazily: it loads Numba.

The loops train T models, one for each of `mus`, whose `prototypes` (T·K, r) and `metrics`
(T·M, r, r) lie one after another and are changed in place. There is one step for each entry of
`order`, at that step's `decay` of `prototype_rate` and of the model's entry of `matrix_rates`.
The models take each step in turn, so that the processor can overlap their work.
`dimensions` may be any tuple of length r: the compiler then knows r, and unrolls the loops.

Two safeguards depart from Biehl. Neither acts on a converged model with small steps.
- A step with η‖x‖² above `_LONGEST_STEP` is shortened to that, as an outlier would flip the metric.
- A prototype further than `max_drift` from its start is not repelled. Where most samples are
  misclassified, LVQ1 would drive all prototypes to infinity.
"""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.compiling import kernel

_LONGEST_STEP = 0.5

# Rounding can make a collapsed eigenvalue negative, and training would amplify that.
_EIGENVALUE_FLOOR = 1e-14

# Sums may be reordered, which vectorises them. The matrix updates may not: they must keep the
# matrices exactly symmetric, because normalising amplifies any asymmetry without bound.
_REORDER = {"reassoc", "contract"}


@kernel(error_model="numpy")
def lambda_steps(
    X: Floats,
    codes: Ints,
    order: Ints,
    prototypes: Floats,
    labels: Ints,
    metrics: Floats,
    decay: Floats,
    prototype_rate: float,
    matrix_rates: Floats,
    mus: Floats,
    initial_prototypes: Floats,
    max_drift: float,
    dimensions: tuple[int, ...] | None,
) -> None:
    """Λ ← (I − ηψxxᵀ) Λ (I − ηψxxᵀ) + 2ημI, where `metrics` holds Λ.

    This is Biehl eq. 21 multiplied out, without the terms in η²μ, and so needs no inverse.
    """
    K, M = len(labels), len(metrics) // len(mus)
    r = X.shape[1] if dimensions is None else len(dimensions)
    x, v, a = np.empty((K, r)), np.empty((K, r)), np.empty(r)
    for step, sample in enumerate(order):
        for t in range(len(mus)):
            winner, nearest = 0, np.inf
            for k in range(K):
                for i in range(r):
                    x[k, i] = X[sample, i] - prototypes[t * K + k, i]
                distance = _multiply(metrics, t * M + (k if M > 1 else 0), x, v, k)
                if distance < nearest:
                    winner, nearest = k, distance
            m = t * M + (winner if M > 1 else 0)
            psi = 1.0 if labels[winner] == codes[sample] else -1.0
            eta = matrix_rates[t] * decay[step]
            length = _squared_length(x, winner)
            signed = psi * _LONGEST_STEP / max(eta * length, _LONGEST_STEP)
            rate = signed * (prototype_rate * decay[step])
            _move(prototypes, t * K, winner, v, rate, initial_prototypes, max_drift)

            # With v = Λx the new matrix is Λ + xaᵀ + axᵀ + 2ημI.
            along_v = -eta * signed
            along_x = 0.5 * along_v * along_v * nearest
            ridge = 2 * eta * mus[t] + _EIGENVALUE_FLOOR
            trace = r * ridge + 2 * (along_v * nearest + along_x * length)
            for i in range(r):
                a[i] = along_v * v[winner, i] + along_x * x[winner, i]
                trace += metrics[m, i, i]  # summed anew, so that rounding errors cannot build up
            shrink = 1 / trace
            for i in range(r):
                x_i, a_i = x[winner, i], a[i]
                for j in range(r):
                    metrics[m, i, j] = (
                        metrics[m, i, j] + (x_i * a[j] + a_i * x[winner, j])
                    ) * shrink
            for i in range(r):
                metrics[m, i, i] += ridge * shrink


@kernel(error_model="numpy")
def omega_steps(
    X: Floats,
    codes: Ints,
    order: Ints,
    prototypes: Floats,
    labels: Ints,
    metrics: Floats,
    decay: Floats,
    prototype_rate: float,
    matrix_rates: Floats,
    mus: Floats,
    initial_prototypes: Floats,
    max_drift: float,
    dimensions: tuple[int, ...] | None,
    symmetric: bool,
) -> None:
    """Ω ← Ω − ηψxxᵀΩ + ημΩ⁻ᵀ (Biehl eq. 21) or its symmetric part (eq. 13); `metrics` holds Ωᵀ.

    Eqs. 11 and 13 print the last term with −μ. Only +ημ, as in eq. 21, leads to eq. 27.
    """
    K, M = len(labels), len(metrics) // len(mus)
    r = X.shape[1] if dimensions is None else len(dimensions)
    x, z, v = np.empty((K, r)), np.empty((K, r)), np.empty((K, r))
    new, work = np.empty((r, r)), np.empty((r, r))
    swaps = np.empty(r, dtype=np.intp)
    for step, sample in enumerate(order):
        for t in range(len(mus)):
            winner, nearest = 0, np.inf
            for k in range(K):
                for i in range(r):
                    x[k, i] = X[sample, i] - prototypes[t * K + k, i]
                _multiply(metrics, t * M + (k if M > 1 else 0), x, z, k)
                distance = _squared_length(z, k)
                if distance < nearest:
                    winner, nearest = k, distance
            m = t * M + (winner if M > 1 else 0)
            psi = 1.0 if labels[winner] == codes[sample] else -1.0
            eta = matrix_rates[t] * decay[step]
            signed = psi * _LONGEST_STEP / max(eta * _squared_length(x, winner), _LONGEST_STEP)

            for j in range(r):
                v[winner, j] = 0.0
            for i in range(r):
                for j in range(r):
                    v[winner, j] += z[winner, i] * metrics[m, i, j]
                    new[i, j] = metrics[m, i, j] - eta * signed * z[winner, i] * x[winner, j]
            rate = signed * (prototype_rate * decay[step])
            _move(prototypes, t * K, winner, v, rate, initial_prototypes, max_drift)
            if mus[t] > 0:
                _invert(metrics, m, work, swaps)
                for i in range(r):
                    for j in range(r):
                        new[i, j] += eta * mus[t] * work[j, i]
            if symmetric:
                for i in range(r):
                    for j in range(i):
                        new[i, j] = new[j, i] = 0.5 * (new[i, j] + new[j, i])
            trace = 0.0
            for i in range(r):
                trace += _squared_length(new, i)
            shrink = 1 / np.sqrt(trace)
            for i in range(r):
                for j in range(r):
                    metrics[m, i, j] = new[i, j] * shrink


@kernel(error_model="numpy", forceinline=True)
def _invert(metrics: Floats, m: int, inverse: Floats, swaps: Ints) -> None:
    """Set `inverse` to that of metrics[m], by Gauss–Jordan elimination with row pivoting.

    A call to LAPACK costs many times more on small matrices, and is slow to compile.
    """
    r = len(inverse)
    for i in range(r):
        for j in range(r):
            inverse[i, j] = metrics[m, i, j]
    for k in range(r):
        pivot = k
        for i in range(k + 1, r):
            if abs(inverse[i, k]) > abs(inverse[pivot, k]):
                pivot = i
        swaps[k] = pivot
        if pivot != k:
            for j in range(r):
                inverse[k, j], inverse[pivot, j] = inverse[pivot, j], inverse[k, j]
        scale, inverse[k, k] = 1 / inverse[k, k], 1.0
        for j in range(r):
            inverse[k, j] *= scale
        for i in range(r):
            if i != k:
                factor, inverse[i, k] = inverse[i, k], 0.0
                for j in range(r):
                    inverse[i, j] -= factor * inverse[k, j]
    for k in range(r - 1, -1, -1):
        if swaps[k] != k:
            for i in range(r):
                inverse[i, k], inverse[i, swaps[k]] = inverse[i, swaps[k]], inverse[i, k]


@kernel(fastmath=_REORDER, forceinline=True)
def _multiply(metrics: Floats, m: int, x: Floats, product: Floats, k: int) -> float:
    """Set product[k] = metrics[m] @ x[k], and return x[k] @ product[k]."""
    form = 0.0
    for i in range(x.shape[1]):
        total = 0.0
        for j in range(x.shape[1]):
            total += metrics[m, i, j] * x[k, j]
        product[k, i] = total
        form += total * x[k, i]
    return form


@kernel(fastmath=_REORDER, forceinline=True)
def _squared_length(rows: Floats, k: int) -> float:
    total = 0.0
    for i in range(rows.shape[1]):
        total += rows[k, i] * rows[k, i]
    return total


@kernel(forceinline=True)
def _move(
    prototypes: Floats,
    first: int,
    k: int,
    v: Floats,
    rate: float,
    initial: Floats,
    max_drift: float,
) -> None:
    """w ← w + η_w ψ Λx for row `first` + k, with v[k] = Λx and `rate` = η_w ψ."""
    drift = 0.0  # summed even when not needed: under a branch, a step takes twice as long
    for i in range(v.shape[1]):
        drift += (prototypes[first + k, i] - initial[k, i]) ** 2
    if rate < 0 and drift > max_drift * max_drift:
        rate = 0.0
    for i in range(v.shape[1]):
        prototypes[first + k, i] += rate * v[k, i]
