"""The training at the recipe's own μ, to go with the path."""

from dataclasses import dataclass, replace

from omegalens.analysis.classify.training import Trained
from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.path import MU_PATH, MuPath, replay
from omegalens.analysis.recipe import TrainingSettings
from omegalens.progress import Progress


@dataclass(frozen=True, eq=False)
class Replayed:
    path: MuPath
    frames: Frames
    settings: TrainingSettings

    def goes_with(self, trained: Trained) -> bool:
        """Whether the path is that of this model, at whatever μ."""
        same_data = trained.prepared.origin == self.path.prepared.origin
        return same_data and replace(trained.settings, mu=self.settings.mu) == self.settings


def _run(analysis: Analysis, progress: Progress) -> Replayed:
    path, settings = analysis[MU_PATH], analysis.recipe.training
    return Replayed(path, replay(path, settings.mu), settings)


REPLAYED = Stage(
    name="replay",
    title=MU_PATH.title,
    run=_run,
    sections=("training",),
    needs=lambda recipe: (MU_PATH,),
    effort=0.1,
)
