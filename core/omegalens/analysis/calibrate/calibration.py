"""Repeated cross-validation of the recipe's regression, beside PLS, ridge and a few bands."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from omegalens.analysis.calibrate import calibration_report as report
from omegalens.analysis.calibrate.refitting import Model, Samples, gathered, run, samples_of
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Step
from omegalens.arrays import Ints
from omegalens.progress import Progress, portion
from omegalens.validation.folds import Folds
from omegalens.validation.quality import rms
from omegalens.validation.regression import CrossValidated, permuted_values
from omegalens.validation.results import PermutationTest
from omegalens.wording import counted

_GIVEN = (
    "Given coefficients cannot be fitted again, so every fold regularizes the same ones. If these "
    "samples took part in their fit, the chosen model's scores are too good."
)
_SET_BY_HAND = (
    "The {} was set by hand and is the same in every fold. If it was picked by its scores on "
    "these samples, the chosen model's scores are too good."
)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`assignment` (repeats, n) gives the fold in which each row of `prepared` was held out."""

    prepared: Prepared
    scores: CrossValidated
    assignment: Ints
    notes: tuple[str, ...]
    permutation: PermutationTest | None = None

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


def _models(recipe: Recipe, prepared: Prepared) -> dict[str, Model]:
    def plain(source: str) -> Model:
        changes = {"source": source, "components": None, "center": True}
        return Model(recipe.updated({"mapping": changes}), is_regularized=False)

    few = recipe.updated({"regularization": {"method": "bands", "keep": None}})
    name = "Few features" if prepared.gaps is None else "Bands"
    return {"Chosen": Model(recipe), name: Model(few), "PLS": plain("pls"), "Ridge": plain("ridge")}


def _notes(recipe: Recipe, prepared: Prepared, samples: Samples, folds: Folds) -> list[str]:
    notes, settings = list(folds.notes), recipe.regularization
    if prepared.groups is None and (copies := len(samples.units) - samples.units.max() - 1):
        notes.append(f"Identical rows share a fold: {counted(copies, 'row')} repeating another.")
    if twins := samples.twins(prepared, folds):
        notes.append(twins)
    if recipe.mapping.source == "file":
        notes.append(_GIVEN)
    by_hand = {
        "strength γ": settings.method == "svd" and settings.strength is not None,
        "share kept": settings.method in ("bands", "channels") and settings.keep is not None,
        "number of components": recipe.mapping.source == "pls" and recipe.mapping.components,
    }
    return notes + [_SET_BY_HAND.format(name) for name, is_set in by_hand.items() if is_set]


def _folds(analysis: Analysis, progress: Progress) -> Calibration:
    recipe, prepared = analysis.recipe, analysis[PREPARED].for_cross_validation()
    samples, models = samples_of(analysis, prepared), _models(recipe, prepared)
    folds = samples.folds(recipe.calibration.folds, recipe.calibration.repeats, recipe.seed)
    tasks = [partial(samples.predict, [*models.values()], *split) for split in folds.splits()]
    predicted = gathered(folds, run(tasks, analysis, progress))
    scores = CrossValidated(tuple(models), samples.measured, predicted, samples.units)
    notes = _notes(recipe, prepared, samples, folds)
    return Calibration(prepared, scores, folds.assignment, tuple(notes))


def _null_score(
    samples: Samples, recipe: Recipe, folds: Folds, index: int, progress: Progress
) -> float:
    random = np.random.default_rng([recipe.seed, index])
    shuffled = samples.with_target(permuted_values(samples.measured, samples.units, random))
    parts = [
        shuffled.predict(
            [Model(recipe)], *split, portion(progress, k / folds.count, (k + 1) / folds.count)
        )
        for k, split in enumerate(folds.splits())
    ]
    return rms(gathered(folds, parts) - shuffled.measured)


def _tested(analysis: Analysis, progress: Progress) -> Calibration:
    done, recipe = analysis[CALIBRATION_FOLDS], analysis.recipe
    if not (count := recipe.calibration.permutations):
        return done
    samples, first = samples_of(analysis, done.prepared), Folds(done.assignment[:1])
    tasks = [partial(_null_score, samples, recipe, first, index) for index in range(count)]
    null = np.array(run(tasks, analysis, progress))
    observed = rms(done.scores.predicted[0, 0] - samples.measured)
    p_value = (1 + np.sum(null <= observed)) / (1 + count)
    return replace(done, permutation=PermutationTest(observed, null, float(p_value)))


CALIBRATION_FOLDS = Stage(
    name="calibration folds",
    title="Calibration",
    run=_folds,
    sections=("calibration",),
    ignores=lambda recipe: ("calibration.permutations",),
    needs=lambda recipe: (PREPARED, REGULARIZED),
    effort=20.0,
)
CALIBRATED = Step(
    name="calibrate",
    title="Calibration",
    place=52,
    run=_tested,
    sections=("calibration",),
    needs=lambda recipe: (CALIBRATION_FOLDS,),
    effort=3.0,
    tables=report.TABLES,
    charts=report.charts,
    notes=report.notes,
    facts=report.facts,
    methods=report.methods,
    conclusion=report.conclusion,
    headlines=report.headlines,
)


def with_finished_shuffles(analysis: Analysis) -> Analysis:
    """A permutation test that is cancelled, or still runs, leaves the calibration as it was."""
    if (last := analysis.latest(CALIBRATED)) is None:
        return analysis
    count = len(last.permutation.null_scores) if last.permutation else 0
    before = replace(analysis, recipe=analysis.recipe.changed("calibration.permutations", count))
    return before if before.is_fresh(CALIBRATED) else analysis
