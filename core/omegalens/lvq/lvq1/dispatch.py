"""Choose the kernel for a batch of models, and hold their state. Import lazily: it loads Numba."""

from functools import partial
from math import prod

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.kernels import lambda_steps, omega_steps
from omegalens.lvq.lvq1.lane_kernels import lambda_steps_simd, omega_steps_simd
from omegalens.lvq.lvq1.lanes import LANES

_SIMD_FEWEST_MODELS = 6
_CACHE_LINE = 64  # bytes


class Trainer:
    """T models in training, with `mu` and `eta` (T,), from the Euclidean model `start`.

    With `simd` they learn side by side, one in each lane; else one after another.
    """

    def __init__(
        self, start: ModelBatch, update: str, mu: Floats, eta: Floats, *, simd: bool
    ) -> None:
        self._initial_prototypes, self._labels = start.prototypes[0], start.labels
        self._update, self._count, self._simd = update, len(mu), simd
        metrics, r = start.matrices[0], start.matrices.shape[-1]
        if update != "lambda":  # these rules hold Ωᵀ
            metrics = np.broadcast_to(np.eye(r) / r**0.5, metrics.shape)
        prototypes, metrics = start.prototypes.repeat(len(mu), 0), metrics[None].repeat(len(mu), 0)
        laid_out = _in_lanes if simd else np.ascontiguousarray
        self._mu, self._eta = laid_out(mu), laid_out(eta)
        self._prototypes, self._metrics = laid_out(prototypes), laid_out(metrics)

    def train(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, max_drift: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        drift_limit = (self._initial_prototypes, max_drift)
        r, symmetric = Z.shape[1], self._update == "symmetric"
        if self._simd:
            state = (Z, codes, order, self._prototypes, self._labels, self._metrics)
            given = (*state, decay, eta_w, self._eta, self._mu, *drift_limit, _zeros(4, r, LANES))
            if self._update == "lambda":
                lambda_steps_simd(*given)
            else:
                omega_steps_simd(*given, _zeros(3, r, r, LANES), symmetric)
            return
        on_omega = partial(omega_steps, symmetric=symmetric)
        steps, rates = lambda_steps if self._update == "lambda" else on_omega, eta_w * decay
        for t, mu in enumerate(self._mu):
            state = (Z, codes, order, self._prototypes[t], self._labels, self._metrics[t])
            steps(*state, rates, self._eta[t] * decay, mu, *drift_limit)

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        prototypes, metrics = self._prototypes, self._metrics
        if self._simd:
            blocks, lanes = np.divmod(np.arange(self._count), LANES)
            prototypes, metrics = prototypes[blocks, ..., lanes], metrics[blocks, ..., lanes]
        matrices = metrics.copy() if self._update == "lambda" else metrics.mT @ metrics
        return prototypes.copy(), matrices


def use_simd(update: str, r: int, n_models: int) -> bool:
    """Whether so many models in r dimensions train faster in SIMD lanes."""
    # In two dimensions even a lone model takes a lane, so that one compiled loop serves for all.
    return n_models >= _SIMD_FEWEST_MODELS or (update == "lambda" and r <= 2)


def _in_lanes(values: Floats) -> Floats:
    """(T, ...) as blocks (B, ..., LANES). Copies of the last model fill the spare lanes."""
    blocks = -(-len(values) // LANES)
    models = np.minimum(np.arange(blocks * LANES), len(values) - 1).reshape(blocks, LANES)
    laid_out = _zeros(blocks, *values.shape[1:], LANES)
    laid_out[:] = np.moveaxis(values[models], 1, -1)
    return laid_out


def _zeros(*shape: int) -> Floats:
    """Zeros that begin on a cache line: a vector that lies across two takes twice as long."""
    room = np.zeros(prod(shape) + _CACHE_LINE // 8)
    first = -room.ctypes.data % _CACHE_LINE // 8
    return room[first : first + prod(shape)].reshape(shape)
