"""The bands of a mapping with their stability, and holding a range out."""

import numpy as np
import streamlit as st

from omegalens.analysis.rank.bands import BANDED, Banded
from omegalens.analysis.rank.resampling import STABILITY, Stability
from omegalens.arrays import Bools
from omegalens.figures.charts import ranking
from omegalens.posterior.bands import covered
from omegalens.wording import quoted
from ui.mapping.ranking import STAND_IN, subsample_note
from ui.session import results
from ui.session.workspace import workspace
from ui.widgets import display
from ui.widgets.text import plain

_PLOT, _MENU, _RANGE = "bands", "held-out band", "held-out range"
_QUICK_CELLS = 300_000
_CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "select2d", "zoom2d", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "omegalens-bands"},
}


def show(banded: Banded) -> None:
    picture, side = st.columns([3, 2], gap="medium")
    held_out = _held_out(banded)
    with picture:
        st.plotly_chart(
            ranking.bands(banded, held_out),
            key=_PLOT,
            height=390,
            config=_CONFIG,
            on_select=_take_range,
            selection_mode="box",
        )
        _effect(banded, held_out)
    with side:
        _table(banded)


def _take_range() -> None:
    # Kept apart from the chart's own state, which is lost whenever the figure changes.
    if boxes := st.session_state[_PLOT]["selection"]["box"]:
        st.session_state[_MENU] = None
        st.session_state[_RANGE] = workspace().data.fingerprint, boxes[-1]["x"]


def _forget_range() -> None:
    st.session_state.pop(_RANGE, None)


def _put_back() -> None:
    st.session_state[_MENU] = None
    _forget_range()


def _held_out(banded: Banded) -> Bools:
    """The band chosen in the menu, or else the range dragged on the plot."""
    names = _names(banded)
    if (name := st.session_state.get(_MENU)) in names:
        return covered(banded.bands[[names.index(name)]], len(banded.scores))
    st.session_state[_MENU] = None  # its band is gone
    fingerprint, ends = st.session_state.get(_RANGE, (None, None))
    if fingerprint == workspace().data.fingerprint:
        return banded.between(*ends)
    return np.zeros(len(banded.scores), dtype=bool)


def _names(banded: Banded) -> list[str]:
    """The menu's options. Unlike places in the list, they never come to mean another band."""
    data = banded.prepared.data
    if banded.gaps is None:
        return [data.feature_names[first] for first in banded.bands[:, 0]]
    return [f"{low:.6g} to {high:.6g} {data.axis_unit}".strip() for low, high in banded.limits()]


def _effect(banded: Banded, held_out: Bools) -> None:
    menu, *readouts = st.columns([3, 2, 2])
    menu.selectbox(
        "Hold out",
        _names(banded),
        index=None,
        key=_MENU,
        on_change=_forget_range,
        placeholder="Choose, or drag on the plot",
        help="Fixes these columns at their training mean and applies the same mapping, without "
        "retraining. Collinear columns balance one another, so the harm can be large even "
        "where a refitted model would not miss them.",
    )
    if held_out.any():
        count = held_out.sum()
        label = f"Put {count} columns back" if count > 1 else "Put it back"
        menu.button(label, type="tertiary", on_click=_put_back)
    whole = banded.mapped.scores(banded.mapping)
    if not whole:
        readouts[0].caption("Choose a target on the Data page to see the effect.")
    for readout, before, after in zip(
        readouts, whole, banded.quality_without(held_out), strict=False
    ):
        rows, old, new = "held-out", before.held_out, after.held_out
        if old is None or new is None:
            rows, old, new = "training", before.training, after.training
        readout.metric(
            f"{after.name}, {rows} rows",
            f"{new:.3g}" if np.isfinite(new) else "none",
            f"{old:.3g} with all columns" if held_out.any() else None,
            delta_color="off",
            delta_arrow="off",
        )


def _stability(banded: Banded) -> Stability | None:
    """That of these very bands. Large data waits for a button: it takes dozens of fits."""
    work = workspace()
    if not banded.prepared.target or not work.analysis.is_fresh(BANDED):
        return None
    start = banded.prepared.X.size <= _QUICK_CELLS
    if not (start or work.analysis.is_fresh(STABILITY) or STABILITY.name in work.jobs):
        start = st.button("Measure stability", help="Refits the mapping on many resamples.")
    stability = results.result(STABILITY, "Resampling", start=start, mark_stale=False)
    return stability if work.analysis.is_fresh(STABILITY) else None


def _table(banded: Banded) -> None:
    noun, name = banded.noun, banded.score_label
    if not len(banded.bands):
        st.info(plain(f"No {noun} stands out in the score {quoted(name)}. Choose another score."))
        return
    stability = _stability(banded)
    table = banded.table(stability.shares if stability else None)
    display.table(table, "best features" if banded.gaps is None else "bands")
    if stability:
        st.caption(
            f"**Stability** is the share of {stability.resamples} refits, each on a random part "
            f"of the training rows, that list the {noun} again. "
            + (STAND_IN if stability.stand_in else "")
            + plain(" ".join(stability.notes))
        )
    elif not banded.prepared.target:
        st.caption("Stability needs a target to refit on. Choose one on the Data page.")
    if banded.score == "selectivity":
        st.caption(
            f"The **selectivity ratio** marks {noun}s that follow the mapping's output and little "
            "else. The mapping may need others too, to cancel interference."
        )
    subsample_note(name, banded.row_count, banded.prepared)
