"""The same projections from smaller coefficients on all channels (Strickert §2.1)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.checks import (
    data_and_coefficients,
    finite_array,
    is_finite_number,
)
from omegalens.errors import InputError
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap
from omegalens.posterior.centring import centred
from omegalens.posterior.lagrange import SearchOutcome, lagrange_search
from omegalens.posterior.leave_one_out import LeaveOneOut
from omegalens.posterior.outputs import TargetAndGroups, target_from_outputs
from omegalens.progress import Progress, portion, silent

_EPSILON = np.finfo(float).eps
_FIRST_VISIBLE_CHANGE = 0.01
_LAST_VISIBLE_REMAINDER = 0.1


@dataclass(frozen=True, eq=False)
class Regularized:
    """A regularized mapping, z = x ω + offset.

    Attributes
    ----------
    omega : (F,) or (F, u), shaped as it was given.
    offset : a float for a vector ω, else (u,).
    strength : the γ that was applied or, after a Lagrange search, the γ that gives the same norm.
        With a learned prior, the factor on each prior's own γ.
    searches : how the Lagrange search stopped, one entry an output; else empty.
    bands : (k, 2) the columns [first, stop) that it uses, the best range first.
    priors : the weight of each prior, if the prior was learned; else empty.
    """

    omega: Floats
    offset: Floats | float
    strength: float
    searches: tuple[SearchOutcome, ...] = ()
    bands: Ints = field(kw_only=True)
    priors: Mapping[str, float] = field(default_factory=dict, kw_only=True)

    @property
    def mapping(self) -> LinearMap:
        return LinearMap(self.omega.reshape(len(self.omega), -1), np.atleast_1d(self.offset))


class Shrinkage:
    """One mapping at every strength γ, from a single SVD of the data.

    With X = USVᵀ, ω(γ) = V diag(s² / (s² + γ)) Vᵀ ω. This is the point that Strickert eq. 1
    describes at the multiplier λ = 1/(γα), so it needs no search.
    X is (n, F) and `omega` is (F, u).
    """

    def __init__(
        self, X: ArrayLike, omega: ArrayLike, center: bool = True, offset: ArrayLike = 0.0
    ) -> None:
        self._X, self._omega = data_and_coefficients(X, omega)
        self._offset = checked_offsets(offset, self._omega.shape[1])
        self._center = center
        copies = 9 + 3 * self._omega.size / self._X.size
        memory.require_for_data(self._X.shape, copies, "Regularizing on")
        data = centred(self._X) if center else self._X
        self._varies = data.any(axis=0)
        # The rounding in the stored values does not shrink when they are centred.
        size = float(np.linalg.norm(self._X[:, self._varies]))
        self._left, self._singular, right = thin_svd(data, size)
        if not len(self._singular):
            raise InputError(
                f"X, of shape {data.shape}, does not vary, so it determines no part of the "
                "mapping. Give at least two samples that differ."
            )
        self._right = right * self._varies
        self._coordinates = self._right @ self._omega

    def regularized(
        self,
        method: str = "svd",
        strength: float | None = None,
        reference: TargetAndGroups | None = None,
        alpha: float | None = None,
        progress: Progress = silent,
    ) -> Regularized:
        """The mapping on all channels. A `strength` of None is chosen automatically."""
        searches: list[SearchOutcome] = []
        if method == "lagrange":
            omega, searches = self.search(len(self._omega) if alpha is None else alpha, progress)
            # Not 1/(λα): that holds only where ∂L/∂v* = 0, and the search can stop far from there.
            strength = self.strength_for_norm(float(np.linalg.norm(omega)))
        else:
            strength = self.automatic_strength(reference) if strength is None else strength
            omega = self.omega_at(strength)
        offset, whole = self.with_mean_kept(omega).offset, np.array([[0, len(omega)]])
        return Regularized(omega, offset, float(strength), tuple(searches), bands=whole)

    def with_mean_kept(self, omega: Floats) -> LinearMap:
        """`omega` with the offset that keeps the mean prediction. Uncentred, the offset stays."""
        shift = self._X.mean(axis=0) @ (self._omega - omega) if self._center else 0.0
        return LinearMap(omega, self._offset + shift)

    @cached_property
    def undetermined_share(self) -> float:
        """The share of ‖ω‖² outside the data's row space, which γ = 0 removes."""
        total = np.sum(self._omega**2)
        outside = np.sum((self._omega - self.omega_at(0.0)) ** 2)
        return min(float(outside / total), 1.0) if total > 0 else 0.0

    @property
    def free_dimensions(self) -> int:
        """The number of directions in which the data do not vary."""
        return self._right.shape[1] - len(self._singular)

    def undetermined_part(self, columns: Floats) -> Floats:
        """The part of `columns` (F, u) that lies in those directions."""
        return columns - self._right.T @ (self._right @ columns)

    def omega_at(self, strength: float) -> Floats:
        """The (F, u) coefficients at γ = `strength`."""
        if not is_finite_number(strength) or strength < 0:
            raise InputError(
                f'strength is {strength!r}. Give "auto", or a finite number from 0 up.'
            )
        kept = self._singular**2 / (self._singular**2 + strength)
        return self._right.T @ (kept[:, None] * self._coordinates)

    def strengths(self, count: int, automatic: float = 0.0) -> Floats:
        """`count` rising strengths: 0, then logarithmic steps over the range that matters.

        The steps run from where the coefficients have moved by 1% to where a tenth of the
        projections is left, or further if `automatic` lies outside that.
        """
        if not isinstance(count, Integral) or count < 3:
            raise InputError(f"count is {count!r}. Ask for a whole number of 3 or more strengths.")
        squares = self._singular**2
        grid = np.geomspace(squares[-1] * 1e-3, squares[0] * 1e2, 400)
        kept = squares / (squares + grid[:, None])
        weights = np.sum(self._coordinates**2, axis=1)
        weights = weights / weights.max() if weights.any() else np.ones_like(weights)
        projected = weights * (squares / squares[0])
        moved = np.sqrt((1 - kept) ** 2 @ weights / weights.sum())
        remainder = np.sqrt(kept**2 @ projected / projected.sum())
        low = grid[np.argmax(moved >= _FIRST_VISIBLE_CHANGE)]
        high = grid[np.argmax(remainder <= _LAST_VISIBLE_REMAINDER)]
        if automatic > 0:
            low, high = min(low, automatic / 2), max(high, automatic * 2)
        return np.concatenate([[0.0], np.geomspace(low, high, count - 1)])

    def strength_for_norm(self, norm: float) -> float:
        """The γ at which ‖ω(γ)‖ has fallen to `norm`; 0 if it is no larger to begin with."""
        if np.linalg.norm(self._coordinates) <= norm:
            return 0.0
        squares = self._singular**2
        weights = np.sum(self._coordinates**2, axis=1)
        grid = np.geomspace(squares[-1] * _EPSILON, squares[0] / _EPSILON, 4000)
        norms = np.sqrt((squares / (squares + grid[:, None])) ** 2 @ weights)
        return float(np.exp(np.interp(norm, norms[::-1], np.log(grid[::-1]))))

    def search(
        self, alpha: float, progress: Progress = silent
    ) -> tuple[Floats, list[SearchOutcome]]:
        """The (F, u) coefficients of the paper's own search, and how it stopped for each output."""
        outputs = self._omega.shape[1]
        found, searches = np.empty_like(self._coordinates), []
        for k in range(outputs):
            step = portion(progress, k / outputs, (k + 1) / outputs)
            found[:, k], stop = lagrange_search(
                self._singular, self._coordinates[:, k], alpha, step
            )
            searches.append(stop)
        return self._right.T @ found, searches

    def automatic_strength(self, reference: TargetAndGroups | None = None) -> float:
        """The γ that best predicts the target, or else reproduces Xω, on rows left out."""
        reference = reference or TargetAndGroups()
        if not self._coordinates.any():
            return 0.0
        outputs = self._singular[:, None] * self._coordinates
        outputs, target = outputs / np.abs(outputs).max(), reference.target
        if target is not None:
            predicted, target = target_from_outputs(self._left @ outputs, target, self._center)
            outputs = self._left.T @ predicted
        units = reference.units(self._X)
        left_out = LeaveOneOut(self._left, self._singular, outputs, target, units, self._center)
        return left_out.best_strength()


def thin_svd(X: Floats, size: float = 0.0) -> tuple[Floats, Floats, Floats]:
    """U, s and Vᵀ, without singular values at the level of rounding.

    `size` is the norm of X before it was centred, which can raise that level.
    """
    left, singular, right = decomposed(np.linalg.svd, X, full_matrices=False)
    rank = int(np.sum(singular > _EPSILON * max(max(X.shape) * singular[0], size)))
    return left[:, :rank], singular[:rank], right[:rank]


def checked_offsets(offset: ArrayLike, outputs: int) -> Floats:
    array = finite_array(offset, "offset")
    if array.shape not in ((), (1,), (outputs,)):
        raise InputError(
            f"offset has shape {array.shape}, but omega has {outputs} output(s). "
            "Give one number, or one for each output."
        )
    return np.full(outputs, array)
