"""Train matrix LVQ, and see what its metric uses."""

from functools import partial

import streamlit as st

from omegalens.analysis.classify.training import TRAINED
from omegalens.present.cautions import cautions
from ui.session import results
from ui.session.tabs import workspace
from ui.train import controls as training_controls
from ui.train import inside, slider
from ui.widgets import display

work = workspace(example="wine")

with st.sidebar:
    st.header("Train")
    training_controls.show()

trained = results.result(TRAINED, "Training")
if trained is None:
    st.stop()

shown, names = 0, trained.metric_names
with st.container(horizontal=True, vertical_alignment="center"):
    display.data_line(trained.prepared)
    if trained.target.values is not None:
        st.caption("LVQ needs classes, so the measurement is cut into equally large levels.")
    if len(names) > 1:
        shown = st.selectbox(
            "Metric shown",
            range(len(names)),
            format_func=lambda k: f"Metric of {names[k]}",
            label_visibility="collapsed",
            width=240,
        )

display.cautions(cautions(work.analysis, TRAINED))
slider.show(trained, shown)
views = dict(inside.VIEWS)
if trained.prepared.settings.confounders:
    views["Before and after adjusting"] = inside.show_adjustment
display.tabs(
    {name: partial(view, metric=shown) for name, view in views.items()},
    trained,
    "train view",
)
