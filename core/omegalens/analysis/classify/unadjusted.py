"""The classifier as it would be without adjusting for confounders, to compare with."""

from dataclasses import replace

from omegalens.analysis.classify.training import TRAINED, TrainingResult, train
from omegalens.analysis.engine import Analysis, Stage
from omegalens.progress import Progress


def _run(analysis: Analysis, progress: Progress) -> TrainingResult:
    trained = analysis[TRAINED]
    prepared = trained.prepared.with_settings(replace(trained.prepared.settings, confounders=()))
    return train(prepared.filled(), trained.settings, analysis.recipe.seed, progress)


UNADJUSTED = Stage(
    name="unadjusted", title="Training without adjustment", run=_run, needs=lambda _: (TRAINED,)
)
