"""Where the prototypes start, and how widely the samples lie around them."""

from contextlib import suppress

import numpy as np
from scipy.cluster.vq import ClusterError, kmeans2

from omegalens.arrays import Floats, Ints

_OUTLIER_FACTOR = 100.0  # times the median squared distance
_KMEANS_RUNS = 3


def initialize_prototypes(X: Floats, codes: Ints, labels: Ints, rng: np.random.Generator) -> Floats:
    """(K, F) a start for each entry of `labels`: its class's mean, or one of its k-means centres.

    Gross outliers do not count here, since a prototype that starts beside one wins nothing else.
    """
    prototypes = np.empty((len(labels), X.shape[1]))
    for code, count in enumerate(np.bincount(labels)):
        members = X[codes == code]
        squared = np.sum((members - np.median(members, axis=0)) ** 2, axis=1)
        if count == 1:
            prototypes[labels == code] = members[squared <= _outlier_limit(squared)].mean(axis=0)
        else:
            # At most 5% are left out, so that a small, distant cluster can get a prototype.
            limit = max(_outlier_limit(squared), _OUTLIER_FACTOR * np.quantile(squared, 0.95))
            prototypes[labels == code] = _centres(members[squared <= limit], count, rng)
    return prototypes


def typical_spread(X: Floats, codes: Ints, prototypes: Floats, labels: Ints) -> float:
    """The mean squared distance to the nearest prototype of the right class, outliers capped."""
    squared = np.full(len(X), np.inf)
    for prototype, label in zip(prototypes, labels, strict=True):
        own = codes == label
        squared[own] = np.minimum(squared[own], np.sum((X[own] - prototype) ** 2, axis=1))
    spread = float(np.minimum(squared, _outlier_limit(squared)).mean())
    total = float(np.sum(prototypes.var(axis=0)))
    if spread > np.finfo(float).eps * total:
        return spread
    return total or 1.0  # every sample sits on a prototype


def _outlier_limit(squared: Floats) -> float:
    """The squared distance beyond which a sample is an outlier."""
    return _OUTLIER_FACTOR * float(np.median(squared)) or np.inf


def _centres(members: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(count, F) the best of a few k-means runs; samples repeat if there are too few."""
    distinct = np.unique(members, axis=0)
    best, least = distinct[np.arange(count) % len(distinct)], np.inf
    if len(distinct) <= count:
        return best
    for _ in range(_KMEANS_RUNS):
        with suppress(ClusterError):
            centres, nearest = kmeans2(members, count, 5, minit="++", missing="raise", seed=rng)
            residual = np.sum((members - centres[nearest]) ** 2)
            if residual < least:
                best, least = centres, residual
    return best
