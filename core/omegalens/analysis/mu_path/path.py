"""Matrix LVQ trained at many values of μ, and the replay of its training at any one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import get_args

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.training import training_rows
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.budget import afford, afford_iterations
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.gmlvq_path import CostPath
from omegalens.analysis.mu_path.grid import mahalanobis_points, mu_grid, places
from omegalens.analysis.mu_path.plane import Plane, class_plane
from omegalens.analysis.mu_path.summary import Afterwards, Summariser
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.recipe import TrainingSettings
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_choice, checked_mu
from omegalens.lvq.gmlvq.estimator import GMLVQ, problem_of
from omegalens.lvq.lvq1.batch import Models
from omegalens.lvq.lvq1.estimator import MatrixLVQ1, course_of
from omegalens.lvq.lvq1.online import SNAPSHOTS
from omegalens.lvq.lvq1.schedule import Course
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
    frames : the models after the alteration `afterwards`; `trained_frames` has them before it.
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
    afterwards: Afterwards
    trained_frames: Frames
    _replay: Callable[[float], Frames] = field(repr=False)


def mu_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    afterwards: Afterwards = "nothing",
    quick: bool = False,
    progress: Progress = silent,
) -> MuPath:
    """Train at up to 48 values of μ, whatever `settings.mu` is.

    `quick` cuts the epochs so as to finish in about half a second. `afterwards` may cut LVQ1's Λ to
    "rank-one", or have it "regularized" into the span of the data.
    """
    check_choice(afterwards, "afterwards", get_args(Afterwards))
    target = require_variation(prepared.target)
    estimator = estimator_for(settings, seed)
    if isinstance(estimator, GMLVQ):
        check_choice(afterwards, "For GMLVQ, afterwards", ("nothing",))
        path = _cost_path(prepared, target, estimator, plane)
        frames = path.frames(*afford_iterations(path.problem, quick=quick), progress)
        progress(1.0)
        return MuPath(
            prepared=prepared,
            target=target,
            settings=replace(settings, mu=0.0),
            seed=seed,
            labels=path.classes[path.problem.cost.labels],
            plane=plane,
            frames=frames,
            mahalanobis=np.full(frames.kappa.shape[1], np.nan),  # this C is no covariance
            afterwards=afterwards,
            trained_frames=frames,
            _replay=path.replay,
        )
    course, untrained, summariser = _set_up(prepared, target, estimator, plane)
    count, epochs = afford(course, quick=quick)
    if quick or settings.epochs is None:
        course = replace(course, epochs=epochs)

    def train(mu: Floats, report: Progress) -> list[tuple[Frames, Frames]]:
        size = max(1, _ENTRIES_A_BATCH // untrained.matrices.size)
        parts = []
        for first in range(0, len(mu), size):
            share = portion(report, first / len(mu), min((first + size) / len(mu), 1))
            models = course.finished(mu[first : first + size], share)
            models = replace(models, labels=untrained.labels)
            parts.append(summariser.finished(models, afterwards)[:2])
        return parts

    codes = np.unique(untrained.labels)[course.codes]
    grid = mu_grid(untrained, course.Z, codes, course.spread, count)
    parts = train(grid, portion(progress, 0, _GRID_SHARE))
    mahalanobis = mahalanobis_points(Frames.joined([before for _, before in parts]))
    positions, points = places(grid, mahalanobis)
    parts += train(points, portion(progress, _GRID_SHARE, 1))
    order = np.arange(count)
    order[positions] = count + np.arange(len(points))
    frames = trained = Frames.joined([before for _, before in parts], order)
    if afterwards != "nothing":
        frames = Frames.joined([after for after, _ in parts], order)
    progress(1.0)
    return MuPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0, epochs=course.epochs),
        seed=seed,
        labels=untrained.labels,
        plane=plane,
        frames=frames,
        mahalanobis=mahalanobis,
        afterwards=afterwards,
        trained_frames=trained,
        _replay=partial(_replay_course, course, summariser, untrained.labels, afterwards),
    )


def replay(path: MuPath, mu: float) -> Frames:
    """Snapshots of training at `mu`, from the untrained state to the finished model.

    All show the finished model's theory, and are altered as the path's frames are.
    """
    return path._replay(checked_mu(mu))


def _replay_course(
    course: Course, summariser: Summariser, labels: Ints, afterwards: Afterwards, mu: float
) -> Frames:
    entries = course.metrics * course.Z.shape[1] ** 2
    count = min(SNAPSHOTS, max(_FEWEST_SNAPSHOTS, _ENTRIES_A_REPLAY // entries))
    states = list(course.run(np.array([mu]), course.snapshot_steps(count)))
    models = replace(Models.joined(states), labels=labels)
    last, _, theory = summariser.finished(models[-1:], afterwards)
    return Frames.joined([summariser.unfinished(models[:-1], theory, afterwards), last])


def _cost_path(prepared: Prepared, target: Target, estimator: GMLVQ, plane: Plane) -> CostPath:
    classes, problem = problem_of(estimator, prepared.X_train, target.codes[prepared.train])
    train, held_out = (
        problem.cost_on(prepared.X[rows], target.codes[rows], np.ones(len(target.codes[rows])))
        for rows in (prepared.train, prepared.test)
    )
    data_basis = data_span(train.Z).basis if estimator.null_space == "keep" else None
    return CostPath(problem, classes, train, held_out, plane, data_basis)


def _set_up(
    prepared: Prepared, target: Target, estimator: MatrixLVQ1, plane: Plane
) -> tuple[Course, Models, Summariser]:
    X, codes = prepared.X_train, target.codes[prepared.train]
    classes, course = course_of(estimator, X, codes)
    # A class whose rows are all held out has no prototype, so the course numbers classes anew.
    untrained = replace(course.untrained(), labels=classes[course.labels])
    rows = repeated_rows(codes, estimator.balanced)
    data_basis = data_span(X).basis if estimator.null_space == "keep" else None
    return (
        course,
        untrained,
        Summariser(prepared, target, plane, course.span, data_basis, untrained, rows),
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
