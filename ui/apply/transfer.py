"""Moving the model to another instrument, on the Apply page."""

from functools import partial

import streamlit as st

from omegalens.analysis.apply.correction import of_transfer
from omegalens.analysis.apply.predictor import Predictor
from omegalens.analysis.apply.transfer import share_names
from omegalens.errors import InputError
from omegalens.figures.charts import transfer as figures
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from ui.apply.views import set_correction
from ui.data import upload
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display

_LABELS = ("Standards on the model's instrument", "The same on the other instrument")


def controls(predictor: Predictor, options: ReadOptions) -> None:
    work = workspace()

    def take(place: int, files: tuple[File, ...]) -> None:
        standards = list(work.standards)
        standards[place] = standards[place].replaced_by(files, options)
        work.untouched, work.standards = False, tuple(standards)

    work.standards = tuple(each.read_for(options) for each in work.standards)
    st.caption(
        "Measure about ten samples on both instruments. They need no reference values. "
        "A transfer replaces any earlier transfer or correction."
    )
    for place, (label, standards) in enumerate(zip(_LABELS, work.standards, strict=True)):
        upload.drop_zone(label, "Any file that the Data page reads.", partial(take, place))
        if standards.problem:
            st.error(plain(standards.problem))
        if standards.data:
            st.caption(plain(f"{standards.data.name}: {len(standards.data.X):,} rows"))
    first, second = (each.data for each in work.standards)
    if not (first and second):
        return
    if by_order := not share_names(first, second):
        st.markdown("The two share no sample names. Are their rows in the same order?")
    if st.button("Yes, transfer by order" if by_order else "Transfer the model"):
        own = work.opened or work.analysis
        try:
            with st.spinner("Transferring"):
                transfer = predictor.transfer_by(first, second, own.data, own.recipe, by_order)
        except InputError as error:
            st.error(plain(str(error)))
            return
        set_correction(of_transfer(transfer))
        st.rerun()


def show(predictor: Predictor) -> None:
    if not ((transfer := predictor.transfer) and predictor.projector):
        return
    st.subheader("The transfer", anchor=False)
    features = predictor.with_features(transfer.differences)
    charts = {
        "differences": figures.differences(features, transfer),
        "coefficients": figures.coefficients(features, predictor.projector.mapping, transfer),
        "agreement": figures.agreement(transfer, predictor.measurement or "output 1"),
    }
    for column, (name, chart) in zip(st.columns(3), charts.items(), strict=True):
        with column:
            display.chart(chart, f"transfer-{name}", 340)
