"""Widgets that keep no state: their value is set on every run."""

from collections.abc import Callable
from typing import Any

import streamlit as st


def bound(
    widget: Any, label: str, key: str, value: Any, take: Callable[[Any], object], /, **more: Any
) -> None:
    """Draw `widget` with `value`, and hand each change to `take`."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: take(st.session_state[key]), **more)
