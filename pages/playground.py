"""Drag μ, and watch Λ collapse or spread."""

from functools import partial

import streamlit as st

from omegalens.figures.scenes.mu import playground_scene
from ui import live
from ui.classify import controls as training_controls
from ui.classify import slider
from ui.data.generators import CLUSTERS
from ui.playground import controls
from ui.playground.lessons import LESSONS
from ui.playground.paths import scene_for
from ui.widgets import display
from ui.widgets.text import plain

IN_FRONT = ("metric", "classes", "elongation", "rotation", "overlap")
OF_TRAINING = ("prototypes", "update", "null_space", "afterwards")


def clusters() -> None:
    settings, notices = controls.current()
    with st.sidebar:
        for name in IN_FRONT:
            controls.widget(name)
        with st.expander("More about the clusters"):
            for name in [name for name in CLUSTERS if name not in IN_FRONT]:
                controls.widget(name)
        with st.expander("More about training"):
            for name in OF_TRAINING:
                controls.widget(name)
        controls.train_button(settings)

    with st.container(gap="xsmall"):
        controls.lesson_buttons({key: lesson.title for key, lesson in LESSONS.items()})
        if notices:
            st.warning(plain("In this link, " + " ".join(notices)))
        if lesson := LESSONS.get(settings["lesson"]):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(lesson.question, width="stretch")
                if lesson.switch:
                    controls.widget(lesson.switch, inline=True)
                with st.popover("Answer"):
                    st.markdown(lesson.answer, width=420)
    height = f"clamp(340px, 100vh - {318 if lesson else 270}px, 760px)"
    live.show(scene_for(settings), "playground", partial(controls.change, "mu"), height=height)


def own_data() -> None:
    st.query_params.clear()  # the address cannot hold an upload, and must not promise this picture
    with st.sidebar:
        training_controls.show()
        if st.button("Train with this μ", width="stretch"):
            st.switch_page("pages/train.py")
    heading = st.container()
    height = "clamp(340px, 100vh - 270px, 760px)"
    if path := slider.live_path(playground_scene, "own playground", height, replays=True):
        with heading:
            display.data_line(path.prepared)


with st.sidebar:
    st.header("Playground")
    st.session_state["playground data"] = "My data" if controls.shows_own_data() else "Clusters"
    source = st.segmented_control(
        "Data",
        ["Clusters", "My data"],
        required=True,
        key="playground data",
        on_change=lambda: controls.show_own_data(st.session_state["playground data"] == "My data"),
        help="Generated clusters, or what is chosen on the Data page.",
        width="stretch",
    )
clusters() if source == "Clusters" else own_data()
