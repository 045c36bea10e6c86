"""Analyses with a few settings changed, as in `training__mu=1.0`."""

from dataclasses import replace

from omegalens.analysis.engine import Analysis
from omegalens.analysis.recipe import default_recipe


def changed(analysis, **settings):
    recipe = analysis.recipe
    for name, value in settings.items():
        recipe = recipe.changed(name.replace("__", "."), value)
    return replace(analysis, recipe=recipe)


def analysis_of(data, **settings):
    return changed(Analysis(data, default_recipe(data)), **settings)
