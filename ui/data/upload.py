"""Uploading files, and choosing how they are read."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from omegalens.dataset import Question
from omegalens.errors import InputError
from omegalens.io import limits
from omegalens.io.account import SEPARATOR_NAMES
from omegalens.io.file import File, by_name, load_files
from omegalens.io.options import Ambiguous
from omegalens.saving import container
from ui import streamlit_internals
from ui.session.sources import UploadSource
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets.binding import bound

_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "orientation": (
        "Samples lie in",
        {"rows": "Rows", "columns": "Columns", "long": "One line a point"},
    ),
    "separator": ("Separator", {sign: name.title() for sign, name in SEPARATOR_NAMES.items()}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": (
        "Encoding",
        {name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251")},
    ),
    "extras": ("Totals and references", {"keep": "Keep as samples", "drop": "Leave out"}),
    "na": ("NA among labels", {"missing": "A missing value", "label": "A label"}),
    "sheet": ("Sheet", {}),
    "axis_unit": ("Unit of the axis", {unit: unit for unit in ("nm", "cm⁻¹", "µm", "ppm", "m/z")}),
}


def drop_zone(
    label: str,
    help: str,
    take: Callable[[tuple[File, ...]], None],
    folder: bool = False,
    limit: limits.Limit = limits.FILE_MB,
) -> None:
    """An uploader that hands over each drop and empties itself, so files are held only once."""
    key = f"upload {label} {folder} {st.session_state.get('uploads', 0)}"

    def hand_over() -> None:
        if files := tuple(File(each.name, each.getvalue()) for each in st.session_state[key]):
            st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
            for each in st.session_state[key]:
                streamlit_internals.free_upload(each)
            take(tuple(by_name(files)))

    st.file_uploader(
        label,
        accept_multiple_files="directory" if folder else True,
        key=key,
        on_change=hand_over,
        help=help,
        max_upload_size=limit.value,
    )


def uploader() -> None:
    def take(files: tuple[File, ...]) -> None:
        work = workspace()
        work.ask_for(None)
        try:
            if not files[0].name.endswith(".omegalens"):
                files = tuple(load_files(files))  # which checks their sizes
                work.ask_for(UploadSource.of(files, work.awaited.origin if work.awaited else None))
                return
            work.open(container.from_bytes(files[0]))
            if work.opened:
                raise InputError(f"{files[0].name} holds no data; Apply and Report have it open.")
        except InputError as error:
            work.problem = error.with_traceback(None)

    help = (
        "Text, Excel, MATLAB, NumPy, Parquet, ARFF, GEO, JCAMP-DX, OPUS, OMNIC or SPC, also as a "
        f"ZIP or gzip; or a saved analysis of up to {limits.UNPACKED_MB.value:,} MB."
    )
    folder = st.session_state.get("whole folder", False)
    label = f"Upload a table or spectra, up to {limits.FILE_MB.value:,} MB a file"
    # Streamlit would state the higher limit of saved analyses.
    st.html(streamlit_internals.without_upload_limit("data-upload"))
    with st.container(key="data-upload"):
        drop_zone(label, help, take, folder, limits.UNPACKED_MB)
    st.toggle("A whole folder", key="whole folder")


def reference_uploader() -> None:
    work = workspace()
    source = work.source
    if isinstance(source, UploadSource) and work.data.sample_ids is not None:

        def take(files: tuple[File, ...]) -> None:
            work.ask_for(replace(source, files=source.files + files, guess_target=True))

        help = (
            "A table with the samples' or files' names in one column. It is joined by those. "
            "A further table fills gaps, and replaces the values that differ."
        )
        drop_zone("Add reference values", help, take)


def _editable() -> UploadSource | None:
    work = workspace()
    source = work.wanted or work.source
    return source if isinstance(source, UploadSource) else None


def _bound(widget: Any, label: str, option: str, key: str = "", /, **more: Any) -> None:
    source = _editable()
    assert source

    def take(value: Any) -> None:
        workspace().ask_for(source.changed(option, value))

    value = getattr(source.options, option)
    allowed = value in more.get("options", [value])
    shown = value if allowed else None
    bound(widget, label, f"read {option} {key}", shown, take, **more)


def problem() -> None:
    """Say why the data that was asked for could not be taken, and offer any option that helps."""
    work = workspace()
    with st.container():
        if work.problem is None:
            return
        st.error(plain(f"{work.problem} The previous data is kept."))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            error = work.problem
            if isinstance(error, Ambiguous) and error.choices and _editable():
                _menu(error.option, "", "asked", options=error.choices, width=300)
            st.button("Stay with the previous data", on_click=work.ask_for, args=(None,))


def questions() -> None:
    """Ask about one doubtful guess at a time, since its answer may settle the next."""
    work, source = workspace(), _editable()
    with st.container():
        if source is None or work.wanted or not work.data.questions:
            return
        question = min(work.data.questions, key=lambda each: each.option != "orientation")
        text, answers = st.columns([3, 2], gap="medium", vertical_alignment="center")
        text.warning(f"**Please check.** {plain(question.text)}")
        with answers.container(horizontal=True):
            for rank, (label, value) in enumerate(question.answers.items()):
                st.button(
                    plain(label if rank else f"{label} (as now)"),
                    key=f"answer {rank}",
                    on_click=work.ask_for,
                    args=(_answered(source, question, value),),
                )


def _answered(source: UploadSource, question: Question, answer: str) -> UploadSource:
    value: Any
    option, value = question.settling(answer)
    if option in ("features", "ignore"):
        value = (*getattr(source.options, option), value)
    return source.changed(option, value)


def reading_controls() -> None:
    """A control for each of the reader's guesses. An empty one leaves the guess as it is."""
    work, source = workspace(), _editable()
    if source is None:
        return
    data = None if work.wanted else work.data
    found = data.understood if data else dict.fromkeys([*_CHOICES, "header"], "")
    if data and data.axis is not None:
        _menu("axis_unit", data.axis_unit or "Not given")
    with st.expander("Change how it is read", expanded=data is None):
        if data and data.sheets:
            _menu("sheet", found.get("sheet", ""), options=data.sheets, help="Or matrix, or block.")
        for option in ("orientation", "separator", "decimal", "encoding"):
            if option in found:
                _menu(option, found[option] or "As guessed")
        if "header" in found:
            line = {"min_value": 0, "value": None, "placeholder": found["header"] or "As guessed"}
            _bound(st.number_input, "Line of the header", "header", help="0 for none.", **line)
        if "header" in found or source.options.extras or (data and data.sheets):
            help = "Rows of means or totals, and dark or reference spectra."
            _menu("extras", "By their numbers", help=help)
        if "header" in found:
            _menu("na", "By its quotes", help="R writes a missing label as NA without quotes.")
        if data and data.y is not None and data.y.dtype.kind == "U":
            help = "Labels that differ only in case or spaces become one class."
            _bound(st.toggle, "Merge alike labels", "merge_labels", help=help)


def _menu(option: str, guess: str, key: str = "", **more: Any) -> None:
    label, names = _CHOICES[option]
    shown = {"options": list(names), "placeholder": names.get(guess, guess) or None} | more
    shown["format_func"] = lambda choice: names.get(choice, choice)
    _bound(st.selectbox, label, option, key, index=None, **shown)
