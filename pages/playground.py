"""Drag μ, and watch Λ collapse or spread."""

from functools import partial

import streamlit as st

from omegalens.figures.scenes.mu import playground_scene
from omegalens.lessons.table import ON_SPECTRA, SHAPE
from omegalens.lessons.views import page_for, scene_for
from ui import live, navigation
from ui.playground import controls, opening
from ui.playground.settings import ignored
from ui.train import controls as training_controls
from ui.train import slider
from ui.widgets import display

IN_FRONT = ("metric", "elongation")
OF_TRAINING = ("prototypes", "update", "null_space", "afterwards", "batch")


def generated() -> None:
    settings, notices = controls.current()
    with st.sidebar:
        if settings["lesson"] in ON_SPECTRA:
            controls.widget("seed")
        else:
            for name in IN_FRONT:
                controls.widget(name)
            controls.folded("More about the clusters", [n for n in SHAPE if n not in IN_FRONT])
            controls.folded("More about training", OF_TRAINING)
    with st.container(gap="xsmall"):
        controls.lesson_buttons()
        controls.show_notices(notices)
        view()


@st.fragment
def view() -> None:
    """A fragment, so that letting go of the slider redraws nothing else."""
    settings = controls.for_view()
    live.draw(
        scene_for(settings, replayed=controls.wants_replay()),
        opening.KEY,
        controls.release,
        height=opening.HEIGHT,
        on_replay=controls.ask_for_replay,
        on_choice=controls.choose,
        first=True,
    )
    name = "playground" if settings["lesson"] == "none" else settings["lesson"]
    live.offer(partial(page_for, settings), name, holds_data=False)
    if settings["lesson"] not in ON_SPECTRA:
        with st.sidebar:  # in the slider's fragment, or a press just after a drag could overtake it
            controls.train_button(settings)


def own_data() -> None:
    navigation.mark_example()
    controls.show_notices(ignored(st.query_params, ["data"]))
    with st.sidebar:
        training_controls.show()
        if st.button("Train with this μ", width="stretch"):
            st.switch_page("pages/train.py")
    heading = st.container()
    height = "clamp(340px, 100vh - 290px, 760px)"
    if path := slider.live_path(playground_scene, "own playground", height, replays=True):
        with heading:
            display.data_line(path.prepared)


with st.sidebar:
    st.header("Playground")
    controls.source_buttons()
if controls.shows_own_data():
    own_data()
else:
    with controls.TURNS:
        generated()
