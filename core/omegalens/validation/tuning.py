"""Choosing a setting by inner folds, which see a fold's training rows alone."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from omegalens.progress import checkpoint

T = TypeVar("T")

TIE = 1e-12


def first_best(candidates: Sequence[T], scorers: Sequence[Callable[[T], float]]) -> T:
    """The first candidate with the highest sum of scores, each of which is at most 1.

    There is a scorer for each inner fold. A candidate's remaining folds are skipped once it cannot
    win. That changes no choice, and halves the SVM's time on easy data.
    """
    best, least = candidates[0], np.inf
    losses = np.zeros(len(scorers))
    for candidate in candidates:
        lost = 0.0
        for k in np.argsort(-losses, kind="stable"):  # the hardest fold first
            if lost >= least - TIE:
                break
            checkpoint()
            losses[k] = 1 - scorers[k](candidate)
            lost += losses[k]
        if lost < least - TIE:
            best, least = candidate, lost
    return best
