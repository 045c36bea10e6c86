"""Posterior regularization of the mapping under study."""

from typing import Any

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.learned_prior import LEARNED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.recipe import Recipe
from omegalens.mapping import LinearMap
from omegalens.posterior.shrinkage import Regularized
from omegalens.progress import Progress, silent


def _learns_prior(recipe: Recipe) -> bool:
    """Beside a few bands or channels, the mapping on all channels is the default for spectra."""
    settings = recipe.regularization
    is_default = settings.method in SELECTED and settings.strength is None
    return settings.method == "learned" or (is_default and settings.against_target)


def _on_all_channels(analysis: Analysis, progress: Progress = silent) -> Regularized:
    mapped, settings = analysis[MAPPED], analysis.recipe.regularization
    if settings.method == "learned":
        return analysis[LEARNED].regularized(settings.factor)
    if _learns_prior(analysis.recipe) and mapped.prepared.gaps is not None:
        return analysis[LEARNED].regularized()
    reference = mapped.reference(analysis.recipe)
    return mapped.shrinkage.regularized(
        settings.method, settings.strength, reference, None, progress
    )


def whole_mapping(analysis: Analysis) -> LinearMap:
    """The regularized mapping on all channels, also where the recipe keeps only a few."""
    if analysis.recipe.regularization.method in SELECTED:
        return _on_all_channels(analysis).mapping
    return analysis[REGULARIZED].mapping


def _run(analysis: Analysis, progress: Progress) -> Regularized:
    settings = analysis.recipe.regularization
    if settings.method in SELECTED:
        return analysis[SELECTED[settings.method]].regularized(settings.keep)
    return _on_all_channels(analysis, progress)


def _needs(recipe: Recipe) -> tuple[Stage[Any], ...]:
    search = SELECTED.get(recipe.regularization.method, MAPPED)
    return (search, LEARNED) if _learns_prior(recipe) else (search,)


def noun_of(prepared: Prepared, method: str) -> str:
    """What a model on a few columns keeps: "band", "channel" or, for a table, "feature"."""
    return "feature" if prepared.gaps is None else method.removesuffix("s")


REGULARIZED = Stage(
    name="regularize",
    title="Regularization",
    run=_run,
    sections=("regularization",),
    needs=_needs,
    effort=0.3,
)
