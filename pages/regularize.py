"""Remove from a linear mapping what the data cannot determine."""

import streamlit as st

from omegalens.analysis.mapping import audit
from omegalens.analysis.mapping.exports import coefficient_export, prediction_table
from omegalens.analysis.mapping.strength_path import STRENGTH_PATH, StrengthPath
from omegalens.figures.charts import coefficients as figures
from omegalens.figures.scenes.strength import strength_scene
from ui import live
from ui.mapping import choice as mapping_choice
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display, settings
from ui.widgets.text import plain

work = workspace(example="tecator")


def show_audit(path: StrengthPath) -> None:
    mapped = path.mapped
    st.text(audit.verdict(mapped))
    if mapped.shrinkage.free_dimensions == 0:
        return
    if st.button("Draw other coefficients that predict the same"):
        st.session_state["draw"] = st.session_state.get("draw", 0) + 1
    if draw := st.session_state.get("draw"):
        others = audit.lookalikes(mapped, draw)
        changes = f"No training output differs by more than {others.training_change:.1g}."
        if others.held_out_change is not None:
            changes += f" Held-out outputs differ by up to {others.held_out_change:.3g}."
        st.text(changes)
        display.chart(figures.lookalikes(mapped, others), "lookalikes", 360)


def show_columns(path: StrengthPath) -> None:
    st.caption("A rotation of the outputs changes no distance. These columns are free of it.")
    display.chart(figures.standardized(path.mapped, path.result.mapping), "standardized", 360)


def show_distances(path: StrengthPath) -> None:
    display.chart(figures.distances(path.mapped, path.result.mapping), "distances", 360)


def show_export(path: StrengthPath) -> None:
    if not work.analysis.is_fresh(STRENGTH_PATH):
        st.caption("The export is offered once the results are up to date.")
        return
    export = coefficient_export(path.mapped, path.result.mapping)
    rule = f"Output = intercept + the sum of coefficient × value, on the {export.space} data."
    if export.space != "raw":
        rule += " A step of the preprocessing is not linear, so there are none for the raw data."
    st.caption(plain(rule))
    left, right = st.columns([2, 3])
    with left:
        display.table(export.table, "coefficients", 300)
    with right:
        display.table(prediction_table(path.mapped, path.result.mapping), "predictions", 300)


with st.sidebar:
    st.header("Regularize")
    problem = mapping_choice.controls()
    with st.expander("More about regularizing"):
        settings.show("regularization")
        settings.show("mapping")

mapping_choice.require(problem)
if path := results.result(STRENGTH_PATH, "Regularizing"):
    automatic = path.automatic

    def set_strength(value: float) -> None:
        work.change("regularization.strength", None if value == automatic else value)

    with st.container(gap="xsmall"):
        display.data_line(path.mapped.prepared)
        mapping_choice.notes(path.mapped)
    height = "clamp(400px, 100vh - 305px, 700px)"
    live.show(strength_scene(path), "strength", set_strength, height=height)
    views = {
        "Audit": show_audit,
        "Standardized columns": show_columns,
        "Pairwise distances": show_distances,
        "Export": show_export,
    }
    display.tabs(views, path, key="regularize view")
