"""Cut, correct and scale the data, exclude outliers, and choose the held-out rows."""

import streamlit as st

from omegalens.analysis.prepare.inspection import INSPECTED
from omegalens.present.cautions import cautions
from ui.prepare import controls as preparation_controls
from ui.prepare import views as preparation_views
from ui.session import results
from ui.session.tabs import workspace
from ui.widgets import display, settings

work = workspace(example="tecator")
has_spectra = work.data.looks_like_spectra

with st.sidebar:
    st.header("Prepare")
    if has_spectra:
        preparation_controls.ranges()
        settings.show("preparation", "spectra")
    with st.expander("More preprocessing") if has_spectra else st.container():
        if has_spectra:
            settings.show("preparation", "more for spectra")
        settings.show("preparation", "front")
        settings.show("preparation")
    with st.expander("Dilution", expanded=work.recipe.preparation.normalization != "none"):
        settings.show("preparation", "dilution")
    with st.expander("Confounders", expanded=bool(work.recipe.preparation.confounders)):
        preparation_controls.confounders()
    with st.expander("Held-out rows"):
        preparation_controls.held_out()
        settings.widget("preparation.find_replicates")

preparation_controls.problem()
display.notices(work.notices, "held out", "cohort")
inspected = results.result(INSPECTED, "Preparing the data")
if inspected:
    display.data_line(inspected.prepared)
    display.cautions(cautions(work.analysis, INSPECTED))
    st.markdown(inspected.verdict())
    preparation_views.before_and_after(inspected)
    preparation_views.outliers(inspected)
else:
    preparation_controls.excluded_rows()
