"""The mapping at every strength, or at every share of channels kept, for the live slider."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from omegalens import memory
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED, MappingResult
from omegalens.analysis.mapping.regularization import REGULARIZED, noun_of, whole_mapping
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats, Ints
from omegalens.mapping import LinearMap, pair_distances
from omegalens.posterior.shrinkage import Regularized
from omegalens.progress import Progress
from omegalens.validation.quality import SplitScore

_STRENGTHS, _SHARES = 48, 40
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
    correlation : (T,) with a measured target, on the held-out rows or else the training rows.
    shown : (T, rows, 2) measured and predicted values, or else the two leading outputs.
    """

    coefficients: Floats
    squared_norm: Floats
    reconstruction: Floats
    distance_change: Floats
    training: Floats
    held_out: Floats
    correlation: Floats
    shown: Floats


@dataclass(frozen=True, eq=False)
class RegularizationPath:
    """The regularized mapping at each of the slider's T positions.

    Attributes
    ----------
    values : (T,) γ, or the share of the channels kept.
    place, automatic_place : the indices in `values` of `result`, and of the automatic choice.
    rows : the prepared rows that `Candidates.shown` holds.
    searched : the one result of a Lagrange search, if that was the method.
    noun : "band", "channel" or "feature". If all are kept, this and the following are empty.
    bands : those kept at each position.
    frequency : (F,) the share of the subsamples that use each channel.
    whole : the score of the regularized mapping on all channels.
    """

    mapped: MappingResult
    result: Regularized
    values: Floats
    place: int
    automatic_place: int
    rows: Ints
    candidates: Candidates
    searched: Candidates | None = None
    noun: str = ""
    bands: tuple[Ints, ...] = ()
    frequency: Floats = field(default_factory=lambda: np.zeros(0))
    whole: SplitScore | None = None


def _relative(change: Floats, size: Floats) -> float:
    return float(np.linalg.norm(change) / (np.linalg.norm(size) or 1.0))


def _candidate(
    mapped: MappingResult, mapping: LinearMap, given: Floats, rows: Ints
) -> tuple[object, ...]:
    prepared, target = mapped.prepared, mapped.prepared.target
    outputs = mapping.project(prepared.X)
    trained, distances = outputs[prepared.train], pair_distances(given)
    score, r, *_ = (*mapped.scores(mapping), None, None)
    if target is not None and target.values is not None:
        shown = np.column_stack([target.values, mapped.predictions(outputs)])
    elif outputs.shape[1] > 1:
        shown = outputs[:, :2]
    else:
        shown = np.column_stack([prepared.rows + 1, outputs])
    return (
        mapping.omega[:, :_MOST_OUTPUTS].copy(),  # a view would hold on to all outputs
        mapping.squared_norm,
        _relative(trained - given, given - given.mean(axis=0)),
        _relative(pair_distances(trained) - distances, distances),
        score and score.training,
        score and score.held_out,
        r and (r.training if r.held_out is None else r.held_out),
        shown[rows],
    )


def _candidates(mapped: MappingResult, mappings: Iterable[LinearMap], rows: Ints) -> Candidates:
    given = mapped.mapping.project(mapped.prepared.X_train)
    parts = [_candidate(mapped, mapping, given, rows) for mapping in mappings]
    return Candidates(*(np.array(column, dtype=float) for column in zip(*parts, strict=True)))


def _run(analysis: Analysis, progress: Progress) -> RegularizationPath:
    mapped, result, settings = (
        analysis[MAPPED],
        analysis[REGULARIZED],
        analysis.recipe.regularization,
    )
    count, features = mapped.prepared.X.shape
    rows = np.sort(np.random.default_rng(0).permutation(count)[:_MOST_ROWS])

    def reporting(values: Floats | Ints) -> Iterator[Any]:
        for done, value in enumerate(values):
            progress(done / len(values))
            yield value

    if settings.method not in SELECTED:
        shrinkage, present = mapped.shrinkage, 0 if result.searches else result.strength
        automatic = shrinkage.automatic_strength(mapped.reference(analysis.recipe))
        strengths = np.unique([*shrinkage.strengths(_STRENGTHS, automatic), automatic, present])
        mappings = (shrinkage.regularized(strength=each).mapping for each in reporting(strengths))
        place, automatic_place = np.searchsorted(strengths, [present, automatic]).tolist()
        found = _candidates(mapped, mappings, rows)
        searched = _candidates(mapped, [result.mapping], rows) if result.searches else None
        return RegularizationPath(
            mapped, result, strengths, place, automatic_place, rows, found, searched
        )

    selection = analysis[SELECTED[settings.method]]
    named = [selection.count(settings.keep), selection.automatic]
    # Finer steps where few are kept.
    spaced = (np.linspace(0, 1, _SHARES) ** 1.5 * (len(selection.counts) - 1)).astype(int)
    counts = np.unique([*selection.counts[spaced], *named])
    memory.require(
        len(counts) * result.omega.size,
        f"A slider of {len(counts)} models with {mapped.mapping.omega.shape[1]:,} outputs",
        "Keep all channels, or use a mapping with fewer outputs, such as a Λ of lower rank.",
    )
    models = [selection.on(selection.bands(each), each) for each in reporting(counts)]
    place, automatic_place = np.searchsorted(counts, named).tolist()
    return RegularizationPath(
        mapped,
        result,
        counts / features,
        place,
        automatic_place,
        rows,
        _candidates(mapped, (model.mapping for model in models), rows),
        noun=noun_of(mapped.prepared, settings.method),
        bands=tuple(model.bands for model in models),
        frequency=selection.frequency,
        whole=next(iter(mapped.scores(whole_mapping(analysis))), None),
    )


def _needs(recipe: Recipe) -> tuple[Stage[Any], ...]:
    return REGULARIZED, *REGULARIZED.needs(recipe)


SLIDER = Stage(name="slider", title="Regularization", run=_run, needs=_needs, effort=0.5)
