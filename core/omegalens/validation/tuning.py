"""Choosing a setting by inner folds, which see a fold's training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.progress import checkpoint

T = TypeVar("T")

TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Trial:
    """One inner fold: training rows (n, F) and held-out rows (m, F), each with its class codes."""

    train: Floats
    codes: Ints
    test: Floats
    truth: Ints


def first_best(candidates: Sequence[T], scorers: Sequence[Callable[[T], float]]) -> T:
    """The first candidate with the highest sum of scores, each of which is at most 1.

    A candidate is dropped once it has lost as much as the best did in all, which changes no choice.
    """
    best, least = candidates[0], np.inf
    losses = np.zeros(len(scorers))
    for candidate in candidates:
        lost = 0.0
        for k in np.argsort(-losses, kind="stable"):  # the hardest fold drops it soonest
            if lost >= least - TIE:
                break
            checkpoint()
            losses[k] = 1 - scorers[k](candidate)
            lost += losses[k]
        if lost < least - TIE:
            best, least = candidate, lost
    return best
