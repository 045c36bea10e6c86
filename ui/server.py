"""What happens once a server, and around every page.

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
from streamlit.runtime import get_instance
from threadpoolctl import threadpool_limits

from omegalens import memory
from ui.session import limits
from ui.session.cookie import BrowserCookie
from ui.session.problems import problem_of
from ui.session.tab_key import TabScript
from ui.text import plain

MIDDLEWARE = [Middleware(BrowserCookie), Middleware(TabScript)]

_DOWNLOAD_SECONDS = 15

# Held while the libraries load, since two threads must not import one package at once.
_loading = threading.Lock()
ready = threading.Event()
"""Set once the libraries are loaded and the opening picture is trained."""
# Importing holds the GIL, and would keep the first picture from a browser that is waiting.
_HEAD_START_SECONDS = 1.0

# The theme has no option for the side margins, which would take a sixth of a laptop's width.
_NARROW_MARGINS = "<style>.stMainBlockContainer { padding-inline: min(2rem, 3vw) }</style>"


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    memory.budget()  # a bad setting stops the server now, and not a visitor later
    tasks = [asyncio.create_task(each) for each in (_sweep(), _sweep_downloads())]
    threading.Thread(target=_start, daemon=True).start()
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
    with _loading:
        time.sleep(_HEAD_START_SECONDS)
        gc.disable()  # imports make many objects, and little garbage
        from omegalens.lessons import views  # noqa: F401
        from ui.session import sweep  # noqa: F401  (and with it every library)

        # Visitors run side by side; a BLAS thread pool for each only makes them wait.
        threadpool_limits(1)
        # Once frozen, the libraries are not searched for garbage again.
        gc.freeze()
        gc.enable()
    from ui.playground import opening

    opening.store()


def _start() -> None:
    try:
        _warm_up()
    finally:
        ready.set()


def _write_work(stop: threading.Event) -> None:
    with _loading:
        from ui.session.autosave import keep_writing
        from ui.session.folder import FOLDER
    assert FOLDER
    keep_writing(FOLDER, stop)


async def _sweep_downloads() -> None:
    """Remove prepared downloads by the clock.

    Streamlit removes one after two runs of anyone's script, and progress bars can make those
    before the browser has fetched it.
    """
    files = get_instance().media_file_mgr
    remove = files.remove_orphaned_files
    files.remove_orphaned_files = lambda: None  # type: ignore[method-assign]
    while True:
        await asyncio.sleep(_DOWNLOAD_SECONDS)
        remove()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(min(20, limits.ABANDONED_SECONDS / 2))
        if not _loading.locked():
            from ui.session.sweep import close_departed, forget_absent

            close_departed(get_instance())
            forget_absent()
            gc.collect()


def run(page: st.Page) -> None:
    """Run a page, with a message in place of any traceback."""
    with _loading:
        from ui.session import tabs
    st.html(_NARROW_MARGINS)
    tabs.describe_work()
    tabs.show_notices()
    try:
        page.run()
    except Exception as error:
        cure = "Your data and results are kept. Undo your last change, or go to another page."
        st.error(plain(str(problem_of(error, cure))))
    tabs.describe_work()  # again, as the page may have loaded other data
