"""Widgets that show and change the recipe, drawn from each setting's declaration.

The recipe alone holds the settings, so they survive whatever happens to the widgets.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from omegalens.analysis.recipe import Recipe
from ui.session.tabs import workspace

_DECLARED = {path: (declared, default) for path, declared, default in Recipe().declared()}
_EMPTY = "(none)"
_LONGEST_IN_VIEW = 24  # characters, of all options' labels together


def show(section: str, group: str = "more") -> None:
    """The settings of a section's group that matter at present."""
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
    st.session_state[path] = value

    def store() -> None:
        chosen = st.session_state[path]
        workspace().change(path, None if chosen == _EMPTY else chosen)

    common: dict[str, Any] = {"key": path, "help": declared.help, "on_change": store}
    common["label"] = label or declared.label
    # A saved analysis may come from a command or a script, which allow more than is offered here.
    if offered:
        offered = {**offered, value: offered.get(value, str(value))}
        common |= {"options": list(offered), "format_func": offered.get}
        if kind:
            kind(**common)
        elif options or len("".join(offered.values())) > _LONGEST_IN_VIEW:
            st.selectbox(**common)
        else:
            st.segmented_control(**common, required=True, width="stretch")
    elif declared.slider:
        low, high, step = declared.slider
        st.slider(**common, min_value=min(low, value), max_value=max(high, value), step=step)
    elif declared.bounds is None:
        st.toggle(**common)
    else:
        low, high = map(float if isinstance(default, float) else int, declared.bounds)
        common |= {"value": None, "placeholder": declared.empty} if default is None else {}
        common |= {"format": "%g"} if isinstance(default, float) else {}
        st.number_input(**common, min_value=low, max_value=high)
