"""The strength at which a shrunk mapping best predicts rows that are left out, in closed form.

Ridge regression leaves the residuals (I − H_gg)⁻¹ r_g on a group g that is left out, where H is
its hat matrix. A mapping that was fitted elsewhere has no known H. It is approximated by
H = U diag(φ s²/(s² + γ)) Uᵀ, where φ_k is the share of the target along the singular vector u_k
that the mapping fits.
That is exact for a pseudoinverse, where φ = 1, and for a ridge fit.
"""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.progress import checkpoint

_STRENGTHS_PER_DECADE = 5
_FINE_STRENGTHS = 21
# Below this share of the least squared singular value, a strength has a negligible effect.
_NEGLIGIBLE = 1e-4
_VALUES_AT_ONCE = 50_000
_ROUNDING = 1e-10
_TINY = 1e-300


class LeaveOneOut:
    """The error of one mapping at every strength.

    Parameters
    ----------
    left, singular : U (n, r) and s (r,) of the data.
    outputs : (r, c) the mapping's predictions of the target, along U.
    target : (n, c), centred if the data were. None stands for those predictions themselves.
    units : (n,) the independent unit of each row. A unit's rows are left out together.
    center : whether each refit has an intercept.
    """

    def __init__(
        self,
        left: Floats,
        singular: Floats,
        outputs: Floats,
        target: Floats | None,
        units: Ints,
        center: bool = True,
    ) -> None:
        self._left, self._largest = left, singular[0] ** 2
        self._squares, self._outputs = singular**2 / self._largest, outputs
        along = outputs if target is None else left.T @ target
        self._unfitted = left @ (along - outputs)
        outside = 0.0 if target is None else target - left @ along
        self._unfitted += outside
        self._outside, self._has_target = np.sum(np.square(outside)), target is not None
        sizes = self._sizes = np.sum(along**2, axis=1)
        fitted = np.divide(np.sum(outputs * along, 1), sizes, np.ones_like(sizes), where=sizes > 0)
        self._fitted_share = np.ones_like(sizes) if target is None else fitted.clip(0, 1)
        basis = np.column_stack([left, np.full(len(left), center * len(left) ** -0.5)])
        self._blocks = [_block(basis, rows) for rows in _by_size(units)]

    def error(self, strength: float) -> float:
        """The mean squared error of a row at γ = `strength`, which must be above 0."""
        return float(self._errors(np.array([strength]))[0])

    def cost(self, strength: float, with_evidence: bool = True) -> float:
        """The criterion for choosing γ when there is a target, as the logarithm of an error.

        One outlier can decide a squared error, and few rows make any error noisy. So this takes
        the absolute error and, where the rows are independent, averages it with the evidence.
        """
        return float(self._costs(np.array([strength]), with_evidence)[0])

    def residuals(self, strength: float) -> Floats:
        """(n, c) each row's target, less its prediction when its unit is left out."""
        return np.asarray(self._residuals(np.array([strength]))[0])

    def best_strength(self, may_be_zero: bool = True, with_evidence: bool = True) -> float:
        """The best γ up to the largest s². A higher one would mainly scale the mapping down."""

        def criterion(strengths: Floats) -> Floats:
            if not self._has_target:
                return self._errors(strengths)
            return np.exp(self._costs(strengths, with_evidence))

        def first_minimum(strengths: Floats) -> int:
            size = max(self._left.size, self._unfitted.size)
            parts = min(len(strengths) * size // _VALUES_AT_ONCE + 1, len(strengths))
            errors = np.concatenate([criterion(part) for part in np.array_split(strengths, parts)])
            return int(np.argmax(errors <= errors.min() * (1 + _ROUNDING)))

        lowest = _NEGLIGIBLE * self._squares[-1]
        count = round(-np.log10(lowest) * _STRENGTHS_PER_DECADE) + 1
        coarse = self._largest * np.geomspace(lowest, 1.0, count)
        if (best := first_minimum(coarse)) == 0:
            return 0.0 if may_be_zero else float(coarse[0])
        fine = np.geomspace(coarse[best - 1], coarse[min(best + 1, count - 1)], _FINE_STRENGTHS)
        return float(fine[first_minimum(fine)])

    def _errors(self, strengths: Floats) -> Floats:
        return np.sum(self._residuals(strengths) ** 2, axis=(1, 2)) / len(self._left)

    def _costs(self, strengths: Floats, with_evidence: bool) -> Floats:
        unused = self._filters(strengths)[1]
        costs = np.log(np.linalg.norm(self._residuals(strengths), axis=2).mean(axis=1) + _TINY)
        if not with_evidence or self._blocks[-1][0].shape[1] > 1:
            return costs
        misfit = np.log(self._outside + unused @ self._sizes + _TINY)
        evidence = misfit - np.log(unused).sum(axis=1) / max(len(self._left) - 1, 1)
        return (costs + evidence / 2) / 2

    def _filters(self, strengths: Floats) -> tuple[Floats, Floats]:
        """(m, r) each: the share that γ removes of the mapping, and that left of the target."""
        relative = strengths[:, None] / self._largest
        removed = relative / (self._squares + relative)
        return removed, 1 - self._fitted_share + self._fitted_share * removed

    def _residuals(self, strengths: Floats) -> Floats:
        """(m, n, c) for m strengths."""
        checkpoint()
        removed, unused = self._filters(strengths)
        residuals = self._unfitted + self._left @ (removed[..., None] * self._outputs)
        for rows, axes, loadings, slack in self._blocks:
            # I − H_gg differs from I only along `axes`.
            along = axes.mT @ residuals[:, rows]
            kept = slack + (loadings * unused[:, None, None]) @ loadings.mT
            left_out = along / kept if kept.shape[-1] == 1 else np.linalg.solve(kept, along)
            residuals[:, rows] += axes @ (left_out - along)
        return residuals


def _by_size(units: Ints) -> list[Ints]:
    """For each size of group, the rows of all groups of that size, (groups, size)."""
    order = np.argsort(units, kind="stable")
    sizes = np.bincount(units)[units[order]]
    return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]


def _block(basis: Floats, rows: Ints) -> tuple[Ints, Floats, Floats, Floats]:
    axes, lengths, directions = decomposed(np.linalg.svd, basis[rows], full_matrices=False)
    # 1 − leverage at γ = 0 is often exactly zero, so it is kept apart from the part that γ adds.
    slack = np.where(1 - lengths**2 < _ROUNDING, 0.0, 1 - lengths**2)
    loadings = lengths[..., None] * directions[..., :-1]
    return rows, axes, loadings, slack[..., None] * np.eye(slack.shape[1])
