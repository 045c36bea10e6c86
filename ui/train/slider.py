"""The μ slider on the visitor's own data: coarse at once, and refined while it is in use."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from omegalens.analysis.classify.training import TRAINED, TrainingResult
from omegalens.analysis.mu_path.frames import Frames
from omegalens.analysis.mu_path.path import COARSE_PATH, MU_PATH, REPLAYED, ModelPath
from omegalens.figures.scenes.mu import training_scene
from omegalens.figures.scenes.scene import Scene
from ui import live
from ui.session import results
from ui.session.tabs import workspace


def show(trained: TrainingResult, metric: int) -> None:
    """The live view of `trained` at every μ, with the spectrum of its Λ number `metric`."""

    def scene(path: ModelPath, current: Frames) -> Scene:
        # While `trained` is stale, the path may have other metrics than it has.
        alike = len(trained.metric_names) == current.eigenvalues.shape[1]
        return training_scene(path, current, metric if alike else 0)

    height = "clamp(340px, 100vh - 310px, 600px)"
    live_path(scene, "live", height, start=workspace().analysis.is_fresh(TRAINED))


def live_path(
    scene: Callable[[ModelPath, Frames], Scene],
    key: str,
    height: str,
    *,
    start: bool = True,
    replays: bool = False,
) -> ModelPath | None:
    """Draw the path of the present settings, and return it, once there is one.

    `scene` gets the model at the recipe's μ, after the snapshots of its training if it `replays`.
    A stale path is never drawn: its models are not those that releasing the slider would keep.
    """
    with st.container(gap=None):
        view = st.container()  # above the progress bars, so that it holds still as they go
        results.result(COARSE_PATH, COARSE_PATH.title, start=start, mark_stale=False)
        path, current = _so_far()
        with st.container():
            if path and (replays or current is None):
                results.result(REPLAYED, REPLAYED.title, start=start, mark_stale=False)
                path, current = _so_far()
        if path and current:
            with view:
                keep = partial(_keep, path)
                live.show(scene(path, current), key, keep, height=height)
        results.meanwhile(MU_PATH, start=start and path is not None and len(path.pending) > 0)
    return path


def _keep(path: ModelPath, mu: float) -> None:
    workspace().change("training.mu", path.setting_for(mu))


def _so_far() -> tuple[ModelPath | None, Frames | None]:
    """The finest fresh path, and what is known of the training at the recipe's μ."""
    analysis = workspace().analysis
    path = next((analysis[s] for s in (MU_PATH, COARSE_PATH) if analysis.is_fresh(s)), None)
    if analysis.is_fresh(REPLAYED):
        return path, analysis[REPLAYED]
    return path, path.frames.at(path.value_of(analysis.recipe.training.mu)) if path else None
