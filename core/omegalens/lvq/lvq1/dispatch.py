"""Choose the kernel for a batch of models, and hold their state. Import lazily: it loads Numba."""

from functools import partial

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.kernels import lambda_steps, lambda_steps_simd, omega_steps

_SIMD_MOST_DIMENSIONS = 10  # beyond this, one model fills the registers by itself
_SIMD_FEWEST_MODELS = 16


class SerialTrainer:
    """Trains T models one after another, with `mu` and `eta` (T,), from a Euclidean metric."""

    def __init__(
        self,
        initial_prototypes: Floats,
        labels: Ints,
        metrics: int,
        update: str,
        mu: Floats,
        eta: Floats,
    ) -> None:
        self._initial_prototypes, self._labels, self._mu, self._eta = (
            initial_prototypes,
            labels,
            mu,
            eta,
        )
        self._holds_lambda = update == "lambda"
        on_omega = partial(omega_steps, symmetric=update == "symmetric")
        self._steps = lambda_steps if self._holds_lambda else on_omega
        r = initial_prototypes.shape[1]
        start = np.eye(r) / (r if self._holds_lambda else r**0.5)
        self._prototypes = np.tile(initial_prototypes, (len(mu), 1, 1))
        self._metrics = np.tile(start, (len(mu), metrics, 1, 1))

    def train(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, max_drift: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        prototype_rates = eta_w * decay
        for t, mu in enumerate(self._mu):
            state = (Z, codes, order, self._prototypes[t], self._labels, self._metrics[t])
            self._steps(
                *state,
                prototype_rates,
                self._eta[t] * decay,
                mu,
                self._initial_prototypes,
                max_drift,
            )

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        metrics = self._metrics
        matrices = metrics.copy() if self._holds_lambda else metrics.mT @ metrics
        return self._prototypes.copy(), matrices


class SimdTrainer:
    """Trains the same models under the "lambda" rule all at once, one in each SIMD lane."""

    def __init__(
        self, initial_prototypes: Floats, labels: Ints, metrics: int, mu: Floats, eta: Floats
    ) -> None:
        self._initial_prototypes, self._labels, self._mu, self._eta = (
            initial_prototypes,
            labels,
            mu,
            eta,
        )
        r = initial_prototypes.shape[1]
        self._prototypes = np.tile(initial_prototypes[..., None], len(mu))
        self._metrics = np.tile(np.eye(r)[..., None] / r, (metrics, 1, 1, len(mu)))

    def train(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, max_drift: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        state = (Z, codes, order, self._prototypes, self._labels, self._metrics)
        lambda_steps_simd(
            *state, decay, eta_w, self._eta, self._mu, self._initial_prototypes, max_drift
        )

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        prototypes, metrics = self._prototypes, self._metrics
        return prototypes.transpose(2, 0, 1).copy(), metrics.transpose(3, 0, 1, 2).copy()


def make_trainer(
    initial_prototypes: Floats, labels: Ints, metrics: int, update: str, mu: Floats, eta: Floats
) -> SerialTrainer | SimdTrainer:
    """The faster trainer for one model at each of `mu` (T,)."""
    r = initial_prototypes.shape[1]
    # In two dimensions even a lone model takes a lane, so that one compiled loop serves for all.
    if update == "lambda" and (
        r <= 2 or (r <= _SIMD_MOST_DIMENSIONS and len(mu) >= _SIMD_FEWEST_MODELS)
    ):
        return SimdTrainer(initial_prototypes, labels, metrics, mu, eta)
    return SerialTrainer(initial_prototypes, labels, metrics, update, mu, eta)
