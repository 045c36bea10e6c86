"""The controls of training on the visitor's own data."""

import streamlit as st

from ui.widgets import settings


def show() -> None:
    settings.show("training", "front")
    with st.expander("More about training"):
        settings.show("training")
