"""Whatever limits a result, in sentences that go wherever the result goes.

A step's cautions are its own and those of every stage that it builds on. Pages, commands,
`Record.notes`, the report and saved files all take them from `cautions`.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from omegalens.analysis.apply.final import FINAL_CALIBRATION, FINAL_CLASSIFIER
from omegalens.analysis.apply.intervals import INTERVALS, Interval
from omegalens.analysis.calibrate.calibration import CALIBRATED, Calibration
from omegalens.analysis.calibrate.comparison import CHAINS
from omegalens.analysis.classify.training import TRAINED, TrainingResult
from omegalens.analysis.classify.validation import VALIDATED, ValidationResult
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED, MappingResult
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED, Prepared, row_numbers
from omegalens.analysis.rank.best_bands import BANDED, BandResult
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Ints
from omegalens.posterior.shrinkage import Regularized
from omegalens.present import confounders
from omegalens.present.chains import nested_score
from omegalens.present.regression_verdicts import on_usefulness
from omegalens.resampling.row_order import row_order_caution
from omegalens.resampling.units import independent_units
from omegalens.validation.scoring import balanced_accuracy, chance_limit
from omegalens.validation.verdicts import beats_guessing
from omegalens.wording import counted, joined, listed

OF_PREDICTIONS = (TRAINED, REGULARIZED, FINAL_CLASSIFIER, FINAL_CALIBRATION)
"""The steps whose cautions hold for the predictions of new samples."""

_LEAST_HELD_OUT_R2 = 0.1

Cautions = Iterable[str | None]


def cautions(analysis: Analysis, *stages: Stage[Any]) -> list[str]:
    """The cautions of these stages and all that they need, if fresh; the earliest first."""
    chain = dict.fromkeys(each for stage in stages for each in _up_to(stage, analysis.recipe))
    fresh = (stage for stage in chain if stage.name in _BY_STAGE and analysis.is_fresh(stage))
    found = (each for stage in fresh for each in _BY_STAGE[stage.name](analysis[stage], analysis))
    return [caution for caution in dict.fromkeys(found) if caution]


def _up_to(stage: Stage[Any], recipe: Recipe) -> Iterator[Stage[Any]]:
    for needed in stage.needs(recipe):
        yield from _up_to(needed, recipe)
    yield stage


def _of_preparation(prepared: Prepared, analysis: Analysis) -> Cautions:
    yield row_order_caution(prepared.order_features)
    yield on_gross_outliers(prepared)
    yield from confounders.cautions(prepared, analysis)
    if not len(prepared.test):
        return
    units = prepared.units
    if prepared.held_out_data is not None:
        whole = prepared.whole
        units = independent_units(whole.X, whole.groups, find_replicates=False).labels
        units = units[prepared.rows]
    if count := int(np.isin(units[prepared.test], units[prepared.train]).sum()):
        cure = "Exclude them on Prepare." if prepared.held_out_data else "Run the analysis again."
        yield (
            f"Held-out scores are too good: {counted(count, 'held-out row')} of "
            f"{len(prepared.test):,} repeat a training row or share its group. {cure}"
        )


def on_gross_outliers(prepared: Prepared) -> str | None:
    said, ids = [], prepared.data.sample_ids
    reasons = (
        "the values lie far from all usual rows",
        "the target is far from what the rest imply",
    )
    for found, why in zip(prepared.gross_outliers, reasons, strict=True):
        if len(rows := prepared.rows[found]):
            names = "" if ids is None else f" ({listed([str(name) for name in ids[rows]])})"
            said.append(f"in row{'s' * (len(rows) > 1)} {row_numbers(rows)}{names}, {why}")
    if not said:
        return None
    return (
        f"Gross outliers can spoil this result: {'; '.join(said)}. Check for a typo, and correct "
        "or exclude such rows (in a recipe, under “excluded”, counted from 0)."
    )


def _of_training(trained: TrainingResult, analysis: Analysis) -> Cautions:
    if not analysis.is_fresh(VALIDATED):
        return [_on_held_out_classes(trained.prepared, trained.predict(trained.prepared.X))]
    return _of_validation(analysis[VALIDATED], analysis)


def _of_validation(validated: ValidationResult, analysis: Analysis) -> Cautions:
    validation = validated.validation
    if validation.chance_limit is not None and not beats_guessing(validation):
        yield (
            "Do not rely on this classifier or its markers: its cross-validated balanced accuracy, "
            f"{validation.methods[0].balanced_accuracy.mean():.3f}, is within reach of guessing "
            f"(up to {validation.chance_limit:.3f} on these samples)."
        )


def _on_held_out_classes(prepared: Prepared, predicted: Ints) -> str | None:
    assert prepared.target
    test = prepared.test
    if len(np.unique(codes := prepared.target.codes[test])) < 2:
        return None
    limit = chance_limit(np.unique(codes, return_inverse=True)[1], prepared.units[test])
    if balanced_accuracy(codes, predicted[test]) > limit:
        return None
    return _unproven(len(test), "guessing")


def _unproven(count: int, baseline: str) -> str:
    return (
        f"The {counted(count, 'held-out sample')} do not show that this model is better than "
        f"{baseline}, so what it uses may be chance. Validate it to find out."
    )


def _of_mapping(mapped: MappingResult, analysis: Analysis) -> Cautions:
    yield from mapped.fit.notes
    if analysis.recipe.maps_raw_data and (names := analysis.recipe.preparation.confounders):
        yield f"The given coefficients act on the raw data, not adjusted for {listed(names)}."


def _of_regularization(result: Regularized, analysis: Analysis) -> Cautions:
    if analysis.is_fresh(CALIBRATED):
        return [on_usefulness(analysis[CALIBRATED].scores)]
    if analysis.recipe.source.fit is None:
        return []  # a trained metric and given coefficients have their own cautions
    mapped = analysis[MAPPED]
    prepared, target, test = mapped.prepared, mapped.prepared.target, mapped.prepared.test
    if target is None or len(test) < 2:
        return []
    predicted = mapped.predictions(result.mapping.project(prepared.X))
    if target.values is None:
        return [_on_held_out_classes(prepared, predicted)]
    guess = target.values[prepared.train].mean()
    ours, theirs = (np.sum((each - target.values)[test] ** 2) for each in (predicted, guess))
    is_better = ours < (1 - _LEAST_HELD_OUT_R2) * theirs
    return [] if is_better else [_unproven(len(test), "predicting the mean")]


def _of_calibration(calibration: Calibration, analysis: Analysis) -> Cautions:
    recipe = analysis.recipe
    yield on_usefulness(calibration.scores)
    if recipe.source.is_given:
        yield (
            "Given coefficients cannot be fitted again, so every fold regularizes the same ones. "
            "If these samples took part in their fit, the chosen model's scores are too good."
        )
    yield _on_settings_by_hand(recipe)
    if analysis.is_fresh(CHAINS):
        compared = analysis[CHAINS]
        if compared.chains[compared.winner] == recipe.preparation:
            yield (
                "This preprocessing won a comparison on these samples, which can flatter its "
                f"scores. By the paper's method, its nested RMSECV is {nested_score(compared)}."
            )


def _on_settings_by_hand(recipe: Recipe) -> str | None:
    settings, mapping = recipe.regularization, recipe.mapping
    by_hand = {
        "strength γ": settings.method not in ("lagrange", "learned")
        and settings.strength is not None,
        "strength": settings.method == "learned" and settings.factor is not None,
        "share kept": settings.keep is not None,
        "number of components": recipe.source.has_components and mapping.components,
    }
    if not (names := [f"the {name}" for name, is_set in by_hand.items() if is_set]):
        return None
    return (
        f"You set {joined(names)} by hand. If the scores on these samples guided that choice, "
        "they are too good."
    )


def _of_bands(banded: BandResult, analysis: Analysis) -> Iterator[str | None]:
    if banded.small and not banded.small.is_good:
        yield banded.small.verdict
    yield _on_settings_by_hand(analysis.recipe)


def _of_intervals(interval: Interval, analysis: Analysis) -> Cautions:
    return [interval.doubt]


_BY_STAGE: dict[str, Callable[[Any, Analysis], Cautions]] = {
    PREPARED.name: _of_preparation,
    TRAINED.name: _of_training,
    VALIDATED.name: _of_validation,
    MAPPED.name: _of_mapping,
    REGULARIZED.name: _of_regularization,
    CALIBRATED.name: _of_calibration,
    BANDED.name: _of_bands,
    INTERVALS.name: _of_intervals,
}
