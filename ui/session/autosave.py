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
_PAUSE_FACTOR = 4  # times as long as the writing took, so that large data does not slow the server
_UNWRITABLE = "The server cannot write to its folder."


def keep_writing(folder: WorkFolder, stop: threading.Event) -> None:
    """Write changes until `stop` is set, and then one last time."""
    pruned, took = -float("inf"), 0.0
    while not stop.is_set():
        stop.wait(max(_EVERY_SECONDS, _PAUSE_FACTOR * took))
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
            tab.write_problem = str(error)
        except Exception as error:
            if tab.write_problem != _UNWRITABLE:
                logging.getLogger("omegalens").exception("Work was not written to the work folder")
            tab.write_problem = _UNWRITABLE  # the error would name the server's paths
            if isinstance(error, OSError):
                tab.written = None  # a full disk may have room again


def _write_if_changed(folder: WorkFolder, tab: Tab, own: Workspace) -> None:
    summary, work = summary_of(own), own.copy()
    if (state := (_state(work), summary)) != tab.written:
        tab.written = state
        folder.write(tab.browser, tab.key, work, summary)
        if tab.work is None:  # it was deleted meanwhile
            folder.delete(tab.browser, tab.key)
        tab.write_problem = None
    elif not (tab.write_problem or folder.holds(tab.browser, tab.key)):
        # It was pruned. Writing it again would only push out another file.
        tab.write_problem = "It was removed from the server's folder, for its age or to make room."


def _state(work: Workspace) -> object:
    """What the file is made from. Every field is compared, so a new one cannot be missed."""
    analysis = [getattr(work.analysis, each.name) for each in fields(work.analysis)]
    return analysis, work.source.origin, work.opened, work.awaited
