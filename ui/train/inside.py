"""The tabs of the Train page, below its slider."""

import numpy as np
import pandas as pd
import streamlit as st

from omegalens.analysis.alternatives import ALTERNATIVES
from omegalens.analysis.classify.decision import Decision
from omegalens.analysis.classify.out_of_fold import OUT_OF_FOLD, OutOfFold
from omegalens.analysis.classify.training import TRAINED, TrainingResult
from omegalens.analysis.classify.unadjusted import UNADJUSTED
from omegalens.figures.charts import decisions
from omegalens.figures.charts import metric as charts
from omegalens.figures.charts.prototypes import eigenvectors, prototypes
from omegalens.figures.scenes.alternatives import alternatives_scene
from omegalens.present.alternatives import procedure, verdict
from omegalens.wording import counted
from ui import live
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import colour, display

_HEIGHT = 420
_MOST_OFFERED = 2000


def show_prototypes(trained: TrainingResult, metric: int) -> None:
    left, right = st.columns(2)
    with left:
        display.chart(prototypes(trained), "prototypes", _HEIGHT + 80)
    with right:
        display.chart(eigenvectors(trained, metric), "eigenvectors", _HEIGHT + 80)
    st.caption(
        "A prototype stands for its class only along the directions that Λ weighs, and training "
        "moves it to where it separates best. So it need not be the class's mean."
    )
    with st.expander("The prototypes as a table"):
        display.table(trained.prototype_table(), "prototypes", 320)


def show_samples(trained: TrainingResult, metric: int) -> None:
    analysis = workspace().analysis
    start = analysis.is_fresh(TRAINED)  # or else the page says so already
    found = results.result(OUT_OF_FOLD, "Predicting out of fold", start=start, mark_stale=False)
    if found is None or found.trained is not trained:
        by = colour.choice(trained.prepared)
        display.chart(charts.projection(trained, metric, by), "projection", _HEIGHT)
        return
    table, wrong = found.table(), found.wrong
    st.text(_mistakes_in_words(found))
    picture, side = st.columns(2)
    with side:
        order = [*wrong, *np.setdiff1d(table.index, wrong)]
        shown = table.iloc[order].round({"probability": 2})
        labels = {_label(table, row, trained): row for row in order[:_MOST_OFFERED]}
        picked = labels[
            st.selectbox(
                "Explain a sample", list(labels), help="The wrong come first. A diamond marks it."
            )
        ]
        show_decision(found.decision(picked))
    with picture:
        by = colour.choice(trained.prepared)
        display.chart(decisions.mistakes(found, metric, picked, by), "projection", _HEIGHT + 60)
    listing, plot = st.columns(2)
    with listing:
        display.table(table, "out-of-fold predictions", 330, shown)
    with plot:
        display.chart(decisions.reliability(found.reliability_table()), "reliability", 380)


def _label(table: pd.DataFrame, row: int, trained: TrainingResult) -> str:
    name, own, predicted = table.loc[row, ["sample", "class", "predicted"]]
    if trained.prepared.data.sample_ids is not None:  # names may repeat
        name = f"{name} (row {trained.prepared.rows[row] + 1})"
    return f"{name}: {own}" + ("" if predicted == own else f", taken for {predicted}")


def show_decision(decision: Decision) -> None:
    st.text(decision.sentence())
    display.chart(decisions.parts(decision), "decision", 340)


def _mistakes_in_words(found: OutOfFold) -> str:
    prepared = found.trained.prepared
    missed = np.isin(found.wrong, prepared.train).sum()
    words = (
        f"Misclassified: {missed} of {counted(len(prepared.train), 'training sample')}, each "
        f"predicted by a model of the other {counted(len(found.models) - 2, 'fold')}"
    )
    if len(prepared.test):
        words += f", and {len(found.wrong) - missed} of the {len(prepared.test):,} held out"
    return f"{words}. Probabilities are calibrated on those folds."


def show_features(trained: TrainingResult, metric: int) -> None:
    left, right = st.columns(2)
    with left:
        display.chart(charts.heatmap(trained, metric), "heatmap", _HEIGHT)
    with right:
        table = trained.relevance_table().sort_values("contribution", ascending=False)
        display.table(table, "relevances", _HEIGHT - 60)
    st.caption(
        "**Relevance** is Λ's diagonal. **Contribution** is a feature's share of the distances "
        "between the classes' prototypes, and the better guide to markers. Validate tells which "
        "are stable."
    )


def show_alternatives(trained: TrainingResult, metric: int) -> None:
    start = workspace().analysis.is_fresh(TRAINED)
    found = results.result(ALTERNATIVES, "Removing directions", start=start, mark_stale=False)
    if found is None or not workspace().analysis.is_fresh(ALTERNATIVES):
        return
    st.text(verdict(found))
    live.show(alternatives_scene(found), "alternatives", height="480px")
    st.caption(procedure(workspace().recipe, found.folds))
    with st.expander("The steps and relevances as tables"):
        display.table(found.table(), "alternatives")
        if (table := found.relevance_table()) is not None:
            display.table(table, "overall relevances", 320)


def show_training(trained: TrainingResult, metric: int) -> None:
    left, right = st.columns(2)
    with left:
        display.chart(charts.eigenvalue_history(trained, metric), "eigenvalue_history", _HEIGHT)
    with right:
        if trained.stop_reason:
            st.text(trained.stop_reason)
        st.metric("Distance to theory", f"{trained.stationarity.distance:.3g}")
        st.caption(
            "From Λ to the stationary matrix, relative to that. It tells whether training has come "
            "to rest, and not how well the model classifies."
        )
        if trained.stationarity.cause:
            st.caption(plain(f"Why Λ is not the theory's: {trained.stationarity.cause}"))


def show_adjustment(trained: TrainingResult, metric: int) -> None:
    start = workspace().analysis.is_fresh(TRAINED)
    before = results.result(UNADJUSTED, "Training without adjustment", start=start)
    if before is None or before.metric_names != trained.metric_names:
        return
    by = colour.choice(trained.prepared)
    for column, title, model in zip(
        st.columns(2), ("before", "after"), (before, trained), strict=True
    ):
        with column:
            st.markdown(f"**{title.title()} adjusting**")
            display.chart(charts.projection(model, metric, by), f"projection-{title}", _HEIGHT)
            markers = model.relevance_table().sort_values("contribution", ascending=False)
            display.table(markers, f"markers {title} adjusting", 250)


VIEWS = {
    "Samples": show_samples,
    "Prototypes": show_prototypes,
    "Features": show_features,
    "Alternatives": show_alternatives,
    "Training": show_training,
}
