"""Giving the present models their limits and intervals."""

import streamlit as st

from omegalens.analysis.apply.predictor import safeguards
from ui.session import results
from ui.session.tabs import workspace
from ui.widgets import display


def add_safeguards() -> bool:
    """Compute limits and intervals, and return whether all exist. A failure shows as a note."""
    work = workspace()
    for step in safeguards(work.analysis):
        place = st.empty()
        with place:
            results.result(step, step.title, mark_stale=False)
        job = work.jobs.get(step.name)
        if job and job.status.error:
            with place:
                display.note(f"{step.title}: none. {job.status.error}")
    return all(map(work.analysis.is_fresh, safeguards(work.analysis)))
