from types import SimpleNamespace

import pytest

from tests.ui.session.test_jobs import ended, endless
from ui.session import limits
from ui.session import sweep as tabs
from ui.session.jobs import Job
from ui.session.workspace import Workspace


@pytest.fixture
def server(monkeypatch):
    """Stands in for Streamlit's runtime, with a clock that the test sets."""
    server = SimpleNamespace(now=0, connected=set(), closed=[])
    server.is_active_session = server.connected.__contains__
    server.close_session = server.closed.append
    monkeypatch.setattr(tabs, "_by_session", {})
    monkeypatch.setattr(tabs, "time", SimpleNamespace(monotonic=lambda: server.now))
    monkeypatch.setattr(limits, "ABANDONED_SECONDS", 100)

    def open_tab(session, **jobs):
        work = Workspace(None, None, jobs=jobs)
        monkeypatch.setattr(tabs, "get_script_run_ctx", lambda: SimpleNamespace(session_id=session))
        monkeypatch.setattr(tabs, "st", SimpleNamespace(session_state={"workspace": work}))
        tabs.note_tab()
        server.connected.add(session)
        return work

    def sweep_at(now):
        server.now = now
        tabs.close_departed(server)

    server.open_tab, server.sweep_at = open_tab, sweep_at
    return server


def test_a_job_outlives_an_idle_tab_and_a_short_absence_but_not_a_long_one(server):
    job = server.open_tab("tab", training=Job("key", endless)).jobs["training"]
    server.sweep_at(1000)
    server.connected.clear()
    server.sweep_at(1100)
    assert job.running
    assert server.closed == []
    server.sweep_at(1101)
    assert ended(job.status).cancelled.is_set()
    assert server.closed == ["tab"]


def test_a_reloaded_tab_takes_the_job_over(server):
    before = server.open_tab("before", training=Job("key", endless))
    after = server.open_tab("after", **before.jobs)
    server.connected.remove("before")
    server.sweep_at(1000)
    assert server.closed == ["before"]
    assert after.jobs["training"].running
    after.jobs["training"].cancel()
