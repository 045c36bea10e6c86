"""The model that is kept: the procedure that was validated, fitted on all usable rows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from omegalens.analysis.apply.classifier import Classifier
from omegalens.analysis.apply.intervals import Interval, interval_from
from omegalens.analysis.apply.limits import LIMITS, Limits
from omegalens.analysis.calibrate.calibration import CALIBRATED
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.classify.validation import VALIDATED, ValidationResult, final_mu
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.projector import Projector, projector_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.cohort import for_own_classes
from omegalens.analysis.recipe import Recipe
from omegalens.errors import InputError
from omegalens.progress import Progress, portion
from omegalens.wording import joined


@dataclass(frozen=True, eq=False)
class FinalClassifier:
    """`score` is the cross-validated balanced accuracy of its procedure, with its spread.

    `panel` names the features that it is restricted to, the best first. It is empty for all.
    """

    classifier: Classifier
    limits: Limits | None
    rows: int
    mu: float
    panel: tuple[str, ...]
    score: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class FinalCalibration:
    projector: Projector
    column_names: tuple[str, ...]
    limits: Limits | None
    interval: Interval
    rows: int


def _on_all_rows(analysis: Analysis, recipe: Recipe) -> Analysis:
    """An analysis in which all rows train, except those that a file or a column holds out."""
    own = tuple(row for row in recipe.preparation.excluded if row < len(analysis.data.X))
    recipe = recipe.updated({"preparation": {"held_out": 0.0, "excluded": own}})
    recipe = recipe.changed("preparation", for_own_classes(recipe.preparation, analysis.data))
    return replace(analysis, recipe=recipe, results={}, held_out_data=None)


def _limits(whole: Analysis, progress: Progress) -> Limits | None:
    with suppress(InputError):  # too few samples, as the predictions then say
        return whole.computed(LIMITS, progress)[LIMITS]
    return None


def panel_sizes(validated: ValidationResult) -> list[int]:
    """Those that a final classifier can have. Steps that mix channels need the whole spectrum."""
    steps, prepared = validated.prepared.settings, validated.prepared
    if steps.mixes_features:
        return []
    return [int(size) for size in validated.validation.panels.sizes if size < prepared.X.shape[1]]


def _panel(validated: ValidationResult, size: int) -> tuple[str, ...]:
    if size not in (sizes := panel_sizes(validated)):
        cure = f"Choose from {joined([str(each) for each in sizes])}."
        if not sizes:
            cure = (
                "Validate with smaller panels, and without normalization, baseline, scatter or "
                "filter steps or confounders."
            )
        raise InputError(f"No panel of {size} features was validated. {cure}")
    return tuple(validated.validation.relevance_table()["feature"][:size])


def _classifier(analysis: Analysis, progress: Progress) -> FinalClassifier:
    validated, size = analysis[VALIDATED], analysis.recipe.final.panel
    validation, prepared = validated.validation, validated.prepared
    recipe = analysis.recipe.changed("training.mu", final_mu(analysis, portion(progress, 0, 0.3)))
    scores, temperature = validation.methods[0].balanced_accuracy, validation.inverse_temperature
    panel: tuple[str, ...] = ()
    if size is not None and size != prepared.X.shape[1]:
        panel, panels = _panel(validated, size), validation.panels
        place = panels.sizes.tolist().index(size)
        scores, temperatures = panels.scores[:, place], panels.inverse_temperatures
        temperature = None if temperatures is None else float(temperatures[place])
        positions = prepared.preprocessing.positions[np.isin(prepared.data.feature_names, panel)]
        recipe = recipe.changed("preparation.keep", [(at, at) for at in positions])
    whole = _on_all_rows(analysis, recipe).computed(TRAINED, portion(progress, 0.3, 0.9))
    trained = whole[TRAINED]
    fitted, classes = trained.prepared.preprocessing, trained.target.classes
    return FinalClassifier(
        Classifier(fitted, trained.model, classes, None, temperature, is_panel=bool(panel)),
        _limits(whole, portion(progress, 0.9, 1)),
        len(trained.prepared.train),
        trained.mu,
        panel,
        (float(scores.mean()), float(scores.std(ddof=1))),
    )


def _calibration(analysis: Analysis, progress: Progress) -> FinalCalibration:
    scores = analysis[CALIBRATED].scores
    whole = _on_all_rows(analysis, analysis.recipe).computed(REGULARIZED, portion(progress, 0, 0.9))
    mapped = whole[MAPPED]
    return FinalCalibration(
        projector_of(mapped, whole[REGULARIZED].mapping),
        mapped.column_names,
        _limits(whole, portion(progress, 0.9, 1)),
        interval_from(scores.predicted[0] - scores.measured, analysis.recipe),
        len(mapped.prepared.train),
    )


FINAL_CLASSIFIER = Stage(
    name="final classifier",
    title="Final classifier",
    run=_classifier,
    sections=("final",),
    needs=lambda recipe: (VALIDATED,),
)
FINAL_CALIBRATION = Stage(
    name="final calibration",
    title="Final calibration",
    run=_calibration,
    sections=("final",),
    ignores=lambda recipe: ("final.panel",),
    needs=lambda recipe: (CALIBRATED,),
)


def final_stages(analysis: Analysis) -> list[Stage[Any]]:
    """Those that the fresh validation or calibration calls for."""
    recipe, stages = analysis.recipe, (FINAL_CLASSIFIER, FINAL_CALIBRATION)
    return [s for s in stages if recipe.final.all_rows and analysis.is_fresh(s.needs(recipe)[0])]
