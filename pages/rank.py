"""The bands or features that matter to a mapping, and how far they can be trusted."""

import streamlit as st

from omegalens.analysis.attribute_scores import SCORES
from omegalens.analysis.rank.best_bands import BANDED
from omegalens.analysis.rank.refit import REFITTED
from omegalens.analysis.rank.sensitivity_ranks import COMPARED, RANKED
from omegalens.analysis.rank.stability import STABILITY
from omegalens.present.cautions import cautions
from ui.rank import band_table as band_views
from ui.rank import tabs as ranking_views
from ui.regularize import mapping_choice
from ui.session import results
from ui.session.tabs import workspace
from ui.widgets import display, settings

VIEWS = {
    "Sensitivity": (RANKED, ranking_views.sensitivity),
    "Hold out": (BANDED, band_views.hold_out),
    "Compare scores": (COMPARED, ranking_views.comparison),
    "Refit": (REFITTED, ranking_views.refit),
}

work = workspace(example="tecator")

with st.sidebar:
    st.header("Rank")
    problem = mapping_choice.controls()
    settings.show("ranking", "front")
    with st.expander("More about ranking"):
        settings.show("ranking")
        settings.show("bands")
        if not work.recipe.bands.peaks and work.recipe.bands.by_peaks:
            st.caption("A score is named, so its peaks are taken.")
        if work.recipe.bands.by_peaks:
            scores = {key: score.label for key, score in SCORES.items()}
            if not work.recipe.source.has_components:
                del scores["vip"]
            settings.widget("bands.score", {"automatic": "Automatic"} | scores)

# Work for earlier settings or a closed tab would use up the visitor's few jobs.
in_view = VIEWS[st.session_state.get("rank view", "Sensitivity")][0]
for stage in (STABILITY, RANKED, COMPARED, REFITTED):
    job = work.jobs.get(stage.name)
    if job and (stage not in (STABILITY, RANKED, in_view) or job.key != work.analysis.key(stage)):
        del work.jobs[stage.name]

mapping_choice.require(problem)
if banded := results.result(BANDED, "Finding what matters"):
    with st.container(gap="xsmall"):
        display.data_line(banded.prepared)
        verdict = banded.small.verdict if banded.small else None
        display.cautions(each for each in cautions(work.analysis, BANDED) if each != verdict)
        mapping_choice.offer_correction(banded.mapped)
        band_views.verdict(banded)
    band_views.show(banded)
    tabs = st.tabs(list(VIEWS), key="rank view", on_change="rerun")
    for tab, (_, view) in zip(tabs, VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view()
