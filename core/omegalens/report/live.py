"""The report's live sliders, for μ, the alternatives and the strength of regularizing."""

from dataclasses import dataclass

import numpy as np

from omegalens.analysis.alternatives import ALTERNATIVES
from omegalens.analysis.classify.training import TRAINED, training_rows
from omegalens.analysis.engine import Analysis
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.mapping.slider import SLIDER
from omegalens.analysis.mu_path.path import coarse_path, refined, replay
from omegalens.analysis.mu_path.plane import class_plane
from omegalens.errors import InputError
from omegalens.figures.scenes.alternatives import alternatives_scene
from omegalens.figures.scenes.mu import playground_scene
from omegalens.figures.scenes.scene import Scene
from omegalens.figures.scenes.selection import selection_scene
from omegalens.figures.scenes.strength import strength_scene

_REFINING_SECONDS = 1.0
_TOLERANCE = 1e-6
_DIFFERS_FROM_SAVED = (
    " It was computed anew and differs from the saved result, which all other figures and the "
    "tables show."
)


@dataclass(frozen=True, eq=False)
class Live:
    """Without a `scene`, the caption says why there is none."""

    scene: Scene | None
    caption: str


def live_views(analysis: Analysis) -> dict[str, Live]:
    """A view for each finished step that has one, by the step's name."""
    views = {}
    for step, view in ((TRAINED, _mu), (ALTERNATIVES, _alternatives), (REGULARIZED, _strength)):
        if analysis.is_fresh(step):
            try:
                views[step.name] = view(analysis)
            except (
                InputError
            ) as error:  # an earlier release may have allowed what this one does not
                views[step.name] = Live(None, f"The live slider is left out. {error}")
    return views


def _mu(analysis: Analysis) -> Live:
    prepared, recipe, trained = training_rows(analysis), analysis.recipe, analysis[TRAINED]
    plane, settings = class_plane(prepared), recipe.training
    path = refined(
        coarse_path(
            prepared, settings, recipe.seed, plane=plane, refining_seconds=_REFINING_SECONDS
        )
    )
    replayed = replay(path, trained.mu)
    shown = replayed.eigenvalues[-1]
    same = np.allclose(shown, trained.model.eigenvalues[:, : shown.shape[1]], atol=_TOLERANCE)
    caption = (
        "Drag μ: each position is a model trained with the report's other settings. "
        f"The slider opens at the report's own, μ = {trained.mu:.4g}, whose training Play replays."
    )
    return Live(playground_scene(path, replayed), caption + ("" if same else _DIFFERS_FROM_SAVED))


def _alternatives(analysis: Analysis) -> Live:
    caption = "Drag to remove directions: each position is a model trained on those that are left."
    return Live(alternatives_scene(analysis[ALTERNATIVES]), caption)


def _strength(analysis: Analysis) -> Live:
    path = analysis[SLIDER]
    if path.searched:
        return Live(strength_scene(path), "The one result of the Lagrange search.")
    norm = path.candidates.squared_norm[path.place]
    same = np.isclose(norm, path.result.mapping.squared_norm, rtol=_TOLERANCE, atol=0)
    what = f"to keep more or fewer {path.noun}s" if path.noun else "the strength"
    caption = f"Drag {what}. The slider opens at the report's own setting."
    scene = (selection_scene if path.noun else strength_scene)(path)
    return Live(scene, caption + ("" if same else _DIFFERS_FROM_SAVED))
