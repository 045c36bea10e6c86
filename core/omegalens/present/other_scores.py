"""What is shown and said of the other scores beside the sensitivity."""

from collections.abc import Iterator

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.rank.sensitivity_ranks import COMPARED
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import ranking as charts
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.wording import joined


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    others = [f"the {s.sentence}" for s in SCORES.values() if s.label in facts["compared"][1:]]
    yield f"This ranking was compared with {joined(others)}."


STEP = Step(
    stage=COMPARED,
    tables={"attribute scores": StepTable("Every score of every feature.", lambda r, _: r.table())},
    charts=lambda compared, _: [
        Chart("scores", charts.all_scores(compared), "Each score as percentiles."),
        Chart(
            "agreement", charts.rank_correlations(compared), "The rank correlation of each pair."
        ),
    ],
    facts=lambda compared, _: {"compared": compared.names},
    methods=_methods,
)
