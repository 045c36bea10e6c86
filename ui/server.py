"""Starting the server, cleaning up while it runs, and running each page.

Whatever brings SciPy or scikit-learn along is imported late, so that the server answers at once.
"""

import asyncio
import gc
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from threadpoolctl import threadpool_limits

from omegalens import memory
from ui import streamlit_internals
from ui.session import limits
from ui.session.cookie import BrowserCookie
from ui.session.problems import problem_of
from ui.session.tab_key import TabScript
from ui.text import plain

MIDDLEWARE = [Middleware(BrowserCookie), Middleware(TabScript)]

_DOWNLOAD_SECONDS = 15

ready = threading.Event()
"""Set once the libraries are loaded and the opening picture is trained.

Other threads wait for it before they import, since two must not import one package at once.
"""
# Importing holds the GIL, and would keep the first picture from a browser that is waiting.
_HEAD_START_SECONDS = 1.0


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    memory.budget()  # a bad setting stops the server now, and not a visitor later
    tasks = [asyncio.create_task(each) for each in (_sweep(), _sweep_downloads())]
    threading.Thread(target=_warm_up, daemon=True).start()
    stop = threading.Event()
    writer = threading.Thread(target=_write_work, args=(stop,), daemon=True)
    if limits.WORK_FOLDER:
        limits.WORK_FOLDER.mkdir(0o700, parents=True, exist_ok=True)
        writer.start()
    yield
    for task in tasks:
        task.cancel()
    stop.set()
    if writer.is_alive():
        await asyncio.to_thread(writer.join)


def _warm_up() -> None:
    """Load the libraries and train the opening picture while the first browser loads the page."""
    try:
        time.sleep(_HEAD_START_SECONDS)
        gc.disable()  # imports make many objects, and little garbage
        from omegalens.lessons import views  # noqa: F401
        from ui.playground import opening
        from ui.session import sweep  # noqa: F401  (and with it every library)

        # Visitors run side by side; a BLAS thread pool for each only makes them wait.
        threadpool_limits(1)
        # Once frozen, the libraries are not searched for garbage again.
        gc.freeze()
        gc.enable()
        opening.store()
    finally:
        ready.set()


def _write_work(stop: threading.Event) -> None:
    ready.wait()
    from ui.session.autosave import keep_writing
    from ui.session.folder import FOLDER

    assert FOLDER
    keep_writing(FOLDER, stop)


async def _sweep_downloads() -> None:
    """Remove prepared downloads at fixed intervals, so that each lasts until it is fetched."""
    remove = streamlit_internals.take_over_download_cleanup()
    while True:
        await asyncio.sleep(_DOWNLOAD_SECONDS)
        remove()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(min(20, limits.ABANDONED_SECONDS / 2))
        if ready.is_set():
            from ui.session.sweep import close_departed, forget_absent

            close_departed()
            forget_absent()
            gc.collect()


def run(page: st.Page) -> None:
    """Run a page, with a message in place of any traceback."""
    from ui.session import tabs

    st.html(streamlit_internals.PAGE_STYLE)
    tabs.describe_work()
    tabs.show_notices()
    try:
        page.run()
    except Exception as error:
        cure = "Your data and results are kept. Undo your last change, or go to another page."
        st.error(plain(str(problem_of(error, cure))))
    tabs.describe_work()  # again, as the page may have loaded other data
