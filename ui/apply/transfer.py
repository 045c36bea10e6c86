"""Moving the model to another instrument, on the Apply page."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from omegalens import synthetic
from omegalens.analysis.apply.correction import of_transfer
from omegalens.analysis.apply.predictor import Predictor
from omegalens.analysis.apply.transfer import share_names
from omegalens.errors import InputError
from omegalens.figures.charts import transfer as figures
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from ui.apply.views import set_correction
from ui.data import upload
from ui.session.new_samples import NewSamples
from ui.session.sources import SpectraSource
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
    if isinstance(work.source, SpectraSource) and not work.opened:
        help = "Generates ten standards on both instruments, and new samples on the other."
        st.button("Try a generated instrument", on_click=_generate, args=(work.source,), help=help)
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


def _generate(source: SpectraSource) -> None:
    """With other seeds than the model's own samples, so that it has seen none of these."""
    work, settings = workspace(), source.settings
    own, seed = settings.get("instrument", 1), settings.get("seed", 0)

    def measured(count: int, instrument: int, seed: int) -> NewSamples:
        changes = {"samples": count, "instrument": instrument, "seed": seed}
        data = synthetic.spectra(**settings | changes)
        return NewSamples(data=replace(data, sample_ids=np.arange(1, count + 1).astype(str)))

    work.standards = measured(10, own, seed + 1), measured(10, 3 - own, seed + 1)
    work.untouched, work.new_samples = False, measured(40, 3 - own, seed + 2)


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
