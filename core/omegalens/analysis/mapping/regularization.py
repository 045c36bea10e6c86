"""Posterior regularization of the mapping under study."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.exports import coefficient_export
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.recipe import Recipe, RegularizationSettings
from omegalens.analysis.step import Chart, Facts, Step, Table
from omegalens.figures.charts import coefficients as charts
from omegalens.posterior.regularization import Regularized, Shrinkage
from omegalens.progress import Progress

_UNCHANGED = 1e-6


def regularized(
    shrinkage: Shrinkage, settings: RegularizationSettings, progress: Progress
) -> Regularized:
    return shrinkage.regularized(settings.method, settings.strength, progress=progress)


def _run(analysis: Analysis, progress: Progress) -> Regularized:
    return regularized(analysis[MAPPED].shrinkage, analysis.recipe.regularization, progress)


def _changes(result: Regularized, analysis: Analysis) -> dict[str, tuple[float, float]]:
    """Each measure before and after."""
    mapped = analysis[MAPPED]
    found = {"squared norm": (mapped.mapping.squared_norm, result.mapping.squared_norm)}
    for before, after in zip(*map(mapped.scores, (mapped.mapping, result.mapping)), strict=True):
        found[f"{before.name}, training"] = before.training, after.training
        if before.held_out is not None and after.held_out is not None:
            found[f"{before.name}, held out"] = before.held_out, after.held_out
    return found


def _table(result: Regularized, analysis: Analysis) -> pd.DataFrame:
    # A Lagrange search finds a strength of its own for each output.
    strength = ("strength", None, None if result.searches else result.strength)
    rows = [(measure, *values) for measure, values in _changes(result, analysis).items()]
    return pd.DataFrame([strength, *rows], columns=["measure", "before", "after"])


def _charts(result: Regularized, analysis: Analysis) -> Iterator[Chart]:
    mapped = analysis[MAPPED]
    given, name = mapped.mapping, mapped.fit.description
    before = charts.coefficients(mapped, given, "Before regularizing")
    if np.sum((result.omega - given.omega) ** 2) <= _UNCHANGED * given.squared_norm:
        yield Chart("coefficients", before, f"{name}. Regularizing leaves it as it is.")
        return
    after = charts.coefficients(mapped, result.mapping, "After regularizing")
    yield Chart("coefficients-before", before, f"{name}.")
    yield Chart("coefficients-after", after, "The vertical scale is this figure's own.")
    caption = "Points on the line are distances that regularizing has left as they were."
    yield Chart("distances", charts.distances(mapped, result.mapping), caption)


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    settings, strength = recipe.regularization, facts["strength"]
    if settings.method == "lagrange":
        how = "a BFGS search on the Lagrangian, stopped when its objective levelled off"
    else:
        how = f"Tikhonov shrinkage in closed form at γ = {strength:.4g}"
        if settings.strength is None:
            how += ", the value that best reproduced its outputs on left-out training samples"
        elif strength == 0:
            how += ", which gives the least norm for the same training outputs"
    rows = "centred" if recipe.mapping.center else "uncentred"
    kept = "; the intercept was adjusted to keep the mean output" if rows == "centred" else ""
    return [
        f"It was regularized after fitting (Strickert and Seifert 2012) on the {rows} training "
        f"rows, by {how}{kept}."
    ]


def _headlines(recipe: Recipe, facts: Facts) -> dict[str, str]:
    changes = facts["before and after"]
    is_tested = any(measure.endswith(", held out") for measure in changes)
    return {
        f"{measure}: before → after regularizing": f"{before:.3g} → {after:.3g}"
        for measure, (before, after) in changes.items()
        if not (is_tested and measure.endswith(", training"))
    }


REGULARIZED = Step(
    name="regularize",
    title="Regularization",
    place=50,
    run=_run,
    sections=("regularization",),
    needs=lambda recipe: (MAPPED,),
    effort=0.3,
    tables={
        "regularization": Table("The mapping before and after regularizing.", _table, printed=True),
        "coefficients": Table(
            "The regularized mapping. Each title names the data that it applies to.",
            lambda result, analysis: coefficient_export(analysis[MAPPED], result.mapping).table,
        ),
    },
    charts=_charts,
    facts=lambda result, a: {"strength": result.strength, "before and after": _changes(result, a)},
    methods=_methods,
    headlines=_headlines,
)
