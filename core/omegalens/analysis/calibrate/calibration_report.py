"""The tables, charts and sentences of a calibration."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from omegalens.analysis.calibrate.verdicts import against_others, decimals_of, on_usefulness
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Chart, Facts, Table
from omegalens.figures.charts import calibration as figures
from omegalens.figures.charts.validation import permutation
from omegalens.figures.theme import Figure
from omegalens.validation.regression import MEASURES
from omegalens.validation.results import p_in_words
from omegalens.wording import counted

if TYPE_CHECKING:
    from omegalens.analysis.calibrate.calibration import Calibration

SPREAD = "The standard deviation (sd) is over resampled samples and repeats."
NOISE = "The noise is two standard deviations of the difference, paired by sample."


def _test(result: Calibration) -> dict[str, float] | None:
    if test := result.permutation:
        return {"RMSECV": test.observed, "shuffles": len(test.null_scores), "p": test.p_value}
    return None


TABLES: dict[str, Table[Calibration]] = {
    "calibration": Table(
        f"Out-of-fold scores on the same folds. Bias is predicted less measured. {SPREAD}",
        lambda result, _: result.scores.table(),
        printed=True,
    ),
    "calibration permutation test": Table(
        "The RMSECV of the first repeat, against shuffled values of the target.",
        lambda result, _: pd.DataFrame([_test(result)]) if result.permutation else None,
        printed=True,
    ),
}


def target_of(result: Calibration) -> str:
    return result.prepared.data.target_name or "target"


def permutation_chart(result: Calibration) -> Figure:
    assert result.permutation
    return permutation(result.permutation, f"RMSECV ({target_of(result)})", "values")


def charts(result: Calibration, analysis: Analysis) -> Iterator[Chart]:
    table, name = result.sample_table(), target_of(result)
    caption = "Each sample's out-of-fold prediction, averaged over the repeats."
    yield Chart("predicted-against-measured", figures.against_measured(table, name), caption)
    yield Chart("residuals", figures.residuals(table, name), "The largest are named.")
    caption = f"{against_others(result.scores)} {NOISE}"
    yield Chart("models", figures.errors(result.scores.table(), name), caption)
    if result.permutation:
        caption = "The error with the true values, among those with shuffled ones."
        yield Chart("calibration-permutation", permutation_chart(result), caption)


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
        "calibration test": _test(result),
    }


def methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    repeats, folds, small = facts["calibration plan"]
    rows = "the first file's samples" if facts["held-out file"] else "all usable samples"
    whole = f"groups (by “{facts['group']}”)" if facts["group"] else "identical rows"
    mapping = "" if recipe.mapping.source == "file" else "the mapping, "
    yield (
        f"The regression was scored by {counted(repeats, 'round')} of {folds}-fold "
        f"cross-validation of {rows}, with {whole} kept together. Preprocessing, {mapping}"
        "regularization and every automatic choice were fitted inside each fold, as were PLS, "
        f"ridge regression and a model on a {'few bands' if small == 'Bands' else small.lower()} "
        "for comparison. Standard deviations come from a bootstrap of the out-of-fold errors."
    )
    if test := facts["calibration test"]:
        yield (
            f"The first round was repeated with {counted(int(test['shuffles']), 'permutation')} "
            "of the target."
        )


def headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    scores, test = facts["calibration"], facts["calibration test"]
    found = {"RMSECV": scores["RMSECV"], "R², cross-validated": scores["R²"]}
    if test:
        found["permutation p of the regression"] = p_in_words(test["p"], test["shuffles"])
    return found
