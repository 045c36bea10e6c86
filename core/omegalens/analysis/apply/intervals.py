"""How far a predicted measurement may be off, from out-of-fold residuals of the training rows."""

from dataclasses import dataclass
from functools import partial

from omegalens.analysis.engine import Analysis
from omegalens.analysis.folds import Model, gathered, measured_samples, run
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.analysis.step import Step
from omegalens.progress import Progress
from omegalens.validation.regression import COVERAGE, half_width

_FOLDS = 5


@dataclass(frozen=True)
class Interval:
    """`doubt` says why it may be too narrow."""

    half_width: float
    doubt: str | None = None


def _run(analysis: Analysis, progress: Progress) -> Interval:
    recipe, prepared = analysis.recipe, analysis[PREPARED]
    samples = measured_samples(analysis, prepared)
    folds = prepared.folds(_FOLDS)
    tasks = [partial(samples.predict, [Model(recipe)], *split) for split in folds.splits()]
    residuals = gathered(folds, run(tasks, analysis, progress))[0, 0] - samples.y
    doubt = None
    if recipe.mapping.source == "file":
        doubt = (
            "The intervals are too narrow if the given coefficients were fitted on these samples."
        )
    return Interval(half_width(residuals), doubt)


INTERVALS = Step(
    name="intervals",
    title="Prediction intervals",
    place=72,
    run=_run,
    needs=lambda recipe: (PREPARED, REGULARIZED),
    effort=2.0,
    facts=lambda interval, _: {"half width": interval.half_width},
    methods=lambda recipe, facts: [
        f"The {COVERAGE:.0%} prediction interval, ± {facts['half width']:.3g}, comes from the "
        "out-of-fold residuals of the training rows."
    ],
)
