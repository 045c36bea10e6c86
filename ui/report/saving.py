"""The controls that save the work, and open what was saved."""

import re
from collections.abc import Callable

import streamlit as st

from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.limits import UNPACKED_MB
from omegalens.saving import container
from omegalens.saving.saved import Saved
from ui.data import upload
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets import display


def current() -> Saved:
    """The analysis that Apply and Report are about: the opened one, or else the present work."""
    work = workspace()
    return work.opened or work.saved()


def download(
    label: str, saved: Saved, ending: str, content: Callable[[], str | bytes], help: str
) -> None:
    stem = re.sub(r"\W+", "-", re.sub(r"\.\w{1,5}$", "", saved.data_name)).strip("-")[:60]
    name = f"{stem or 'analysis'}{ending}"
    st.download_button(label, content, name, on_click="ignore", help=help, width="stretch")


def save_controls(saved: Saved) -> None:
    work = workspace()
    with_data = saved.data is not None and st.toggle(
        "Include the data",
        value=True,
        key="save with data",
        persist_state="session",
        help="Without it, the file holds the recipe, the models and the result tables.",
    )
    kept = saved if with_data else saved.without_data()
    help = "One file, which this dashboard, the commands and the library open."
    try:
        container.check_size(kept)
        download("Save the analysis", saved, ".omegalens", lambda: container.to_bytes(kept), help)
    except InputError as error:
        cure = " Without the data it is smaller." if with_data else ""
        st.warning(plain(f"This server could not open the file again. {error}{cure}"))
    if not work.opened and (stale := work.stale_titles()):
        st.caption(
            f"Stale, and so left out: {', '.join(stale)}. Their pages bring them up to date."
        )


def open_controls() -> None:
    work = workspace()

    def take(files: tuple[File, ...]) -> None:
        try:
            work.open(container.from_bytes(files[0]))
        except InputError as error:
            st.session_state["opening problem"] = str(error)

    help = "A .omegalens file. It replaces the present work."
    upload.drop_zone("Open a saved analysis", help, take, limit=UNPACKED_MB)
    display.notices(work.notices, "opened")
    if problem := st.session_state.pop("opening problem", None):
        st.error(plain(f"{problem} The present work is kept."))
    if work.opened:
        st.caption(
            f"This analysis of {plain(work.opened.data_name)} was saved without its data. Load "
            "that data, with the same target, to have its settings on the other pages."
        )
        st.button("Close it", on_click=work.close_opened)
