"""The compiled steps of matrix LVQ1 (Biehl §2). Import this module lazily: it loads Numba.

The loops change `prototypes` (K, r) and `metrics` (M, r, r) in place, with one step for each
entry of `order`, at that step's entry of `prototype_rates` and `matrix_rates`.

Two safeguards depart from Biehl. Neither acts on a settled model with small steps.
- A step with η‖x‖² above `LONGEST_STEP` is shortened to that, as an outlier would flip the metric.
- A prototype further than `max_drift` from its start is not repelled. Where most samples are
  misclassified, LVQ1 would drive all prototypes to infinity.
"""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.compiling import kernel

LONGEST_STEP = 0.5

# Rounding can make a collapsed eigenvalue negative, and training would amplify that.
EIGENVALUE_FLOOR = 1e-14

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
    prototype_rates: Floats,
    matrix_rates: Floats,
    mu: float,
    initial_prototypes: Floats,
    max_drift: float,
) -> None:
    """Λ ← (I − ηψxxᵀ) Λ (I − ηψxxᵀ) + 2ημI, where `metrics` holds Λ.

    This is Biehl eq. 21 multiplied out, less the terms in η²μ, and so needs no inverse.
    """
    K, r = prototypes.shape
    local = len(metrics) > 1
    x, v, a = np.empty((K, r)), np.empty((K, r)), np.empty(r)
    for step, sample in enumerate(order):
        winner, nearest = 0, np.inf
        for k in range(K):
            for i in range(r):
                x[k, i] = X[sample, i] - prototypes[k, i]
            distance = _multiply(metrics, k if local else 0, x, v, k)
            if distance < nearest:
                winner, nearest = k, distance
        m = winner if local else 0
        psi = 1.0 if labels[winner] == codes[sample] else -1.0
        eta = matrix_rates[step]
        length = _squared_length(x, winner)
        signed = psi * LONGEST_STEP / max(eta * length, LONGEST_STEP)
        _move(prototypes, winner, v, signed * prototype_rates[step], initial_prototypes, max_drift)

        # With v = Λx the new matrix is Λ + xaᵀ + axᵀ + 2ημI.
        along_v = -eta * signed
        along_x = 0.5 * along_v * along_v * nearest
        ridge = 2 * eta * mu + EIGENVALUE_FLOOR
        trace = r * ridge + 2 * (along_v * nearest + along_x * length)
        for i in range(r):
            a[i] = along_v * v[winner, i] + along_x * x[winner, i]
            trace += metrics[m, i, i]  # measured each step, or it drifts
        shrink = 1 / trace
        for i in range(r):
            x_i, a_i = x[winner, i], a[i]
            for j in range(r):
                metrics[m, i, j] = (metrics[m, i, j] + (x_i * a[j] + a_i * x[winner, j])) * shrink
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
    prototype_rates: Floats,
    matrix_rates: Floats,
    mu: float,
    initial_prototypes: Floats,
    max_drift: float,
    symmetric: bool,
) -> None:
    """Ω ← Ω − ηψxxᵀΩ + ημΩ⁻ᵀ (Biehl eq. 21) or its symmetric part (eq. 13); `metrics` holds Ωᵀ.

    Eqs. 11 and 13 print the last term with −μ. Only +ημ, as in eq. 21, leads to eq. 27.
    """
    K, r = prototypes.shape
    local = len(metrics) > 1
    x, z, v = np.empty((K, r)), np.empty((K, r)), np.empty((K, r))
    new, work = np.empty((r, r)), np.empty((r, r))
    swaps = np.empty(r, dtype=np.intp)
    for step, sample in enumerate(order):
        winner, nearest = 0, np.inf
        for k in range(K):
            for i in range(r):
                x[k, i] = X[sample, i] - prototypes[k, i]
            _multiply(metrics, k if local else 0, x, z, k)
            distance = _squared_length(z, k)
            if distance < nearest:
                winner, nearest = k, distance
        m = winner if local else 0
        psi = 1.0 if labels[winner] == codes[sample] else -1.0
        eta = matrix_rates[step]
        signed = psi * LONGEST_STEP / max(eta * _squared_length(x, winner), LONGEST_STEP)

        for j in range(r):
            v[winner, j] = 0.0
        for i in range(r):
            for j in range(r):
                v[winner, j] += z[winner, i] * metrics[m, i, j]
                new[i, j] = metrics[m, i, j] - eta * signed * z[winner, i] * x[winner, j]
        _move(prototypes, winner, v, signed * prototype_rates[step], initial_prototypes, max_drift)
        if mu > 0:
            _invert(metrics, m, work, swaps)
            for i in range(r):
                for j in range(r):
                    new[i, j] += eta * mu * work[j, i]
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


@kernel(error_model="numpy")
def lambda_steps_simd(
    X: Floats,
    codes: Ints,
    order: Ints,
    prototypes: Floats,
    labels: Ints,
    metrics: Floats,
    decay: Floats,
    prototype_rate: float,
    matrix_rates: Floats,
    mu: Floats,
    initial_prototypes: Floats,
    max_drift: float,
) -> None:
    """`lambda_steps` for L values of μ at once, one in each SIMD lane.

    `prototypes` are (K, r, L) and `metrics` (M, r, r, L); `matrix_rates` and `mu` are (L,).
    One small model leaves a processor waiting on each result. Here the models are the last axis of
    every array, and each innermost loop runs over them without a branch, so it becomes vector code.
    """
    K, r, L = prototypes.shape
    local = len(metrics) > 1
    offset, product, x, v = np.empty((r, L)), np.empty((r, L)), np.empty((r, L)), np.empty((r, L))
    a, distance, nearest, winner = np.empty((r, L)), np.empty(L), np.empty(L), np.empty(L)
    length, drift, rate, shrink = np.empty(L), np.empty(L), np.empty(L), np.empty(L)
    signed, along_v, along_x, ridge = np.empty(L), np.empty(L), np.empty(L), np.empty(L)
    growth, wins = np.empty(L), np.empty(L)
    for step in range(len(order)):
        sample, now = order[step], decay[step]
        for t in range(L):
            nearest[t], length[t] = np.inf, 0.0
        for k in range(K):
            m = k if local else 0
            for i in range(r):
                value = X[sample, i]
                for t in range(L):
                    offset[i, t] = value - prototypes[k, i, t]
                    product[i, t] = distance[t] = 0.0
            for i in range(r):
                for j in range(r):
                    for t in range(L):
                        product[i, t] += metrics[m, i, j, t] * offset[j, t]
                for t in range(L):
                    distance[t] += product[i, t] * offset[i, t]
            closer = 0
            for t in range(L):
                closer += distance[t] < nearest[t]
            if closer == 0:
                continue
            for i in range(r):
                for t in range(L):
                    x[i, t] = _select(distance[t] < nearest[t], offset[i, t], x[i, t])
                    v[i, t] = _select(distance[t] < nearest[t], product[i, t], v[i, t])
            psi = 1.0 if labels[k] == codes[sample] else -1.0
            for t in range(L):
                better = distance[t] < nearest[t]
                winner[t] = _select(better, float(k), winner[t])
                signed[t] = _select(better, psi, signed[t])
                nearest[t] = _select(better, distance[t], nearest[t])

        for i in range(r):
            for t in range(L):
                length[t] += x[i, t] * x[i, t]
        for t in range(L):
            eta = matrix_rates[t] * now
            reach = eta * length[t]
            signed[t] *= LONGEST_STEP / _select(reach > LONGEST_STEP, reach, LONGEST_STEP)
            along_v[t] = -eta * signed[t]
            ridge[t] = 2 * eta * mu[t] + EIGENVALUE_FLOOR
        for t in range(L):
            along_x[t] = 0.5 * along_v[t] * along_v[t] * nearest[t]
            growth[t] = r * ridge[t] + 2 * (along_v[t] * nearest[t] + along_x[t] * length[t])

        for k in range(K):
            winners = 0
            for t in range(L):
                winners += winner[t] == float(k)
                wins[t] = _select(winner[t] == float(k), 1.0, 0.0)
                drift[t] = 0.0
            if winners:
                if labels[k] != codes[sample]:
                    for i in range(r):
                        initial = initial_prototypes[k, i]
                        for t in range(L):
                            moved = prototypes[k, i, t] - initial
                            drift[t] += moved * moved
                for t in range(L):
                    free = _select(drift[t] > max_drift * max_drift, 0.0, wins[t])
                    rate[t] = free * signed[t] * (prototype_rate * now)
                for i in range(r):
                    for t in range(L):
                        prototypes[k, i, t] += rate[t] * v[i, t]
            if not (winners > 0 if local else k == 0):
                continue

            # With v = Λx the new matrix is Λ + xaᵀ + axᵀ + 2ημI, in the lanes where it `wins`.
            m = k if local else 0
            for t in range(L):
                wins[t] = _select(local, wins[t], 1.0)
                shrink[t] = growth[t]
            for i in range(r):
                for t in range(L):
                    a[i, t] = wins[t] * (along_v[t] * v[i, t] + along_x[t] * x[i, t])
                    shrink[t] += metrics[m, i, i, t]
            for t in range(L):
                shrink[t] = _select(wins[t] > 0, 1 / shrink[t], 1.0)
            for i in range(r):
                for j in range(r):
                    for t in range(L):
                        change = x[i, t] * a[j, t] + a[i, t] * x[j, t]
                        metrics[m, i, j, t] = (metrics[m, i, j, t] + change) * shrink[t]
                for t in range(L):
                    metrics[m, i, i, t] += wins[t] * ridge[t] * shrink[t]


@kernel(forceinline=True)
def _select(condition: bool, yes: float, no: float) -> float:
    """A choice between values that are both at hand, which compiles without a branch."""
    return yes if condition else no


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
    prototypes: Floats, k: int, v: Floats, rate: float, initial_prototypes: Floats, max_drift: float
) -> None:
    """w ← w + η_w ψ Λx, with v[k] = Λx and `rate` = η_w ψ."""
    if rate < 0:
        drift = 0.0
        for i in range(v.shape[1]):
            drift += (prototypes[k, i] - initial_prototypes[k, i]) ** 2
        if drift > max_drift * max_drift:
            rate = 0.0
    for i in range(v.shape[1]):
        prototypes[k, i] += rate * v[k, i]
