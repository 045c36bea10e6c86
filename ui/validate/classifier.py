"""The validation of a classifier: its scores, its markers, and what μ does."""

from typing import Any

import streamlit as st

from omegalens.analysis.classify.validation import ValidationResult
from omegalens.analysis.engine import Stage
from omegalens.analysis.prepare.preparation import PREPARED
from omegalens.arrays import Floats
from omegalens.figures.charts import validation as figures
from omegalens.present import markers
from omegalens.present.validation import TABLES, mu_caption, panel_caption
from omegalens.validation.positive import positive_index
from omegalens.validation.results import Performance, Validation
from omegalens.validation.verdicts import baseline_verdict, marker_verdict
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import colour, display

_HEIGHT = 420
_POSITIVE = "validation.positive_class"


def preview(stage: Stage[Any]) -> None:
    """The data, until there is a result."""
    if stage.name not in workspace().jobs:
        st.info(
            "Check the settings in the sidebar, then press Validate. It runs in the background."
        )
    if prepared := results.result(PREPARED, "Preparing the data"):
        display.data_line(prepared, split=f"{len(prepared.X):,} samples")
        colour.overview(prepared, _HEIGHT)


def first_repeat(methods: tuple[Performance, ...]) -> None:
    """The first scores, while the other repeats run."""
    with st.container(border=True):
        st.caption(
            "Balanced accuracy in the first repeat. The other repeats will move it a little."
        )
        with st.container(horizontal=True):
            for method in methods:
                st.metric(method.method, f"{method.balanced_accuracy.mean():.3f}")


def _positive(validation: Validation) -> int | None:
    work = workspace()
    if work.recipe.validation.positive_class not in (None, *validation.classes):
        work.change(_POSITIVE, None)  # it was chosen for another target
    return positive_index(validation.classes, work.recipe.validation.positive_class)


def headline(validation: Validation) -> None:
    def show(label: str, values: Floats, help: str) -> None:
        spread = f"{values.mean():.3f} ± {values.std(ddof=1):.3f}"
        st.metric(label, spread, help=f"{help} Mean ± standard deviation over the folds.")

    lvq, positive = validation.methods[0], _positive(validation)
    with st.container(horizontal=True):
        show("Balanced accuracy", lvq.balanced_accuracy, "Each class counts the same.")
        show("AUC", lvq.auc, "The area under the ROC curve, averaged over the classes.")
        if positive is not None:
            show("Sensitivity", lvq.sensitivity[:, positive], "The share of positives found.")
            show("Specificity", lvq.specificity[:, positive], "The share of the others cleared.")
        st.session_state[_POSITIVE] = None if positive is None else validation.classes[positive]
        st.selectbox(
            "Positive class",
            validation.classes,
            index=None,
            key=_POSITIVE,
            placeholder="Choose, for sensitivity",
            on_change=lambda: workspace().change(_POSITIVE, st.session_state[_POSITIVE]),
            help="The class that sensitivity, specificity and the ROC curve are about.",
            width=220,
        )


def scores(validation: Validation) -> None:
    st.markdown(plain(baseline_verdict(validation)))
    left, right = st.columns(2)
    with left:
        display.chart(figures.roc(validation, _positive(validation) or 0), "roc", _HEIGHT)
        display.chart(figures.confusion(validation), "confusion", _HEIGHT)
    with right:
        display.chart(figures.methods(validation), "methods", _HEIGHT)
        display.table(validation.summary(), "scores", _HEIGHT - 60)
    with st.expander("Each class, and each fold"):
        display.table(validation.class_table(), "class scores")
        display.table(validation.fold_table(), "fold scores")


def features(validated: ValidationResult) -> None:
    validation = validated.validation
    if verdict := marker_verdict(validation):
        st.markdown(plain(verdict))
    left, right = st.columns([3, 2])
    with left:
        display.chart(figures.relevances(validation), "fold-relevances", _HEIGHT)
    with right:
        if len(validation.panels.sizes):
            display.chart(figures.panels(validation), "panels", _HEIGHT)
            st.caption(panel_caption(validation))
    table = markers.table(validated, workspace().analysis)
    display.table(table, "fold relevances", 320, TABLES["fold relevances"].short(table))
    for words in filter(None, (markers.CAPTION, markers.method(validated))):
        st.caption(plain(words))
    left, right = st.columns([2, 3])
    with left:
        name = st.selectbox("Marker", markers.features(validated), help="Type to search.")
        marker = markers.chart(validated, name)
        display.chart(marker.figure, marker.name, _HEIGHT)
        st.caption(marker.caption)
    with right:
        display.chart(figures.mean_lambda(validation), "mean-lambda", 520)


def _train_button(validation: Validation) -> None:
    """Offers the μ that most folds chose; without a search, one that beats the model's own."""
    table = validation.mu_table()
    if validation.mu.searched:
        mu, why = table.sort_values("chosen")["mu"].iloc[-1], "The value that most folds chose."
    else:
        best, own = (table.iloc[int(table[column].argmax())] for column in ("mean", "chosen"))
        if best["mean"] - own["mean"] <= max(best["sd"], own["sd"]):
            st.caption("No other μ beats the model's own by more than the spread over the folds.")
            return
        mu = best["mu"]
        why = "The curve's best point. Picked on these folds, it will validate a little too well."
    if st.button(f"Train with μ = {mu:.3g}", help=why):
        workspace().change("training.mu", float(mu))
        st.switch_page("pages/train.py")


def mu_and_uncertainty(validation: Validation) -> None:
    left, right = st.columns(2)
    with left:
        display.chart(figures.against_mu(validation), "against-mu", _HEIGHT)
        st.caption(mu_caption(validation))
        _train_button(validation)
    with right:
        display.chart(figures.rejection(validation), "rejection", _HEIGHT)
