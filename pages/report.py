"""Take the work away: as a report, a saved analysis, a recipe or a script."""

import streamlit as st

from omegalens.analysis.steps import STEPS, TABLES, fresh_steps
from omegalens.record import NO_MODEL
from omegalens.report.citations import cited_in
from omegalens.report.methods import methods_paragraph
from omegalens.report.page import report_html
from omegalens.report.script import python_script, side_files
from omegalens.saving import recipes
from omegalens.saving.saved import Saved
from ui.apply.safeguards import add_safeguards
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display, saving
from ui.widgets.text import plain

work = workspace()


def show_steps(saved: Saved) -> None:
    absent = [step for step in STEPS if step not in saved.steps]
    stale = [step for step in absent if not work.opened and work.analysis.latest(STEPS[step])]
    states = {
        ":blue-badge[In the report]": saved.steps,
        ":orange-badge[Stale, and so left out]": stale,
        ":gray-badge[Not run]": [step for step in absent if step not in stale],
    }
    lines = (
        f"{state} {', '.join(STEPS[step].title for step in steps)}"
        for state, steps in states.items()
        if steps
    )
    st.markdown("  \n".join(lines))


def show_tables(saved: Saved) -> None:
    if not saved.tables:
        st.caption("There are no tables yet. Train, Validate, Regularize and Rank each add some.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        names = [name for name in TABLES if name in saved.tables]
        name = st.selectbox("Table", names, label_visibility="collapsed", width=220)
        st.caption(TABLES[name].caption)
    frame = saved.tables[name].frame()
    display.table(frame, name, 280 if len(frame) > 7 else None)


def show_script(saved: Saved) -> None:
    script = python_script(saved)
    st.code(script, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the script", script, "omegalens-analysis.py", on_click="ignore"
        )
        for name, write in side_files(saved).items():
            st.download_button(f"Download {name}", write, name, "text/csv", on_click="ignore")
        st.caption("Run it in the folder that holds the files it reads.")


if not work.opened and set(fresh_steps(work.analysis)) <= {"prepare"}:
    is_measured = work.recipe.preparation.target_kind == "values"
    first = "prepare" if work.data.y is None else "regularize" if is_measured else "train"
    results.result(STEPS[first], "Computing a first result", mark_stale=False)

if not work.opened:
    add_safeguards()
saved = saving.current()

with st.sidebar:
    st.header("Report")
    help = "One HTML file that opens offline. Its figures show the samples."
    saving.download("Download the report", saved, ".html", lambda: report_html(saved), help)
    st.space("small")
    saving.save_controls(saved)
    if not saved.predictor.has_model:
        st.warning(NO_MODEL)
    saving.download(
        "Download the recipe",
        saved,
        ".json",
        lambda: recipes.to_json(recipes.instructions_of(saved)),
        "Every setting as JSON, which `omegalens run` repeats.",
    )
    saving.open_controls()

st.caption(f"The analysis of **{plain(saved.data_name)}**. Each page adds its steps to it.")
show_steps(saved)
methods = methods_paragraph(saved)
st.markdown("**Methods**, to copy with the button in the corner")
st.code(
    "\n\n".join([methods, "\n".join(cited_in(methods))]).strip(), None, wrap_lines=True, height=200
)
display.tabs({"Tables": show_tables, "Show as Python": show_script}, saved, key="report view")
