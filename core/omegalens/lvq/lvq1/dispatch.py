"""Choose the kernel for a batch of models, and hold their state. Import lazily: it loads Numba."""

from functools import partial

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.kernels import lambda_steps, lambda_steps_simd, omega_steps

_SIMD_MOST_DIMENSIONS = 10  # beyond this, one model fills the registers by itself
_SIMD_FEWEST_MODELS = 16


class Trainer:
    """T models in training, with `mu` and `eta` (T,), from the Euclidean model `start`.

    With `simd` they take the "lambda" rule all at once, one in each lane; else one after another.
    """

    def __init__(
        self, start: ModelBatch, update: str, mu: Floats, eta: Floats, *, simd: bool
    ) -> None:
        self._initial_prototypes, self._labels = start.prototypes[0], start.labels
        self._update, self._mu, self._eta, self._simd = update, mu, eta, simd
        metrics, r = start.matrices[0], start.matrices.shape[-1]
        if update != "lambda":  # these rules hold Ωᵀ
            metrics = np.broadcast_to(np.eye(r) / r**0.5, metrics.shape)
        axis = -1 if simd else 0  # that of the models
        self._prototypes, self._metrics = (
            np.expand_dims(each, axis).repeat(len(mu), axis)
            for each in (self._initial_prototypes, metrics)
        )

    def train(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, max_drift: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        drift_limit = (self._initial_prototypes, max_drift)
        if self._simd:
            state = (Z, codes, order, self._prototypes, self._labels, self._metrics)
            lambda_steps_simd(*state, decay, eta_w, self._eta, self._mu, *drift_limit)
            return
        on_omega = partial(omega_steps, symmetric=self._update == "symmetric")
        steps, rates = lambda_steps if self._update == "lambda" else on_omega, eta_w * decay
        for t, mu in enumerate(self._mu):
            state = (Z, codes, order, self._prototypes[t], self._labels, self._metrics[t])
            steps(*state, rates, self._eta[t] * decay, mu, *drift_limit)

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        prototypes, metrics = self._prototypes, self._metrics
        if self._simd:
            prototypes, metrics = prototypes.transpose(2, 0, 1), metrics.transpose(3, 0, 1, 2)
        matrices = metrics.copy() if self._update == "lambda" else metrics.mT @ metrics
        return prototypes.copy(), matrices


def use_simd(update: str, r: int, n_models: int) -> bool:
    """Whether so many models in r dimensions train faster in SIMD lanes."""
    # In two dimensions even a lone model takes a lane, so that one compiled loop serves for all.
    return update == "lambda" and (
        r <= 2 or (r <= _SIMD_MOST_DIMENSIONS and n_models >= _SIMD_FEWEST_MODELS)
    )
