"""What is shown and said of the other directions that would do."""

from collections.abc import Iterator

from omegalens.analysis.alternatives import (
    ALTERNATIVES,
    MOST_STEPS,
    Alternatives,
    settings_for,
)
from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import Recipe
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import ORANGE, axis, figure
from omegalens.present.step import Chart, Facts, Step, StepTable
from omegalens.wording import counted

_CLASSIFIER = (
    "The search for alternatives always uses GMLVQ with one full Λ and equal class weights."
)
_OVERALL = (
    "Each feature's share of the leading directions, over the steps that beat guessing. A step "
    "counts by its lead over the chance limit."
)


def verdict(found: Alternatives) -> str:
    """In how many directions the classes can be told apart."""
    count, at_once = int(found.removed[found.useful]), found.removed[1]
    score = f"the balanced accuracy, {found.scores[-1]:.3f}, is"
    guessing = f"within reach of guessing (up to {found.chance_limit:.3f} on these samples)"
    if not count:
        return f"No direction was found that tells the classes apart: {score} {guessing}."
    taken = f", taken {at_once} at a time" if 1 < at_once < count else ""
    start, directions = "The classes can be told apart in", counted(count, "direction") + taken
    if found.useful < len(found.scores):
        return f"{start} {directions}: with {count} removed, {score} {guessing}."
    still = f"with {found.removed[-2]} removed, {score} above guessing"
    if count == found.prepared.X.shape[1]:
        return f"{start} {directions}, and the data has no more: {still}."
    why = f"at its limit of {MOST_STEPS} steps" if found.useful == MOST_STEPS else "with none left"
    return f"{start} at least {directions}: {still}, and the search ended {why}."


def procedure(recipe: Recipe, folds: int) -> str:
    settings = settings_for(recipe)
    mu = "the automatic μ" if settings.mu == "auto" else f"μ = {settings.mu:.4g}"
    return (
        f"GMLVQ with one full Λ, equal class weights and {mu} was trained, Λ's leading directions "
        "(one fewer than there are classes) were projected out, and this was repeated until the "
        f"score fell to chance, for at most {MOST_STEPS} steps (Lövdal and Biehl 2024). Each of "
        f"{folds} folds of the training rows did so on its own, from the preprocessing on; the "
        "first step's score is the mean of up to three rounds of folds."
    )


def _charts(found: Alternatives, analysis: Analysis) -> Iterator[Chart]:
    if (overall := found.overall_relevances) is not None:
        data, y = found.prepared.data, axis("Relevance (share)")
        traces = [feature_trace(data, overall, "", ORANGE)]
        drawn = figure("Relevance over all useful steps", traces, feature_axis(data), y)
        yield Chart("overall-relevances", drawn, _OVERALL)


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    return [f"To find alternative directions, {procedure(recipe, facts['alternatives folds'])}"]


STEP = Step(
    stage=ALTERNATIVES,
    tables={
        "alternatives": StepTable(
            "The out-of-fold balanced accuracy with so many directions removed, and the score that "
            "guessing rarely exceeds.",
            lambda found, _: found.table(),
            printed=True,
        ),
        "overall relevances": StepTable(
            _OVERALL, lambda found, _: found.relevance_table(), printed=True
        ),
    },
    charts=_charts,
    notes=lambda found: [verdict(found), _CLASSIFIER],
    facts=lambda found, _: {"alternatives folds": found.folds},
    methods=_methods,
    conclusion=lambda found, _: verdict(found),
)
