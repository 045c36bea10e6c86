"""Repeated cross-validation of the recipe's regression, beside PLS, ridge and a few bands."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.folds import FoldEngine, FoldModel, calibration_engine, gathered, run
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Ints
from omegalens.progress import Progress, portion
from omegalens.resampling.folds import Folds, permuted_values
from omegalens.validation.quality import rms
from omegalens.validation.regression import CrossValidatedPredictions
from omegalens.validation.results import PermutationTest


@dataclass(frozen=True, eq=False)
class Calibration:
    """`assignment` (repeats, n) gives the fold in which each row of `prepared` was held out."""

    prepared: Prepared
    scores: CrossValidatedPredictions
    assignment: Ints
    notes: tuple[str, ...]

    @property
    def folds(self) -> Folds:
        return Folds(self.assignment)

    def sample_table(self) -> pd.DataFrame:
        """The chosen model's prediction of each sample, averaged over the repeats."""
        prepared, scores = self.prepared, self.scores
        predicted = scores.predicted[0].mean(axis=0)
        return pd.DataFrame(
            {
                "sample": prepared.sample_names,
                "measured": scores.measured,
                "predicted": predicted,
                "residual": predicted - scores.measured,
            }
        )


def _models(recipe: Recipe, prepared: Prepared) -> dict[str, FoldModel]:
    def plain(source: str) -> FoldModel:
        changes = {"source": source, "components": None, "center": True}
        return FoldModel(recipe.updated({"mapping": changes}), is_regularized=False)

    few = recipe.updated({"regularization": {"method": "bands", "keep": None}})
    name = "Few features" if prepared.gaps is None else "Bands"
    return {
        "Chosen": FoldModel(recipe),
        name: FoldModel(few),
        "PLS": plain("pls"),
        "Ridge": plain("ridge"),
    }


def _run(analysis: Analysis, progress: Progress) -> Calibration:
    recipe, prepared = analysis.recipe, analysis[PREPARED].for_cross_validation()
    engine, models = calibration_engine(analysis, prepared), _models(recipe, prepared)
    folds = prepared.folds(recipe.calibration.folds, recipe.calibration.repeats)
    tasks = [partial(engine.predict, [*models.values()], *split) for split in folds.splits()]
    predicted = gathered(folds, run(tasks, analysis, progress))
    scores = CrossValidatedPredictions(tuple(models), engine.y, predicted, engine.units)
    return Calibration(prepared, scores, folds.assignment, folds.notes)


def _null_score(
    engine: FoldEngine, recipe: Recipe, folds: Folds, index: int, progress: Progress
) -> float:
    random = np.random.default_rng([recipe.seed, index])
    shuffled = engine.with_target(permuted_values(engine.y, engine.units, random))
    parts = [
        shuffled.predict(
            [FoldModel(recipe)], *split, portion(progress, k / folds.count, (k + 1) / folds.count)
        )
        for k, split in enumerate(folds.splits())
    ]
    return rms(gathered(folds, parts) - shuffled.y)


def _test(analysis: Analysis, progress: Progress) -> PermutationTest:
    done, recipe = analysis[CALIBRATED], analysis.recipe
    count = recipe.calibration.permutations
    engine, first = calibration_engine(analysis, done.prepared), Folds(done.assignment[:1])
    tasks = [partial(_null_score, engine, recipe, first, index) for index in range(count)]
    null = np.array(run(tasks, analysis, progress))
    observed = rms(done.scores.predicted[0, 0] - engine.y)
    p_value = (1 + np.sum(null <= observed)) / (1 + count)
    return PermutationTest(observed, null, float(p_value))


CALIBRATED = Stage(
    name="calibrate",
    title="Calibration",
    run=_run,
    sections=("calibration",),
    ignores=lambda recipe: ("calibration.permutations",),
    needs=lambda recipe: (PREPARED, REGULARIZED),
    effort=20.0,
)
CALIBRATION_TEST = Stage(
    name="calibration permutation test",
    title="Permutation test of the calibration",
    run=_test,
    needs=lambda recipe: (CALIBRATED,),
    inputs=lambda analysis: analysis.recipe.calibration.permutations,
    effort=20.0,
)
