"""The controls that choose built-in data, and any data's target and group."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from omegalens import synthetic
from omegalens.examples import EXAMPLES
from omegalens.io.targets import target_candidates
from ui.data import generators
from ui.data.generators import CLUSTERS, SPECTRA
from ui.session.sources import (
    ClusterSource,
    DataSource,
    ExampleSource,
    SavedSource,
    SpectraSource,
    UploadSource,
)
from ui.session.tabs import workspace
from ui.text import plain
from ui.widgets.binding import bound

_BUILT_IN: dict[str, DataSource] = {
    **{example.title: ExampleSource(key) for key, example in EXAMPLES.items()},
    "Synthetic clusters": ClusterSource(generators.defaults(synthetic.clusters, CLUSTERS)),
    "Synthetic spectra": SpectraSource(generators.defaults(synthetic.spectra, SPECTRA)),
}


def built_in() -> None:
    def take(title: str | None) -> None:
        if title:
            workspace().ask_for(_BUILT_IN[title])

    source, label = workspace().source, "Or take an example or synthetic data"
    current = next((title for title, other in _BUILT_IN.items() if other.is_like(source)), None)
    bound(st.selectbox, label, "built in", current, take, options=list(_BUILT_IN), index=None)
    if isinstance(source, ExampleSource):
        example = EXAMPLES[source.key]
        st.caption(plain(f"{example.description} {example.credit}"))


def _role(source: Any, role: str, current: str | None, **more: Any) -> None:
    def take(column: str | None) -> None:
        # An emptied group means none, and not that the reader should guess one.
        workspace().ask_for(source.changed(role, (column or "") if role == "group" else column))

    bound(st.selectbox, role.title(), role, current, take, index=None, **more)


def target() -> None:
    source, data = workspace().source, workspace().data
    if isinstance(source, ExampleSource | SavedSource | UploadSource):
        help = "The column to predict: class labels, or a measured value."
        names, hint = target_candidates(data), "Choose a column"
        _role(source, "target", data.target_name, options=names, placeholder=hint, help=help)


def group() -> None:
    source, data = workspace().source, workspace().data
    if isinstance(source, SavedSource | UploadSource):
        help = "Names the patient or specimen. Its rows are never split between training and test."
        offered = dict.fromkeys([data.group_name, *target_candidates(data)])
        names = [name for name in offered if name and name != data.target_name]
        _role(source, "group", data.group_name, options=names, placeholder="None", help=help)


def generator() -> None:
    source = workspace().source
    if not isinstance(source, ClusterSource | SpectraSource):
        return

    def take(name: str, value: float) -> None:
        workspace().ask_for(replace(source, settings=source.settings | {name: value}))

    controls = CLUSTERS if isinstance(source, ClusterSource) else SPECTRA
    with st.expander("Shape of the synthetic data", expanded=True):
        for name, control in controls.items():
            value = source.settings[name]
            generators.widget(control, f"generator {name}", value, partial(take, name))
