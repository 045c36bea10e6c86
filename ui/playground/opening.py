"""The first picture of a cold server, drawn while the libraries still load.

Loading them takes seconds, so each start leaves its opening scene in the user's cache folder for
the next, as does running this module. Only `store` may import those libraries: the server is doing
so in another thread.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st

import omegalens
from ui import live

KEY, HEIGHT = "playground", "clamp(340px, 100vh - 345px, 760px)"


def store() -> None:
    from omegalens.lessons.table import DEFAULTS
    from omegalens.lessons.views import scene_for

    scene = scene_for(DEFAULTS)
    with suppress(OSError, RuntimeError):  # without a home to write to, each start is a first one
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(json.dumps({"sources": _sources(), "scene": scene}), "utf-8")


def stored() -> dict[str, Any] | None:
    """The scene, if these very sources computed it."""
    with suppress(OSError, RuntimeError, ValueError, KeyError, TypeError):
        kept = json.loads(_file().read_text("utf-8"))
        return kept["scene"] if kept["sources"] == _sources() else None
    return None


def show(*, picture: bool) -> None:
    """Say that the server is starting, above the opening `picture` if that is wanted."""
    st.caption("omegalens is starting. The rest of this page follows in a few seconds.")
    if picture and (scene := stored()):
        st.sidebar.header("Playground")
        slider, scene["replays"] = scene["slider"], None  # nothing can be trained yet
        with suppress(KeyError, ValueError):
            wanted = float(st.query_params["mu"])
            away = [abs(value - wanted) for value in slider["values"]]
            slider["index"] = away.index(min(away))
        live.draw(scene, KEY, lambda mu: st.query_params.update(mu=str(mu)), height=HEIGHT)


def _file() -> Path:
    folder = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(folder) / "omegalens" / "opening.json"


def _sources() -> str:
    files = sorted(Path(omegalens.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


if __name__ == "__main__":
    store()
