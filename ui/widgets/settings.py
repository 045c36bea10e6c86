"""Widgets that show and change the recipe, each named by its setting's dotted path.

The recipe alone holds the settings, so they survive whatever happens to the widgets.
"""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ui.session.workspace import workspace


def _bound(widget: Callable[..., Any], label: str, path: str, help: str, **options: Any) -> Any:
    value = st.session_state[path] = workspace().recipe.setting(path)
    widget(label, key=path, help=help, on_change=_store, args=(path,), **options)
    return value


def _store(path: str) -> None:
    workspace().change(path, st.session_state[path])


def _widened(path: str, low: float, high: Any) -> tuple[float, Any]:
    """A saved analysis may come from a command or a script, which allow more than the widgets."""
    value = workspace().recipe.setting(path)
    return (low, high) if value is None else (min(low, value), high and max(high, value))


def choice(label: str, path: str, options: Mapping[Any, str], help: str) -> Any:
    """A few options, all in view."""
    value = workspace().recipe.setting(path)
    options = options if value in options else {**options, value: str(value)}
    return _bound(
        st.segmented_control,
        label,
        path,
        help,
        options=list(options),
        format_func=options.get,
        required=True,
        width="stretch",
    )


def menu(label: str, path: str, options: Mapping[Any, str], help: str) -> Any:
    """A list of options. It shows users' names as plain text."""
    work = workspace()
    if work.recipe.setting(path) not in options:
        work.change(path, next(iter(options)))
    return _bound(st.selectbox, label, path, help, options=list(options), format_func=options.get)


def toggle(label: str, path: str, help: str) -> Any:
    return _bound(st.toggle, label, path, help)


def slider(label: str, path: str, low: float, high: float, help: str, **options: Any) -> Any:
    low, high = _widened(path, low, high)
    return _bound(st.slider, label, path, help, min_value=low, max_value=high, **options)


def number(label: str, path: str, low: float, high: float | None, help: str, **options: Any) -> Any:
    low, high = _widened(path, low, high)
    return _bound(st.number_input, label, path, help, min_value=low, max_value=high, **options)


def optional_number(label: str, path: str, low: float, high: float, help: str, **more: Any) -> Any:
    """Empty stands for the automatic choice."""
    return number(label, path, low, high, help, value=None, placeholder="automatic", **more)
