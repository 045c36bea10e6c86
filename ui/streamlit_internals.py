"""All that the dashboard takes from Streamlit beyond its public interface.

Any release of Streamlit may change these things. After an update, run
`tests/browser/test_streamlit_internals.py`, which tests each of them on a real server.
"""

from collections.abc import Callable, Sequence

from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

# The theme has no option for the side margins, which would take a sixth of a laptop's width, nor
# for captions, whose contrast would be below 4.5:1. On a touch screen Plotly's buttons are always
# shown, so they move from the title to a line above it.
PAGE_STYLE = """<style>
.stMainBlockContainer { padding-inline: min(2rem, 3vw) }
[data-testid=stCaptionContainer] { opacity: 0.8 }
@media (hover: none) {
  .stPlotlyChart .modebar-container { top: -26px !important }
  .stElementContainer:has(.modebar) { margin-top: 14px; overflow: visible !important }
  .stPlotlyChart .js-plotly-plot { overflow: visible !important }
}
</style>"""

# On a narrow screen the menu covers the page. Streamlit closes it only in browsers that it knows
# by name as a phone's.
MENU_SCRIPT = """addEventListener("click", ({ target }) => {
  const close = "[data-testid=stSidebarCollapseButton] [aria-expanded=true]";
  if (target.closest("[data-testid=stSidebarNavLink]")) {
    setTimeout(() => document.querySelector(close)?.click());
  }
});"""

# Streamlit opens its WebSocket with three subprotocols: this name, a token and, if the tab
# reconnects, the id of its session. The script lets a page add a fourth.
SUBPROTOCOL = "streamlit"
SOCKET_SCRIPT = """function addSubprotocol(getText, onClose) {
  window.WebSocket = class extends WebSocket {
    constructor(url, [name, token, session = "none"]) {
      super(url, [name, token, session, getText()]);
      this.addEventListener("close", onClose);
    }
  };
}"""


def returning_session(subprotocols: Sequence[str]) -> str | None:
    """The session that a tab with `SOCKET_SCRIPT` reconnects to. None if it has just loaded."""
    match subprotocols:
        case [_, _, session, _] if session != "none":
            return session
    return None


def session_id() -> str:
    """The id of the session whose page is running."""
    context = get_script_run_ctx()
    assert context
    return context.session_id


def is_connected(session: str) -> bool:
    return get_instance().is_active_session(session)


def close_session(session: str) -> None:
    """Free the session's state. Call this on the server's event loop."""
    get_instance().close_session(session)


def free_upload(upload: UploadedFile) -> None:
    """Streamlit would keep an upload in memory for as long as its tab is open."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]


def take_over_download_cleanup() -> Callable[[], None]:
    """Stop Streamlit from removing prepared downloads, and return the function that does it.

    Streamlit removes a download after two runs of anyone's script. A progress bar can cause those
    runs before the browser has fetched the file.
    """
    files = get_instance().media_file_mgr
    remove = files.remove_orphaned_files
    files.remove_orphaned_files = lambda: None  # type: ignore[method-assign]
    return remove


def without_upload_limit(key: str) -> str:
    """The style that hides the size limit of an uploader in the container with this key."""
    hint = "[data-testid=stFileUploaderDropzoneInstructions]"
    return f"<style>.st-key-{key} {hint} {{ display: none }}</style>"


def in_top_bar(key: str) -> str:
    """The style that moves the container with this key into the top bar of a wide screen."""
    place = "position: fixed; top: 13px; right: 3rem; z-index: 999991; width: auto"
    rule = f"div:has(> .st-key-{key}) {{ {place} }}"
    return f"<style>@media (min-width: 1340px) {{ {rule} }}</style>"
