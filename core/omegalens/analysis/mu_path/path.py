"""Matrix LVQ trained at many values of μ, and the replay of its training at any one."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.training import TRAINED, TrainingResult, training_rows
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.budget import quick_budget
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.gmlvq_path import GmlvqPath
from omegalens.analysis.mu_path.grid import mahalanobis_points, replaced_positions
from omegalens.analysis.mu_path.lvq1_path import Lvq1Path, Postprocessing
from omegalens.analysis.mu_path.plane import Plane, class_plane
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.recipe import TrainingSettings
from omegalens.analysis.target import Target, require_variation
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_choice, checked_mu
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.lvq.lvq1.estimator import MatrixLVQ1
from omegalens.progress import Progress, portion, silent

# Each stride through the grid includes the places of those before it, and all space them evenly:
# no fit is wasted, and a μ keeps its position on the slider as the path is refined.
_PLACES, _STRIDES = 49, (16, 8, 4, 2, 1)
_COARSE_SECONDS, _REFINING_SECONDS = 0.6, 20.0


@dataclass(frozen=True, eq=False)
class MuPath:
    """For each μ, the model that the estimator of `settings` gives.

    Attributes
    ----------
    settings : with μ = 0, and in a quick path the epochs that were used.
    labels : (K,) the prototypes' class codes.
    frames : the models after `postprocessing`; `trained_frames` has them before it.
    mahalanobis : (M,) the μ at which each Λ is proportional to C⁻¹, or NaN where none is known.
    pending : the values of μ that `refined` adds.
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
    pending: Floats
    _trainer: GmlvqPath | Lvq1Path = field(repr=False)

    @property
    def steps_an_epoch(self) -> int:
        """LVQ1 takes a step for each sample. An epoch of GMLVQ is one iteration."""
        return len(self._trainer.schedule.Z) if isinstance(self._trainer, Lvq1Path) else 1


def coarse_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    trained: TrainingResult | None = None,
    estimator: GMLVQ | MatrixLVQ1 | None = None,
    refining_seconds: float = _REFINING_SECONDS,
    progress: Progress = silent,
) -> MuPath:
    """Train in full at 4 to 49 values of μ, as many as are quick, whatever `settings.mu` is.

    A model `trained` on the same data and settings may save a fit, and changes nothing else.
    An `estimator` takes the place of the one that `settings` give. As many values are left
    pending as take about `refining_seconds`.
    """
    target = require_variation(prepared.target)
    require_variation(target.subset(prepared.train))
    estimator = estimator_for(settings, seed) if estimator is None else estimator
    trainer: GmlvqPath | Lvq1Path
    if isinstance(estimator, GMLVQ):
        trainer = GmlvqPath(prepared, target.codes, estimator, plane)
    else:
        trainer = Lvq1Path(prepared, target.codes, estimator, plane, "nothing")
    grid = trainer.grid(_PLACES)
    first, parts = grid[:: _STRIDES[0]], []
    if isinstance(trainer, GmlvqPath) and trained and trained.settings.mu in first:
        first, parts = first[first != trained.settings.mu], [trainer.frame_of(trained)]
    parts.append(trainer.frames(first, portion(progress, 0, 0.9)))
    frames = _in_order(parts)
    more = _affordable(grid, frames, _COARSE_SECONDS / trainer.seconds(frames) - len(frames.mu))
    frames = _extended(frames, trainer, more, portion(progress, 0.9, 1))
    path = MuPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0),
        seed=seed,
        labels=trainer.labels,
        plane=plane,
        frames=frames,
        mahalanobis=np.full(frames.kappa.shape[1], np.nan),
        postprocessing="nothing",
        trained_frames=frames,
        pending=_affordable(grid, frames, refining_seconds / trainer.seconds(frames)),
        _trainer=trainer,
    )
    return refined(path) if len(frames.mu) == _PLACES else path


def refined(path: MuPath, progress: Progress = silent) -> MuPath:
    """The path with its pending values of μ, and for LVQ1 its Mahalanobis points."""
    trainer, mahalanobis = path._trainer, path.mahalanobis
    frames = _extended(path.frames, trainer, path.pending, portion(progress, 0, 0.95))
    if isinstance(trainer, Lvq1Path) and np.isnan(mahalanobis).all():  # GMLVQ's C is no covariance
        mahalanobis = mahalanobis_points(frames)
        points = np.setdiff1d(replaced_positions(frames.mu, mahalanobis)[1], frames.mu)
        frames = _extended(frames, trainer, points, portion(progress, 0.95, 1))
    return replace(
        path, frames=frames, trained_frames=frames, mahalanobis=mahalanobis, pending=np.empty(0)
    )


def quick_path(
    prepared: Prepared,
    settings: TrainingSettings,
    seed: int,
    *,
    plane: Plane,
    postprocessing: Postprocessing = "nothing",
) -> MuPath:
    """LVQ1 at up to 48 values of μ, with the epochs cut so as to finish in about half a second.

    `postprocessing` may cut Λ to "rank-one", or have it "regularized" into the span of the data.
    """
    check_choice(postprocessing, "postprocessing", get_args(Postprocessing))
    check_choice(settings.algorithm, "For a quick path, algorithm", ("lvq1",))
    target, estimator = require_variation(prepared.target), estimator_for(settings, seed)
    assert isinstance(estimator, MatrixLVQ1)
    trainer = Lvq1Path(prepared, target.codes, estimator, plane, postprocessing)
    count, epochs = quick_budget(trainer.schedule)
    trainer.schedule = replace(trainer.schedule, epochs=epochs)
    frames, trained, mahalanobis = trainer.all_at_once(count)
    return MuPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0, epochs=epochs),
        seed=seed,
        labels=trainer.labels,
        plane=plane,
        frames=frames,
        mahalanobis=mahalanobis,
        postprocessing=postprocessing,
        trained_frames=trained,
        pending=np.empty(0),
        _trainer=trainer,
    )


def replay(path: MuPath, mu: float, progress: Progress = silent) -> Frames:
    """Snapshots of training at `mu`, from the untrained state to the finished model.

    All show the finished model's theory, and are postprocessed as the path's frames are.
    """
    return path._trainer.replay(checked_mu(mu), progress)


def _affordable(grid: Floats, known: Frames, fits: float) -> Floats:
    """The values of μ that `known` lacks of the finest stride that so many `fits` complete."""
    lacking = (np.setdiff1d(grid[::stride], known.mu) for stride in reversed(_STRIDES))
    return next((mu for mu in lacking if len(mu) <= fits), np.empty(0))


def _extended(
    frames: Frames, trainer: GmlvqPath | Lvq1Path, mu: Floats, progress: Progress
) -> Frames:
    return _in_order([frames, trainer.frames(mu, progress)]) if len(mu) else frames


def _in_order(parts: list[Frames]) -> Frames:
    return Frames.joined(parts, np.argsort(np.concatenate([part.mu for part in parts])))


def _run(analysis: Analysis, progress: Progress) -> MuPath:
    prepared, recipe = training_rows(analysis), analysis.recipe
    plane = class_plane(prepared)
    trained = analysis[TRAINED] if analysis.is_fresh(TRAINED) else None
    return coarse_path(
        prepared, recipe.training, recipe.seed, plane=plane, trained=trained, progress=progress
    )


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
