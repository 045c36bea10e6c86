"""What is shown and said of the compared chains of preprocessing."""

from collections.abc import Iterator

import numpy as np

from omegalens.analysis.calibrate.comparison import CHAINS, ChainComparison
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.figures.charts import calibration as figures
from omegalens.figures.theme import Figure
from omegalens.present.calibration import NOISE, SPREAD
from omegalens.present.regression_verdicts import against_noise
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.wording import counted, decimals_of


def chart(compared: ChainComparison) -> Figure:
    return figures.errors(compared.table(), compared.target_name, "Preprocessing", compared.winner)


def nested_score(compared: ChainComparison) -> str:
    rmse, sd = compared.table().loc[:, ["RMSECV", "RMSECV sd"]].to_numpy()[-1]
    return f"{rmse:.{decimals_of(rmse)}f} ± {sd:.{decimals_of(rmse)}f}"


def verdict(compared: ChainComparison, own: PreparationSettings) -> str:
    names, winner = compared.scores.models, compared.winner
    quote = (
        f"For its model on all channels, quote the nested RMSECV, {nested_score(compared)}, for "
        "which the best was chosen anew inside each fold."
    )
    if own not in compared.chains or len(compared.chains) == 1:
        return f"“{names[winner]}” has the lowest RMSECV. {quote}"
    if (present := compared.chains.index(own)) == winner:
        second = next(k for k in np.argsort(compared.scores.rmse[:-1]) if k != winner)
        best, other, difference = against_noise(compared.scores, winner, second)
        return (
            f"Your preprocessing, “{names[winner]}”, has the lowest RMSECV: {best}, against "
            f"{other} for “{names[second]}”. {difference} {quote}"
        )
    best, other, difference = against_noise(compared.scores, winner, present)
    return (
        f"“{names[winner]}” has the lowest RMSECV: {best}, against {other} for your "
        f"“{names[present]}”. {difference} {quote}"
    )


def _facts(result: ChainComparison, analysis: Analysis) -> Facts:
    names = result.scores.models
    return {"chains": names[:-1], "best chain": (names[result.winner], nested_score(result))}


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        f"Of {counted(len(facts['chains']), 'chain')} of preprocessing "
        f"({'; '.join(facts['chains'])}), “{facts['best chain'][0]}” had the lowest "
        "cross-validated error; the error reported for it is from nested cross-validation."
    )


def _headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    name, score = facts["best chain"]
    return {f"RMSECV of the best preprocessing ({name}), nested, all channels": score}


STEP = Step(
    stage=CHAINS,
    tables={
        "preprocessing": StepTable(
            f"The chains of preprocessing on the same folds. The last row is nested. {SPREAD}",
            lambda result, _: result.table(),
            printed=True,
        )
    },
    charts=lambda result, analysis: [
        Chart(
            "preprocessing",
            chart(result),
            f"{verdict(result, analysis.recipe.preparation)} {NOISE}",
        )
    ],
    notes=lambda result: result.notes,
    facts=_facts,
    methods=_methods,
    headlines=_headlines,
)
