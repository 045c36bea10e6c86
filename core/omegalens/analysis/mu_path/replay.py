"""The training at the recipe's own μ, to go with the path."""

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.path import COARSE_PATH, replay
from omegalens.progress import Progress


def _run(analysis: Analysis, progress: Progress) -> Frames:
    return replay(analysis[COARSE_PATH], analysis.recipe.training.mu, progress)


REPLAYED = Stage(
    name="replay",
    title="Training at this μ",
    run=_run,
    sections=("training",),
    needs=lambda recipe: (COARSE_PATH,),
)
