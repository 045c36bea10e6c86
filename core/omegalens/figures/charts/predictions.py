"""The predictions for new samples."""

import numpy as np
import pandas as pd

from omegalens.analysis.apply.predictor import Departure
from omegalens.figures.charts.samples import dots, sampled
from omegalens.figures.features import evenly, feature_axis, feature_trace
from omegalens.figures.theme import GREY, VERMILION, Figure, Trace, axis, figure, text

_MOST_POINTS = 3000
_MOST_INTERVALS = 300
_OUTSIDE = "outside model"
_USUAL = 3.0  # half width of a residual's usual range, in root mean squares


def _named(part: pd.DataFrame, x: str, y: str, name: str, code: int) -> Trace:
    trace = dots(part[[x, y]].to_numpy(), name, code, size=7, opacity=0.8)
    names = [text(str(sample)) for sample in part["sample"]]
    return trace | {"hovertext": names, "showlegend": bool(name)}


def _rings(table: pd.DataFrame, x: str, y: str) -> list[Trace]:
    """Around the samples that are outside the model."""
    if _OUTSIDE not in table or not table[_OUTSIDE].any():
        return []
    ring = {"symbol": "circle-open", "size": 13, "color": VERMILION, "line": {"width": 1.5}}
    return [_named(table[table[_OUTSIDE]], x, y, "outside the model", 0) | {"marker": ring}]


def predictions(table: pd.DataFrame, unit: str = "") -> Figure:
    """A predicted measurement by row; else the leading projections, in `unit`, by class."""
    count = len(table)
    table = table.assign(row=np.arange(1, count + 1)).iloc[evenly(count, _MOST_POINTS)]
    numbers = [str(name) for name in table.select_dtypes("float")]
    measured = [name for name in numbers if name.startswith("predicted ")]
    projections = [name for name in numbers if name.startswith(("direction ", "output "))]
    shown = measured or projections[:2] or ["margin"]
    x, y = shown if len(shown) == 2 else ("row", shown[0])
    by = next((name for name in ("predicted class", "class by the mapping") if name in table), None)
    parts = [("", table)] if measured or by is None else list(table.groupby(by))
    traces = [_named(part, x, y, str(name), k) for k, (name, part) in enumerate(parts)]
    title = "Predictions"
    if measured and "upper" in table and count <= _MOST_INTERVALS:
        widths = (table["upper"] - table[y]).to_numpy()
        traces[0]["error_y"] = {"array": widths, "color": GREY, "thickness": 1, "width": 0}
        title += " with 95% intervals"
    labels = (f"{n} ({unit})" if unit and n.startswith("direction ") else n for n in (x, y))
    x_axis, y_axis = (axis(label[0].upper() + label[1:], zeroline=False) for label in labels)
    return figure(title + sampled(len(table), count), traces + _rings(table, x, y), x_axis, y_axis)


def distances(table: pd.DataFrame) -> Figure:
    """Each sample's T² and Q, over their limits."""
    x, y, shown = "T² / limit", "Q / limit", table.iloc[evenly(len(table), _MOST_POINTS)]
    shown = shown.assign(**{name: shown[name].clip(1e-3) for name in (x, y)})
    line = {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1}}
    limits = [
        line | {"x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1},
        line | {"y0": 1, "y1": 1, "xref": "paper", "x0": 0, "x1": 1},
    ]
    return figure(
        "Distance from the training samples" + sampled(len(shown), len(table)),
        [_named(shown, x, y, "", 0), *_rings(shown, x, y)],
        axis("Within their pattern: T² / limit", type="log", dtick=1),
        axis("Off it: Q / limit", type="log", dtick=1),
        shapes=limits,
    )


def departure(found: Departure) -> Figure:
    """A sample's residual (F,) from the PCA, within the usual range of each feature."""
    features = found.features
    own = feature_trace(features, found.residual, "this sample", VERMILION)
    upper, lower = (
        feature_trace(features, side * _USUAL * found.spread, "usual range", GREY)
        | {"opacity": 0.45}
        for side in (1, -1)
    )
    return figure(
        "Where it departs from the training samples",
        [
            upper,
            lower | {"showlegend": False},
            own | ({"width": 0.4} if own["type"] == "bar" else {}),
        ],
        feature_axis(features),
        axis(f"Residual ({found.unit})"),
        barmode="overlay",
    )
