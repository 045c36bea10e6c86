"""Widgets that show and change the recipe, drawn from each setting's declaration.

The recipe alone holds the settings, so they survive whatever happens to the widgets.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from omegalens.analysis.recipe import Recipe
from ui.session.workspace import workspace

_DECLARED = {path: (declared, default) for path, declared, default in Recipe().declared()}
_LONGEST_IN_VIEW = 24  # characters, of all options' labels together


def show(section: str, group: str = "more") -> None:
    """The settings of a section's group that matter at present."""
    for path, (declared, _) in _DECLARED.items():
        is_here = path.startswith(f"{section}.") and declared.group == group
        if is_here and declared.when(workspace().recipe):
            widget(path)


def widget(path: str, options: Mapping[Any, str] | None = None, label: str | None = None) -> None:
    """One setting. Given `options` replace the declared ones, and may hold users' names."""
    work, (declared, default) = workspace(), _DECLARED[path]
    if options and work.recipe.setting(path) not in options:
        work.change(path, next(iter(options)))
    value = st.session_state[path] = work.recipe.setting(path)
    common: dict[str, Any] = {
        "label": label or declared.label,
        "key": path,
        "help": declared.help,
        "on_change": lambda: workspace().change(path, st.session_state[path]),
    }
    # A saved analysis may come from a command or a script, which allow more than is offered here.
    if offered := options or declared.options:
        offered = {**offered, value: offered.get(value, str(value))}
        common |= {"options": list(offered), "format_func": offered.get}
        if options or len("".join(offered.values())) > _LONGEST_IN_VIEW:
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
