"""The pictures of the Prepare page, on which ranges and samples can be selected."""

from typing import Any

import streamlit as st

from omegalens.analysis.prepare.inspection import Inspection
from omegalens.dataset import positions
from omegalens.figures.charts import preparation
from omegalens.figures.theme import Figure
from omegalens.preprocessing.ranges import format_ranges
from ui.prepare import controls as preparation_controls
from ui.session.tabs import workspace
from ui.widgets import colour, display

_HEIGHT = 285


def _selection(figure: Figure, name: str, inspected: Inspection) -> Any:
    config = display.toolbar(name)
    # A new key clears the selection, which must not outlast the preparation that it was made on.
    key = f"{name}-{hash(inspected.prepared.origin):x}"
    with st.container(key=name):
        return st.plotly_chart(
            figure, key=key, height=_HEIGHT, config=config, on_select="rerun", selection_mode="box"
        ).selection


def before_and_after(inspected: Inspection) -> None:
    left, right = st.columns(2, gap="medium")
    with right:
        picture, by = st.container(), colour.choice(inspected.prepared)
    with picture:
        display.chart(preparation.after(inspected, by), "after", _HEIGHT)
    data = inspected.prepared.source
    with left:
        if not data.looks_like_spectra:
            display.chart(preparation.before(inspected), "before", _HEIGHT)
            return
        boxes = _selection(preparation.before(inspected, by), "before", inspected)["box"]
        at = positions(data)
        inside = (at[(min(box["x"]) <= at) & (at <= max(box["x"]))] for box in boxes)
        chosen = format_ranges(tuple((x.min(), x.max()) for x in inside if len(x)))
        with st.container(horizontal=True, vertical_alignment="center"):
            if not chosen:
                st.caption("Drag across these spectra to cut or keep a range.")
                return
            for name in ("cut", "keep"):
                label = f"{name.title()} {chosen}"
                st.button(label, on_click=preparation_controls.add_range, args=(name, chosen))


def outliers(inspected: Inspection) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        figure = preparation.outlier_map(inspected, workspace().colour_by)
        points = _selection(figure, "outliers", inspected)["points"]
    selected = [int(point["customdata"]) - 1 for point in points]
    flagged = inspected.prepared.rows[inspected.flagged].tolist()
    with right:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            preparation_controls.excluded_rows()
            rows = selected or flagged
            st.button(
                f"Exclude {len(rows)} {'selected' if selected else 'flagged'}",
                on_click=preparation_controls.exclude,
                args=(rows,),
                disabled=not rows,
            )
        st.caption(
            "A flag is a reason to look, not proof of a fault. Drag a box on the map to pick "
            "rows. Excluding held-out rows can flatter the scores."
        )
        if flagged:
            display.table(inspected.table(), "outliers", min(35 * len(flagged) + 38, 143))
