"""Train matrix LVQ, and see what its metric uses."""

from functools import partial

import streamlit as st

from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.mu_path.replay import REPLAYED
from omegalens.figures.charts import metric as figures
from omegalens.figures.scenes.mu import training_scene
from ui import live
from ui.classify import controls as training_controls
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display
from ui.widgets.text import plain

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

with st.container(gap=None):
    if work.analysis.is_fresh(TRAINED):
        results.result(REPLAYED, "Training a model for each μ", mark_stale=False)
    replayed = work.analysis.latest(REPLAYED)
    if replayed and replayed.goes_with(trained):
        scene = training_scene(replayed.path, replayed.frames, shown)
        height = "clamp(340px, 100vh - 300px, 600px)"
        live.show(scene, "live", partial(work.change, "training.mu"), height=height)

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
