"""Repeated validation: how well the model does on samples that it has not seen."""

from typing import Any

import streamlit as st

from omegalens.analysis.calibrate.calibration import CALIBRATED
from omegalens.analysis.classify.validation import VALIDATED
from omegalens.analysis.engine import Stage
from omegalens.present.cautions import cautions
from omegalens.present.permutation import OF_CALIBRATION, OF_VALIDATION
from omegalens.validation.verdicts import marker_verdict
from ui.regularize import mapping_choice
from ui.session import results
from ui.session.tabs import workspace
from ui.train import controls as training_controls
from ui.validate import calibration as calibration_views
from ui.validate import classifier as validation_views
from ui.validate import permutation
from ui.widgets import display, settings

QUICK_CELLS = {"validate": 20_000, "calibrate": 60_000}
MEASUREMENT, LEVELS = "The measurement", "Its three levels, as classes"
VIEWS = {
    "Scores": lambda done: validation_views.scores(done.validation),
    "Features": validation_views.features,
    "μ and uncertainty": lambda done: validation_views.mu_and_uncertainty(done.validation),
    "Permutation test": lambda _: permutation.show(OF_VALIDATION),
}
KEPT = {
    "learned": "all channels with a learned prior",
    "bands": "a few bands",
    "channels": "a few channels",
}

work = workspace()


def start_button(stage: Stage[Any]) -> None:
    fresh = work.analysis.is_fresh(stage)
    is_pressed = st.sidebar.button("Validate", type="primary", width="stretch", disabled=fresh)
    if (st.session_state.pop("calibrate now", False) or is_pressed) and not fresh:
        work.untouched = False
        results.begin(stage)


def starts_unasked(stage: Stage[Any]) -> bool:
    """A first validation of small data does; after that, it waits for the button."""
    last, job = work.analysis.latest(stage), work.jobs.get(stage.name)
    is_new = last is None or last.prepared.source is not work.data
    return is_new and work.data.X.size <= QUICK_CELLS[stage.name] and not (job and job.running)


def show_classifier() -> None:
    start_button(VALIDATED)
    with st.sidebar:
        training_controls.show()
        with st.expander("More about validation"):
            settings.show("validation")
    validated = results.result(
        VALIDATED,
        "Validating",
        start=starts_unasked(VALIDATED),
        show_preliminary=validation_views.first_repeat,
    )
    if not validated:
        validation_views.preview(VALIDATED)
        return
    validation = validated.validation
    folds = f"{validation.repeats} × {validation.folds} folds"
    display.data_line(validated.prepared, split=f"{len(validated.prepared.X):,} samples in {folds}")
    display.cautions(found := cautions(work.analysis, VALIDATED))
    for note in validation.notes:
        if note not in (*found, marker_verdict(validation)):  # that stands beside the markers
            display.note(note)
    validation_views.headline(validation)
    permutation.progress(OF_VALIDATION)
    display.tabs(VIEWS, validated, key="validate view")


def show_regression() -> None:
    start_button(CALIBRATED)
    with st.sidebar:
        problem = mapping_choice.controls()
        kept = KEPT.get(work.recipe.regularization.method, "all channels")
        label = work.recipe.source.label
        st.caption(f"The chosen model: {label}, regularized on {kept}, as set on Regularize.")
        with st.expander("More about validation"):
            settings.show("calibration")
    mapping_choice.require(problem)
    result = results.result(CALIBRATED, "Validating", start=starts_unasked(CALIBRATED))
    if not result:
        validation_views.preview(CALIBRATED)
        return
    folds = f"{len(result.assignment)} × {result.folds.count} folds"
    display.data_line(result.prepared, split=f"{len(result.prepared.X):,} samples in {folds}")
    display.cautions(cautions(work.analysis, CALIBRATED))
    calibration_views.headline(result)
    permutation.progress(OF_CALIBRATION)
    display.tabs(calibration_views.VIEWS, result, key="calibrate view")


st.sidebar.header("Validate")
what = LEVELS
if work.data.y is not None and work.recipe.preparation.target_kind == "values":
    what = st.sidebar.radio(
        "Predict",
        (MEASUREMENT, LEVELS),
        index=int(work.analysis.is_fresh(VALIDATED) and not work.analysis.latest(CALIBRATED)),
        key="validate what",
        persist_state="session",
        help="A regression predicts the value. LVQ can only tell low, middle and high apart.",
    )
if what == MEASUREMENT:
    show_regression()
else:
    show_classifier()
