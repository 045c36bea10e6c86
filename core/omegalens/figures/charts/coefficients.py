"""The coefficients of a mapping, and what regularizing does to them."""

from collections.abc import Mapping, Sequence

import numpy as np

from omegalens.analysis.mapping.audit import Lookalikes
from omegalens.analysis.mapping.mapped import MappingResult
from omegalens.arrays import Floats
from omegalens.figures.features import feature_axis, feature_trace
from omegalens.figures.theme import BLUE, GREY, Figure, Trace, axis, colour, figure
from omegalens.mapping import LinearMap, pair_distances
from omegalens.posterior.standardization import standardize

_MOST_COLUMNS = 4


def _columns(mapped: MappingResult, columns: Floats, names: Sequence[str], title: str) -> Figure:
    prepared = mapped.prepared
    traces = [
        feature_trace(prepared.data, columns[:, k], name if len(names) > 1 else "", colour(k))
        for k, name in enumerate(names[:_MOST_COLUMNS])
    ]
    if len(names) > _MOST_COLUMNS:
        title += f" (first {_MOST_COLUMNS} of {len(names)})"
    y = axis(f"Coefficient ({prepared.space} data)")
    return figure(title, traces, feature_axis(prepared.data), y)


def coefficients(mapped: MappingResult, mapping: LinearMap, title: str) -> Figure:
    title = f"{title}: ‖ω‖² = {mapping.squared_norm:.4g}"
    return _columns(mapped, mapping.omega, mapped.column_names, title)


def standardized(mapped: MappingResult, mapping: LinearMap) -> Figure:
    columns = standardize(mapping.omega)
    shares = np.sum(columns**2, axis=0) / (mapping.squared_norm or 1.0)
    names = [f"column {k + 1} ({share:.0%} of ‖ω‖²)" for k, share in enumerate(shares)]
    return _columns(mapped, columns, names, "Standardized columns, after regularizing")


def lookalikes(mapped: MappingResult, others: Lookalikes) -> Figure:
    columns = np.column_stack([m.omega[:, 0] for m in (mapped.mapping, *others.mappings)])
    names = ["as given", *(f"lookalike {k + 1}" for k in range(len(others.mappings)))]
    picture = _columns(mapped, columns, names, "Other coefficients, the same training outputs")
    picture["data"] = [*(t | {"opacity": 0.6} for t in picture["data"][1:]), picture["data"][0]]
    return picture


def distances(mapped: MappingResult, mapping: LinearMap) -> Figure:
    X = mapped.prepared.X_train
    before, after = (pair_distances(each.project(X)) for each in (mapped.mapping, mapping))
    pairs = {"type": "scatter", "x": before, "y": after, "mode": "markers"}
    equal = {"type": "scatter", "x": [0, before.max()], "y": [0, before.max()], "mode": "lines"}
    traces: list[Trace] = [
        pairs | {"marker": {"color": BLUE, "size": 4, "opacity": 0.5}},
        equal | {"line": {"color": GREY, "width": 1}},
    ]
    x, y = axis("Distance before (output units)"), axis("Distance after (output units)")
    return figure("Distances between random pairs of training samples", traces, x, y)


_LABELLED_WEIGHT = 0.12


def prior_weights(weights: Mapping[str, float]) -> Figure:
    """One bar, divided among the priors. It is small enough to stand beside a sentence."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [weight],
            "marker": {"color": colour(k)},
            "text": name.replace("blind to", "no") if weight >= _LABELLED_WEIGHT else "",
            "insidetextanchor": "middle",
            "textposition": "inside",
            "hovertext": f"{name}: {weight:.0%}",
            "hoverinfo": "text",
        }
        for k, (name, weight) in enumerate(weights.items())
    ]
    hidden = {"visible": False, "fixedrange": True}
    layout = {
        "barmode": "stack",
        "bargap": 0,
        "showlegend": False,
        "xaxis": hidden | {"range": [0, 1]},
        "yaxis": hidden,
    }
    return {"data": traces, "layout": layout | {"margin": dict.fromkeys("lrtb", 0)}}
