"""Freeing what a closed tab leaves behind.

Streamlit keeps a disconnected session until later visitors push it out. On a quiet server its
upload would stay in memory, and its jobs would hold their slots to the end.
"""

import time
from collections import Counter

from omegalens import memory
from ui import streamlit_internals
from ui.session import limits
from ui.session.tab_key import known_sessions
from ui.session.tabs import TABS, Tab

_KEPT_TABS = 10  # closed ones of one browser
_COPIES = 4  # of the data, as read, prepared and in results

_absent_since: dict[str, float] = {}


def close_departed() -> None:
    """End the sessions that have stayed disconnected, and their tabs' jobs."""
    now, closed = time.monotonic(), set()
    for session in list(known_sessions):
        if streamlit_internals.is_connected(session):
            _absent_since.pop(session, None)
        elif now - _absent_since.setdefault(session, now) >= limits.ABANDONED_SECONDS:
            known_sessions.remove(session)
            del _absent_since[session]
            streamlit_internals.close_session(session)
            closed.add(session)
    for tab in list(TABS.values()):
        if tab.session in closed:
            tab.session = None
            if tab.work:
                tab.work.cancel_jobs()
        elif tab.session and tab.session not in _absent_since:
            tab.seen = now


def forget_absent() -> None:
    """Keep as much of closed tabs' work as the limits allow: uploads first, the latest first."""
    oldest = time.monotonic() - 60 * limits.KEPT_MINUTES
    closed = [tab for tab in list(TABS.values()) if tab.session is None]
    closed.sort(key=lambda tab: (bool(tab.work and tab.work.holds_upload), tab.seen), reverse=True)
    kept, room = Counter[str](), memory.budget() / 2
    for tab in closed:
        has_place = tab.browser in kept or len(kept) < limits.KEPT_BROWSERS
        has_place = has_place and kept[tab.browser] < _KEPT_TABS and _size(tab) <= room
        if has_place and tab.own_work and tab.has_cookie and tab.seen >= oldest:
            kept[tab.browser] += 1
            room -= _size(tab)
        elif tab.session is None:  # it may have come back meanwhile
            del TABS[tab.browser, tab.key]


def _size(tab: Tab) -> int:
    return _COPIES * tab.work.data.X.nbytes if tab.work else 0
