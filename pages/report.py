"""Take the work away: as a report, a saved analysis, a recipe or a script."""

import streamlit as st

from omegalens.present.steps import FOLLOWING, FOR_MEASUREMENTS, STAGES, STEPS, TABLES, fresh_steps
from omegalens.record import NO_MODEL
from omegalens.report.citations import cited_in
from omegalens.report.methods import methods_paragraph
from omegalens.report.page import report_html
from omegalens.report.script import python_script, side_files
from omegalens.report.sections import conclusion, headlines, leading_chart
from omegalens.saving import recipes
from omegalens.saving.saved import Saved
from ui.apply.safeguards import add_final_models, add_safeguards
from ui.report import saving
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display

work = workspace()


def show_steps(saved: Saved) -> None:
    is_measured = saved.recipe.preparation.target_kind == "values"
    offered = (step for step in STEPS if is_measured or step not in FOR_MEASUREMENTS)
    absent = [s for s in offered if s not in saved.steps and STAGES[s] not in FOLLOWING]
    titles = [] if work.opened else work.stale_titles()
    stale = [step for step in absent if STAGES[step].title in titles]
    states = {
        ":blue-badge[In the report]": saved.steps,
        ":orange-badge[Stale, and so left out]": stale,
        ":gray-badge[Not run]": [step for step in absent if step not in stale],
    }
    lines = (
        f"{state} {', '.join(STAGES[step].title for step in steps)}"
        for state, steps in states.items()
        if steps
    )
    st.markdown("  \n".join(lines))


def show_results(saved: Saved) -> None:
    if sentence := conclusion(saved):
        st.markdown(f"**{plain(sentence)}**")
    display.cautions(each for each in saved.cautions(*saved.steps) if each != sentence)
    picture, numbers = st.columns([3, 2], gap="medium")
    if chart := leading_chart(saved):
        with picture:
            display.chart(chart.figure, "leading", 400)
            st.caption(plain(chart.caption))
    with numbers if chart else picture:
        lines = (
            f"{plain(label[0].upper() + label[1:])}: **{plain(value)}**"
            for label, value in headlines(saved).items()
        )
        st.markdown("\n\n".join(lines))
        st.caption(plain(saved.model_in_use))
        if saved.data is None:
            st.caption("It was saved without its data, so it has tables but no figures.")


def show_methods(saved: Saved) -> None:
    methods = methods_paragraph(saved)
    st.caption("Copy it with the button in the corner.")
    st.code("\n\n".join([methods, "\n".join(cited_in(methods))]).strip(), None, wrap_lines=True)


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
    results.result(STAGES[first], "Computing a first result", mark_stale=False)

if not work.opened:
    add_final_models()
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
views = {"Results": show_results, "Methods": show_methods, "Tables": show_tables}
display.tabs(views | {"Show as Python": show_script}, saved, key="report view")
show_steps(saved)
