"""Matrix LVQ trained at many values of μ, and the replay of its training at any one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol, get_args

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.training import training_rows
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.budget import quick_budget
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.gmlvq_trainer import GmlvqTrainer
from omegalens.analysis.mu_path.grid import replaced_positions
from omegalens.analysis.mu_path.lvq1_trainer import Lvq1Trainer, Postprocessing
from omegalens.analysis.mu_path.plane import Plane, class_plane
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import TrainingSettings
from omegalens.analysis.target import Target, require_variation
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_choice, given_mu
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.progress import Progress, portion, silent

# A path takes every 16th value of the grid, then every 8th, and so on. So no fit is wasted, and a μ
# keeps its position on the slider as the path is refined.
_GRID_SIZE, _STRIDES = 49, (16, 8, 4, 2, 1)
_COARSE_SECONDS, _REFINING_SECONDS = 0.6, 20.0


class Trainer(Protocol):
    """Trains one estimator on one data set at any μ, and describes the models as frames.

    Attributes
    ----------
    labels : (K,) the prototypes' class codes.
    automatic_mu : the value that "auto" stands for.
    steps_per_epoch : LVQ1 takes a step for each sample. An epoch of GMLVQ is one iteration.
    """

    labels: Ints
    automatic_mu: float
    steps_per_epoch: int

    def grid(self, count: int) -> Floats:
        """`count` values of μ, from 0 to where Λ is Euclidean."""

    def seconds(self, known: Frames) -> float:
        """The estimated time for one more frame like those that are `known`."""

    def frames(self, mu: Floats, progress: Progress) -> Frames:
        """The trained model at each μ."""

    def replay(self, mu: float, progress: Progress) -> Frames:
        """Snapshots of one training, each against the finished model's theory."""

    def mahalanobis_points(self, frames: Frames) -> Floats:
        """(M,) the μ at which each Λ is proportional to C⁻¹, or NaN where `frames` show none."""


_TRAINERS: dict[str, Callable[..., Trainer]] = {"gmlvq": GmlvqTrainer, "lvq1": Lvq1Trainer}


@dataclass(frozen=True, eq=False)
class ModelPath:
    """For each μ, the model that the estimator of `settings` gives.

    Attributes
    ----------
    settings : with μ = 0, and in a quick path the epochs that were used.
    frames : the models after `postprocessing`.
    mahalanobis : (M,) the μ at which each Λ is proportional to C⁻¹, or NaN where none is known.
    pending : the values of μ that `refined` adds.
    """

    prepared: Prepared
    target: Target
    settings: TrainingSettings
    seed: int
    plane: Plane
    trainer: Trainer
    frames: Frames
    mahalanobis: Floats
    pending: Floats
    postprocessing: Postprocessing = "nothing"

    def value_of(self, mu: float | str) -> float:
        """The number that a setting of μ stands for."""
        given = given_mu(mu)
        return self.trainer.automatic_mu if given is None else given

    def setting_for(self, mu: float) -> float | str:
        """The setting for a place on the slider: "auto" at its mark, to follow the data."""
        return "auto" if mu == self.trainer.automatic_mu else mu


def coarse_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    estimator: GMLVQ | MatrixLVQ1 | None = None,
    refining_seconds: float = _REFINING_SECONDS,
    progress: Progress = silent,
) -> ModelPath:
    """Train in full at 4 to 49 values of μ, as many as are quick, whatever `settings.mu` is.

    The automatic μ is added to them. An `estimator` of `settings.algorithm` takes the place of the
    one that `settings` give. As many values are left pending as take about `refining_seconds`.
    """
    target = require_variation(prepared.target)
    require_variation(target.subset(prepared.train))
    estimator = estimator_for(settings, seed) if estimator is None else estimator
    trainer = _TRAINERS[settings.algorithm](prepared, target.codes, estimator, plane)
    grid = trainer.grid(_GRID_SIZE)
    first = np.union1d(grid[:: _STRIDES[0]], [trainer.automatic_mu])
    frames = trainer.frames(first, portion(progress, 0, 0.9))
    more = _affordable(grid, frames, _COARSE_SECONDS / trainer.seconds(frames) - len(frames.mu))
    frames = _extended(frames, trainer, more, portion(progress, 0.9, 1))
    path = ModelPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0),
        seed=seed,
        plane=plane,
        trainer=trainer,
        frames=frames,
        mahalanobis=np.full(frames.kappa.shape[1], np.nan),
        pending=_affordable(grid, frames, refining_seconds / trainer.seconds(frames)),
    )
    return refined(path) if np.isin(grid, frames.mu).all() else path


def refined(path: ModelPath, progress: Progress = silent) -> ModelPath:
    """The path with its pending values of μ, and with its Mahalanobis points if it has any."""
    trainer, mahalanobis = path.trainer, path.mahalanobis
    frames = _extended(path.frames, trainer, path.pending, portion(progress, 0, 0.95))
    if np.isnan(mahalanobis).all():
        mahalanobis = trainer.mahalanobis_points(frames)
        points = np.setdiff1d(replaced_positions(frames.mu, mahalanobis)[1], frames.mu)
        frames = _extended(frames, trainer, points, portion(progress, 0.95, 1))
    return replace(path, frames=frames, mahalanobis=mahalanobis, pending=np.empty(0))


def quick_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    postprocessing: Postprocessing = "nothing",
) -> ModelPath:
    """LVQ1 at up to 48 values of μ, with the epochs cut so as to finish in about half a second.

    `postprocessing` may cut Λ to "rank-one", or have it "regularized" into the span of the data.
    """
    check_choice(postprocessing, "postprocessing", get_args(Postprocessing))
    check_choice(settings.algorithm, "For a quick path, algorithm", ("lvq1",))
    target, estimator = require_variation(prepared.target), estimator_for(settings, seed)
    assert isinstance(estimator, MatrixLVQ1)
    trainer = Lvq1Trainer(prepared, target.codes, estimator, plane, postprocessing)
    count, epochs = quick_budget(trainer.schedule)
    trainer.schedule = replace(trainer.schedule, epochs=epochs)
    frames = trainer.frames(trainer.grid(count), silent)
    mahalanobis = trainer.mahalanobis_points(frames)
    positions, points = replaced_positions(frames.mu, mahalanobis)
    others = Frames.joined([frames], np.delete(np.arange(count), positions))
    return ModelPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0, epochs=epochs),
        seed=seed,
        plane=plane,
        trainer=trainer,
        frames=_extended(others, trainer, points, silent),
        mahalanobis=mahalanobis,
        pending=np.empty(0),
        postprocessing=postprocessing,
    )


def replay(path: ModelPath, mu: float | str, progress: Progress = silent) -> Frames:
    """Snapshots of training at `mu`, from the untrained state to the finished model.

    All show the finished model's theory, and are postprocessed as the path's frames are.
    """
    return path.trainer.replay(path.value_of(mu), progress)


def _affordable(grid: Floats, known: Frames, fits: float) -> Floats:
    """The values of μ to add to `known`, for the finest stride that needs at most `fits` more."""
    lacking = (np.setdiff1d(grid[::stride], known.mu) for stride in reversed(_STRIDES))
    return next((mu for mu in lacking if len(mu) <= fits), np.empty(0))


def _extended(frames: Frames, trainer: Trainer, mu: Floats, progress: Progress) -> Frames:
    """`frames` and new ones at `mu`, by rising μ."""
    if len(mu) == 0:
        return frames
    order = np.argsort(np.concatenate([frames.mu, mu]))
    return Frames.joined([frames, trainer.frames(mu, progress)], order)


def _run(analysis: Analysis, progress: Progress) -> ModelPath:
    prepared, recipe = training_rows(analysis), analysis.recipe
    plane = class_plane(prepared)
    return coarse_path(prepared, recipe.training, recipe.seed, plane=plane, progress=progress)


def _run_replay(analysis: Analysis, progress: Progress) -> Frames:
    return replay(analysis[COARSE_PATH], analysis.recipe.training.mu, progress)


COARSE_PATH = Stage(
    name="coarse mu path",
    title="Training a model for each μ",
    run=_run,
    sections=("training",),
    ignores=lambda recipe: ("training.mu",),
    needs=lambda recipe: (PREPARED,),
    effort=3.0,
)

MU_PATH = Stage(
    name="mu path",
    title="Training at more values of μ",
    run=lambda analysis, progress: refined(analysis[COARSE_PATH], progress),
    needs=lambda recipe: (COARSE_PATH,),
    effort=10.0,
)

REPLAYED = Stage(
    name="replay",
    title="Training at this μ",
    run=_run_replay,
    sections=("training",),
    needs=lambda recipe: (COARSE_PATH,),
)
