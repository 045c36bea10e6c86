"""Simple classifiers to compare with. Each treats the classes as equally important.

All take training rows (n, F), their class codes (n,) and held-out rows (m, F), and give scores
(m, classes) whose largest entry is the prediction. Those with settings choose them in inner folds.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from sklearn.preprocessing import StandardScaler

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.validation.pls_da import pls_da
from omegalens.validation.svm import svm
from omegalens.validation.tuning import Trial

_LEAST_SHRINKAGE = 1e-6


def relative_margins(distances: Floats) -> Floats:
    """(m, classes) (d' − d)/(d' + d), from the distance d to a class and d' to the best other."""
    nearest, second = np.split(np.partition(distances, 1, axis=1)[:, :2], 2, axis=1)
    other = np.where(distances == nearest, second, nearest)
    total = other + distances
    return np.divide(other - distances, total, out=np.zeros_like(total), where=total > 0)


def nearest_class_mean(train: Floats, codes: Ints, test: Floats) -> Floats:
    return relative_margins(cdist(test, _class_means(train, codes), "sqeuclidean"))


def shrinkage_lda(train: Floats, codes: Ints, test: Floats) -> Floats:
    """Equal priors, and the pooled correlations shrunk by Ledoit and Wolf's rule.

    scikit-learn's version inverts an F × F matrix, which takes seconds on wide data.
    """
    means = _class_means(train, codes)
    residuals = train - means[codes]
    scale = StandardScaler().fit(residuals).scale_
    centre = means.mean(axis=0)
    residuals, means = residuals / scale, (means - centre) / scale
    _, singular, axes = decomposed(
        np.linalg.svd, residuals / np.sqrt(len(train)), full_matrices=False
    )
    shrinkage = max(ledoit_wolf_shrinkage(residuals, singular**2), _LEAST_SHRINKAGE)
    variances = (1 - shrinkage) * singular**2
    weights = (means - (means @ axes.T * (variances / (variances + shrinkage))) @ axes) / shrinkage
    scores = (test - centre) / scale @ weights.T - np.sum(means * weights, axis=1) / 2
    # Log odds against the best other class, which unlike probabilities never round to a tie.
    scores = log_softmax(scores, axis=1)
    second, best = np.split(np.partition(scores, -2, axis=1)[:, -2:], 2, axis=1)
    return scores - np.where(scores == best, second, best)


def ledoit_wolf_shrinkage(centred: Floats, variances: Floats) -> float:
    """From rows (n, F) and their covariance's eigenvalues.

    scikit-learn's function multiplies out all F × F covariances, which takes minutes on wide data.
    """
    (n, F), squares = centred.shape, np.sum(variances**2)
    noise = (np.mean(np.sum(centred**2, axis=1) ** 2) - squares) / n
    spread = squares - np.sum(variances) ** 2 / F
    return float(min(noise / spread, 1)) if spread > 0 else 0.0


BASELINES: dict[str, Callable[[Floats, Ints, Floats, Sequence[Trial]], Floats]] = {
    "Nearest class mean": lambda train, codes, test, _: nearest_class_mean(train, codes, test),
    "Shrinkage LDA": lambda train, codes, test, _: shrinkage_lda(train, codes, test),
    "SVM": svm,
    "PLS-DA": pls_da,
}


def _class_means(X: Floats, codes: Ints) -> Floats:
    return np.stack([X[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
