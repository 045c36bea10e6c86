"""The playground's widgets, and keeping them and the address in step."""

from dataclasses import replace
from functools import partial

import streamlit as st

from ui.data import generators
from ui.data.generators import CLUSTERS
from ui.playground.paths import cluster_settings, mu_shown, training
from ui.playground.settings import (
    CONTROLS,
    DEFAULTS,
    Settings,
    checked,
    for_lesson,
    from_address,
    to_address,
)
from ui.session.sources import ClusterSource, SavedSource, UploadSource
from ui.session.workspace import workspace
from ui.widgets.binding import bound

_SETTINGS, _CHANGED = "playground settings", "playground changed"
_OWN_DATA = "playground shows own data"


def shows_own_data() -> bool:
    return st.session_state.get(_OWN_DATA, False)


def show_own_data(wanted: bool = True) -> None:
    st.session_state[_OWN_DATA] = wanted


def current() -> tuple[Settings, list[str]]:
    """The settings, from the address if the visitor brought a new one, with its notices."""
    query = {name: value for name, value in st.query_params.items() if name in CONTROLS}
    notices: list[str] = []
    # A change that follows quickly on another can still arrive with the address from before both.
    by_widget = st.session_state.pop(_CHANGED, False)
    if _SETTINGS not in st.session_state or (query and not by_widget):
        st.session_state[_SETTINGS], notices = from_address(query)
    settings = st.session_state[_SETTINGS]
    address = to_address(settings)
    if query != address:
        st.query_params.from_dict(address)
    return settings, notices


def change(name: str, given: object) -> None:
    st.session_state[_CHANGED] = True
    if name == "lesson":
        st.session_state[_SETTINGS] = for_lesson(str(given)) if given else dict(DEFAULTS)
    elif (value := checked(CONTROLS[name], given)) is not None:
        # A lesson's answer holds for its own clusters, whatever their seed.
        leaves_lesson = {"lesson": "none"} if name in CLUSTERS and name != "seed" else {}
        st.session_state[_SETTINGS] = st.session_state[_SETTINGS] | {name: value} | leaves_lesson


def widget(name: str, inline: bool = False) -> None:
    control, key = CONTROLS[name], f"playground {name}" + (" inline" if inline else "")
    value, take = st.session_state[_SETTINGS][name], partial(change, name)
    if control.options is None:
        generators.widget(control, key, value, take)
        return
    shown = {
        "options": control.options,
        "format_func": control.options.get,
        "help": control.help,
        "label_visibility": "collapsed" if inline else "visible",
        "width": "content" if inline else "stretch",
    }
    bound(st.segmented_control, control.label, key, value, take, required=True, **shown)


def lesson_buttons(titles: dict[str, str]) -> None:
    lesson = st.session_state[_SETTINGS]["lesson"]
    chosen = lesson if lesson in titles else None
    shown = {"options": titles, "format_func": titles.get, "label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Lessons**", width="content")
        bound(st.pills, "Lessons", "playground lesson", chosen, partial(change, "lesson"), **shown)


def train_button(settings: Settings) -> None:
    """Take the clusters and their μ to the Train page, unless that would displace an upload."""
    work = workspace()
    if isinstance(work.source, SavedSource | UploadSource):
        return
    if st.button("Train with this μ", width="stretch", help="Opens these clusters on Train."):
        work.load(ClusterSource(cluster_settings(settings)))
        work.change("seed", settings["seed"])
        work.change("training", replace(training(settings), mu=mu_shown(settings)))
        st.switch_page("pages/train.py")
