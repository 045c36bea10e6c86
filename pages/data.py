"""Choose the data and its target, and check how it was read."""

import streamlit as st

from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.io.account import account_of
from omegalens.present.preview import class_counts
from ui.data import choice as data_choice
from ui.data import cohort_controls, kept_work, roles, upload
from ui.playground import controls as playground_controls
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import colour, display, settings

work = workspace()
with st.container(), st.spinner("Reading…"):
    work.load_wanted()

with st.sidebar:
    st.header("Data")
    data_choice.target()
    cohort_controls.classes()
    data_choice.group()
    settings.widget("preparation.target_kind")
    data_choice.generator()
    cohort_controls.more()
    upload.reading_controls()
    with st.expander("More about the data"):
        settings.widget("preparation.scaling")
    kept_work.show()

left, right = st.columns(2, gap="medium")
with left.container(gap="xsmall"):
    upload.uploader()
with right.container(gap="xsmall"):
    data_choice.built_in()
    if work.data.y is None:
        st.caption("No target yet: choose its column in the sidebar, or add reference values.")
upload.problem()
upload.questions()

kind = work.recipe.preparation.target_kind
account = account_of(work.data, kind == "classes")
with st.container():
    display.notices(work.notices, "held out", "cohort")
    for warning in account.warnings:
        st.warning(plain(warning))
prepared = results.result(PREPARED, "Preparing the data")

picture, columns = st.columns([4, 5], gap="medium")
with columns.container(gap="xsmall"):
    if work.data.y is None:
        upload.reference_uploader()
    roles.table(350)
if prepared:
    with picture:
        st.markdown(plain(prepared.in_words))
        colour.overview(prepared, 380)
        display.data_line(prepared)

classes, facts = st.columns([4, 5], gap="medium")
with classes:
    if prepared and prepared.target:
        st.subheader("Classes" if kind == "classes" else "Levels of the target")
        display.table(class_counts(prepared), "class counts")
        if st.button("Show in the playground"):
            playground_controls.show_own_data()
        upload.reference_uploader()
with facts:
    st.subheader("How it was read")
    understood = (f"**{matter}:** {plain(found)}" for matter, found in account.facts.items())
    st.markdown("  \n".join(understood))

if account.notes:
    st.subheader("Assumed or left out")
    st.text("\n".join(account.notes))
