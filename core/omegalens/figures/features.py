"""One value a feature: a curve over the axis for spectra, bars for named columns."""

from typing import Any

import numpy as np

from omegalens.arrays import Floats, Ints
from omegalens.axis import axis_gaps
from omegalens.dataset import Dataset, positions
from omegalens.figures.theme import Trace, axis, text
from omegalens.wording import shortened

_MOST_NAMED = 40
_QUANTITIES = {"nm": "Wavelength", "µm": "Wavelength", "cm⁻¹": "Wavenumber"}


def axis_title(data: Dataset) -> str:
    if data.axis is None:
        return "Channel number" if data.looks_like_spectra else "Feature number"
    quantity = _QUANTITIES.get(data.axis_unit, "Position")
    return f"{quantity} ({data.axis_unit or 'unit not given'})"


def shows_names(data: Dataset) -> bool:
    return not data.looks_like_spectra and len(data.feature_names) <= _MOST_NAMED


def feature_axis(data: Dataset) -> dict[str, Any]:
    if shows_names(data):
        names = [text(name) for name in tick_labels(data)]
        return axis("", tickvals=positions(data), ticktext=names, tickfont={"size": 11})
    descending = data.axis is not None and data.axis[0] > data.axis[-1]
    return axis(axis_title(data), autorange="reversed" if descending else True)


def feature_trace(data: Dataset, values: Floats, name: str, colour: str) -> Trace:
    trace: Trace = {"x": positions(data), "y": values, "name": text(name)}
    if data.looks_like_spectra:
        trace |= {k: np.insert(trace[k].astype(float), line_breaks(data), np.nan) for k in "xy"}
        return trace | {"type": "scatter", "mode": "lines", "line": {"color": colour, "width": 1.8}}
    names = [text(feature) for feature in data.feature_names]
    return trace | {
        "type": "bar",
        "marker": {"color": colour, "line": {"width": 0}},
        "hovertext": names,
        "hoverinfo": "text+y+name",
    }


def line_breaks(data: Dataset) -> list[int]:
    """The channels that come after a gap in the axis, which no line should cross."""
    return [] if data.axis is None else (np.flatnonzero(axis_gaps(data.axis)) + 1).tolist()


def tick_labels(data: Dataset) -> list[str]:
    return [shortened(name, 18) for name in data.feature_names]


def evenly(count: int, most: int) -> Ints:
    """At most `most` of `count` indices, evenly spread."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
