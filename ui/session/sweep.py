"""Freeing what a closed tab leaves behind.

Streamlit keeps a disconnected session until later visitors push it out. On a quiet server its
upload would stay in memory, and its jobs would hold their slots to the end.
"""

import time
import weakref
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ui.session import limits
from ui.session.jobs import Job
from ui.session.workspace import Workspace


@dataclass
class _Tab:
    seen: float
    workspace: weakref.ref[Workspace] | None

    @property
    def jobs(self) -> list[Job]:
        work = self.workspace() if self.workspace else None
        return list(work.jobs.values()) if work else []


_by_session: dict[str, _Tab] = {}


def note_tab() -> None:
    """Remember the tab whose page is running."""
    if context := get_script_run_ctx():
        work = st.session_state.get("workspace")
        _by_session[context.session_id] = _Tab(time.monotonic(), work and weakref.ref(work))


def close_departed(runtime: Runtime) -> None:
    """End the sessions that have stayed disconnected, and the jobs that no other tab took over."""
    now, orphans = time.monotonic(), []
    for session, tab in list(_by_session.items()):
        if runtime.is_active_session(session):
            tab.seen = now
        elif now - tab.seen > limits.ABANDONED_SECONDS:
            orphans += _by_session.pop(session).jobs
            runtime.close_session(session)
    wanted = {job for tab in list(_by_session.values()) for job in tab.jobs}
    for job in orphans:
        if job.running and job not in wanted:
            job.cancel()
