"""Snapshots of training, for plotting."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints

_MOST_SCORED = 1000


@dataclass(frozen=True, eq=False)
class History:
    """Snapshots of training, from the untrained state to the last, closest together early on.

    Attributes
    ----------
    epochs : (T,) passes through the data so far, from 0, with fractions.
    eigenvalues : (T, M, r) of each Λ in the span that was trained in, descending.
    error : (T,) share of the training samples misclassified (of a fixed 1000, if there are more).
    prototypes : (T, K, F).
    """

    epochs: Floats
    eigenvalues: Floats
    error: Floats
    prototypes: Floats


def scored_rows(n_samples: int) -> Ints:
    """The samples on which a history's error is measured."""
    # Drawn at random, since every k-th row could always belong to the same class.
    return np.random.default_rng(0).permutation(n_samples)[:_MOST_SCORED]
