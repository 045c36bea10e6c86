"""A slider whose pictures follow the hand.

Streamlit's own slider reports only on release, and Plotly repaints too slowly to be dragged. So
every frame is computed ahead and drawn on a canvas, and Python hears the value on release.
"""

import math
from collections.abc import Callable
from importlib import resources

import streamlit as st

from omegalens.figures.scenes.scene import Scene


def _read(*names: str) -> str:
    folder = resources.files("omegalens.figures.scenes") / "renderer"
    return "\n".join((folder / name).read_text("utf-8") for name in names)


_component = st.components.v2.component(
    "live_scene",
    html=_read("view.html"),
    css=_read("view.css"),
    js=_read("pens.js", "marks.js", "panel.js", "view.js"),
)


def show(
    scene: Scene, key: str, on_release: Callable[[float], None] | None = None, *, height: str
) -> None:
    """Draw a scene whose panels take `height`, a CSS length."""

    def release() -> dict[str, object]:
        sent = st.session_state.get(key, {}).get("release")
        return sent if isinstance(sent, dict) else {}

    def take() -> None:
        value = release().get("value")
        if on_release and isinstance(value, int | float) and math.isfinite(value) and value >= 0:
            on_release(float(value))

    data = {
        "scene": scene,
        "heard": release().get("at"),
        "height": height,
        "tell": bool(on_release),
    }
    _component(key=key, data=data, on_release_change=take)
