"""How well mapped samples predict a target, on the training rows and on held-out ones."""

from dataclasses import dataclass

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.linear.lda import class_means
from omegalens.linear.least_squares import pseudoinverse
from omegalens.mapping import LinearMap


@dataclass(frozen=True)
class SplitScore:
    """One measure on both sides of a split. `held_out` is None if no row was held out."""

    name: str
    training: float
    held_out: float | None


def rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def correlation(a: Floats, b: Floats) -> float:
    """Pearson's r, or NaN where either side is constant."""
    a, b = a - a.mean(), b - b.mean()
    spread = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / spread) if spread > 0 else float("nan")


def regression_scores(
    predicted: Floats, measured: Floats, train: Ints, test: Ints
) -> list[SplitScore]:
    """RMSE and r of predictions (n,)."""

    def rmse(rows: Ints) -> float:
        return rms(predicted[rows] - measured[rows])

    def r(rows: Ints) -> float:
        return correlation(predicted[rows], measured[rows])

    return [
        SplitScore("RMSE", rmse(train), rmse(test) if len(test) else None),
        SplitScore("Correlation", r(train), r(test) if len(test) else None),
    ]


def accuracy(predicted: Ints, codes: Ints, train: Ints, test: Ints) -> SplitScore:
    right = predicted == codes
    held_out = float(right[test].mean()) if len(test) else None
    return SplitScore("Accuracy", float(right[train].mean()), held_out)


def linear_readout(mapped: Floats, measured: Floats, train: Ints) -> Floats:
    """Predictions (n,) from a mapped space (n, u) that is not itself in the target's units."""
    return pseudoinverse(mapped[train], measured[train, None]).project(mapped)[:, 0]


def nearest_mean_rule(mapped: Floats, codes: Ints) -> tuple[Ints, LinearMap]:
    """The codes that occur, and scores for them that are highest for the nearest class mean."""
    present, centre = np.unique(codes), mapped.mean(axis=0)
    means = class_means(mapped, codes) - centre
    return present, LinearMap(2 * means.T, -np.sum(means**2, axis=1) - 2 * means @ centre)


def nearest_mean_readout(mapped: Floats, codes: Ints, train: Ints) -> Ints:
    """The class whose training mean is nearest in the mapped space (n, u)."""
    present, rule = nearest_mean_rule(mapped[train], codes[train])
    return present[rule.project(mapped).argmax(axis=1)]
