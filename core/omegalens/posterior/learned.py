"""Posterior regularization with a learned prior.

The mapping's outputs are fitted again by ridge regression under each prior of `priors.py`. The fits
are averaged by how well they predict rows that are left out. Strickert's regularizer is the case of
the plain prior alone.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from omegalens import memory
from omegalens.arrays import Floats
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.centring import centred
from omegalens.posterior.leave_one_out import LeaveOneOut
from omegalens.posterior.outputs import TargetAndGroups, target_from_outputs
from omegalens.posterior.priors import PLAIN, UNCHANGED
from omegalens.posterior.shrinkage import Regularized, thin_svd
from omegalens.progress import Progress, silent

# A prior whose error is 15% higher gets about 1/e of the weight. Taking the best alone is unsteady.
_TEMPERATURE = 0.15
_CLEARLY_BETTER = 0.9  # of an error
_LEAST_STRONG_RESIDUAL, _LEAST_WEAK_RESIDUAL = 0.5, 1e-4  # of sums of squares


@dataclass(frozen=True, eq=False)
class _RidgeFit:
    """ω = basis diag(s/(s² + γ)) coordinates. `residuals` (n, c) are those of rows left out."""

    basis: Floats
    singular: Floats
    coordinates: Floats
    strength: float
    residuals: Floats

    def omega(self, factor: float) -> Floats:
        shrunk = self.singular / (self.singular**2 + factor * self.strength)
        return self.basis @ (shrunk[:, None] * self.coordinates)


class LearnedPrior:
    """A mapping of the rows X (n, F), regularized under the priors `operators`.

    Attributes
    ----------
    weights : of each prior, adding up to 1.
    error : the mean size of the residuals of rows left out, for the average.
    automatic : the factor on each prior's γ. It is 1, or 0 if the mapping is better as it is.
    """

    def __init__(
        self,
        X: Floats,
        mapping: LinearMap,
        reference: TargetAndGroups,
        operators: Mapping[str, csc_array],
        progress: Progress = silent,
    ) -> None:
        memory.require_for_data(X.shape, 21, "Learning a prior on")
        self._mapping, self._mean, self._size = mapping, X.mean(axis=0), float(np.linalg.norm(X))
        self._X, self._units = centred(X), reference.units(X)
        self._Z = self._predicted = self._target = self._X @ mapping.omega
        if reference.target is not None:
            self._predicted, self._target = target_from_outputs(self._Z, reference.target)
        self._fits: dict[str, _RidgeFit] = {}
        for done, (name, operator) in enumerate(operators.items()):
            progress(done / len(operators))
            if fit := self._fit(operator):
                self._fits[name] = fit
        if PLAIN not in self._fits:
            raise InputError(
                f"X, of shape {X.shape}, does not vary, so it determines no part of the mapping. "
                "Give at least two samples that differ."
            )
        weights = weights_by_error(np.array([_size(fit.residuals) for fit in self._fits.values()]))
        self.weights = dict(zip(self._fits, weights.tolist(), strict=True))
        residuals = [fit.residuals for fit in self._fits.values()]
        self.error = _size(np.average(residuals, axis=0, weights=weights))
        is_harmful = reference.target is not None and self._is_better_unchanged()
        self.automatic = 0.0 if is_harmful else 1.0

    def regularized(self, factor: float | None = None) -> Regularized:
        """With each prior's γ times `factor`. At 0 the mapping stays as it is."""
        priors = {UNCHANGED: 1.0} if factor is None and not self.automatic else self.weights
        factor = self.automatic if factor is None else factor
        given, omega = self._mapping, self._mapping.omega
        if factor > 0:
            omega = np.sum([w * self._fits[n].omega(factor) for n, w in self.weights.items()], 0)
        offset = given.offset + self._mean @ (given.omega - omega)
        whole = np.array([[0, len(omega)]])
        return Regularized(omega, offset, factor, bands=whole, priors=priors)

    def _fit(self, operator: csc_array) -> _RidgeFit | None:
        if not operator.nnz:
            return None
        # A derivative is far smaller than the spectra, but keeps their rounding errors.
        left, singular, right = thin_svd(centred(self._X @ operator), 10 * self._size)
        if not len(singular):
            return None
        left_out = LeaveOneOut(left, singular, left.T @ self._predicted, self._target, self._units)
        strength = left_out.best_strength(may_be_zero=False, with_evidence=False)
        residuals = left_out.residuals(strength)
        if not self._fits:
            self._plain = left, left_out, singular[-1] ** 2
        return _RidgeFit(operator @ right.T, singular, left.T @ self._Z, strength, residuals)

    def _is_better_unchanged(self) -> bool:
        left, left_out, least_square = self._plain
        residuals = self._target - self._predicted
        if _is_from_other_rows(left, self._target, residuals):
            return _size(residuals) < self.error
        return _size(left_out.residuals(1e-4 * least_square)) < _CLEARLY_BETTER * self.error


def weights_by_error(errors: Floats) -> Floats:
    """For an average of fits. They add up to 1."""
    errors = errors.clip(1e-300)
    weights = (errors.min() / errors) ** (1 / _TEMPERATURE)
    return weights / weights.sum()


def _is_from_other_rows(left: Floats, target: Floats, residuals: Floats) -> bool:
    """Whether a mapping's residuals on these rows are as honest as those of rows left out.

    A fit to these rows leaves little residual along their strongest directions `left` (n, r). If
    it is exact but for rounding, it leaves next to none along their weakest.
    """
    count = max(left.shape[1] // 4, 1)
    strong, weak = left[:, :count].T, left[:, -count:].T
    return bool(
        np.mean((strong @ residuals) ** 2) > _LEAST_STRONG_RESIDUAL * np.mean(residuals**2)
        and np.sum((weak @ residuals) ** 2) > _LEAST_WEAK_RESIDUAL * np.sum((weak @ target) ** 2)
    )


def _size(residuals: Floats) -> float:
    """The mean length of the rows, which one outlier cannot decide."""
    return float(np.linalg.norm(residuals, axis=1).mean())
