"""A mapping's outputs, and the target that they should predict."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints, Labels
from omegalens.interruptible import decomposed
from omegalens.posterior.centring import centred
from omegalens.resampling.units import independent_units

_EXPLAINED = 0.99


@dataclass(frozen=True, eq=False)
class TargetAndGroups:
    """The rows' measurements or class indicators (n, c), and their groups. Both are optional."""

    target: Floats | None = None
    is_measured: bool = True
    groups: Labels | None = None

    def units(self, X: Floats) -> Ints:
        """(n,) the independent unit of each row. If all rows share one group, it is ignored."""
        groups = self.groups if self.groups is not None and len(set(self.groups)) > 1 else None
        y = self.target[:, 0] if self.target is not None and self.is_measured else None
        search = groups is None
        return independent_units(X, groups, y, is_measured=True, find_replicates=search).labels


def leading_components(Z: Floats) -> Floats:
    """The directions of Z (n, u) that carry 99% of its variance, scaled to a mean square of 1."""
    left, singular, _ = decomposed(np.linalg.svd, Z, full_matrices=False)
    count = np.searchsorted(np.cumsum(singular**2), _EXPLAINED * np.sum(singular**2)) + 1
    kept = left[:, :count] * singular[:count]
    return kept / (np.sqrt(np.mean(kept**2)) or 1.0)


def target_from_outputs(Z: Floats, target: Floats, center: bool = True) -> tuple[Floats, Floats]:
    """The least-squares prediction of the target from Z, and the target: both centred, (n, c)."""
    Z, target = (centred(Z), centred(target)) if center else (Z, target)
    leading = leading_components(Z)
    return leading @ decomposed(np.linalg.lstsq, leading, b=target)[0], target
