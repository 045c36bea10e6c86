"""A transfer to another instrument."""

import numpy as np

from omegalens.analysis.apply.transfer import Transfer
from omegalens.dataset import Dataset
from omegalens.figures.charts.samples import dots
from omegalens.figures.features import evenly, feature_axis, feature_trace
from omegalens.figures.theme import BLUE, GREY, Figure, axis, figure
from omegalens.mapping import LinearMap

_MOST_LINES = 20


def differences(features: Dataset, transfer: Transfer) -> Figure:
    rows = transfer.differences
    traces = [
        feature_trace(features, row, "a standard", GREY) | {"opacity": 0.4, "showlegend": k == 0}
        for k, row in enumerate(rows[evenly(len(rows), _MOST_LINES)])
    ]
    traces.append(feature_trace(features, rows.mean(axis=0), "mean", BLUE))
    y_axis = axis("Second less first, prepared")
    return figure("Differences", traces, feature_axis(features), y_axis, barmode="overlay")


def coefficients(features: Dataset, given: LinearMap, transfer: Transfer) -> Figure:
    traces = [
        feature_trace(features, given.omega[:, 0], "before", GREY),
        feature_trace(features, transfer.mapping.omega[:, 0], "after", BLUE),
    ]
    title = "Coefficients" + (" of output 1" if len(given.offset) > 1 else "")
    return figure(title, traces, feature_axis(features), axis("Coefficient, prepared data"))


def agreement(transfer: Transfer, output: str) -> Figure:
    expected = transfer.expected[:, 0]
    found = {"after, left out": transfer.after, "before": transfer.before}
    traces = [
        dots(np.column_stack([expected, values[:, 0]]), name, code, size=8, opacity=0.9)
        for code, (name, values) in enumerate(found.items())
    ]
    low, high = float(expected.min()), float(expected.max())
    line = {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1}}
    equal = line | {"x0": low, "y0": low, "x1": high, "y1": high}
    axes = axis("First instrument", zeroline=False), axis("Second instrument", zeroline=False)
    return figure(f"Standards: {output}", traces, *axes, shapes=[equal])
