"""The bands or features that matter to a mapping, and how far they can be trusted."""

import streamlit as st

from omegalens.analysis.rank.bands import BANDED
from omegalens.analysis.rank.ranking import COMPARED, RANKED
from omegalens.analysis.rank.resampling import REFITTED, STABILITY
from omegalens.analysis.rank.scores import SCORES
from ui.mapping import bands as band_views
from ui.mapping import choice as mapping_choice
from ui.mapping import ranking as ranking_views
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display, settings

VIEWS = {
    "Sensitivity": (RANKED, ranking_views.sensitivity),
    "Compare scores": (COMPARED, ranking_views.comparison),
    "Refit": (REFITTED, ranking_views.refit),
}

work = workspace(example="tecator")
spectra = work.data.looks_like_spectra

with st.sidebar:
    st.header("Rank")
    problem = mapping_choice.controls()
    scores = {"automatic": "Automatic"} | {key: score.label for key, score in SCORES.items()}
    if work.recipe.mapping.source != "pls":
        del scores["vip"]
    settings.widget("bands.score", scores, None if spectra else "Choose features by")
    settings.show("bands", "front")
    settings.show("ranking", "front")
    with st.expander("More about ranking"):
        settings.show("bands")
        settings.show("ranking")

# Work for earlier settings or a closed tab would use up the visitor's few jobs.
in_view = VIEWS[st.session_state.get("rank view", "Sensitivity")][0]
for stage in (STABILITY, RANKED, COMPARED, REFITTED):
    job = work.jobs.get(stage.name)
    if job and (stage not in (STABILITY, in_view) or job.key != work.analysis.key(stage)):
        del work.jobs[stage.name]

mapping_choice.require(problem)
if banded := results.result(BANDED, "Finding what matters"):
    display.data_line(banded.prepared)
    with st.container(gap="xsmall"):
        mapping_choice.notes(banded.mapped)
        strength = work.recipe.regularization.strength
        is_used = work.recipe.ranking.regularized and work.recipe.regularization.method == "svd"
        if strength is not None and is_used:
            st.caption(f"Regularized at γ = {strength:.3g}, which was set by hand on Regularize.")
    band_views.show(banded)
    tabs = st.tabs(list(VIEWS), key="rank view", on_change="rerun")
    for tab, (_, view) in zip(tabs, VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view()
