"""The controls of the Prepare page."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from omegalens.analysis.prepare.cohort import condition
from omegalens.analysis.prepare.inspection import parse_rows
from omegalens.dataset import positions
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.preprocessing.ranges import format_ranges, parse_ranges
from omegalens.preprocessing.steps import kept_channels
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import settings
from ui.widgets.binding import bound

_PROBLEM = "preparation problem"


def _attempt(change: Callable[..., object], *arguments: object) -> None:
    try:
        change(*arguments)
    except InputError as error:
        st.session_state[_PROBLEM] = str(error)


def problem() -> None:
    """Say why the last change could not be made."""
    with st.container():
        if message := st.session_state.pop(_PROBLEM, None):
            st.error(plain(f"{message} Nothing was changed."))


def _typed(label: str, shown: str, take: Callable[[str], None], **options: Any) -> None:
    bound(st.text_input, label, label, shown, partial(_attempt, take), **options)


def _set_ranges(name: str, text: str) -> None:
    work, path = workspace(), f"preparation.{name}"
    ranges = parse_ranges(text, None if work.data.axis is None else work.data.axis_unit)
    kept_channels(positions(work.data), work.recipe.changed(path, ranges).preparation)
    work.change(path, ranges)


def add_range(name: str, text: str) -> None:
    """Add to the ranges to "keep" or to "cut"."""
    present = format_ranges(workspace().recipe.setting(f"preparation.{name}"))
    _attempt(_set_ranges, name, f"{present}, {text}")


def ranges() -> None:
    work = workspace()
    unit = work.data.axis_unit or ("channel numbers" if work.data.axis is None else "axis values")
    help = f"In {unit}, as in 850-900, 1000-1020. Or drag across the spectra before preparation."
    keep, cut = st.columns(2, gap="xsmall")
    for column, name, empty in ((keep, "keep", "all"), (cut, "cut", "nothing")):
        shown = format_ranges(work.recipe.setting(f"preparation.{name}"))
        with column:
            _typed(name.title(), shown, partial(_set_ranges, name), help=help, placeholder=empty)


def exclude(rows: list[int]) -> None:
    """Add rows, counted from 0, to those excluded."""
    work = workspace()
    work.change("preparation.excluded", (*work.recipe.preparation.excluded, *rows))


def excluded_rows() -> None:
    def take(text: str) -> None:
        work = workspace()
        files = (work.data, work.analysis.held_out_data)
        count = sum(len(data.X) for data in files if data is not None)
        work.change("preparation.excluded", parse_rows(text, count))

    shown = ", ".join(str(row + 1) for row in workspace().recipe.preparation.excluded)
    help = "Counted from 1, as in 3, 7, 10-12. Delete a number to bring its row back."
    _typed("Excluded rows", shown, take, help=help, placeholder="none")


def confounders() -> None:
    work, path = workspace(), "preparation.confounders"
    data, chosen = work.data, work.recipe.preparation.confounders
    features = () if data.looks_like_spectra else data.feature_names
    names = dict.fromkeys(filter(None, [*chosen, *data.metadata, data.group_name, *features]))
    if names:
        help = "Columns that the model must not use, such as a batch or age."
        store = partial(_attempt, lambda names: workspace().change(path, names))
        more = {"options": list(names), "placeholder": "nothing", "help": help}
        bound(st.multiselect, "Adjust for", path, list(chosen), store, **more)


def held_out() -> None:
    def take() -> None:
        if upload := st.session_state["held-out upload"]:
            _attempt(workspace().hold_out, File(upload.name, upload.getvalue()))

    if second := workspace().analysis.held_out_data:
        st.text(f"Held out: {second.name}")
        st.button("Use a split instead", on_click=lambda: workspace().hold_out(None))
    else:
        if pairs := workspace().recipe.preparation.test_rows:
            st.text(f"Held out, as chosen on the Data page: the rows where {condition(pairs)}.")
        else:
            settings.widget("preparation.held_out")
        help = "With the same features and target. They are matched by name or axis value."
        st.file_uploader("Or a second file", key="held-out upload", on_change=take, help=help)
    settings.widget("seed")
