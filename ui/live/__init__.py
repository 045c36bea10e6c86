"""A slider whose pictures change while it is dragged.

Streamlit's own slider reports only on release, and Plotly repaints too slowly to be dragged. So
every frame is computed ahead and drawn on a canvas, and Python gets the value on release.

This module loads no numerical library, so that a cold server can draw its first picture with it.
"""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from omegalens.figures.scenes import renderer

_component = st.components.v2.component(
    "live_scene",
    html=renderer.source("view.html"),
    css=renderer.source("view.css"),
    js=renderer.script("dashboard.js"),
)


def show(
    scene: dict[str, Any],
    key: str,
    on_release: Callable[[float], None] | None = None,
    *,
    height: str,
) -> None:
    """Draw a scene whose panels take `height`, a CSS length, and offer it as a file.

    Without `on_release`, no setting holds the slider's value, so it stays where it was released.
    """
    slider, value = scene["slider"], _sent(key, "release").get("value")
    if on_release is None and value in slider["values"]:
        scene = scene | {"slider": slider | {"index": slider["values"].index(value)}}

    def page() -> str:
        from omegalens.figures.scenes.offline import live_page

        return live_page(scene["data"] or scene["panels"][0]["title"], [scene])

    with st.container(gap=None):
        draw(scene, key, on_release, height=height)
        offer(page, key, holds_data=scene["data"] is not None)


def draw(
    scene: dict[str, Any],
    key: str,
    on_release: Callable[[float], None] | None,
    *,
    height: str,
    on_replay: Callable[[], None] | None = None,
    on_choice: Callable[[int], None] | None = None,
    first: bool = False,
) -> None:
    """`on_replay` follows a release that asks for the replay, and `on_choice` the scene's switch.

    With `first`, the slider is the page's first Tab stop.
    """

    sent = partial(_sent, key)

    def released() -> None:
        value = sent("release").get("value")
        if on_release and isinstance(value, int | float) and math.isfinite(value) and value >= 0:
            on_release(float(value))
            if on_replay and sent("release").get("replay"):
                on_replay()

    def chosen() -> None:
        if on_choice and isinstance(option := sent("choice").get("option"), int):
            on_choice(option)

    view = {"heard": sent("release").get("at"), "height": height}
    # As bytes, which Streamlit passes on without searching them for data frames.
    data = json.dumps({"scene": scene, "first": first, **view}).encode()
    _component(key=key, data=data, on_release_change=released, on_choice_change=chosen)


def _sent(key: str, name: str) -> dict[str, object]:
    state = st.session_state.get(key, {}).get(name)
    return state if isinstance(state, dict) else {}


def offer(page: Callable[[], str], name: str, *, holds_data: bool) -> None:
    """The button that downloads a view as one HTML file."""
    warning = " (the file holds this data)" if holds_data else ""
    st.download_button(
        f"Save this view as HTML that works offline{warning}",
        page,
        f"omegalens-{name.replace(' ', '-')}.html",
        "text/html",
        key=f"{name} file",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
