"""Fisher's discriminant directions, also for more features than samples."""

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap

_LEAST_SHRINKAGE = 1e-9


def discriminants(X: Floats, codes: Ints) -> LinearMap:
    """Up to C − 1 directions, along which the classes have unit spread and lie furthest apart.

    The within-class covariance is shrunk as by Ledoit and Wolf. Working in the span of the data,
    unlike scikit-learn's shrinkage solver, never forms an F × F matrix.
    """
    centre = X.mean(axis=0)
    left, singular, basis = decomposed(np.linalg.svd, X - centre, full_matrices=False)
    Z = left * singular
    _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    means = np.array([Z[codes == code].mean(axis=0) for code in range(len(counts))])
    residuals = Z - means[codes]
    values, vectors = decomposed(np.linalg.eigh, residuals.T @ residuals / len(Z))
    shrinkage = max(ledoit_wolf_shrinkage(residuals, assume_centered=True), _LEAST_SHRINKAGE)
    mean_variance = values.mean() or np.mean(Z**2)
    whitening = vectors / np.sqrt(
        (1 - shrinkage) * np.maximum(values, 0) + shrinkage * mean_variance
    )
    between = np.sqrt(counts)[:, None] * means @ whitening
    directions = decomposed(np.linalg.svd, between, full_matrices=False)[2][: len(counts) - 1]
    omega = basis.T @ whitening @ directions.T
    omega *= np.where(means[-1] @ basis @ omega < 0, -1, 1)  # the last class on the positive side
    return LinearMap(omega, -centre @ omega)
