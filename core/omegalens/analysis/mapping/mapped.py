"""The linear mapping under study, wherever it comes from."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from omegalens import memory
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.given import given_fit
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.sources import FittedMapping, TrainingRows, lvq_fit
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.outputs import TargetAndGroups
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.progress import Progress
from omegalens.validation import quality
from omegalens.wording import counted

_TUNING_FOLDS = 7


@dataclass(frozen=True, eq=False)
class MappingResult:
    """A mapping of the prepared data."""

    prepared: Prepared
    fit: FittedMapping
    column_names: tuple[str, ...]
    predicts_target: bool
    """Whether its one output is meant to be in the units of a measured target."""
    center: bool

    @property
    def mapping(self) -> LinearMap:
        return self.fit.mapping

    @cached_property
    def shrinkage(self) -> Shrinkage:
        """The SVD that every strength reuses."""
        return Shrinkage(
            self.prepared.X_train, self.mapping.omega, self.center, self.mapping.offset
        )

    def reference(self, recipe: Recipe) -> TargetAndGroups:
        """What automatic choices may know of the training rows."""
        target, rows = self.prepared.target, self.prepared.train
        units = self.prepared.units[rows]
        if not recipe.regularization.against_target:
            return TargetAndGroups()  # the target is not used, so it cannot leak within a group
        if target is None:
            return TargetAndGroups(groups=units)
        return TargetAndGroups(target.columns()[rows], target.values is not None, units)

    def predictions(self, outputs: Floats) -> Labels:
        """From all rows' outputs (n, u), the measured target or the class code of each."""
        target, train = require_variation(self.prepared.target), self.prepared.train
        if target.values is None:
            return quality.nearest_mean_readout(outputs, target.codes, train)
        if self.predicts_target:
            return outputs[:, 0]
        return quality.linear_readout(outputs, target.values, train)

    def scores(self, mapping: LinearMap) -> list[quality.SplitScore]:
        """The quality of this mapping, or of a regularized form of it."""
        prepared, target = self.prepared, self.prepared.target
        if target is None:
            return []
        predicted = self.predictions(mapping.project(prepared.X))
        if target.values is None:
            return [quality.accuracy(predicted, target.codes, prepared.train, prepared.test)]
        return quality.regression_scores(predicted, target.values, prepared.train, prepared.test)


def prepared_for(analysis: Analysis) -> Prepared:
    """The rows that the mapping acts on: raw ones for coefficients that were fitted on those."""
    prepared = analysis[PREPARED]
    return prepared.raw() if analysis.recipe.maps_raw_data else prepared.filled()


def _fit(analysis: Analysis, prepared: Prepared, progress: Progress) -> FittedMapping:
    recipe, choice, X = analysis.recipe, analysis.recipe.mapping, prepared.X_train
    if recipe.source.is_trained:
        return lvq_fit(analysis[TRAINED].model, choice.metric)
    if recipe.source.fit is None:
        return given_fit(analysis, prepared)
    target = require_variation(require_variation(prepared.target).subset(prepared.train))
    if not np.ptp(X, axis=0).any():
        raise InputError("The training rows do not differ in any feature. Choose other features.")
    memory.require_for_data(X.shape, 9, "Fitting a mapping to")
    folds = partial(prepared.folds, _TUNING_FOLDS)
    settings = (choice.center, choice.components, recipe.seed)
    return recipe.source.fit(TrainingRows(X, target, folds, *settings, progress))


def _run(analysis: Analysis, progress: Progress) -> MappingResult:
    prepared, choice = prepared_for(analysis), analysis.recipe.mapping
    if len(prepared.train) < 3:
        raise InputError(
            f"Training has only {counted(len(prepared.train), 'row')}, and regularizing needs 3. "
            "Add samples, or hold fewer out."
        )
    fit = _fit(analysis, prepared, progress)
    outputs = fit.mapping.omega.shape[1]
    is_regression = analysis.recipe.source.is_regression
    names = tuple(f"output {k + 1}" for k in range(outputs))
    if is_regression:
        names = require_variation(prepared.target).column_names()
    predicts = outputs == 1 and (is_regression or analysis.recipe.source.is_given)
    return MappingResult(prepared, fit, names, predicts, choice.center)


MAPPED = Stage(
    name="map",
    title="Mapping",
    run=_run,
    sections=("mapping",),
    inputs=lambda a: a.coefficients_fingerprint if a.recipe.source.is_given else None,
    needs=lambda recipe: (PREPARED, TRAINED) if recipe.source.is_trained else (PREPARED,),
    effort=0.5,
)
