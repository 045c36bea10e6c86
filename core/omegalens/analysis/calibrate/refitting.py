"""The whole chain from preprocessing to a predicted measurement, fitted anew on some rows.

A fold is an analysis of its own, so it makes every choice as the pages do, and sees no other row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from omegalens import memory
from omegalens.analysis.apply.projector import projector_of
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.analysis.prepare.target import require_variation
from omegalens.analysis.recipe import Recipe
from omegalens.arrays import Floats, Ints
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.mapping import LinearMap
from omegalens.posterior.leave_one_out import row_units
from omegalens.progress import Progress, portion
from omegalens.validation.duplicates import duplicate_note
from omegalens.validation.folds import Folds, measured_folds
from omegalens.validation.parallel import Task, run_tasks
from omegalens.wording import counted, quoted

T = TypeVar("T")

_FEWEST_UNITS = 6


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    is_regularized: bool = True


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows as read, with their measurement. No fold divides one of the `units` (n,)."""

    data: Dataset
    units: Ints
    coefficients: LinearMap | None

    @property
    def measured(self) -> Floats:
        assert self.data.y is not None
        return self.data.y

    def folds(self, count: int, repeats: int, seed: int) -> Folds:
        are_single = self.units.max() + 1 == len(self.units)
        return measured_folds(
            len(self.units), None if are_single else self.units, count, repeats, seed
        )

    def twins(self, prepared: Prepared, folds: Folds) -> str | None:
        """A warning, if rows that look like replicates part ways."""
        codes = np.unique(self.measured, return_inverse=True)[1]
        X = self.data.X[:, prepared.preprocessing.kept]
        X = np.where(np.isnan(X), prepared.preprocessing.fill, X)
        return duplicate_note(X, codes, folds.assignment)

    def with_target(self, values: Floats) -> "Samples":
        return replace(self, data=replace(self.data, y=values))

    def predict(
        self, models: Sequence[Model], train: Ints, test: Ints, progress: Progress
    ) -> Floats:
        """(models, len(test)). Each model reuses the stages that it shares with the last."""
        data, found = self.data, []
        if not np.ptp(self.measured[train]):  # a rare value can lie wholly in one fold
            return np.full((len(models), len(test)), self.measured[train[0]])
        memory.require_for_data(data.X.shape, 18, "Calibrating on")
        groups = None if data.groups is None else data.groups[train]
        part = replace(data, X=data.X[train], y=self.measured[train], groups=groups)
        analysis = Analysis(part, models[0].recipe, self.coefficients)
        for k, model in enumerate(models):
            recipe = model.recipe.updated({"preparation": {"held_out": 0.0, "excluded": ()}})
            step = portion(progress, k / len(models), (k + 1) / len(models))
            stage: Stage[Any] = REGULARIZED if model.is_regularized else MAPPED
            analysis = replace(analysis, recipe=recipe).computed(stage, step)
            projector = projector_of(analysis[MAPPED], analysis[stage].mapping)
            found.append(projector.values(data.X[test]))
        return np.array(found)


def samples_of(analysis: Analysis, prepared: Prepared) -> Samples:
    """The training rows of `prepared`."""
    target, rows, source = require_variation(prepared.target), prepared.train, prepared.source
    if target.values is None:
        raise InputError(
            f"{quoted(target.name)} is treated as classes, but a calibration predicts a "
            "measurement. Validate the classifier instead, or treat the target as a measurement."
        )
    X, groups = prepared.unprocessed[rows], prepared.groups
    groups = None if groups is None else groups[rows]
    if groups is not None and len(set(groups)) == 1:
        raise InputError(
            "All rows lie in one group, so none can be held out. Group by the specimen, or use "
            "no groups."
        )
    units = row_units(X, groups)
    if units.max() + 1 < _FEWEST_UNITS:
        found = counted(units.max() + 1, "distinct sample" if groups is None else "group")
        raise InputError(f"{found} are too few to cross-validate. Give at least {_FEWEST_UNITS}.")
    data = Dataset(
        X,
        source.feature_names,
        target.values[rows],
        source.axis,
        groups=groups,
        target_name=target.name,
        axis_unit=source.axis_unit,
    )
    return Samples(data, units, analysis.coefficients)


def run(tasks: Sequence[Task[T]], analysis: Analysis, progress: Progress) -> list[T]:
    workers = analysis.workers
    return run_tasks(
        tasks, n_jobs=workers.processes, scheduler=workers.scheduler, progress=progress
    )


def gathered(folds: Folds, parts: Sequence[Floats]) -> Floats:
    """(models, repeats, n) from what `Samples.predict` gave for each of the splits."""
    predicted = np.empty((len(parts[0]), *folds.assignment.shape))
    for index, ((_, test), part) in enumerate(zip(folds.splits(), parts, strict=True)):
        predicted[:, index // folds.count, test] = part
    return predicted
