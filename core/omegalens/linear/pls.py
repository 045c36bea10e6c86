"""Partial least squares, with the importance of each variable in its projection (VIP)."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.cross_decomposition import PLSRegression

from omegalens import memory
from omegalens.arrays import Floats, Ints
from omegalens.errors import InputError
from omegalens.interruptible import decomposed, interruptible
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, silent
from omegalens.wording import counted

MOST_COMPONENTS = 20
_RMSE_TOLERANCE = 1.02  # a smaller model wins if its RMSE is within this factor of the best


@dataclass(frozen=True, eq=False)
class Pls:
    mapping: LinearMap
    components: int
    vip: Floats


def fit_pls(X: Floats, targets: Floats, components: int) -> Pls:
    """Centred, unscaled PLS of targets (n, u) on X (n, F), with at most rank(X) components."""
    model = _fitted(X, targets, components)
    mapping = _nested(model, X, targets)[-1]
    # VIP (Wold 1993): squared weights, averaged by the variance that each component explains.
    explained = np.sum(model.x_scores_**2, axis=0) * np.sum(model.y_loadings_**2, axis=0)
    vip = np.sqrt(X.shape[1] * (model.x_weights_**2 @ explained) / (explained.sum() or 1.0))
    return Pls(mapping, model.n_components, vip)


def choose_components(
    X: Floats, targets: Floats, splits: Sequence[tuple[Ints, Ints]], progress: Progress = silent
) -> int:
    """The fewest components whose cross-validated RMSE is as good as the best."""
    errors = []
    for done, (train, test) in enumerate(splits):
        progress(done / len(splits))
        model = _fitted(X[train], targets[train], MOST_COMPONENTS)
        fits = _nested(model, X[train], targets[train])
        errors.append([np.sum((fit.project(X[test]) - targets[test]) ** 2) for fit in fits])
    rmse = np.sqrt([sum(folds) for folds in zip(*errors, strict=False)])
    return 1 + int(np.argmax(rmse <= _RMSE_TOLERANCE * rmse.min()))


def _fitted(X: Floats, targets: Floats, components: int) -> PLSRegression:
    memory.require(
        3 * min(components, *X.shape) * X.shape[1] * targets.shape[1],
        f"PLS of {targets.shape[1]:,} outputs on {X.shape[1]:,} features",
        "Use a target with fewer classes, or fewer components.",
    )
    centred = X - X.mean(axis=0)
    gram = centred @ centred.T if len(X) < X.shape[1] else centred.T @ centred
    rank = max(1, int(decomposed(np.linalg.matrix_rank, gram, hermitian=True)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns when fewer components already fit exactly
        for count in range(min(components, rank), 0, -1):
            # Once nothing left in X covaries with the targets, a further component is 0/0.
            with suppress(ValueError):
                fit = partial(PLSRegression(count, scale=False).fit, X, targets)
                return interruptible(fit, count * _rounds(targets) * (X.size + targets.size))
    raise InputError(
        f"In {counted(len(X), 'training row')}, no feature varies with the target, so PLS finds "
        "no component. Add samples, or choose another mapping."
    )


def _rounds(targets: Floats) -> int:
    """The passes through the data for one component. With several targets NIPALS iterates."""
    return 10 if targets.shape[1] == 1 else 40 if targets.shape[1] < 5 else 400


def _nested(model: PLSRegression, X: Floats, targets: Floats) -> list[LinearMap]:
    """The fits with 1, 2, … components, which are partial sums of the largest."""
    terms = model.x_rotations_.T[:, :, None] * model.y_loadings_.T[:, None, :]
    x_mean, target_mean = X.mean(axis=0), targets.mean(axis=0)
    return [LinearMap(omega, target_mean - x_mean @ omega) for omega in np.cumsum(terms, axis=0)]
