"""What is shown and said of the permutation tests of a validation and of a calibration."""

from typing import Any

import pandas as pd

from omegalens.analysis.calibrate.calibration import CALIBRATION_TEST
from omegalens.analysis.classify.validation import VALIDATION_TEST
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts.validation import permutation
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.validation.results import PermutationTest, p_in_words
from omegalens.wording import counted


def _numbers(test: PermutationTest, score: str) -> dict[str, float]:
    return {score: test.observed, "shuffles": len(test.null_scores), "p": test.p_value}


def _headline(numbers: Facts) -> str:
    return p_in_words(numbers["p"], numbers["shuffles"])


def _validation_charts(test: PermutationTest, analysis: Analysis) -> list[Chart]:
    caption = "The score with the true labels, among those with shuffled ones."
    return [Chart("permutation", permutation(test), caption)]


def _calibration_charts(test: PermutationTest, analysis: Analysis) -> list[Chart]:
    figure = permutation(test, f"RMSECV ({analysis.data.target_name})", "values")
    caption = "The error with the true values, among those with shuffled ones."
    return [Chart("calibration-permutation", figure, caption)]


def _validation_methods(recipe: Recipe, facts: Facts) -> list[str]:
    shuffles = counted(int(facts["permutation test"]["shuffles"]), "permutation")
    return [
        f"The balanced accuracy of the first repeat was tested against {shuffles} of the "
        f"labels{', which respected the groups' if facts['group'] else ''}."
    ]


def _calibration_methods(recipe: Recipe, facts: Facts) -> list[str]:
    shuffles = counted(int(facts["calibration test"]["shuffles"]), "permutation")
    return [f"The first round was repeated with {shuffles} of the target."]


OF_VALIDATION = Step(
    stage=VALIDATION_TEST,
    tables={
        "permutation test": StepTable(
            "The balanced accuracy of the first repeat, against shuffled labels.",
            lambda test, _: pd.DataFrame([_numbers(test, "observed")]),
            printed=True,
        )
    },
    charts=_validation_charts,
    facts=lambda test, _: {"permutation test": _numbers(test, "observed")},
    methods=_validation_methods,
    headlines=lambda recipe, facts: {"permutation p": _headline(facts["permutation test"])},
)
OF_CALIBRATION = Step(
    stage=CALIBRATION_TEST,
    tables={
        "calibration permutation test": StepTable(
            "The RMSECV of the first repeat, against shuffled values of the target.",
            lambda test, _: pd.DataFrame([_numbers(test, "RMSECV")]),
            printed=True,
        )
    },
    charts=_calibration_charts,
    facts=lambda test, _: {"calibration test": _numbers(test, "RMSECV")},
    methods=_calibration_methods,
    headlines=lambda recipe, facts: {
        "permutation p of the regression": _headline(facts["calibration test"])
    },
)
SHUFFLE_SETTINGS: dict[Stage[Any], str] = {
    VALIDATION_TEST: "validation.permutations",
    CALIBRATION_TEST: "calibration.permutations",
}
