"""What is shown and said of the models on the best bands alone."""

from collections.abc import Iterator

from omegalens.analysis.engine import Analysis
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.refit import REFITTED, RefitResult
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import ranking as charts
from omegalens.present.bands import stand_in, whole_groups
from omegalens.present.step import Chart, Facts, Step, StepTable


def _facts(refitted: RefitResult, analysis: Analysis) -> Facts:
    # False for results saved in format version 1, whose folds included the held-out file.
    apart = len(refitted.folds) < len(analysis[BANDED].prepared.rows)
    return {"refit folds": refitted.columns.shape[1], "refit without second file": apart}


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    folds = f"{facts['refit folds']}-fold " if "refit folds" in facts else ""
    rows = "all usable samples, the held-out ones included"
    if facts.get("refit without second file"):
        rows = "the first file's samples alone"
    yield (
        f"Models on the best {facts['listed']}s alone were scored by {folds}cross-validation of "
        f"{rows}{whole_groups(facts)}; preprocessing, mapping and {facts['listed']}s were found "
        "inside each fold."
    )
    yield from stand_in(recipe)


def _charts(refitted: RefitResult, analysis: Analysis) -> Iterator[Chart]:
    nouns = f"{analysis[BANDED].noun}s"
    caption = f"Each fold chose its own {nouns}, which can differ from those above."
    yield Chart("refit", charts.refit(refitted, nouns), caption)


STEP = Step(
    stage=REFITTED,
    tables={
        "refit": StepTable(
            "Cross-validated models on the best bands or features alone.",
            lambda refitted, _: refitted.table(),
            printed=True,
        )
    },
    charts=_charts,
    notes=lambda refitted: refitted.notes,
    facts=_facts,
    methods=_methods,
)
