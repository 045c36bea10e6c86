"""The bands of a mapping with their stability, and holding a range out."""

import numpy as np
import pandas as pd
import streamlit as st

from omegalens.analysis.rank.best_bands import BANDED, BandResult
from omegalens.analysis.rank.sensitivity_ranks import RANKED
from omegalens.analysis.rank.stability import STABILITY, Stability
from omegalens.arrays import Bools
from omegalens.figures.charts import ranking
from omegalens.posterior.bands import covered
from omegalens.posterior.selection import SUBSAMPLES
from omegalens.present.bands import on_raw_channels
from omegalens.present.sensitivity import disagreement
from omegalens.wording import measured, quoted
from ui.rank.tabs import STAND_IN, after_bands, subsample_note
from ui.session import results
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display

_PLOT, _MENU, _RANGE = "bands", "held-out band", "held-out range"
_QUICK_CELLS = 300_000
_HEIGHT = 265
_CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "select2d", "zoom2d", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "omegalens-bands"},
}


def verdict(banded: BandResult) -> None:
    if small := banded.small:
        (st.info if small.is_good else st.warning)(f"**{plain(small.verdict)}**")


def show(banded: BandResult) -> None:
    pictures, side = st.columns([6, 5], gap="medium")
    with pictures.container(gap="xsmall"):
        display.chart(ranking.bands(banded), "best", _HEIGHT)
        if ranked := after_bands(RANKED, "Ranking the attributes"):
            alike = ranked.prepared.origin == banded.prepared.origin
            display.chart(
                ranking.sensitivities(ranked, banded if alike else None), "sensitivity", _HEIGHT
            )
            if alike and (why := disagreement(ranked, banded)):
                st.caption(plain(why))
    with side.container(gap="xsmall"):
        _table(banded)
        if ranked and ranked.reason:
            st.caption(plain(ranked.reason))


def hold_out() -> None:
    if banded := workspace().analysis.latest(BANDED):
        held_out = _held_out(banded)
        st.plotly_chart(
            ranking.bands(banded, held_out),
            key=_PLOT,
            height=320,
            config=_CONFIG,
            on_select=_take_range,
            selection_mode="box",
        )
        _effect(banded, held_out)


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


def _held_out(banded: BandResult) -> Bools:
    """The band chosen in the menu, or else the range dragged on the plot."""
    names = _names(banded)
    if (name := st.session_state.get(_MENU)) in names:
        return covered(banded.bands[[names.index(name)]], len(banded.scores))
    st.session_state[_MENU] = None  # its band is gone
    fingerprint, ends = st.session_state.get(_RANGE, (None, None))
    if fingerprint == workspace().data.fingerprint:
        return banded.between(*ends)
    return np.zeros(len(banded.scores), dtype=bool)


def _names(banded: BandResult, digits: int = 6) -> list[str]:
    """The menu's options. They are names, since an index could later mean another band."""
    data = banded.prepared.data
    if banded.gaps is None:
        return [data.feature_names[first] for first in banded.bands[:, 0]]
    ends = (dict.fromkeys(f"{end:.{digits}g}" for end in band) for band in banded.limits())
    return [f"{' to '.join(band)} {data.axis_unit}".strip() for band in ends]


def _effect(banded: BandResult, held_out: Bools) -> None:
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
            measured(after.name, new) if np.isfinite(new) else "none",
            f"{measured(after.name, old)} with all columns" if held_out.any() else None,
            delta_color="off",
            delta_arrow="off",
        )


def _stability(banded: BandResult) -> Stability | None:
    """The stability of the present bands. It takes dozens of fits, so most need a button press."""
    work = workspace()
    if not banded.prepared.target or not work.analysis.is_fresh(BANDED):
        return None
    start = not banded.small and banded.prepared.X.size <= _QUICK_CELLS
    if not (start or work.analysis.is_fresh(STABILITY) or STABILITY.name in work.jobs):
        help = "Repeats the whole chain, from preprocessing on, on many resamples."
        start = st.button("Measure stability", help=help)
    found = results.result(STABILITY, "Resampling", start=start, mark_stale=False)
    return found if work.analysis.is_fresh(STABILITY) else None


def _table(banded: BandResult) -> None:
    noun, name, small = banded.noun, banded.score_label, banded.small
    if not len(banded.bands):
        st.info(
            plain(f"No {noun} stands out" + ("." if small else f" in the score {quoted(name)}."))
        )
        return
    place, below = st.container(gap="xsmall"), st.container(horizontal=True)
    with below:
        found = _stability(banded)
    table = banded.table(found.shares if found else None)
    with place:
        shown = _short_table(banded, table) if small else None
        count = len(table)
        if small and small.leading is not None and small.leading.any() and banded.gaps is not None:
            count = int(np.flatnonzero(small.leading)[-1]) + 1
        first = None if shown is None else shown[:count]
        name_of_table = "best features" if banded.gaps is None else "bands"
        display.table(table, name_of_table, 290 if count > 7 else None, first)
        if shown is not None and count < len(table):
            with st.expander(f"{len(table) - count} more, each rarely found and replaceable"):
                st.dataframe(shown[count:], hide_index=True)
    if raw := on_raw_channels(banded):
        st.caption(raw)
    if small:
        without = "Hold rows out on Prepare to see which are needed."
        if len(banded.prepared.test):
            without = (
                f"**Without it** is the held-out {small.measure} when it is dropped and the others "
                f"are refitted: near the {measured(small.measure, small.score)} of all {noun}s, it "
                "is replaceable."
            )
        st.caption(
            f"**Frequency** is the share of {SUBSAMPLES} subsamples that use the {noun} to "
            "reproduce this one mapping. Whether a new fit would find it again is its stability. "
            f"{without}"
        )
        if small.marks:
            where = "in it" if banded.gaps is None else "at its peak, offsets aside"
            st.caption(
                f"**Marks** names the class that differs most from the others {where}, in the "
                f"{banded.prepared.space} training rows. It is empty where none clearly does."
            )
    if found:
        st.caption(
            f"**Stability** is the share of {found.resamples} refits, each on a random part "
            f"of the training rows, that list the {noun} again. "
            + (STAND_IN if found.stand_in else "")
            + plain(" ".join(found.notes))
        )
    if banded.score == "selectivity":
        st.caption(
            f"The **selectivity ratio** marks {noun}s that follow the mapping's output and little "
            "else. The mapping may need others too, to cancel interference."
        )
    subsample_note(name, banded.row_count, banded.prepared)


def _short_table(banded: BandResult, table: pd.DataFrame) -> pd.DataFrame:
    """The columns that fit beside the pictures. The download has all."""
    assert banded.small
    short = pd.DataFrame({"rank": table["rank"], banded.noun: _names(banded, 5)})
    short["frequency"] = banded.small.frequency.round(2)
    if banded.small.measure == "accuracy":
        short["without it (%)"] = (100 * banded.small.without).round(1)
    else:
        short["without it"] = [float(f"{value:.3g}") for value in banded.small.without]
    return short.dropna(axis=1, how="all").join(table.filter(["marks", "stability"]))
