"""What is shown and said of the features' sensitivity."""

from collections.abc import Iterator

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.engine import Analysis
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.rank.best_bands import BANDED, BandResult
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


def disagreement(ranked: RankingResult, banded: BandResult | None) -> str | None:
    """Why the sensitivity and the bands put different things first, if they do."""
    if not banded or not banded.small or not len(banded.bands):
        return None
    top, (first, stop) = int(ranked.sensitivities.argmax()), banded.bands[0]
    if not first <= top < stop:
        data = ranked.prepared.data
        where = f"{data.feature_names[top]} {data.axis_unit}".strip()
        where = f"for “{where}”" if banded.gaps is None else f"at {where}"
    elif banded.sensitivities is not None and banded.sensitivities.argmax():
        where = f"for band {banded.sensitivities.argmax() + 1} among whole bands"
    else:
        return None
    noun = banded.noun
    return (
        f"The sensitivity is highest {where}, not for the first {noun} listed: it tells what the "
        f"full mapping leans on when nothing is refitted, and the list what serves a small model."
    )


def _charts(ranked: RankingResult, analysis: Analysis) -> Iterator[Chart]:
    banded = analysis.if_fresh(BANDED)
    caption = "What holding out each feature does to the distances between mapped samples."
    caption += f" {why}" if (why := disagreement(ranked, banded)) else ""
    yield Chart("sensitivity", charts.sensitivities(ranked, banded), caption)


def _methods(recipe: Recipe, facts: Facts) -> Iterator[str]:
    yield (
        f"Features were ranked by their {SCORES['sensitivity'].sentence}: the effect of holding "
        f"each out on the distances under {which_mapping(recipe)}, with p = {facts['p']:g}"
        f"{facts.get('ranked on', '')}."
    )


STEP = Step(
    stage=RANKED,
    tables={"ranks": StepTable("The features by their sensitivity.", lambda r, _: r.table(), True)},
    charts=_charts,
    notes=_notes,
    facts=lambda r, _: {"p": r.p, "ranked on": subsample(r.row_count, r.prepared)},
    methods=_methods,
)
