"""The linear mapping under study, wherever it comes from."""

from dataclasses import dataclass
from functools import cached_property, partial

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.given import given_fit
from omegalens.analysis.mapping.sources import SOURCES, Fit, TrainingRows, lvq_fit
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import require_variation
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.step import Facts, Step
from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.outputs import Reference
from omegalens.posterior.shrinkage import Shrinkage
from omegalens.progress import Progress
from omegalens.validation import quality
from omegalens.wording import counted

_TUNING_FOLDS = 7


@dataclass(frozen=True, eq=False)
class Mapped:
    """A mapping of the prepared data."""

    prepared: Prepared
    fit: Fit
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

    def reference(self, recipe: Recipe) -> Reference:
        """What automatic choices may know of the training rows."""
        target, rows = self.prepared.target, self.prepared.train
        units = self.prepared.units[rows]
        if not recipe.regularization.against_target:
            return Reference()  # the target plays no part, so groups cannot give it away
        if target is None:
            return Reference(groups=units)
        return Reference(target.columns()[rows], target.values is not None, units)

    def predictions(self, mapped: Floats) -> Labels:
        """From all rows' outputs (n, u), the measured target or the class code of each."""
        target, train = require_variation(self.prepared.target), self.prepared.train
        if target.values is None:
            return quality.nearest_mean_readout(mapped, target.codes, train)
        if self.predicts_target:
            return mapped[:, 0]
        return quality.linear_readout(mapped, target.values, train)

    def scores(self, mapping: LinearMap) -> list[quality.Score]:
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
    choice, prepared = analysis.recipe.mapping, analysis[PREPARED]
    is_raw = choice.source == "file" and choice.file_space == "raw"
    return prepared.raw() if is_raw else prepared.filled()


def _fit(analysis: Analysis, prepared: Prepared, progress: Progress) -> Fit:
    choice, train = analysis.recipe.mapping, prepared.train
    if choice.source == "file":
        return given_fit(analysis, prepared)
    if choice.source == "lvq":
        return lvq_fit(analysis[TRAINED].model, choice.metric)
    target = require_variation(require_variation(prepared.target).subset(train))
    splits = partial(prepared.folds, _TUNING_FOLDS)
    return TrainingRows(prepared.X_train, target, splits, analysis.recipe, progress).fit()


def _run(analysis: Analysis, progress: Progress) -> Mapped:
    prepared, choice = prepared_for(analysis), analysis.recipe.mapping
    if len(prepared.train) < 3:
        raise InputError(
            f"Training has only {counted(len(prepared.train), 'row')}, and regularizing needs 3. "
            "Add samples, or hold fewer out."
        )
    fit = _fit(analysis, prepared, progress)
    outputs = fit.mapping.omega.shape[1]
    is_regression = SOURCES[choice.source].is_regression
    names = tuple(f"output {k + 1}" for k in range(outputs))
    if is_regression:
        names = require_variation(prepared.target).column_names()
    predicts = outputs == 1 and (is_regression or choice.source == "file")
    return Mapped(prepared, fit, names, predicts, choice.center)


def _methods(recipe: Recipe, facts: Facts) -> list[str]:
    choice, source = recipe.mapping, SOURCES[recipe.mapping.source]
    words = source.sentence
    if choice.source == "file":
        space = "untransformed" if choice.file_space == "raw" else "preprocessed"
        words += f", applied to the {space} features"
    elif source.is_regression and recipe.preparation.target_kind == "classes":
        words += " of class indicators"
    if detail := facts.get("mapping"):
        words += f" ({detail})"
    return [f"The linear mapping under study was {words}."]


MAPPED = Step(
    name="map",
    title="Mapping",
    place=40,
    run=_run,
    sections=("mapping",),
    inputs=lambda a: a.coefficients_fingerprint if a.recipe.mapping.source == "file" else None,
    needs=lambda recipe: (PREPARED, TRAINED) if recipe.mapping.source == "lvq" else (PREPARED,),
    effort=0.5,
    notes=lambda m: (*m.prepared.notes, f"Mapping: {m.fit.description}."),
    facts=lambda mapped, _: {"mapping": mapped.fit.detail},
    methods=_methods,
)
