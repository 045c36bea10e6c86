"""Analyses with a few settings changed, as in `training__mu=1.0`."""

from dataclasses import replace

from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import default_recipe
from omegalens.present.steps import FOR_MEASUREMENTS, STEPS


def changed(analysis, **settings):
    recipe = analysis.recipe
    for name, value in settings.items():
        recipe = recipe.changed(name.replace("__", "."), value)
    return replace(analysis, recipe=recipe)


def analysis_of(data, **settings):
    return changed(Analysis(data, default_recipe(data)), **settings)


def steps_for(kind):
    """Every step that a target of "classes" or "values" can take."""
    return [step for step in STEPS if kind == "values" or step not in FOR_MEASUREMENTS]
