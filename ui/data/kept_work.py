"""The list of what this browser's closed tabs have left."""

import streamlit as st

from omegalens.errors import InputError
from omegalens.wording import counted
from ui.session.kept import KeptWork, delete_kept, kept_work, open_kept
from ui.session.tabs import this_tab
from ui.text import plain


def show() -> None:
    browser = this_tab().browser
    if problem := st.session_state.pop("kept work problem", None):
        st.error(plain(problem))
    if not (found := kept_work(browser)):
        return
    with st.expander("Earlier work"):
        st.caption("From this browser's closed tabs. Open one, and your present work is kept here.")
        for kept in found:
            key = kept.keys[0]
            with st.container(border=True, gap="xsmall"):
                st.markdown(plain(kept.title))
                st.caption(_ago(kept.age_seconds))
                with st.container(horizontal=True):
                    st.button("Open", f"open {key}", on_click=_open, args=(kept,))
                    st.popover("Delete", key=f"confirm {key}").button(
                        "Delete for good",
                        f"delete {key}",
                        on_click=delete_kept,
                        args=(browser, kept),
                    )


def _open(kept: KeptWork) -> None:
    try:
        open_kept(this_tab(), kept)
    except InputError as error:
        st.session_state["kept work problem"] = f"{error} The present work is kept."


def _ago(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "Just now"
