"""Multinomial logistic regression with a ridge penalty, on z-scores and with balanced classes.

It equals scikit-learn's `LogisticRegression(C, class_weight="balanced")`, whose solvers take far
longer on spectra, since they cannot rescale the principal axes and keep the penalty.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from omegalens.arrays import Floats
from omegalens.interruptible import decomposed
from omegalens.progress import checkpoint
from omegalens.validation.fold_data import FoldData
from omegalens.validation.scoring import balanced_accuracy
from omegalens.validation.tuning import first_best

GRID = (0.001, 0.03, 1.0, 30.0, 1000.0, 30_000.0)
"""Values of C, the inverse of the penalty. The strongest penalty comes first, and wins a tie."""
UNTUNED = 1.0
_TUNING_LIMITS = {"ftol": 1e-3, "maxiter": 20}  # each fit starts near its solution
_FINAL_LIMITS = {"ftol": 1e-6, "maxiter": 300}
_NULL_VARIANCE = 1e-12


def logistic_scores(fold: FoldData, inner: Sequence[FoldData]) -> Floats:
    """(m, classes) logits, with the C that scores best in the inner folds, or else `UNTUNED`."""

    def scorer(each: FoldData) -> Callable[[float], float]:
        logits = _fits(each, _TUNING_LIMITS)
        return lambda C: balanced_accuracy(each.test_codes, logits(C).argmax(axis=1))

    C = first_best(GRID, [scorer(each) for each in inner]) if inner else UNTUNED
    return _fits(fold, _FINAL_LIMITS)(C)


def _fits(fold: FoldData, limits: dict[str, float]) -> Callable[[float], Floats]:
    """A function from C to the held-out rows' logits. Each fit starts from the one before."""
    known, unseen = (np.vstack([Z.T, np.ones(len(Z))]) for Z in _principal_scores(fold))
    codes, sizes = fold.train_codes, np.bincount(fold.train_codes)
    weights = len(codes) / (len(sizes) * sizes[codes])
    truth = weights * (codes == np.arange(len(sizes))[:, None])
    penalised = np.append(np.ones(len(known) - 1), 0.0)  # the intercepts are free
    if len(sizes) == 2:  # two rows of coefficients share what the usual model has in one
        penalised *= 2
    coefficients = np.zeros((len(sizes), len(known)))

    def log_probabilities(W: Floats) -> Floats:
        logits = W @ known
        logits -= logits.max(axis=0)
        return logits - np.log(np.exp(logits).sum(axis=0))

    def fit(C: float) -> Floats:
        p, penalty = np.exp(log_probabilities(coefficients)), penalised / C
        # Along principal axes the Hessian is nearly diagonal, so its diagonal gives the scales.
        curvature = known**2 @ (weights * np.mean(p * (1 - p), axis=0)) + penalty
        scale = 1 / np.sqrt(np.maximum(curvature, 1 / C))

        def cost(x: Floats) -> tuple[float, Floats]:
            checkpoint()
            W = x.reshape(coefficients.shape) * scale
            log_p, shrinkage = log_probabilities(W), penalty * W
            gradient = (weights * np.exp(log_p) - truth) @ known.T + shrinkage
            value = np.vdot(shrinkage, W) / 2 - np.vdot(truth, log_p)
            return float(value), (gradient * scale).ravel()

        start = (coefficients / scale).ravel()
        found = minimize(cost, start, jac=True, method="L-BFGS-B", options=limits)
        coefficients[:] = found.x.reshape(coefficients.shape) * scale
        return (coefficients @ unseen).T

    return fit


def _principal_scores(fold: FoldData) -> tuple[Floats, Floats]:
    """Z-scores along the training rows' principal axes, of which there are fewer than rows."""
    centre, spread = fold.train.mean(axis=0), fold.train.std(axis=0)
    scale = np.where((np.ptp(fold.train, axis=0) > 0) & (spread > 0), spread, np.inf)
    known, unseen = (fold.train - centre) / scale, (fold.test - centre) / scale
    is_wide = known.shape[1] > len(known)
    variances, axes = decomposed(np.linalg.eigh, known @ known.T if is_wide else known.T @ known)
    kept = variances > _NULL_VARIANCE * variances[-1]
    axes, lengths = axes[:, kept], np.sqrt(variances[kept])
    if is_wide:
        return axes * lengths, unseen @ known.T @ axes / lengths
    return known @ axes, unseen @ axes
