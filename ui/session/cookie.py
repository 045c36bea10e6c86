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

from ui.session import limits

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
                headers.append("set-cookie", _cookie(scope))
                headers["cache-control"] = "no-store"  # or a proxy could give two people one key
            await send(message)

        # With a work folder, each visit renews the cookie's lifetime.
        is_due = asks_for_page(scope) and (limits.WORK_FOLDER or not _key_in(scope))
        await self.app(scope, receive, send_with_key if is_due else send)


def asks_for_page(scope: Scope) -> bool:
    accepted = HTTPConnection(scope).headers.get("accept", "") if scope["type"] == "http" else ""
    return "text/html" in accepted


def _key_in(scope: Scope) -> str | None:
    key = HTTPConnection(scope).cookies.get(_COOKIE, "")
    return key if _KEY.fullmatch(key) else None


def _cookie(scope: Scope) -> str:
    # Other sites on the same host are not sent the key.
    path = "/" + st.get_option("server.baseUrlPath").strip("/")
    key = _key_in(scope) or secrets.token_hex(24)
    secure = "; Secure" if scope["scheme"] == "https" else ""
    age = f"; Max-Age={86_400 * limits.WORK_FOLDER_DAYS}" if limits.WORK_FOLDER else ""
    return f"{_COOKIE}={key}; Path={path}; HttpOnly; SameSite=Lax{secure}{age}"


def browser_key() -> str | None:
    """This visitor's key, or None where cookies are off."""
    key = st.context.cookies.get(_COOKIE)
    return key if isinstance(key, str) and _KEY.fullmatch(key) else None
