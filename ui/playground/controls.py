"""The playground's widgets, and keeping them and the address in step."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import NoReturn

import streamlit as st

from omegalens.lessons.clusters import cluster_settings, mu_shown, training
from omegalens.lessons.table import (
    DEFAULTS,
    LESSONS,
    ON_SPECTRA,
    Settings,
    for_lesson,
    outside_lesson,
)
from ui.data import generators
from ui.playground.settings import CONTROLS, checked, control_of, from_address, to_address
from ui.session.sources import ClusterSource, SavedSource, UploadSource
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets.binding import bound

TURNS = threading.Semaphore(2)
"""In a crowd, reruns wait here. All at once, they would spend their time handing on the GIL."""

_SETTINGS, _CHANGED = "playground settings", "playground changed"
_REPLAYED, _SWITCHED = "playground replayed", "playground switched"
_SHOWS_OWN = "playground shows own data"
_OWN_DATA = {"data": "own"}  # names no data: whoever opens the address sees their own
_NOT_ON_TRAIN = {
    "rank-one": "Train shows Λ as trained, without the cut to rank one.",
    "regularized": "Train shows Λ as trained. The Regularize page then regularizes it.",
}
# The label stands beside the lessons, and gives way on a phone so that all fit above the picture.
_LESSON_STYLE = """<style>
.st-key-playground-lesson .stButtonGroup { display: flex; align-items: center; gap: 10px }
.st-key-playground-lesson label { flex: none; margin: 0 }
@media (max-width: 500px), (max-height: 500px) {
  .st-key-playground-lesson label { display: none }
  .st-key-playground-lesson button { min-height: 26px; height: 26px; padding: 0 7px }
  .st-key-playground-lesson button p { font-size: 12.5px }
}
@media (max-height: 500px) {
  .st-key-playground-lesson div:has(> button) { flex-wrap: nowrap; overflow-x: auto }
  .st-key-playground-lesson button { flex: none }
}</style>"""


def shows_own_data() -> bool:
    """An empty address keeps the last choice. Back leads to one after any `st.switch_page`."""
    if not st.query_params and st.session_state.get(_SHOWS_OWN):
        st.query_params.from_dict(_OWN_DATA)
    st.session_state[_SHOWS_OWN] = st.query_params.get("data") == _OWN_DATA["data"]
    return st.session_state[_SHOWS_OWN]


def show_notices(notices: list[str]) -> None:
    if notices:
        st.warning(plain("About this link: " + " ".join(notices)))


def show_own_data() -> NoReturn:
    """Go to the playground, with the data that is chosen on the Data page."""
    st.switch_page("pages/playground.py", query_params=_OWN_DATA)


def source_buttons() -> None:
    def take(source: str) -> None:
        earlier = to_address(st.session_state.get(_SETTINGS, DEFAULTS))
        st.query_params.from_dict(_OWN_DATA if source == "My data" else earlier)

    bound(
        st.segmented_control,
        "Data",
        "playground data",
        "My data" if shows_own_data() else "Generated",
        take,
        options=["Generated", "My data"],
        required=True,
        help="Generated clusters and spectra, or what is chosen on the Data page.",
        width="stretch",
    )


def current() -> tuple[Settings, list[str]]:
    """The settings, from the address if the visitor brought a new one, with its notices."""
    query = st.query_params.to_dict()
    notices: list[str] = []
    # A change that follows quickly on another can still arrive with the address from before both.
    by_widget = st.session_state.pop(_CHANGED, False)
    if _SETTINGS not in st.session_state or (query and not by_widget):
        st.session_state[_SETTINGS], notices = from_address(query)
    st.session_state.pop(_SWITCHED, None)
    return _put_in_address(), notices


def for_view() -> Settings:
    """The settings for the live view, which may be running without the rest of the page."""
    if st.session_state.pop(_SWITCHED, False):
        st.rerun()  # the sidebar shows the same setting
    return _put_in_address() if st.session_state.pop(_CHANGED, False) else _settings()


def change(name: str, given: object) -> None:
    st.session_state[_CHANGED] = True
    if name == "lesson":
        st.session_state[_SETTINGS] = for_lesson(str(given)) if given else dict(DEFAULTS)
    elif (value := checked(control_of(name), given)) is not None:
        changed = _settings() | {name: value}
        leaves_lesson = {"lesson": "none"} if outside_lesson(changed) else {}
        st.session_state[_SETTINGS] = changed | leaves_lesson


def release(value: float) -> None:
    change("position" if _settings()["lesson"] in ON_SPECTRA else "mu", value)


def choose(option: int) -> None:
    """Press one button of the lesson's switch."""
    lesson = LESSONS.get(_settings()["lesson"])
    if lesson and lesson.switch and 0 <= option < len(lesson.switch.labels):
        change(lesson.switch.setting, list(lesson.switch.labels)[option])
        st.session_state[_SWITCHED] = True


def ask_for_replay() -> None:
    st.session_state[_REPLAYED] = _settings()


def wants_replay() -> bool:
    """Whether Play has been pressed for just these settings."""
    return st.session_state.get(_REPLAYED) == _settings()


def widget(name: str) -> None:
    control, key = CONTROLS[name], f"playground {name}"
    value, take = _settings()[name], partial(change, name)
    if control.options is None:
        generators.widget(control, key, value, take)
        return
    shown = {"options": control.options, "format_func": control.options.get, "width": "stretch"}
    kind = partial(st.segmented_control, required=True, help=control.help)
    bound(kind, control.label, key, value, take, **shown)


def folded(title: str, names: Iterable[str]) -> None:
    with st.expander(title):
        for name in names:
            widget(name)


def lesson_buttons() -> None:
    titles = {key: lesson.title for key, lesson in LESSONS.items()}
    chosen = _settings()["lesson"] if _settings()["lesson"] in titles else None
    shown = {"options": titles, "format_func": titles.get}
    st.html(_LESSON_STYLE)
    pills = partial(st.pills, wrap=True, size="small")
    bound(pills, "Lessons", "playground lesson", chosen, partial(change, "lesson"), **shown)


def train_button(settings: Settings) -> None:
    """Take the clusters and their μ to the Train page, unless that would displace an upload."""
    work = workspace()
    if isinstance(work.source, SavedSource | UploadSource):
        return
    if left := _NOT_ON_TRAIN.get(settings["afterwards"]):
        st.caption(left)
    if settings["batch_shift"]:
        st.caption("Train keeps the batch, and holds out samples without swapping their batches.")
    if st.button("Train with this μ", width="stretch", help="Opens these clusters on Train."):
        work.load(ClusterSource(cluster_settings(settings)))
        work.change("seed", settings["seed"])
        work.change("training", replace(training(settings), mu=mu_shown(settings)))
        st.switch_page("pages/train.py")


def _settings() -> Settings:
    return st.session_state.setdefault(_SETTINGS, dict(DEFAULTS))


def _put_in_address() -> Settings:
    if st.query_params.to_dict() != (address := to_address(_settings())):
        st.query_params.from_dict(address)
    return _settings()
