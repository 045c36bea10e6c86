"""The controls that choose the classes and rows of a study."""

from functools import partial

import streamlit as st

from omegalens.analysis.prepare.cohort import by_column, choices
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets.binding import bound

_MOST_PILLS, _MOST_VALUES = 12, 200
_MOST_FEATURES, _MOST_CODES = 200, 12


def _classes() -> list[str]:
    work = workspace()
    if work.data.y is None or work.recipe.preparation.target_kind != "classes":
        return []
    files = filter(None, [work.data, work.analysis.held_out_data])
    return list(dict.fromkeys(name for f in files if f.y is not None for name in choices(f.y)))


def classes() -> None:
    names, left_out = _classes(), list(workspace().recipe.preparation.left_out_classes)
    change = partial(workspace().change, "preparation.left_out_classes")
    if len(names) > _MOST_PILLS:
        bound(st.multiselect, "Classes left out", "left out", left_out, change, options=names)
    elif len(names) > 2 or left_out:
        bound(
            st.pills,
            "Classes in use",
            "classes in use",
            [name for name in names if name not in left_out],
            lambda kept: change([name for name in names if name not in kept]),
            options=names,
            selection_mode="multi",
            format_func=plain,
            help="Click a class to leave its rows out, or to bring them back.",
        )


def more() -> None:
    settings = workspace().recipe.preparation
    is_set = bool(settings.merged_classes or settings.kept_rows or settings.test_rows)
    with st.expander("Merge classes, or choose rows", expanded=is_set):
        _merges()
        pairs = _column_values()
        _rows(
            "Keep only rows where", "kept_rows", pairs, "all", "Any of a column's values will do."
        )
        help = "They test the model, and stay out of validation and of the final model."
        _rows("Hold out rows where", "test_rows", pairs, "a random share", help)


def _merges() -> None:
    """A box for each merged class, and an empty one for the next."""
    pairs = workspace().recipe.preparation.merged_classes
    merges = list(by_column((new, old) for old, new in pairs).items())
    free = [name for name in _classes() if name not in dict(pairs)]

    def store(place: int, name: str, members: list[str]) -> None:
        changed = [*merges[:place], (name or " + ".join(members), members), *merges[place + 1 :]]
        value = [(old, new) for new, olds in changed for old in olds]
        workspace().change("preparation.merged_classes", value)

    def draw(place: int, name: str, members: list[str]) -> None:
        own = "" if name == " + ".join(members) else name
        label, take = "Also merge" if place else "Merge classes", partial(store, place, own)
        more = {
            "options": [*members, *free],
            "placeholder": "none",
            "help": "They become one class.",
        }
        bound(st.multiselect, label, f"merge {place}", members, take, **more)
        if members:
            rename = lambda new: store(place, new.strip(), members)  # noqa: E731
            bound(st.text_input, "Into", f"merged name {place}", name, rename)

    has_next = len(free) > 1 and len(_classes()) > 2
    for place, (name, members) in enumerate(merges + [("", [])] * has_next):
        draw(place, name, members)


def _column_values() -> list[tuple[str, str]]:
    """Those of the columns that hold categories."""
    data, pairs = workspace().data, []
    features = data.feature_names if len(data.feature_names) <= _MOST_FEATURES else ()
    for name in dict.fromkeys(filter(None, [*data.metadata, data.group_name, *features])):
        values = choices(column := data.column(name))
        most = _MOST_VALUES if column.dtype.kind == "U" else _MOST_CODES
        if 1 < len(values) <= min(most, len(column) / 2):
            pairs += [(name, value) for value in values]
    return pairs


def _rows(label: str, name: str, offered: list[tuple[str, str]], empty: str, help: str) -> None:
    path = f"preparation.{name}"
    chosen = workspace().recipe.setting(path)
    pairs = {" = ".join(pair): pair for pair in (*offered, *chosen)}
    bound(
        st.multiselect,
        label,
        path,
        [" = ".join(pair) for pair in chosen],
        lambda titles: workspace().change(path, [pairs[title] for title in titles]),
        options=list(pairs),
        placeholder=empty if pairs else "no column has categories",
        help=help,
    )
