"""The "lambda" rule for L values of μ at once. Import this module lazily: it loads Numba.

One small model leaves a processor waiting on each result. Here the models are the last axis of
every array, and each innermost loop runs over them without a branch, so it becomes vector code.
The steps are those of `online_kernels.lambda_steps`.
"""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.compiling import kernel
from omegalens.lvq.lvq1.kernels import EIGENVALUE_FLOOR, LONGEST_STEP


@kernel(error_model="numpy")
def lambda_lanes(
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
    homes: Floats,
    leash: float,
) -> None:
    """Change `prototypes` (K, r, L) and `metrics` (M, r, r, L); `matrix_rates`, `mu` are (L,)."""
    K, r, L = prototypes.shape
    local = len(metrics) > 1
    offset, pull, x, v = np.empty((r, L)), np.empty((r, L)), np.empty((r, L)), np.empty((r, L))
    a, distance, nearest, winner = np.empty((r, L)), np.empty(L), np.empty(L), np.empty(L)
    length, strayed, rate, shrink = np.empty(L), np.empty(L), np.empty(L), np.empty(L)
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
                    pull[i, t] = distance[t] = 0.0
            for i in range(r):
                for j in range(r):
                    for t in range(L):
                        pull[i, t] += metrics[m, i, j, t] * offset[j, t]
                for t in range(L):
                    distance[t] += pull[i, t] * offset[i, t]
            closer = 0
            for t in range(L):
                closer += distance[t] < nearest[t]
            if closer == 0:
                continue
            for i in range(r):
                for t in range(L):
                    x[i, t] = _either(distance[t] < nearest[t], offset[i, t], x[i, t])
                    v[i, t] = _either(distance[t] < nearest[t], pull[i, t], v[i, t])
            psi = 1.0 if labels[k] == codes[sample] else -1.0
            for t in range(L):
                better = distance[t] < nearest[t]
                winner[t] = _either(better, float(k), winner[t])
                signed[t] = _either(better, psi, signed[t])
                nearest[t] = _either(better, distance[t], nearest[t])

        for i in range(r):
            for t in range(L):
                length[t] += x[i, t] * x[i, t]
        for t in range(L):
            eta = matrix_rates[t] * now
            reach = eta * length[t]
            signed[t] *= LONGEST_STEP / _either(reach > LONGEST_STEP, reach, LONGEST_STEP)
            along_v[t] = -eta * signed[t]
            ridge[t] = 2 * eta * mu[t] + EIGENVALUE_FLOOR
        for t in range(L):
            along_x[t] = 0.5 * along_v[t] * along_v[t] * nearest[t]
            growth[t] = r * ridge[t] + 2 * (along_v[t] * nearest[t] + along_x[t] * length[t])

        for k in range(K):
            winners = 0
            for t in range(L):
                winners += winner[t] == float(k)
                wins[t] = _either(winner[t] == float(k), 1.0, 0.0)
                strayed[t] = 0.0
            if winners:
                if labels[k] != codes[sample]:
                    for i in range(r):
                        home = homes[k, i]
                        for t in range(L):
                            away = prototypes[k, i, t] - home
                            strayed[t] += away * away
                for t in range(L):
                    free = _either(strayed[t] > leash * leash, 0.0, wins[t])
                    rate[t] = free * signed[t] * (prototype_rate * now)
                for i in range(r):
                    for t in range(L):
                        prototypes[k, i, t] += rate[t] * v[i, t]
            if not (winners > 0 if local else k == 0):
                continue

            # With v = Λx the new matrix is Λ + xaᵀ + axᵀ + 2ημI, in the lanes where it `wins`.
            m = k if local else 0
            for t in range(L):
                wins[t] = _either(local, wins[t], 1.0)
                shrink[t] = growth[t]
            for i in range(r):
                for t in range(L):
                    a[i, t] = wins[t] * (along_v[t] * v[i, t] + along_x[t] * x[i, t])
                    shrink[t] += metrics[m, i, i, t]
            for t in range(L):
                shrink[t] = _either(wins[t] > 0, 1 / shrink[t], 1.0)
            for i in range(r):
                for j in range(r):
                    for t in range(L):
                        change = x[i, t] * a[j, t] + a[i, t] * x[j, t]
                        metrics[m, i, j, t] = (metrics[m, i, j, t] + change) * shrink[t]
                for t in range(L):
                    metrics[m, i, i, t] += wins[t] * ridge[t] * shrink[t]


@kernel(forceinline=True)
def _either(condition: bool, yes: float, no: float) -> float:
    """A choice between values that are both at hand, which compiles without a branch."""
    return yes if condition else no
