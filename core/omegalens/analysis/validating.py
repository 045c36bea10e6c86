"""Repeated validation of the recipe's classifier, from the data as read."""

from dataclasses import dataclass, replace

import numpy as np

from omegalens.analysis.estimators import estimator_for
from omegalens.analysis.preparation import PREPARED, Prepared
from omegalens.analysis.stages import Analysis, Stage
from omegalens.analysis.target import require_variation
from omegalens.progress import Progress
from omegalens.validation.classification import validate
from omegalens.validation.results import Validation


@dataclass(frozen=True, eq=False)
class Validated:
    prepared: Prepared
    validation: Validation


def _run(analysis: Analysis, progress: Progress) -> Validated:
    prepared, recipe = analysis[PREPARED].for_cross_validation(), analysis.recipe
    data, settings, target = prepared.source, recipe.validation, require_variation(prepared.target)
    # The folds take the place of the one split, so all usable rows go in, untouched.
    validation = validate(
        estimator_for(recipe.training, recipe.seed),
        prepared.unprocessed,
        np.array(target.classes)[target.codes],
        groups=prepared.groups,
        preprocessing=prepared.preprocessor(),
        mus="auto" if settings.choose_mu else None,
        folds=settings.folds,
        repeats=settings.repeats,
        permutations=settings.permutations,
        panel_sizes="auto" if settings.panels else None,
        feature_names=data.feature_names,
        random_state=recipe.seed,
        n_jobs=analysis.workers.processes,
        scheduler=analysis.workers.scheduler,
        progress=progress,
    )
    return Validated(prepared, validation)


def _settings(analysis: Analysis) -> object:
    recipe = analysis.recipe
    training = replace(recipe.training, mu=0.0) if recipe.validation.choose_mu else recipe.training
    return recipe.validation, training


VALIDATED = Stage("validation", _run, _settings, needs=lambda recipe: (PREPARED,), effort=10.0)
