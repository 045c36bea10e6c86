"""The μ slider of the Train page."""

from functools import partial

import streamlit as st

from omegalens.analysis.classify.training import TRAINED, Trained
from omegalens.analysis.mu_path.replay import REPLAYED
from omegalens.figures.scenes.mu import training_scene
from ui import live
from ui.session import results
from ui.session.workspace import workspace

_HEIGHT = "clamp(340px, 100vh - 300px, 600px)"


def show(trained: Trained, metric: int) -> None:
    """The live view of `trained` at every μ, with the spectrum of its Λ number `metric`."""
    work = workspace()
    with st.container(gap=None):
        if work.analysis.is_fresh(TRAINED):
            results.result(REPLAYED, "Training a model for each μ", mark_stale=False)
        replayed = work.analysis.latest(REPLAYED)
        if replayed and replayed.goes_with(trained):
            scene = training_scene(replayed.path, replayed.frames, metric)
            live.show(scene, "live", partial(work.change, "training.mu"), height=_HEIGHT)
