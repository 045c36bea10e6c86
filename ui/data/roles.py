"""The table of the columns, in which their roles are changed."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.present.preview import FILE_NAMES, ROLES, column_table
from omegalens.wording import quoted
from ui.session.sources import DataSource, ExampleSource, SavedSource, UploadSource
from ui.session.tabs import workspace
from ui.widgets import display

_SINGLE = {"target": "target", "group": "group", "name": "sample_id"}
_LISTS = {"metadata": "ignore", "left out": "drop"}


def table(height: int) -> None:
    work = workspace()
    source, data = work.source, work.data
    shown = column_table(data, source.origin.options.drop)
    key = f"roles {st.session_state.get('role changes', 0)}"

    def take() -> None:
        # A new key empties the editor, so that the source alone holds the roles.
        st.session_state["role changes"] = st.session_state.get("role changes", 0) + 1
        changed = source
        try:
            for row, cells in st.session_state[key]["edited_rows"].items():
                name, old = shown[["column", "role"]].to_numpy()[int(row)]
                changed = with_role(changed, data, name, old, cells["role"])
            work.ask_for(changed)
        except InputError as error:
            work.ask_for(None)
            work.problem = error.with_traceback(None)

    can_change = isinstance(source, ExampleSource | SavedSource | UploadSource)
    hint = " Double-click a role to change it." if can_change else ""
    st.markdown(f"**Columns and first rows, as read.**{hint}")
    st.data_editor(
        shown,
        key=key,
        on_change=take,
        hide_index=True,
        height=min(height, 35 * len(shown) + 38),
        disabled=list(shown.columns.drop("role")) if can_change else True,
        placeholder="",
        column_config={
            "column": st.column_config.TextColumn(width=135, pinned=True),
            "role": st.column_config.SelectboxColumn(
                options=ROLES,
                required=True,
                width=85,
                help="Features are what the model sees; text becomes 0 and 1. Metadata colours "
                "samples, selects rows, and is checked for confounders. What is left out is "
                "neither used nor saved. A group's rows are never split.",
            ),
        },
    )
    display.download(shown, "columns")


def with_role(source: DataSource, data: Dataset, name: str, old: str, new: str) -> DataSource:
    """With the reading options that give this column of `data` the role `new` in place of `old`."""
    if new == old:
        return source
    if isinstance(source, ExampleSource | SavedSource) and new in _SINGLE and hasattr(source, new):
        return source.changed(new, name)
    if not isinstance(source, UploadSource):
        can = "target or group" if isinstance(source, SavedSource) else "target"
        raise InputError(f"This data can only get another {can}. Upload a file for other roles.")
    options, is_whole = source.options, data.has_column(name) or name == data.target_name
    if not (is_whole or name in (*options.drop, *options.encode)):
        raise InputError(
            "These names come from no column, so they have no other role."
            if name == FILE_NAMES
            else f"The channels {quoted(name)} stay features. Cut ranges on the Prepare page."
        )
    # A column remembers what it was before it became the target, group or name.
    lists = ("drop",) if new in _SINGLE else (*_LISTS.values(), "features", "encode")
    changes: dict[str, Any] = {
        option: tuple(each for each in getattr(options, option) if each != name) for option in lists
    }
    if old in _SINGLE:  # "" rules out a guess; a target is guessed only once
        changes[_SINGLE[old]] = None if old == "target" else ""
    if new in _SINGLE:
        changes[_SINGLE[new]] = name
    else:
        option = _LISTS.get(new) or ("encode" if _holds_text(source, data, name) else "features")
        changes[option] += (name,)
    return replace(source, options=replace(options, **changes))


def _holds_text(source: UploadSource, data: Dataset, name: str) -> bool:
    if name in source.options.drop:
        data = source.changed("drop", ()).changed("ignore", (*source.options.ignore, name)).load()
    cells = pd.Series(data.y if name == data.target_name else data.column(name))
    return bool(pd.to_numeric(cells[cells != ""].dropna(), errors="coerce").isna().mean() > 0.5)
