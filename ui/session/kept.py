"""The work of a browser's closed tabs, in memory and in the work folder."""

import secrets
import time
from dataclasses import dataclass, field

from omegalens.errors import InputError
from ui.session import folder, tabs
from ui.session.summary import summary_of, title_of
from ui.session.tabs import TABS, Tab


@dataclass
class KeptWork:
    """`keys` name the tabs that left this same work, the latest first."""

    title: str
    age_seconds: float
    keys: list[str] = field(default_factory=list)


def kept_work(browser: str) -> list[KeptWork]:
    """The latest first."""
    found = folder.FOLDER.summaries(browser) if folder.FOLDER else {}
    for tab in tabs.tabs_of(browser):
        if tab.is_connected:
            found.pop(tab.key, None)
        elif work := tab.own_work:
            found[tab.key] = time.monotonic() - tab.used, summary_of(work)
    distinct: dict[str, KeptWork] = {}
    for key, (age, summary) in sorted(found.items(), key=lambda item: item[1][0]):
        distinct.setdefault(summary.digest, KeptWork(summary.title, age)).keys.append(key)
    return list(distinct.values())


def open_kept(tab: Tab, kept: KeptWork) -> None:
    """The tab's present work is kept, as if it had been closed."""
    if (work := tabs.copy_of_work(tab.browser, kept.keys[0])) is None:
        raise InputError(f"The work on {kept.title} is gone, or its file is damaged.")
    if present := tab.own_work:
        key = secrets.token_hex(16)
        TABS[tab.browser, key] = Tab(tab.browser, key, None, present.copy(), used=tab.used)
    tab.work = work


def delete_kept(browser: str, kept: KeptWork) -> None:
    """A tab that has come back since the list was drawn keeps its work."""
    for key in kept.keys:
        if tab := TABS.get((browser, key)):
            if tab.is_connected:
                continue
            if work := tab.own_work:
                work.cancel_jobs()
                tab.work, tab.lost, tab.written, tab.write_problem = (
                    None,
                    title_of(work),
                    None,
                    None,
                )
        if folder.FOLDER:
            folder.FOLDER.delete(browser, key)
