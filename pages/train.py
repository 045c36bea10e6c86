"""Train matrix LVQ, and see what its metric uses."""

import streamlit as st

from omegalens.analysis.classify.training import TRAINED
from omegalens.figures.charts import metric as figures
from ui.classify import controls as training_controls
from ui.classify import slider
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display
from ui.widgets.text import plain

workspace(example="wine")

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

slider.show(trained, shown)

if trained.stop_reason:
    st.caption(plain(trained.stop_reason))
if trained.stationarity.cause:
    st.caption(plain(f"Why Λ is not the theory's: {trained.stationarity.cause}"))
*cells, last = *st.columns(2), *st.columns(2)
pictures = (figures.projection, figures.heatmap, figures.eigenvalue_history)
for cell, picture in zip(cells, pictures, strict=True):
    with cell:
        display.chart(picture(trained, shown), picture.__name__, height=400)
with last:
    display.table(trained.relevance_table(), "relevances", height=340)
