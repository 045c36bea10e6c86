"""Recognising a browser after a reload.

The key is a cookie and not a part of the address, because addresses get passed on: a link must
never open its sender's upload.
"""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "omegalens_browser"
_KEY = re.compile(r"[0-9a-f]{48}")


class BrowserCookie:
    """Middleware that hands each browser a random key along with the page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_key(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                secure = "; Secure" if scope["scheme"] == "https" else ""
                # Other sites on the same host are not sent the key.
                path = "/" + st.get_option("server.baseUrlPath").strip("/")
                cookie = f"{_COOKIE}={secrets.token_hex(24)}; Path={path}; HttpOnly; SameSite=Lax"
                headers.append("set-cookie", cookie + secure)
                headers["cache-control"] = "no-store"  # or a proxy could give two people one key
            await send(message)

        await self.app(scope, receive, send_with_key if _needs_key(scope) else send)


def _needs_key(scope: Scope) -> bool:
    if scope["type"] != "http":
        return False
    request = HTTPConnection(scope)
    known = _KEY.fullmatch(request.cookies.get(_COOKIE, ""))
    return not known and "text/html" in request.headers.get("accept", "")


def browser_key() -> str | None:
    """This visitor's key, or None where cookies are off."""
    key = st.context.cookies.get(_COOKIE)
    return key if isinstance(key, str) and _KEY.fullmatch(key) else None
