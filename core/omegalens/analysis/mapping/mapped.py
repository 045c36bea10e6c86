"""The linear mapping under study, wherever it comes from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.given import outside_fit
from omegalens.analysis.mapping.sources import REGRESSIONS, Fit, fit_mapping, lvq_fit
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import require_variation
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats, Labels
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.regularization import Shrinkage
from omegalens.progress import Progress
from omegalens.validation import quality
from omegalens.wording import counted


@dataclass(frozen=True, eq=False)
class Mapped:
    """A mapping of the prepared data."""

    prepared: Prepared
    mapping: LinearMap
    description: str
    importances: Mapping[str, Floats]
    notes: tuple[str, ...]
    column_names: tuple[str, ...]
    predicts_target: bool
    """Whether its one output is meant to be in the units of a measured target."""
    center: bool
    correction: str | None = None
    """The value of `mapping.file_correction` that would mend given coefficients."""

    @cached_property
    def shrinkage(self) -> Shrinkage:
        """The SVD that every strength reuses."""
        return Shrinkage(self.prepared.X_train, self.mapping.omega, self.center)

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
        return outside_fit(analysis, prepared)
    if choice.source == "lvq":
        return lvq_fit(analysis[TRAINED].model, choice.metric)
    target = require_variation(require_variation(prepared.target).subset(train))
    groups = None if prepared.groups is None else prepared.groups[train]
    return fit_mapping(prepared.X_train, target, groups, analysis.recipe, progress)


def _run(analysis: Analysis, progress: Progress) -> Mapped:
    prepared, choice = prepared_for(analysis), analysis.recipe.mapping
    if len(prepared.train) < 3:
        raise InputError(
            f"Training has only {counted(len(prepared.train), 'row')}, and regularizing needs 3. "
            "Add samples, or hold fewer out."
        )
    fit = _fit(analysis, prepared, progress)
    outputs = fit.mapping.omega.shape[1]
    if choice.source in REGRESSIONS:
        names = require_variation(prepared.target).column_names()
    else:
        names = tuple(f"output {k + 1}" for k in range(outputs))
    predicts = outputs == 1 and choice.source in (*REGRESSIONS, "file")
    described = (fit.description, fit.importances, fit.notes, names)
    return Mapped(prepared, fit.mapping, *described, predicts, choice.center, fit.correction)


def _settings(analysis: Analysis) -> object:
    choice = analysis.recipe.mapping
    return choice, analysis.coefficients_fingerprint if choice.source == "file" else None


def _needs(recipe: Recipe) -> tuple[Stage[Any], ...]:
    return (PREPARED, TRAINED) if recipe.mapping.source == "lvq" else (PREPARED,)


MAPPED = Stage("mapping", _run, _settings, _needs, effort=0.5)
