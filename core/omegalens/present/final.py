"""What is said of the final models, and the line that says which model is in use."""

import pandas as pd

from omegalens.analysis.apply.final import (
    FINAL_CALIBRATION,
    FINAL_CLASSIFIER,
    FinalCalibration,
    FinalClassifier,
)
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.present.exports import exported
from omegalens.present.step import Facts, Step, StepTable
from omegalens.validation.regression import COVERAGE
from omegalens.wording import counted, measured


def model_in_use(recipe: Recipe, facts: Facts) -> str:
    """For each model that predicts new samples: its rows, its μ, and the score that is its own."""
    steps, sentences = facts["steps"], []
    rows = "rows that are not held out" if recipe.preparation.test_rows else "usable rows"
    if FINAL_CLASSIFIER.name in steps:
        final, (mean, sd) = facts["final classifier"], facts["final classifier"]["score"]
        panel = f" from a panel of {len(final['panel'])}" if final["panel"] else ""
        sentences.append(
            f"The classifier predicts{panel} after training on all {final['rows']:,} {rows} "
            f"at μ = {final['mu']:.3g}; its cross-validated balanced accuracy is "
            f"{mean:.3f} ± {sd:.3f}."
        )
    elif "train" in steps:
        accuracy = facts["training"].get("held-out accuracy")
        model = f"The classifier was trained at μ = {facts.get('mu', recipe.training.mu):.3g}"
        sentences.append(_of_the_split(model, "accuracy", accuracy, facts))
    if FINAL_CALIBRATION.name in steps:
        sentences.append(
            f"The regression was fitted on all {facts['final rows']:,} {rows}; its RMSECV is "
            f"{facts['calibration']['RMSECV']}."
        )
    elif "regularize" in steps and not facts.get("final classifier", {}).get("panel"):
        measure = "accuracy" if recipe.preparation.target_kind == "classes" else "RMSE"
        scores = {name.lower(): pair[1] for name, pair in facts["before and after"].items()}
        score = scores.get(f"{measure.lower()}, held out")
        sentences.append(_of_the_split("The mapping was regularized", measure, score, facts))
    return " ".join(sentences)


def _of_the_split(model: str, measure: str, score: float | None, facts: Facts) -> str:
    count = sum(file["training"] for file in facts.get("samples", ()))
    rows = f"the {counted(count, 'training row')}" if count else "the training rows"
    tested = "it has no held-out score"
    if score is not None:
        tested = f"its held-out {measure} is {measured(measure, score)}"
    return f"{model} on {rows}; {tested}."


def _classifier_facts(final: FinalClassifier, analysis: Analysis) -> Facts:
    own = {"rows": final.rows, "mu": final.mu, "panel": final.panel, "score": final.score}
    return {"final classifier": own}


def _classifier_methods(recipe: Recipe, facts: Facts) -> list[str]:
    final = facts["final classifier"]
    panel = ""
    if names := final["panel"]:
        panel = f", with the {counted(len(names), 'feature')} that ranked best over the folds"
    return [
        f"The final classifier was trained by the same procedure on all {final['rows']:,} samples "
        f"that were validated{panel}, at μ = {final['mu']:.3g}. Its probabilities were calibrated "
        "on the out-of-fold margins."
    ]


def _panel_table(final: FinalClassifier, analysis: Analysis) -> pd.DataFrame | None:
    ranks = range(1, len(final.panel) + 1)
    return pd.DataFrame({"rank": ranks, "feature": final.panel}) if final.panel else None


def _coefficients(final: FinalCalibration, analysis: Analysis) -> pd.DataFrame:
    return exported(final.projector, analysis.data.feature_names, final.column_names).table


def _calibration_methods(recipe: Recipe, facts: Facts) -> list[str]:
    return [
        f"The final model was fitted by the same procedure on all {facts['final rows']:,} samples "
        f"that were cross-validated. Its {COVERAGE:.0%} prediction interval, "
        f"± {facts['final half width']:.3g}, comes from their out-of-fold residuals."
    ]


OF_CLASSIFIER = Step(
    stage=FINAL_CLASSIFIER,
    tables={
        "panel": StepTable("The features of the final classifier.", _panel_table, printed=True)
    },
    facts=_classifier_facts,
    methods=_classifier_methods,
)
OF_CALIBRATION = Step(
    stage=FINAL_CALIBRATION,
    tables={
        "coefficients": StepTable(
            "The model that predicts new samples. Each title names the data that it applies to.",
            _coefficients,
        )
    },
    facts=lambda final, _: {
        "final rows": final.rows,
        "final half width": final.interval.half_width,
    },
    methods=_calibration_methods,
)
