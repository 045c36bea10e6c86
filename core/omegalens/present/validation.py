"""The tables, charts and figures to quote of a validation."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from omegalens.analysis.classify.validation import VALIDATED, ValidationResult
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats
from omegalens.figures.charts import validation
from omegalens.present import markers
from omegalens.present.classifier_methods import of_validation, positive_of
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.validation.classification import UNTUNED_BASELINES
from omegalens.validation.positive import positive_index
from omegalens.validation.results import Validation
from omegalens.validation.verdicts import baseline_verdict, marker_verdict

_MOST_CURVES = 4
_SPREAD = "The band spans one standard deviation over the folds."


def _table(
    caption: str, build: Callable[[Validation], pd.DataFrame | None], **more: Any
) -> StepTable[ValidationResult]:
    return StepTable(caption, lambda result, _: build(result.validation), **more)


# `whole` tables list one method after another, so shortening them would drop the baselines.
TABLES = {
    "scores": _table(
        "Held-out scores: mean and standard deviation over the folds.",
        Validation.summary,
        printed=True,
        whole=True,
    ),
    "class scores": _table(
        "Held-out scores of each class against the rest.", Validation.class_table, whole=True
    ),
    "fold relevances": StepTable(markers.CAPTION, markers.table, shown=markers.SHOWN),
    "panels": _table(
        "Balanced accuracy with each fold's best features alone.",
        lambda result: result.panel_table() if len(result.panels.sizes) else None,
    ),
    "score against mu": _table(
        "Balanced accuracy at each μ, and the share of folds whose model used it.",
        Validation.mu_table,
    ),
    "confusion": _table(
        "Shares of each true class, and counts in an average repeat.",
        Validation.confusion_table,
        whole=True,
    ),
    "rejection": _table(
        "Accuracy when a share of the most uncertain samples is set aside.",
        Validation.rejection_table,
    ),
    "fold scores": _table("The scores of every fold.", Validation.fold_table, whole=True),
    "roc": _table("The true positive rate at each false positive rate.", Validation.roc_table),
}


def _folds_behind(result: Validation, scores: Floats) -> str:
    repeats = len(scores) // result.folds
    if repeats == result.repeats:
        return ""
    return f" The curve is from the last {'repeat' if repeats == 1 else f'{repeats} repeats'}."


def mu_caption(result: Validation) -> str:
    own = "the μ that each fold chose" if result.mu.searched else "the model's own μ"
    words = f"The curve's best point is optimistic. The reported scores use {own}."
    return words + _folds_behind(result, result.mu.scores)


def panel_caption(result: Validation) -> str:
    return _SPREAD + _folds_behind(result, result.panels.scores)


def charts(validated: ValidationResult, analysis: Analysis) -> list[Chart]:
    result, classes = validated.validation, len(validated.validation.classes)
    caption = f"Each point is one fold. {baseline_verdict(result)}"
    found = [Chart("methods", validation.methods(result), caption)]
    first = positive_index(result.classes, analysis.recipe.validation.positive_class)
    shown = sorted(range(classes), key=lambda k: k != first)
    for k in shown[: 1 if classes == 2 else _MOST_CURVES]:
        role = "The positive class" if k == first else "The class"
        caption = f"{role}, “{result.classes[k]}”, against the rest. {_SPREAD}"
        found.append(Chart(f"roc-{k + 1}", validation.roc(result, k), caption))
    found += [
        Chart("confusion", validation.confusion(result), "Mean ± standard deviation."),
        Chart(
            "fold-relevances",
            validation.relevances(result),
            "Each feature's part in the model, beside what it tells alone.",
        ),
        markers.chart(validated, markers.features(validated)[0]),
        Chart("mean-lambda", validation.mean_lambda(result), "Of the leading features."),
        Chart("rejection", validation.rejection(result), _SPREAD),
    ]
    if len(result.mu.mus) > 1:
        found.append(Chart("against-mu", validation.against_mu(result), mu_caption(result)))
    if len(result.panels.sizes):
        found.append(Chart("panels", validation.panels(result), panel_caption(result)))
    return found


def notes(validated: ValidationResult) -> list[str | None]:
    result = validated.validation
    return list(dict.fromkeys([*result.notes, marker_verdict(result)]))


def facts(validated: ValidationResult, analysis: Analysis) -> Facts:
    def spread(values: Floats) -> tuple[float, float]:
        return values.mean(), values.std(ddof=1)

    result, lvq = validated.validation, validated.validation.methods[0]
    rates = {"sensitivity": lvq.sensitivity, "specificity": lvq.specificity}
    return {
        "folds": result.folds,
        "repeats": result.repeats,
        "mus": result.mu.mus[result.mu.searched | (result.mu.shares > 0)].tolist(),
        # Without a search, older files, which have no temperature, ranked at one μ alone.
        "steadied": not result.mu.searched and result.inverse_temperature is not None,
        "logistic regression": any(m.method == "Logistic regression" for m in result.methods),
        "panel repeats": len(result.panels.scores) // result.folds,
        "baselines tuned": any(method.method == "PLS-DA" for method in result.methods),
        "untuned folds": any(note.endswith(UNTUNED_BASELINES) for note in result.notes),
        "ranked by contribution": result.relevances.contributions is not None,
        "marker tests": markers.method(validated),
        "scores": {"balanced accuracy": spread(lvq.balanced_accuracy), "AUC": spread(lvq.auc)},
        "class scores": {
            name: {measure: spread(values[:, k]) for measure, values in rates.items()}
            for k, name in enumerate(result.classes)
        },
    }


def headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    positive = positive_of(recipe, facts)
    scores = {f"{measure}, cross-validated": v for measure, v in facts["scores"].items()}
    if positive is not None:
        rates = facts["class scores"][positive]
        scores |= {f"{name} for “{positive}”": value for name, value in rates.items()}
    return {label: f"{mean:.3f} ± {sd:.3f}" for label, (mean, sd) in scores.items()}


STEP = Step(
    stage=VALIDATED,
    tables=TABLES,
    charts=charts,
    notes=notes,
    facts=facts,
    methods=of_validation,
    conclusion=lambda validated, _: baseline_verdict(validated.validation),
    headlines=headlines,
)
