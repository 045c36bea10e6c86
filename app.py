"""The dashboard's frame. Start it with `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE))

from ui import navigation, server  # noqa: E402


def main() -> None:
    st.set_page_config(page_title="omegalens", page_icon=HERE / "ui" / "icon.svg", layout="wide")
    st.logo(HERE / "ui" / "logo.svg", size="large", icon_image=HERE / "ui" / "icon.svg")
    name, page = navigation.chosen_page()
    if not server.ready.is_set():
        from ui.playground import opening

        opening.show(picture=name == "playground" and set(st.query_params) <= {"mu"})
        server.ready.wait()
        st.rerun()
    # The foot is written first, because a page may stop early.
    body, foot = st.container(), st.container()
    with foot:
        navigation.next_steps(name)
    with body:
        navigation.mark_example(name)
        server.run(page)


# Through st.App, a deep link on a cold server comes by `main` instead of skipping it.
app = st.App(main, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
