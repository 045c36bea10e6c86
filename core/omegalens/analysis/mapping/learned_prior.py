"""Learning the prior of the mapping under study, and whether SNV would let it predict better."""

from dataclasses import replace

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.band_search import SLIDER_SETTINGS
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.linear.least_squares import pseudoinverse
from omegalens.mapping import LinearMap
from omegalens.posterior.learned import LearnedPrior
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.posterior.priors import operators, plain
from omegalens.posterior.selection import band_variances
from omegalens.progress import Progress, portion

_CLEAR_GAIN = 0.85  # of the error


def _learned(
    prepared: Prepared, mapping: LinearMap, reference: TargetAndGroups, progress: Progress
) -> LearnedPrior:
    X, positions, gaps = prepared.X_train, prepared.preprocessing.positions, prepared.gaps
    if gaps is None:  # a table's columns have no neighbours
        priors = plain(len(positions))
    else:
        variances = band_variances(X, mapping.project(X), reference, positions, gaps, prepared.seed)
        priors = operators(positions, gaps, variances)
    return LearnedPrior(X, mapping, reference, priors, progress)


def _run(analysis: Analysis, progress: Progress) -> LearnedPrior:
    mapped = analysis[MAPPED]
    return _learned(mapped.prepared, mapped.mapping, mapped.reference(analysis.recipe), progress)


LEARNED = Stage(
    name="learned prior",
    title="Learning the prior",
    run=_run,
    sections=("regularization",),
    ignores=lambda recipe: SLIDER_SETTINGS,
    needs=lambda recipe: (MAPPED,),
)


def _snv_gain(analysis: Analysis, progress: Progress) -> tuple[float, float] | None:
    """The errors on training rows left out without and with SNV, if SNV clearly lowers it."""
    prepared, recipe = analysis[MAPPED].prepared, analysis.recipe
    reference = analysis[MAPPED].reference(recipe)
    if prepared.gaps is None or prepared.settings.scatter != "none" or recipe.source.is_given:
        return None
    if reference.target is None or not reference.is_measured:
        return None
    errors = []
    for k, scatter in enumerate(("none", "snv")):
        rows = prepared.with_settings(replace(prepared.settings, scatter=scatter))
        fit = pseudoinverse(rows.X_train, reference.target)
        errors.append(_learned(rows, fit, reference, portion(progress, k / 2, (k + 1) / 2)).error)
    return (errors[0], errors[1]) if errors[1] < _CLEAR_GAIN * errors[0] else None


SNV_GAIN = Stage(
    name="gain of SNV",
    title="Trying SNV",
    run=_snv_gain,
    sections=("regularization",),
    ignores=lambda recipe: SLIDER_SETTINGS,
    needs=lambda recipe: (MAPPED,),
)
