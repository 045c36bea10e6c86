"""Writing each tab's work to the work folder as it changes."""

import logging
import threading
import time
from dataclasses import fields

from omegalens.errors import InputError
from ui.session.folder import WorkFolder
from ui.session.summary import summary_of
from ui.session.tabs import TABS, Tab
from ui.session.workspace import Workspace

_EVERY_SECONDS = 0.5
_PRUNE_SECONDS = 3600
_REST = 4  # times as long as the writing took, so that large data leaves the server its time
_UNWRITABLE = "The server cannot write to its folder."


def keep_writing(folder: WorkFolder, stop: threading.Event) -> None:
    """Until `stop`, and once more then."""
    pruned, took = -float("inf"), 0.0
    while not stop.is_set():
        stop.wait(max(_EVERY_SECONDS, _REST * took))
        began = time.monotonic()
        write_changed(folder)
        if began - pruned > _PRUNE_SECONDS:
            pruned = began
            try:
                folder.prune()
            except OSError:
                logging.getLogger("omegalens").exception("The work folder was not pruned")
        took = time.monotonic() - began


def write_changed(folder: WorkFolder) -> None:
    # In the order of their use, since a browser's newest file is taken for its latest work.
    for tab in sorted(list(TABS.values()), key=lambda tab: tab.used):  # noqa: C414 (others add tabs)
        if (own := tab.own_work) is None or not tab.has_cookie:
            continue
        try:
            _write_if_changed(folder, tab, own)
        except InputError as error:
            tab.unwritten = str(error)
        except Exception as error:
            if tab.unwritten != _UNWRITABLE:
                logging.getLogger("omegalens").exception("Work was not written to the work folder")
            tab.unwritten = _UNWRITABLE  # the error would name the server's paths
            if isinstance(error, OSError):
                tab.written = None  # a full disk may have room again


def _write_if_changed(folder: WorkFolder, tab: Tab, own: Workspace) -> None:
    summary, work = summary_of(own), own.copy()
    if (state := (_state(work), summary)) != tab.written:
        tab.written = state
        folder.write(tab.browser, tab.key, work, summary)
        if tab.work is None:  # it was deleted meanwhile
            folder.delete(tab.browser, tab.key)
        tab.unwritten = None
    elif not (tab.unwritten or folder.holds(tab.browser, tab.key)):
        # Written again at once, it would only push out another.
        tab.unwritten = "The server's folder gave it up, for its age or to make room."


def _state(work: Workspace) -> object:
    """All that the file is made from, whole, so that nothing new can be overlooked."""
    analysis = [getattr(work.analysis, each.name) for each in fields(work.analysis)]
    return analysis, work.source.origin, work.opened, work.awaited
