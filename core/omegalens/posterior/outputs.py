"""A mapping's outputs, and the target that they are meant to predict."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints, Labels
from omegalens.interruptible import decomposed
from omegalens.posterior.centring import centred
from omegalens.resampling.units import independent_units

_EXPLAINED = 0.99


@dataclass(frozen=True, eq=False)
class Reference:
    """What is known of the rows: their groups, and measurements or class indicators (n, c)."""

    target: Floats | None = None
    is_measured: bool = True
    groups: Labels | None = None

    def units(self, X: Floats) -> Ints:
        """(n,) numbers the independent units of the rows X. A single group counts as none."""
        groups = self.groups if self.groups is not None and len(set(self.groups)) > 1 else None
        y = self.target[:, 0] if self.target is not None and self.is_measured else None
        search = groups is None
        return independent_units(X, groups, y, is_measured=True, find_replicates=search).labels


def principal(Z: Floats) -> Floats:
    """The directions of Z (n, u) that carry 99% of its variance, scaled to a mean square of 1."""
    left, singular, _ = decomposed(np.linalg.svd, Z, full_matrices=False)
    count = np.searchsorted(np.cumsum(singular**2), _EXPLAINED * np.sum(singular**2)) + 1
    kept = left[:, :count] * singular[:count]
    return kept / (np.sqrt(np.mean(kept**2)) or 1.0)


def read_out(Z: Floats, target: Floats, center: bool = True) -> tuple[Floats, Floats]:
    """The target as the outputs predict it by least squares, and itself: (n, c), both centred."""
    Z, target = (centred(Z), centred(target)) if center else (Z, target)
    leading = principal(Z)
    return leading @ decomposed(np.linalg.lstsq, leading, b=target)[0], target
