"""Matrix LVQ trained at many values of μ, and the replay of its training at any one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import get_args

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.training import training_rows
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.budget import gmlvq_budget, lvq1_budget
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.gmlvq_path import GmlvqPath
from omegalens.analysis.mu_path.grid import lvq1_grid, mahalanobis_points, replaced_positions
from omegalens.analysis.mu_path.lvq1_path import Lvq1Path, Postprocessing
from omegalens.analysis.mu_path.plane import Plane, class_plane
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.recipe import TrainingSettings
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_choice, checked_mu
from omegalens.lvq.gmlvq.estimator import GMLVQ, solver_of
from omegalens.lvq.lvq1.batch import ModelBatch
from omegalens.lvq.lvq1.estimator import MatrixLVQ1, schedule_of
from omegalens.lvq.lvq1.schedule import SNAPSHOTS, Schedule
from omegalens.lvq.span import data_span
from omegalens.lvq.weights import repeated_rows
from omegalens.progress import Progress, portion, silent

_ENTRIES_A_BATCH = 2**19  # of all the matrices in training at once
_ENTRIES_A_REPLAY = 2**21
_FEWEST_SNAPSHOTS = 4
_GRID_SHARE = 0.95  # of the work; the rest goes to the Mahalanobis points


@dataclass(frozen=True, eq=False)
class MuPath:
    """One trained model for each μ: LVQ1's all from one start, GMLVQ's each from its neighbour.

    Attributes
    ----------
    settings : with μ = 0, and for LVQ1 the epochs that were used.
    labels : (K,) the prototypes' class codes.
    frames : the models after `postprocessing`; `trained_frames` has them before it.
    mahalanobis : (M,) the μ at which each Λ is proportional to C⁻¹, or NaN where there is none.
    """

    prepared: Prepared
    target: Target
    settings: TrainingSettings
    seed: int
    labels: Ints
    plane: Plane
    frames: Frames
    mahalanobis: Floats
    postprocessing: Postprocessing
    trained_frames: Frames
    _replay: Callable[[float], Frames] = field(repr=False)


def mu_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    postprocessing: Postprocessing = "nothing",
    quick: bool = False,
    progress: Progress = silent,
) -> MuPath:
    """Train at up to 48 values of μ, whatever `settings.mu` is.

    `quick` cuts the epochs so as to finish in about half a second. `postprocessing` may cut
    LVQ1's Λ to "rank-one", or have it "regularized" into the span of the data.
    """
    check_choice(postprocessing, "postprocessing", get_args(Postprocessing))
    target = require_variation(prepared.target)
    estimator = estimator_for(settings, seed)
    if isinstance(estimator, GMLVQ):
        check_choice(postprocessing, "For GMLVQ, postprocessing", ("nothing",))
        path = _gmlvq_path(prepared, target, estimator, plane)
        frames = path.frames(*gmlvq_budget(path.solver, quick=quick), progress)
        progress(1.0)
        return MuPath(
            prepared=prepared,
            target=target,
            settings=replace(settings, mu=0.0),
            seed=seed,
            labels=path.classes[path.solver.cost.labels],
            plane=plane,
            frames=frames,
            mahalanobis=np.full(frames.kappa.shape[1], np.nan),  # this C is no covariance
            postprocessing=postprocessing,
            trained_frames=frames,
            _replay=path.replay,
        )
    schedule, untrained, path = _set_up(prepared, target, estimator, plane)
    count, epochs = lvq1_budget(schedule, quick=quick)
    if quick or settings.epochs is None:
        schedule = replace(schedule, epochs=epochs)

    def train(mu: Floats, report: Progress) -> list[tuple[Frames, Frames]]:
        size = max(1, _ENTRIES_A_BATCH // untrained.matrices.size)
        parts = []
        for first in range(0, len(mu), size):
            share = portion(report, first / len(mu), min((first + size) / len(mu), 1))
            models = schedule.train(mu[first : first + size], share)
            models = replace(models, labels=untrained.labels)
            parts.append(path.finished(models, postprocessing)[:2])
        return parts

    codes = np.unique(untrained.labels)[schedule.codes]
    grid = lvq1_grid(untrained, schedule.Z, codes, schedule.spread, count)
    parts = train(grid, portion(progress, 0, _GRID_SHARE))
    mahalanobis = mahalanobis_points(Frames.joined([before for _, before in parts]))
    positions, points = replaced_positions(grid, mahalanobis)
    parts += train(points, portion(progress, _GRID_SHARE, 1))
    order = np.arange(count)
    order[positions] = count + np.arange(len(points))
    frames = trained = Frames.joined([before for _, before in parts], order)
    if postprocessing != "nothing":
        frames = Frames.joined([after for after, _ in parts], order)
    progress(1.0)
    return MuPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0, epochs=schedule.epochs),
        seed=seed,
        labels=untrained.labels,
        plane=plane,
        frames=frames,
        mahalanobis=mahalanobis,
        postprocessing=postprocessing,
        trained_frames=trained,
        _replay=partial(_replay_lvq1, schedule, path, untrained.labels, postprocessing),
    )


def replay(path: MuPath, mu: float) -> Frames:
    """Snapshots of training at `mu`, from the untrained state to the finished model.

    All show the finished model's theory, and are postprocessed as the path's frames are.
    """
    return path._replay(checked_mu(mu))


def _replay_lvq1(
    schedule: Schedule, path: Lvq1Path, labels: Ints, postprocessing: Postprocessing, mu: float
) -> Frames:
    entries = schedule.metrics * schedule.Z.shape[1] ** 2
    count = min(SNAPSHOTS, max(_FEWEST_SNAPSHOTS, _ENTRIES_A_REPLAY // entries))
    states = list(schedule.run(np.array([mu]), schedule.snapshot_steps(count)))
    models = replace(ModelBatch.joined(states), labels=labels)
    last, _, theory = path.finished(models[-1:], postprocessing)
    return Frames.joined([path.unfinished(models[:-1], theory, postprocessing), last])


def _gmlvq_path(prepared: Prepared, target: Target, estimator: GMLVQ, plane: Plane) -> GmlvqPath:
    classes, solver = solver_of(estimator, prepared.X_train, target.codes[prepared.train])
    train, held_out = (
        solver.cost_on(prepared.X[rows], target.codes[rows], np.ones(len(target.codes[rows])))
        for rows in (prepared.train, prepared.test)
    )
    data_basis = data_span(train.Z).basis if estimator.null_space == "keep" else None
    return GmlvqPath(solver, classes, train, held_out, plane, data_basis)


def _set_up(
    prepared: Prepared, target: Target, estimator: MatrixLVQ1, plane: Plane
) -> tuple[Schedule, ModelBatch, Lvq1Path]:
    X, codes = prepared.X_train, target.codes[prepared.train]
    classes, schedule = schedule_of(estimator, X, codes)
    # A class whose rows are all held out has no prototype, so the schedule numbers classes anew.
    untrained = replace(schedule.untrained(), labels=classes[schedule.labels])
    rows = repeated_rows(codes, estimator.balanced)
    data_basis = data_span(X).basis if estimator.null_space == "keep" else None
    return (
        schedule,
        untrained,
        Lvq1Path(prepared, target, plane, schedule.span, data_basis, untrained, rows),
    )


def _run(analysis: Analysis, progress: Progress) -> MuPath:
    prepared, recipe = training_rows(analysis), analysis.recipe
    plane = class_plane(prepared)
    return mu_path(prepared, recipe.training, recipe.seed, plane=plane, progress=progress)


MU_PATH = Stage(
    "mu path",
    _run,
    settings=lambda a: replace(a.recipe.training, mu=0.0),
    needs=lambda recipe: (PREPARED,),
    effort=3.0,
)
