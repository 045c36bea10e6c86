"""Each tab's work: found again after a reload or a restart, or else named as lost."""

import time
from dataclasses import dataclass, field

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from omegalens.analysis.steps import STEPS, fresh_steps
from omegalens.errors import InputError
from omegalens.wording import quoted
from ui.session import folder
from ui.session.cookie import browser_key
from ui.session.tab_key import TabKey, known_sessions, remember, tab_key
from ui.session.workspace import Workspace, on_example
from ui.widgets.text import plain


@dataclass(eq=False)
class Tab:
    """
    Attributes
    ----------
    browser : its key or, where cookies are off, the session's id.
    session : None once the tab has stayed away and its session was closed.
    used, seen : when it last ran a page, and when it was last connected.
    lost : the description of work that the server no longer has.
    written, unwritten : what the work folder has of it, and why it has nothing.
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
    unwritten: str | None = None

    @property
    def own_work(self) -> Workspace | None:
        """None for an untouched example, which is not worth keeping."""
        return None if self.work is None or self.work.untouched else self.work

    @property
    def is_connected(self) -> bool:
        return self.session is not None and get_instance().is_active_session(self.session)


TABS: dict[tuple[str, str], Tab] = {}
"""By browser and key."""


def this_tab() -> Tab:
    """The tab whose page is running. A session's first call finds its work."""
    if "tab" not in st.session_state:
        context = get_script_run_ctx()
        assert context
        known_sessions.add(context.session_id)
        tab = arrived(browser_key(), tab_key(), context.session_id)
        tab.work = st.session_state.get("workspace", tab.work)  # a test of a page gives its own
        st.session_state["tab"] = tab
    return st.session_state["tab"]


def arrived(browser: str | None, said: TabKey, session: str) -> Tab:
    """A reloaded tab goes on with its work. A new one takes a copy of its browser's latest."""
    if tab := TABS.get((browser or session, said.key)):
        tab.session, tab.seen = session, time.monotonic()
        return tab
    tab = Tab(browser or session, said.key, session, has_cookie=browser is not None)
    working = (each for each in _tabs_of(tab.browser) if each.own_work)
    latest = max(working, key=lambda each: each.used, default=None)
    other = TABS.get((tab.browser, said.earlier)) if said.earlier else latest
    if other and other.work:
        tab.work = other.work.copy()
        if not other.is_connected:  # nobody else could see its jobs, or cancel them
            tab.work.jobs, other.work.jobs = other.work.jobs, {}
    elif browser:
        tab.work = _from_folder(browser, said.earlier)
    if tab.own_work is None:
        tab.lost = said.work
    TABS[tab.browser, tab.key] = tab
    return tab


def _from_folder(browser: str, key: str | None) -> Workspace | None:
    try:
        saved = folder.FOLDER.read(browser, key) if folder.FOLDER else None
    except InputError:
        return None
    if saved is None:
        return None
    work = on_example("wine")
    work.open(saved)
    st.toast(plain(f"Your work on {quoted(saved.data_name)} is back from the server's folder."))
    return work


def _tabs_of(browser: str) -> list[Tab]:
    return [tab for tab in list(TABS.values()) if tab.browser == browser]


def cancel_jobs_of_closed_tabs(browser: str) -> None:
    for tab in _tabs_of(browser):
        if tab.work and tab.work.jobs and tab is not this_tab() and not tab.is_connected:
            tab.work.cancel_jobs()


def describe_work() -> None:
    """Tell the tab what it holds, so that it can later tell the server what was lost."""
    tab = this_tab()
    tab.used = time.monotonic()
    if (work := tab.own_work) is None:
        remember(tab.lost)
        return
    steps = work.opened.steps if work.opened else fresh_steps(work.analysis)
    done = ", ".join(STEPS[step].title for step in steps if step != "prepare")
    name = quoted(work.opened.data_name if work.opened else work.data.name)
    remember(f"{name} ({done})" if done else name)


def show_notices() -> None:
    tab = this_tab()
    if tab.own_work:
        tab.lost = ""
    if tab.lost or tab.unwritten:
        st.session_state["has notices"] = True
    if not st.session_state.get("has notices"):
        return
    with st.container():  # stays, so that what follows keeps its place on the page
        if tab.lost:
            words, button = st.columns([10, 1], vertical_alignment="center")
            words.warning(
                plain(
                    f"Your work on {tab.lost} was lost: the server restarted, or gave it up "
                    "while you were away. An example is shown in its place. Upload the data "
                    "again, or open a saved analysis on the Report page."
                )
            )
            button.button("Dismiss", on_click=setattr, args=(tab, "lost", ""))
        if tab.unwritten:
            notice = f"Your latest work will not outlast a restart. {tab.unwritten}"
            st.warning(plain(f"{notice} Save it on the Report page."))
