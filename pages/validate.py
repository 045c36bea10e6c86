"""Repeated validation: how well the classifier does, and which features it can be trusted on."""

import streamlit as st

from omegalens.analysis.classify.validation import FOLDS_ALONE, VALIDATED, settled
from ui.classify import controls as training_controls
from ui.classify import validation as validation_views
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display, settings
from ui.widgets.text import plain

QUICK_CELLS = 20_000
VIEWS = {
    "Scores": validation_views.scores,
    "Features": validation_views.features,
    "μ and uncertainty": validation_views.mu_and_uncertainty,
    "Permutation test": validation_views.permutation_test,
}

work = workspace(example="wine")
work.analysis = settled(work.analysis)

with st.sidebar:
    st.header("Validate")
    fresh = work.analysis.is_fresh(VALIDATED)
    if st.button("Validate", type="primary", width="stretch", disabled=fresh):
        work.untouched = False
        results.begin(FOLDS_ALONE)
    training_controls.show()
    with st.expander("More about validation"):
        settings.show("validation")

# A first validation of small data starts unasked; after that, it waits for the button.
last = work.analysis.latest(VALIDATED)
is_new = last is None or last.prepared.source is not work.data
job = work.jobs.get(VALIDATED.name)
unasked = is_new and work.data.X.size <= QUICK_CELLS and not (job and job.running)
validated = results.result(FOLDS_ALONE, "Validating", start=unasked)

if validated:
    validation = validated.validation
    folds = f"{validation.repeats} × {validation.folds} folds"
    display.data_line(validated.prepared, split=f"{len(validated.prepared.X):,} samples in {folds}")
    for note in validation.notes:
        st.warning(plain(note))
    validation_views.headline(validation)
    validation_views.shuffling_job()
    display.tabs(VIEWS, validation, key="validate view")
else:
    validation_views.preview()
