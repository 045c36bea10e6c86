"""The mapping at every strength, for the live slider."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED, Mapped
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.arrays import Floats, Ints
from omegalens.mapping import LinearMap, pair_distances
from omegalens.posterior.regularization import Regularized
from omegalens.progress import Progress

_STRENGTHS = 48
_MOST_OUTPUTS = 3
_MOST_ROWS = 500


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

    mapped: Mapped
    result: Regularized
    strengths: Floats
    automatic: float
    rows: Ints
    candidates: Candidates
    searched: Candidates | None


def _relative(change: Floats, size: Floats) -> float:
    return float(np.linalg.norm(change) / (np.linalg.norm(size) or 1.0))


def _candidate(mapped: Mapped, mapping: LinearMap, given: Floats, rows: Ints) -> tuple[object, ...]:
    prepared, target = mapped.prepared, mapped.prepared.target
    outputs = mapping.project(prepared.X)
    trained, distances = outputs[prepared.train], pair_distances(given)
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
        _relative(pair_distances(trained) - distances, distances),
        score and score.training,
        score and score.held_out,
        shown[rows],
    )


def _run(analysis: Analysis, progress: Progress) -> StrengthPath:
    mapped, result = analysis[MAPPED], analysis[REGULARIZED]
    automatic = mapped.shrinkage.automatic_strength()
    strengths = np.unique(
        [
            *mapped.shrinkage.strengths(_STRENGTHS),
            automatic,
            0 if result.searches else result.strength,
        ]
    )
    count = len(mapped.prepared.X)
    rows = np.sort(np.random.default_rng(0).permutation(count)[:_MOST_ROWS])
    given = mapped.mapping.project(mapped.prepared.X_train)

    def stacked(parts: list[tuple[object, ...]]) -> Candidates:
        return Candidates(*(np.array(column, dtype=float) for column in zip(*parts, strict=True)))

    parts = []
    for done, strength in enumerate(strengths):
        progress(done / len(strengths))
        mapping = mapped.shrinkage.regularized(strength=strength).mapping
        parts.append(_candidate(mapped, mapping, given, rows))
    searched = (
        stacked([_candidate(mapped, result.mapping, given, rows)]) if result.searches else None
    )
    return StrengthPath(mapped, result, strengths, automatic, rows, stacked(parts), searched)


STRENGTH_PATH = Stage(
    name="strength path",
    title="Regularization",
    run=_run,
    needs=lambda recipe: (REGULARIZED,),
    effort=0.5,
)
