"""Reproduce a mapping's outputs from a few bands, or from a few channels.

Both methods find a prior variance for each coefficient, which is zero for most, and then fit a
ridge regression with that prior.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from omegalens import memory
from omegalens.arrays import Bools, Floats, Ints
from omegalens.interruptible import interruptible
from omegalens.mapping import LinearMap
from omegalens.posterior.bands import covered, runs
from omegalens.posterior.centring import centred
from omegalens.posterior.leave_one_out import LeaveOneOut
from omegalens.posterior.outputs import TargetAndGroups, leading_components, target_from_outputs
from omegalens.posterior.priors import FILTERS, OFFSET, gaussian_filter
from omegalens.posterior.shrinkage import Regularized, thin_svd
from omegalens.posterior.windows import prior_variances, triangular_windows
from omegalens.progress import Progress, checkpoint, portion, silent
from omegalens.resampling.folds import subsample, tuning_folds

SUBSAMPLES = 12
AUTOMATIC_SHARE = 0.25
USUAL_FREQUENCY = 0.5

_NEEDED_LOSS = 1.1
_PRIOR_SUBSAMPLES = 4  # a prior needs no frequencies, so fewer do
_SUBSAMPLE_SHARE = 0.75
_MOST_SUBSAMPLE_ROWS = 128
# Outputs hold no noise, so every channel would help to reproduce them. This share of their
# variance is therefore treated as noise.
_NOISE_OF_ONE_OUTPUT, _NOISE_OF_A_METRIC = 0.01**2, 0.15**2
# A squared error within this factor of the best is as good. Where several outputs only serve to
# classify, it can grow more before a predicted class changes.
_ERROR_TOLERANCE, _TOLERANCE_OF_CLASSES = 1.02**2, 1.1**2
_FOLDS = 5
_PENALTIES = np.geomspace(1, 1e-7, 85)[1:]  # relative to the least that selects no channel
_MOST_LASSO_STEPS = 500
_LASSO_SCALE = 1e6  # LARS stops at an absolute penalty of 1e-7


class Selection(ABC):
    """Models of outputs Z (n, u) from rows X (n, F), for each number of channels.

    Attributes
    ----------
    frequency : (F,) the share of the subsamples whose fit uses each channel.
    counts : the rising numbers of channels that have a model.
    automatic : the count that is chosen unless one is given.
    """

    frequency: Floats
    counts: Ints
    automatic: int

    def __init__(self, X: Floats, Z: Floats, reference: TargetAndGroups, seed: int) -> None:
        memory.require_for_data(X.shape, 9, "Selecting channels of")
        self._X, self._Z, self._seed = centred(X), centred(Z), seed
        self._means, self._units = (X.mean(axis=0), Z.mean(axis=0)), reference.units(X)
        self._predicted = self._target = self._Z
        self._noise = _NOISE_OF_ONE_OUTPUT if Z.shape[1] == 1 else _NOISE_OF_A_METRIC
        self._has_target = reference.target is not None
        if reference.target is not None:
            self._predicted, self._target = target_from_outputs(Z, reference.target)
            # Reproducing it more closely than this would barely lower its error.
            unexplained = np.sum((self._target - self._predicted) ** 2)
            measured = 0.1 * min(unexplained / (np.sum(self._target**2) or 1.0), 1.0)
            self._noise = measured if reference.is_measured else _NOISE_OF_A_METRIC

    def regularized(self, keep: float | None = None) -> Regularized:
        """The model with at most the share `keep` of the channels, but with one at least."""
        count = self.count(keep)
        model = self.on(self.bands(count), count)
        return replace(model, bands=model.bands[self._best_first(model, count)])

    def _best_first(self, model: Regularized, count: int) -> Ints:
        # A channel that only cancels a baseline is found often, but adds little to the outputs.
        merits = self.band_frequency(model.bands) * abs(self.carried(model))
        return np.argsort(-merits, kind="stable")

    def leading(self, bands: Ints, count: int) -> Bools:
        """(k,) which bands deserve a reader's attention. The others are one of several choices."""
        return self.band_frequency(bands) >= USUAL_FREQUENCY

    def band_frequency(self, bands: Ints) -> Floats:
        """(k,) the highest `frequency` in each band."""
        return np.array([self.frequency[first:stop].max() for first, stop in bands])

    def carried(self, model: Regularized) -> Floats:
        """(k,) each band's covariance with the model's outputs, as shares that add up to 1."""
        outputs = self._X @ model.omega
        shares = np.sum(self._X.T @ outputs * model.omega, axis=1) / (np.sum(outputs**2) or 1.0)
        return np.array([shares[first:stop].sum() for first, stop in model.bands])

    def explained(self) -> float:
        """The share of the target's variance that ridge predicts on rows that are left out."""
        left, singular, _ = thin_svd(self._X)
        if not (len(singular) and self._target.any()):
            return 0.0
        left_out = LeaveOneOut(left, singular, left.T @ self._target, self._target, self._units)
        error = left_out.error(left_out.best_strength(may_be_zero=False, with_evidence=False))
        return float(1 - error * len(left) / np.sum(self._target**2))

    def count(self, keep: float | None) -> int:
        most = len(self.frequency) * (keep or 0) + 1e-9
        return self.automatic if keep is None else int(np.clip(most, 1, self.counts[-1]))

    def on(self, bands: Ints, count: int) -> Regularized:
        """The model with `count` channels, fitted again on only these of its bands."""
        variances, strength = self._prior(count)
        mapping, strength, _ = self._fit(variances * covered(bands, len(variances)), strength)
        return Regularized(mapping.omega, mapping.offset, strength, bands=bands)

    def ridge_on(self, channels: Bools) -> LinearMap:
        """The model on any channels (F,), which all get the same prior."""
        return self._fit(channels.astype(float), None)[0]

    @abstractmethod
    def bands(self, count: int) -> Ints:
        """The bands of the model with `count` channels, in no particular order."""

    @abstractmethod
    def _prior(self, count: int) -> tuple[Floats, float | None]:
        """The variances (F,), and γ unless it is to be chosen by leaving rows out."""

    def _fit(self, variances: Floats, strength: float | None) -> tuple[LinearMap, float, float]:
        """The ridge fit of the outputs, its γ, and the cost by which that was chosen."""
        omega, kept = np.zeros((len(variances), self._Z.shape[1])), np.flatnonzero(variances)
        cost = np.inf
        if self._X[:, kept].any():
            scales = np.sqrt(variances[kept])
            left, singular, right = thin_svd(self._X[:, kept] * scales)
            if strength is None:
                fit = left.T @ self._predicted
                left_out = LeaveOneOut(left, singular, fit, self._target, self._units)
                strength = left_out.best_strength(may_be_zero=False, with_evidence=False)
                cost = left_out.cost(strength, with_evidence=False)
            shrunk = (singular / (singular**2 + strength))[:, None] * (left.T @ self._Z)
            omega[kept] = scales[:, None] * (right.T @ shrunk)
        return LinearMap(omega, self._means[1] - self._means[0] @ omega), strength or 0.0, cost

    def _subsamples(
        self, progress: Progress, count: int = SUBSAMPLES
    ) -> Iterator[tuple[Ints, np.random.Generator]]:
        """The rows of each subsample, which has three quarters of the units, and a generator."""
        for done, random in enumerate(np.random.default_rng(self._seed).spawn(count)):
            checkpoint()
            progress(done / count)
            yield subsample(self._units, _SUBSAMPLE_SHARE, random), random


class BandSelection(Selection):
    """Bands of channels at `positions` (F,). No band crosses a step marked in `gaps`.

    `variances` (F,) is the prior that the subsamples have learned.
    """

    def __init__(
        self,
        X: Floats,
        Z: Floats,
        reference: TargetAndGroups,
        positions: Floats,
        gaps: Bools,
        seed: int = 0,
        progress: Progress = silent,
        subsamples: int = SUBSAMPLES,
    ) -> None:
        super().__init__(X, Z, reference, seed)
        leading, self._gaps = leading_components(self._Z), gaps

        def search(spectra: Floats) -> Floats:
            # A single fit varies much with the rows, so several are averaged. Each has its own
            # grid, so that band edges do not depend on one grid.
            shares, drawn = [], self._subsamples(progress, subsamples)
            for (rows, random), fineness in zip(drawn, np.geomspace(1, 2, subsamples), strict=True):
                windows = triangular_windows(positions, gaps, fineness, random.random())
                rows = rows[:_MOST_SUBSAMPLE_ROWS]
                variances = prior_variances(spectra[rows], leading[rows], windows, self._noise)
                shares.append(variances / (variances.sum() or 1.0))
            return np.array(shares)

        self._shares = search(self._X)
        if np.mean(self._shares.any(axis=1)) < 0.5:
            # Large offsets between the spectra can hide every band, and a derivative removes them.
            slopes = self._X @ gaussian_filter(positions, gaps, *FILTERS[OFFSET])
            found = search(slopes)
            self._shares = max(self._shares, found, key=lambda shares: shares.any(axis=1).sum())
        self.frequency = np.mean(self._shares > 0, axis=0)
        # The square root damps the very large variances that single fits can give.
        self.variances = np.sqrt(self._shares.mean(axis=0))
        # A strong absorption needs only small coefficients, so channels are also ranked by their
        # covariance with the outputs.
        carried = self.variances * np.linalg.norm(self._X.T @ leading, axis=1)
        prior, carried = (each / (each.sum() or 1.0) for each in (self.variances, carried))
        self._order = np.argsort(-np.maximum(prior, carried / 2), kind="stable")
        self.counts = np.arange(1, max(int(np.count_nonzero(self.frequency)), 1) + 1)

    @cached_property
    def automatic(self) -> int:  # type: ignore[override]
        """Up to a quarter of the channels, or fewer where those predict left-out rows better."""
        most = self.count(AUTOMATIC_SHARE)
        counts = sorted({max(round(most * part), 1) for part in (0.25, 0.5, 0.75, 1)})
        return min(counts, key=lambda count: self._fit(*self._prior(count))[2])

    def leading(self, bands: Ints, count: int) -> Bools:
        return super().leading(bands, count) | (self._losses(bands, count) > _NEEDED_LOSS)

    def _best_first(self, model: Regularized, count: int) -> Ints:
        losses = self._losses(model.bands, count)
        return np.lexsort(
            (-losses, ~(super().leading(model.bands, count) | (losses > _NEEDED_LOSS)))
        )

    def _losses(self, bands: Ints, count: int) -> Floats:
        """(k,) the factor by which the error on training rows left out grows without each band."""
        variances = self._prior(count)[0] * covered(bands, len(self.variances))
        without = [variances * ~covered(band[None], len(variances)) for band in bands]
        costs = np.array([self._fit(each, None)[2] for each in (variances, *without)])
        return np.exp(costs[1:] - costs[0]) if len(bands) else np.zeros(0)

    def bands(self, count: int) -> Ints:
        return runs(self._prior(count)[0] > 0, self._gaps)

    def _prior(self, count: int) -> tuple[Floats, None]:
        variances = np.zeros_like(self.variances)
        variances[self._order[:count]] = self.variances[self._order[:count]]
        return variances, None


def band_variances(
    X: Floats, Z: Floats, reference: TargetAndGroups, positions: Floats, gaps: Bools, seed: int
) -> Floats:
    """(F,) the prior variances of the bands, for `priors.operators`."""
    return BandSelection(
        X, Z, reference, positions, gaps, seed, silent, _PRIOR_SUBSAMPLES
    ).variances


class ChannelSelection(Selection):
    """The lasso path. A lasso fit is a ridge fit with the coefficients' sizes as prior variances.

    With several outputs a size is the norm over all of them, so that they use the same channels.
    """

    def __init__(
        self,
        X: Floats,
        Z: Floats,
        reference: TargetAndGroups,
        seed: int = 0,
        progress: Progress = silent,
    ) -> None:
        super().__init__(X, Z, reference, seed)
        self._scale = np.sqrt(np.mean(self._X**2)) or 1.0
        classifies = not reference.is_measured and Z.shape[1] > 1
        self._tolerance = _TOLERANCE_OF_CLASSES if classifies else _ERROR_TOLERANCE
        # Only the part that predicts the target: a metric of full rank would need every feature.
        self._leading, rows = leading_components(self._predicted), np.arange(len(X))
        self._alphas = _PENALTIES * np.abs(self._X.T @ self._leading).max() / self._scale / len(X)
        self._sizes = np.linalg.norm(self._lasso(self._leading, rows, self._alphas), axis=2)
        self._counts = np.maximum.accumulate(np.count_nonzero(self._sizes, axis=1)).clip(1)
        self.counts = np.unique(self._counts)
        self._chosen = self._cross_validated(portion(progress, 0, 0.5))
        self.automatic = int(self._counts[self._chosen])
        alpha = self._alphas[[self._chosen]]
        subsamples = self._subsamples(portion(progress, 0.5, 1))
        used = [self._lasso(self._leading, rows, alpha)[0].any(axis=1) for rows, _ in subsamples]
        self.frequency = np.mean(used, axis=0)

    def bands(self, count: int) -> Ints:
        channels = np.flatnonzero(self._prior(count)[0])
        return np.column_stack([channels, channels + 1])

    def _prior(self, count: int) -> tuple[Floats, float]:
        step = max(int(np.searchsorted(self._counts, count, side="right")) - 1, 0)
        step = self._chosen if count == self.automatic else step
        sizes = self._sizes[step].copy()
        sizes[np.argsort(-sizes, kind="stable")[count:]] = 0
        return sizes, float(len(self._X) * self._alphas[step] * self._scale**2)

    def _lasso(self, outputs: Floats, rows: Ints, alphas: Floats) -> Floats:
        """The coefficients (alphas, F, u) on these rows, for X scaled to a mean square of 1."""
        memory.require(
            3.5 * len(alphas) * max(self._X.shape) * outputs.shape[1],
            f"The lasso for {outputs.shape[1]:,} outputs",
            "Use a mapping with fewer outputs, such as a Λ of lower rank, or fewer classes.",
        )
        X, paths = centred(self._X[rows]) / self._scale, []
        for z in _LASSO_SCALE * centred(outputs[rows]).T:
            checkpoint()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # neighbours are collinear
                search = partial(
                    lars_path,
                    X,
                    z,
                    method="lasso",
                    alpha_min=_LASSO_SCALE * alphas[-1],
                    max_iter=_MOST_LASSO_STEPS,
                )
                steps = min(_MOST_LASSO_STEPS, *X.shape)
                knots, _, path = interruptible(search, 3 * X.size * steps)
            checkpoint()
            # The path is linear between its knots.
            place = np.interp(-_LASSO_SCALE * alphas, -knots, np.arange(len(knots)))
            before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
            paths.append(path[:, before] + (place - before) * (path[:, after] - path[:, before]))
        return np.transpose(paths) / _LASSO_SCALE

    def _cross_validated(self, progress: Progress) -> int:
        """The first step of the path that predicts as well as any, or reproduces the outputs."""
        if not self._units.any():
            return 0
        target, errors = leading_components(self._target), np.zeros(len(self._alphas))
        folds = tuning_folds(self._units, _FOLDS, self._seed)
        for fold, (train, test) in enumerate(folds.splits()):
            progress(fold / _FOLDS)
            X = (self._X[test] - self._X[train].mean(axis=0)) / self._scale
            predicted = X @ self._lasso(target, train, self._alphas) + target[train].mean(axis=0)
            errors += np.sum((predicted - target[test]) ** 2, axis=(1, 2)) / target.size
        enough = 0.0 if self._has_target else self._noise
        return int(np.argmax(errors <= max(self._tolerance * errors.min(), enough)))
