"""Matrix LVQ trained at many values of μ, and the replay of its training at any one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from omegalens.analysis.classify.estimators import estimator_for
from omegalens.analysis.classify.training import training_rows
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.budget import gmlvq_budget, lvq1_budget
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.gmlvq_path import GmlvqPath
from omegalens.analysis.mu_path.lvq1_path import Lvq1Path, Postprocessing
from omegalens.analysis.mu_path.plane import Plane, class_plane
from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.analysis.prepare.target import Target, require_variation
from omegalens.analysis.recipe import TrainingSettings
from omegalens.arrays import Floats, Ints
from omegalens.checks import check_choice, checked_mu
from omegalens.lvq.gmlvq.estimator import GMLVQ
from omegalens.progress import Progress, silent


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
    path: GmlvqPath | Lvq1Path
    if isinstance(estimator, GMLVQ):
        check_choice(postprocessing, "For GMLVQ, postprocessing", ("nothing",))
        path = GmlvqPath(prepared, target.codes, estimator, plane)
        frames = trained = path.frames(*gmlvq_budget(path.solver, quick=quick), progress)
        mahalanobis = np.full(frames.kappa.shape[1], np.nan)  # this C is no covariance
    else:
        path = Lvq1Path(prepared, target.codes, estimator, plane, postprocessing)
        count, epochs = lvq1_budget(path.schedule, quick=quick)
        if quick or settings.epochs is None:
            path.schedule = replace(path.schedule, epochs=epochs)
        settings = replace(settings, epochs=path.schedule.epochs)
        frames, trained, mahalanobis = path.frames(count, progress)
    progress(1.0)
    return MuPath(
        prepared=prepared,
        target=target,
        settings=replace(settings, mu=0.0),
        seed=seed,
        labels=path.labels,
        plane=plane,
        frames=frames,
        mahalanobis=mahalanobis,
        postprocessing=postprocessing,
        trained_frames=trained,
        _replay=path.replay,
    )


def replay(path: MuPath, mu: float) -> Frames:
    """Snapshots of training at `mu`, from the untrained state to the finished model.

    All show the finished model's theory, and are postprocessed as the path's frames are.
    """
    return path._replay(checked_mu(mu))


def _run(analysis: Analysis, progress: Progress) -> MuPath:
    prepared, recipe = training_rows(analysis), analysis.recipe
    plane = class_plane(prepared)
    return mu_path(prepared, recipe.training, recipe.seed, plane=plane, progress=progress)


MU_PATH = Stage(
    name="mu path",
    title="Training a model for each μ",
    run=_run,
    sections=("training",),
    ignores=lambda recipe: ("training.mu",),
    needs=lambda recipe: (PREPARED,),
    effort=3.0,
)
