"""A small app that shows what `ui.streamlit_internals` does, for its tests."""

import gc
import weakref
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import JSONResponse
from starlette.routing import Route
from streamlit.runtime import get_instance

from ui import streamlit_internals as internals
from ui.session.tab_key import TabScript, known_sessions, tab_key


class State:
    """Lives as long as its session's state."""


@st.cache_resource
def shared():
    return {"states": weakref.WeakValueDictionary()}


def main():
    session = internals.session_id()
    known_sessions.add(session)
    shared()["states"][session] = st.session_state.setdefault("state", State())
    st.html(internals.PAGE_STYLE)
    st.html(internals.in_top_bar("mark"))
    st.container(key="mark").button("Mark")
    st.caption("A caption")
    st.metric("Session", session)
    st.metric("Tab", tab_key().key)
    if not st.checkbox("Hide the sound"):
        st.audio(session.encode())  # kept like a download, at an address that the page shows
    if (upload := st.file_uploader("File")) and st.checkbox("Free it"):
        internals.free_upload(upload)
    st.metric("Held", len(get_instance().uploaded_file_mgr.file_storage.get(session, ())))


async def act(request):
    session = request.query_params.get("session")
    match request.path_params["action"]:
        case "close":
            internals.close_session(session)
        case "forget":
            known_sessions.remove(session)
        case "clean":
            shared()["clean"]()
    gc.collect()
    return JSONResponse(
        {"connected": internals.is_connected(session), "has state": session in shared()["states"]}
    )


@asynccontextmanager
async def lifespan(app):
    shared()["clean"] = internals.take_over_download_cleanup()
    yield


routes = [Route("/act/{action}", act)]
app = st.App(main, routes=routes, middleware=[Middleware(TabScript)], lifespan=lifespan)
