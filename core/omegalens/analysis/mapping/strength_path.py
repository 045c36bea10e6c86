"""The mapping at every strength, for the live slider."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import Mapped
from omegalens.analysis.mapping.regularization import REGULARIZED, Regularizing, at_strength
from omegalens.arrays import Floats, Ints
from omegalens.mapping import LinearMap
from omegalens.progress import Progress

_STRENGTHS = 48
_MOST_OUTPUTS = 3
_MOST_ROWS = 500
_PAIRS = 1500


@dataclass(frozen=True, eq=False)
class Candidates:
    """T regularized forms of one mapping.

    Attributes
    ----------
    coefficients : (T, F, at most 3) the leading outputs'.
    squared_norm : (T,).
    reconstruction : (T,) how far the training outputs moved, relative to their spread.
    distance_change : (T,) the same for the distances between pairs of training rows.
    training, held_out : (T,) the RMSE or the accuracy; NaN without a target or held-out rows.
    shown : (T, rows, 2) measured and predicted values, or else the two leading outputs.
    """

    coefficients: Floats
    squared_norm: Floats
    reconstruction: Floats
    distance_change: Floats
    training: Floats
    held_out: Floats
    shown: Floats


@dataclass(frozen=True, eq=False)
class StrengthPath:
    """`searched` is the one result of a Lagrange search, if that was the method."""

    result: Regularizing
    strengths: Floats
    automatic: float
    rows: Ints
    candidates: Candidates
    searched: Candidates | None


def pair_distances(mapped: Mapped, mapping: LinearMap) -> Floats:
    """The mapped distances of a fixed random choice of training pairs."""
    return _pair_distances(mapping.project(mapped.prepared.X_train))


def _pair_distances(outputs: Floats) -> Floats:
    first, second = np.random.default_rng(0).integers(len(outputs), size=(2, _PAIRS))
    return np.linalg.norm(outputs[first] - outputs[second], axis=1)


def _relative(change: Floats, size: Floats) -> float:
    return float(np.linalg.norm(change) / (np.linalg.norm(size) or 1.0))


def _candidate(mapped: Mapped, mapping: LinearMap, given: Floats, rows: Ints) -> tuple[object, ...]:
    prepared, target = mapped.prepared, mapped.prepared.target
    outputs = mapping.project(prepared.X)
    trained, distances = outputs[prepared.train], _pair_distances(given)
    score = next(iter(mapped.scores(mapping)), None)
    if target is not None and target.values is not None:
        shown = np.column_stack([target.values, mapped.predictions(outputs)])
    elif outputs.shape[1] > 1:
        shown = outputs[:, :2]
    else:
        shown = np.column_stack([prepared.rows + 1, outputs])
    return (
        mapping.omega[:, :_MOST_OUTPUTS],
        mapping.squared_norm,
        _relative(trained - given, given - given.mean(axis=0)),
        _relative(_pair_distances(trained) - distances, distances),
        score and score.training,
        score and score.held_out,
        shown[rows],
    )


def _run(analysis: Analysis, progress: Progress) -> StrengthPath:
    result = analysis[REGULARIZED]
    mapped, automatic = result.mapped, result.mapped.shrinkage.automatic_strength()
    strengths = np.unique(
        [*mapped.shrinkage.strengths(_STRENGTHS), automatic, result.strength or 0]
    )
    count = len(mapped.prepared.X)
    rows = np.sort(np.random.default_rng(0).permutation(count)[:_MOST_ROWS])
    given = mapped.mapping.project(mapped.prepared.X_train)

    def stacked(parts: list[tuple[object, ...]]) -> Candidates:
        return Candidates(*(np.array(column, dtype=float) for column in zip(*parts, strict=True)))

    parts = []
    for done, strength in enumerate(strengths):
        progress(done / len(strengths))
        parts.append(_candidate(mapped, at_strength(mapped, strength), given, rows))
    searched = (
        stacked([_candidate(mapped, result.mapping, given, rows)]) if result.searches else None
    )
    return StrengthPath(result, strengths, automatic, rows, stacked(parts), searched)


STRENGTH_PATH = Stage(
    "strength path", _run, settings=lambda a: None, needs=lambda recipe: (REGULARIZED,), effort=0.5
)
