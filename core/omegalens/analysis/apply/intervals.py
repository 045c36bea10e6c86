"""How far a predicted measurement may be off, from out-of-fold residuals of the training rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import FoldModel, calibration_engine, gathered, run
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats
from omegalens.progress import Progress
from omegalens.validation.regression import half_width

_FOLDS = 5


@dataclass(frozen=True)
class Interval:
    """`doubt` says why it may be too narrow."""

    half_width: float
    doubt: str | None = None


def _run(analysis: Analysis, progress: Progress) -> Interval:
    recipe, prepared = analysis.recipe, analysis[PREPARED]
    engine = calibration_engine(analysis, prepared)
    folds = prepared.folds(_FOLDS)
    tasks = [partial(engine.predict, [FoldModel(recipe)], *split) for split in folds.splits()]
    return interval_from(gathered(folds, run(tasks, analysis, progress))[0] - engine.y, recipe)


def interval_from(residuals: Floats, recipe: Recipe) -> Interval:
    """From out-of-fold residuals (repeats, n)."""
    doubt = None
    if recipe.source.is_given:
        doubt = (
            "The intervals are too narrow if the given coefficients were fitted on these samples."
        )
    return Interval(float(np.mean([half_width(each) for each in residuals])), doubt)


INTERVALS = Stage(
    name="intervals",
    title="Prediction intervals",
    run=_run,
    needs=lambda recipe: (PREPARED, REGULARIZED),
    effort=2.0,
)
