"""The compiled sum over pairs of samples. Import it only when it is needed: it loads Numba."""

import numpy as np

from omegalens.arrays import Floats
from omegalens.compiling import kernel
from omegalens.progress import checkpoint

_TERMS_PER_CALL = 2**27  # during which the kernel cannot be cancelled


def pair_gradients(Z: Floats, tolerances: Floats, p: float) -> Floats:
    """D_i = Σ_j ‖z_i − z_j‖^(2p−2) (z_i − z_j) for each of m projections (Strickert eq. 7, 8).

    Z and the result are (m, u, n). Pairs no farther apart than their projection's entry in
    `tolerances` (m,) add nothing. The differences themselves are summed, since expanding them
    cancels badly on close pairs.
    """
    D, samples, size = np.zeros_like(Z), Z.shape[2], max(1, _TERMS_PER_CALL // Z.size)
    for first in range(1, samples, size):
        checkpoint()
        add_pairs(D, Z, tolerances, p, first, min(first + size, samples))
    return D


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def add_pairs(D: Floats, Z: Floats, tolerances: Floats, p: float, first: int, stop: int) -> None:
    """Add the pairs (i, j) with j < i, for i from `first` to `stop`.

    Each inner loop runs from zero over adjacent samples, which lets the compiler vectorise it.
    """
    projections, outputs, samples = Z.shape
    weights = np.empty(samples)
    for m in range(projections):
        squared_tolerance = tolerances[m] ** 2
        for i in range(first, stop):
            weights[:i] = 0.0
            for k in range(outputs):
                z_i = Z[m, k, i]
                for j in range(i):
                    weights[j] += (z_i - Z[m, k, j]) ** 2

            if p == 0.5:  # the default, for which a square root is many times faster than a power
                for j in range(i):
                    weights[j] = (
                        1.0 / np.sqrt(weights[j]) if weights[j] > squared_tolerance else 0.0
                    )
            else:
                for j in range(i):
                    weights[j] = weights[j] ** (p - 1.0) if weights[j] > squared_tolerance else 0.0

            for k in range(outputs):
                z_i = Z[m, k, i]
                total = 0.0
                for j in range(i):
                    term = weights[j] * (z_i - Z[m, k, j])
                    total += term
                    D[m, k, j] -= term
                D[m, k, i] = total
