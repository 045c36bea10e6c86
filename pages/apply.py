"""Predict new samples with the present or a saved model, and say how far to trust each."""

from dataclasses import replace
from typing import Any

import streamlit as st

from omegalens.analysis.apply.correction import CORRECTED, of_transfer
from omegalens.analysis.apply.final import FINAL_CLASSIFIER
from omegalens.analysis.apply.limits import OUTSIDE
from omegalens.analysis.apply.predictor import Predictor, predictor_of
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD
from omegalens.analysis.classify.training import TRAINED
from omegalens.analysis.engine import Stage
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.present.cautions import OF_PREDICTIONS, cautions
from omegalens.present.predictions import on_limits, on_safeguards
from omegalens.record import options_for
from omegalens.wording import quoted
from ui.apply import transfer, views
from ui.apply.safeguards import add_final_models, add_safeguards, model_line, panel_control
from ui.data import upload
from ui.report import saving
from ui.session import results
from ui.session.new_samples import NewSamples
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display, settings

work = workspace()


def model() -> tuple[Predictor, ReadOptions]:
    predictor = work.opened.predictor if work.opened else predictor_of(work.analysis)
    return predictor, options_for(predictor, (work.opened or work.source).origin)


def take(files: tuple[File, ...]) -> None:
    work.untouched, work.new_samples = False, work.new_samples.replaced_by(files, model()[1])


def clear() -> None:
    work.new_samples = NewSamples()


with st.sidebar:
    st.header("Apply")
    help = "Any file that the Data page reads. Columns are matched by name or axis value."
    upload.drop_zone("Upload new samples", help, take)
    with st.container():  # always there, so that the sections below stay open
        if work.new_samples.data or work.new_samples.problem:
            st.button("Clear the samples", on_click=clear)
    another_instrument = st.expander("Another instrument")
    panel_control()
    saving.open_controls()
    with st.expander("More about the model"):
        settings.widget("final.all_rows")

if not work.opened and not add_final_models():
    st.stop()
if not work.opened and not predictor_of(work.analysis).has_model:
    is_measured = work.recipe.preparation.target_kind == "values"
    stage: Stage[Any] = REGULARIZED if is_measured else TRAINED
    results.result(stage, "Fitting the model", mark_stale=False)
    if not work.analysis.is_fresh(stage):
        st.stop()

if (
    not work.opened
    and work.analysis.is_fresh(TRAINED)
    and not work.analysis.is_fresh(FINAL_CLASSIFIER)
):
    results.result(OUT_OF_FOLD, "Calibrating the probabilities", mark_stale=False)
is_complete = bool(work.opened) or add_safeguards()

predictor, options = model()
work.new_samples = work.new_samples.read_for(options)
with another_instrument:
    transfer.controls(predictor, options)
if predictor.correction and predictor.correction.has_line:
    rest = of_transfer(predictor.transfer) if predictor.transfer else None
    st.sidebar.button("Remove the correction", on_click=views.set_correction, args=(rest,))
elif predictor.transfer:
    st.sidebar.button("Remove the transfer", on_click=views.set_correction, args=(None,))
fitted_on = work.opened.data_name if work.opened else work.data.name
if work.new_samples.problem:
    kept = " The previous samples are kept." if work.new_samples.data else ""
    st.error(plain(work.new_samples.problem + kept))
# After a transfer, the model's own samples are from the wrong instrument.
if work.new_samples.data is None and predictor.transfer:
    st.info("Upload samples of the other instrument in the sidebar to predict them.")
    for caution in on_safeguards(predictor):
        display.note(caution)
    transfer.show(predictor)
    st.stop()
if work.new_samples.data is None and work.opened:
    st.info(plain(f"The model of {fitted_on} is open. Upload samples in the sidebar to apply it."))
    st.stop()

samples = work.new_samples.data or replace(
    work.data, name="its own samples, until you upload new ones"
)
table = predictor.predict(samples)
st.caption(plain(f"The model of {fitted_on}, applied to {samples.name}. {model_line()}"))
# The model's own samples would flatter it.
scores = predictor.scores(samples, table) if work.new_samples.data else None
said = [
    on_limits(table),
    None if scores is None else views.on_references(predictor, samples, scores),
]
if sentence := " ".join(filter(None, said)):
    (st.warning if OUTSIDE in table and table[OUTSIDE].any() else st.info)(plain(sentence))
fitted = (stage for stage in OF_PREDICTIONS if work.analysis.is_fresh(stage))
names = (stage.name for stage in OF_PREDICTIONS)
display.cautions(work.opened.cautions(*names) if work.opened else cautions(work.analysis, *fitted))
if is_complete or predictor.correction:
    for caution in on_safeguards(predictor):
        display.note(caution)
if interpolation := predictor.gathered(samples).note:
    display.note(interpolation)
if not work.opened and CORRECTED.name in work.analysis.results and not predictor.correction:
    display.note("The model has changed, so its transfer or its correction no longer applies.")
if "missing values" in table:
    st.caption("Some samples have missing values. They are treated as the training rows' were.")
if work.new_samples.data and scores is None and predictor.target_name:
    hint = (
        f"To score them, give their reference values in a column {quoted(predictor.target_name)}."
    )
    st.caption(plain(hint))
views.predictions(predictor, table)
if scores is not None:
    views.against_references(predictor, samples, table, scores)
transfer.show(predictor)
views.one_sample(predictor, samples, table)
if work.new_samples.data and work.new_samples.data.notes:
    with st.expander("How the samples were read"):
        st.text("\n".join(work.new_samples.data.notes))
