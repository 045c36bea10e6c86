"""What the Apply page shows of new samples: how they score, and why each is judged as it is."""

import numpy as np
import pandas as pd
import streamlit as st

from omegalens.analysis.apply.correction import Correction, with_correction
from omegalens.analysis.apply.limits import BEYOND, DISTANCES, OUTSIDE
from omegalens.analysis.apply.predictor import Predictor
from omegalens.analysis.apply.references import reference_values
from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.figures.charts import calibration
from omegalens.figures.charts import predictions as figures
from omegalens.present.predictions import in_words, on_correction
from ui.session.tabs import workspace
from ui.text import plain
from ui.train import inside
from ui.widgets import display

_HEIGHT = 400
_MOST_OFFERED = 2000


def predictions(predictor: Predictor, table: pd.DataFrame) -> None:
    titles = [predictor.measurement or "predicted class", "lower", "upper"]
    titles += ["probability" if "probability" in table else "margin"]
    titles += [] if predictor.classifier else ["class by the mapping"]
    beyond = [BEYOND] if BEYOND in table and table[BEYOND].any() else []
    # The columns that fit beside the picture. The download has all.
    first = table.filter(["sample", *titles, OUTSIDE, *beyond])
    shown = first.round({"probability": 2}) if len(first.columns) > 2 else table
    picture, rows = st.columns(2, gap="medium")
    with picture:
        display.chart(figures.predictions(table, predictor.classifier_unit), "predictions", _HEIGHT)
    with rows:
        display.table(table, "predictions", _HEIGHT - 50, shown)
    if "lower" in table:
        st.caption(
            "Lower to upper holds the true value for about 95% of the samples that are inside the "
            "model. For those outside, it promises nothing."
        )
    if "probability" in table:
        st.caption("The probability is calibrated out of fold, and holds inside the model.")
    elif "margin" in table:
        st.caption(
            "The margin runs from 0, on a border between classes, to 1, on a prototype. This model "
            "has no calibrated probabilities."
        )


def against_references(
    predictor: Predictor, samples: Dataset, table: pd.DataFrame, scores: pd.DataFrame
) -> None:
    st.subheader("Against the reference values", anchor=False)
    if not predictor.measurement:
        display.table(scores, "confusion")
        return
    measured = reference_values(predictor.target_name, samples)
    pairs = table[["sample"]].assign(measured=measured, predicted=table[predictor.measurement])
    left, right = st.columns(2, gap="medium")
    with left:
        figure = calibration.against_measured(
            pairs.dropna(subset="measured"), predictor.target_name or "", "Predicted and measured"
        )
        display.chart(figure, "against-measured", _HEIGHT - 60)
    with right:
        display.table(scores, "scores")
        _offer_correction(predictor, samples)


def on_references(predictor: Predictor, samples: Dataset, scores: pd.DataFrame) -> str:
    if predictor.correction and predictor.is_corrected_by(samples):
        return on_correction(predictor.correction)  # its own references would flatter it
    return in_words(scores)


def _offer_correction(predictor: Predictor, samples: Dataset) -> None:
    if predictor.is_corrected_by(samples):
        st.caption("These references made the correction, so this table flatters it.")
        return
    try:
        correction = predictor.corrected_by(samples).correction
    except InputError as error:
        st.caption(plain(str(error)))
        return
    assert correction
    question = "Still biased?" if predictor.transfer else "From another instrument?"
    st.markdown(f"**{question}** {plain(on_correction(correction))}")
    help = "It then applies to all predictions, and is saved with the model."
    st.button("Correct slope and bias", on_click=set_correction, args=(correction,), help=help)


def set_correction(correction: Correction | None) -> None:
    work = workspace()
    work.untouched = False
    if work.opened:
        work.opened = work.opened.with_correction(correction)
    else:
        work.analysis = with_correction(work.analysis, correction)


def one_sample(predictor: Predictor, samples: Dataset, table: pd.DataFrame) -> None:
    """Explain one sample of the visitor's choice. The farthest from the model comes first."""
    if OUTSIDE not in table and not predictor.classifier:
        return
    order = np.arange(len(table))
    if OUTSIDE in table and table[OUTSIDE].any():
        order = np.lexsort((-table.filter(DISTANCES).max(axis=1), ~table[OUTSIDE]))
    found = ": " + table["predicted class"] if predictor.classifier else ""
    labels = (table["sample"].astype(str) + found).to_numpy()
    offered = {f"{labels[row]} (row {row + 1})": row for row in order[:_MOST_OFFERED]}
    row = offered[st.selectbox("Explain a sample", list(offered), width=400)]
    if OUTSIDE in table:
        reason = table["reason"][row]
        st.text(f"It is outside the model: {reason}." if reason else "It is inside the model.")
        left, right = st.columns([3, 2], gap="medium")
        with left:
            display.chart(figures.departure(predictor.departure(samples, row)), "departure", 340)
        with right:
            display.chart(figures.distances(table), "limits", 340)
    if predictor.classifier:
        inside.show_decision(predictor.decision(samples, row))
