"""The steps of `kernels` for many values of μ at once, one model in each SIMD lane.

The models come in B blocks of L lanes: `prototypes` are (B, K, r, L), `metrics` (B, M, r, r, L),
and `matrix_rates` and `mu` (B, L). No lane's result depends on another's. Where the lanes differ,
as in their winner, both ways are computed and each lane keeps its own.
"""

from typing import Any

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.compiling import kernel
from omegalens.lvq.lvq1.kernels import EIGENVALUE_FLOOR, LONGEST_STEP
from omegalens.lvq.lvq1.lanes import anywhere, filled, load, multiply_add, sqrt, store, where

Lanes = Any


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
    vectors: Floats,
) -> None:
    """As `lambda_steps`. `vectors` (4, r, L) is room to work in."""
    _, K, r, _ = prototypes.shape
    M = metrics.shape[1]
    offset, x, v, a = vectors[0], vectors[1], vectors[2], vectors[3]
    for b in range(len(prototypes)):
        w, matrices = prototypes[b], metrics[b]
        for step in range(len(order)):
            sample = order[step]
            nearest, winner, psi = filled(np.inf), filled(0.0), filled(0.0)
            for k in range(K):
                for i in range(r):
                    store(offset, (i,), X[sample, i] - load(w, (k, i)))
                distance = filled(0.0)
                for i in range(r):
                    product = _row_times(matrices, min(k, M - 1), i, offset)
                    store(a, (i,), product)
                    distance = multiply_add(product, load(offset, (i,)), distance)
                closer = distance < nearest
                nearest, winner = where(closer, distance, nearest), where(closer, k, winner)
                psi = where(closer, 1.0 if labels[k] == codes[sample] else -1.0, psi)
                _take(closer, offset, x)
                _take(closer, a, v)

            eta, length = load(matrix_rates, (b,)) * decay[step], _squared_length(x)
            signed = _shortened(psi, eta * length)
            rate = signed * (prototype_rate * decay[step])
            _move(w, winner, v, rate, initial_prototypes, max_drift)

            # With v = Λx the new matrix is Λ + xaᵀ + axᵀ + 2ημI.
            along_v = -1.0 * eta * signed
            along_x = 0.5 * along_v * along_v * nearest
            ridge = 2 * eta * load(mu, (b,)) + EIGENVALUE_FLOOR
            growth = r * ridge + 2 * (along_v * nearest + along_x * length)
            for m in range(M):
                wins = (winner if M > 1 else filled(0.0)) == m
                if not anywhere(wins):
                    continue
                trace = growth
                for i in range(r):
                    change = along_v * load(v, (i,)) + along_x * load(x, (i,))
                    store(a, (i,), where(wins, change, 0.0))
                    trace = trace + load(matrices, (m, i, i))
                shrink, added = where(wins, 1 / trace, 1.0), where(wins, ridge, 0.0)
                for i in range(r):
                    x_i, a_i = load(x, (i,)), load(a, (i,))
                    for j in range(r):  # without multiply_add, which would break the symmetry
                        change = x_i * load(a, (j,)) + a_i * load(x, (j,))
                        store(matrices, (m, i, j), (load(matrices, (m, i, j)) + change) * shrink)
                    store(matrices, (m, i, i), load(matrices, (m, i, i)) + added * shrink)


@kernel(error_model="numpy")
def omega_steps_simd(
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
    vectors: Floats,
    squares: Floats,
    symmetric: bool,
) -> None:
    """As `omega_steps`. `vectors` (4, r, L) and `squares` (3, r, r, L) are room to work in."""
    _, K, r, _ = prototypes.shape
    M = metrics.shape[1]
    offset, x, z, v = vectors[0], vectors[1], vectors[2], vectors[3]
    new, old, inverse = squares[0], squares[1], squares[2]
    for b in range(len(prototypes)):
        w, matrices, penalty = prototypes[b], metrics[b], load(mu, (b,))
        for step in range(len(order)):
            sample = order[step]
            nearest, winner, psi = filled(np.inf), filled(0.0), filled(0.0)
            for k in range(K):
                for i in range(r):
                    store(offset, (i,), X[sample, i] - load(w, (k, i)))
                for i in range(r):
                    store(v, (i,), _row_times(matrices, min(k, M - 1), i, offset))
                distance = _squared_length(v)
                closer = distance < nearest
                nearest, winner = where(closer, distance, nearest), where(closer, k, winner)
                psi = where(closer, 1.0 if labels[k] == codes[sample] else -1.0, psi)
                _take(closer, offset, x)
                _take(closer, v, z)

            eta, metric = load(matrix_rates, (b,)) * decay[step], winner if M > 1 else filled(0.0)
            signed = _shortened(psi, eta * _squared_length(x))
            for j in range(r):
                total = filled(0.0)
                for i in range(r):
                    entry = load(matrices, (0, i, j))
                    for m in range(1, M):
                        entry = where(metric == m, load(matrices, (m, i, j)), entry)
                    total = multiply_add(load(z, (i,)), entry, total)
                    store(new, (i, j), entry - eta * signed * load(z, (i,)) * load(x, (j,)))
                    # Without μ no inverse is needed, and there may be none.
                    store(old, (i, j), where(penalty == 0, 1.0 if i == j else 0.0, entry))
                store(v, (j,), total)
            rate = signed * (prototype_rate * decay[step])
            _move(w, winner, v, rate, initial_prototypes, max_drift)

            _invert(old, inverse)
            for i in range(r):
                for j in range(r):
                    store(new, (i, j), load(new, (i, j)) + eta * penalty * load(inverse, (j, i)))
            trace = filled(0.0)
            for i in range(r):
                for j in range(r):
                    entry = load(new, (i, j))
                    if symmetric:
                        entry = 0.5 * (entry + load(new, (j, i)))
                    store(old, (i, j), entry)
                    trace = multiply_add(entry, entry, trace)
            shrink = 1 / sqrt(trace)
            for m in range(M):
                for i in range(r):
                    for j in range(r):
                        kept, entry = load(matrices, (m, i, j)), load(old, (i, j)) * shrink
                        store(matrices, (m, i, j), where(metric == m, entry, kept))


@kernel(error_model="numpy", forceinline=True)
def _invert(matrix: Floats, inverse: Floats) -> None:
    """Gauss–Jordan elimination with row pivoting, which uses up `matrix`."""
    r = len(matrix)
    for i in range(r):
        for j in range(r):
            store(inverse, (i, j), 1.0 if i == j else 0.0)
    for k in range(r):
        for i in range(k + 1, r):
            pivot, other = load(matrix, (k, k)), load(matrix, (i, k))
            larger = pivot * pivot < other * other
            if anywhere(larger):
                _swap_rows(larger, matrix, i, k)
                _swap_rows(larger, inverse, i, k)
        scale = 1 / load(matrix, (k, k))
        for j in range(r):
            store(matrix, (k, j), load(matrix, (k, j)) * scale)
            store(inverse, (k, j), load(inverse, (k, j)) * scale)
        for i in range(r):
            if i != k:
                factor = -1.0 * load(matrix, (i, k))
                _add_row(matrix, i, factor, k, k + 1)
                _add_row(inverse, i, factor, k, 0)


@kernel(forceinline=True)
def _add_row(matrix: Floats, i: int, factor: Lanes, k: int, first: int) -> None:
    for j in range(first, len(matrix)):
        store(matrix, (i, j), multiply_add(factor, load(matrix, (k, j)), load(matrix, (i, j))))


@kernel(forceinline=True)
def _swap_rows(condition: Lanes, matrix: Floats, i: int, k: int) -> None:
    for j in range(len(matrix)):
        first, second = load(matrix, (i, j)), load(matrix, (k, j))
        store(matrix, (i, j), where(condition, second, first))
        store(matrix, (k, j), where(condition, first, second))


@kernel(forceinline=True)
def _row_times(matrices: Floats, m: int, i: int, vector: Floats) -> Lanes:
    total = filled(0.0)
    for j in range(len(vector)):
        total = multiply_add(load(matrices, (m, i, j)), load(vector, (j,)), total)
    return total


@kernel(forceinline=True)
def _squared_length(vector: Floats) -> Lanes:
    total = filled(0.0)
    for i in range(len(vector)):
        total = multiply_add(load(vector, (i,)), load(vector, (i,)), total)
    return total


@kernel(forceinline=True)
def _take(condition: Lanes, source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        store(target, (i,), where(condition, load(source, (i,)), load(target, (i,))))


@kernel(forceinline=True)
def _shortened(psi: Lanes, reach: Lanes) -> Lanes:
    """ψ, or less where a step of η‖x‖² = `reach` would be too long."""
    return psi * LONGEST_STEP / where(reach < LONGEST_STEP, LONGEST_STEP, reach)


@kernel(forceinline=True)
def _move(
    w: Floats, winner: Lanes, v: Floats, rate: Lanes, initial: Floats, max_drift: float
) -> None:
    """w ← w + η_w ψ Λx for each lane's winner, with v = Λx and `rate` = η_w ψ."""
    for k in range(len(w)):
        if not anywhere(winner == k):
            continue
        own = where(winner == k, rate, 0.0)
        if anywhere(own < 0):
            drift = filled(0.0)
            for i in range(len(v)):
                moved = load(w, (k, i)) - initial[k, i]
                drift = multiply_add(moved, moved, drift)
            own = where(own < 0, where(max_drift * max_drift < drift, 0.0, own), own)
        for i in range(len(v)):
            store(w, (k, i), multiply_add(own, load(v, (i,)), load(w, (k, i))))
