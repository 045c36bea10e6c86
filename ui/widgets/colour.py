"""The choice of the column that colours the samples, which holds on every page."""

from functools import partial

import streamlit as st

from omegalens.analysis.prepare.preparation import Prepared
from omegalens.figures.charts import samples
from omegalens.figures.colouring import columns
from ui.session.tabs import workspace
from ui.widgets import display
from ui.widgets.binding import bound


def choice(prepared: Prepared) -> str | None:
    """The chosen column, or None for the target. Without metadata, no control is drawn."""
    work, offered = workspace(), columns(prepared.source)
    chosen = work.colour_by if work.colour_by in offered else None
    if offered:
        with st.container(horizontal=True, vertical_alignment="center"):
            help = "Samples that gather by batch, site or date can mislead a model."
            st.caption("Colour by", width="content", help=help)
            bound(
                partial(st.selectbox, label_visibility="collapsed", width=200),
                "Colour by",
                "colour by",
                chosen,
                partial(setattr, work, "colour_by"),
                options=offered,
                index=None,
                placeholder="the target" if prepared.target else "nothing",
            )
    return chosen


def overview(prepared: Prepared, height: int) -> None:
    """The first look at the samples, with the choice below it."""
    picture, by = st.container(), choice(prepared)
    with picture:
        display.chart(samples.overview(prepared, by), "samples", height)
