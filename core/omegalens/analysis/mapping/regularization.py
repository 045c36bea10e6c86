"""Posterior regularization of the mapping under study."""

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.recipe import RegularizationSettings
from omegalens.mapping import LinearMap
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.posterior.shrinkage import Regularized, Shrinkage
from omegalens.progress import Progress, silent


def on_all_channels(
    shrinkage: Shrinkage,
    reference: TargetAndGroups,
    settings: RegularizationSettings,
    progress: Progress = silent,
) -> Regularized:
    return shrinkage.regularized(settings.method, settings.strength, reference, progress=progress)


def whole_mapping(analysis: Analysis) -> LinearMap:
    """The regularized mapping on all channels, also where the recipe keeps only a few."""
    mapped, settings = analysis[MAPPED], analysis.recipe.regularization
    if settings.method not in SELECTED:
        return analysis[REGULARIZED].mapping
    return on_all_channels(mapped.shrinkage, mapped.reference(analysis.recipe), settings).mapping


def _run(analysis: Analysis, progress: Progress) -> Regularized:
    mapped, settings = analysis[MAPPED], analysis.recipe.regularization
    if settings.method in SELECTED:
        return analysis[SELECTED[settings.method]].regularized(settings.keep)
    return on_all_channels(mapped.shrinkage, mapped.reference(analysis.recipe), settings, progress)


def noun_of(prepared: Prepared, method: str) -> str:
    """What a model on a few columns keeps: "band", "channel" or, for a table, "feature"."""
    return "feature" if prepared.gaps is None else method.removesuffix("s")


REGULARIZED = Stage(
    name="regularize",
    title="Regularization",
    run=_run,
    sections=("regularization",),
    needs=lambda recipe: (SELECTED.get(recipe.regularization.method, MAPPED),),
    effort=0.3,
)
