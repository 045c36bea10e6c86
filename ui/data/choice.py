"""The controls that choose built-in data, and any data's target and group."""

from dataclasses import replace

import streamlit as st

from omegalens.examples import EXAMPLES
from omegalens.io.targets import target_candidates
from ui.data import generators
from ui.session.sources import (
    ClusterSource,
    ExampleSource,
    SavedSource,
    Source,
    SpectraSource,
    UploadSource,
)
from ui.session.workspace import workspace
from ui.widgets.text import plain

_BUILT_IN: dict[str, Source] = {
    **{example.title: ExampleSource(key) for key, example in EXAMPLES.items()},
    "Synthetic clusters": ClusterSource(generators.defaults(generators.CLUSTERS)),
    "Synthetic spectra": SpectraSource(generators.defaults(generators.SPECTRA)),
}


def built_in() -> None:
    def take() -> None:
        if title := st.session_state["built in"]:
            workspace().ask_for(_BUILT_IN[title])

    source = workspace().source
    current = (title for title, other in _BUILT_IN.items() if other.is_like(source))
    st.session_state["built in"] = next(current, None)
    st.selectbox(
        "Or take an example or synthetic data",
        list(_BUILT_IN),
        index=None,
        key="built in",
        on_change=take,
    )
    if isinstance(source, ExampleSource):
        example = EXAMPLES[source.key]
        st.caption(plain(f"{example.description} {example.credit}"))


def target() -> None:
    work = workspace()
    source = work.source
    if not isinstance(source, ExampleSource | SavedSource | UploadSource):
        return

    def take() -> None:
        workspace().ask_for(source.changed("target", st.session_state["target"]))

    st.session_state["target"] = work.data.target_name
    st.selectbox(
        "Target",
        target_candidates(work.data),
        index=None,
        key="target",
        on_change=take,
        placeholder="Choose a column",
        help="The column to predict: class labels, or a measured value.",
    )


def group() -> None:
    work = workspace()
    source, data = work.source, work.data
    if not isinstance(source, SavedSource | UploadSource):
        return

    def take() -> None:
        workspace().ask_for(source.changed("group", st.session_state["group"]))

    st.session_state["group"] = data.group_name
    others = [name for name in target_candidates(data) if name != data.target_name]
    st.selectbox(
        "Group",
        [data.group_name, *others] if data.group_name else others,
        index=None,
        key="group",
        on_change=take,
        placeholder="None",
        help="Names the patient or specimen. Its rows are never split between training and test.",
    )


def generator() -> None:
    source = workspace().source
    if not isinstance(source, ClusterSource | SpectraSource):
        return

    def take(name: str) -> None:
        changed = source.settings | {name: st.session_state[f"generator {name}"]}
        workspace().ask_for(replace(source, settings=changed))

    controls = generators.CLUSTERS if isinstance(source, ClusterSource) else generators.SPECTRA
    with st.expander("Shape of the synthetic data", expanded=True):
        for name, control in controls.items():
            st.session_state[f"generator {name}"] = source.settings[name]
            generators.widget(control, f"generator {name}", on_change=take, args=(name,))
