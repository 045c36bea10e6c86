"""Linear discriminant analysis, with the covariance shrunk by Ledoit and Wolf's rule.

scikit-learn's version forms F × F matrices, which takes minutes on wide data. This one never does.
"""

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.interruptible import decomposed
from omegalens.mapping import LinearMap

_LEAST_SHRINKAGE = 1e-9


def shrinkage_lda(X: Floats, codes: Ints) -> LinearMap:
    """Up to C − 1 directions, along which the classes have unit spread and lie furthest apart."""
    centre = X.mean(axis=0)
    _, codes, counts = np.unique(codes, return_inverse=True, return_counts=True)
    means = class_means(X, codes)
    residuals, means = X - means[codes], means - centre
    _, singular, axes = decomposed(np.linalg.svd, residuals, full_matrices=False)
    variances = singular**2 / len(X)
    shrinkage = max(ledoit_wolf_shrinkage(residuals, variances), _LEAST_SHRINKAGE)
    ridge = shrinkage * (np.mean(residuals**2) or np.mean((X - centre) ** 2) or 1.0)

    def whitened(rows: Floats) -> Floats:
        """Times the inverse root of the shrunk covariance, which is `ridge` outside the axes."""
        factors = ((1 - shrinkage) * variances + ridge) ** -0.5 - ridge**-0.5
        return (rows @ axes.T * factors) @ axes + rows * ridge**-0.5

    between = whitened(np.sqrt(counts)[:, None] * means)
    directions = decomposed(np.linalg.svd, between, full_matrices=False)[2][: len(counts) - 1]
    omega = whitened(directions).T
    omega *= np.where(means[-1] @ omega < 0, -1, 1)  # the last class on the positive side
    return LinearMap(omega, -centre @ omega)


def discriminants(X: Floats, codes: Ints) -> LinearMap:
    """`shrinkage_lda` on the principal components, of which there are no more than rows."""
    centre = X.mean(axis=0)
    left, singular, basis = decomposed(np.linalg.svd, X - centre, full_matrices=False)
    omega = basis.T @ shrinkage_lda(left * singular, codes).omega
    return LinearMap(omega, -centre @ omega)


def class_means(X: Floats, codes: Ints) -> Floats:
    """(classes, F), for the codes that occur."""
    return np.stack([X[codes == code].mean(axis=0) for code in np.unique(codes)])


def ledoit_wolf_shrinkage(centred: Floats, variances: Floats) -> float:
    """As scikit-learn's function, from rows (n, F) and the eigenvalues of their covariance."""
    (n, F), squares = centred.shape, np.sum(variances**2)
    noise = (np.mean(np.sum(centred**2, axis=1) ** 2) - squares) / n
    spread = squares - np.sum(variances) ** 2 / F
    return float(min(noise / spread, 1)) if spread > 0 else 0.0
