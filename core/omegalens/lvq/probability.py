"""From class scores to probabilities, by a softmax with one fitted factor."""

import numpy as np
from scipy.special import softmax

from omegalens.arrays import Floats, Ints

_NEWTON_STEPS = 50


def probabilities(scores: Floats, inverse_temperature: float) -> Floats:
    """(n, C) from scores (n, C). The likeliest class is the one that scores highest."""
    return softmax(max(inverse_temperature, 1e-300) * scores, axis=1)  # 0 · inf has no value


def fit_inverse_temperature(scores: Floats, codes: Ints, weights: Floats | None = None) -> float:
    """The factor that gives the classes `codes` (n,) the highest likelihood; tiny if none helps.

    The targets are smoothed as in Platt scaling, by 1/(n + 2), so that perfectly separated classes
    give a finite factor.
    """
    weights = np.ones(len(codes)) if weights is None else weights
    scores = scores - scores.max(axis=1, keepdims=True)
    unit, classes = -float(np.average(scores.mean(axis=1), weights=weights)), scores.shape[1]
    if unit == 0:
        return 0.0
    scores, shares = scores / unit, weights / weights.sum()
    smoothing = 1 / (weights.sum() + 2)
    own = scores[np.arange(len(codes)), codes]
    wanted = shares @ (
        (1 - smoothing) * own + smoothing * (scores.sum(axis=1) - own) / (classes - 1)
    )
    factor = 1e-6
    for _ in range(_NEWTON_STEPS):
        p = probabilities(scores, factor)
        means = np.sum(p * scores, axis=1)
        variance = shares @ (np.sum(p * scores**2, axis=1) - means**2)
        step = (wanted - shares @ means) / max(variance, 1e-300)
        factor, before = (
            float(np.clip(factor + step, max(factor / 4, 1e-6), 4 * factor + 4)),
            factor,
        )
        if abs(factor - before) <= 1e-9 * factor:
            break
    return factor / unit
