"""Each tab's work: found again after a reload or a restart, or else reported as lost."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ui import streamlit_internals
from ui.session import folder
from ui.session.cookie import browser_key
from ui.session.sources import ExampleSource
from ui.session.summary import title_of
from ui.session.tab_key import TabKey, known_sessions, remember, tab_key
from ui.session.workspace import Workspace, on_example
from ui.text import plain


@dataclass(eq=False)
class Tab:
    """
    Attributes
    ----------
    browser : its key or, where cookies are off, the session's id.
    session : None once the tab has stayed away and its session was closed.
    used, seen : when it last ran a page, and when it was last connected.
    lost : the description of work that the server no longer has.
    written, write_problem : the state last written to the work folder, and why writing failed.
    """

    browser: str
    key: str
    session: str | None
    work: Workspace | None = None
    has_cookie: bool = True
    used: float = field(default_factory=time.monotonic)
    seen: float = field(default_factory=time.monotonic)
    lost: str = ""
    written: object = None
    write_problem: str | None = None

    @property
    def own_work(self) -> Workspace | None:
        """None for an untouched example, which is not worth keeping."""
        return None if self.work is None or self.work.untouched else self.work

    @property
    def is_connected(self) -> bool:
        return self.session is not None and streamlit_internals.is_connected(self.session)


TABS: dict[tuple[str, str], Tab] = {}
"""By browser and key."""


def this_tab() -> Tab:
    """The tab whose page is running. A session's first call finds its work."""
    if "tab" not in st.session_state:
        session = streamlit_internals.session_id()
        known_sessions.add(session)
        tab = tab_for(browser_key(), tab_key(), session)
        tab.work = st.session_state.get("workspace", tab.work)  # a test of a page gives its own
        st.session_state["tab"] = tab
    return st.session_state["tab"]


def tab_for(browser: str | None, sent: TabKey, session: str) -> Tab:
    """A reloaded tab goes on with its work. A new one takes a copy of its browser's latest."""
    if tab := TABS.get((browser or session, sent.key)):
        tab.session, tab.seen = session, time.monotonic()
        return tab
    tab = Tab(browser or session, sent.key, session, has_cookie=browser is not None)
    working = (each for each in tabs_of(tab.browser) if each.own_work)
    latest = max(working, key=lambda each: each.used, default=None)
    tab.work = copy_of_work(tab.browser, sent.earlier or (latest.key if latest else None))
    if tab.own_work is None:
        tab.lost = sent.work
    TABS[tab.browser, tab.key] = tab
    return tab


def copy_of_work(browser: str, key: str | None) -> Workspace | None:
    """A copy of the work of the tab with this key. Without a key, of the browser's latest file."""
    if key and (other := TABS.get((browser, key))) and other.work:
        work = other.work.copy()
        if not other.is_connected:  # nobody else could see its jobs, or cancel them
            work.jobs, other.work.jobs = other.work.jobs, {}
        return work
    if read := folder.FOLDER.read(browser, key) if folder.FOLDER else None:
        st.toast(plain(f"Your work on {title_of(read)} is back from the server's folder."))
    return read


def tabs_of(browser: str) -> list[Tab]:
    return [tab for tab in list(TABS.values()) if tab.browser == browser]


def cancel_jobs_of_closed_tabs(browser: str) -> None:
    for tab in tabs_of(browser):
        if tab.work and tab.work.jobs and tab is not this_tab() and not tab.is_connected:
            tab.work.cancel_jobs()


def describe_work() -> None:
    """Store the work's title in the tab, so that the server can later say what was lost."""
    tab = this_tab()
    tab.used = time.monotonic()
    remember(title_of(work) if (work := tab.own_work) else tab.lost)


def show_notices() -> None:
    tab = this_tab()
    if tab.own_work:
        tab.lost = ""
    notices = tab.work.notices if tab.work else {}
    if tab.lost or tab.write_problem or "not back" in notices:
        st.session_state["has notices"] = True
    if not st.session_state.get("has notices"):
        return
    with st.container():  # stays, so that what follows keeps its place on the page
        if tab.lost:
            _dismissible(
                f"Your work on {tab.lost} was lost: the server restarted or gave it up while you "
                "were away, or it was deleted. An example is shown in its place. Upload the data "
                "again, or open a saved analysis on the Report page.",
                lambda: setattr(tab, "lost", ""),
            )
        if "not back" in notices:
            _dismissible(notices["not back"], lambda: notices.pop("not back", None))
        if tab.write_problem:
            notice = f"Your latest work will not outlast a restart. {tab.write_problem}"
            st.warning(plain(f"{notice} Save it on the Report page."))


def _dismissible(warning: str, dismiss: Callable[[], Any]) -> None:
    words, button = st.columns([10, 1], vertical_alignment="center")
    words.warning(plain(warning))
    button.button("Dismiss", on_click=dismiss)


def workspace(example: str | None = None) -> Workspace:
    """This tab's workspace, which survives reloads.

    `example` is what the calling page shows to a visitor who has not begun any work.
    """
    work = (tab := this_tab()).work
    if work is None or (work.untouched and example and work.source != ExampleSource(example)):
        work = tab.work = on_example(example or "wine")
    work.collect()
    return work
