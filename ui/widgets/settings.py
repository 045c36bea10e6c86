"""Widgets that show and change the recipe, drawn from each setting's declaration.

The recipe alone holds the settings, so they survive whatever happens to the widgets.
"""

import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from omegalens.analysis.recipe import Recipe
from ui.session.tabs import workspace
from ui.widgets.binding import bound

_DECLARED = {path: (declared, default) for path, declared, default in Recipe().declared()}
_EMPTY = "(none)"
_LONGEST_IN_VIEW = 20  # characters, of all options' labels together


def show(section: str, group: str = "more") -> None:
    """The settings in this group of a section, except those that now have no effect."""
    for path, (declared, _) in _DECLARED.items():
        is_here = path.startswith(f"{section}.") and declared.group == group
        if is_here and declared.when(workspace().recipe):
            widget(path)


def widget(
    path: str, options: Mapping[Any, str] | None = None, label: str | None = None, kind: Any = None
) -> None:
    """One setting. Given `options` replace the declared ones, and may hold users' names."""
    work, (declared, default) = workspace(), _DECLARED[path]
    if options and work.recipe.setting(path) not in options:
        work.change(path, next(iter(options)))
    value, offered = work.recipe.setting(path), options or declared.options
    if offered and None in offered:  # a widget takes None for no choice at all
        offered = {_EMPTY if key is None else key: words for key, words in offered.items()}
        value = _EMPTY if value is None else value
    is_optional = default in (None, "auto") and not offered  # its box is empty at the default
    shown = None if is_optional and value == default else value

    def store(key: str, chosen: Any) -> None:
        if key != _key(path):  # from a box that has been replaced
            return
        chosen = default if is_optional and chosen is None else chosen
        workspace().change(path, None if chosen == _EMPTY else chosen)

    def draw(kind: Any, **more: Any) -> None:
        take = partial(store, key := _key(path))
        bound(kind, label or declared.label, key, shown, take, help=declared.help, **more)

    # A saved analysis may come from a command or a script, which allow more than is offered here.
    if offered:
        offered = {**offered, value: offered.get(value, str(value))}
        choices = {"options": list(offered), "format_func": offered.get}
        if kind:
            draw(kind, **choices)
        elif options or len("".join(offered.values())) > _LONGEST_IN_VIEW:
            draw(st.selectbox, **choices)
        else:
            draw(st.segmented_control, **choices, required=True, width="stretch")
    elif declared.slider:
        low, high, step = declared.slider
        draw(st.slider, min_value=min(low, value), max_value=max(high, value), step=step)
    elif declared.bounds is None:
        draw(st.toggle)
    else:
        is_float = isinstance(default, float) or default == "auto"
        low, high = map(float if is_float else int, declared.bounds)
        more: dict[str, Any] = {"value": None, "placeholder": declared.empty} if is_optional else {}
        more |= {"format": "%g"} if is_float else {}
        _replace_if_changed(path, shown)
        draw(st.number_input, **more, min_value=low, max_value=high)


def _replace_if_changed(path: str, value: Any) -> None:
    """Give a number box a new key if something else, such as a live slider, has changed its value.

    Until the browser has heard of that, it sends the old value, which would count as typed.
    """
    if st.session_state.get(_key(path), value) != value:
        st.session_state[f"{path} key"] = f"{path} {secrets.token_hex(4)}"


def _key(path: str) -> str:
    return st.session_state.get(f"{path} key", path)
