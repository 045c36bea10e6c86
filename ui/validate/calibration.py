"""The cross-validation of a regression: its scores, the other preprocessing, and the shuffles."""

import streamlit as st

from omegalens.analysis.calibrate.calibration import Calibration
from omegalens.analysis.calibrate.comparison import CHAINS
from omegalens.analysis.recipe import PreparationSettings
from omegalens.figures.charts import calibration as figures
from omegalens.present import calibration as report
from omegalens.present import chains
from omegalens.present.permutation import OF_CALIBRATION
from omegalens.present.regression_verdicts import against_others
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.validate import permutation
from ui.widgets import display

_HEIGHT = 380
_MEANINGS = {
    "RMSECV": "The typical error of a sample that the model has not seen, in the target's unit.",
    "bias": "The mean of predicted less measured.",
    "R²": "1 is perfect; 0 is no better than predicting the mean.",
    "RPD": "The target's standard deviation over the RMSECV.",
}


def headline(result: Calibration) -> None:
    for note in result.notes:
        display.note(note)
    with st.container(horizontal=True):
        for measure, value in report.quoted_scores(result).items():
            label = measure[0].upper() + measure[1:]
            st.metric(label, value, help=f"{_MEANINGS[measure]} {report.SPREAD}")


def scores(result: Calibration) -> None:
    samples, target = result.sample_table(), report.target_of(result)
    st.markdown(plain(against_others(result.scores)), help=report.NOISE)
    left, right = st.columns(2)
    with left:
        display.chart(figures.against_measured(samples, target), "against-measured", _HEIGHT)
        display.chart(figures.residuals(samples, target), "residuals", _HEIGHT)
    with right:
        display.chart(figures.errors(result.scores.table(), target), "models", _HEIGHT)
        worst_first = samples.sort_values("residual", key=abs, ascending=False)
        display.table(samples, "out-of-fold predictions", _HEIGHT - 60, worst_first)
    display.table(result.scores.table(), "calibration")


def _adopt(chain: PreparationSettings) -> None:
    workspace().change("preparation", chain)
    st.session_state["calibrate now"] = True


def preprocessing(result: Calibration) -> None:
    work = workspace()
    if not (compared := results.result(CHAINS, "Comparing the preprocessing")):
        return
    own, names = work.recipe.preparation, compared.scores.models[:-1]
    st.markdown(plain(chains.verdict(compared, own)), help=report.NOISE)
    left, right = st.columns([3, 2])
    with left:
        display.chart(chains.chart(compared), "chains", _HEIGHT - 40)
    with right:
        name = st.selectbox("Preprocessing", names, compared.winner)
        chain = compared.chains[names.index(name)]
        st.button(
            "In use" if chain == own else "Adopt it",
            on_click=_adopt,
            args=(chain,),
            disabled=chain == own or not work.analysis.is_fresh(CHAINS),
            help="It becomes the preprocessing of every page, and is validated.",
        )
        for note in compared.notes:
            st.caption(plain(note))
    display.table(compared.table(), "preprocessing")


VIEWS = {
    "Scores": scores,
    "Compare preprocessing": preprocessing,
    "Permutation test": lambda _: permutation.show(OF_CALIBRATION),
}
