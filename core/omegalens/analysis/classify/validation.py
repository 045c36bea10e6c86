"""Repeated validation of the recipe's classifier, from the data as read."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from omegalens.analysis.classify import validation_report
from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.methods import of_validation
from omegalens.analysis.engine import Analysis, Result, Stage
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import require_variation
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Step
from omegalens.progress import Progress
from omegalens.validation.classification import permutation_test, validate
from omegalens.validation.positive import positive_class
from omegalens.validation.results import PermutationTest, Validation
from omegalens.validation.verdicts import against_baselines

_SHUFFLING = "permutation test"


@dataclass(frozen=True, eq=False)
class Validated:
    prepared: Prepared
    validation: Validation


def _arguments(analysis: Analysis, prepared: Prepared) -> dict[str, Any]:
    """What the folds and the permutation test must have in common."""
    recipe, target = analysis.recipe, require_variation(prepared.target)
    return {
        "model": estimator_for(recipe.training, recipe.seed),
        # The folds take the place of the one split, so all usable rows go in, untouched.
        "X": prepared.unprocessed,
        "y": np.array(target.classes)[target.codes],
        "groups": prepared.units,
        "preprocessing": prepared.preprocessor(),
        "feature_names": prepared.source.feature_names,
        "random_state": recipe.seed,
        "n_jobs": analysis.workers.processes,
        "scheduler": analysis.workers.scheduler,
    }


def _run(analysis: Analysis, progress: Progress) -> Validated:
    prepared, settings = analysis[PREPARED].for_cross_validation(), analysis.recipe.validation
    # A wrong name is refused before the long work.
    positive_class(require_variation(prepared.target).classes, settings.positive_class)
    validation = validate(
        **_arguments(analysis, prepared),
        mus="auto" if settings.choose_mu else None,
        folds=settings.folds,
        repeats=settings.repeats,
        permutations=settings.permutations,
        panel_sizes="auto" if settings.panels else None,
        progress=progress,
    )
    return Validated(prepared, validation)


def _with(analysis: Analysis, permutations: int, positive: str | None) -> Analysis:
    """With the two settings that no fold depends on."""
    recipe = analysis.recipe
    settings = replace(recipe.validation, permutations=permutations, positive_class=positive)
    return replace(analysis, recipe=replace(recipe, validation=settings))


def _ignored(recipe: Recipe) -> tuple[str, ...]:
    later = ("validation.permutations", "validation.positive_class")  # see `settled`
    return (*later, "training.mu") if recipe.validation.choose_mu else later


VALIDATED = Step(
    name="validate",
    title="Validation",
    place=30,
    run=_run,
    sections=("validation", "training"),
    ignores=_ignored,
    needs=lambda recipe: (PREPARED,),
    effort=10.0,
    tables=validation_report.TABLES,
    charts=validation_report.charts,
    notes=validation_report.notes,
    facts=validation_report.facts,
    methods=of_validation,
    conclusion=lambda validated, _: against_baselines(validated.validation),
    headlines=validation_report.headlines,
)
FOLDS_ALONE = VALIDATED.running(lambda a, progress: _run(_with(a, 0, None), progress))
"""The same stage for the dashboard, where shuffles and the positive class follow the result."""


def shuffling(count: int) -> Stage[PermutationTest | None]:
    """A permutation test of the finished validation. `settled` makes it a part of that."""

    def run(analysis: Analysis, progress: Progress) -> PermutationTest | None:
        done = analysis[FOLDS_ALONE]
        arguments = _arguments(analysis, done.prepared)
        return permutation_test(done.validation, **arguments, permutations=count, progress=progress)

    return Stage(
        name=_SHUFFLING,
        title="The permutation test",
        run=run,
        needs=lambda recipe: (FOLDS_ALONE,),
        effort=10.0,
    )


def with_test(analysis: Analysis, test: PermutationTest | None) -> Analysis:
    """With `test` in place of any that the latest validation has."""
    results = {name: result for name, result in analysis.results.items() if name != _SHUFFLING}
    old = results[VALIDATED.name]
    validation = replace(old.value.validation, permutation=test)
    results[VALIDATED.name] = Result(old.key, replace(old.value, validation=validation))
    return replace(analysis, results=results)


def settled(analysis: Analysis) -> Analysis:
    """With a finished test in its validation, and a recipe that claims just what that holds."""
    if not analysis.is_fresh(VALIDATED):
        return analysis
    if analysis.is_fresh(stage := shuffling(0)):
        analysis = with_test(analysis, analysis[stage])
    validation, chosen = analysis[VALIDATED].validation, analysis.recipe.validation.positive_class
    shuffles = len(validation.permutation.null_scores) if validation.permutation else 0
    return _with(analysis, shuffles, chosen if chosen in validation.classes else None)
