"""Making the present models ready for use: fitted on all rows, with limits and intervals."""

import streamlit as st

from omegalens.analysis.apply.final import final_stages, panel_sizes
from omegalens.analysis.apply.predictor import safeguards
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.present.final import model_in_use
from omegalens.present.steps import facts, fresh_steps
from ui.session import results
from ui.session.tabs import workspace
from ui.widgets import display, settings


def add_final_models() -> bool:
    """Fit on all rows whatever has been validated, and return whether that is done."""
    work = workspace()
    for stage in final_stages(work.analysis):
        results.result(stage, "Fitting on all rows", mark_stale=False)
    return all(map(work.analysis.is_fresh, final_stages(work.analysis)))


def model_line() -> str:
    """Which model predicts new samples, and the score that belongs to it."""
    work = workspace()
    if work.opened:
        return work.opened.model_in_use
    return model_in_use(work.recipe, facts(work.analysis) | {"steps": fresh_steps(work.analysis)})


def panel_control() -> None:
    work = workspace()
    validated = work.analysis.if_fresh(VALIDATED)
    if work.opened or not validated:
        return
    sizes = panel_sizes(validated) if work.recipe.final.all_rows else []
    if work.recipe.final.panel not in (None, *sizes):
        display.note(
            f"No panel of {work.recipe.final.panel} was validated, so all features are used."
        )
        work.change("final.panel", None)
    if sizes:
        options = {None: "All features"} | {size: f"The best {size}" for size in sizes}
        settings.widget("final.panel", options)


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
