"""The tables, charts and sentences of a calibration."""

from collections.abc import Iterator

from omegalens.analysis.calibrate.calibration import CALIBRATED, Calibration
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import calibration as figures
from omegalens.present.preparation import validated_samples
from omegalens.present.regression_verdicts import against_others, on_usefulness
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.validation.regression import MEASURES
from omegalens.wording import counted, decimals_of

SPREAD = "The standard deviation (sd) is over resampled samples and repeats."
NOISE = "The noise is two standard deviations of the difference, paired by sample."


TABLES: dict[str, StepTable[Calibration]] = {
    "calibration": StepTable(
        f"Out-of-fold scores on the same folds. Bias is predicted less measured. {SPREAD}",
        lambda result, _: result.scores.table(),
        printed=True,
    ),
}


def target_of(result: Calibration) -> str:
    return result.prepared.data.target_name or "target"


def charts(result: Calibration, analysis: Analysis) -> Iterator[Chart]:
    table, name = result.sample_table(), target_of(result)
    caption = "Each sample's out-of-fold prediction, averaged over the repeats."
    yield Chart("predicted-against-measured", figures.against_measured(table, name), caption)
    yield Chart("residuals", figures.residuals(table, name), "The largest are named.")
    caption = f"{against_others(result.scores)} {NOISE}"
    yield Chart("models", figures.errors(result.scores.table(), name), caption)


def notes(result: Calibration) -> list[str | None]:
    return [against_others(result.scores), *result.notes]


def conclusion(result: Calibration, analysis: Analysis) -> str:
    return on_usefulness(result.scores) or against_others(result.scores)


def quoted_scores(result: Calibration) -> dict[str, str]:
    """The chosen model's measures with their spread."""
    own = result.scores.table().iloc[0]
    decimals = dict.fromkeys(MEASURES, decimals_of(own["RMSECV"])) | {"R²": 3, "RPD": 1}
    decimals["R²"] += bool(own["R²"] > 0.998)
    return {m: f"{own[m]:z.{d}f} ± {own[f'{m} sd']:.{d}f}" for m, d in decimals.items()}


def facts(result: Calibration, analysis: Analysis) -> Facts:
    return {
        "calibration": quoted_scores(result),
        "calibration plan": (len(result.assignment), result.folds.count, result.scores.models[1]),
    }


def methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    repeats, folds, small = facts["calibration plan"]
    rows = validated_samples(recipe, facts)
    whole = f"groups (by “{facts['group']}”)" if facts["group"] else "identical rows"
    mapping = "" if recipe.source.is_given else "the mapping, "
    yield (
        f"The regression was scored by {counted(repeats, 'round')} of {folds}-fold "
        f"cross-validation of {rows}, with {whole} kept together. Preprocessing, {mapping}"
        "regularization and every automatic choice were fitted inside each fold, as were PLS, "
        f"ridge regression and a model on a {'few bands' if small == 'Bands' else small.lower()} "
        "for comparison. Standard deviations come from a bootstrap of the out-of-fold errors."
    )


def headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    scores = facts["calibration"]
    return {"RMSECV": scores["RMSECV"], "R², cross-validated": scores["R²"]}


STEP = Step(
    stage=CALIBRATED,
    tables=TABLES,
    charts=charts,
    notes=notes,
    facts=facts,
    methods=methods,
    conclusion=conclusion,
    headlines=headlines,
)
