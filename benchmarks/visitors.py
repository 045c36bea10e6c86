"""A simulated visitor, who speaks Streamlit's websocket protocol as a browser does."""

import asyncio
import json
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PATIENCE_SECONDS = 60
_CACHED_MESSAGES = 8
_WIDGETS = ("slider", "number_input", "button_group", "bidi_component", "button", "file_uploader")


@dataclass(frozen=True)
class Rerun:
    """From a request to the end of the page's script. `size` is the bytes received."""

    action: str
    seconds: float
    size: int
    errors: tuple[str, ...]
    changed_address: bool


class Visitor:
    """One tab on one page. It finds the widgets by their labels in what the server sends."""

    def __init__(self, socket: ClientConnection, page: str) -> None:
        self.socket = socket
        self.page = page
        self.query = ""
        self.widgets: dict[str, tuple[str, Any]] = {}
        self.progress_fragment: str | None = None
        self._fragments: dict[str, str] = {}
        self._cached: dict[str, ForwardMsg] = {}

    async def open(self) -> Rerun:
        return await self._rerun("open")

    async def poll(self) -> Rerun:
        """Ask for the progress bar again, as the browser's timer does."""
        return await self._rerun("poll", fragment=self.progress_fragment or "")

    async def enter(self, label: str, number: float) -> Rerun:
        """Type into a number field."""
        return await self._rerun(label, WidgetState(id=self._id(label), double_value=number))

    async def choose(self, label: str, option: str) -> Rerun:
        """Press one button of a group."""
        state = WidgetState(id=self._id(label))
        state.string_array_value.data.append(option)
        return await self._rerun(label, state)

    async def press(self, label: str) -> Rerun:
        return await self._rerun(label, WidgetState(id=self._id(label), trigger_value=True))

    async def go(self, page: str) -> Rerun:
        self.page, self.query = page, ""
        return await self.open()

    async def change(self, label: str, rng: random.Random) -> Rerun:
        """Give a widget a random value from its whole range."""
        kind, widget = self.widgets[label]
        if kind == "button_group":
            return await self.choose(label, rng.choice(widget.options).content)
        state = WidgetState(id=widget.id)
        if kind == "bidi_component":
            values = json.loads(widget.bytes)["scene"]["slider"]["values"]
            release = {"value": rng.choice(values), "at": perf_counter()}
            state.json_value = json.dumps({"release": release})
            return await self._rerun(label, state, self._fragments[label])
        steps = rng.randint(0, round((widget.max - widget.min) / widget.step))
        number = round(widget.min + steps * widget.step, 6)
        if kind == "number_input":
            return await self.enter(label, number)
        state.double_array_value.data.append(number)
        return await self._rerun(label, state)

    def _id(self, label: str) -> str:
        return str(self.widgets[label][1].id)

    async def _rerun(
        self, action: str, changed: WidgetState | None = None, fragment: str = ""
    ) -> Rerun:
        request = BackMsg()
        state = request.rerun_script
        state.page_name, state.query_string = self.page, self.query
        state.cached_message_hashes.extend(self._cached)
        if changed is not None:
            state.widget_states.widgets.append(changed)
        state.fragment_id = fragment
        self.progress_fragment = None
        errors: list[str] = []
        size, start = 0, perf_counter()
        async with asyncio.timeout(PATIENCE_SECONDS):
            await self.socket.send(request.SerializeToString())
            while True:
                received = await self.socket.recv(decode=False)
                size += len(received)
                message = self._resolved(ForwardMsg.FromString(received))
                kind = message.WhichOneof("type")
                if kind == "delta" and message.delta.HasField("new_element"):
                    errors += _errors(message.delta.new_element)
                    self._note(message.delta.new_element, message.delta.fragment_id)
                elif kind == "page_info_changed":
                    self.query = message.page_info_changed.query_string
                elif kind == "page_not_found":
                    errors.append(f"There is no page {self.page!r}.")
                elif kind == "script_finished":
                    if message.script_finished == ForwardMsg.FINISHED_WITH_COMPILE_ERROR:
                        errors.append("The page did not compile.")
                    if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                        seconds, changed_address = (
                            perf_counter() - start,
                            self.query != state.query_string,
                        )
                        return Rerun(action, seconds, size, tuple(errors), changed_address)

    def _resolved(self, message: ForwardMsg) -> ForwardMsg:
        """The server sends only the hash of a large message that the browser says it holds."""
        if message.HasField("ref_hash"):
            return self._cached[message.ref_hash]
        if message.metadata.cacheable:
            self._cached[message.hash] = message
            while len(self._cached) > _CACHED_MESSAGES:
                del self._cached[next(iter(self._cached))]
        return message

    def _note(self, element: Element, fragment: str) -> None:
        kind = element.WhichOneof("type")
        if kind == "progress":
            self.progress_fragment = fragment
        elif kind in _WIDGETS:
            widget = getattr(element, kind)
            label = widget.component_name if kind == "bidi_component" else widget.label
            self.widgets[label], self._fragments[label] = (kind, widget), fragment


class Uploader(Visitor):
    """A visitor with cookies, which uploads need."""

    def __init__(self, socket: ClientConnection, http: requests.Session, address: str) -> None:
        super().__init__(socket, "")
        self.http, self.address = http, address

    async def upload(self, content: bytes) -> Rerun:
        request = BackMsg(file_urls_request={"request_id": "1", "file_names": ["mine.csv"]})
        await self.socket.send(request.SerializeToString())
        message = ForwardMsg()
        while not message.HasField("file_urls_response"):
            message = ForwardMsg.FromString(await self.socket.recv(decode=False))
        (urls,) = message.file_urls_response.file_urls
        response = await asyncio.to_thread(
            self.http.put,
            self.address + urls.upload_url,
            files={"file": ("mine.csv", content)},
            headers={"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]},
            timeout=PATIENCE_SECONDS,
        )
        response.raise_for_status()
        state = WidgetState(id=self._id("Upload a table or spectra"))
        state.file_uploader_state_value.uploaded_file_info.add(
            name="mine.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        return await self._rerun("upload", state)


def _errors(element: Element) -> list[str]:
    if element.HasField("exception"):
        return [f"{element.exception.type}: {element.exception.message}"]
    if element.HasField("alert") and element.alert.format in (Alert.ERROR, Alert.WARNING):
        return [element.alert.body]
    return []


@asynccontextmanager
async def visit(port: int, page: str = "") -> AsyncIterator[Visitor]:
    """A visitor of the server at this loopback port. The page "" is the root."""
    async with connect(
        f"ws://127.0.0.1:{port}/_stcore/stream",
        proxy=None,
        max_size=None,
        open_timeout=PATIENCE_SECONDS,
        ping_interval=None,
    ) as socket:
        yield Visitor(socket, page)


@asynccontextmanager
async def own_browser(address: str) -> AsyncIterator[Uploader]:
    """A visitor of the server at this loopback address, in a browser of their own."""
    with requests.Session() as http:
        http.trust_env = False
        for path in ("/", "/_stcore/health"):  # each sets a cookie
            await asyncio.to_thread(http.get, address + path, headers={"Accept": "text/html"})
        cookies = "; ".join(f"{name}={value}" for name, value in http.cookies.items())
        async with connect(
            f"ws://{urlsplit(address).netloc}/_stcore/stream",
            additional_headers={"Cookie": cookies},
            proxy=None,
            max_size=None,
            open_timeout=PATIENCE_SECONDS,
            ping_interval=None,
        ) as socket:
            yield Uploader(socket, http, address)
