"""Figures, tables and the line about the data, alike on every page."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from omegalens.analysis.prepare.preparation import PREPARED, Prepared
from omegalens.figures.theme import Figure
from omegalens.io.csv_export import csv_bytes
from omegalens.present.cautions import on_gross_outliers
from omegalens.present.confounders import to_adjust
from omegalens.wording import column_format, counted, quoted
from ui.session.tabs import workspace
from ui.text import plain

T = TypeVar("T")

_LONGEST_CELL = 36  # characters


def chart(figure: Figure, key: str, height: int = 300) -> None:
    st.plotly_chart(figure, key=key, height=height, config=toolbar(key, "select2d"))


def toolbar(name: str, *hidden: str) -> dict[str, Any]:
    """Plotly's `config`, without the `hidden` buttons. `name` is that of the downloaded picture."""
    return {
        "displaylogo": False,
        "modeBarButtonsToRemove": [*hidden, "lasso2d", "autoScale2d", "sendChartToCloud"],
        "toImageButtonOptions": {"format": "svg", "filename": f"omegalens-{name}"},
    }


def table(
    frame: pd.DataFrame, name: str, height: int | None = None, shown: pd.DataFrame | None = None
) -> None:
    """A table with its download. `shown` is a shorter form of it for the page."""
    shown = frame if shown is None else shown
    formats = {
        str(column): st.column_config.NumberColumn(format=column_format(cells))
        for column, cells in shown.select_dtypes("float").items()
    }
    # Long names would push the numbers out of sight. A double click shows one whole.
    for column, cells in shown.select_dtypes(["object", "string"]).items():
        if len(cells) and cells.astype(str).str.len().max() > _LONGEST_CELL:
            formats[str(column)] = st.column_config.TextColumn(width=130)
    st.dataframe(
        shown, hide_index=True, height=height or "auto", column_config=formats, placeholder=""
    )
    download(frame, name)


def download(frame: pd.DataFrame, name: str) -> None:
    st.download_button(
        f"Download {name} (CSV)",
        lambda: csv_bytes(frame),
        f"omegalens-{name.replace(' ', '-')}.csv",
        "text/csv",
        on_click="ignore",
    )


def tabs(views: Mapping[str, Callable[[T], None]], result: T, key: str) -> None:
    """A tab for each view of a result. Only the open one is drawn."""
    for tab, view in zip(
        st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab:
                view(result)


def note(words: str) -> None:
    st.caption(f":orange-badge[Note] {plain(words)}")


def cautions(sentences: Iterable[str]) -> None:
    """What limits the results below. The box is always there, so what follows keeps its place."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if words := " ".join(sentences):
            st.warning(plain(words))
            _offer_to_exclude(words)
            _offer_to_adjust(words)


def _offer_to_adjust(words: str) -> None:
    work = workspace()
    if not (prepared := work.analysis.if_fresh(PREPARED)):
        return
    for name in to_adjust(prepared):
        if quoted(name) in words:
            st.button(
                plain(f"Adjust for {quoted(name)}"),
                key=f"adjust for {name}",
                help="Projects its directions out of the data. You can undo that on Prepare.",
                on_click=work.change,
                args=("preparation.confounders", (*prepared.settings.confounders, name)),
            )


def _offer_to_exclude(words: str) -> None:
    work = workspace()
    if not work.analysis.is_fresh(PREPARED):
        return
    prepared = work.analysis[PREPARED]
    if (caution := on_gross_outliers(prepared)) and caution in words:
        rows = prepared.rows[np.logical_or(*prepared.gross_outliers)].tolist()
        st.button(
            f"Exclude {counted(len(rows), 'gross outlier')}",
            help="Excluded rows are listed on Prepare, where you can bring them back.",
            on_click=work.change,
            args=("preparation.excluded", (*prepared.settings.excluded, *rows)),
        )


def notices(said: Mapping[str, str], *topics: str) -> None:
    for topic in filter(said.__contains__, topics):
        note(said[topic])


def data_line(prepared: Prepared, split: str = "") -> None:
    """Which data a result belongs to, and all that was done to it."""
    target = f"target {prepared.target.name}" if prepared.target else "no target"
    parts = (
        f"{prepared.X.shape[1]:,} features, {prepared.space}",
        target + (f", grouped by {prepared.data.group_name}" if prepared.data.group_name else ""),
        split or prepared.split_in_words,
        *prepared.notes,
    )
    st.caption(f"**{plain(prepared.data.name)}** · {plain(' · '.join(parts))}")
