"""The permutation test of a finished validation or calibration."""

from typing import Any

import streamlit as st

from omegalens.present.permutation import SHUFFLE_SETTINGS
from omegalens.present.step import Step
from ui.session import results
from ui.session.tabs import workspace
from ui.widgets import display

_COUNTS = (99, 19, 199, 999)


def progress(test: Step[Any]) -> None:
    """It stands above whichever tab is open."""
    results.result(test.stage, "The permutation test", start=False, mark_stale=False)


def show(test: Step[Any]) -> None:
    work, setting = workspace(), SHUFFLE_SETTINGS[test.stage]
    asked, is_done = work.recipe.setting(setting), work.analysis.is_fresh(test.stage)
    counts = list(dict.fromkeys([*_COUNTS, asked or _COUNTS[0]]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = "The target is shuffled and validated this often. 99 can show p = 0.01."
        count = st.selectbox(
            "Shuffles", counts, counts.index(asked or _COUNTS[0]), help=help, width=140
        )
        if st.button("Run the permutation test"):
            work.change(setting, count)
            results.begin(test.stage)
            st.rerun()
        if is_done:
            help = "The scores stay."
            st.button("Remove the test", on_click=work.change, args=(setting, 0), help=help)
    if not is_done:
        st.caption("It tells whether a score this good could come about with a meaningless target.")
        return
    for chart in test.charts(work.analysis[test.stage], work.analysis):
        display.chart(chart.figure, "permutation", 340)
