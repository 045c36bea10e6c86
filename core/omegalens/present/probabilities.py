"""What is shown and said of the calibrated probabilities."""

from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts.decisions import reliability
from omegalens.present.step import Chart, Facts, Step, StepTable


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    return [
        "Probabilities are a softmax of the relative margins, with one temperature fitted to the "
        f"out-of-fold margins of a {facts['calibration folds']}-fold cross-validation of the "
        f"training rows{', with groups kept whole' if facts['group'] else ''}."
    ]


_RELIABILITY = "How often the out-of-fold predictions with each probability are right."


STEP = Step(
    stage=OUT_OF_FOLD,
    tables={"reliability": StepTable(_RELIABILITY, lambda result, _: result.reliability_table())},
    charts=lambda r, _: [Chart("reliability", reliability(r.reliability_table()), _RELIABILITY)],
    facts=lambda result, _: {"calibration folds": len(result.models) - 1},
    methods=_methods,
)
