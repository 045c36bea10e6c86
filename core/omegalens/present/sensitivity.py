"""What is shown and said of the features' sensitivity."""

from collections.abc import Iterator

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.sensitivity_ranks import RANKED, RankingResult
from omegalens.analysis.recipe import Recipe
from omegalens.figures.charts import ranking as charts
from omegalens.present.step import Chart, Facts, Step, StepTable


def which_mapping(recipe: Recipe) -> str:
    return (
        f"the {'regularized' if recipe.ranking.regularized else 'original'} mapping on all features"
    )


def subsample(count: int, prepared: Prepared) -> str:
    """A clause for the methods paragraph, if a score used only some of the training rows."""
    return "" if count == len(prepared.train) else f", on {count:,} training rows drawn at random"


def _notes(ranked: RankingResult) -> Iterator[str]:
    if ranked.reason:
        yield ranked.reason
    if ranked.saturated:
        yield (
            "The sensitivity is saturated: holding out almost any feature swamps the mapping, so "
            "its scores level off."
        )
    if ranked.unmoved:
        yield f"Features whose sensitivity is zero, and which share a rank: {ranked.unmoved}."


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        f"Features were ranked by their {SCORES['sensitivity'].sentence}: the effect of holding "
        f"each out on the distances under {which_mapping(recipe)}, with p = {facts['p']:g}"
        f"{facts.get('ranked on', '')}."
    )


STEP = Step(
    stage=RANKED,
    tables={"ranks": StepTable("The features by their sensitivity.", lambda r, _: r.table(), True)},
    charts=lambda ranked, analysis: [
        Chart(
            "sensitivity",
            charts.sensitivities(ranked, analysis[BANDED] if analysis.is_fresh(BANDED) else None),
            "What holding out each feature does to the distances between mapped samples.",
        )
    ],
    notes=_notes,
    facts=lambda r, _: {"p": r.p, "ranked on": subsample(r.row_count, r.prepared)},
    methods=_methods,
)
