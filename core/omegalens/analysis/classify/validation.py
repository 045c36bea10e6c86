"""Repeated validation of the recipe's classifier, from the data as read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.markers import tested_markers
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.prepare.confounders import design
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.target import require_variation
from omegalens.progress import Progress
from omegalens.validation.classification import permutation_test, searched_mu, validate
from omegalens.validation.marker_tests import MarkerTests
from omegalens.validation.results import PermutationTest, Validation
from omegalens.validation.verdicts import marker_verdict


@dataclass(frozen=True, eq=False)
class ValidationResult:
    prepared: Prepared
    validation: Validation
    markers: MarkerTests | None
    """Of the prepared features. Older files have none."""


def _arguments(analysis: Analysis, prepared: Prepared) -> dict[str, Any]:
    """What the folds and the permutation test must have in common."""
    recipe, target = analysis.recipe, require_variation(prepared.target)
    adjusted = prepared.settings.confounders
    return {
        "model": estimator_for(recipe.training, recipe.seed),
        # The folds take the place of the one split, so all usable rows go in, as read.
        "X": prepared.unprocessed,
        "y": np.array(target.classes)[target.codes],
        "groups": prepared.units,
        "preprocessing": prepared.preprocessor(),
        "confounders": design(prepared.source, adjusted, prepared.rows) if adjusted else None,
        "feature_names": prepared.source.feature_names,
        "random_state": recipe.seed,
        "n_jobs": analysis.workers.processes,
        "scheduler": analysis.workers.scheduler,
    }


def _run(analysis: Analysis, progress: Progress) -> ValidationResult:
    prepared, settings = analysis[PREPARED].for_cross_validation(), analysis.recipe.validation
    validation = validate(
        **_arguments(analysis, prepared),
        mus="auto" if settings.choose_mu else None,
        folds=settings.folds,
        repeats=settings.repeats,
        panel_sizes="auto" if settings.panels else None,
        progress=progress,
    )
    if coinciding := analysis[PREPARED].coinciding:
        notes = tuple(note for note in validation.notes if note != marker_verdict(validation))
        validation = replace(validation, coinciding=coinciding, notes=notes)
    return ValidationResult(prepared, validation, tested_markers(prepared))


def final_mu(analysis: Analysis, progress: Progress) -> float | str:
    """The setting of μ that the validated procedure takes on all of its rows."""
    if not analysis.recipe.validation.choose_mu:
        return analysis.recipe.training.mu
    prepared = analysis[PREPARED].for_cross_validation()
    return searched_mu(**_arguments(analysis, prepared), progress=progress)


def _ignored(recipe: Recipe) -> tuple[str, ...]:
    later = ("validation.permutations", "validation.positive_class")  # no fold depends on them
    return (*later, "training.mu") if recipe.validation.choose_mu else later


VALIDATED = Stage(
    name="validate",
    title="Validation",
    run=_run,
    sections=("validation", "training"),
    ignores=_ignored,
    needs=lambda recipe: (PREPARED,),
    effort=10.0,
)


def _test(analysis: Analysis, progress: Progress) -> PermutationTest:
    done, count = analysis[VALIDATED], analysis.recipe.validation.permutations
    arguments = _arguments(analysis, done.prepared)
    test = permutation_test(done.validation, **arguments, permutations=count, progress=progress)
    assert test, "it runs only with shuffles"
    return test


VALIDATION_TEST = Stage(
    name="permutation test",
    title="Permutation test",
    run=_test,
    needs=lambda recipe: (VALIDATED,),
    inputs=lambda analysis: analysis.recipe.validation.permutations,
    effort=10.0,
)
