"""Subtract column means accurately."""

from omegalens.arrays import Floats


def centred(X: Floats) -> Floats:
    """X (n, F) less its column means.

    Subtracting a sample first makes constant columns exactly zero, and keeps the rounding
    error of a large mean from adding a spurious singular value.
    """
    shifted = X - X[0]
    shifted -= shifted.mean(axis=0)
    return shifted
