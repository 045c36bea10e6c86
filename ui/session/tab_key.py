"""Recognising a tab after a reload or a restart.

Only `sessionStorage` belongs to one tab, and Streamlit does not pass it on. So a script in the page
adds the tab's key to the WebSocket's subprotocols, where Streamlit sends its own tokens too. The
key is thus known before the first run, and appears in no address and no proxy's log.
"""

import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

from ui import streamlit_internals
from ui.session.cookie import asks_for_page

_SCRIPT = streamlit_internals.SOCKET_SCRIPT + Path(__file__).with_suffix(".js").read_text("utf-8")
_SCRIPT += streamlit_internals.MENU_SCRIPT
_TAB_SUBPROTOCOL = re.compile(r"omegalens\.([0-9a-f]{32})\.([0-9a-f]{32})?\.((?:[0-9a-f]{2})*)$")
_SESSION_GONE = 4410
_LONGEST_DESCRIPTION = 300

known_sessions: set[str] = set()
"""A tab that comes back for any other session is told to reload: its buttons would be dead."""


@dataclass(frozen=True)
class TabKey:
    """`earlier` is the tab's key before this load, or the key of the tab that it duplicates."""

    key: str
    earlier: str | None = None
    work: str = ""
    """The description that `remember` last stored in the tab."""


def tab_key() -> TabKey:
    """The key that this tab sent. A tab that sent none is new."""
    sent = _TAB_SUBPROTOCOL.search(st.context.headers.get("sec-websocket-protocol", ""))
    if sent is None:
        return TabKey(secrets.token_hex(16))
    return TabKey(sent[1], sent[2], bytes.fromhex(sent[3]).decode(errors="replace"))


def remember(work: str) -> None:
    """Store a description of the work in the tab, where it survives a restart of the server."""
    encoded = work[:_LONGEST_DESCRIPTION].encode(errors="replace").hex()
    st.html(f'<style>:root {{ --omegalens-work: "{encoded}" }}</style>')  # a style takes no room


class TabScript:
    """Middleware that puts the script into the page, and turns away tabs whose session is gone."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if asks_for_page(scope):
            request = MutableHeaders(scope=scope)
            for name in ("accept-encoding", "if-none-match", "if-modified-since", "range"):
                del request[name]  # so that the whole page comes, as plain text
            await self.app(scope, receive, _adding_script(send))
        elif scope["type"] == "websocket" and _has_lost_its_session(scope):
            socket = WebSocket(scope, receive, send)
            await socket.accept(streamlit_internals.SUBPROTOCOL)
            await socket.close(_SESSION_GONE)
        else:
            await self.app(scope, receive, send)


def _has_lost_its_session(scope: Scope) -> bool:
    header = MutableHeaders(scope=scope).get("sec-websocket-protocol", "")
    session = streamlit_internals.returning_session(header.replace(" ", "").split(","))
    return session is not None and session not in known_sessions


def _adding_script(send: Send) -> Send:
    path = json.dumps(st.get_option("server.baseUrlPath"))
    script = _SCRIPT.replace("BASE_PATH", path).replace("SESSION_GONE", str(_SESSION_GONE))
    is_page = False

    async def send_with_script(message: Message) -> None:
        nonlocal is_page
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            is_html = headers.get("content-type", "").startswith("text/html")
            if is_page := is_html and "content-disposition" not in headers:
                del headers["content-length"]
        elif is_page and b"<head>" in message.get("body", b""):
            head = f"<head><script>{script}</script>".encode()
            message["body"] = message["body"].replace(b"<head>", head, 1)
        await send(message)

    return send_with_script
