"""Models in training, laid out as their compiled steps need them. Import lazily: it loads Numba."""

from functools import partial

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.lvq.lvq1.kernels import lambda_steps, omega_steps
from omegalens.lvq.lvq1.lane_kernel import lambda_lanes

_WIDEST_IN_LANES = 10  # beyond this, one model fills the registers by itself
_FEWEST_LANES = 16


class OneByOne:
    """T models that start Euclidean at `homes` (K, r) and learn in turn, with `mu`, `eta` (T,)."""

    def __init__(
        self, homes: Floats, labels: Ints, metrics: int, update: str, mu: Floats, eta: Floats
    ) -> None:
        self._homes, self._labels, self._mu, self._eta = homes, labels, mu, eta
        self._holds_lambda = update == "lambda"
        printed = partial(omega_steps, symmetric=update == "symmetric")
        self._steps = lambda_steps if self._holds_lambda else printed
        r = homes.shape[1]
        start = np.eye(r) / (r if self._holds_lambda else r**0.5)
        self._prototypes = np.tile(homes, (len(mu), 1, 1))
        self._metrics = np.tile(start, (len(mu), metrics, 1, 1))

    def learn(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, leash: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        prototype_rates = eta_w * decay
        for t, mu in enumerate(self._mu):
            state = (Z, codes, order, self._prototypes[t], self._labels, self._metrics[t])
            self._steps(*state, prototype_rates, self._eta[t] * decay, mu, self._homes, leash)

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        metrics = self._metrics
        matrices = metrics.copy() if self._holds_lambda else metrics.mT @ metrics
        return self._prototypes.copy(), matrices


class InLanes:
    """The same models under the "lambda" rule, learning side by side in vector registers."""

    def __init__(self, homes: Floats, labels: Ints, metrics: int, mu: Floats, eta: Floats) -> None:
        self._homes, self._labels, self._mu, self._eta = homes, labels, mu, eta
        r = homes.shape[1]
        self._prototypes = np.tile(homes[..., None], len(mu))
        self._metrics = np.tile(np.eye(r)[..., None] / r, (metrics, 1, 1, len(mu)))

    def learn(
        self, Z: Floats, codes: Ints, order: Ints, decay: Floats, eta_w: float, leash: float
    ) -> None:
        """Take one step for each entry of `order`, with the rates scaled by its `decay`."""
        state = (Z, codes, order, self._prototypes, self._labels, self._metrics)
        lambda_lanes(*state, decay, eta_w, self._eta, self._mu, self._homes, leash)

    def state(self) -> tuple[Floats, Floats]:
        """Copies of the prototypes (T, K, r) and of each Λ (T, M, r, r)."""
        prototypes, metrics = self._prototypes, self._metrics
        return prototypes.transpose(2, 0, 1).copy(), metrics.transpose(3, 0, 1, 2).copy()


def learners(
    homes: Floats, labels: Ints, metrics: int, update: str, mu: Floats, eta: Floats
) -> OneByOne | InLanes:
    """Models for each of `mu` (T,), in the layout that trains them fastest."""
    r = homes.shape[1]
    # In two dimensions even a lone model takes a lane, so that one compiled loop serves for all.
    if update == "lambda" and (r <= 2 or (r <= _WIDEST_IN_LANES and len(mu) >= _FEWEST_LANES)):
        return InLanes(homes, labels, metrics, mu, eta)
    return OneByOne(homes, labels, metrics, update, mu, eta)
