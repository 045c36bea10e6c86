"""The fold engine: the whole chain from preprocessing on, fitted anew on some of the rows.

A fold is an analysis of its own, so it makes every choice as the pages do, and sees no other row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from omegalens import memory
from omegalens.analysis.engine import Analysis, Result, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.projector import projector_of
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.cohort import NO_COHORT
from omegalens.analysis.prepare.confounders import values_of
from omegalens.analysis.prepare.preparation import PREPARED, Prepared, prepare
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.target import require_variation
from omegalens.arrays import Floats, Ints
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.progress import Progress, portion
from omegalens.resampling.folds import Folds
from omegalens.validation.parallel import Task, run_tasks
from omegalens.wording import counted, quoted

T = TypeVar("T")

_FEWEST_UNITS = 6
_ALL_ROWS_TRAIN = {"held_out": 0.0, "excluded": (), "find_replicates": False, **NO_COHORT}


@dataclass(frozen=True)
class FoldModel:
    recipe: Recipe
    is_regularized: bool = True


@dataclass(frozen=True, eq=False)
class FoldEngine:
    """Makes folds of rows as read, with their measurement or class code, and `units` (n,)."""

    data: Dataset
    units: Ints
    coefficients: LinearMap | None

    @property
    def y(self) -> Floats:
        assert self.data.y is not None
        return self.data.y

    def with_target(self, values: Floats) -> "FoldEngine":
        return replace(self, data=replace(self.data, y=values))

    def fold(self, recipe: Recipe, train: Ints) -> Analysis:
        """An analysis of the rows `train` alone, with all of them prepared for training."""
        memory.require_for_data(self.data.X.shape, 22, "Cross-validating")
        part = replace(
            self.data,
            X=self.data.X[train],
            y=self.y[train],
            groups=self.units[train],
            metadata={name: values[train] for name, values in self.data.metadata.items()},
        )
        return _with_recipe(Analysis(part, recipe, self.coefficients), recipe)

    def predict(
        self, models: Sequence[FoldModel], train: Ints, test: Ints, progress: Progress
    ) -> Floats:
        """(models, len(test)) measurements. A model reuses the previous one's fresh stages."""
        if not np.ptp(self.y[train]):  # a rare value can lie wholly in one fold
            return np.full((len(models), len(test)), self.y[train[0]])
        fold, found = self.fold(models[0].recipe, train), []
        for k, model in enumerate(models):
            step = portion(progress, k / len(models), (k + 1) / len(models))
            stage: Stage[Any] = REGULARIZED if model.is_regularized else MAPPED
            fold = _with_recipe(fold, model.recipe).computed(stage, step)
            projector = projector_of(fold[MAPPED], fold[stage].mapping)
            found.append(projector.values(self.data.X[test]))
        return np.array(found)


def _with_recipe(fold: Analysis, recipe: Recipe) -> Analysis:
    fold = replace(fold, recipe=recipe.updated({"preparation": _ALL_ROWS_TRAIN}))
    if fold.is_fresh(PREPARED):
        return fold
    prepared = prepare(fold.data, fold.recipe.preparation, recipe.seed, is_fold=True)
    return fold.with_results({PREPARED.name: Result(fold.key(PREPARED), prepared)})


def fold_engine(analysis: Analysis, prepared: Prepared) -> FoldEngine:
    """An engine for the training rows of `prepared`."""
    target, rows, source = require_variation(prepared.target), prepared.train, prepared.source
    y = target.codes if target.values is None else target.values
    # A few rows might not look like spectra, so numbered channels get their numbers as an axis.
    axis = None if prepared.gaps is None else prepared.preprocessing.axis
    data = Dataset(
        prepared.unprocessed[rows],
        source.feature_names,
        y[rows],
        axis,
        metadata={
            name: values_of(source, name)[prepared.rows[rows]]
            for name in prepared.settings.confounders
        },
        target_name=target.name,
        axis_unit=source.axis_unit,
    )
    units = np.unique(prepared.units[rows], return_inverse=True)[1]
    return FoldEngine(data, units, analysis.coefficients)


def calibration_engine(analysis: Analysis, prepared: Prepared) -> FoldEngine:
    """Like `fold_engine`, but requires a measured target and enough independent samples."""
    engine = fold_engine(analysis, prepared)
    if require_variation(prepared.target).values is None:
        raise InputError(
            f"{quoted(engine.data.target_name)} is treated as classes, but a calibration predicts "
            "a measurement. Validate the classifier instead, or treat the target as a measurement."
        )
    count, is_grouped = engine.units.max() + 1, prepared.data.groups is not None
    if is_grouped and count == 1:
        raise InputError(
            "All rows lie in one group, so none can be held out. Group by the specimen, or use "
            "no groups."
        )
    if count < _FEWEST_UNITS:
        found = counted(count, "group" if is_grouped else "distinct sample")
        raise InputError(f"{found} are too few to cross-validate. Give at least {_FEWEST_UNITS}.")
    return engine


def run(tasks: Sequence[Task[T]], analysis: Analysis, progress: Progress) -> list[T]:
    workers = analysis.workers
    return run_tasks(
        tasks, n_jobs=workers.processes, scheduler=workers.scheduler, progress=progress
    )


def gathered(folds: Folds, parts: Sequence[Floats]) -> Floats:
    """(models, repeats, n) from what `FoldEngine.predict` gave for each of the splits."""
    predicted = np.empty((len(parts[0]), *folds.assignment.shape))
    for index, ((_, test), part) in enumerate(zip(folds.splits(), parts, strict=True)):
        predicted[:, index // folds.count, test] = part
    return predicted
